/* The grain of storage: which shapes of box it moves cheaply. */
#ifndef ASH_MOVE_GRAIN_H
#define ASH_MOVE_GRAIN_H

#include "lib/array/array.h"
#include "lib/move/cut.h"

/* A cost must be below this share of another to be the better, so that ties keep an order. */
#define ASH_GRAIN_TIE 0.999

typedef struct ash_grain {
    const ash_view *view;
    const ashlar_shape *shape; /* of the view's base */
    const int64_t *chunk;      /* NULL where cells lie in rows */
    bool column_major;
    size_t element_bytes;
} ash_grain;

ash_grain ash_grain_of_backing(const ashlar_store *store, const ash_view *view);
ash_grain ash_grain_of(const ash_store *store, const ash_view *view);

/* A chunk's extent along an axis of the view; 1 if there is none to follow. */
int64_t ash_grain_edge(const ash_grain *grain, int axis);

/* The work of moving a box of the view with these extents, in bytes of a plain copy. */
double ash_grain_cost(const ash_grain *grain, const int64_t *extent);

/* About three quarters of an edge above 1: whole chunks, while that leaves one. */
int64_t ash_grain_shorten(int64_t edge, int64_t chunk_edge);

/* Cuts a copy into the boxes that suit both sides best, of at most `max_bytes` or one chunk of
 * the destination. The views must have cells. */
ash_cut ash_grain_cut(const ash_grain *to, const ash_grain *from, uint64_t max_bytes);

#endif
