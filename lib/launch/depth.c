/* Choosing how many launches a pass takes, where arrays are streamed or split. */
#include "lib/launch/depth.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/walks.h"
#include "lib/spread/tiling.h"

#include <math.h>

/* Past this, each further step saves little, and has a record of its own to be kept and read. */
#define MAX_SPLIT_DEPTH 16
/* Rather than keep a transient array whole, a chain may move so many times its data. */
#define TRANSIENT_EXCESS 20

/* This process's first share, with windows where it is likely to have them; false if it has none.
 */
static bool sample_share(const ash_task *task, ash_share *share)
{
    const ash_part *anchor = &task->bindings[task->anchor].part;
    *share = (ash_share){0};
    for (int i = 0; i < anchor->store->shard_count && !share->device; i++)
        if (ash_view_clip(&anchor->view, &anchor->store->shards[i].owned, &share->box))
            share->device = anchor->store->shards[i].device;
    for (int i = 0; i < task->binding_count; i++) {
        ash_store *store = task->bindings[i].part.store;
        if (!ash_store_streams(store) && !task->bindings[i].redundant)
            share->homes[i] = store->shards;
    }
    return share->device != NULL;
}

/* The bytes of all arrays that a box needs. */
static double bytes_for(const ash_task *task, const ashlar_box *box)
{
    double bytes = 0;
    for (const ash_binding *at = task->bindings; at < task->bindings + task->binding_count; at++) {
        ashlar_box need = ash_binding_need(at, box);
        bytes += (double)ash_cell_count(at->part.view.shape.rank, need.extent) *
                 (double)at->part.store->type->size_bytes;
    }
    return bytes;
}

static bool fit(const ash_task *task, const ash_share *share, ash_tiling *tiling)
{
    return ash_tiling_fit(task, share, ash_tiling_room(share->device), tiling) == ASHLAR_OK;
}

/* In bytes that move at full speed. The stages' boxes shrink from a tile's need to the tile. */
static double cost_of_stream(const ash_pass_plan *plan, const ash_share *share)
{
    const ash_task *task = &plan->task;
    ash_tiling tiling;
    if (!fit(task, share, &tiling))
        return INFINITY;
    ashlar_box tile = ash_tiling_tile(&tiling, task, share, tiling.tiles / 2);
    double tiles = (double)ash_cell_count(task->rank, share->box.extent) /
                   (double)ash_cell_count(task->rank, tile.extent);
    double computed = (bytes_for(task, &tile) * tiles + bytes_for(task, &share->box)) / 2;
    return ash_tiling_effort(&tiling, task, share) +
           plan->stage_count * computed * ash_walk_for(share->device)->kernel_cost;
}

/* Odd depths are tried too, since they leave a pair's result in the array that was not loaded. */
static int depth_of_stream(ash_step *step, ash_pass_plan *plan)
{
    static const int depths[] = {1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, ASHLAR_MAX_DEPTH};
    int64_t count = step->call.stepping.count;
    double least = INFINITY;
    int best = 1;
    for (size_t i = 0; i < ASH_COUNT(depths) && depths[i] <= 4 * best; i++) {
        int depth = (int)ASH_MIN(depths[i], count);
        ash_share share;
        if (!ash_pass_plan_make(plan, &step, &depth, 1) || !sample_share(&plan->task, &share))
            break;
        int64_t passes = (count - 1) / depth + 1;
        double cost = cost_of_stream(plan, &share) * (double)passes;
        if (cost < least) {
            least = cost;
            best = depth;
        }
        if (depth == count)
            break;
    }
    return best;
}

static bool halos_fit(const ash_task *task, const ash_share *share)
{
    uint64_t owned = ash_cell_count(task->rank, share->box.extent);
    bool fit = true;
    for (const ash_binding *at = task->bindings; at < task->bindings + task->binding_count; at++) {
        ashlar_box need = ash_binding_need(at, &share->box);
        fit &= !at->redundant ||
               ash_halo_is_worthwhile(owned, ash_cell_count(task->rank, need.extent));
    }
    return fit;
}

/* A step more saves a part of an exchange, and costs a wider margin in every step. */
static int depth_of_split(ash_step *step, ash_pass_plan *plan, const ash_share *share)
{
    double exchange = ash_walk_for(share->device)->exchange_bytes;
    double single = bytes_for(&plan->task, &share->box);
    double least = exchange;
    int best = 1;
    for (int depth = 2; depth <= ASH_MIN(MAX_SPLIT_DEPTH, step->call.stepping.count); depth *= 2) {
        if (!ash_pass_plan_make(plan, &step, &depth, 1) || !halos_fit(&plan->task, share))
            break;
        double cost = exchange / depth + (bytes_for(&plan->task, &share->box) - single) / 2;
        if (cost >= least)
            break;
        least = cost;
        best = depth;
    }
    return best;
}

static int own_depth(ash_step *step, ash_pass_plan *plan)
{
    const ash_stepping *stepping = &step->call.stepping;
    if (!ash_pass_plan_make(plan, &step, &(int){1}, 1))
        return 1;
    const ash_store *anchor = plan->bindings[plan->task.anchor].part.store;
    bool streamed = ash_task_streams(&plan->task);
    if (!streamed && anchor->shard_count == 1 && !anchor->peers)
        return 1;
    ash_share share;
    int depth = stepping->depth                      ? stepping->depth
                : !sample_share(&plan->task, &share) ? ASHLAR_MAX_DEPTH
                : streamed                           ? depth_of_stream(step, plan)
                                                     : depth_of_split(step, plan, &share);
    depth = (int)ASH_MIN(depth, stepping->count);
    return ash_pass_plan_make(plan, &step, &depth, 1) ? depth : 1;
}

ashlar_status ash_depth_choose(ash_step *step, ash_pass_plan *plan, int *depth)
{
    ash_remote *remote = step->call.task.remote;
    *depth = own_depth(step, plan);
    if (!remote)
        return ASHLAR_OK;
    int64_t votes[ASHLAR_MAX_DEPTH + 1] = {0};
    votes[*depth] = 1;
    ASH_TRY(remote->add(remote, votes, ASHLAR_MAX_DEPTH + 1));
    for (*depth = 1; !votes[*depth];)
        ++*depth;
    return ASHLAR_OK;
}

bool ash_depth_suits_chain(const ash_pass_plan *plan)
{
    const ash_task *task = &plan->task;
    bool transients = false;
    for (int i = 0; i < task->binding_count; i++)
        transients |= task->bindings[i].part.store->resource.transient;
    ash_share share;
    ash_tiling tiling;
    return (transients || ash_task_streams(task)) && sample_share(task, &share) &&
           fit(task, &share, &tiling) &&
           tiling.excess < (transients ? TRANSIENT_EXCESS : plan->stage_count);
}
