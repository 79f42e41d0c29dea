/* Splitting: which box of an array each device gets. */
#include "lib/array/split.h"

#include "lib/array/array.h"
#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/base/params.h"

#include "lib/program/speed.h"
#include <math.h>

/* Where the cut before the piece at `position` along an axis falls. */
static int64_t cut(const ashlar_layout_plan *plan, const int *parts, const double *weights,
                   int axis, int position)
{
    int64_t extent = plan->shape.extent[axis];
    if (position == parts[axis])
        return extent;
    int count = 1;
    int stride = 1;
    for (int other = 0; other < plan->shape.rank; other++) {
        count *= parts[other];
        stride *= other > axis ? parts[other] : 1;
    }
    double before = 0;
    double total = 0;
    for (int piece = 0; piece < count; piece++) {
        double weight = weights ? weights[piece] : 1;
        total += weight;
        before += piece / stride % parts[axis] < position ? weight : 0;
    }
    double tiles = (double)ash_ceil_divide(extent, plan->tile[axis]);
    return ASH_MIN(llround(before / total * tiles) * plan->tile[axis], extent);
}

ashlar_box ash_split_piece(const ashlar_layout_plan *plan, const int *parts, const double *weights,
                           int piece)
{
    ashlar_box box = {0};
    for (int axis = plan->shape.rank - 1; axis >= 0; axis--) {
        int position = piece % parts[axis];
        piece /= parts[axis];
        ash_box_set(&box, axis, cut(plan, parts, weights, axis, position),
                    cut(plan, parts, weights, axis, position + 1));
    }
    return box;
}

static ashlar_status read_parts(const ashlar_layout_plan *plan, ashlar_split *split,
                                const char *holders)
{
    int64_t product = 1;
    bool given = false;
    for (int axis = 0; axis < ASHLAR_MAX_RANK; axis++) {
        int parts = split->parts[axis];
        if (parts < 0 || (parts > 1 && axis >= plan->shape.rank))
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "a split cannot have %d parts along axis %d of an array of rank %d",
                            parts, axis, plan->shape.rank);
        given |= parts != 0;
        split->parts[axis] = ASH_MAX(parts, 1);
        product = ASH_MIN(product * split->parts[axis], INT32_MAX);
    }
    if (given && product != split->device_count)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a split has %lld parts for %d %s",
                        (long long)product, split->device_count, holders);
    int slowest = 0;
    while (slowest < plan->shape.rank - 1 && plan->shape.extent[plan->order[slowest]] == 1)
        slowest++;
    if (!given)
        split->parts[plan->order[slowest]] = split->device_count;
    return ASHLAR_OK;
}

ashlar_status ash_split_check(const ashlar_layout_plan *plan, ashlar_split *split,
                              const char *holders)
{
    if (split->halo < 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a split's halo is negative");
    ASH_TRY(read_parts(plan, split, holders));
    double total = split->weights ? 0 : 1;
    for (int i = 0; split->weights && i < split->device_count; i++) {
        total += split->weights[i];
        if (split->weights[i] < 0 || !isfinite(total))
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "a split's weight %d is %g; weights must be finite and not negative", i,
                            split->weights[i]);
    }
    return total > 0 ? ASHLAR_OK : ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a split's weights are all 0");
}

static ashlar_status read_devices(ashlar_context *context, const ashlar_split *split,
                                  ash_device **devices, double *weights)
{
    if (split->weights && split->measure)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a split has both weights and `measure`");
    for (int i = 0; i < split->device_count; i++) {
        ASH_TRY(ash_context_device(context, split->devices ? split->devices[i] : i, &devices[i]));
        weights[i] = split->weights ? split->weights[i] : 1;
        if (split->measure)
            ASH_TRY(ash_device_speed(devices[i], &weights[i]));
    }
    return ASHLAR_OK;
}

