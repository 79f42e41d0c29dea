/* Submitting a job as its caller's `async` says. */
#ifndef ASH_SCHEDULE_SUBMIT_H
#define ASH_SCHEDULE_SUBMIT_H

#include "lib/schedule/job.h"

/*
 * Takes over a job, also on failure, and runs, queues or records it as the caller's `async` says.
 * A blocking job runs on the calling thread, behind only the jobs that it conflicts with, and is
 * destroyed before the call returns. So does a non-blocking one that need not be held; if its
 * `run` fails, the call fails and gives no fence. Never call this from a `run`.
 */
ashlar_status ash_submit(ash_job *job, const ashlar_async *async);

#endif
