/* Shapes and boxes. */
#include "lib/base/box.h"

#include "lib/base/error.h"
#include "lib/base/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

ashlar_status ash_shape_check(const ashlar_shape *shape, size_t element_bytes)
{
    if (shape->rank < 1 || shape->rank > ASHLAR_MAX_RANK)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the shape has rank %d; it must be 1 to %d",
                        shape->rank, ASHLAR_MAX_RANK);
    uint64_t bytes = element_bytes;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->extent[axis] < 0)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the shape %s has a negative extent",
                            ash_format(shape->rank, shape->extent, "x").text);
        /* An empty axis does not excuse the others, whose strides must still fit. */
        if (!ash_multiply(bytes, (uint64_t)ASH_MAX(shape->extent[axis], 1), &bytes))
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "the shape %s overflows: with elements of %zu bytes it passes the "
                            "limit of 2^60 bytes",
                            ash_format(shape->rank, shape->extent, "x").text, element_bytes);
    }
    return ASHLAR_OK;
}

bool ash_shape_equal(const ashlar_shape *a, const ashlar_shape *b)
{
    return a->rank == b->rank &&
           memcmp(a->extent, b->extent, (size_t)a->rank * sizeof *a->extent) == 0;
}

uint64_t ash_cell_count(int rank, const int64_t *extent)
{
    uint64_t cells = 1;
    for (int axis = 0; axis < rank; axis++)
        cells *= (uint64_t)extent[axis];
    return cells;
}

ash_formatted ash_format(int rank, const int64_t *numbers, const char *separator)
{
    ash_formatted out = {""};
    for (int axis = 0; axis < rank; axis++) {
        size_t used = strlen(out.text);
        snprintf(out.text + used, sizeof out.text - used, "%s%" PRId64, axis ? separator : "",
                 numbers[axis]);
    }
    return out;
}

ashlar_box ash_box_whole(const ashlar_shape *shape)
{
    ashlar_box box = {0};
    memcpy(box.extent, shape->extent, (size_t)shape->rank * sizeof *box.extent);
    return box;
}

ashlar_status ash_box_check(const ashlar_box *box, const ashlar_shape *shape)
{
    for (int axis = 0; axis < shape->rank; axis++)
        if (box->origin[axis] < 0 || box->extent[axis] < 0 ||
            box->extent[axis] > shape->extent[axis] - box->origin[axis])
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "the box of %s cells at (%s) is out of range on axis %d of the "
                            "shape %s",
                            ash_format(shape->rank, box->extent, "x").text,
                            ash_format(shape->rank, box->origin, ", ").text, axis,
                            ash_format(shape->rank, shape->extent, "x").text);
    return ASHLAR_OK;
}

void ash_box_set(ashlar_box *box, int axis, int64_t begin, int64_t end)
{
    box->origin[axis] = begin;
    box->extent[axis] = ASH_MAX(end - begin, 0);
}

bool ash_box_intersect(int rank, const ashlar_box *a, const ashlar_box *b, ashlar_box *shared)
{
    bool any = true;
    for (int axis = 0; axis < rank; axis++) {
        ash_box_set(shared, axis, ASH_MAX(a->origin[axis], b->origin[axis]),
                    ASH_MIN(ash_box_end(a, axis), ash_box_end(b, axis)));
        any &= shared->extent[axis] > 0;
    }
    return any;
}

bool ash_box_contains(int rank, const ashlar_box *outer, const ashlar_box *inner)
{
    for (int axis = 0; axis < rank; axis++)
        if (inner->origin[axis] < outer->origin[axis] ||
            ash_box_end(inner, axis) > ash_box_end(outer, axis))
            return false;
    return true;
}

int ash_box_subtract(int rank, const ashlar_box *box, const ashlar_box *hole, ashlar_box *rest)
{
    ashlar_box shared = {0};
    ashlar_box left = *box;
    if (!ash_box_intersect(rank, box, hole, &shared)) {
        *rest = left;
        return ash_cell_count(rank, left.extent) > 0;
    }
    int count = 0;
    for (int axis = 0; axis < rank; axis++) {
        rest[count] = left;
        ash_box_set(&rest[count], axis, left.origin[axis], shared.origin[axis]);
        count += rest[count].extent[axis] > 0;
        rest[count] = left;
        ash_box_set(&rest[count], axis, ash_box_end(&shared, axis), ash_box_end(&left, axis));
        count += rest[count].extent[axis] > 0;
        ash_box_set(&left, axis, shared.origin[axis], ash_box_end(&shared, axis));
    }
    return count;
}

bool ash_next_cell(int rank, const int64_t *extent, int64_t *cell)
{
    for (int axis = rank - 1; axis >= 0; axis--) {
        if (++cell[axis] < extent[axis])
            return true;
        cell[axis] = 0;
    }
    return false;
}

uint16_t ash_box_wraps(const ashlar_box *box, const ashlar_shape *shape)
{
    uint16_t wraps = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        if (box->origin[axis] < 0 || ash_box_end(box, axis) > shape->extent[axis])
            wraps |= (uint16_t)(1U << axis);
    return wraps;
}

ashlar_status ash_box_unwrap(const ashlar_box *box, const ashlar_shape *shape,
                             ashlar_status (*visit)(const ashlar_box *at, const ashlar_box *cells,
                                                    void *user),
                             void *user)
{
    if (!ash_cell_count(shape->rank, box->extent))
        return ASHLAR_OK;
    int64_t laps[ASHLAR_MAX_RANK] = {0};
    int64_t lap[ASHLAR_MAX_RANK] = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        laps[axis] = ash_ceil_divide(ash_box_end(box, axis), shape->extent[axis]) -
                     ash_floor_divide(box->origin[axis], shape->extent[axis]);
    do {
        ashlar_box at = {0};
        ashlar_box cells = {0};
        for (int axis = 0; axis < shape->rank; axis++) {
            int64_t extent = shape->extent[axis];
            int64_t start = (ash_floor_divide(box->origin[axis], extent) + lap[axis]) * extent;
            ash_box_set(&at, axis, ASH_MAX(start, box->origin[axis]),
                        ASH_MIN(start + extent, ash_box_end(box, axis)));
            ash_box_set(&cells, axis, at.origin[axis] - start, ash_box_end(&at, axis) - start);
        }
        ASH_TRY(visit(&at, &cells, user));
    } while (ash_next_cell(shape->rank, laps, lap));
    return ASHLAR_OK;
}

ashlar_box ash_box_spanning(const ashlar_box *box, const ashlar_shape *shape)
{
    ashlar_box within = *box;
    uint16_t wraps = ash_box_wraps(box, shape);
    for (int axis = 0; axis < shape->rank; axis++)
        if (wraps >> axis & 1)
            ash_box_set(&within, axis, 0, shape->extent[axis]);
    return within;
}
