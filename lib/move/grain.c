/* The grain of storage: which shapes of box it moves cheaply. */
#include "lib/move/grain.h"

#include "lib/array/backing.h"
#include "lib/base/box.h"
#include "lib/base/number.h"

#include <math.h>
#include <stdlib.h>

/* Starting a row takes a system call or a page, and a chunk's bytes must be decoded. */
#define ROW_COST_BYTES 4096
#define CHUNK_BYTE_COST 4

ash_grain ash_grain_of_backing(const ashlar_store *store, const ash_view *view)
{
    const ashlar_store_params *table = &store->table;
    return (ash_grain){view, &table->shape, store->chunked ? table->chunk : NULL,
                       table->column_major, table->type->size_bytes};
}

ash_grain ash_grain_of(const ash_store *store, const ash_view *view)
{
    if (store->backing)
        return ash_grain_of_backing(store->backing, view);
    return (ash_grain){view, &store->shape, NULL, store->layout->plan.order[0] != 0,
                       store->type->size_bytes};
}

int64_t ash_grain_edge(const ash_grain *grain, int axis)
{
    const ash_view *view = grain->view;
    return grain->chunk && view->step[axis] == 1 ? grain->chunk[view->axis[axis]] : 1;
}

double ash_grain_cost(const ash_grain *grain, const int64_t *extent)
{
    const ash_view *view = grain->view;
    int rank = view->base_rank;
    int64_t span[ASHLAR_MAX_RANK];
    for (int base = 0; base < ASHLAR_MAX_RANK; base++)
        span[base] = 1;
    for (int axis = 0; axis < view->shape.rank; axis++)
        span[view->axis[axis]] += (ASH_MAX(extent[axis], 1) - 1) * llabs(view->step[axis]);
    double bytes = (double)grain->element_bytes;
    double rows = 1;
    bool runs_on = true;
    for (int i = 0; i < rank; i++) {
        int base = grain->column_major ? i : rank - 1 - i;
        int64_t edge = grain->chunk ? grain->chunk[base] : 1;
        /* Off the borders, a box touches this much of the chunks on average. */
        int64_t touched = span[base] + (span[base] % edge ? edge - 1 : 0);
        bytes *= (double)ASH_MIN(touched, grain->shape->extent[base]);
        rows *= runs_on ? 1 : (double)span[base];
        runs_on &= span[base] >= grain->shape->extent[base];
    }
    return grain->chunk ? bytes * CHUNK_BYTE_COST : bytes + rows * ROW_COST_BYTES;
}

int64_t ash_grain_shorten(int64_t edge, int64_t chunk_edge)
{
    int64_t shorter = edge - ash_ceil_divide(edge, 4);
    return edge > chunk_edge ? ASH_MAX(shorter / chunk_edge, 1) * chunk_edge : shorter;
}

/* Shortens the edge that keeps the cost of a cell lowest; false if none is above its chunk's. */
static bool shrink(ashlar_shape *box, const ash_grain *to, const ash_grain *from)
{
    ashlar_shape best = *box;
    double least = INFINITY;
    for (int i = 0; i < box->rank; i++) {
        int axis = from->column_major ? box->rank - 1 - i : i;
        int64_t chunk_edge = ash_grain_edge(to->chunk ? to : from, axis);
        if (box->extent[axis] <= (to->chunk ? chunk_edge : 1))
            continue;
        ashlar_shape trial = *box;
        trial.extent[axis] = ash_grain_shorten(box->extent[axis], chunk_edge);
        double cost = (ash_grain_cost(to, trial.extent) + ash_grain_cost(from, trial.extent)) /
                      (double)ash_cell_count(trial.rank, trial.extent);
        if (cost < least * ASH_GRAIN_TIE) {
            least = cost;
            best = trial;
        }
    }
    *box = best;
    return least < INFINITY;
}

ash_cut ash_grain_cut(const ash_grain *to, const ash_grain *from, uint64_t max_bytes)
{
    ash_cut cut = {to->view->shape, to->view->shape, 1};
    int rank = cut.whole.rank;
    while (ash_cell_count(rank, cut.piece.extent) * to->element_bytes > max_bytes)
        if (!shrink(&cut.piece, to, from))
            break;
    for (int axis = 0; axis < rank; axis++)
        cut.count *= (uint64_t)ash_ceil_divide(cut.whole.extent[axis], cut.piece.extent[axis]);
    return cut;
}
