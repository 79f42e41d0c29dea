/* A walk by numbers, for kernels that fold or count cells, and so must choose which item takes
 * which.
 *
 * A box's cells have numbers from 0. A *run* is so many lanes of them, which one item takes at
 * once, and a *block* is a small box whose runs follow one another. Blocks lie on a grid that
 * matches the layout's own tiles, so those at the borders have numbers that no cell has. A *flat*
 * numbering has no grid: a cell's number is its index in every array, less that array's first.
 */
#ifndef ASH_CODEGEN_NUMBERING_H
#define ASH_CODEGEN_NUMBERING_H

#include "lib/base/type.h"
#include "lib/codegen/form.h"
#include "lib/codegen/template.h"

#define ASH_MAX_BLOCK_BITS 9

/* What such a walk is compiled for. It has no padding. */
typedef struct ash_numbering {
    uint32_t joined;  /* a bit for each array that stores a block's cells in their numbers' order */
    uint32_t aligned; /* ...each run of them as an aligned vector */
    uint32_t loaded;  /* ...which is loaded whole, even where some lanes have no cell */
    uint32_t single;  /* ...whose one cell stands for all */
    uint16_t reduced; /* a bit for each axis that FOR_SHARE folds; with none, there is FOR_UNIT */
    uint16_t group_items;                 /* the most */
    uint8_t order[ASHLAR_MAX_RANK];       /* of the blocks: axes, slowest first */
    uint8_t bit_axis[ASH_MAX_BLOCK_BITS]; /* along which each low bit of a number counts */
    uint8_t block_bits;
    uint8_t kind; /* an ash_walk_kind */
    uint8_t rank;
    uint8_t array_count;
    uint8_t lanes;
    uint8_t depth; /* runs that an item loads at once */
    uint8_t strip; /* runs of the axes that are kept, which an item folds side by side */
    bool flat;
    bool wide_numbers;
    bool wide_coordinates;
    uint8_t padding[1];
} ash_numbering;

/* A block's extents. */
void ash_numbering_edges(const ash_numbering *numbering, int64_t *edge);

/* Adds the terms that the walk's templates have, among them `serial` for a group of one item, and
 * writes the walk. It calls `take(PASS, at, lane, &value)`, which its user then defines. */
void ash_emit_numbering(ashlar_text *text, ash_template *terms, const ash_numbering *numbering);

/* Writes NAME_at(), which gives the index of a run's lane in the array of a slot, and NAME_LANE. */
void ash_emit_numbered_place(ashlar_text *text, ash_template *terms, const ash_numbering *numbering,
                             const char *name, int slot, const ashlar_type *type);

#endif
