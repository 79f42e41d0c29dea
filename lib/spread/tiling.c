/* Cutting a share into tiles whose windows fit a device. */
#include "lib/spread/tiling.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/spread/window.h"

#include <inttypes.h>

/* Larger tiles would only lengthen the start and the end, when one direction idles. */
#define GOOD_TILE_BYTES ((uint64_t)256 << 20)

ashlar_status ash_task_check_cut(const ash_task *task, int axis)
{
    for (int i = 0; i < task->binding_count; i++)
        ASH_TRY(ash_binding_check_cut(&task->bindings[i], axis));
    return ASHLAR_OK;
}

static bool is_cut(const ash_tiling *tiling, const ash_share *share, const ashlar_reach_axis *rule)
{
    return rule->follows != ASHLAR_WHOLE_AXIS &&
           tiling->edge[rule->follows] < share->box.extent[rule->follows];
}

bool ash_tiling_shares(const ash_tiling *tiling, const ash_share *share, const ash_binding *binding)
{
    for (int axis = 0; axis < binding->part.view.shape.rank; axis++)
        if (is_cut(tiling, share, &binding->axes[axis]))
            return false;
    return binding->access == ASHLAR_READ;
}

ashlar_box ash_tile_need(const ash_task *task, const ash_binding *binding, const ashlar_box *box)
{
    return ash_cell_count(task->rank, box->extent) ? ash_binding_need(binding, box)
                                                   : (ashlar_box){0};
}

ashlar_box ash_tiling_window(const ash_tiling *tiling, const ash_task *task, const ash_share *share,
                             const ash_binding *binding)
{
    ashlar_box window = ash_tile_need(task, binding, &share->box);
    for (int axis = 0; axis < binding->part.view.shape.rank; axis++) {
        const ashlar_reach_axis *rule = &binding->axes[axis];
        if (!is_cut(tiling, share, rule))
            continue;
        int64_t width = (tiling->edge[rule->follows] - 1) * rule->scale;
        width = ash_ceil_divide(width, rule->divisor) + 1 + rule->below + rule->above;
        window.extent[axis] = ASH_MIN(window.extent[axis], width);
    }
    return window;
}

typedef struct footprint {
    uint64_t shared_bytes;
    uint64_t tile_bytes;
} footprint;

static footprint measure(const ash_tiling *tiling, const ash_task *task, const ash_share *share)
{
    footprint total = {0};
    for (int i = 0; i < task->binding_count; i++) {
        const ash_binding *binding = &task->bindings[i];
        if (share->homes[i])
            continue;
        ashlar_box window = ash_tiling_window(tiling, task, share, binding);
        if (ash_tiling_shares(tiling, share, binding))
            total.shared_bytes += ash_replica_bytes(binding, share->device, &window);
        else
            total.tile_bytes += ash_cell_count(binding->part.view.shape.rank, window.extent) *
                                binding->part.store->type->size_bytes;
        total.shared_bytes = ASH_MIN(total.shared_bytes, ASH_MAX_SIZE);
        total.tile_bytes = ASH_MIN(total.tile_bytes, ASH_MAX_SIZE);
    }
    return total;
}

static uint64_t one_set(footprint size)
{
    return size.shared_bytes + size.tile_bytes;
}

/* Takes a quarter off one edge. The slowest axis goes first while that saves enough, since its
 * tiles are contiguous. Returns false if no edge is left to shorten. */
static bool shrink(ash_tiling *tiling, const ash_task *task, const ash_share *share,
                   unsigned cuttable)
{
    const ash_part *anchor = &task->bindings[task->anchor].part;
    uint64_t bytes = one_set(measure(tiling, task, share));
    ash_tiling best = *tiling;
    uint64_t least = UINT64_MAX;
    uint8_t order[ASHLAR_MAX_RANK];
    ash_view_order(&anchor->view, anchor->store->layout->plan.order, order);
    for (int i = 0; i < task->rank && least > bytes - bytes / 8; i++) {
        int axis = order[i];
        if (!(cuttable >> axis & 1) || tiling->edge[axis] <= 1)
            continue;
        ash_tiling trial = *tiling;
        trial.edge[axis] -= ash_ceil_divide(trial.edge[axis], 4);
        uint64_t left = one_set(measure(&trial, task, share));
        best = left < least ? trial : best;
        least = ASH_MIN(least, left);
    }
    *tiling = best;
    return least != UINT64_MAX;
}

