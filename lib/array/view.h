/* Views: affine maps from an array's own coordinates to those of what it is a view of. */
#ifndef ASH_ARRAY_VIEW_H
#define ASH_ARRAY_VIEW_H

#include <ashlar/array.h>

/* From this extent on, kernels' coordinates are `long`. */
#define ASH_WIDE_EXTENT ((int64_t)1 << 30)

/* The view's cell c is the base's cell `start`, moved by c[i] * step[i] along axis[i]. */
typedef struct ash_view {
    ashlar_shape shape;
    int base_rank;
    int axis[ASHLAR_MAX_RANK];      /* by the view's axis */
    int64_t step[ASHLAR_MAX_RANK];  /* by the view's axis; never 0, and maybe negative */
    int64_t start[ASHLAR_MAX_RANK]; /* by the base's axis */
} ash_view;

ash_view ash_view_whole(const ashlar_shape *shape);

/* Whether the view is a box: the base's axes, in order, with steps of 1. */
bool ash_view_is_box(const ash_view *view);

bool ash_view_equal(const ash_view *a, const ash_view *b);

/* The view of a box of `view`, which is not checked. */
ash_view ash_view_crop(const ash_view *view, const ashlar_box *box);

/* Checks the caller's parameters and applies them. */
ashlar_status ash_view_derive(const ash_view *view, const ashlar_view_params *params,
                              ash_view *derived);

void ash_view_map(const ash_view *view, const int64_t *cell, int64_t *base_cell);

/* Lists the view's axes in the order that `base_order` gives the base's. */
void ash_view_order(const ash_view *view, const int *base_order, uint8_t *order);

/* The least box of the base that holds a box of the view, which must have cells. */
ashlar_box ash_view_bounds(const ash_view *view, const ashlar_box *box);

/* Finds the view's cells that lie within a box of the base, and returns whether there are any. */
bool ash_view_clip(const ash_view *view, const ashlar_box *base_box, ashlar_box *box);

/* Whether two views of one base share a cell. */
bool ash_view_overlap(const ash_view *a, const ash_view *b);

#endif
