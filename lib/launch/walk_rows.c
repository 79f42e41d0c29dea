/* The walk for CPUs: an item's tile, and which arrays are staged for it. */
#include "lib/launch/walk_rows.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/codegen/route.h"

#include <string.h>

#define MAX_ITEMS ((uint64_t)1 << 31)
#define TILES_A_CORE 8
#define LEAST_TILE_CELLS 256 /* of a body with no loops; fewer take less than waking a core */

/* A tile that is read in place. */
#define TILE_CELLS ((int64_t)1 << 18)
#define TILE_ROW_CELLS ((int64_t)1 << 14)
#define TILE_ROWS 16

/* A tile that is staged. A smaller launch is not worth the longer build. */
#define STAGED_LAUNCH_CELLS ((uint64_t)1 << 17)
#define STAGED_BYTES ((uint64_t)256 << 10) /* of all arrays, which stay in a core's cache */
#define STAGED_ROW_BYTES 512
#define CROSSED_EDGE 32
#define MAX_ALIASES 32
#define MASKED_ALIASES 8 /* a cell of so many words is too slow to take alone */
#define MAX_HELD_CELLS 1024
#define MAX_STAGED_ELEMENT_BYTES 32

static bool can_stage(const ash_walker *walker, const ash_walk *walk, int slot)
{
    const ash_operand *operand = &walker->operands[slot];
    const ash_footprint *footprint = &operand->form.footprint;
    const ash_array_hints *hints = &walker->arrays[slot].hints;
    const ashlar_shape *shape = &operand->place.view.shape;
    unsigned all = (1U << shape->rank) - 1;
    unsigned followed = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (followed >> footprint->follows[axis] & 1)
            return false;
        followed |= 1U << footprint->follows[axis];
    }
    return (hints->reads || hints->hidden) && footprint->zoned == all &&
           (footprint->fixed == all || walker->body.rolled) && ash_operand_row(operand) >= 0 &&
           (footprint->access == ASHLAR_READ || ash_walker_may_hold(walker, walk, slot)) &&
           !operand->place.shard->layout->field_group &&
           operand->place.shard->element_bytes <= MAX_STAGED_ELEMENT_BYTES &&
           ash_cell_count(shape->rank, shape->extent) &&
           !(footprint->boundary == ASHLAR_CONSTANT &&
             ash_type_is_half(operand->place.store->type));
}

static bool is_crossed(const ash_operand *operand, const ash_walk *walk)
{
    return operand->form.footprint.follows[ash_operand_row(operand)] != walk->order[walk->rank - 1];
}

/* A vector holds so many small cells that a row's ends, cell by cell, take longer than a copy. */
static bool has_slow_ends(const ash_operand *operand)
{
    const ash_footprint *footprint = &operand->form.footprint;
    int row = ash_operand_row(operand);
    return operand->place.shard->element_bytes == 1 &&
           footprint->below[row] + footprint->above[row];
}

/* How a row is moved: in runs, and by one index for as many cells as lie at fixed offsets. */
static void choose_runs(const ash_operand *operand, ash_route *route)
{
    const ash_place *place = &operand->place;
    ashlar_layout *layout = place->shard->layout;
    int base = place->view.axis[ash_operand_row(operand)];
    int64_t run = operand->form.storage.segments > 1 ? 1 : ash_layout_run_cells(layout);
    int64_t block = ASH_MAX(run, ash_layout_additive_cells(layout, base));
    block |= ash_operand_is_strided(operand) ? 0 : place->view.start[base];
    route->block = (uint8_t)(block & -block);
    route->run = (uint8_t)ASH_MIN(run, route->block);
}

static uint64_t staged_bytes(const ash_walker *walker, const ash_walk *walk,
                             const ash_route *routes)
{
    uint64_t bytes = 0;
    for (int i = 0; i < walker->count; i++) {
        const ash_operand *operand = &walker->operands[i];
        if (routes[i].staged)
            bytes +=
                ash_round_up(ash_stage_cells(&operand->form, operand->place.shard->layout, walk) *
                                 operand->place.shard->element_bytes,
                             128);
    }
    return bytes;
}

