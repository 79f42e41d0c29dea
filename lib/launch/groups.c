/* Shaping a walk's work-groups for one box. None of this is compiled in. */
#include "lib/launch/traversal.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

#define GROUP_ITEMS 256
#define MAX_GROUPS_ACROSS 65535 /* in the second and third dimension */
#define MAX_ITEMS ((uint64_t)1 << 31)
#define PANEL_ROWS 128
#define TILE_CELLS ((int64_t)1 << 18)
#define TILE_ROW_CELLS ((int64_t)1 << 14)
#define TILE_ROWS 16
#define TILES_A_CORE 8
#define LEAST_TILE_CELLS 256 /* of a body with no loops; fewer take less than waking a core */

/* Groups, or tiles, lie on a grid that starts at cell 0, and so match the layout's own tiles. */
typedef struct grid {
    int64_t edge[ASHLAR_MAX_RANK]; /* in cells */
    int64_t first[ASHLAR_MAX_RANK];
    int64_t count[ASHLAR_MAX_RANK];
    uint64_t total;
} grid;

static void lay_grid(grid *g, int rank, const ashlar_box *box)
{
    for (int axis = 0; axis < rank; axis++) {
        g->first[axis] = box->origin[axis] / g->edge[axis];
        g->count[axis] = ash_ceil_divide(ash_box_end(box, axis), g->edge[axis]) - g->first[axis];
    }
    g->total = ash_cell_count(rank, g->count);
}

static void add_grid(ash_words *words, const ash_walk_form *walk, const ashlar_box *box,
                     const grid *g)
{
    ash_words_init(words, walk->wide);
    ash_words_add_all(words, box->origin, walk->rank);
    for (int axis = 0; axis < walk->rank; axis++)
        ash_words_add(words, ash_box_end(box, axis));
    ash_words_add_all(words, g->first, walk->rank);
    ash_words_add_all(words, g->count, walk->rank);
}

static bool has_any(const int *numbers, int rank)
{
    bool any = false;
    for (int axis = 0; axis < rank; axis++)
        any |= numbers[axis] != 0;
    return any;
}

static int64_t power_of_two(int64_t least)
{
    return (int64_t)1 << ash_ceil_log2((uint64_t)least);
}

/* Long rows, and few enough of them that a stencil's planes stay in a core's cache. */
static void choose_tile(const ash_walker *walker, const ash_walk_form *walk, grid *g)
{
    int64_t left = TILE_CELLS;
    for (int i = walk->rank - 1; i >= 0; i--) {
        int64_t most = i == walk->rank - 1 ? TILE_ROW_CELLS : left;
        if (i > 0 && i == walk->rank - 2)
            most = ASH_MAX(TILE_ROWS, left / 64);
        int axis = walk->order[i];
        g->edge[axis] = ASH_MIN(power_of_two(walker->box->extent[axis]), most);
        left /= g->edge[axis];
    }
    lay_grid(g, walk->rank, walker->box);
    uint64_t enough = TILES_A_CORE * (uint64_t)walker->device->info.compute_units;
    if (!walker->source->has_loops)
        enough =
            ASH_MIN(enough, ash_cell_count(walk->rank, walker->box->extent) / LEAST_TILE_CELLS);
    for (int i = 0; i < walk->rank; i++)
        while (g->total < enough && g->edge[walk->order[i]] > 1) {
            g->edge[walk->order[i]] /= 2;
            lay_grid(g, walk->rank, walker->box);
        }
}

