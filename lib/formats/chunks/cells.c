/* Boxes of cells in host memory, with their axes in any order. */
#include "lib/formats/chunks/cells.h"

#include <inttypes.h>
#include <string.h>

ashf_cells ashf_cells_over(const void *data, int rank, size_t element_bytes, const ashlar_box *box,
                           const int *order)
{
    ashf_cells cells = {rank, element_bytes, *box, .data = (uint8_t *)data};
    size_t stride_bytes = element_bytes;
    for (int place = rank; place--;) {
        int axis = order ? order[place] : place;
        cells.stride_bytes[axis] = stride_bytes;
        stride_bytes *= (size_t)box->extent[axis];
    }
    return cells;
}

bool ashf_cells_alike(const ashf_cells *a, const ashf_cells *b)
{
    for (int axis = 0; axis < a->rank; axis++)
        if (a->box.origin[axis] != b->box.origin[axis] ||
            a->box.extent[axis] != b->box.extent[axis] ||
            (a->box.extent[axis] > 1 && a->stride_bytes[axis] != b->stride_bytes[axis]))
            return false;
    return true;
}

static uint8_t *address_of(const ashf_cells *cells, const int64_t *point)
{
    uint8_t *address = cells->data;
    for (int axis = 0; axis < cells->rank; axis++)
        address += (size_t)(point[axis] - cells->box.origin[axis]) * cells->stride_bytes[axis];
    return address;
}

static inline void gather(uint8_t *to, const uint8_t *from, size_t count, size_t step_bytes,
                          size_t element_bytes)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * element_bytes, from + i * step_bytes, element_bytes);
}

/* The usual sizes are spelt out, so that each element is one load and one store. */
static void copy_row(uint8_t *to, const uint8_t *from, size_t count, size_t step_bytes,
                     size_t element_bytes)
{
    if (step_bytes == element_bytes)
        memcpy(to, from, count * element_bytes);
    else if (element_bytes == 1)
        gather(to, from, count, step_bytes, 1);
    else if (element_bytes == 2)
        gather(to, from, count, step_bytes, 2);
    else if (element_bytes == 4)
        gather(to, from, count, step_bytes, 4);
    else if (element_bytes == 8)
        gather(to, from, count, step_bytes, 8);
    else
        gather(to, from, count, step_bytes, element_bytes);
}

void ashf_cells_copy(const ashf_cells *to, const ashf_cells *from)
{
    int64_t first[ASHLAR_MAX_RANK] = {0};
    int64_t last[ASHLAR_MAX_RANK] = {0};
    int fastest = 0;
    for (int axis = 0; axis < to->rank; axis++) {
        first[axis] = ASHF_MAX(to->box.origin[axis], from->box.origin[axis]);
        last[axis] = ASHF_MIN(to->box.origin[axis] + to->box.extent[axis],
                              from->box.origin[axis] + from->box.extent[axis]) -
                     1;
        if (last[axis] < first[axis])
            return;
        if (to->stride_bytes[axis] == to->element_bytes && to->box.extent[axis] > 1)
            fastest = axis;
    }
    size_t count = (size_t)(last[fastest] - first[fastest] + 1);
    last[fastest] = first[fastest];
    /* The rows along one more axis need no new addresses. */
    int next = fastest ? fastest - 1 : ASHF_MIN(1, to->rank - 1);
    size_t rows = (size_t)(last[next] - first[next] + 1);
    last[next] = first[next];
    int64_t point[ASHLAR_MAX_RANK];
    memcpy(point, first, sizeof point);
    do {
        uint8_t *target = address_of(to, point);
        const uint8_t *source = address_of(from, point);
        for (size_t row = 0; row < rows; row++)
            copy_row(target + row * to->stride_bytes[next], source + row * from->stride_bytes[next],
                     count, from->stride_bytes[fastest], to->element_bytes);
    } while (ashf_next_point(to->rank, first, last, point));
}

void ashf_cells_fill(const ashf_cells *to, const ashlar_box *box, const void *element)
{
    ashf_cells same = {to->rank, to->element_bytes, *box, .data = (uint8_t *)element};
    ashf_cells_copy(to, &same);
}

size_t ashf_product(int rank, const int64_t *extent)
{
    size_t product = 1;
    for (int axis = 0; axis < rank; axis++)
        product *= (size_t)extent[axis];
    return product;
}

bool ashf_next_point(int rank, const int64_t *first, const int64_t *last, int64_t *point)
{
    for (int axis = rank; axis--;) {
        if (point[axis] < last[axis]) {
            point[axis]++;
            return true;
        }
        point[axis] = first[axis];
    }
    return false;
}

uint64_t ashf_point_index(int rank, const int64_t *extent, const int64_t *point)
{
    uint64_t index = 0;
    for (int axis = 0; axis < rank; axis++)
        index = index * (uint64_t)extent[axis] + (uint64_t)point[axis];
    return index;
}

void ashf_choose_runs(const ashlar_shape *shape, int64_t most_cells, int64_t *chunk)
{
    for (int axis = shape->rank; axis--;) {
        chunk[axis] = ASHF_MAX(ASHF_MIN(shape->extent[axis], most_cells), 1);
        most_cells /= chunk[axis];
    }
}

ashlar_status ashf_count_chunk_bytes(int rank, const int64_t *extent, size_t element_bytes,
                                     size_t *bytes)
{
    uint64_t total = element_bytes;
    for (int axis = 0; axis < rank; axis++) {
        if (extent[axis] < 1)
            return ASHF_BAD_FILE("its chunks have an extent of %" PRId64, extent[axis]);
        if (__builtin_mul_overflow(total, extent[axis], &total) || total > ASHLAR_MAX_CHUNK_BYTES)
            return ASHF_BAD_FILE("a chunk takes more than the limit of %" PRIu64 " bytes",
                                 ASHLAR_MAX_CHUNK_BYTES);
    }
    *bytes = (size_t)total;
    return ASHLAR_OK;
}
