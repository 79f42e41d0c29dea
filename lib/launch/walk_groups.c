/* The walk for GPUs: shaping its work-groups for one box. */
#include "lib/launch/walk_groups.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/codegen/storage.h"

#define GROUP_ITEMS 256
/* An item that runs through more needs so many registers that smaller groups fit a core better. */
#define HEAVY_TOKENS 4000
#define SHORT_ROW_CELLS 8
#define MAX_GROUPS_ACROSS 65535 /* in the second and third dimension */
#define MAX_ITEMS ((uint64_t)1 << 31)
#define PANEL_ROWS 128

/* The bits of the local id that each axis has, and may have. */
typedef struct group {
    int bits[ASHLAR_MAX_RANK];
    int most[ASHLAR_MAX_RANK];
    int left;
} group;

static void give(group *g, int axis, int up_to)
{
    int more = ASH_MIN(ASH_MIN(up_to, g->most[axis]) - g->bits[axis], g->left);
    g->bits[axis] += ASH_MAX(more, 0);
    g->left -= ASH_MAX(more, 0);
}

/* The bits that one of the driver's tiles takes along an axis. */
static int tile_bits(const ash_walker *walker, const ash_walk *walk, int axis)
{
    const ash_place *place = &walker->operands[walker->driver].place;
    int64_t tile = place->shard->layout->plan.tile[place->view.axis[axis]];
    return ash_floor_log2((uint64_t)(tile & -tile) / walk->cells[axis]);
}

/* How far apart, along one of the walk's slower axes, the cells are that one cell reads. */
static int span_along(const ash_walker *walker, int along)
{
    int span = 0;
    for (const ash_operand *at = walker->operands; at < walker->operands + walker->count; at++) {
        const ash_footprint *zone = &at->form.footprint;
        /* Neighbours that are read by their fields share no memory. */
        for (int axis = 0; axis < at->form.storage.rank && !at->place.shard->layout->field_group;
             axis++)
            if (zone->zoned >> axis & 1 && zone->follows[axis] == along)
                span = ASH_MAX(span, zone->below[axis] + zone->above[axis]);
    }
    return span;
}

/* Whether an array is read at several places that have no zone. */
static bool wanders(const ash_walker *walker)
{
    bool wanders = walker->body.rolled;
    for (int i = 0; i < walker->count; i++) {
        const ash_operand *operand = &walker->operands[i];
        wanders |= operand->form.footprint.zoned != (1 << operand->form.storage.rank) - 1 &&
                   walker->arrays[i].hints.taps > 1 && !operand->place.shard->layout->field_group;
    }
    return wanders;
}

/* The walk's axis that an array's rows seem to follow, or -1. */
static int row_follows(const ash_walker *walker, const ash_walk *walk, int slot)
{
    const ash_operand *operand = &walker->operands[slot];
    const ash_form *form = &operand->form;
    int row = ash_row_axis(&form->storage, operand->place.shard->layout);
    if (row >= 0 && form->footprint.zoned >> row & 1)
        return form->footprint.follows[row];
    int follows = row < 0 ? -1 : walker->arrays[slot].hints.axes[row].follows;
    return follows >= 0 && follows < walk->rank ? follows
           : form->storage.rank == walk->rank   ? row
                                                : -1;
}

static size_t most_items(const ash_walker *walker, const ash_kernel *kernel)
{
    return ASH_MIN(kernel->max_group_items, walker->device->max_item_sizes[0]);
}

/* A tile's row goes to one group, since two would each write half of the line between them. */
static void shape_for_tiles(const ash_walker *walker, const ash_walk *walk, int row_bits, group *g)
{
    int last = walk->rank - 1;
    int row = walk->order[last];
    give(g, row, tile_bits(walker, walk, row));
    if (last > 0)
        give(g, walk->order[last - 1], ASH_MAX(tile_bits(walker, walk, walk->order[last - 1]), 3));
    if (walk->cells[row] << g->bits[row] <= SHORT_ROW_CELLS)
        give(g, row, row_bits - (walk->cells[row] > 1));
    for (int i = last; i >= 0; i--)
        give(g, walk->order[i], tile_bits(walker, walk, walk->order[i]));
}

/* Rows that start anywhere need long groups, since each end of one shares a line with the next. */
static void shape_for_rows(const ash_walker *walker, const ash_walk *walk, int row_bits, group *g)
{
    int last = walk->rank - 1;
    int row = walk->order[last];
    /* An array that is stored the other way round needs a run of items along its own rows. */
    for (int i = 0; i < walker->count; i++) {
        int axis = row_follows(walker, walk, i);
        if (axis >= 0 && axis != row) {
            give(g, row, row_bits - 1);
            give(g, axis, row_bits - 1);
        }
    }
    bool around = wanders(walker);
    int wide = -1;
    for (int i = 0; i < last; i++) {
        int span = span_along(walker, walk->order[i]);
        around |= span > 0;
        wide = span >= ASH_WIDE_SPAN && walk->cells[walk->order[i]] == 1 ? walk->order[i] : wide;
    }
    bool ragged = walk->cells[row] == 1 && ash_walk_cells(walk) > 1 && !walker->body.rolled;
    give(g, row, around && !ragged ? row_bits - ash_walker_roams(walker) : 31);
    if (wide >= 0 && !walker->body.rolled)
        give(g, wide, 31);
}

