/* Submissions: jobs as the scheduler and lists keep them. */
#ifndef ASH_SCHEDULE_CLAIM_H
#define ASH_SCHEDULE_CLAIM_H

#include "lib/schedule/scheduler.h"

typedef struct ash_claim {
    ash_resource *resource;
    bool reads;
    bool writes;
} ash_claim;

typedef struct ash_submission {
    atomic_int references;
    ash_job *job;
    size_t claim_count;
    ash_claim claims[]; /* one for each resource, in the order in which they are locked */
} ash_submission;

/* Takes over the job, also on failure. */
ashlar_status ash_submission_create(ash_job *job, ash_submission **submission);
void ash_submission_release(ash_submission *submission);

/* Refuses a submission that cannot run while one of its resources is mapped. */
ashlar_status ash_submission_check(const ash_submission *submission);

void ash_submission_lock(const ash_submission *submission);
bool ash_submission_try_lock(const ash_submission *submission);
void ash_submission_unlock(const ash_submission *submission);

/*
 * Under the scheduler's lock: the first ties a fence to the jobs that the submission conflicts
 * with, and changes nothing else that shows. The second, which cannot fail, has later jobs follow
 * the fence.
 */
ashlar_status ash_submission_follow(const ash_submission *submission, ashlar_fence *fence);
void ash_submission_claim(const ash_submission *submission, ashlar_fence *fence);

/* Puts a submission in a queue under a new fence, which has its explicit dependencies already. It
 * takes over one reference to the submission. If the submission is run at once and fails, so does
 * the call.
 */
ashlar_status ash_submission_queue(ash_submission *submission, ashlar_queue *queue,
                                   ashlar_fence *fence);

/* A job that does nothing. */
ashlar_status ash_submission_create_empty(ashlar_context *context, ash_submission **submission);

/* Copies a caller's `async`, and refuses what is wrong with it. */
ashlar_status ash_async_read(ashlar_context *context, const ashlar_async *async,
                             ashlar_async *ours);

/* Makes a fence with its waits; the caller drops it, also after a failure. */
ashlar_status ash_async_begin(ashlar_context *context, const ashlar_async *async,
                              ashlar_fence **fence);

/* Gives the caller a handle to the fence, or NULL, if `async` asks for one. */
void ash_async_end(const ashlar_async *async, ashlar_fence *fence);

/* list.c. Takes over one reference to the submission. */
ashlar_status ash_list_record(ash_submission *submission, const ashlar_async *async);

#endif
