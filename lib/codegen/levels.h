/* a_FOREACH for several steps in one pass over memory, as OpenCL C. */
#ifndef ASH_CODEGEN_LEVELS_H
#define ASH_CODEGEN_LEVELS_H

#include "lib/codegen/named_form.h"

/* The longest row of a CPU's tile, with its halo. */
#define ASH_LEVELS_ROW_BYTES 16384

/* A tile's axes. It marches along z; an array of rank 2 has one row in each plane. */
enum { ASH_Z, ASH_Y, ASH_X };

/*
 * What a pass is compiled for; it has no padding. A *level* is one of its steps. Each level keeps
 * a few planes of its input and trails the level before it, so only the first reads memory and only
 * the last writes it. Tiles overlap by what the levels reach, and compute those cells twice.
 */
typedef struct ash_levels {
    uint16_t items[3]; /* of a group, each with a box in registers; zeros where an item loops */
    uint8_t cells[3];  /* of that box. Along x they are contiguous, also where an item loops */
    uint8_t radius[3];
    int8_t axis[3]; /* the arrays', or -1 */
    uint8_t depth;
    uint8_t read; /* the slots of the pair that takes turns */
    uint8_t written;
    bool diagonal; /* cells beside the visited one are read in other planes too */
    bool careful;  /* the body must not run on cells whose neighbours the tile lacks */
} ash_levels;

/* The cells that a tile has before those that it stores. A looping item's rows also have ends. */
static inline int ash_levels_margin(const ash_levels *levels, int axis)
{
    int cells = levels->cells[axis];
    int steps = levels->depth + !levels->items[ASH_X];
    return (steps * levels->radius[axis] + cells - 1) / cells * cells;
}

typedef struct ash_levels_names {
    const ash_named_form *arrays;
    int driver;
    const char *leave;   /* as for ash_emit_foreach() */
    const char *counter; /* the parameter that counts steps, or NULL */
} ash_levels_names;

/* Follows the arrays' own code, and replaces the pair's macros for cells. */
void ash_emit_levels(ashlar_text *text, const ash_levels *levels, const ash_levels_names *names);

#endif
