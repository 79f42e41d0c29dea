/* A caller's `async`: what a command waits for, and the fence that it gives. */
#include "lib/schedule/async.h"

#include "lib/base/params.h"
#include "lib/schedule/queue.h"

ashlar_status ash_async_read(ashlar_context *context, const ashlar_async *async, ashlar_async *ours)
{
    ASH_TRY(ASH_READ_PARAMS(ours, async));
    if (!ours->list && (ours->name || ours->after))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "`name` and `after` are for the steps of a list");
    ASH_TRY(ash_fences_check(ours->wait, ours->wait_count));
    return ours->queue ? ash_queue_resolve(context, &ours->queue) : ASHLAR_OK;
}

ashlar_status ash_async_begin(ashlar_context *context, const ashlar_async *async,
                              ashlar_fence **fence)
{
    ASH_TRY(ash_fence_new(context->scheduler, ASH_FENCE_JOB, fence));
    for (size_t i = 0; i < async->wait_count; i++) {
        ash_fence_done(async->wait[i]); /* if so, the job need not be held */
        ASH_TRY(ash_fence_depend(*fence, async->wait[i], ASH_TIE_WAIT));
    }
    return ASHLAR_OK;
}

void ash_async_end(const ashlar_async *async, ashlar_fence *fence)
{
    if (!async->fence)
        return;
    *async->fence = fence;
    if (!fence)
        return;
    pthread_mutex_lock(&fence->scheduler->lock);
    ash_fence_hand_out(fence);
    pthread_mutex_unlock(&fence->scheduler->lock);
}
