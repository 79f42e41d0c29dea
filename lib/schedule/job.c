/* Submits jobs, and runs them on the caller's thread or on their queue's. */
#include "lib/base/params.h"
#include "lib/schedule/claim.h"

/* A queue retires its finished fences once in so many jobs, and then holds its caller back while
 * too many are open. It gives up on a fence that takes long, as that may be waiting for the caller.
 */
#define RETIRE_EVERY 32
#define MAX_OPEN 1024
#define PATIENCE_S 0.25

#define OUTSIDE_POLL_S 0.02

static bool can_run(const ashlar_fence *fence)
{
    for (size_t i = 0; i < fence->dependency_count; i++) {
        const ash_dependency *earlier = &fence->dependencies[i];
        ash_fence_state needed = earlier->tie == ASH_TIE_WAIT ? ASH_FENCE_ENDED : ASH_FENCE_ISSUED;
        if (earlier->fence->state < needed)
            return false;
    }
    return true;
}

/* Another context's fence may wait for a signal that releasing this context does not cancel. */
static ashlar_status await_fence(ash_scheduler *scheduler, ashlar_fence *earlier)
{
    if (earlier->scheduler == scheduler) {
        ash_fence_await(earlier, ASH_NEVER, false);
        return ASHLAR_OK;
    }
    while (!ash_fence_await(earlier, ash_now_s() + OUTSIDE_POLL_S, true))
        if (ash_now_s() >= scheduler->give_up_s &&
            (earlier->state == ASH_FENCE_PENDING || earlier->kind == ASH_FENCE_EVENT))
            return ASH_FAIL(ASHLAR_ERROR_CANCELLED,
                            "the context was released while a command waited for another's fence");
    return ASHLAR_OK;
}

/* Waits until a job may run. Returns whether it should: if not, its fence has a failure. */
static bool await_turn(ashlar_fence *fence)
{
    ash_scheduler *scheduler = fence->scheduler;
    ashlar_status status = ASHLAR_OK;
    for (size_t i = 0; i < fence->dependency_count && status == ASHLAR_OK; i++)
        if (fence->dependencies[i].tie == ASH_TIE_WAIT)
            status = await_fence(scheduler, fence->dependencies[i].fence);
    pthread_mutex_lock(&scheduler->lock);
    for (size_t i = 0; i < fence->dependency_count; i++)
        while (fence->dependencies[i].tie != ASH_TIE_WAIT &&
               fence->dependencies[i].fence->state == ASH_FENCE_PENDING)
            pthread_cond_wait(&scheduler->changed, &scheduler->lock);
    ash_error_keep(&fence->error, status);
    ash_fence_inherit(fence);
    bool runs = fence->error.status == ASHLAR_OK;
    pthread_mutex_unlock(&scheduler->lock);
    return runs;
}

/* The submission is locked before, and unlocked after. */
static void execute(const ash_submission *submission, ashlar_fence *fence, ash_error *error)
{
    ash_run run = {fence->queue ? fence->queue : fence->scheduler->own_queue};
    run.unwatched = fence->unwatched && !submission->job->blocks;
    if (!run.unwatched) /* or a wait for this job would enqueue the marker behind later ones */
        ash_marker_group_break(&run.queue->marker_group);
    bool clocked = fence->timed && submission->job->blocks;
    double start_s = clocked ? ash_now_s() : 0;
    ash_error_keep(error, submission->job->run(submission->job, &run));
    ash_submission_unlock(submission);
    fence->marks = run.marks;
    if (clocked)
        fence->host_s = ash_now_s() - start_s;
}

static void execute_in_turn(const ash_submission *submission, ashlar_fence *fence, ash_error *error)
{
    if (await_turn(fence)) {
        ash_submission_lock(submission);
        execute(submission, fence, error);
    }
}

/* Takes over `error`, which is what running the job gave. */
static void issue(ashlar_fence *fence, const ash_error *error)
{
    pthread_mutex_lock(&fence->scheduler->lock);
    if (error->status != ASHLAR_OK)
        fence->error = *error;
    ash_fence_issue(fence);
    pthread_mutex_unlock(&fence->scheduler->lock);
}

/* The next held job, or NULL once there will be no more. */
static ash_submission *take_held(ashlar_queue *queue, ashlar_fence **fence)
{
    ash_scheduler *scheduler = queue->scheduler;
    ash_submission *submission = NULL;
    pthread_mutex_lock(&scheduler->lock);
    while (queue->unissued ? !queue->unissued->held : !scheduler->closing)
        pthread_cond_wait(&queue->work, &scheduler->lock);
    *fence = queue->unissued;
    if (*fence) {
        submission = (*fence)->held;
        (*fence)->held = NULL;
    }
    pthread_mutex_unlock(&scheduler->lock);
    return submission;
}