ashlar_status ash_split_check_like(const ashlar_split *split, const ashlar_context *context,
                                   int rank, bool over_ranks)
{
    const ash_part *like = &split->like->part;
    bool parts = false;
    for (int axis = 0; axis < ASHLAR_MAX_RANK; axis++)
        parts |= split->parts[axis] != 0;
    if (parts || split->devices || split->device_count || split->weights || split->measure ||
        split->halo < 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a split with `like` takes nothing else but a halo of 0 or more");
    if (like->store->context != context)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a split's `like` belongs to another context");
    if (like->view.shape.rank != rank || !ash_cell_count(rank, like->view.shape.extent))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a split's `like` has the shape %s; it needs cells, and %d axes",
                        ash_format(like->view.shape.rank, like->view.shape.extent, "x").text, rank);
    if ((like->store->peers != NULL) != over_ranks)
        return ASH_FAIL(
            ASHLAR_ERROR_ARGUMENT,
            "an array and its split's `like` must both be spread over ranks, or neither");
    return ASHLAR_OK;
}

ashlar_box ash_split_piece_like(const ashlar_shape *shape, const ash_view *like,
                                const ashlar_box *owned)
{
    ashlar_box box;
    if (!ash_view_clip(like, owned, &box))
        return (ashlar_box){0};
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->extent[axis];
        int64_t end = ash_box_end(&box, axis);
        ash_box_set(&box, axis, ASH_MIN(box.origin[axis], extent),
                    end == like->shape.extent[axis] ? extent : ASH_MIN(end, extent));
    }
    return box;
}

/* Returns whether the shard has cells. */
static bool plan_shard(const ashlar_layout_plan *plan, ash_device *device, ashlar_box owned,
                       int64_t halo, ash_shard *shard)
{
    const ashlar_shape *shape = &plan->shape;
    if (!ash_cell_count(shape->rank, owned.extent))
        return false;
    ashlar_box wanted = owned;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t cells = ASH_MIN(halo, shape->extent[axis]);
        ash_box_set(&wanted, axis, ASH_MAX(owned.origin[axis] - cells, 0),
                    ASH_MIN(ash_box_end(&owned, axis) + cells, shape->extent[axis]));
    }
    *shard = (ash_shard){.device = device, .owned = owned, .stored = owned};
    shard->stored = ash_shard_widen(shard, plan, &wanted);
    return true;
}

static ashlar_status plan_like(const ashlar_context *context, const ashlar_layout_plan *plan,
                               const ashlar_split *split, ash_shard *shards, int *count)
{
    ASH_TRY(ash_split_check_like(split, context, plan->shape.rank, false));
    const ash_part *like = &split->like->part;
    for (int i = 0; i < like->store->shard_count; i++) {
        const ash_shard *model = &like->store->shards[i];
        *count += plan_shard(plan, model->device,
                             ash_split_piece_like(&plan->shape, &like->view, &model->owned),
                             split->halo, &shards[*count]);
    }
    return ASHLAR_OK;
}

ashlar_status ash_split_plan(ashlar_context *context, const ashlar_layout_plan *plan,
                             const ashlar_split *given, ash_shard *shards, int *count)
{
    ashlar_split split;
    ASH_TRY(ASH_READ_PARAMS(&split, given));
    *count = 0;
    if (split.like)
        return plan_like(context, plan, &split, shards, count);
    if (!split.devices && !split.device_count)
        split.device_count = context->device_count;
    if (split.device_count < 1 || split.device_count > ASHLAR_MAX_DEVICES)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a split has %d devices; it can have 1 to %d",
                        split.device_count, ASHLAR_MAX_DEVICES);
    ash_device *devices[ASHLAR_MAX_DEVICES];
    double weights[ASHLAR_MAX_DEVICES];
    ASH_TRY(ash_split_check(plan, &split, "devices"));
    ASH_TRY(read_devices(context, &split, devices, weights));
    for (int i = 0; i < split.device_count; i++)
        *count += plan_shard(plan, devices[i], ash_split_piece(plan, split.parts, weights, i),
                             split.halo, &shards[*count]);
    return ASHLAR_OK;
}
