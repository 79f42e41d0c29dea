/* Planning a copy through tiles. */
#include "lib/move/kernels/tiling.h"

#include "lib/codegen/fields.h"

#include <stdlib.h>
#include <string.h>

#define GROUP_ITEMS 256
#define TILE_BYTES 16384
#define LOOPED_TILE_BYTES 196608
/* Larger destinations would only flush a CPU's caches. */
#define STREAMED_BYTES ((uint64_t)32 << 20)
#define VECTOR_BYTES 16
#define LOOPED_VECTOR_BYTES 64
#define SHORT_VECTOR_BYTES 8
#define SHIFTED_WORDS 4
#define BANK_BYTES 4
#define MAX_COLUMNS 1024
#define MAX_ROWS 1024
/* Longer edges are not worth an axis that tiles overshoot by a quarter. */
#define SHORT_EDGE 16

typedef struct vector {
    ash_side side;
    int words;
    int64_t edge[ASHLAR_MAX_RANK];
    uint32_t step[LOOPED_VECTOR_BYTES];
} vector;

typedef struct planner {
    ash_terms terms;
    const ash_device *device;
    ash_tile_form *form;
    ash_tile_geometry *geometry;
    int64_t element_words;
    uint32_t unit_step[ASHLAR_MAX_RANK]; /* of one coordinate along each axis */
    vector vector[ASH_SIDES];
} planner;

static int64_t next_edge(const ash_axis *axis)
{
    for (int64_t edge = axis->edge + 1; edge <= ASH_MIN(axis->period, SHORT_EDGE * 8); edge++)
        if (axis->period % edge == 0)
            return edge;
    return 2 * axis->edge;
}

