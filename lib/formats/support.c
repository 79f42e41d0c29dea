/* The small helpers that formats share. */
#include "lib/formats/format.h"
#include "lib/io/system.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_LISTED_ARRAYS 50

ashlar_status ashf_fail_system(int code, const char *action, ...)
{
    char text[PATH_MAX];
    va_list arguments;
    va_start(arguments, action);
    vsnprintf(text, sizeof text, action, arguments);
    va_end(arguments);
    return ash_fail_system(code, text);
}

void ashf_warn(const ashf_output *output, const char *format, ...)
{
    if (!output->log)
        return;
    char text[PATH_MAX];
    int named = snprintf(text, sizeof text, "%.2000s%s%.1000s: ", output->path.file,
                         output->path.inner[0] ? ":/" : "", output->path.inner);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + named, sizeof text - (size_t)named, format, arguments);
    va_end(arguments);
    output->log(output->user, text);
}

ashlar_status ashf_read_at(int descriptor, uint64_t offset_bytes, void *data, size_t bytes)
{
    return ash_read_at(descriptor, offset_bytes, data, bytes);
}

ashlar_status ashf_write_at(int descriptor, uint64_t offset_bytes, const void *data, size_t bytes)
{
    return ash_write_at(descriptor, offset_bytes, data, bytes);
}

static inline void reverse_each(unsigned char *data, size_t count, size_t bytes)
{
    for (; count--; data += bytes) {
        for (size_t low = 0; low < bytes / 2; low++) {
            unsigned char kept = data[low];
            data[low] = data[bytes - 1 - low];
            data[bytes - 1 - low] = kept;
        }
    }
}

/* With a constant size, the compiler has one instruction for it. */
void ashf_swap_bytes(void *data, size_t count, size_t number_bytes)
{
    if (number_bytes == 2)
        reverse_each(data, count, 2);
    else if (number_bytes == 4)
        reverse_each(data, count, 4);
    else if (number_bytes > 1)
        reverse_each(data, count, number_bytes);
}

ashf_shape_text ashf_print_shape(const ashlar_shape *shape)
{
    ashf_shape_text printed = {""};
    char *at = printed.text;
    for (int axis = 0; axis < shape->rank && axis < ASHLAR_MAX_RANK; axis++)
        at += sprintf(at, "%s%lld", axis ? "x" : "", (long long)shape->extent[axis]);
    return printed;
}

ashlar_status ashf_count_bytes(const ashlar_shape *shape, size_t element_bytes, uint64_t *bytes)
{
    if (shape->rank < 1 || shape->rank > ASHLAR_MAX_RANK)
        return ASHF_BAD_FILE("it has %d axes, and an array can have 1 to %d", shape->rank,
                             ASHLAR_MAX_RANK);
    uint64_t nonzero_bytes = *bytes = element_bytes;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->extent[axis];
        if (extent < 0 || (extent && nonzero_bytes > ASHF_MAX_BYTES / (uint64_t)extent))
            return ASHF_BAD_FILE("its shape %s %s", ashf_print_shape(shape).text,
                                 extent < 0 ? "has a negative extent"
                                            : "overflows the limit of 2^60 bytes");
        nonzero_bytes *= extent ? (uint64_t)extent : 1;
        *bytes *= (uint64_t)extent;
    }
    return ASHLAR_OK;
}

bool ashf_ends_with(const char *name, const char *ending)
{
    size_t length = strlen(name);
    return length >= strlen(ending) && strcasecmp(name + length - strlen(ending), ending) == 0;
}

/* The lines of `format->list`, for `free`. */
static ashlar_status list_arrays(const ashf_format *format, const char *file, char **text)
{
    size_t bytes = 0;
    FILE *lines = open_memstream(text, &bytes);
    if (!lines)
        return ASHF_NO_MEMORY();
    ashlar_status status = format->list(file, lines);
    bool failed = ferror(lines);
    if ((fclose(lines) != 0 || failed || !*text) && status == ASHLAR_OK)
        status = ASHF_NO_MEMORY();
    if (status != ASHLAR_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}

ashlar_status ashf_refuse_several(const ashf_format *format, const char *file)
{
    char *text = NULL;
    ASHF_TRY(list_arrays(format, file, &text));
    size_t count = 0;
    int shown_bytes = 0;
    for (const char *end = text; (end = strchr(end, '\n')); end++)
        if (++count <= MAX_LISTED_ARRAYS)
            shown_bytes = (int)(end - text);
    if (count == 0)
        ashlar_fail(ASHLAR_ERROR_FILE, "it holds no array");
    else
        ashlar_fail(ASHLAR_ERROR_FILE, "it holds %zu array%s; name one, as in %s:%.*s\n%.*s%s",
                    count, count == 1 ? "" : "s", file, (int)strcspn(text, "\n"), text, shown_bytes,
                    text, count > MAX_LISTED_ARRAYS ? "\n..." : "");
    free(text);
    return ASHLAR_ERROR_FILE;
}
