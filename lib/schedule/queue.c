/* Queues and their lanes. */
#include "lib/schedule/queue.h"

#include "lib/base/params.h"
#include "lib/device/clock.h"
#include "lib/device/open.h"
#include "lib/device/process.h"

#include <stdlib.h>

static size_t lane_count(const ash_scheduler *scheduler)
{
    return (size_t)scheduler->context->device_count * ASH_LANE_COUNT;
}

static ashlar_status adopt(ashlar_queue *queue)
{
    ash_device *device = NULL;
    cl_command_queue_properties properties = 0;
    ASH_TRY(
        ash_devices_find_queue(queue->scheduler->context, queue->adopted, &device, &properties));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "cl_queue is out-of-order; it must be in-order");
    if (queue->timing && !(properties & CL_QUEUE_PROFILING_ENABLE))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "timing needs a cl_queue made with CL_QUEUE_PROFILING_ENABLE");
    ASH_TRY(ash_opencl(clRetainCommandQueue(queue->adopted), "clRetainCommandQueue"));
    queue->lanes[device->index * ASH_LANE_COUNT + ASH_LANE_MAIN] = queue->adopted;
    return ASHLAR_OK;
}

static ashlar_status add_queue(ash_scheduler *scheduler, bool timing, cl_command_queue adopted,
                               ashlar_queue **queue)
{
    ashlar_queue *made = calloc(1, sizeof *made + lane_count(scheduler) * sizeof *made->lanes);
    if (!made)
        return ASH_FAIL_MEMORY();
    made->scheduler = scheduler;
    made->timing = timing;
    made->adopted = adopted;
    made->shared = adopted != NULL;
    ash_marker_group_init(&made->marker_group);
    made->next = scheduler->queues;
    ash_sequence_init(&made->sequence);
    ashlar_status status = adopted ? adopt(made) : ASHLAR_OK;
    if (status == ASHLAR_OK)
        scheduler->queues = *queue = made;
    else
        ash_queue_destroy(made);
    return status;
}

static bool is_unused(ashlar_queue *queue)
{
    ashlar_fence *last = ash_sequence_last(&queue->sequence);
    if (queue->holders > 0 || (last && ash_fence_advance(last)))
        return false;
    for (const ashlar_fence *failure = TAILQ_FIRST(&queue->sequence.failures); failure;
         failure = TAILQ_NEXT(failure, link))
        if (!failure->reported)
            return false;
    return true;
}

ashlar_status ash_queue_take(ash_scheduler *scheduler, bool timing, cl_command_queue adopted,
                             ashlar_queue **queue)
{
    pthread_mutex_lock(&scheduler->lock);
    ashlar_queue *found = scheduler->queues;
    while (found && (found->timing != timing || found->adopted != adopted || !is_unused(found)))
        found = found->next;
    ashlar_status status = found ? ASHLAR_OK : add_queue(scheduler, timing, adopted, &found);
    if (found)
        found->holders = 1;
    pthread_mutex_unlock(&scheduler->lock);
    *queue = found;
    return status;
}

void ash_queue_retain(ashlar_queue *queue)
{
    pthread_mutex_lock(&queue->scheduler->lock);
    queue->holders++;
    pthread_mutex_unlock(&queue->scheduler->lock);
}

void ashlar_queue_release(ashlar_queue *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->scheduler->lock);
    queue->holders--;
    pthread_mutex_unlock(&queue->scheduler->lock);
}

void ash_queue_destroy(ashlar_queue *queue)
{
    ash_sequence_destroy(&queue->sequence);
    for (size_t i = 0; i < lane_count(queue->scheduler); i++)
        if (queue->lanes[i])
            clReleaseCommandQueue(queue->lanes[i]);
    ash_marker_group_destroy(&queue->marker_group);
    free(queue);
}

