/* The scheduler's life, and how it ends with work outstanding. */
#include "lib/schedule/scheduler.h"

#include <stdlib.h>

/* Whether a cl_event or another context's held job waits for a signal cannot be seen from here,
 * so they get this long to end by themselves. */
#define GRACE_S 1.0

ashlar_status ash_scheduler_open(ashlar_context *context, cl_command_queue adopted)
{
    ash_scheduler *scheduler = malloc(sizeof *scheduler);
    if (!scheduler)
        return ASH_FAIL_MEMORY();
    *scheduler = (ash_scheduler){.references = 1, .context = context, .give_up_s = ASH_NEVER};
    pthread_mutex_init(&scheduler->lock, NULL);
    ash_condition_init(&scheduler->changed);
    context->scheduler = scheduler;
    return ash_queue_take(scheduler, false, adopted, &scheduler->own_queue);
}

void ash_scheduler_drain(ash_scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
    scheduler->closing = true;
    scheduler->give_up_s = ash_now_s() + GRACE_S;
    for (ashlar_fence *fence = scheduler->handles; fence; fence = fence->next_handle)
        if (fence->kind == ASH_FENCE_HOST && fence->state == ASH_FENCE_PENDING) {
            ash_error_keep(&fence->error,
                           ASH_FAIL(ASHLAR_ERROR_CANCELLED,
                                    "the context was released before the fence was signalled"));
            ash_fence_end(fence);
        }
    for (ashlar_queue *queue = scheduler->queues; queue; queue = queue->next)
        pthread_cond_signal(&queue->work);
    pthread_mutex_unlock(&scheduler->lock);

    for (ashlar_queue *queue = scheduler->queues; queue; queue = queue->next) {
        ash_queue_wait(queue);
        if (queue->has_worker)
            pthread_join(queue->worker, NULL);
    }
    scheduler->give_up_s = 0;
}

void ash_scheduler_close(ash_scheduler *scheduler)
{
    while (scheduler->handles)
        ashlar_fence_release(scheduler->handles);
    while (scheduler->queues) {
        ashlar_queue *queue = scheduler->queues;
        scheduler->queues = queue->next;
        ash_queue_destroy(queue);
    }
    ash_scheduler_drop(scheduler);
}

void ash_scheduler_drop(ash_scheduler *scheduler)
{
    if (--scheduler->references > 0)
        return;
    pthread_cond_destroy(&scheduler->changed);
    pthread_mutex_destroy(&scheduler->lock);
    free(scheduler);
}
