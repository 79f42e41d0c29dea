/* Any box of the cells that lie in a file with no gaps. */
#include "lib/io/plain.h"

#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/io/system.h"

#include <string.h>

/* Reading over a gap this long takes about as long as another call. */
#define MAX_GAP_BYTES 8192
#define BOUNCE_BYTES 65536

/* A box as runs of bytes, which repeat along its other axes, the fastest first. */
typedef struct runs {
    uint64_t first_bytes;
    size_t run_bytes;
    uint64_t count;
    int rank;
    uint64_t extent[ASHLAR_MAX_RANK];
    uint64_t stride_bytes[ASHLAR_MAX_RANK];
} runs;

static runs find_runs(const ash_plain_file *file, const ashlar_box *box)
{
    runs found = {file->offset_bytes, file->cell_bytes, 1};
    uint64_t stride_bytes = file->cell_bytes;
    for (int i = 0; i < file->shape.rank; i++) {
        int axis = file->column_major ? i : file->shape.rank - 1 - i;
        found.first_bytes += (uint64_t)box->origin[axis] * stride_bytes;
        if (found.run_bytes == stride_bytes) {
            found.run_bytes *= (size_t)box->extent[axis];
        } else if (box->extent[axis] > 1) {
            found.count *= found.extent[found.rank] = (uint64_t)box->extent[axis];
            found.stride_bytes[found.rank++] = stride_bytes;
        }
        stride_bytes *= (uint64_t)file->shape.extent[axis];
    }
    return found;
}

static uint64_t offset_of(const runs *box, uint64_t run)
{
    uint64_t offset_bytes = box->first_bytes;
    for (int i = 0; i < box->rank; run /= box->extent[i++])
        offset_bytes += run % box->extent[i] * box->stride_bytes[i];
    return offset_bytes;
}

bool ash_plain_is_run(const ash_plain_file *file, const ashlar_box *box, uint64_t *offset_bytes,
                      size_t *bytes)
{
    runs found = find_runs(file, box);
    *offset_bytes = found.first_bytes;
    *bytes = found.run_bytes;
    return found.count == 1;
}

static ashlar_status read_over_gaps(int descriptor, const runs *box, char *cells)
{
    char bounce[BOUNCE_BYTES];
    size_t stride_bytes = (size_t)box->stride_bytes[0];
    for (uint64_t run = 0; run < box->count;) {
        size_t count = ASH_MIN(box->extent[0] - run % box->extent[0], sizeof bounce / stride_bytes);
        ASH_TRY(ash_read_at(descriptor, offset_of(box, run), bounce,
                            (count - 1) * stride_bytes + box->run_bytes));
        for (size_t i = 0; i < count; i++, run++)
            memcpy(cells + run * box->run_bytes, bounce + i * stride_bytes, box->run_bytes);
    }
    return ASHLAR_OK;
}

ashlar_status ash_plain_read(const ash_plain_file *file, const ashlar_box *box, void *cells)
{
    runs all = find_runs(file, box);
    if (all.rank && all.stride_bytes[0] <= MAX_GAP_BYTES)
        return read_over_gaps(file->descriptor, &all, cells);
    for (uint64_t run = 0; run < all.count; run++)
        ASH_TRY(ash_read_at(file->descriptor, offset_of(&all, run),
                            (char *)cells + run * all.run_bytes, all.run_bytes));
    return ASHLAR_OK;
}

ashlar_status ash_plain_write(const ash_plain_file *file, const ashlar_box *box, const void *cells)
{
    runs all = find_runs(file, box);
    for (uint64_t run = 0; run < all.count; run++)
        ASH_TRY(ash_write_at(file->descriptor, offset_of(&all, run),
                             (const char *)cells + run * all.run_bytes, all.run_bytes));
    return ASHLAR_OK;
}
