/* Choosing the tile for a copy, and the order of the tiles. */
#include "lib/move/kernels/tile_plan.h"

#include "lib/move/kernels/planner.h"

#include "lib/codegen/storage.h"

#define GROUP_ITEMS 256
#define TILE_BYTES 16384
/* Room for all of a brick of 16^3 floats and its halo. */
#define HALO_TILE_BYTES 24000
#define LOOPED_TILE_BYTES 196608
/* Larger destinations would only flush a CPU's caches. */
#define STREAMED_BYTES ((uint64_t)32 << 20)
#define MAX_BAND 4
#define MAX_COLUMNS 1024
#define MAX_ROWS 1024
/* Longer edges are not worth an axis that tiles overshoot by a quarter. */
#define SHORT_EDGE 16

static int64_t next_edge(const ash_axis *axis)
{
    for (int64_t edge = axis->edge + 1; edge <= ASH_MIN(axis->period, SHORT_EDGE * 8); edge++)
        if (axis->period % edge == 0)
            return edge;
    return 2 * axis->edge;
}

static bool may_grow(const ash_planner *p, const ash_axis *axis, int64_t cells, int64_t max_cells)
{
    int64_t edge = next_edge(axis), longest = edge;
    for (int i = 0; i < p->terms.rank; i++)
        longest = ASH_MAX(longest, p->terms.axis[i].edge);
    cells = cells / axis->edge * edge;
    int64_t covered = ash_ceil_divide(axis->start % edge + axis->extent, edge) * edge;
    return cells <= max_cells && edge * p->element_words <= MAX_COLUMNS &&
           cells / longest <= MAX_ROWS &&
           (edge <= SHORT_EDGE || covered <= axis->extent + axis->extent / 4);
}

/* Grows the tile where either side's storage first leaves it, so that both get long runs. */
static void choose_edges(ash_planner *p, int64_t max_cells)
{
    for (int64_t cells = 1;;) {
        ash_axis *best = NULL;
        uint64_t least = UINT64_MAX;
        for (int side = ASH_TO; side >= 0; side--)
            for (int i = 0; i < p->terms.rank; i++) {
                ash_axis *axis = &p->terms.axis[i];
                uint64_t gap = ash_terms_gap(&p->terms, axis, (ash_side)side);
                /* Whole periods make long runs, and a CPU can fold them. */
                if (axis->halo && axis->edge < axis->period && gap != UINT64_MAX)
                    gap = (uint64_t)axis->edge;
                if (gap < least && may_grow(p, axis, cells, max_cells)) {
                    least = gap;
                    best = axis;
                }
            }
        if (!best)
            return;
        cells = cells / best->edge * next_edge(best);
        best->edge = next_edge(best);
    }
}

/* A GPU does best to follow the destination alone, or the source if halos have it read twice. */
static uint64_t nearest_gap(const ash_planner *p, const ash_axis *axis)
{
    uint64_t to = ash_terms_gap(&p->terms, axis, ASH_TO),
             from = ash_terms_gap(&p->terms, axis, ASH_FROM);
    if (!p->form->loops)
        return p->terms.halos ? from : to;
    return to <= from ? to : from + 1;
}

/* Tiles that continue one another's runs go at about the same time, and so share cache lines. */
static void order_axes(ash_planner *p)
{
    ash_axis *axes = p->terms.axis;
    for (int i = 1; i < p->terms.rank; i++)
        for (int k = i; k > 0 && nearest_gap(p, &axes[k]) < nearest_gap(p, &axes[k - 1]); k--) {
            ash_axis nearer = axes[k];
            axes[k] = axes[k - 1];
            axes[k - 1] = nearer;
        }
}

static int choose_columns(const ash_planner *p)
{
    int best = 0;
    for (int i = 1; i < p->terms.rank; i++)
        if (p->terms.axis[i].edge > p->terms.axis[best].edge)
            best = i;
    return best;
}

/* Finds the first run of tiles along an axis that the copy has every coordinate of. */
static void find_full_tiles(const ash_axis *axis, cl_uint *first, cl_uint *count)
{
    *count = axis->count == 0;
    for (int64_t at = 0; at < axis->count; at++) {
        cl_uint tile = (cl_uint)(at / axis->edge);
        if (ash_axis_copies(axis, at))
            *count += (at + 1) % axis->edge == 0 && tile >= *first;
        else if (*count == 0)
            *first = tile + 1;
        else
            return;
    }
}

