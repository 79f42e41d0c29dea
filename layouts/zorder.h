/* Z-order on any extents: tiles with power-of-two edges, interleaved inside, placed row-major. */
#ifndef ASH_LAYOUTS_ZORDER_H
#define ASH_LAYOUTS_ZORDER_H

#include <ashlar/base.h>

#define ASH_ZORDER_MAX_BITS 63

/* Level N is bit N of every coordinate that has one within the tile, the last axis's lowest. */
typedef struct ash_zorder {
    int rank;
    int tile_bits;                            /* log2 of a tile's cells */
    int bits[ASHLAR_MAX_RANK];                /* log2 of its edges */
    uint64_t axis_mask[ASHLAR_MAX_RANK];      /* the index's bits that come from each axis */
    uint64_t level_mask[ASH_ZORDER_MAX_BITS]; /* ...and from each level */
    uint64_t tiles[ASHLAR_MAX_RANK];          /* along each axis */
    uint64_t tile_stride[ASHLAR_MAX_RANK];    /* in tiles */
    uint64_t cells;                           /* at most 1.25 times the shape's */
} ash_zorder;

/* Adds levels until padding stops it, there are `max_levels`, or a tile has `enough_bits`. */
void ash_zorder_plan(ash_zorder *order, const ashlar_shape *shape, int max_levels, int enough_bits);

uint64_t ash_zorder_index(const ash_zorder *order, const int64_t *cell);

#endif
