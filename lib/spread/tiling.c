/* Cutting a share into tiles whose windows fit a device. */
#include "lib/spread/tiling.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/grain.h"
#include "lib/spread/grid_search.h"
#include "lib/spread/window.h"

#include <inttypes.h>
#include <math.h>

/* Larger tiles would only lengthen the start and the end, when one direction idles. */
#define GOOD_TILE_BYTES ((uint64_t)256 << 20)
/* ...unless a table cuts them into boxes, whose rows are short. */
#define GOOD_BOX_BYTES ((uint64_t)1 << 30)
/* Tiles that take turns at the link must share the room, for which this much traffic is paid. */
#define OVERLAP_COST 1.25
#define NEARLY_BEST 1.02
/* Rows of this length move at full speed, and single bytes with so much more effort. */
#define LONG_ROW_BYTES ((uint64_t)16 << 20)
#define SHORT_ROW_COST 0.3
/* A rim that waits is copied twice more. A margin that does not travel is still computed. */
#define RIM_COST 2.0
#define MARGIN_COST 0.1
#define SAMPLED_TILES 16
#define FEW_TILES 4 /* along an axis */

/* A fifth is left for the staging of transfers and for rounding. */
uint64_t ash_tiling_room(ash_device *device)
{
    return ash_device_available_bytes(device) / 5 * 4;
}

bool ash_task_streams(const ash_task *task)
{
    bool any = false;
    for (int i = 0; i < task->binding_count; i++) {
        const ash_store *store = task->bindings[i].part.store;
        any |= ash_store_streams(store) && !store->resource.transient;
    }
    return any;
}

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

static bool varies_by_table(const ash_tiling *tiling, const ash_binding *binding)
{
    return binding->table && !ash_binding_is_stub(binding) && tiling->tiles > 1;
}

