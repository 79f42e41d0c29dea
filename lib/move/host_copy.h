/* Copying between regions of one shape and type, by the host's own code. */
#ifndef ASH_MOVE_HOST_COPY_H
#define ASH_MOVE_HOST_COPY_H

#include "lib/move/copy_threads.h"
#include "lib/move/cut.h"
#include "lib/move/host_region.h"

/* A copy under way. It stays where it is until its task has been waited for. */
typedef struct ash_host_copy {
    ash_copy_task task;
    ash_host_region to;
    ash_host_region from;
    int64_t block[ASHLAR_MAX_RANK]; /* rows that share cache lines on either side */
    int64_t strip_cells;            /* how much of each row is copied before the next block */
    bool transposes;
    bool large;  /* it would only flush the caches */
    int fetched; /* the side that is fetched ahead: 0 for `to`, 1 for `from`, or -1 */
    ash_cut cut;
} ash_host_copy;

/* For regions with cells. */
void ash_host_copy_start(ash_copy_threads *copy_threads, ash_host_copy *copy,
                         const ash_host_region *to, const ash_host_region *from);

/* The same, and waits. */
ashlar_status ash_host_copy_now(ashlar_context *context, const ash_host_region *to,
                                const ash_host_region *from);

/* The same, on this thread alone. */
void ash_host_copy_here(const ash_host_region *to, const ash_host_region *from);

/* Copies `count` cells along the last axis from `first` on, on this thread. */
void ash_host_copy_row(const ash_host_region *to, const ash_host_region *from, const int64_t *first,
                       int64_t count);

#endif