static void *serve(void *queue)
{
    ashlar_fence *fence = NULL;
    for (ash_submission *submission = NULL; (submission = take_held(queue, &fence));) {
        ash_error error = {0};
        execute_in_turn(submission, fence, &error);
        ash_submission_release(submission);
        issue(fence, &error);
    }
    return NULL;
}

static bool in_open_marker_group(const ashlar_fence *fence)
{
    return fence->state == ASH_FENCE_ISSUED && fence->marks.last && fence->marks.last->marker_group;
}

/* Under the lock. A fence to wait for before the queue takes more, or NULL. */
static ashlar_fence *retire(ashlar_queue *queue, const ashlar_fence *gate)
{
    while (queue->open.first && !in_open_marker_group(queue->open.first) &&
           !ash_fence_advance(queue->open.first)) {
    }
    ashlar_fence *oldest = queue->open.first;
    if (!oldest || queue->open.count <= MAX_OPEN || oldest->stalled ||
        (gate && oldest->gate == gate))
        return NULL;
    return ash_fence_retain(oldest);
}

/* Under the lock, which it lets go of while it waits. */
static void hold_back(ashlar_queue *queue, const ashlar_fence *gate)
{
    for (ashlar_fence *oldest = NULL; (oldest = retire(queue, gate)); ash_fence_drop(oldest)) {
        pthread_mutex_unlock(&queue->scheduler->lock);
        bool ended = ash_fence_await(oldest, ash_now_s() + PATIENCE_S, true);
        pthread_mutex_lock(&queue->scheduler->lock);
        oldest->stalled = !ended;
    }
}

/* Under the lock. If `now`, the submission is locked, and the caller is to run it. */
static ashlar_status enter_queue(ash_submission *submission, ashlar_fence *fence, bool *now)
{
    ashlar_queue *queue = fence->queue;
    if (++queue->submitted % RETIRE_EVERY == 0)
        hold_back(queue, fence->gate);
    if (queue->scheduler->closing)
        return ASH_FAIL(ASHLAR_ERROR_CANCELLED, "the context is being released");
    ASH_TRY(ash_submission_follow(submission, fence));
    if (!submission->job->blocks && !queue->unissued && can_run(fence)) {
        ash_fence_inherit(fence);
        *now = fence->error.status == ASHLAR_OK && ash_submission_try_lock(submission);
    }
    if (!*now) {
        if (!queue->has_worker) {
            ASH_TRY(ash_thread_start(&queue->worker, serve, queue));
            queue->has_worker = true;
        }
        fence->held = submission;
        pthread_cond_signal(&queue->work);
    }
    ash_submission_claim(submission, fence);
    ash_line_push(&queue->open, ash_fence_retain(fence));
    if (!queue->unissued)
        queue->unissued = fence;
    return ASHLAR_OK;
}

ashlar_status ash_submission_queue(ash_submission *submission, ashlar_queue *queue,
                                   ashlar_fence *fence)
{
    bool now = false;
    fence->queue = queue;
    fence->timed = queue->timing;
    pthread_mutex_lock(&queue->scheduler->lock);
    ashlar_status status = enter_queue(submission, fence, &now);
    pthread_mutex_unlock(&queue->scheduler->lock);
    if (status != ASHLAR_OK)
        ash_submission_release(submission);
    if (!now)
        return status;
    ash_error error = {0};
    execute(submission, fence, &error);
    ash_submission_release(submission);
    status = ash_error_raise(&error);
    if (status != ASHLAR_OK)
        fence->reported = true;
    issue(fence, &error);
    return status;
}

static ashlar_status run_blocking(const ash_submission *submission, ashlar_fence *fence)
{
    pthread_mutex_lock(&fence->scheduler->lock);
    ashlar_status status = ash_submission_follow(submission, fence);
    if (status == ASHLAR_OK)
        ash_submission_claim(submission, fence);
    pthread_mutex_unlock(&fence->scheduler->lock);
    ASH_TRY(status);
    ash_error error = {0};
    execute_in_turn(submission, fence, &error);
    issue(fence, &error);
    ash_fence_await(fence, ASH_NEVER, false);
    return ash_fence_report(fence);
}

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

static ashlar_status submit_blocking(ash_submission *submission)
{
    ashlar_fence *fence = NULL;
    ashlar_status status =
        ash_fence_new(submission->job->context->scheduler, ASH_FENCE_JOB, &fence);
    if (status == ASHLAR_OK)
        status = run_blocking(submission, fence);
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