static void choose_group(const ash_walker *walker, const ash_walk *walk, const ash_kernel *kernel,
                         group *g)
{
    int last = walk->rank - 1;
    int row_bits = ash_floor_log2(ASH_MAX(kernel->group_multiple, 16));
    bool heavy = ash_walk_cells(walk) * walker->body.tokens > HEAVY_TOKENS;
    g->left = ash_floor_log2(ASH_MIN(most_items(walker, kernel), (size_t)GROUP_ITEMS >> heavy));
    for (int axis = 0; axis <= last; axis++)
        g->most[axis] =
            ash_ceil_log2((uint64_t)ash_ceil_divide(walker->box->extent[axis], walk->cells[axis]));
    const ash_place *driver = &walker->operands[walker->driver].place;
    bool tiled = driver->shard->layout->plan.tile[driver->view.axis[walk->order[last]]] > 1;
    (tiled ? shape_for_tiles : shape_for_rows)(walker, walk, row_bits, g);
    for (int i = last; i >= 0; i--)
        give(g, walk->order[i > 0 ? i - 1 : last], 31);
}

static ashlar_status take_group(const ash_walker *walker, const ash_walk *walk,
                                const ash_kernel *kernel, group *g)
{
    if (!ash_has_any(walker->wanted->group, walk->rank)) {
        choose_group(walker, walk, kernel, g);
        return ASHLAR_OK;
    }
    int total = 0;
    for (int axis = 0; axis < walk->rank; axis++)
        total += g->bits[axis] = ash_floor_log2((uint64_t)walker->wanted->group[axis]);
    if (total > ash_floor_log2(most_items(walker, kernel)))
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "a traversal has 2^%d items a group; on %s this kernel can have %zu", total,
                        walker->device->info.name, most_items(walker, kernel));
    return ASHLAR_OK;
}

/* The low bits of the local id stay within a tile, and the others go from tile to tile. */
static int add_fields(ash_words *words, const ash_walker *walker, const ash_walk *walk,
                      const group *g)
{
    int64_t inner[ASHLAR_MAX_RANK];
    int64_t outer[ASHLAR_MAX_RANK];
    int within[ASHLAR_MAX_RANK];
    int shift = 0;
    for (int i = walk->rank - 1; i >= 0; i--) {
        int axis = walk->order[i];
        within[axis] = ASH_MIN(g->bits[axis], tile_bits(walker, walk, axis));
        inner[axis] = shift | ((1 << within[axis]) - 1) << 8;
        shift += within[axis];
    }
    for (int i = walk->rank - 1; i >= 0; i--) {
        int axis = walk->order[i];
        outer[axis] = (shift - within[axis]) | ((1 << g->bits[axis]) - (1 << within[axis])) << 8;
        shift += g->bits[axis] - within[axis];
    }
    ash_words_add_all(words, inner, walk->rank);
    ash_words_add_all(words, outer, walk->rank);
    return shift;
}

ashlar_status ash_items_plan(const ash_walker *walker, const ash_walk *walk,
                             const ash_kernel *kernel, ash_walk_launch *launch)
{
    group g = {0};
    ASH_TRY(take_group(walker, walk, kernel, &g));
    ash_group_grid grid;
    for (int axis = 0; axis < walk->rank; axis++) {
        grid.edge[axis] = (int64_t)walk->cells[axis] << g.bits[axis];
        launch->taken.group[axis] = 1 << g.bits[axis];
        launch->taken.cells[axis] = walk->cells[axis];
    }
    ash_group_grid_lay(&grid, walk->rank, walker->box);
    ash_group_grid_pass(&grid, walk, walker->box, &launch->argument);
    int item_bits = add_fields(&launch->argument, walker, walk, &g);

    uint64_t across = (uint64_t)grid.count[walk->order[walk->rank - 1]];
    uint64_t rows = 1;
    int panel_bits = 0;
    if (walk->rank > 1) {
        int second = walk->order[walk->rank - 2];
        rows = (uint64_t)grid.count[second];
        panel_bits = ash_floor_log2((uint64_t)(PANEL_ROWS / grid.edge[second]));
        while (ash_round_up(rows, (uint64_t)1 << panel_bits) > rows + rows / 16)
            panel_bits--;
        panel_bits = ASH_MAX(panel_bits, ash_ceil_log2((rows - 1) / MAX_GROUPS_ACROSS + 1));
    }
    ash_words_add(&launch->argument, panel_bits);
    uint64_t rest = grid.total / across / rows;
    launch->range = (ash_range){3,
                                {(size_t)(across << (panel_bits + item_bits)), (size_t)rest,
                                 (size_t)((rows - 1) >> panel_bits) + 1},
                                {(size_t)1 << item_bits, 1, 1}};
    launch->fits = rest <= MAX_GROUPS_ACROSS && grid.total < MAX_ITEMS >> item_bits;
    return ASHLAR_OK;
}
