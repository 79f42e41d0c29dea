/* Fences in the user's hands: signals, waits, callbacks, times and cl_events. */
#include "lib/base/params.h"
#include "lib/device/clock.h"
#include "lib/schedule/callback.h"
#include "lib/schedule/fence.h"

#include <stdlib.h>
#include <string.h>

static void take_back(ashlar_fence *fence)
{
    LIST_REMOVE(fence, handle_link);
    if (fence->kind == ASH_FENCE_HOST && fence->state == ASH_FENCE_PENDING) {
        /* Cleaning up must not replace the message of the failure that led to it. */
        fence->error = (ash_error){ASHLAR_ERROR_CANCELLED, 0,
                                   strdup("a fence was released before it was signalled")};
        ash_fence_end(fence);
    }
}

void ashlar_fence_release(ashlar_fence *fence)
{
    if (!fence)
        return;
    pthread_mutex_lock(&fence->scheduler->lock);
    if (--fence->handles == 0)
        take_back(fence);
    pthread_mutex_unlock(&fence->scheduler->lock);
    ash_fence_drop(fence);
}

/* Turns the reference to a new fence into the user's handle. */
static ashlar_status publish(ashlar_fence *made, ashlar_fence **fence)
{
    pthread_mutex_lock(&made->scheduler->lock);
    bool closing = made->scheduler->closing;
    if (!closing) {
        ash_fence_hand_out(made);
        *fence = made;
    }
    pthread_mutex_unlock(&made->scheduler->lock);
    ash_fence_drop(made);
    return closing ? ASH_FAIL(ASHLAR_ERROR_CANCELLED, "the context is being released") : ASHLAR_OK;
}

ashlar_status ashlar_fence_create(ashlar_context *context, ashlar_fence **fence)
{
    ASH_NEED(fence);
    *fence = NULL;
    ASH_NEED(context);
    ashlar_fence *made = NULL;
    ASH_TRY(ash_fence_new(context->scheduler, ASH_FENCE_HOST, &made));
    return publish(made, fence);
}

ashlar_status ashlar_fence_signal(ashlar_fence *fence, ashlar_status status)
{
    ASH_NEED(fence);
    if (fence->kind != ASH_FENCE_HOST)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "only a fence of ashlar_fence_create() can be signalled");
    /* A waiter may release the fence as soon as it has ended. */
    ash_fence_retain(fence);
    pthread_mutex_lock(&fence->scheduler->lock);
    bool pending = fence->state == ASH_FENCE_PENDING;
    if (pending && status != ASHLAR_OK)
        fence->error = (ash_error){status, 0, strdup("a fence was signalled with a failure")};
    if (pending)
        ash_fence_end(fence);
    pthread_mutex_unlock(&fence->scheduler->lock);
    ash_fence_drop(fence);
    return pending ? ASHLAR_OK : ASH_FAIL(ASHLAR_ERROR_STATE, "the fence is already signalled");
}

static ashlar_status import_event(ashlar_fence *fence, cl_event event)
{
    cl_command_queue queue = NULL;
    ASH_TRY(ash_opencl(
        clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL),
        "clGetEventInfo"));
    if (queue) /* a poll does not start the command */
        ASH_TRY(ash_opencl(clFlush(queue), "clFlush"));
    ash_mark *mark = ash_marks_add(&fence->marks, NULL, NULL);
    if (!mark)
        return ASH_FAIL_MEMORY();
    ASH_TRY(ash_opencl(clRetainEvent(event), "clRetainEvent"));
    mark->event = event;
    fence->state = ASH_FENCE_ISSUED;
    return ASHLAR_OK;
}

ashlar_status ashlar_fence_from_cl(ashlar_context *context, cl_event event, ashlar_fence **fence)
{
    ASH_NEED(fence);
    *fence = NULL;
    ASH_NEED(context);
    ASH_NEED(event);
    ashlar_fence *made = NULL;
    ASH_TRY(ash_fence_new(context->scheduler, ASH_FENCE_EVENT, &made));
    ashlar_status status = import_event(made, event);
    if (status == ASHLAR_OK)
        return publish(made, fence);
    ash_fence_drop(made);
    return status;
}

typedef struct watch {
    ash_callback callback;
    ashlar_fence *fence;
    void (*function)(void *user, ashlar_status status);
    void *user;
} watch;

static bool watched_has_ended(ash_callback *callback)
{
    return ash_fence_done(((watch *)callback)->fence);
}

static void call_watcher(ash_callback *callback)
{
    watch *own = (watch *)callback;
    own->function(own->user, ash_error_raise(&own->fence->error));
    ash_fence_drop(own->fence);
    free(own);
}

ashlar_status ashlar_fence_on_done(ashlar_fence *fence,
                                   void (*callback)(void *user, ashlar_status status), void *user)
{
    ASH_NEED(fence);
    ASH_NEED(callback);
    watch *made = malloc(sizeof *made);
    if (!made)
        return ASH_FAIL_MEMORY();
    *made = (watch){{.ready = watched_has_ended, .call = call_watcher},
                    ash_fence_retain(fence),
                    callback,
                    user};
    ash_when_done(fence->scheduler->context, &made->callback);
    return ASHLAR_OK;
}