static bool fit(ash_tiling *tiling, const ash_task *task, const ash_share *share, unsigned cuttable,
                uint64_t available_bytes)
{
    for (int axis = 0; axis < task->rank; axis++)
        tiling->edge[axis] = ASH_MAX(share->box.extent[axis], 1);
    footprint size = measure(tiling, task, share);
    uint64_t detached_bytes = 0;
    for (int i = 0; i < task->binding_count; i++)
        detached_bytes = task->bindings[i].part.store->detached ? one_set(size) : detached_bytes;
    if (one_set(size) <= available_bytes && (!cuttable || detached_bytes <= GOOD_TILE_BYTES))
        return true;
    while (cuttable && shrink(tiling, task, share, cuttable)) {
        size = measure(tiling, task, share);
        if (size.shared_bytes + size.tile_bytes * (uint64_t)tiling->threads <= available_bytes &&
            (size.tile_bytes <= GOOD_TILE_BYTES || tiling->threads == 1))
            return true;
    }
    return tiling->threads == 1 && one_set(size) <= available_bytes;
}

static ashlar_status explain(const ash_tiling *least, const ash_task *task, const ash_share *share,
                             uint64_t available_bytes)
{
    uint64_t bytes = one_set(measure(least, task, share));
    for (int i = 0; i < task->binding_count; i++) {
        const ash_binding *binding = &task->bindings[i];
        ashlar_box window = ash_tiling_window(least, task, share, binding);
        uint64_t whole = ash_replica_bytes(binding, share->device, &window);
        if (!share->homes[i] && !binding->declared && 2 * whole * ASHLAR_MAX_BINDINGS > bytes &&
            !task->indivisible)
            return ASH_FAIL(ASHLAR_ERROR_MEMORY,
                            "'%s' has no declared reach, so %s needs all its %" PRIu64
                            " bytes, and has room for %" PRIu64 " for all arrays: declare the "
                            "reach, or raise the budget",
                            binding->name, share->device->info.name, whole, available_bytes);
    }
    for (int axis = 0; axis < task->rank && !task->indivisible; axis++)
        if (share->box.extent[axis] > 1)
            ASH_TRY(ash_task_check_cut(task, axis));
    return ASH_FAIL(ASHLAR_ERROR_MEMORY,
                    "%s needs %" PRIu64 " bytes, and the budget of %s leaves room for %" PRIu64
                    ": raise the budget",
                    task->indivisible ? "a kernel with no _FOREACH cannot be cut into tiles, so it"
                                      : "one tile with its halos",
                    bytes, share->device->info.name, available_bytes);
}

ashlar_status ash_tiling_fit(const ash_task *task, const ash_share *share, uint64_t available_bytes,
                             ash_tiling *tiling)
{
    unsigned cuttable = 0;
    for (int axis = 0; axis < task->rank && !task->indivisible; axis++)
        cuttable |= (unsigned)(ash_task_check_cut(task, axis) == ASHLAR_OK) << axis;
    *tiling = (ash_tiling){.tiles = 1, .threads = ASH_TILE_THREADS};
    if (!fit(tiling, task, share, cuttable, available_bytes)) {
        tiling->threads = 1;
        if (!fit(tiling, task, share, cuttable, available_bytes))
            return explain(tiling, task, share, available_bytes);
    }
    for (int axis = 0; axis < task->rank; axis++)
        tiling->tiles *=
            (uint64_t)ash_ceil_divide(ASH_MAX(share->box.extent[axis], 1), tiling->edge[axis]);
    tiling->threads = (int)ASH_MIN((uint64_t)tiling->threads, tiling->tiles);
    return ASHLAR_OK;
}

ashlar_box ash_tiling_tile(const ash_tiling *tiling, const ash_task *task, const ash_share *share,
                           uint64_t number)
{
    ashlar_box tile = share->box;
    for (int axis = task->rank - 1; axis >= 0 && number; axis--) {
        uint64_t count = (uint64_t)ash_ceil_divide(tile.extent[axis], tiling->edge[axis]);
        tile.origin[axis] += (int64_t)(number % count) * tiling->edge[axis];
        number /= count;
    }
    for (int axis = 0; axis < task->rank; axis++)
        tile.extent[axis] =
            ASH_MIN(tiling->edge[axis], ash_box_end(&share->box, axis) - tile.origin[axis]);
    return tile;
}