/* The axis along which a longer tile saves the most of staging zones, or -1 if none saves much. */
static int best_to_double(const ash_walker *walker, ash_walk *walk, const ash_route *routes,
                          uint64_t most_bytes)
{
    uint64_t least = ASH_MIN(2 * staged_bytes(walker, walk, routes) / 20 * 19, most_bytes + 1);
    int best = -1;
    for (int i = walk->rank - 2; i >= 0; i--) {
        int axis = walk->order[i];
        walk->cells[axis] *= 2;
        uint64_t bytes = staged_bytes(walker, walk, routes);
        walk->cells[axis] /= 2;
        best = bytes < least ? axis : best;
        least = ASH_MIN(least, bytes);
    }
    return best;
}

/* At least the layouts' own tiles, so that each line of memory serves one item. */
static void choose_staged_tile(const ash_walker *walker, ash_walk *walk, const ash_route *routes,
                               uint64_t most_bytes)
{
    int fastest = walk->order[walk->rank - 1];
    size_t bytes = 1;
    for (int i = 0; i < walker->count; i++)
        if (routes[i].block)
            bytes = ASH_MAX(bytes, walker->operands[i].place.shard->element_bytes);
    for (int axis = 0; axis < walk->rank; axis++)
        walk->cells[axis] = 1;
    walk->cells[fastest] =
        (uint16_t)(walk->rank == 1
                       ? MAX_HELD_CELLS
                       : STAGED_ROW_BYTES >> ash_ceil_log2(ASH_MIN(bytes, sizeof(float))));
    for (int i = 0; i < walker->count; i++) {
        const ash_operand *operand = &walker->operands[i];
        for (int axis = 0; routes[i].block && axis < operand->form.storage.rank; axis++) {
            int64_t tile = ash_operand_plan(operand)->tile[operand->place.view.axis[axis]];
            uint16_t *cells = &walk->cells[operand->form.footprint.follows[axis]];
            tile = axis == ash_operand_row(operand) ? CROSSED_EDGE : ASH_MIN(tile & -tile, 16);
            *cells = (uint16_t)ASH_MAX(*cells, tile);
        }
    }
    while (staged_bytes(walker, walk, routes) > most_bytes) {
        int longest = fastest;
        for (int axis = 0; axis < walk->rank; axis++)
            if (walk->cells[axis] * (axis == fastest ? 1 : 8) >
                walk->cells[longest] * (longest == fastest ? 1 : 8))
                longest = axis;
        if (walk->cells[longest] == 1)
            return;
        walk->cells[longest] /= 2;
    }
    for (int axis; (axis = best_to_double(walker, walk, routes, most_bytes)) >= 0;)
        walk->cells[axis] *= 2;
}

/* Returns whether the walk has a tile that fits, for the arrays that are staged or held. */
static bool choose_stages(const ash_walker *walker, ash_walk *walk, ash_route *routes)
{
    bool wanted = ash_has_any(walker->wanted->cells, walk->rank);
    bool any = false;
    for (int i = 0; i < walker->count; i++) {
        const ash_operand *operand = &walker->operands[i];
        bool scattered = !ash_operand_is_strided(operand);
        routes[i].staged = can_stage(walker, walk, i) &&
                           (scattered || is_crossed(operand, walk) || has_slow_ends(operand) ||
                            (wanted && operand->form.footprint.access == ASHLAR_READ));
        routes[i].held = scattered && ash_walker_may_hold(walker, walk, i) &&
                         operand->place.shard->element_bytes <= MAX_STAGED_ELEMENT_BYTES;
        routes[i].staged &= routes[i].held || operand->form.footprint.access == ASHLAR_READ;
        if (routes[i].staged || routes[i].held)
            choose_runs(operand, &routes[i]);
        any |= routes[i].block;
    }
    uint64_t most_bytes = walker->device->info.local_bytes / 8 * 7;
    for (int axis = 0; axis < walk->rank; axis++)
        walk->cells[axis] =
            (uint16_t)ASH_MIN(ASH_MAX(walker->wanted->cells[axis], 1), MAX_HELD_CELLS);
    if (any && !wanted)
        choose_staged_tile(walker, walk, routes, ASH_MIN(most_bytes, STAGED_BYTES));
    return any && staged_bytes(walker, walk, routes) <= most_bytes;
}

