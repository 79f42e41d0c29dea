/* How the command words failures, sizes, shapes and JSON. */
#include "tools/command.h"

#include <inttypes.h>
#include <strings.h>
#include <time.h>

int command_report(ashlar_status status)
{
    if (status == ASHLAR_OK)
        return 0;
    fprintf(stderr, "ashlar: %s\n", ashlar_error_message());
    return status == ASHLAR_ERROR_ARGUMENT ? 2 : 1;
}

void command_log(void *user, const char *message)
{
    (void)user;
    fprintf(stderr, "ashlar: warning: %s\n", message);
}

void command_print_json(FILE *stream, const char *text)
{
    fputc('"', stream);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ')
            fprintf(stream, "\\u%04x", *at);
        else
            fprintf(stream, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    fputc('"', stream);
}

command_text command_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1024; unit++)
        value /= 1024;
    command_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit ? 1 : 0, value, units[unit]);
    return size;
}

command_text command_shape(const ashlar_shape *shape)
{
    command_text extents = {""};
    size_t length = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        length += (size_t)snprintf(extents.text + length, sizeof extents.text - length,
                                   "%s%" PRId64, axis ? "x" : "", shape->extent[axis]);
    return extents;
}

const char *command_untuned(const char *spec)
{
    return spec && !strcasecmp(spec, "auto") ? NULL : spec;
}

ashlar_status command_storage(ashlar_registry *registry, const ashlar_array_params *array,
                              uint64_t *bytes)
{
    ashlar_layout *layout;
    COMMAND_TRY(ashlar_layout_create(ASHLAR_PARAMS(ashlar_layout_params, .registry = registry,
                                                   .spec = array->layout, .type = array->type,
                                                   .shape = array->shape),
                                     &layout));
    const ashlar_layout_plan *plan = ashlar_layout_get_plan(layout);
    *bytes = plan->cells * plan->element_bytes + plan->table_count * sizeof *plan->table;
    ashlar_layout_release(layout);
    return ASHLAR_OK;
}

double command_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