static bool may_grow(const planner *p, const ash_axis *axis, int64_t cells, int64_t max_cells)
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
static void choose_edges(planner *p, int64_t max_cells)
{
    for (int64_t cells = 1;;) {
        ash_axis *best = NULL;
        uint64_t least = UINT64_MAX;
        for (int side = ASH_TO; side >= 0; side--)
            for (int i = 0; i < p->terms.rank; i++) {
                ash_axis *axis = &p->terms.axis[i];
                uint64_t gap = ash_terms_gap(&p->terms, axis, (ash_side)side);
                /* Whole periods can be folded, which gives a CPU long vectors. */
                if (p->form->loops && axis->halo && axis->edge < axis->period && gap != UINT64_MAX)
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

static uint64_t nearest_gap(const planner *p, const ash_axis *axis)
{
    uint64_t to = ash_terms_gap(&p->terms, axis, ASH_TO),
             from = ash_terms_gap(&p->terms, axis, ASH_FROM);
    return to <= from ? to : from + 1;
}

/* Tiles that continue one another's runs go at about the same time, and so share cache lines. */
static void order_axes(planner *p)
{
    ash_axis *axes = p->terms.axis;
    for (int i = 1; i < p->terms.rank; i++)
        for (int k = i; k > 0 && nearest_gap(p, &axes[k]) < nearest_gap(p, &axes[k - 1]); k--) {
            ash_axis nearer = axes[k];
            axes[k] = axes[k - 1];
            axes[k - 1] = nearer;
        }
}

static int choose_columns(const planner *p)
{
    int best = 0;
    for (int i = 1; i < p->terms.rank; i++)
        if (p->terms.axis[i].edge > p->terms.axis[best].edge)
            best = i;
    return best;
}

static void describe_tile(planner *p)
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
        first_term += (cl_uint)axis->count;
        p->unit_step[i] = is_column ? 1 : g->rows << 16;
        g->rows *= is_column ? 1 : g->axis[i].edge;
    }
    g->columns = g->axis[g->column_axis].edge;
}

/* How far along a folded axis lies the cell of which a coordinate is a copy; else 0. */
static int64_t find_fold(const ash_axis *axis, int64_t at)
{
    if (!axis->folded)
        return 0;
    at %= axis->period;
    return at < axis->halo ? axis->halo : at >= axis->period - axis->halo ? -axis->halo : 0;
}

/* How far into a vector a coordinate lies, or -1 if vectors leave it out. */
static int64_t place_in_vector(const planner *p, const vector *shape, int i, int64_t at)
{
    const ash_axis *axis = &p->terms.axis[i];
    if (find_fold(axis, at) && (shape->side == ASH_FROM || shape->edge[i] > 1))
        return -1;
    return (axis->folded ? at % axis->period - axis->halo : at) % shape->edge[i];
}

static bool divides_tile(const ash_axis *axis, int64_t edge)
{
    return (axis->folded ? axis->period - 2 * axis->halo : axis->edge) % edge == 0;
}

/*
 * Whether the terms of every vector along an axis are `offset` from its first. The
 * kernel reads a vector from its first word, and writes it whole if it is to write both ends.
 */
static bool is_contiguous(const planner *p, ash_side side, const vector *shape, int along,
                          const int64_t *offset)
{
    const ash_axis *axis = &p->terms.axis[along];
    const int64_t *term = axis->term[side], edge = shape->edge[along];
    for (int64_t first = 0; first < axis->count; first++) {
        if (place_in_vector(p, shape, along, first) != 0)
            continue;
        bool whole = ash_axis_copies(axis, first) && ash_axis_copies(axis, first + edge - 1);
        for (int64_t i = 0; i < edge; i++)
            if ((side == ASH_TO ? whole : ash_axis_copies(axis, first + i)) &&
                (term[first] == ASH_NO_TERM || term[first + i] != term[first] + offset[i]))
                return false;
    }
    return true;
}

/* Whether each vector starts at a multiple of its length. */
static bool is_aligned(const planner *p, ash_side side, const vector *shape)
{
    int64_t sum = 0;
    for (int i = 0; i < p->terms.rank; i++) {
        const ash_axis *axis = &p->terms.axis[i];
        int64_t residue = -1;
        for (int64_t at = 0; at < axis->count; at++) {
            int64_t term = axis->term[side][at];
            if (term == ASH_NO_TERM || place_in_vector(p, shape, i, at) != 0)
                continue;
            if (residue >= 0 && term % shape->words != residue)
                return false;
            residue = term % shape->words;
        }
        sum += ASH_MAX(residue, 0);
    }
    return sum % shape->words == 0;
}

static int piece_words(const vector *shape)
{
    int words = 1;
    while (words < shape->words && shape->step[words] == (uint32_t)words)
        words *= 2;
    return words;
}

/* The longest vector of at most `max_words`, found by doubling along one axis at a time. */
static vector find_vector(const planner *p, ash_side side, int max_words, bool aligned)
{
    vector shape = {side, .words = 1};
    for (int i = 0; i < p->terms.rank; i++)
        shape.edge[i] = 1;
    int64_t offset[ASHLAR_MAX_RANK][LOOPED_VECTOR_BYTES] = {{0}};
    for (int i = 0; i < p->terms.rank && shape.words < max_words; i++) {
        int64_t edge = shape.edge[i];
        vector longer = shape;
        longer.words *= 2;
        longer.edge[i] *= 2;
        for (int64_t k = 0; k < edge; k++)
            offset[i][edge + k] = offset[i][k] + shape.words;
        for (int k = 0; k < shape.words; k++)
            longer.step[shape.words + k] = shape.step[k] + (uint32_t)edge * p->unit_step[i];
        if (divides_tile(&p->terms.axis[i], 2 * edge) &&
            longer.words <= ASH_MAX_PIECES * piece_words(&longer) &&
            is_contiguous(p, side, &longer, i, offset[i]) &&
            (!aligned || is_aligned(p, side, &longer))) {
            shape = longer;
            i = -1;
        }
    }
    return shape;
}

/* Whether all the destination's columns are contiguous, which sets the skew. */
static bool find_skew(planner *p)
{
    const ash_axis *axis = &p->terms.axis[p->geometry->column_axis];
    const int64_t *term = axis->term[ASH_TO];
    for (int64_t at = axis->phase; at < axis->phase + axis->extent; at++)
        if (term[at] == ASH_NO_TERM || term[at] - at != term[axis->phase] - axis->phase)
            return false;
    p->geometry->skew = (cl_uint)(term[axis->phase] - axis->phase);
    return true;
}

/* A GPU's vectors must be aligned. Where those are short, it is quicker to shift longer ones. */
static void try_shifting(planner *p, ash_side side)
{
    int word_bytes = p->form->word_bytes;
    int words = side == ASH_FROM ? VECTOR_BYTES / word_bytes : SHIFTED_WORDS;
    if (p->vector[side].words * word_bytes >= SHORT_VECTOR_BYTES ||
        (side == ASH_FROM && word_bytes >= BANK_BYTES))
        return;
    vector loose = find_vector(p, side, words, false);
    p->form->shifts[side] = loose.words == words && words > p->vector[side].words &&
                            (side == ASH_FROM || (piece_words(&loose) == words && find_skew(p)));
    if (p->form->shifts[side])
        p->vector[side] = loose;
}

static void choose_vector(planner *p, ash_side side)
{
    ash_tile_form *form = p->form;
    int max_bytes = form->loops ? LOOPED_VECTOR_BYTES : VECTOR_BYTES;
    p->vector[side] = find_vector(p, side, max_bytes / form->word_bytes, !form->loops);
    if (!form->loops)
        try_shifting(p, side);
    form->vector_bytes[side] = (uint8_t)(p->vector[side].words * form->word_bytes);
    form->piece_bytes[side] = (uint8_t)(piece_words(&p->vector[side]) * form->word_bytes);
    if (side == ASH_TO && form->shifts[side])
        form->piece_bytes[side] = BANK_BYTES;
}

/* Pads rows by one piece, so that a walk down a column meets every bank of local memory. */
static void choose_pitch(planner *p)
{
    ash_tile_form *form = p->form;
    uint8_t *piece = form->piece_bytes;
    int unit = ASH_MAX(piece[ASH_FROM], piece[ASH_TO]);
    if (!form->loops) {
        unit = ASH_MAX(ASH_MIN(piece[ASH_FROM], piece[ASH_TO]), BANK_BYTES);
        for (int side = 0; side < ASH_SIDES; side++)
            piece[side] = (uint8_t)ASH_MIN(piece[side], unit);
    }
    cl_uint unit_words = (cl_uint)ASH_MAX(unit, BANK_BYTES) / form->word_bytes;
    p->geometry->pitch = ((p->geometry->columns + unit_words - 1) / unit_words | 1) * unit_words;
}

static int compare_keys(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return a[0] != b[0] ? (a[0] > b[0]) - (a[0] < b[0]) : (a[1] > b[1]) - (a[1] < b[1]);
}

/* Lists a side's slots as pairs of a sorting key and the slot. Words come after vectors. */
static void list_slots(const planner *p, ash_side side, uint64_t (*keys)[2])
{
    int rank = p->terms.rank;
    int64_t extent[ASHLAR_MAX_RANK], at[ASHLAR_MAX_RANK] = {0};
    for (int i = 0; i < rank; i++)
        extent[i] = p->terms.axis[i].edge;
    do {
        bool first = true, alone = false;
        uint64_t address = 0, slot = 0;
        for (int i = 0; i < rank; i++) {
            const ash_axis *axis = &p->terms.axis[i];
            int64_t place = place_in_vector(p, &p->vector[side], i, at[i]);
            int64_t term = axis->term[side][at[i] + (axis->count > 2 * axis->edge) * axis->edge];
            first &= place == 0;
            alone |= place < 0;
            address += term == ASH_NO_TERM ? ASH_MAX_SIZE / 4 : (uint64_t)term;
            slot += (uint64_t)at[i] * p->unit_step[i];
        }
        if (first || (alone && side == ASH_TO))
            memcpy(keys++, (uint64_t[]){address | (uint64_t)alone << 63, slot}, sizeof *keys);
    } while (ash_next_cell(rank, extent, at));
}

/* Orders the slots as they lie in one tile. Others may differ, which costs only time. */
static ashlar_status write_slots(const planner *p, ash_side side, cl_uint *slots)
{
    size_t count = p->geometry->side[side].slots;
    uint64_t(*keys)[2] = calloc(count, sizeof *keys);
    if (!keys)
        return ASH_FAIL_MEMORY();
    list_slots(p, side, keys);
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t k = 0; k < count; k++)
        slots[k] = (cl_uint)keys[k][1];
    free(keys);
    return ASHLAR_OK;
}

