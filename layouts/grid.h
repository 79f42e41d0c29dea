/* A grid of bricks that are row-major inside: what `brick`, `overlap` and `indexed` share. */
#ifndef ASH_LAYOUTS_GRID_H
#define ASH_LAYOUTS_GRID_H

#include "layouts/options.h"

#include <ashlar/layout.h>

#define ASH_MAX_BRICK_CELLS (1 << 24)

typedef struct ash_grid {
    ash_numbers edge;    /* cells that a brick owns */
    ash_numbers halo;    /* cells that it stores on each side of those */
    ashlar_shape bricks; /* along each axis */
    uint64_t brick_count;
    uint64_t brick_stride[ASHLAR_MAX_RANK]; /* in bricks, row-major */
    int brick_cells;                        /* with the halo */
    int cell_stride[ASHLAR_MAX_RANK];       /* within a brick */
} ash_grid;

/* Reads a spec's options, of which the first is the edges. */
ashlar_status ash_grid_parse(ash_grid *grid, const char *parameters, ash_option *options,
                             int count);

/* Plans for all the bricks in row-major order, with their strides as the values. */
ashlar_status ash_grid_plan(ash_grid *grid, ashlar_layout_plan *plan);

/* The row-major number of a cell's brick. */
uint64_t ash_grid_brick(const ash_grid *grid, const int64_t *cell);

/* The index of a cell whose brick is stored as number `slot`. */
uint64_t ash_grid_index(const ash_grid *grid, uint64_t slot, const int64_t *cell);

/* Declares `brick` as ash_grid_brick(). */
void ash_grid_emit_brick(const ash_grid *grid, ashlar_text *code);

/* Returns ash_grid_index() of the expression `slot`; if `near`, moved by the offsets. */
void ash_grid_emit_index(const ash_grid *grid, const char *slot, bool near, ashlar_text *code);

/* The same for bricks in row-major order, in fewer steps. */
void ash_grid_emit_row_major(const ash_grid *grid, bool near, ashlar_text *code);

#endif
