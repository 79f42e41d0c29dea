/* Submissions: jobs as the scheduler and lists keep them. */
#ifndef ASH_SCHEDULE_CLAIM_H
#define ASH_SCHEDULE_CLAIM_H

#include "lib/schedule/job.h"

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

/* A job that does nothing. */
ashlar_status ash_submission_create_empty(ashlar_context *context, ash_submission **submission);

#endif
