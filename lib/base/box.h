/* Shapes and boxes. */
#ifndef ASH_BASE_BOX_H
#define ASH_BASE_BOX_H

#include <ashlar/base.h>

/* Refuses a bad rank, a negative extent, or more than ASH_MAX_SIZE bytes. */
ashlar_status ash_shape_check(const ashlar_shape *shape, size_t element_bytes);

bool ash_shape_equal(const ashlar_shape *a, const ashlar_shape *b);

/* The product of extents that have been checked. */
uint64_t ash_cell_count(int rank, const int64_t *extent);

/* Numbers for a message: `ash_format(3, extent, "x").text` lasts to the end of its statement. */
typedef struct ash_formatted {
    char text[ASHLAR_MAX_RANK * 23];
} ash_formatted;

ash_formatted ash_format(int rank, const int64_t *numbers, const char *separator);

ashlar_box ash_box_whole(const ashlar_shape *shape);

/* Refuses a box that does not lie within the shape. */
ashlar_status ash_box_check(const ashlar_box *box, const ashlar_shape *shape);

static inline int64_t ash_box_end(const ashlar_box *box, int axis)
{
    return box->origin[axis] + box->extent[axis];
}

/* Sets one axis to [begin, end), or to nothing if that is empty. */
void ash_box_set(ashlar_box *box, int axis, int64_t begin, int64_t end);

/* Returns whether any cell is shared. `shared` may be `a` or `b`. */
bool ash_box_intersect(int rank, const ashlar_box *a, const ashlar_box *b, ashlar_box *shared);

bool ash_box_contains(int rank, const ashlar_box *outer, const ashlar_box *inner);

/* Cuts what `box` has outside `hole` into at most 2 * rank boxes, and counts them. */
int ash_box_subtract(int rank, const ashlar_box *box, const ashlar_box *hole, ashlar_box *rest);

/* A bit for each axis along which a box sticks out of a shape. */
uint16_t ash_box_wraps(const ashlar_box *box, const ashlar_shape *shape);

/* Calls `visit` for each part of a box that may wrap: where it is, and the cells it stands for. */
ashlar_status ash_box_unwrap(const ashlar_box *box, const ashlar_shape *shape,
                             ashlar_status (*visit)(const ashlar_box *at, const ashlar_box *cells,
                                                    void *user),
                             void *user);

/* The least box within a shape that holds the cells of a box that may wrap. */
ashlar_box ash_box_spanning(const ashlar_box *box, const ashlar_shape *shape);

/* Steps `cell`, which starts at zeros, through `extent` in row-major order; false at the end. */
bool ash_next_cell(int rank, const int64_t *extent, int64_t *cell);

#endif
