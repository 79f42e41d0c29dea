/* A task: work on a box of cells, and the pieces in which it is visited. */
#ifndef ASH_SPREAD_TASK_H
#define ASH_SPREAD_TASK_H

#include "lib/spread/binding.h"

/* Cells of the task, and where one device has all that they touch. */
typedef struct ash_piece {
    ash_device *device;
    ashlar_box box;  /* empty only if this process has none of the task's cells */
    ashlar_box turf; /* the shard's or the tile's cells, of which `box` may be a part */
    /* Each view has its binding's shape, but only the cells that `box` needs are there. */
    ash_place places[ASHLAR_MAX_BINDINGS];
    uint16_t cyclic[ASHLAR_MAX_BINDINGS]; /* for ash_form */
} ash_piece;

struct ash_task;

/* The other processes of a task that they all run, each on its own cells. */
typedef struct ash_remote {
    /* Gives the bindings' stores their ghosts, and starts to pack what the others need. */
    ashlar_status (*start)(struct ash_remote *remote, ash_run *run, const struct ash_task *task);
    /* Sends that, and waits until the ghosts have their cells. Later calls do nothing. */
    ashlar_status (*arrive)(struct ash_remote *remote);
    /* Follows every start, whatever `status` came of it. It hands written ghosts to their owners.
     */
    ashlar_status (*finish)(struct ash_remote *remote, ash_run *run, ashlar_status status);
    /* After a task: gives every process's `bytes`, by rank, in memory that the caller frees. */
    ashlar_status (*gather)(struct ash_remote *remote, const void *own, size_t bytes, char **all,
                            int *count);
    /* After a task: adds up the processes' counts, in place. */
    ashlar_status (*add)(struct ash_remote *remote, int64_t *counts, int count);
} ash_remote;

typedef struct ash_task {
    int binding_count;
    int anchor; /* the binding whose shards are the pieces, and whose cells `box` has; or -1 */
    int rank;   /* of `box`; 0 if the task has no cells to tell apart */
    ashlar_box box;
    int shard;        /* the only one of the anchor's to take, or -1 */
    bool indivisible; /* a shard's cells must be one piece */
    bool ordered;     /* a shard's tiles must be visited in the same order in every run */
    /* The members so far are plain values, which a launch's memo compares as bytes. */
    ashlar_context *context;
    const ash_binding *bindings;
    /* Enqueues a piece's work. It is called from any thread, one at a time, in any order. */
    ashlar_status (*visit)(ash_run *run, const ash_piece *piece, void *user);
    /* If set, it follows a tile's visit, and all the visits on a device's own shards, on the same
     * run. It waits for their work, and fails if that went wrong. */
    ashlar_status (*confirm)(ash_run *run, ash_device *device, void *user);
    void *user;
    void (*progress)(void *user, uint64_t done, uint64_t total); /* may be NULL */
    void *progress_user;
    ash_remote *remote; /* may be NULL */
} ash_task;

#endif
