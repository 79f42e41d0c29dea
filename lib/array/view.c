/* Views: affine maps from an array's own coordinates to those of what it is a view of. */
#include "lib/array/view.h"

#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/base/number.h"

#include <string.h>

ash_view ash_view_whole(const ashlar_shape *shape)
{
    ash_view view = {.shape.rank = shape->rank, .base_rank = shape->rank};
    for (int axis = 0; axis < shape->rank; axis++) {
        view.shape.extent[axis] = shape->extent[axis];
        view.axis[axis] = axis;
        view.step[axis] = 1;
    }
    return view;
}

bool ash_view_is_box(const ash_view *view)
{
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (view->axis[axis] != axis || view->step[axis] != 1)
            return false;
    return view->shape.rank == view->base_rank;
}

bool ash_view_equal(const ash_view *a, const ash_view *b)
{
    size_t rank = (size_t)a->shape.rank;
    return ash_shape_equal(&a->shape, &b->shape) && a->base_rank == b->base_rank &&
           memcmp(a->axis, b->axis, rank * sizeof *a->axis) == 0 &&
           memcmp(a->step, b->step, rank * sizeof *a->step) == 0 &&
           memcmp(a->start, b->start, (size_t)a->base_rank * sizeof *a->start) == 0;
}

ash_view ash_view_crop(const ash_view *view, const ashlar_box *box)
{
    ash_view cropped = *view;
    ash_view_map(view, box->origin, cropped.start);
    memcpy(cropped.shape.extent, box->extent, (size_t)view->shape.rank * sizeof *box->extent);
    return cropped;
}

static void apply_step(ash_view *view, int axis, int64_t step)
{
    int64_t *extent = &view->shape.extent[axis];
    if (step < 0 && *extent > 0)
        view->start[view->axis[axis]] += (*extent - 1) * view->step[axis];
    if (*extent > 0)
        *extent = 1 + (step < 0 ? -((*extent - 1) / step) : (*extent - 1) / step);
    /* The step of a single cell means nothing, and could overflow in a view of this view. */
    view->step[axis] = *extent > 1 ? view->step[axis] * step : 1;
}

static ashlar_status choose_axes(const ash_view *view, const ashlar_view_params *params,
                                 ash_view *chosen)
{
    int rank = view->shape.rank;
    if (params->rank < 1 || params->rank > rank)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a view cannot keep %d axes of an array of rank %d",
                        params->rank, rank);
    *chosen = (ash_view){.shape.rank = params->rank, .base_rank = view->base_rank};
    memcpy(chosen->start, view->start, sizeof view->start);
    unsigned kept = 0;
    for (int axis = 0; axis < params->rank; axis++) {
        int from = params->axes[axis];
        if (from < 0 || from >= rank || (kept >> from & 1))
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "a view's axes must be distinct and from 0 to %d, but axes[%d] is %d",
                            rank - 1, axis, from);
        kept |= 1U << from;
        chosen->shape.extent[axis] = view->shape.extent[from];
        chosen->axis[axis] = view->axis[from];
        chosen->step[axis] = view->step[from];
    }
    for (int axis = 0; axis < rank; axis++)
        if (!(kept >> axis & 1) && view->shape.extent[axis] != 1)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "a view leaves out axis %d, which has %lld cells; give a box with one",
                            axis, (long long)view->shape.extent[axis]);
    return ASHLAR_OK;
}

ashlar_status ash_view_derive(const ash_view *view, const ashlar_view_params *params,
                              ash_view *derived)
{
    ash_view stepped = *view;
    if (params->box) {
        ASH_TRY(ash_box_check(params->box, &view->shape));
        stepped = ash_view_crop(view, params->box);
    }
    for (int axis = 0; axis < view->shape.rank; axis++)
        apply_step(&stepped, axis, params->step[axis] ? params->step[axis] : 1);
    if (params->rank)
        return choose_axes(&stepped, params, derived);
    *derived = stepped;
    return ASHLAR_OK;
}