static void describe_tile(ash_planner *p)
{
    ash_tile_geometry *g = p->geometry;
    cl_uint first_term = 0;
    g->rows = 1;
    g->starts_whole = !p->terms.halos;
    for (int i = 0; i < ASHLAR_MAX_RANK; i++) {
        const ash_axis *axis = &p->terms.axis[i];
        bool exists = i < p->terms.rank, is_column = i == (int)g->column_axis;
        g->axis[i].edge = exists ? (cl_uint)axis->edge : 1;
        g->axis[i].tiles = exists ? (cl_uint)(axis->count / axis->edge) : 1;
        g->axis[i].first_term = first_term;
        g->starts_whole &= axis->phase == 0;
        find_full_tiles(axis, &g->axis[i].first_full, &g->axis[i].full_tiles);
        first_term += (cl_uint)axis->count;
        p->unit_step[i] = is_column ? 1 : g->rows << 16;
        g->rows *= is_column ? 1 : g->axis[i].edge;
    }
    g->columns = g->axis[g->column_axis].edge;
}

static ashlar_status plan(ash_planner *p, ash_tile_plan *tile_plan)
{
    ash_tile_geometry *g = p->geometry;
    const ash_tile_form *form = p->form;
    int group_bytes = p->terms.halos ? HALO_TILE_BYTES : TILE_BYTES;
    uint64_t tile_bytes = ASH_MIN((uint64_t)(form->loops ? LOOPED_TILE_BYTES : group_bytes),
                                  p->device->info.local_bytes * 2 / 3);
    choose_edges(p, (int64_t)tile_bytes / (p->element_words * form->word_bytes));
    order_axes(p);
    for (int i = 0; i < p->terms.rank; i++) {
        ash_axis *axis = &p->terms.axis[i];
        axis->folded = axis->halo && axis->edge % axis->period == 0 && form->loops;
        p->form->folds |= axis->folded;
    }
    g->column_axis = (cl_uint)choose_columns(p);
    ASH_TRY(ash_terms_tabulate(&p->terms, (int)g->column_axis, p->element_words));
    describe_tile(p);
    ash_choose_vectors(p);
    p->form->band = p->terms.halos && !form->loops ? MAX_BAND : 1;
    while (g->axis[2].tiles % form->band)
        p->form->band /= 2;
    tile_plan->tiles = 1;
    for (int i = 0; i < p->terms.rank; i++)
        tile_plan->tiles *= g->axis[i].tiles;
    size_t term_bytes = (size_t)ASH_SIDES * (g->rows + g->columns) * (form->wide_index ? 8 : 4);
    tile_plan->local_bytes = (size_t)ash_round_up(term_bytes, 64) +
                             (size_t)g->rows * g->pitch * form->word_bytes + ASH_BANK_BYTES;
    return ash_make_table(p, &tile_plan->table);
}

ashlar_status ash_plan_tiles(const ash_move *move, ash_tile_plan *tile_plan)
{
    const ash_device *device = move->to->shard->device;
    size_t element_bytes = move->to->shard->element_bytes;
    size_t word_bytes = ash_word_bytes(element_bytes);
    ash_planner p = {.device = device,
                     .form = &tile_plan->form,
                     .geometry = &tile_plan->geometry,
                     .element_words = (int64_t)(element_bytes / word_bytes)};
    ash_terms_init(&p.terms, move);
    uint64_t from_words = move->from->shard->layout->plan.cells * (uint64_t)p.element_words;
    uint64_t to_words = move->to->shard->layout->plan.cells * (uint64_t)p.element_words;
    bool loops = device->quirks.moves_in_loops;
    size_t line_items = ASH_MIN(device->info.max_group_items, device->max_item_sizes[0]);
    *tile_plan = (ash_tile_plan){
        .form = {.axes = (uint8_t)ASH_MAX(p.terms.rank, 3),
                 .word_bytes = (uint8_t)word_bytes,
                 .wide_index = loops || ASH_MAX(from_words, to_words) > UINT32_MAX - MAX_COLUMNS,
                 .loops = loops,
                 .group_items = (uint16_t)(loops ? 1 : ASH_MIN(line_items, (size_t)GROUP_ITEMS))},
        .geometry = {.from_words = from_words,
                     .streams = loops && to_words * word_bytes >= STREAMED_BYTES}};
    ashlar_status status = plan(&p, tile_plan);
    ash_terms_free(&p.terms);
    return status;
}
