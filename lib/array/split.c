/* Splitting: which box of an array each device gets. */
#include "lib/array/split.h"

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

ashlar_status ash_split_plan(ashlar_context *context, const ashlar_layout_plan *plan,
                             const ashlar_split *given, ash_shard *shards, int *count)
{
    ashlar_split split;
    ASH_TRY(ASH_READ_PARAMS(&split, given));
    if (!split.devices && !split.device_count)
        split.device_count = context->device_count;
    if (split.device_count < 1 || split.device_count > ASHLAR_MAX_DEVICES)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a split has %d devices; it can have 1 to %d",
                        split.device_count, ASHLAR_MAX_DEVICES);
    ash_device *devices[ASHLAR_MAX_DEVICES];
    double weights[ASHLAR_MAX_DEVICES];
    ASH_TRY(ash_split_check(plan, &split, "devices"));
    ASH_TRY(read_devices(context, &split, devices, weights));
    *count = 0;
    for (int i = 0; i < split.device_count; i++) {
        ashlar_box owned = ash_split_piece(plan, split.parts, weights, i);
        if (!ash_cell_count(plan->shape.rank, owned.extent))
            continue;
        ashlar_box wanted = owned;
        for (int axis = 0; axis < plan->shape.rank; axis++) {
            int64_t halo = ASH_MIN(split.halo, plan->shape.extent[axis]);
            ash_box_set(&wanted, axis, ASH_MAX(owned.origin[axis] - halo, 0),
                        ASH_MIN(ash_box_end(&owned, axis) + halo, plan->shape.extent[axis]));
        }
        ash_shard *shard = &shards[(*count)++];
        *shard = (ash_shard){.device = devices[i], .owned = owned, .stored = owned};
        shard->stored = ash_shard_widen(shard, plan, &wanted);
    }
    return ASHLAR_OK;
}
