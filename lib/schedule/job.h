/* Jobs: how every public command is ordered, held back, run and fenced.
 *
 * Order is kept at two levels. Here, on the host, a job runs only after the jobs that it conflicts
 * with have run, which is to say, have handed their commands to the driver. On the device, those
 * commands wait for one another's marks, block by block (lib/pool/command.h). Explicit waits end
 * on the host, so the driver never sees a user event or an event of another context.
 */
#ifndef ASH_SCHEDULE_JOB_H
#define ASH_SCHEDULE_JOB_H

#include "lib/device/device.h"

#include <ashlar/queue.h>

/* Something that jobs read and write: an array's storage. */
typedef struct ash_resource {
    atomic_int references;
    void (*destroy)(struct ash_resource *resource);
    const char *name;        /* for messages */
    pthread_mutex_t lock;    /* held while any job that uses it runs, a reader too */
    atomic_bool mapped;      /* while set, ash_submit() refuses jobs that are not `while_mapped` */
    atomic_bool handed_over; /* it is `mapped` for another API, which messages tell */
    atomic_bool immovable;   /* it is in use with no lock held, so compaction leaves it */
    bool read_only;          /* ash_submit() refuses jobs that write it */

    /* The scheduler's own: the last job that wrote it, and those that have read it since. */
    ashlar_fence *writer;
    ashlar_fence **readers;
    size_t reader_count;
    size_t reader_capacity;
} ash_resource;

/* Starts with one reference. The last release, on any thread, calls `destroy`, which frees it. */
void ash_resource_init(ash_resource *resource, const char *name,
                       void (*destroy)(ash_resource *resource));
/* Whether a job that uses it has yet to run. */
bool ash_resource_is_awaited(ashlar_context *context, const ash_resource *resource);

void ash_resource_retain(ash_resource *resource);
void ash_resource_release(ash_resource *resource);

typedef struct ash_use {
    ash_resource *resource; /* may appear more than once in a job */
    ashlar_access access;
} ash_use;

/* One execution of a job, on one thread. */
typedef struct ash_run ash_run;

/* The head of a command's own struct. It never changes once submitted: a list runs it again. */
typedef struct ash_job {
    ashlar_context *context;
    const ash_use *uses; /* retained by ash_submit() until `destroy` has been called */
    size_t use_count;
    /* Whether `run` waits for the device, so that a non-blocking call must leave it to the queue's
     * thread. A job that touches host memory does: it is done with that memory when it returns. */
    bool blocks;
    bool while_mapped;
    ashlar_status (*run)(const struct ash_job *job, ash_run *run);
    void (*destroy)(struct ash_job *job); /* frees it; NULL for a blocking job on the stack */
    /* For a list's step: makes a handle to the array that it writes. May be NULL. */
    ashlar_status (*result)(const struct ash_job *job, ashlar_array **array);
} ash_job;

/*
 * Takes over a job, also on failure, and runs, queues or records it as the caller's `async` says.
 * A blocking job runs on the calling thread, behind only the jobs that it conflicts with, and is
 * destroyed before the call returns. So does a non-blocking one that need not be held; if its
 * `run` fails, the call fails and gives no fence. Never call this from a `run`.
 */
ashlar_status ash_submit(ash_job *job, const ashlar_async *async);

/* A queue has these cl_command_queues on each device, made when first used. */
typedef enum ash_lane { ASH_LANE_MAIN, ASH_LANE_UP, ASH_LANE_DOWN, ASH_LANE_COUNT } ash_lane;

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

/* One enqueued command's event, with a reference count that costs no call to the driver. */
typedef struct ash_mark {
    atomic_int references;
    cl_event event;         /* to read it, call ash_mark_event() */
    cl_command_queue queue; /* flushed by then; retained by the context for its whole life */
    ash_device *device;

    /* This folder's own. */
    struct ash_mark *next; /* in its run */
    atomic_int outcome;    /* an execution status, which is final unless it is positive */
    atomic_int lapses;     /* times that the driver would not tell the status */
    atomic_bool waited;
    struct ash_marker_group *_Atomic marker_group; /* while that is open */
    struct ash_mark *leader; /* after that, the mark with the marker group's event */
} ash_mark;

/*
 * Makes an empty mark before its command is enqueued, so that no failure can lose the command.
 * The caller sets `event`, and flushes; to keep the mark past its next call, it retains it.
 * The run's fence ends when all its marks have.
 */
ashlar_status ash_run_mark(ash_run *run, ash_device *device, cl_command_queue queue,
                           ash_mark **mark);

/* A launch that the first call allows may skip its event and flush, and make the second instead. */
bool ash_run_may_group(ash_run *run, const ash_mark *mark);
void ash_run_group(ash_run *run, ash_mark *mark);

cl_event ash_mark_event(ash_mark *mark); /* one that ends no sooner than the command */

/* The first failure among the run's commands that have ended. A read can succeed after the kernel
 * before it has failed, so ask this before acting on what was read. */
ashlar_status ash_run_status(const ash_run *run);

ash_mark *ash_mark_retain(ash_mark *mark);
void ash_mark_release(ash_mark *mark);       /* NULL is allowed */
ashlar_status ash_mark_wait(ash_mark *mark); /* so it is here */
bool ash_mark_done(ash_mark *mark);          /* ended, well or not; it never blocks */

/* Marks after all that is now in the main lanes of a device's cl_context, where the user's own
 * commands may be. The caller releases them and frees the array. */
ashlar_status ash_device_mark_all(ash_device *device, ash_mark ***marks, size_t *count);

/* Something to call later. Its owner supplies the memory, so that asking cannot fail. */
typedef struct ash_callback {
    struct ash_callback *next;
    bool (*ready)(struct ash_callback *callback); /* polled; must not block */
    void (*call)(struct ash_callback *callback);  /* may free the callback */
} ash_callback;

/* Calls the callback, on the context's own thread with no lock held, once it is ready. */
void ash_when_done(ashlar_context *context, ash_callback *callback);

/* References to a fence other than the user's handle, and a poll that reports no failure. */
ashlar_fence *ash_fence_retain(ashlar_fence *fence);
void ash_fence_drop(ashlar_fence *fence);
bool ash_fence_done(ashlar_fence *fence);

#endif
