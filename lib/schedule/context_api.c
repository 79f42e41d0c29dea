/* Starting a context, and the order in which it ends with work outstanding. */
#include "lib/base/params.h"
#include "lib/device/clock.h"
#include "lib/device/open.h"
#include "lib/device/process.h"
#include "lib/schedule/callback.h"
#include "lib/schedule/queue.h"

/* Whether a cl_event or another context's held job waits for a signal cannot be seen from here,
 * so they get this long to end by themselves. */
#define GRACE_S 1.0

/* Ends every job, for good. */
static void drain(ash_scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
    scheduler->closing = true;
    scheduler->give_up_s = ash_now_s() + GRACE_S;
    for (ashlar_fence *fence = LIST_FIRST(&scheduler->handles); fence;
         fence = LIST_NEXT(fence, handle_link))
        if (fence->kind == ASH_FENCE_HOST && fence->state == ASH_FENCE_PENDING) {
            ash_error_keep(&fence->error,
                           ASH_FAIL(ASHLAR_ERROR_CANCELLED,
                                    "the context was released before the fence was signalled"));
            ash_fence_end(fence);
        }
    for (ashlar_queue *queue = scheduler->queues; queue; queue = queue->next)
        pthread_cond_signal(&queue->sequence.work);
    pthread_mutex_unlock(&scheduler->lock);

    for (ashlar_queue *queue = scheduler->queues; queue; queue = queue->next) {
        ash_queue_wait(queue);
        if (queue->has_worker)
            pthread_join(queue->worker, NULL);
    }
    scheduler->give_up_s = 0;
}

static void close_scheduler(ash_scheduler *scheduler)
{
    while (!LIST_EMPTY(&scheduler->handles))
        ashlar_fence_release(LIST_FIRST(&scheduler->handles));
    while (scheduler->queues) {
        ashlar_queue *queue = scheduler->queues;
        scheduler->queues = queue->next;
        ash_queue_destroy(queue);
    }
    ash_scheduler_drop(scheduler);
}

static void destroy_contents(ashlar_context *context)
{
    drain(context->scheduler);
    /* Users' callbacks come first, as they may still release handles. */
    ash_callbacks_stop(context->callbacks);
    ash_context_destroy_owned(context);
    ash_callbacks_drain(context->callbacks);
    for (int service = ASH_SERVICE_COUNT - 1; service >= 0; service--) {
        ash_context_destroy_service(context, (ash_service)service);
        ash_callbacks_drain(context->callbacks);
    }
}

void ashlar_context_release(ashlar_context *context)
{
    if (!context || ash_process_is_forked())
        return;
    if (context->callbacks) {
        destroy_contents(context);
        ash_callbacks_destroy(context->callbacks);
    }
    if (context->scheduler)
        close_scheduler(context->scheduler);
    ash_devices_close(context);
    ash_context_free(context);
}

static ashlar_status start(ashlar_context *context, const ashlar_context_params *params)
{
    ASH_TRY(ash_devices_open(context, params));
    ASH_TRY(ash_scheduler_create(context, &context->scheduler));
    ASH_TRY(ash_queue_take(context->scheduler, false, params->cl_queue,
                           &context->scheduler->own_queue));
    return ash_callbacks_start(&context->callbacks);
}

ashlar_status ashlar_context_create(const ashlar_context_params *params, ashlar_context **context)
{
    ASH_NEED(context);
    *context = NULL;
    ASH_TRY(ash_process_check());
    ashlar_context_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ashlar_context *made = ash_context_new(&ours);
    if (!made)
        return ASH_FAIL_MEMORY();
    ashlar_status status = start(made, &ours);
    if (status == ASHLAR_OK)
        *context = made;
    else
        ashlar_context_release(made);
    return status;
}