/* Most of a row has its zone along the row in bounds. */
static void choose_borders(const ash_walker *walker, ash_walk *walk, int slot, ash_route *route)
{
    const ash_footprint *footprint = &walker->operands[slot].form.footprint;
    const ash_array_hints *hints = &walker->arrays[slot].hints;
    route->copies = ash_walker_may_use_copies(walker, slot);
    for (int axis = 0; axis < ASHLAR_MAX_RANK && (hints->anywhere || hints->hidden); axis++) {
        if (!(footprint->zoned >> axis & 1) ||
            footprint->follows[axis] != walk->order[walk->rank - 1])
            continue;
        route->inside |= (uint16_t)(1U << axis);
        walk->edges |= footprint->below[axis] || footprint->above[axis] ||
                       !(ash_walker_covered(walker, slot) >> axis & 1);
    }
}

/* A compiler will not vectorise a row that stores to more than a few places that may overlap. */
static uint8_t count_aliases(const ash_walker *walker, const ash_operand *operand)
{
    const ash_shard *shard = operand->place.shard;
    bool pays = walker->guesses && !walker->plain && !walker->body.rolled &&
                shard->segment_count == 1 && operand->form.footprint.access != ASHLAR_READ &&
                ash_operand_is_strided(operand) && shard->layout->field_group == ASH_FIELDS_WHOLE &&
                ash_cell_count(operand->form.storage.rank, operand->place.view.shape.extent) >=
                    STAGED_LAUNCH_CELLS;
    return (uint8_t)(pays ? ASH_MIN(shard->element_bytes / sizeof(float), MAX_ALIASES) : 0);
}

/* A processor masks only loads and stores of whole words. */
static bool has_only_words(const ashlar_type *type)
{
    bool words = type->field_count || type->component_bytes >= sizeof(float);
    for (size_t i = 0; i < type->field_count; i++)
        words &= has_only_words(type->fields[i].type);
    return words;
}

ashlar_status ash_rows_choose(const ash_walker *walker, ash_walk *walk, ash_route *routes)
{
    bool grouped = false;
    bool sized = false;
    for (int axis = 0; axis < walk->rank; axis++) {
        grouped |= walker->wanted->group[axis] > 1;
        sized |= walker->wanted->cells[axis] > 1;
    }
    bool chosen = !ash_has_any(walker->wanted->group, walk->rank) &&
                  !ash_has_any(walker->wanted->cells, walk->rank) &&
                  ash_cell_count(walk->rank, walker->box->extent) >= STAGED_LAUNCH_CELLS;
    bool stages = !walker->plain && !grouped && (sized || chosen);
    if (stages && !choose_stages(walker, walk, routes)) {
        memset(walk->cells, 0, sizeof walk->cells);
        for (int i = 0; i < walker->count; i++)
            routes[i] = (ash_route){.drives = routes[i].drives};
    }
    bool words = true;
    for (int i = 0; i < walker->count; i++) {
        routes[i].aliases = count_aliases(walker, &walker->operands[i]);
        words &= has_only_words(walker->operands[i].place.store->type);
        walk->masked |= routes[i].aliases >= MASKED_ALIASES;
        if (!routes[i].staged)
            choose_borders(walker, walk, i, &routes[i]);
    }
    walk->masked &= words;
    return ASHLAR_OK;
}

