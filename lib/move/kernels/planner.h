/* A tile plan while it is being planned. */
#ifndef ASH_MOVE_KERNELS_PLANNER_H
#define ASH_MOVE_KERNELS_PLANNER_H

#include "lib/move/kernels/tile_form.h"

#define ASH_MAX_VECTOR_BYTES 64 /* a CPU's cache line */
#define ASH_BANK_BYTES 4        /* of a GPU's local memory */

typedef struct ash_vector {
    ash_side side;
    int words;
    int64_t edge[ASHLAR_MAX_RANK];
    uint32_t step[ASH_MAX_VECTOR_BYTES];
} ash_vector;

typedef struct ash_planner {
    ash_terms terms;
    const ash_device *device;
    ash_tile_form *form;
    ash_tile_geometry *geometry;
    int64_t element_words;
    uint32_t unit_step[ASHLAR_MAX_RANK]; /* of one coordinate along each axis */
    ash_vector vector[ASH_SIDES];
} ash_planner;

/* Sets the vectors, the pieces and the pitch, once the terms are tabulated. */
void ash_choose_vectors(ash_planner *p);

/* How far into a vector a coordinate along axis `i` lies, or -1 if vectors leave it out. */
int64_t ash_place_in_vector(const ash_planner *p, const ash_vector *shape, int i, int64_t at);

/* Also sets where the geometry finds the table's parts. */
ashlar_status ash_make_table(ash_planner *p, cl_mem *buffer);

#endif
