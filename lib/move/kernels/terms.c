/* Tabulating separable layouts, one axis at a time. */
#include "lib/move/kernels/terms.h"

#include <stdlib.h>
#include <string.h>

static const ashlar_layout_plan *plan_of(const ash_place *place)
{
    return &place->shard->layout->plan;
}

static int64_t tile_edge(const ash_place *place, int axis)
{
    return place->view.step[axis] == 1 ? plan_of(place)->tile[place->view.axis[axis]] : 1;
}

static ash_axis describe_axis(const ash_terms *terms, int view_axis)
{
    const ash_place *to = terms->place[ASH_TO], *from = terms->place[ASH_FROM];
    int64_t to_edge = tile_edge(to, view_axis), from_edge = tile_edge(from, view_axis);
    const ash_view *leader = to_edge >= from_edge ? &to->view : &from->view;
    ash_axis axis = {.view_axis = view_axis,
                     .extent = to->view.shape.extent[view_axis],
                     .period = to_edge > 1 ? to_edge : from_edge,
                     .edge = 1};
    int64_t halo = axis.halo = terms->halos ? plan_of(to)->halo[view_axis] : 0;
    if (halo) {
        axis.extent += (2 * ash_ceil_divide(axis.extent, to_edge) - 1) * halo;
        axis.period = to_edge + 2 * halo;
    } else if (ASH_MAX(to_edge, from_edge) > 1) {
        axis.start = leader->start[leader->axis[view_axis]];
    }
    return axis;
}

void ash_terms_init(ash_terms *terms, const ash_move *move)
{
    static const int64_t first[ASHLAR_MAX_RANK];
    *terms = (ash_terms){.place = {move->from, move->to},
                         .halos = ash_move_writes_halos(move),
                         .origin = {(int64_t)ash_place_index(move->from, first),
                                    (int64_t)ash_place_index(move->to, first)}};
    for (int axis = move->to->view.shape.rank - 1; axis >= 0; axis--)
        if (move->to->view.shape.extent[axis] > 1)
            terms->axis[terms->rank++] = describe_axis(terms, axis);
}

/* The cell that a coordinate stands for, and how far it lies beyond the tile that it is put in. */
static int64_t find_cell(const ash_axis *axis, int64_t at, int64_t *beyond)
{
    int64_t halo = axis->halo, edge = axis->period - 2 * halo, within = at % axis->period - halo;
    *beyond = within < 0 ? within : ASH_MAX(within - edge + 1, 0);
    if (*beyond && axis->folded) {
        within += *beyond < 0 ? halo : -halo;
        *beyond += *beyond < 0 ? halo + 1 : -halo - 1;
    }
    return at / axis->period * edge + within;
}

/* The index at a coordinate of one axis, where the others are at their first cell. */
static int64_t find_index(const ash_terms *terms, const ash_axis *along, ash_side side, int64_t at)
{
    const ash_place *place = terms->place[side];
    const ashlar_layout *layout = place->shard->layout;
    int view_axis = along->view_axis;
    int64_t beyond = 0;
    if (along->halo) {
        at = find_cell(along, at, &beyond);
        if (ASH_MIN(at, at - beyond) < 0 ||
            ASH_MAX(at, at - beyond) >= place->view.shape.extent[view_axis])
            return ASH_NO_TERM;
    }
    int axis = place->view.axis[view_axis];
    int64_t cell[ASHLAR_MAX_RANK];
    memcpy(cell, place->view.start, sizeof cell);
    cell[axis] += at * place->view.step[view_axis];
    if (cell[axis] < 0 || cell[axis] >= layout->plan.shape.extent[axis])
        return ASH_NO_TERM;
    if (side == ASH_FROM || !beyond)
        return (int64_t)ashlar_layout_index(layout, cell);
    int64_t offset[ASHLAR_MAX_RANK] = {0};
    offset[axis] = beyond;
    cell[axis] -= beyond;
    return (int64_t)layout->table.near_index(layout->state, cell, offset);
}

uint64_t ash_terms_gap(const ash_terms *terms, const ash_axis *axis, ash_side side)
{
    /* The first cell of a halo does not exist, and a box may start anywhere in a tile. */
    int64_t at = axis->halo ? axis->halo : -(axis->start % ASH_MAX(axis->edge, axis->period));
    int64_t first = find_index(terms, axis, side, at);
    if (first == ASH_NO_TERM)
        first = find_index(terms, axis, side, at = 0);
    int64_t next = find_index(terms, axis, side, at + axis->edge);
    return axis->edge >= axis->extent || next == ASH_NO_TERM ? UINT64_MAX
                                                             : (uint64_t)llabs(next - first);
}

/* Leaves terms that start at 0, and moves the origin to match. */
static void tabulate_side(ash_terms *terms, ash_axis *axis, ash_side side, int64_t first_index)
{
    int64_t *term = axis->term[side], least = first_index;
    for (int64_t at = 0; at < axis->count; at++) {
        term[at] = find_index(terms, axis, side, at - axis->phase);
        if (term[at] != ASH_NO_TERM)
            least = ASH_MIN(least, term[at]);
    }
    for (int64_t at = 0; at < axis->count; at++)
        if (term[at] != ASH_NO_TERM)
            term[at] -= least;
    terms->origin[side] += least - first_index;
}

/* In place, from the end. Each cell becomes `spread` words. */
static void count_words(ash_axis *axis, const int64_t *origin, int64_t words, int64_t spread)
{
    for (int side = 0; side < ASH_SIDES; side++)
        for (int64_t at = axis->count * spread - 1; at >= 0; at--) {
            int64_t term = axis->term[side][at / spread];
            axis->term[side][at] =
                term == ASH_NO_TERM ? term : (term + origin[side]) * words + at % spread;
        }
    axis->extent *= spread;
    axis->halo *= spread;
    axis->period *= spread;
    axis->edge *= spread;
    axis->phase *= spread;
    axis->count *= spread;
}

ashlar_status ash_terms_tabulate(ash_terms *terms, int column_axis, int64_t element_words)
{
    const int64_t first_index[] = {terms->origin[ASH_FROM], terms->origin[ASH_TO]};
    for (int i = 0; i < terms->rank; i++) {
        ash_axis *axis = &terms->axis[i];
        axis->phase = axis->start % axis->edge;
        axis->count = ash_ceil_divide(axis->phase + axis->extent, axis->edge) * axis->edge;
        for (ash_side side = 0; side < ASH_SIDES; side++) {
            int64_t count = axis->count * (i == column_axis ? element_words : 1);
            axis->term[side] = calloc((size_t)count, sizeof(int64_t));
            if (!axis->term[side])
                return ASH_FAIL_MEMORY();
            tabulate_side(terms, axis, side, first_index[side]);
        }
    }
    for (int i = 0; i < terms->rank; i++)
        if (i == column_axis)
            count_words(&terms->axis[i], terms->origin, element_words, element_words);
        else
            count_words(&terms->axis[i], (int64_t[ASH_SIDES]){0}, element_words, 1);
    return ASHLAR_OK;
}

void ash_terms_free(ash_terms *terms)
{
    for (int i = 0; i < terms->rank; i++)
        for (int side = 0; side < ASH_SIDES; side++)
            free(terms->axis[i].term[side]);
}