/* After the destination's slots and steps, the step from each slot to where its words were put. */
static void write_folds(const planner *p, cl_uint *slots)
{
    cl_uint count = p->geometry->side[ASH_TO].slots;
    cl_uint *folds = slots + count + p->vector[ASH_TO].words;
    for (cl_uint k = 0; k < count; k++)
        for (int i = 0; i < p->terms.rank; i++) {
            const ash_axis *axis = &p->terms.axis[i];
            cl_uint at =
                i == (int)p->geometry->column_axis ? slots[k] & 0xffff : slots[k] / p->unit_step[i];
            folds[k] += (cl_uint)find_fold(axis, at % axis->edge) * p->unit_step[i];
        }
}

/* The source's missing terms are 0, which is safe to read, and the destination's all ones. */
static void write_terms(const planner *p, cl_uint *words)
{
    for (int i = 0; i < p->terms.rank; i++) {
        const ash_axis *axis = &p->terms.axis[i];
        for (int64_t at = 0; at < axis->count; at++) {
            int64_t pair[] = {ASH_MAX(axis->term[ASH_FROM][at], 0),
                              ash_axis_copies(axis, at) ? axis->term[ASH_TO][at] : ASH_NO_TERM};
            if (p->form->wide_index)
                memcpy(words, pair, sizeof pair);
            else
                memcpy(words, (cl_uint[]){(cl_uint)pair[0], (cl_uint)pair[1]}, sizeof pair / 2);
            words += p->form->wide_index ? 4 : 2;
        }
    }
}

static cl_uint count_vectors(const planner *p, const vector *shape)
{
    cl_uint vectors = 1;
    for (int i = 0; i < p->terms.rank; i++) {
        cl_uint along = 0;
        for (int64_t at = 0; at < p->terms.axis[i].edge; at++)
            along += place_in_vector(p, shape, i, at) == 0;
        vectors *= along;
    }
    return vectors;
}

