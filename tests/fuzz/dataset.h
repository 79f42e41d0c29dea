/* What the harnesses of file formats share: a folder to write in, and a look at what opens. */
#ifndef ASHLAR_TESTS_FUZZ_DATASET_H
#define ASHLAR_TESTS_FUZZ_DATASET_H

#include "tests/fuzz/fuzz.h"

#include <ashlar/formats.h>

#include <fcntl.h>
#include <math.h>

#define FUZZ_MAX_CHUNK_BYTES 1e6

static inline void fuzz_write(const char *path, const void *data, size_t size)
{
    int descriptor = open(path, O_WRONLY | O_CREAT, 0600);
    REQUIRE(descriptor >= 0);
    fuzz_fill(descriptor, data, size);
    close(descriptor);
}

/* Reads the first cell and the last, unless their chunks are large. */
static inline void fuzz_read_corners(const ashlar_dataset_info *info)
{
    ashlar_store_params table = {sizeof table};
    ashlar_type_info type = {sizeof type};
    REQUIRE(ashlar_store_describe(info->store, &table) == ASHLAR_OK);
    REQUIRE(ashlar_type_describe(info->type, &type) == ASHLAR_OK);
    ashlar_box corners[2] = {0};
    double chunk_bytes = (double)type.size_bytes;
    for (int axis = 0; axis < info->shape.rank; axis++) {
        chunk_bytes *= table.chunk[axis] ? (double)table.chunk[axis] : 1;
        corners[0].extent[axis] = corners[1].extent[axis] = 1;
        corners[1].origin[axis] = info->shape.extent[axis] - 1;
        if (info->shape.extent[axis] == 0 || chunk_bytes > FUZZ_MAX_CHUNK_BYTES)
            return;
    }
    void *cell = malloc(type.size_bytes);
    for (int i = 0; i < 2; i++) {
        ashlar_status status = ashlar_store_read(
            info->store, cell, ASHLAR_PARAMS(ashlar_transfer_params, .box = &corners[i]));
        REQUIRE(status == ASHLAR_OK || status == ASHLAR_ERROR_FILE ||
                status == ASHLAR_ERROR_MEMORY);
    }
    free(cell);
}

/* A refusal blames the file and names it. What opens has a sound geometry, and can be read. */
static inline void fuzz_open(const char *path)
{
    ashlar_dataset *dataset = NULL;
    ashlar_status status = ashlar_dataset_open(path, NULL, &dataset);
    if (status != ASHLAR_OK) {
        REQUIRE(status == ASHLAR_ERROR_FILE && strstr(ashlar_error_message(), path));
        return;
    }
    fuzz_accepted++;
    ashlar_dataset_info info = {sizeof info};
    REQUIRE(ashlar_dataset_describe(dataset, &info) == ASHLAR_OK);
    for (int i = 0; info.geometry && i < info.shape.rank; i++) {
        const ashlar_axis *axis = &info.geometry->axes[i];
        REQUIRE(axis->spacing >= 0 && isfinite(axis->spacing) && isfinite(axis->offset));
        REQUIRE(memchr(axis->name, 0, sizeof axis->name) &&
                memchr(axis->unit, 0, sizeof axis->unit));
    }
    fuzz_read_corners(&info);
    ashlar_dataset_release(dataset);
}

#endif
