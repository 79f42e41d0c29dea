/* A Zarr array: a line of its metadata, a line of its group's attributes, and its first chunk. */
#include "tests/fuzz/dataset.h"

#include <sys/stat.h>

#define GROUP "fuzzed.zarr"
#define ARRAY GROUP "/0"

/* Moves past a line, and gives its length. */
static size_t take_line(const uint8_t **data, size_t *size)
{
    const uint8_t *end = *size ? memchr(*data, '\n', *size) : NULL;
    size_t length = end ? (size_t)(end - *data) : *size;
    *data += length + (end != NULL);
    *size -= length + (end != NULL);
    return length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char group[] = "{\"zarr_format\":2}";
    if (mkdir(GROUP, 0700) == 0) {
        REQUIRE(mkdir(ARRAY, 0700) == 0);
        fuzz_write(GROUP "/.zgroup", group, strlen(group));
    }
    const uint8_t *line = data;
    size_t length = take_line(&data, &size);
    bool is_old = length >= sizeof group && memcmp(line, group, strlen(group) - 1) == 0;
    fuzz_write(is_old ? ARRAY "/.zarray" : ARRAY "/zarr.json", line, length);
    if (is_old)
        unlink(ARRAY "/zarr.json");
    line = data;
    length = take_line(&data, &size);
    fuzz_write(GROUP "/.zattrs", line, length);
    fuzz_write(is_old ? ARRAY "/0.0" : ARRAY "/c.0.0", data, size);
    fuzz_open(ARRAY);
    return 0;
}
