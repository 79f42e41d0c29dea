/* Planning a copy for tiles.cl: the tile, each side's vectors, and the table that drives it.
 *
 * A tile lies in local memory as rows of words. Its columns are one axis, and its rows all the
 * others, so a word's address on either side is its row's term plus its column's. A vector is words
 * that are contiguous in one side's storage, and a piece is words of it that are so in a row too.
 * A slot, `row << 16 | column`, names a vector's first word; a step, of the same form, leads from
 * there to another.
 *
 * The table holds, for each side, the slots of its vectors by rising address, those of the words
 * that no vector covers, and a vector's steps. Then, if an axis is folded, comes the step from each
 * of the destination's slots to where its words were put; and last each axis's terms, in pairs.
 */
#ifndef ASH_MOVE_KERNELS_TILE_PLAN_H
#define ASH_MOVE_KERNELS_TILE_PLAN_H

#include "lib/move/kernels/tile_form.h"

typedef struct ash_tile_plan {
    ash_tile_form form;
    ash_tile_geometry geometry;
    uint64_t tiles;
    size_t local_bytes;
    cl_mem table;
} ash_tile_plan;

/* The caller releases the table. */
ashlar_status ash_plan_tiles(const ash_move *move, ash_tile_plan *tile_plan);

#endif