/* Long rows, and few enough of them that a stencil's planes stay in a core's cache. */
static void choose_edges(const ash_walker *walker, const ash_walk *walk, ash_group_grid *grid)
{
    int64_t left = TILE_CELLS;
    for (int i = walk->rank - 1; i >= 0; i--) {
        int axis = walk->order[i];
        int64_t most = i == walk->rank - 1 ? TILE_ROW_CELLS : left;
        if (i > 0 && i == walk->rank - 2)
            most = ASH_MAX(TILE_ROWS, left / 64);
        most = walk->cells[axis] ? walk->cells[axis] : most;
        grid->edge[axis] =
            ASH_MIN((int64_t)1 << ash_ceil_log2((uint64_t)walker->box->extent[axis]), most);
        left = ASH_MAX(left / grid->edge[axis], 1);
    }
    ash_group_grid_lay(grid, walk->rank, walker->box);
    uint64_t enough = TILES_A_CORE * (uint64_t)walker->device->info.compute_units;
    if (!walker->body.has_loops)
        enough =
            ASH_MIN(enough, ash_cell_count(walk->rank, walker->box->extent) / LEAST_TILE_CELLS);
    for (int i = 0; i < walk->rank; i++)
        while (grid->total < enough && grid->edge[walk->order[i]] > 1) {
            grid->edge[walk->order[i]] /= 2;
            ash_group_grid_lay(grid, walk->rank, walker->box);
        }
}

static void take_edges(const ash_walker *walker, const ash_walk *walk, ash_group_grid *grid)
{
    const ashlar_traversal *wanted = walker->wanted;
    for (int axis = 0; axis < walk->rank; axis++) {
        int64_t edge = (int64_t)ASH_MAX(wanted->group[axis], 1) * ASH_MAX(wanted->cells[axis], 1);
        grid->edge[axis] =
            ASH_MIN(walk->cells[axis] ? walk->cells[axis] : edge, ash_box_end(walker->box, axis));
    }
    ash_group_grid_lay(grid, walk->rank, walker->box);
}

ashlar_status ash_rows_plan(const ash_walker *walker, const ash_walk *walk,
                            const ash_kernel *kernel, ash_walk_launch *launch)
{
    (void)kernel;
    const ashlar_traversal *wanted = walker->wanted;
    ash_group_grid grid;
    bool given = ash_has_any(wanted->group, walk->rank) || ash_has_any(wanted->cells, walk->rank);
    (given ? take_edges : choose_edges)(walker, walk, &grid);
    for (int axis = 0; axis < walk->rank; axis++)
        (*walk->cells ? launch->taken.cells : launch->taken.group)[axis] =
            (int)ASH_MIN(grid.edge[axis], ASH_MAX_TRAVERSAL_EDGE);
    int64_t safe_begin = 0;
    int64_t safe_end = ash_box_end(walker->box, walk->order[walk->rank - 1]);
    for (const ash_operand *at = walker->operands; at < walker->operands + walker->count; at++)
        for (int axis = 0; axis < at->form.storage.rank; axis++)
            if (at->form.route.inside >> axis & 1) {
                safe_begin = ASH_MAX(safe_begin, at->form.footprint.below[axis]);
                safe_end = ASH_MIN(safe_end, at->place.view.shape.extent[axis] -
                                                 at->form.footprint.above[axis]);
            }
    ash_group_grid_pass(&grid, walk, walker->box, &launch->argument);
    ash_words_add_all(&launch->argument, grid.edge, walk->rank);
    ash_words_add_all(&launch->argument, (int64_t[]){safe_begin, safe_end}, 2);
    launch->range = (ash_range){1, {(size_t)grid.total}, {1}};
    launch->fits = grid.total < MAX_ITEMS;
    return ASHLAR_OK;
}
