/* Finding the widest loads and stores that each side of a tile allows. */
#include "lib/move/kernels/planner.h"

#define VECTOR_BYTES 16
#define SHORT_VECTOR_BYTES 8
#define SHIFTED_WORDS 4

int64_t ash_place_in_vector(const ash_planner *p, const ash_vector *shape, int i, int64_t at)
{
    const ash_axis *axis = &p->terms.axis[i];
    if (!axis->folded)
        return at % shape->edge[i];
    if (ash_axis_fold(axis, at) && (shape->edge[i] > 1 || shape->side == ASH_FROM))
        return -1;
    return (at % axis->period - axis->halo) % shape->edge[i];
}

static bool divides_tile(const ash_axis *axis, int64_t edge)
{
    return (axis->folded ? axis->period - 2 * axis->halo : axis->edge) % edge == 0;
}

/*
 * Whether the terms of every vector along an axis are `offset` from its first. The
 * kernel reads a vector from its first word, and writes it whole if it is to write both ends.
 */
static bool is_contiguous(const ash_planner *p, ash_side side, const ash_vector *shape, int along,
                          const int64_t *offset)
{
    const ash_axis *axis = &p->terms.axis[along];
    const int64_t *term = axis->term[side], edge = shape->edge[along];
    for (int64_t first = 0; first < axis->count; first++) {
        if (ash_place_in_vector(p, shape, along, first) != 0)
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
static bool is_aligned(const ash_planner *p, ash_side side, const ash_vector *shape)
{
    int64_t sum = 0;
    for (int i = 0; i < p->terms.rank; i++) {
        const ash_axis *axis = &p->terms.axis[i];
        int64_t residue = -1;
        for (int64_t at = 0; at < axis->count; at++) {
            int64_t term = axis->term[side][at];
            if (term == ASH_NO_TERM || ash_place_in_vector(p, shape, i, at) != 0)
                continue;
            if (residue >= 0 && term % shape->words != residue)
                return false;
            residue = term % shape->words;
        }
        sum += ASH_MAX(residue, 0);
    }
    return sum % shape->words == 0;
}

static int piece_words(const ash_vector *shape)
{
    int words = 1;
    while (words < shape->words && shape->step[words] == (uint32_t)words)
        words *= 2;
    return words;
}

/* The longest vector of at most `max_words`, found by doubling along one axis at a time. */
static ash_vector find_vector(const ash_planner *p, ash_side side, int max_words, bool aligned)
{
    ash_vector shape = {side, .words = 1};
    for (int i = 0; i < p->terms.rank; i++)
        shape.edge[i] = 1;
    int64_t offset[ASHLAR_MAX_RANK][ASH_MAX_VECTOR_BYTES] = {{0}};
    for (int i = 0; i < p->terms.rank && shape.words < max_words; i++) {
        int64_t edge = shape.edge[i];
        ash_vector longer = shape;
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
static bool find_skew(ash_planner *p)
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
static void try_shifting(ash_planner *p, ash_side side)
{
    int word_bytes = p->form->word_bytes;
    int words = side == ASH_FROM ? VECTOR_BYTES / word_bytes : SHIFTED_WORDS;
    if (p->vector[side].words * word_bytes >= SHORT_VECTOR_BYTES)
        return;
    ash_vector loose = find_vector(p, side, words, false);
    p->form->shifts[side] = loose.words == words && words > p->vector[side].words &&
                            (side == ASH_FROM || (piece_words(&loose) == words && find_skew(p)));
    if (p->form->shifts[side])
        p->vector[side] = loose;
}

static void choose_vector(ash_planner *p, ash_side side)
{
    ash_tile_form *form = p->form;
    int max_bytes = form->loops ? ASH_MAX_VECTOR_BYTES : VECTOR_BYTES;
    p->vector[side] = find_vector(p, side, max_bytes / form->word_bytes, !form->loops);
    if (!form->loops)
        try_shifting(p, side);
    form->vector_bytes[side] = (uint8_t)(p->vector[side].words * form->word_bytes);
    form->piece_bytes[side] = (uint8_t)(piece_words(&p->vector[side]) * form->word_bytes);
    if (side == ASH_TO && form->shifts[side])
        form->piece_bytes[side] = ASH_BANK_BYTES;
}

/* Pads rows by one piece, so that a walk down a column meets every bank of local memory. */
static void choose_pitch(ash_planner *p)
{
    ash_tile_form *form = p->form;
    uint8_t *piece = form->piece_bytes;
    int unit = ASH_MAX(piece[ASH_FROM], piece[ASH_TO]);
    if (!form->loops) {
        unit = ASH_MAX(ASH_MIN(piece[ASH_FROM], piece[ASH_TO]), ASH_BANK_BYTES);
        for (int side = 0; side < ASH_SIDES; side++)
            piece[side] = (uint8_t)ASH_MIN(piece[side], unit);
    }
    cl_uint unit_words = (cl_uint)ASH_MAX(unit, ASH_BANK_BYTES) / form->word_bytes;
    p->geometry->pitch = ((p->geometry->columns + unit_words - 1) / unit_words | 1) * unit_words;
}

/* The most that a full tile's terms along an axis exceed its first by; -1 if any falls short. */
static int64_t find_width(const ash_planner *p, int along)
{
    const ash_axis *axis = &p->terms.axis[along];
    const int64_t *term = axis->term[ASH_TO];
    int64_t first = p->geometry->axis[along].first_full * axis->edge, width = 0;
    for (int64_t at = first; at < first + p->geometry->axis[along].full_tiles * axis->edge; at++) {
        int64_t offset = term[at] - term[at - at % axis->edge];
        if (offset < 0)
            return -1;
        width = ASH_MAX(width, offset);
    }
    return width;
}

/* No two words share an address, so a tile that spans no more words than it has leaves no gap. */
static bool tiles_are_ranges(const ash_planner *p)
{
    const ash_tile_geometry *g = p->geometry;
    ash_vector tile = {ASH_TO, .words = VECTOR_BYTES / p->form->word_bytes};
    int64_t words = 1;
    for (int i = 0; i < p->terms.rank; i++) {
        int64_t width = find_width(p, i);
        if (width < 0)
            return false;
        words += width;
        tile.edge[i] = p->terms.axis[i].edge;
    }
    return words == (int64_t)g->rows * g->columns && words % tile.words == 0 &&
           is_aligned(p, ASH_TO, &tile);
}

void ash_choose_vectors(ash_planner *p)
{
    choose_vector(p, ASH_FROM);
    choose_vector(p, ASH_TO);
    choose_pitch(p);
    ash_tile_form *form = p->form;
    uint64_t words = (uint64_t)p->vector[ASH_FROM].words;
    form->overruns =
        words > 1 && (form->loops || form->shifts[ASH_FROM] || p->geometry->from_words % words);
    /* Halos leave both sides' rows unfit for vectors, so ranges lose nothing by reading words. */
    form->ranges = p->terms.halos && !form->loops && form->word_bytes >= ASH_BANK_BYTES &&
                   p->geometry->columns <= form->group_items && tiles_are_ranges(p);
}
