/* Opens a dataset and reads it all into fresh memory, for zarr_read.py: read_dataset PATH [OUT]
 * It prints the seconds that this took, and then writes the cells to OUT. */

#include <ashlar/formats.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void check(ashlar_status status)
{
    if (status == ASHLAR_OK)
        return;
    fprintf(stderr, "%s\n", ashlar_error_message());
    exit(1);
}

int main(int count, char **arguments)
{
    if (count < 2)
        check(ashlar_fail(ASHLAR_ERROR_ARGUMENT, "usage: read_dataset PATH [OUT]"));
    double start = now_seconds();
    ashlar_dataset *dataset = NULL;
    ashlar_dataset_info info = {sizeof info};
    ashlar_type_info type = {sizeof type};
    check(ashlar_dataset_open(arguments[1], NULL, &dataset));
    check(ashlar_dataset_describe(dataset, &info));
    check(ashlar_type_describe(info.type, &type));
    size_t bytes = type.size_bytes;
    for (int axis = 0; axis < info.shape.rank; axis++)
        bytes *= (size_t)info.shape.extent[axis];
    void *cells = malloc(bytes);
    check(ashlar_store_read(info.store, cells, NULL));
    printf("%.6f\n", now_seconds() - start);
    FILE *out = count > 2 ? fopen(arguments[2], "wb") : NULL;
    bool failed = count > 2 && (!out || fwrite(cells, 1, bytes, out) != bytes);
    failed |= out && fclose(out) != 0;
    free(cells);
    ashlar_dataset_release(dataset);
    return failed;
}
