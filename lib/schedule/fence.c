/* How a fence goes from pending to issued to ended. No thread drives that last step: whoever
 * waits or polls ends the fences on the way to theirs. */
#include "lib/schedule/fence.h"

#include "lib/device/clock.h"
#include "lib/device/process.h"

#include <stdlib.h>
#include <string.h>

ashlar_status ash_fence_new(ash_scheduler *scheduler, ash_fence_kind kind, ashlar_fence **fence)
{
    ashlar_fence *made = malloc(sizeof *made);
    if (!made)
        return ASH_FAIL_MEMORY();
    *made = (ashlar_fence){.references = 1,
                           .scheduler = scheduler,
                           .kind = kind,
                           .dependencies = made->inline_dependencies,
                           .dependency_capacity = ASH_INLINE_DEPENDENCIES};
    ash_marks_init(&made->marks);
    scheduler->references++;
    *fence = made;
    return ASHLAR_OK;
}

ashlar_fence *ash_fence_retain(ashlar_fence *fence)
{
    if (fence)
        fence->references++;
    return fence;
}

void ash_fence_drop(ashlar_fence *fence)
{
    /* A chain of causes can be too long to recurse along. */
    while (fence && --fence->references == 0) {
        ashlar_fence *cause = fence->cause;
        for (size_t i = 0; i < fence->dependency_count; i++)
            ash_fence_drop(fence->dependencies[i].fence);
        if (fence->dependencies != fence->inline_dependencies)
            free(fence->dependencies);
        ash_marks_clear(&fence->marks);
        ash_error_clear(&fence->error);
        ash_scheduler_drop(fence->scheduler);
        free(fence);
        fence = cause;
    }
}

ashlar_status ash_fence_depend(ashlar_fence *fence, ashlar_fence *earlier, ash_tie tie)
{
    size_t count = fence->dependency_count;
    if (count == fence->dependency_capacity) {
        ash_dependency *grown = calloc(count, 2 * sizeof *grown);
        if (!grown)
            return ASH_FAIL_MEMORY();
        memcpy(grown, fence->dependencies, count * sizeof *grown);
        if (fence->dependencies != fence->inline_dependencies)
            free(fence->dependencies);
        fence->dependencies = grown;
        fence->dependency_capacity = 2 * count;
    }
    fence->dependencies[fence->dependency_count++] =
        (ash_dependency){ash_fence_retain(earlier), tie};
    return ASHLAR_OK;
}

void ash_fence_hand_out(ashlar_fence *fence)
{
    ash_fence_retain(fence);
    if (fence->handles++ == 0)
        LIST_INSERT_HEAD(&fence->scheduler->handles, fence, handle_link);
}

ashlar_status ash_fences_check(ashlar_fence *const *fences, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!fences || !fences[i])
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "fence %zu of the %zu to wait for is NULL", i,
                            count);
    return ash_process_check();
}

void ash_sequence_init(ash_sequence *sequence)
{
    *sequence = (ash_sequence){0};
    TAILQ_INIT(&sequence->open);
    TAILQ_INIT(&sequence->failures);
    ash_condition_init(&sequence->work);
}

void ash_sequence_destroy(ash_sequence *sequence)
{
    for (ashlar_fence *failure = NULL; (failure = ash_sequence_take_failure(sequence));)
        ash_fence_drop(failure);
    pthread_cond_destroy(&sequence->work);
}

void ash_sequence_add(ashlar_fence *fence)
{
    ash_sequence *sequence = fence->sequence;
    ash_fence_retain(fence);
    TAILQ_INSERT_TAIL(&sequence->open, fence, link);
    sequence->open_count++;
    if (!sequence->unissued)
        sequence->unissued = fence;
}

ashlar_fence *ash_sequence_take_failure(ash_sequence *sequence)
{
    ashlar_fence *oldest = TAILQ_FIRST(&sequence->failures);
    if (oldest)
        TAILQ_REMOVE(&sequence->failures, oldest, link);
    return oldest;
}

void ash_fence_inherit(ashlar_fence *fence)
{
    for (size_t i = 0; i < fence->dependency_count && fence->error.status == ASHLAR_OK; i++) {
        ashlar_fence *earlier = fence->dependencies[i].fence;
        ash_tie tie = fence->dependencies[i].tie;
        /* Another context's fence is safe to read only once it has ended. */
        if (tie == ASH_TIE_ORDER || (tie == ASH_TIE_WAIT && earlier->state != ASH_FENCE_ENDED) ||
            earlier->error.status == ASHLAR_OK)
            continue;
        fence->error = earlier->error;
        fence->error.message = earlier->error.message ? strdup(earlier->error.message) : NULL;
        fence->cause = ash_fence_retain(earlier);
    }
}

ashlar_status ash_fence_report(ashlar_fence *fence)
{
    if (fence->error.status == ASHLAR_OK)
        return ASHLAR_OK;
    for (ashlar_fence *each = fence; each && !atomic_exchange(&each->reported, true);
         each = each->cause)
        for (size_t i = 0; i < each->dependency_count; i++)
            if (each->dependencies[i].fence != each->cause)
                each->dependencies[i].fence->reported = true;
    return ash_error_raise(&fence->error);
}

