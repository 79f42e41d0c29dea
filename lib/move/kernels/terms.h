/* A copy between separable layouts, as a table for each axis of what its coordinates add to an
 * address. */
#ifndef ASH_MOVE_KERNELS_TERMS_H
#define ASH_MOVE_KERNELS_TERMS_H

#include "lib/move/kernels/paths.h"

/* The term of a coordinate that a side does not store. Every other term is 0 or more. */
#define ASH_NO_TERM (-1)

typedef enum ash_side { ASH_FROM, ASH_TO, ASH_SIDES } ash_side;

/* One axis of the copy. Its coordinates count the halos too, where those are written. */
typedef struct ash_axis {
    int view_axis;
    int64_t extent;
    int64_t halo;   /* the coordinates at each end of a period that are copies */
    int64_t period; /* what a tile's edge should divide, or be a multiple of */
    int64_t start;  /* where the copy starts in the layout whose tiles are larger */

    int64_t edge; /* of a tile */
    /* A period's ends are this tile's cells, for its neighbours' halos, and not theirs for its own.
     * So they need not be read again. The edge must be a multiple of the period. */
    bool folded;
    int64_t phase; /* the tables begin this far before the copy, on a tile's border */
    int64_t count; /* the tables' length, a multiple of `edge` */
    int64_t *term[ASH_SIDES];
} ash_axis;

typedef struct ash_terms {
    const ash_place *place[ASH_SIDES];
    bool halos; /* whether the destination's copies are written too */
    int rank;
    ash_axis axis[ASHLAR_MAX_RANK];
    int64_t origin[ASH_SIDES]; /* the index of the first cell; with tables, of terms of 0 */
} ash_terms;

/* Finds the axes that have more than one cell, with edges of 1 and no tables. */
void ash_terms_init(ash_terms *terms, const ash_move *move);

/* How many cells of storage lie between the start of a tile and the next along an axis. */
uint64_t ash_terms_gap(const ash_terms *terms, const ash_axis *axis, ash_side side);

/* Makes the tables for the edges. They count words, and `column_axis` runs through each element's
 * words, so that all its numbers grow by that factor. Its terms include the origin. */
ashlar_status ash_terms_tabulate(ash_terms *terms, int column_axis, int64_t element_words);

void ash_terms_free(ash_terms *terms);

/* From a coordinate in a halo, the way to the cell that it stands for if folded; else 0. */
static inline int64_t ash_axis_fold(const ash_axis *axis, int64_t at)
{
    at %= axis->period;
    return at < axis->halo ? axis->halo : at >= axis->period - axis->halo ? -axis->halo : 0;
}

/* Whether the copy writes at a coordinate. */
static inline bool ash_axis_copies(const ash_axis *axis, int64_t at)
{
    return at >= axis->phase && at < axis->phase + axis->extent &&
           axis->term[ASH_TO][at] != ASH_NO_TERM;
}

#endif
