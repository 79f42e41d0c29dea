/* Jobs: how every public command is ordered, held back, run and fenced.
 *
 * Order is kept at two levels. Here, on the host, a job runs only after the jobs that it conflicts
 * with have run, which is to say, have handed their commands to the driver. On the device, those
 * commands wait for one another's marks, block by block (lib/pool/enqueue.h). Explicit waits end
 * on the host, so the driver never sees a user event or an event of another context.
 */
#ifndef ASH_SCHEDULE_JOB_H
#define ASH_SCHEDULE_JOB_H

#include "lib/schedule/resource.h"
#include "lib/schedule/run.h"

typedef struct ash_use {
    ash_resource *resource; /* may appear more than once in a job */
    ashlar_access access;
} ash_use;

/* The head of a command's own struct. It never changes once submitted: a list runs it again. */
typedef struct ash_job {
    ashlar_context *context;
    const ash_use *uses; /* retained by ash_submit() until `destroy` has been called */
    size_t use_count;
    /* Whether `run` waits for the device, so that a non-blocking call must leave it to the queue's
     * thread. A job that touches host memory does: it is done with that memory when it returns. */
    bool blocks;
    bool while_mapped;
    bool upkeep; /* like one that is `while_mapped`, it runs even if the context is interrupted */
    ashlar_status (*run)(const struct ash_job *job, ash_run *run);
    void (*destroy)(struct ash_job *job); /* frees it; NULL for a blocking job on the stack */
    /* For a list's step: makes a handle to the array that it writes. May be NULL. */
    ashlar_status (*result)(const struct ash_job *job, ashlar_array **array);
} ash_job;

#endif
