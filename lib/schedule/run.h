/* A run: one execution of a job, on one thread, with the lanes and marks that it works with. */
#ifndef ASH_SCHEDULE_RUN_H
#define ASH_SCHEDULE_RUN_H

#include "lib/schedule/queue.h"

typedef struct ash_run {
    /* All this folder's own. */
    ashlar_queue *queue; /* whose lanes it uses */
    ash_marks marks;
    bool unwatched; /* nobody has its fence, and it will not wait for its own commands */
    /* For others to give to ash_check_interrupt(): NULL if the job must be done whatever comes. */
    const ashlar_context *interruptible;
} ash_run;

static inline void ash_run_init(ash_run *run, ashlar_queue *queue)
{
    *run = (ash_run){queue};
    ash_marks_init(&run->marks);
}

ashlar_status ash_run_lane(ash_run *run, ash_device *device, ash_lane lane,
                           cl_command_queue *queue);

/* Calls `work` for each part at once, each on a thread and lanes of its own. The first failure
 * is returned, after all have ended. Their commands count as this run's. */
ashlar_status ash_run_parallel(ash_run *run, int parts,
                               ashlar_status (*work)(ash_run *run, int part, void *user),
                               void *user);

/* A run outside any job, on the context's own lanes, as for setting up a new block. It waits for
 * the commands of `work`. It may be called from within a job. */
ashlar_status ash_run_now(ashlar_context *context, ashlar_status (*work)(ash_run *run, void *user),
                          void *user);

/*
 * Makes an empty mark before its command is enqueued, so that no failure can lose the command.
 * The caller sets `event`, and flushes; to keep the mark past its next call, it retains it.
 * The run's fence ends when all its marks have.
 */
ashlar_status ash_run_mark(ash_run *run, ash_device *device, cl_command_queue queue,
                           ash_mark **mark);

/* Waits for the command that has `most` of the run's after it, so that a long job queues bounded
 * work. */
ashlar_status ash_run_catch_up(ash_run *run, size_t most);

/* A launch that the first call allows may skip its event and flush, and make the second instead. */
bool ash_run_may_group(ash_run *run, const ash_mark *mark);
void ash_run_group(ash_run *run, ash_mark *mark);

/* The first failure among the run's commands that have ended. A read can succeed after the kernel
 * before it has failed, so ask this before acting on what was read. */
ashlar_status ash_run_status(const ash_run *run);

/* Marks after all that is now in the main lanes of a device's cl_context, where the user's own
 * commands may be. The caller releases them and frees the array. */
ashlar_status ash_device_mark_all(ash_device *device, ash_mark ***marks, size_t *count);

#endif
