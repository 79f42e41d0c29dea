/* The tiles of a pass that takes several steps, and how many steps pay. */
#ifndef ASH_LAUNCH_LEVELS_TILE_H
#define ASH_LAUNCH_LEVELS_TILE_H

#include "lib/codegen/levels.h"
#include "lib/codegen/words.h"
#include "lib/launch/call.h"

/* What of a pass is not compiled in. */
typedef struct ash_tile {
    ash_words edges; /* the cells that it stores along z, y and x; then a looping item's stride */
    size_t local_bytes;
    ash_range range;
    bool is_lean; /* it stores at least half of what it reads, and no register should spill */
} ash_tile;

/* How a kind of walk marches a tile: each item with a box in registers, or one with rings of planes
 * in its core's cache. */
typedef struct ash_march ash_march;
extern const ash_march ash_march_in_boxes, ash_march_in_rings;

/* For levels that have their pair and their stencil. It is 1 where no pass is likely to pay. */
int ash_tile_most_depth(const ash_march *march, const ash_call *call, const ash_levels *levels);

/* Fills in the rest of the levels, and returns false if no tile of that depth suits the device. */
bool ash_tile_choose(const ash_march *march, const ash_call *call, int depth, ash_levels *levels,
                     ash_tile *tile);

#endif
