/* Running submissions in their turn, on the caller's thread or on their queue's. */
#ifndef ASH_SCHEDULE_DISPATCH_H
#define ASH_SCHEDULE_DISPATCH_H

#include "lib/schedule/claim.h"

/* Puts a submission in a queue under a new fence, which has its explicit dependencies already. It
 * takes over one reference to the submission. If the submission is run at once and fails, so does
 * the call.
 */
ashlar_status ash_submission_queue(ash_submission *submission, ashlar_queue *queue,
                                   ashlar_fence *fence);

/* Runs one under a new fence, behind only those that it conflicts with, and waits for its end. */
ashlar_status ash_submission_run(const ash_submission *submission, ashlar_fence *fence);

#endif