static bool plan_rows(const ash_walker *walker, const ash_walk_form *walk, ash_words *words,
                      ash_range *range)
{
    const ashlar_traversal *wanted = walker->wanted;
    grid g;
    if (has_any(wanted->group, walk->rank) || has_any(wanted->cells, walk->rank)) {
        for (int axis = 0; axis < walk->rank; axis++)
            g.edge[axis] =
                ASH_MIN((int64_t)ASH_MAX(wanted->group[axis], 1) * ASH_MAX(wanted->cells[axis], 1),
                        ash_box_end(walker->box, axis));
        lay_grid(&g, walk->rank, walker->box);
    } else {
        choose_tile(walker, walk, &g);
    }
    for (int axis = 0; walker->taken && axis < walk->rank; axis++)
        walker->taken->group[axis] = (int)ASH_MIN(g.edge[axis], ASH_MAX_TRAVERSAL_EDGE);
    ashlar_box safe = *walker->box;
    for (int i = 0; i < walker->source->array_count; i++)
        for (int axis = 0; axis < walker->operands[i].form.rank; axis++)
            if (walker->operands[i].form.inside >> axis & 1)
                ash_binding_confine(&walker->bindings[i], axis, 0,
                                    walker->bindings[i].part.view.shape.extent[axis], &safe);
    add_grid(words, walk, walker->box, &g);
    ash_words_add_all(words, g.edge, walk->rank);
    ash_words_add(words, safe.origin[walk->order[walk->rank - 1]]);
    ash_words_add(words, ash_box_end(&safe, walk->order[walk->rank - 1]));
    *range = (ash_range){1, {(size_t)g.total}, {1}};
    return g.total < MAX_ITEMS;
}

/* The bits of the local id that each axis has, and may have. */
typedef struct lanes {
    int bits[ASHLAR_MAX_RANK];
    int most[ASHLAR_MAX_RANK];
    int left;
} lanes;

static void give(lanes *l, int axis, int up_to)
{
    int more = ASH_MIN(ASH_MIN(up_to, l->most[axis]) - l->bits[axis], l->left);
    l->bits[axis] += ASH_MAX(more, 0);
    l->left -= ASH_MAX(more, 0);
}

/* The bits that one of the driver's tiles takes along an axis. */
static int tile_bits(const ash_walker *walker, const ash_walk_form *walk, int axis)
{
    const ash_place *place = &walker->operands[walker->source->driver].place;
    int64_t tile = place->shard->layout->plan.tile[place->view.axis[axis]];
    return ash_floor_log2((uint64_t)(tile & -tile) / walk->cells[axis]);
}

/* Whether cells that are neighbours across rows are likely to read the same memory. */
static bool reads_around(const ash_walker *walker)
{
    bool around = walker->source->has_loops;
    for (int i = 0; i < walker->source->array_count; i++)
        around |= walker->source->arrays[i].uses_near ||
                  (walker->bindings[i].declared && walker->bindings[i].axes->above > 0);
    return around;
}

static void choose_lanes(const ash_walker *walker, const ash_walk_form *walk,
                         const ash_kernel *kernel, lanes *l)
{
    int last = walk->rank - 1;
    int row_bits = ash_floor_log2(ASH_MAX(kernel->group_multiple, 16));
    l->left = ash_floor_log2(ASH_MIN(kernel->max_group_items, GROUP_ITEMS));
    for (int axis = 0; axis <= last; axis++)
        l->most[axis] =
            ash_ceil_log2((uint64_t)ash_ceil_divide(walker->box->extent[axis], walk->cells[axis]));
    /* An array that is stored the other way round needs a run of items along its own rows. */
    for (int i = 0; i < walker->source->array_count; i++) {
        const ash_operand *operand = &walker->operands[i];
        const ashlar_layout_plan *plan = &operand->place.shard->layout->plan;
        int axis = (int)operand->form.source[plan->order[plan->shape.rank - 1]];
        if (axis >= 0 && walker->bindings[i].declared)
            axis = walker->bindings[i].axes[axis].follows;
        else if (operand->form.rank != walk->rank)
            axis = -1;
        if (axis >= 0 && axis != walk->order[last]) {
            give(l, walk->order[last], row_bits - 1);
            give(l, axis, row_bits - 1);
        }
    }
    /* A tile's row goes to one group, since two would each write half of the line between them. */
    for (int i = last; i >= 0; i--)
        give(l, walk->order[i], tile_bits(walker, walk, walk->order[i]));
    give(l, walk->order[last], reads_around(walker) ? row_bits - walker->source->has_loops : 31);
    for (int i = last; i >= 0; i--)
        give(l, walk->order[i > 0 ? i - 1 : last], 31);
}