/* A failed user event can ruin its cl_context, so this one completes whatever the status. */
static void complete_event(void *user, ashlar_status status)
{
    (void)status;
    if (clSetUserEventStatus(user, CL_COMPLETE) != CL_SUCCESS)
        clSetUserEventStatus(user, CL_COMPLETE); /* nobody can be told, and waiters would hang */
    clReleaseEvent(user);
}

/* The driver's own event for a fence, if one stands for all its commands. */
static cl_event native_event(const ashlar_fence *fence, const ash_device *device)
{
    if (fence->kind != ASH_FENCE_JOB || fence->state == ASH_FENCE_PENDING)
        return NULL;
    const ash_mark *last = ash_marks_last(&fence->marks);
    if (!last || last->device->info.cl_context != device->info.cl_context)
        return NULL;
    for (const ash_mark *mark = TAILQ_FIRST(&fence->marks.list); mark;
         mark = TAILQ_NEXT(mark, link))
        if (mark->queue != last->queue)
            return NULL;
    return last->event;
}

static ashlar_status complete_with(ashlar_fence *fence, cl_event event)
{
    if (ash_fence_done(fence))
        return ash_opencl(clSetUserEventStatus(event, CL_COMPLETE), "clSetUserEventStatus");
    fence->scheduler->gave_user_event = true;
    ASH_TRY(ash_opencl(clRetainEvent(event), "clRetainEvent"));
    ashlar_status status = ashlar_fence_on_done(fence, complete_event, event);
    if (status != ASHLAR_OK)
        clReleaseEvent(event);
    return status;
}

ashlar_status ashlar_fence_to_cl(ashlar_fence *fence, int device, cl_event *event)
{
    ASH_NEED(event);
    *event = NULL;
    ASH_NEED(fence);
    ash_device *found = NULL;
    ASH_TRY(ash_context_device(fence->scheduler->context, device, &found));
    cl_event native = native_event(fence, found);
    if (native) {
        ASH_TRY(ash_opencl(clRetainEvent(native), "clRetainEvent"));
        *event = native;
        return ASHLAR_OK;
    }
    cl_int code = CL_SUCCESS;
    cl_event made = clCreateUserEvent(found->info.cl_context, &code);
    ASH_TRY(ash_opencl(code, "clCreateUserEvent"));
    ashlar_status status = complete_with(fence, made);
    if (status == ASHLAR_OK)
        *event = made;
    else
        complete_event(made, status);
    return status;
}

static bool await_any(ashlar_fence *const *fences, size_t count, double deadline_s, size_t *first)
{
    for (double start_s = ash_now_s();; ash_sleep_s(ash_pause_s(start_s))) {
        for (size_t i = 0; i < count; i++)
            if (ash_fence_done(fences[i])) {
                *first = i;
                return true;
            }
        if (ash_now_s() >= deadline_s)
            return false;
    }
}

static bool await_all(ashlar_fence *const *fences, size_t count, double deadline_s, bool sleep)
{
    for (size_t i = 0; i < count; i++)
        if (!ash_fence_await(fences[i], deadline_s, sleep))
            return false;
    return true;
}

ashlar_status ashlar_fence_wait(ashlar_fence *const *fences, size_t count,
                                const ashlar_wait_params *params)
{
    ashlar_wait_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ASH_TRY(ash_fences_check(fences, count));
    if (!(ours.timeout_s >= 0))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "timeout_s is %g; it must be 0 or more",
                        ours.timeout_s);
    if (ours.first && count == 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a wait for any one fence needs at least one");
    double deadline_s = ours.timeout_s > 0 ? ash_now_s() + ours.timeout_s : ASH_NEVER;
    if (ours.first ? !await_any(fences, count, deadline_s, ours.first)
                   : !await_all(fences, count, deadline_s, ours.sleep))
        return ASH_FAIL(ASHLAR_ERROR_TIMEOUT, "the wait timed out after %g s", ours.timeout_s);
    if (ours.first)
        return ash_fence_report(fences[*ours.first]);
    ashlar_status status = ASHLAR_OK;
    for (size_t i = count; i-- > 0;) /* backwards, to leave the first failure's message */
        if (fences[i]->error.status != ASHLAR_OK)
            status = ash_fence_report(fences[i]);
    return status;
}

ashlar_status ashlar_fence_poll(ashlar_fence *fence, bool *done)
{
    ASH_NEED(fence);
    ASH_NEED(done);
    *done = ash_fence_done(fence);
    return *done ? ash_fence_report(fence) : ASHLAR_OK;
}

ashlar_status ashlar_fence_get_time(ashlar_fence *fence, double *seconds)
{
    ASH_NEED(fence);
    ASH_NEED(seconds);
    if (!fence->timed)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "the fence is not from a queue made with `timing`");
    ASH_TRY(ashlar_fence_wait(&fence, 1, NULL));
    ASH_TRY(ash_marks_time(&fence->marks, seconds));
    *seconds = fmax(*seconds, fence->host_s);
    return ASHLAR_OK;
}
