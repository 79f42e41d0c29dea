/* Running submissions in their turn, on the caller's thread or on their queue's. */
#include "lib/schedule/dispatch.h"

#include "lib/device/clock.h"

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

static ashlar_status run_job(const ash_job *job, ash_run *run)
{
    run->interruptible = job->while_mapped || job->upkeep ? NULL : job->context;
    ASH_TRY(ash_check_interrupt(run->interruptible));
    return job->run(job, run);
}

/* The submission is locked before, and unlocked after. */
static void execute(const ash_submission *submission, ashlar_queue *queue, ashlar_fence *fence,
                    ash_error *error)
{
    ash_run run;
    ash_run_init(&run, queue);
    run.unwatched = fence->unwatched && !submission->job->blocks;
    if (!run.unwatched) /* or a wait for this job would enqueue the marker behind later ones */
        ash_marker_group_break(&queue->marker_group);
    bool clocked = fence->timed && submission->job->blocks;
    double start_s = clocked ? ash_now_s() : 0;
    ash_error_keep(error, run_job(submission->job, &run));
    ash_submission_unlock(submission);
    ash_marks_append(&fence->marks, &run.marks);
    if (clocked)
        fence->host_s = ash_now_s() - start_s;
}

static void execute_in_turn(const ash_submission *submission, ashlar_queue *queue,
                            ashlar_fence *fence, ash_error *error)
{
    if (await_turn(fence)) {
        ash_submission_lock(submission);
        execute(submission, queue, fence, error);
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
    while (queue->sequence.unissued ? !queue->sequence.unissued->held : !scheduler->closing)
        pthread_cond_wait(&queue->sequence.work, &scheduler->lock);
    *fence = queue->sequence.unissued;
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
        execute_in_turn(submission, queue, fence, &error);
        ash_submission_release(submission);
        issue(fence, &error);
    }
    return NULL;
}

static bool in_open_marker_group(const ashlar_fence *fence)
{
    return fence->state == ASH_FENCE_ISSUED && fence->marks.count > 0 &&
           ash_marks_last(&fence->marks)->marker;
}

/* Under the lock. A fence to wait for before the queue takes more, or NULL. */
static ashlar_fence *retire(ashlar_queue *queue, const ashlar_fence *gate)
{
    ashlar_fence *oldest = TAILQ_FIRST(&queue->sequence.open);
    while (oldest && !in_open_marker_group(oldest) && !ash_fence_advance(oldest))
        oldest = TAILQ_FIRST(&queue->sequence.open);
    if (!oldest || queue->sequence.open_count <= MAX_OPEN || oldest->stalled ||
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
static ashlar_status enter_queue(ash_submission *submission, ashlar_queue *queue,
                                 ashlar_fence *fence, bool *now)
{
    if (++queue->submitted % RETIRE_EVERY == 0)
        hold_back(queue, fence->gate);
    if (queue->scheduler->closing)
        return ASH_FAIL(ASHLAR_ERROR_CANCELLED, "the context is being released");
    ASH_TRY(ash_submission_follow(submission, fence));
    if (!submission->job->blocks && !queue->sequence.unissued && can_run(fence)) {
        ash_fence_inherit(fence);
        *now = fence->error.status == ASHLAR_OK && ash_submission_try_lock(submission);
    }
    if (!*now) {
        if (!queue->has_worker) {
            ASH_TRY(ash_thread_start(&queue->worker, serve, queue));
            queue->has_worker = true;
        }
        fence->held = submission;
        pthread_cond_signal(&queue->sequence.work);
    }
    ash_submission_claim(submission, fence);
    ash_sequence_add(fence);
    return ASHLAR_OK;
}

ashlar_status ash_submission_queue(ash_submission *submission, ashlar_queue *queue,
                                   ashlar_fence *fence)
{
    bool now = false;
    fence->sequence = &queue->sequence;
    fence->timed = queue->timing;
    pthread_mutex_lock(&queue->scheduler->lock);
    ashlar_status status = enter_queue(submission, queue, fence, &now);
    pthread_mutex_unlock(&queue->scheduler->lock);
    if (status != ASHLAR_OK)
        ash_submission_release(submission);
    if (!now)
        return status;
    ash_error error = {0};
    execute(submission, queue, fence, &error);
    ash_submission_release(submission);
    status = ash_error_raise(&error);
    if (status != ASHLAR_OK)
        fence->reported = true;
    issue(fence, &error);
    return status;
}

ashlar_status ash_submission_run(const ash_submission *submission, ashlar_fence *fence)
{
    pthread_mutex_lock(&fence->scheduler->lock);
    ashlar_status status = ash_submission_follow(submission, fence);
    if (status == ASHLAR_OK)
        ash_submission_claim(submission, fence);
    pthread_mutex_unlock(&fence->scheduler->lock);
    ASH_TRY(status);
    ash_error error = {0};
    execute_in_turn(submission, fence->scheduler->own_queue, fence, &error);
    issue(fence, &error);
    ash_fence_await(fence, ASH_NEVER, false);
    return ash_fence_report(fence);
}
