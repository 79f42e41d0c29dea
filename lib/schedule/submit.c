/* Submitting a job as its caller's `async` says: blocking, to a queue or to a list. */
#include "lib/schedule/submit.h"

#include "lib/schedule/async.h"
#include "lib/schedule/dispatch.h"
#include "lib/schedule/list.h"

static ashlar_status submit_blocking(ash_submission *submission)
{
    ashlar_fence *fence = NULL;
    ashlar_status status =
        ash_fence_new(submission->job->context->scheduler, ASH_FENCE_JOB, &fence);
    if (status == ASHLAR_OK)
        status = ash_submission_run(submission, fence);
    ash_submission_release(submission);
    ash_fence_drop(fence);
    return status;
}

static ashlar_status submit_async(ash_submission *submission, const ashlar_async *async)
{
    ashlar_context *context = submission->job->context;
    ashlar_async ours;
    ashlar_fence *fence = NULL;
    ashlar_status status = ash_async_read(context, async, &ours);
    if (status == ASHLAR_OK && !ours.list)
        status = ash_async_begin(context, &ours, &fence);
    if (fence)
        fence->unwatched = !ours.fence;
    if (status != ASHLAR_OK)
        ash_submission_release(submission);
    else if (fence)
        status = ash_submission_queue(
            submission, ours.queue ? ours.queue : context->scheduler->own_queue, fence);
    else
        status = ash_list_record(submission, &ours);
    ash_async_end(&ours, status == ASHLAR_OK ? fence : NULL);
    ash_fence_drop(fence);
    return status;
}

ashlar_status ash_submit(ash_job *job, const ashlar_async *async)
{
    ash_submission *submission = NULL;
    ASH_TRY(ash_submission_create(job, &submission));
    return async ? submit_async(submission, async) : submit_blocking(submission);
}

ashlar_status ashlar_join(ashlar_context *context, const ashlar_async *async)
{
    ASH_NEED(context);
    if (!async)
        return ashlar_finish(context, context->scheduler->own_queue);
    ash_submission *submission = NULL;
    ASH_TRY(ash_submission_create_empty(context, &submission));
    return submit_async(submission, async);
}