ashlar_status ash_queue_lane(ashlar_queue *queue, ash_device *device, ash_lane lane,
                             cl_command_queue *found)
{
    _Atomic(cl_command_queue) *slot = &queue->lanes[device->index * ASH_LANE_COUNT + (int)lane];
    *found = *slot;
    if (*found)
        return ASHLAR_OK;
    cl_int code = CL_SUCCESS;
    cl_command_queue made =
        clCreateCommandQueue(device->info.cl_context, device->info.cl_device,
                             queue->timing ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    ASH_TRY(ash_opencl(code, "clCreateCommandQueue"));
    if (atomic_compare_exchange_strong(slot, found, made))
        *found = made;
    else
        clReleaseCommandQueue(made);
    return ASHLAR_OK;
}

ashlar_status ash_queue_resolve(ashlar_context *context, ashlar_queue **queue)
{
    if (!*queue)
        *queue = context->scheduler->own_queue;
    if ((*queue)->scheduler != context->scheduler)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the queue belongs to another context");
    return ASHLAR_OK;
}

ashlar_status ashlar_queue_create(ashlar_context *context, const ashlar_queue_params *params,
                                  ashlar_queue **queue)
{
    ASH_NEED(queue);
    *queue = NULL;
    ASH_NEED(context);
    ashlar_queue_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    return ash_queue_take(context->scheduler, ours.timing, ours.cl_queue, queue);
}

ashlar_status ashlar_queue_get_cl(ashlar_context *context, ashlar_queue *queue, int device,
                                  cl_command_queue *cl_queue)
{
    ASH_NEED(context);
    ASH_NEED(cl_queue);
    ash_device *found = NULL;
    ASH_TRY(ash_context_device(context, device, &found));
    ASH_TRY(ash_queue_resolve(context, &queue));
    queue->shared = true;
    ash_marker_group_break(&queue->marker_group);
    return ash_queue_lane(queue, found, ASH_LANE_MAIN, cl_queue);
}

bool ash_queues_are_shared(const ashlar_context *context)
{
    const ashlar_queue *queue = context->scheduler->queues;
    while (queue && !queue->shared)
        queue = queue->next;
    return queue != NULL;
}

bool ash_queues_may_await_signal(const ashlar_context *context)
{
    ash_scheduler *scheduler = context->scheduler;
    bool unsignalled = false;
    pthread_mutex_lock(&scheduler->lock);
    for (const ashlar_fence *fence = LIST_FIRST(&scheduler->handles); fence;
         fence = LIST_NEXT(fence, handle_link))
        unsignalled |= fence->kind == ASH_FENCE_HOST && fence->state == ASH_FENCE_PENDING;
    pthread_mutex_unlock(&scheduler->lock);
    return unsignalled && scheduler->gave_user_event;
}

void ash_queue_wait(ashlar_queue *queue)
{
    pthread_mutex_lock(&queue->scheduler->lock);
    ashlar_fence *last = ash_fence_retain(ash_sequence_last(&queue->sequence));
    pthread_mutex_unlock(&queue->scheduler->lock);
    if (last)
        ash_fence_await(last, ASH_NEVER, false);
    ash_fence_drop(last);
}

/* Reports all of a queue's failures, and keeps the first that is news. */
static void finish(ashlar_queue *queue, ash_error *first)
{
    ash_queue_wait(queue);
    pthread_mutex_lock(&queue->scheduler->lock);
    for (ashlar_fence *failure = NULL; (failure = ash_sequence_take_failure(&queue->sequence));) {
        if (!failure->reported)
            ash_error_keep(first, ash_fence_report(failure));
        ash_fence_drop(failure);
    }
    pthread_mutex_unlock(&queue->scheduler->lock);
}

ashlar_status ashlar_finish(ashlar_context *context, ashlar_queue *queue)
{
    ASH_NEED(context);
    ASH_TRY(ash_process_check());
    if (queue)
        ASH_TRY(ash_queue_resolve(context, &queue));
    ash_error first = {0};
    for (ashlar_queue *each = context->scheduler->queues; each; each = each->next)
        if (!queue || each == queue)
            finish(each, &first);
    return ash_error_take(&first);
}
