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

ashlar_status command_report_traffic(ashlar_context *context)
{
    int count;
    uint64_t tiles = 0, uploaded = 0, downloaded = 0;
    COMMAND_TRY(ashlar_device_count(context, &count));
    for (int device = 0; device < count; device++) {
        ashlar_device_stats stats = {.struct_size = sizeof stats};
        COMMAND_TRY(ashlar_device_get_stats(context, device, &stats));
        tiles += stats.tiles;
        uploaded += stats.uploaded_bytes;
        downloaded += stats.downloaded_bytes;
    }
    fprintf(stderr, "tiles %" PRIu64 ", uploaded %" PRIu64 " bytes, downloaded %" PRIu64 " bytes\n",
            tiles, uploaded, downloaded);
    return ASHLAR_OK;
}

size_t command_character_bytes(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    static const uint32_t least[] = {0, ' ', 0xa0, 0x800, 0x10000};
    size_t bytes = *at < 0x80 ? 1 : *at < 0xc0 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    uint32_t code = bytes == 1 ? *at : *at & (0xffu >> bytes);
    for (size_t i = 1; i < bytes; i++) {
        if (at[i] >> 6 != 2)
            return 0;
        code = code << 6 | (at[i] & 0x3fu);
    }
    bool banned = code > 0x10ffff || code >> 11 == 0xd800 >> 11 || (code | 1) == 0xffff;
    return code < least[bytes] || banned ? 0 : bytes;
}

void command_print_json(FILE *stream, const char *text)
{
    fputc('"', stream);
    for (const char *at = text; *at;) {
        size_t bytes = command_character_bytes(at);
        if (bytes)
            fprintf(stream, "%s%.*s", *at == '"' || *at == '\\' ? "\\" : "", (int)bytes, at);
        else
            fprintf(stream, "\\u%04x", (unsigned char)*at < ' ' ? (unsigned)*at : 0xfffdU);
        at += bytes ? bytes : 1;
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