static ashlar_status take_lanes(const ash_walker *walker, const ash_walk_form *walk,
                                const ash_kernel *kernel, lanes *l)
{
    if (!has_any(walker->wanted->group, walk->rank)) {
        choose_lanes(walker, walk, kernel, l);
        return ASHLAR_OK;
    }
    int total = 0;
    for (int axis = 0; axis < walk->rank; axis++)
        total += l->bits[axis] = ash_floor_log2((uint64_t)walker->wanted->group[axis]);
    if (total > ash_floor_log2(ASH_MIN(kernel->max_group_items, walker->device->max_item_sizes[0])))
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "a traversal has 2^%d items a group; on %s this kernel can have %zu", total,
                        walker->device->info.name, kernel->max_group_items);
    return ASHLAR_OK;
}

/* The low bits of the local id stay within a tile, and the others go from tile to tile. */
static int add_fields(ash_words *words, const ash_walker *walker, const ash_walk_form *walk,
                      const lanes *l)
{
    int64_t inner[ASHLAR_MAX_RANK];
    int64_t outer[ASHLAR_MAX_RANK];
    int within[ASHLAR_MAX_RANK];
    int shift = 0;
    for (int i = walk->rank - 1; i >= 0; i--) {
        int axis = walk->order[i];
        within[axis] = ASH_MIN(l->bits[axis], tile_bits(walker, walk, axis));
        inner[axis] = shift | ((1 << within[axis]) - 1) << 8;
        shift += within[axis];
    }
    for (int i = walk->rank - 1; i >= 0; i--) {
        int axis = walk->order[i];
        outer[axis] = (shift - within[axis]) | ((1 << l->bits[axis]) - (1 << within[axis])) << 8;
        shift += l->bits[axis] - within[axis];
    }
    ash_words_add_all(words, inner, walk->rank);
    ash_words_add_all(words, outer, walk->rank);
    return shift;
}

static bool plan_items(const ash_walker *walker, const ash_walk_form *walk, const lanes *l,
                       ash_words *words, ash_range *range)
{
    grid g;
    for (int axis = 0; axis < walk->rank; axis++)
        g.edge[axis] = (int64_t)walk->cells[axis] << l->bits[axis];
    for (int axis = 0; walker->taken && axis < walk->rank; axis++) {
        walker->taken->group[axis] = 1 << l->bits[axis];
        walker->taken->cells[axis] = walk->cells[axis];
    }
    lay_grid(&g, walk->rank, walker->box);
    add_grid(words, walk, walker->box, &g);
    int item_bits = add_fields(words, walker, walk, l);

    uint64_t across = (uint64_t)g.count[walk->order[walk->rank - 1]];
    uint64_t rows = 1;
    int panel_bits = 0;
    if (walk->rank > 1) {
        int second = walk->order[walk->rank - 2];
        rows = (uint64_t)g.count[second];
        panel_bits = ash_floor_log2((uint64_t)(PANEL_ROWS / g.edge[second]));
        while (ash_round_up(rows, (uint64_t)1 << panel_bits) > rows + rows / 16)
            panel_bits--;
        panel_bits = ASH_MAX(panel_bits, ash_ceil_log2((rows - 1) / MAX_GROUPS_ACROSS + 1));
    }
    ash_words_add(words, panel_bits);
    uint64_t rest = g.total / across / rows;
    *range = (ash_range){3,
                         {(size_t)(across << (panel_bits + item_bits)), (size_t)rest,
                          (size_t)((rows - 1) >> panel_bits) + 1},
                         {(size_t)1 << item_bits, 1, 1}};
    return rest <= MAX_GROUPS_ACROSS && g.total < MAX_ITEMS >> item_bits;
}

ashlar_status ash_walk_plan(const ash_walker *walker, const ash_walk_form *walk,
                            const ash_kernel *kernel, ash_words *words, ash_range *range,
                            bool *fits)
{
    lanes l = {0};
    if (!walk->loops)
        ASH_TRY(take_lanes(walker, walk, kernel, &l));
    *fits = walk->loops ? plan_rows(walker, walk, words, range)
                        : plan_items(walker, walk, &l, words, range);
    return ASHLAR_OK;
}