bool ash_tiling_shares(const ash_tiling *tiling, const ash_share *share, const ash_binding *binding)
{
    if (ash_binding_is_stub(binding))
        return true;
    if (varies_by_table(tiling, binding) || binding->role == ASH_ROLE_SCRATCH)
        return false;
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

/* Where tiles are few, the array's ends may cut the need of every one short. */
static int64_t widest_need(const ash_tiling *tiling, const ash_share *share,
                           const ash_binding *binding, int axis)
{
    int follows = binding->axes[axis].follows;
    int64_t end = ash_box_end(&share->box, follows);
    int64_t widest = 0;
    ashlar_box slab = share->box;
    for (int64_t begin = slab.origin[follows]; begin < end; begin += tiling->edge[follows]) {
        ash_box_set(&slab, follows, begin, ASH_MIN(begin + tiling->edge[follows], end));
        ashlar_box need = ash_binding_need(binding, &slab);
        widest = ASH_MAX(widest, need.extent[axis]);
    }
    return widest;
}

/* There are no more tiles than the table has blocks. */
static ashlar_box largest_need(const ash_tiling *tiling, const ash_task *task,
                               const ash_share *share, const ash_binding *binding)
{
    ashlar_box largest = {0};
    for (uint64_t number = 0; number < tiling->tiles; number++) {
        ashlar_box tile = ash_tiling_tile(tiling, task, share, number);
        ashlar_box need = ash_binding_need(binding, &tile);
        for (int axis = 0; axis < binding->part.view.shape.rank; axis++)
            largest.extent[axis] = ASH_MAX(largest.extent[axis], need.extent[axis]);
    }
    return largest;
}

ashlar_box ash_tiling_window(const ash_tiling *tiling, const ash_task *task, const ash_share *share,
                             const ash_binding *binding)
{
    if (varies_by_table(tiling, binding))
        return largest_need(tiling, task, share, binding);
    ashlar_box window = ash_tile_need(task, binding, &share->box);
    for (int axis = 0; axis < binding->part.view.shape.rank; axis++) {
        const ashlar_reach_axis *rule = &binding->axes[axis];
        if (!is_cut(tiling, share, rule) || ash_binding_is_stub(binding))
            continue;
        int64_t width = (tiling->edge[rule->follows] - 1) * rule->scale;
        width = ash_ceil_divide(width, rule->divisor) + 1 + rule->below + rule->above;
        if ((rule->below || rule->above) &&
            share->box.extent[rule->follows] <= FEW_TILES * tiling->edge[rule->follows])
            width = widest_need(tiling, share, binding, axis);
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
            total.shared_bytes += ash_replica_bytes(binding, &window);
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

typedef struct fitting {
    const ash_task *task;
    const ash_share *share;
    uint64_t available_bytes;
    int threads;
    uint64_t most_tile_bytes;
    int64_t unit[ASHLAR_MAX_RANK]; /* the search counts in so many cells; 0 is 1 */
} fitting;

static ash_tiling tiling_of(const fitting *room, const int64_t *edge)
{
    ash_tiling tiling = {.tiles = 1};
    for (int axis = 0; axis < room->task->rank; axis++) {
        int64_t extent = ASH_MAX(room->share->box.extent[axis], 1);
        tiling.edge[axis] = ASH_MIN(edge[axis] * ASH_MAX(room->unit[axis], 1), extent);
        tiling.tiles *= (uint64_t)ash_ceil_divide(extent, tiling.edge[axis]);
    }
    tiling.threads = (int)ASH_MIN((uint64_t)room->threads, tiling.tiles);
    return tiling;
}

static bool fits(const int64_t *edge, const void *user)
{
    const fitting *room = user;
    ash_tiling tiling = tiling_of(room, edge);
    footprint size = measure(&tiling, room->task, room->share);
    return size.tile_bytes <= room->most_tile_bytes &&
           size.shared_bytes + size.tile_bytes * (uint64_t)tiling.threads <= room->available_bytes;
}

/* The bytes of a box, and up to SHORT_ROW_COST more of them, the shorter its rows are. */
static double effort_of(const ash_binding *binding, const ashlar_box *box, double bytes)
{
    const ash_part *part = &binding->part;
    if (part->store->backing) {
        ash_grain grain = ash_grain_of(part->store, &part->view);
        return bytes + ash_grain_cost(&grain, box->extent);
    }
    uint8_t order[ASHLAR_MAX_RANK];
    ash_view_order(&part->view, part->store->layout->plan.order, order);
    uint64_t row_cells = 1;
    for (int i = part->view.shape.rank - 1; i >= 0; i--) {
        row_cells *= (uint64_t)box->extent[order[i]];
        if (box->extent[order[i]] < part->view.shape.extent[order[i]])
            break;
    }
    if (row_cells == ash_cell_count(part->view.shape.rank, box->extent))
        return bytes;
    int doublings = ash_floor_log2(LONG_ROW_BYTES / (row_cells * part->store->type->size_bytes));
    return bytes * (1 + SHORT_ROW_COST * doublings / ash_floor_log2(LONG_ROW_BYTES));
}

typedef struct traffic {
    double bytes;
    double effort; /* in bytes that move at full speed */
} traffic;

static void add_box(traffic *sum, const ash_binding *binding, const ashlar_box *box)
{
    double bytes = (double)ash_cell_count(binding->part.view.shape.rank, box->extent) *
                   (double)binding->part.store->type->size_bytes;
    sum->bytes += bytes;
    sum->effort += effort_of(binding, box, bytes);
}

/* Slabs on several threads have loaded their neighbours' rims before those are saved. */
static double effort_of_margin(const ash_tiling *tiling, const fitting *room,
                               const ash_binding *binding, const ashlar_box *tile)
{
    int rank = room->task->rank;
    int cuts = 0;
    for (int axis = 0; axis < rank; axis++)
        cuts += tiling->edge[axis] < room->share->box.extent[axis];
    ashlar_box need = ash_binding_need(binding, tile);
    double bytes =
        (double)(ash_cell_count(rank, need.extent) - ash_cell_count(rank, tile->extent)) *
        (double)binding->part.store->type->size_bytes;
    bool waits = ash_binding_feeds_back(binding) && (cuts > 1 || tiling->threads < 2);
    return bytes * (waits ? RIM_COST : MARGIN_COST);
}

/* Adds what a tile moves of the bindings that all tiles share, or else of the others. */
static void add_tile(traffic *sum, const ash_tiling *tiling, const fitting *room,
                     const ashlar_box *tile, bool shared)
{
    const ash_task *task = room->task;
    for (int i = 0; i < task->binding_count; i++) {
        const ash_binding *binding = &task->bindings[i];
        if (room->share->homes[i] || ash_tiling_shares(tiling, room->share, binding) != shared)
            continue;
        if (binding->redundant)
            sum->effort += effort_of_margin(tiling, room, binding, tile);
        if (binding->access != ASHLAR_WRITE && !binding->part.store->resource.transient)
            add_box(sum, binding, (ashlar_box[]){ash_binding_need(binding, tile)});
        if (binding->access != ASHLAR_READ && !binding->unsaved)
            add_box(sum, binding, (ashlar_box[]){ash_binding_owned(binding, tile, &task->box)});
    }
}

/* The samples lie evenly along each axis, in another order on each. */
static uint64_t sampled_tile(const ash_tiling *tiling, const fitting *room, int sample)
{
    uint64_t number = 0;
    for (int axis = 0; axis < room->task->rank; axis++) {
        int64_t count = ash_ceil_divide(room->share->box.extent[axis], tiling->edge[axis]);
        double at = (sample * (1 + 6 * axis) + 5 * axis) % SAMPLED_TILES + 0.5;
        number = number * (uint64_t)count + (uint64_t)(at / SAMPLED_TILES * (double)count);
    }
    return number;
}

/* Exact for few tiles, and else an estimate, which asks of a need only that it can be had. */
static traffic traffic_of(const ash_tiling *tiling, const fitting *room)
{
    const ash_task *task = room->task;
    traffic sum = {0};
    double cells = 0;
    for (int i = 0; i < (int)ASH_MIN(tiling->tiles, SAMPLED_TILES); i++) {
        ashlar_box tile = ash_tiling_tile(
            tiling, task, room->share,
            tiling->tiles > SAMPLED_TILES ? sampled_tile(tiling, room, i) : (uint64_t)i);
        cells += (double)ash_cell_count(task->rank, tile.extent);
        add_tile(&sum, tiling, room, &tile, false);
    }
    double scale = (double)ash_cell_count(task->rank, room->share->box.extent) / cells;
    sum = (traffic){sum.bytes * scale, sum.effort * scale};
    add_tile(&sum, tiling, room, &room->share->box, true);
    return sum;
}

double ash_tiling_effort(const ash_tiling *tiling, const ash_task *task, const ash_share *share)
{
    double effort = traffic_of(tiling, &(fitting){task, share}).effort;
    return tiling->threads > 1 ? effort : effort * OVERLAP_COST;
}

/* Among equals, fewer tiles are better. */
static double cost(const int64_t *edge, const void *user)
{
    ash_tiling tiling = tiling_of(user, edge);
    return traffic_of(&tiling, user).effort + (double)tiling.tiles;
}

static ash_grid_problem problem_of(const fitting *room)
{
    const ash_task *task = room->task;
    ash_grid_problem problem = {task->rank, .fits = fits, .cost = cost, .user = room};
    for (int axis = 0; axis < task->rank; axis++)
        problem.extent[axis] = ash_ceil_divide(ASH_MAX(room->share->box.extent[axis], 1),
                                               ASH_MAX(room->unit[axis], 1));
    if (task->indivisible || !ash_cell_count(task->rank, room->share->box.extent))
        return problem;
    const ash_part *anchor = &task->bindings[task->anchor].part;
    uint8_t order[ASHLAR_MAX_RANK];
    ash_view_order(&anchor->view, anchor->store->layout->plan.order, order);
    for (int i = 0; i < task->rank; i++)
        if (problem.extent[order[i]] > 1 && ash_task_check_cut(task, order[i]) == ASHLAR_OK)
            problem.axes[problem.axis_count++] = order[i];
    return problem;
}

static double search(fitting *room, const ash_grid_problem *problem, int threads,
                     uint64_t most_tile_bytes, ash_tiling *tiling)
{
    int64_t edge[ASHLAR_MAX_RANK];
    room->threads = threads;
    room->most_tile_bytes = most_tile_bytes;
    double found = ash_grid_search(problem, edge);
    *tiling = tiling_of(room, edge);
    return found;
}

/* Takes the most threads that are worth what they add to the traffic; false if no tiles fit. */
static bool choose(fitting *room, ash_grid_problem *problem, ash_tiling *tiling)
{
    double uncut = cost(problem->extent, room);
    problem->good_cost = uncut * NEARLY_BEST;
    uint64_t good_bytes = GOOD_TILE_BYTES;
    for (int i = 0; i < room->task->binding_count; i++)
        good_bytes = room->task->bindings[i].table ? GOOD_BOX_BYTES : good_bytes;
    double overlapped = search(room, problem, ASH_TILE_THREADS, good_bytes, tiling);
    if (overlapped <= uncut * OVERLAP_COST)
        return true;
    ash_tiling alone;
    double least = search(room, problem, 1, UINT64_MAX, &alone);
    for (int threads = ASH_TILE_THREADS; threads > 1 && overlapped > least * OVERLAP_COST;
         threads /= 2)
        overlapped = search(room, problem, threads, UINT64_MAX, tiling);
    if (overlapped >= least * OVERLAP_COST)
        *tiling = alone;
    return least < INFINITY || overlapped < INFINITY;
}

/* The same in whole chunks: those of a store that is written, else of one that is read. */
static bool choose_chunks(fitting room, ash_tiling *tiling)
{
    const ash_binding *lead = NULL;
    for (int i = 0; i < room.task->binding_count; i++) {
        const ash_binding *binding = &room.task->bindings[i];
        if (ash_grain_of(binding->part.store, &binding->part.view).chunk &&
            (!lead || (lead->access == ASHLAR_READ && binding->access != ASHLAR_READ)))
            lead = binding;
    }
    if (!lead)
        return false;
    ash_grain grain = ash_grain_of(lead->part.store, &lead->part.view);
    for (int axis = 0; axis < lead->part.view.shape.rank; axis++) {
        const ashlar_reach_axis *rule = &lead->axes[axis];
        if (rule->follows != ASHLAR_WHOLE_AXIS && rule->scale == rule->divisor)
            room.unit[rule->follows] =
                ASH_MAX(room.unit[rule->follows], ash_grain_edge(&grain, axis));
    }
    ash_grid_problem problem = problem_of(&room);
    return problem.axis_count && choose(&room, &problem, tiling);
}

static ashlar_status explain(const ash_tiling *least, const ash_task *task, const ash_share *share,
                             uint64_t available_bytes)
{
    uint64_t bytes = one_set(measure(least, task, share));
    for (int i = 0; i < task->binding_count; i++) {
        const ash_binding *binding = &task->bindings[i];
        ashlar_box window = ash_tiling_window(least, task, share, binding);
        uint64_t whole = ash_replica_bytes(binding, &window);
        if (!share->homes[i] && !binding->declared && 2 * whole * ASHLAR_MAX_BINDINGS > bytes &&
            !task->indivisible)
            return ASH_FAIL(ASHLAR_ERROR_MEMORY,
                            "'%s' has no %s, so %s needs all its %" PRIu64
                            " bytes, and has room for %" PRIu64 " for all arrays: declare the "
                            "reach%s, or raise the budget",
                            binding->name,
                            binding->sought ? "reach that a dry run can find" : "declared reach",
                            share->device->info.name, whole, available_bytes,
                            binding->sought ? "" : ", which may be `auto`");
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
    fitting room = {task, share, available_bytes, 1, UINT64_MAX};
    for (const ash_binding *at = task->bindings; at < task->bindings + task->binding_count; at++)
        for (int axis = 0; at->table && axis < task->rank; axis++)
            room.unit[axis] = (int64_t)1 << at->table->shift[axis];
    ash_grid_problem problem = problem_of(&room);
    *tiling = tiling_of(&room, problem.extent);
    uint64_t bytes = one_set(measure(tiling, task, share));
    if (bytes <= available_bytes &&
        (!problem.axis_count || !ash_task_streams(task) || bytes <= GOOD_TILE_BYTES))
        return ASHLAR_OK;
    ash_tiling whole = *tiling;
    if (!problem.axis_count || (!choose_chunks(room, tiling) && !choose(&room, &problem, tiling)))
        return explain(tiling, task, share, available_bytes);
    tiling->excess = traffic_of(tiling, &room).bytes / ASH_MAX(traffic_of(&whole, &room).bytes, 1);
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