/* Places everything in the table, and gives its length. */
static size_t lay_out_table(planner *p)
{
    ash_tile_geometry *g = p->geometry;
    cl_uint end = 0;
    for (int side = 0; side < ASH_SIDES; side++) {
        const vector *shape = &p->vector[side];
        int piece = p->form->piece_bytes[side] / p->form->word_bytes;
        for (int i = 0; i < shape->words / piece; i++)
            g->side[side].piece_offset[i] =
                (shape->step[i * piece] >> 16) * g->pitch + (shape->step[i * piece] & 0xffff);
        g->side[side].last_step = shape->step[shape->words - 1];
        cl_uint vectors = count_vectors(p, shape), words = (cl_uint)shape->words;
        g->side[side].vectors = vectors;
        g->side[side].slots =
            side == ASH_FROM ? vectors : g->rows * g->columns - vectors * (words - 1);
        g->side[side].first_slot = end;
        end = (cl_uint)ash_round_up(
            end + g->side[side].slots * (side == ASH_TO && p->form->folds ? 2 : 1) + words, 32);
    }
    g->first_term = end;
    /* One more pair, of zeros, serves the axes that the kernel has and the copy lacks. */
    size_t pairs = 1;
    for (int i = 0; i < p->terms.rank; i++)
        pairs += (size_t)p->terms.axis[i].count;
    return end + pairs * (p->form->wide_index ? 4 : 2);
}

static ashlar_status make_table(planner *p, cl_mem *buffer)
{
    const ash_tile_geometry *g = p->geometry;
    size_t length = lay_out_table(p);
    cl_uint *table = calloc(length, sizeof *table);
    if (!table)
        return ASH_FAIL_MEMORY();
    ashlar_status status = ASHLAR_OK;
    for (ash_side side = 0; side < ASH_SIDES && status == ASHLAR_OK; side++) {
        memcpy(table + g->side[side].first_slot + g->side[side].slots, p->vector[side].step,
               (size_t)p->vector[side].words * sizeof *table);
        status = write_slots(p, side, table + g->side[side].first_slot);
    }
    if (p->form->folds)
        write_folds(p, table + g->side[ASH_TO].first_slot);
    write_terms(p, table + g->first_term);
    if (status == ASHLAR_OK)
        status = ash_constant_buffer(p->terms.place[ASH_TO]->shard->device, table,
                                     length * sizeof *table, buffer);
    free(table);
    return status;
}

static ashlar_status plan(planner *p, ash_tiling *tiling)
{
    ash_tile_geometry *g = p->geometry;
    const ash_tile_form *form = p->form;
    uint64_t tile_bytes = ASH_MIN((uint64_t)(form->loops ? LOOPED_TILE_BYTES : TILE_BYTES),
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
    choose_vector(p, ASH_FROM);
    choose_vector(p, ASH_TO);
    choose_pitch(p);
    tiling->tiles = 1;
    for (int i = 0; i < p->terms.rank; i++)
        tiling->tiles *= g->axis[i].tiles;
    size_t term_bytes = (size_t)ASH_SIDES * (g->rows + g->columns) * (form->wide_index ? 8 : 4);
    tiling->local_bytes = (size_t)ash_round_up(term_bytes, 64) +
                          (size_t)g->rows * g->pitch * form->word_bytes + BANK_BYTES;
    return make_table(p, &tiling->table);
}

ashlar_status ash_tiling_plan(const ash_move *move, ash_tiling *tiling)
{
    const ash_device *device = move->to->shard->device;
    size_t element_bytes = move->to->shard->element_bytes;
    size_t word_bytes = ash_word_bytes(element_bytes);
    planner p = {.device = device,
                 .form = &tiling->form,
                 .geometry = &tiling->geometry,
                 .element_words = (int64_t)(element_bytes / word_bytes)};
    ash_terms_init(&p.terms, move);
    uint64_t from_words = move->from->shard->layout->plan.cells * (uint64_t)p.element_words;
    uint64_t to_words = move->to->shard->layout->plan.cells * (uint64_t)p.element_words;
    bool loops = device->quirks.loops_cells;
    *tiling = (ash_tiling){
        .form = {.axes = (uint8_t)ASH_MAX(p.terms.rank, 3),
                 .word_bytes = (uint8_t)word_bytes,
                 .wide_index = loops || ASH_MAX(from_words, to_words) > UINT32_MAX - MAX_COLUMNS,
                 .loops = loops,
                 .group_items = (uint16_t)(loops ? 1
                                                 : ASH_MIN(device->info.max_group_items,
                                                           (size_t)GROUP_ITEMS))},
        .geometry = {.from_words = from_words,
                     .streams = loops && to_words * word_bytes >= STREAMED_BYTES}};
    ashlar_status status = plan(&p, tiling);
    ash_terms_free(&p.terms);
    return status;
}
