/* Merging what pieces write to cells that they do not own into those cells' owners. */
#ifndef ASH_SPREAD_MERGE_H
#define ASH_SPREAD_MERGE_H

#include "lib/spread/binding.h"

#include <pthread.h>

/* Row-major copies of some cells, as a piece left them and, unless the binding has an operator, as
 * it found them. */
typedef struct ash_writes {
    ash_part cells;
    const char *after;
    const char *before;
} ash_writes;

/* Merges writes into the shards and the ghosts that have those cells. */
ashlar_status ash_merge(ash_run *run, const ash_binding *binding, const ash_writes *writes);

/* Cells of a binding that a piece writes in a window or a halo of its own. */
typedef struct ash_unmerged {
    const ash_binding *binding;
    ash_place place;
    uint16_t cyclic; /* as in ash_piece */
    ashlar_box held; /* which may wrap */
    ashlar_box own;  /* those of them that are written in place, if any */
    char *before;
} ash_unmerged;

/* Follows the loading of the cells, if there is no operator, and precedes the piece. */
ashlar_status ash_unmerged_open(ash_run *run, ash_unmerged *copy);

/* Follows the piece. `lock`, which may be NULL, is held while the array is used. */
ashlar_status ash_unmerged_merge(ash_run *run, const ash_unmerged *copy, pthread_mutex_t *lock);

/* At any stage, and for zeros too. */
void ash_unmerged_free(ash_unmerged *copy);

#endif
