/* Cutting a shape into pieces that follow one another in row-major order. */
#ifndef ASH_MOVE_CUT_H
#define ASH_MOVE_CUT_H

#include <ashlar/base.h>

/* A piece has one cell along the slowest axes, some along the next, and all along the rest. */
typedef struct ash_cut {
    ashlar_shape whole;
    ashlar_shape piece; /* the largest, which is also the first */
    uint64_t count;
} ash_cut;

/* A piece has at most `max_cells`, and at least one. An empty shape has no pieces. */
ash_cut ash_cut_shape(const ashlar_shape *shape, uint64_t max_cells);

/* The same in units of a block, so that a piece has at least one block. */
ash_cut ash_cut_blocks(const ashlar_shape *shape, const int64_t *block, uint64_t max_cells);

ashlar_box ash_cut_piece(const ash_cut *cut, uint64_t piece);

#endif