void ash_view_map(const ash_view *view, const int64_t *cell, int64_t *base_cell)
{
    memcpy(base_cell, view->start, (size_t)view->base_rank * sizeof *base_cell);
    for (int axis = 0; axis < view->shape.rank; axis++)
        base_cell[view->axis[axis]] += cell[axis] * view->step[axis];
}

void ash_view_order(const ash_view *view, const int *base_order, uint8_t *order)
{
    for (int i = 0; i < view->base_rank; i++)
        for (int axis = 0; axis < view->shape.rank; axis++)
            if (view->axis[axis] == base_order[i])
                *order++ = (uint8_t)axis;
}

ashlar_box ash_view_bounds(const ash_view *view, const ashlar_box *box)
{
    ashlar_box bounds = {0};
    ash_view_map(view, box->origin, bounds.origin);
    for (int axis = 0; axis < view->base_rank; axis++)
        bounds.extent[axis] = 1;
    for (int axis = 0; axis < view->shape.rank; axis++) {
        int64_t first = bounds.origin[view->axis[axis]];
        int64_t last = first + (box->extent[axis] - 1) * view->step[axis];
        ash_box_set(&bounds, view->axis[axis], ASH_MIN(first, last), ASH_MAX(first, last) + 1);
    }
    return bounds;
}

bool ash_view_clip(const ash_view *view, const ashlar_box *base_box, ashlar_box *box)
{
    unsigned followed = 0;
    bool any = true;
    *box = (ashlar_box){0};
    for (int axis = 0; axis < view->shape.rank; axis++) {
        int base = view->axis[axis];
        int64_t step = view->step[axis];
        int64_t low = base_box->origin[base] - view->start[base];
        int64_t high = low + base_box->extent[base] - 1;
        int64_t first = step > 0 ? ash_ceil_divide(low, step) : ash_ceil_divide(-high, -step);
        int64_t last = step > 0 ? ash_floor_divide(high, step) : ash_floor_divide(-low, -step);
        ash_box_set(box, axis, ASH_MAX(first, 0), ASH_MIN(last + 1, view->shape.extent[axis]));
        any &= box->extent[axis] > 0;
        followed |= 1U << base;
    }
    for (int base = 0; base < view->base_rank; base++)
        if (!(followed >> base & 1))
            any &= view->start[base] >= base_box->origin[base] &&
                   view->start[base] < ash_box_end(base_box, base);
    return any;
}

static int64_t stride_along(const ash_view *view, int base)
{
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (view->axis[axis] == base)
            return view->step[axis] < 0 ? -view->step[axis] : view->step[axis];
    return 1;
}

/* Whether `a` takes a coordinate within `shared` that `b` takes too. Its remainders by b's
 * stride repeat, so no more than that many need a look. */
static bool meet_along(const ash_view *a, const ash_view *b, const ashlar_box *shared, int base)
{
    int64_t a_stride = stride_along(a, base);
    int64_t b_stride = stride_along(b, base);
    int64_t at = a->start[base] +
                 ash_ceil_divide(shared->origin[base] - a->start[base], a_stride) * a_stride;
    for (int64_t i = 0; i < b_stride && at < ash_box_end(shared, base); i++, at += a_stride)
        if ((at - b->start[base]) % b_stride == 0)
            return true;
    return false;
}

bool ash_view_overlap(const ash_view *a, const ash_view *b)
{
    if (!ash_cell_count(a->shape.rank, a->shape.extent) ||
        !ash_cell_count(b->shape.rank, b->shape.extent))
        return false;
    ashlar_box a_box = ash_box_whole(&a->shape);
    ashlar_box b_box = ash_box_whole(&b->shape);
    a_box = ash_view_bounds(a, &a_box);
    b_box = ash_view_bounds(b, &b_box);
    if (!ash_box_intersect(a->base_rank, &a_box, &b_box, &a_box))
        return false;
    for (int base = 0; base < a->base_rank; base++)
        if (!meet_along(a, b, &a_box, base))
            return false;
    return true;
}