void ash_fence_issue(ashlar_fence *fence)
{
    ash_sequence *sequence = fence->sequence;
    fence->state = ASH_FENCE_ISSUED;
    pthread_cond_broadcast(&fence->scheduler->changed);
    if (!sequence)
        return;
    sequence->unissued = TAILQ_NEXT(fence, link);
    if (sequence->unissued || fence->scheduler->closing)
        pthread_cond_signal(&sequence->work);
}

static void leave_sequence(ashlar_fence *fence)
{
    ash_sequence *sequence = fence->sequence;
    TAILQ_REMOVE(&sequence->open, fence, link);
    sequence->open_count--;
    while (!TAILQ_EMPTY(&sequence->failures) && TAILQ_FIRST(&sequence->failures)->reported)
        ash_fence_drop(ash_sequence_take_failure(sequence));
    if (fence->error.status != ASHLAR_OK && !fence->reported)
        TAILQ_INSERT_TAIL(&sequence->failures, fence, link);
    else
        ash_fence_drop(fence);
}

static void keep_failed_parts(ashlar_fence *fence)
{
    size_t kept = 0;
    for (size_t i = 0; i < fence->dependency_count; i++) {
        ash_dependency earlier = fence->dependencies[i];
        if (earlier.tie == ASH_TIE_PART && earlier.fence->error.status != ASHLAR_OK)
            fence->dependencies[kept++] = earlier;
        else
            ash_fence_drop(earlier.fence);
    }
    fence->dependency_count = kept;
}

void ash_fence_end(ashlar_fence *fence)
{
    ash_fence_inherit(fence);
    if (fence->error.status == ASHLAR_OK)
        ash_error_keep(&fence->error, ash_marks_status(&fence->marks));
    keep_failed_parts(fence);
    if (atomic_exchange(&fence->state, ASH_FENCE_ENDED) == ASH_FENCE_PENDING)
        pthread_cond_broadcast(&fence->scheduler->changed);
    if (fence->sequence)
        leave_sequence(fence);
}

/* A fence that has to end before an issued one can, or NULL. */
static ashlar_fence *predecessor(ashlar_fence *fence)
{
    if (fence->sequence && TAILQ_FIRST(&fence->sequence->open) != fence)
        return TAILQ_FIRST(&fence->sequence->open);
    for (; fence->dependencies_ended < fence->dependency_count; fence->dependencies_ended++) {
        const ash_dependency *next = &fence->dependencies[fence->dependencies_ended];
        if (next->tie != ASH_TIE_WAIT && next->fence->state != ASH_FENCE_ENDED)
            return next->fence;
    }
    return NULL;
}

static bool commands_ended(ashlar_fence *fence)
{
    if (ash_marks_poll(&fence->marks))
        return true;
    if (fence->kind != ASH_FENCE_EVENT || ash_now_s() < fence->scheduler->give_up_s)
        return false;
    ash_error_keep(&fence->error, ASH_FAIL(ASHLAR_ERROR_CANCELLED,
                                           "the context was released before the cl_event ended"));
    return true;
}

ashlar_fence *ash_fence_advance(ashlar_fence *fence)
{
    for (bool arrived = fence->state == ASH_FENCE_ENDED; !arrived;) {
        if (fence->state == ASH_FENCE_PENDING)
            return fence;
        ashlar_fence *oldest = fence;
        for (ashlar_fence *earlier = fence; earlier; earlier = predecessor(earlier))
            oldest = earlier;
        if (!commands_ended(oldest))
            return oldest;
        arrived = oldest == fence;
        ash_fence_end(oldest); /* which may free it */
    }
    return NULL;
}

/* Gives a reference to the issued fence that is in the way, or NULL if there is none. */
static ashlar_fence *await_issue(ashlar_fence *fence, double deadline_s)
{
    ash_scheduler *scheduler = fence->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    while (fence->state == ASH_FENCE_PENDING && ash_now_s() < deadline_s)
        ash_condition_wait(&scheduler->changed, &scheduler->lock, deadline_s);
    ashlar_fence *obstacle =
        fence->state == ASH_FENCE_PENDING ? NULL : ash_fence_retain(ash_fence_advance(fence));
    pthread_mutex_unlock(&scheduler->lock);
    return obstacle;
}

bool ash_fence_await(ashlar_fence *fence, double deadline_s, bool sleep)
{
    /* The driver's wait has no time-out, and the caller's event may never end. */
    bool polls = sleep || deadline_s < ASH_NEVER || fence->kind == ASH_FENCE_EVENT;
    double start_s = polls ? ash_now_s() : 0;
    for (bool late = false; fence->state != ASH_FENCE_ENDED && !late;) {
        if (!polls && fence->state != ASH_FENCE_PENDING)
            ash_marks_wait(&fence->marks);
        ashlar_fence *obstacle = await_issue(fence, deadline_s);
        late = polls && ash_now_s() >= deadline_s;
        if (obstacle && !polls) {
            ash_marks_wait(&fence->marks);
            ash_marks_wait(&obstacle->marks);
        } else if (obstacle && !late) {
            ash_sleep_s(ash_pause_s(start_s));
        }
        ash_fence_drop(obstacle);
    }
    if (fence->state != ASH_FENCE_ENDED)
        return false;
    if (fence->kind == ASH_FENCE_JOB || fence->error.status == ASHLAR_OK)
        ash_marks_wait(&fence->marks); /* returns at once, and synchronises memory */
    return true;
}

bool ash_fence_done(ashlar_fence *fence)
{
    return !fence || ash_fence_await(fence, 0, true);
}
