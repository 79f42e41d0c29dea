/* Command lists. */
#include "lib/schedule/list.h"

#include "lib/schedule/async.h"
#include "lib/schedule/dispatch.h"

#include <ashlar/list.h>

#include <stdlib.h>
#include <string.h>

typedef struct step {
    STAILQ_ENTRY(step) link;
    ash_submission *submission;
    ashlar_queue *queue; /* NULL for that of the run */
    char name[ASHLAR_MAX_NAME + 1];
    ashlar_fence **waits;
    size_t wait_count;
    struct step **after;
    size_t after_count;
    ashlar_fence *fence; /* of the latest run */
    ashlar_fence *draft; /* of the run that is being submitted */
} step;

struct ashlar_list {
    ash_owned owned;
    ashlar_context *context;
    pthread_mutex_t lock;
    STAILQ_HEAD(, step) steps;
};

static void free_step(step *doomed)
{
    ash_submission_release(doomed->submission);
    ashlar_queue_release(doomed->queue);
    for (size_t i = 0; i < doomed->wait_count; i++)
        ash_fence_drop(doomed->waits[i]);
    ash_fence_drop(doomed->fence);
    free(doomed->waits);
    free(doomed->after);
    free(doomed);
}

static void destroy(ash_owned *owned)
{
    ashlar_list *list = (ashlar_list *)owned;
    for (step *doomed = STAILQ_FIRST(&list->steps), *next = NULL; doomed; doomed = next) {
        next = STAILQ_NEXT(doomed, link);
        free_step(doomed);
    }
    pthread_mutex_destroy(&list->lock);
    free(list);
}

ashlar_status ashlar_list_create(ashlar_context *context, ashlar_list **list)
{
    ASH_NEED(list);
    *list = NULL;
    ASH_NEED(context);
    ashlar_list *made = malloc(sizeof *made);
    if (!made)
        return ASH_FAIL_MEMORY();
    *made = (ashlar_list){.context = context};
    STAILQ_INIT(&made->steps);
    pthread_mutex_init(&made->lock, NULL);
    ash_own(context, &made->owned, destroy);
    *list = made;
    return ASHLAR_OK;
}

void ashlar_list_release(ashlar_list *list)
{
    if (!list)
        return;
    ash_disown(list->context, &list->owned);
    destroy(&list->owned);
}

static step *find(const ashlar_list *list, const char *name, size_t length)
{
    for (step *each = STAILQ_FIRST(&list->steps); each && length > 0;
         each = STAILQ_NEXT(each, link))
        if (strlen(each->name) == length && memcmp(each->name, name, length) == 0)
            return each;
    return NULL;
}

static ashlar_status need(const ashlar_list *list, const char *name, size_t length, step **found)
{
    *found = find(list, name, length);
    if (!*found)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the list has no step \"%.*s\"",
                        (int)strnlen(name, length > 200 ? 200 : length), name);
    return ASHLAR_OK;
}

static ashlar_status read_name(const ashlar_list *list, const char *name, step *made)
{
    size_t length = strlen(name);
    if (length == 0 || length > ASHLAR_MAX_NAME || strchr(name, ',') || name[0] == ' ' ||
        name[length - 1] == ' ')
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the step name \"%.200s\" must have 1 to %d bytes, no comma, and no blank "
                        "at either end",
                        name, ASHLAR_MAX_NAME);
    if (find(list, name, length))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the list already has a step \"%s\"", name);
    memcpy(made->name, name, length + 1);
    return ASHLAR_OK;
}

static ashlar_status read_after(const ashlar_list *list, const char *names, step *made)
{
    made->after = calloc(strlen(names) / 2 + 1, sizeof(step *));
    if (!made->after)
        return ASH_FAIL_MEMORY();
    for (;; names++) {
        names += strspn(names, " ");
        size_t item_length = strcspn(names, ",");
        size_t length = item_length;
        while (length > 0 && names[length - 1] == ' ')
            length--;
        step *earlier = NULL;
        ASH_TRY(need(list, names, length, &earlier));
        made->after[made->after_count++] = earlier;
        names += item_length;
        if (!*names)
            return ASHLAR_OK;
    }
}

static ashlar_status add_step(ashlar_list *list, const ashlar_async *async, step *made)
{
    if (list->context != made->submission->job->context)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the list belongs to another context");
    if (async->name)
        ASH_TRY(read_name(list, async->name, made));
    if (async->after && *async->after)
        ASH_TRY(read_after(list, async->after, made));
    made->waits = calloc(async->wait_count + 1, sizeof(ashlar_fence *));
    if (!made->waits)
        return ASH_FAIL_MEMORY();
    for (; made->wait_count < async->wait_count; made->wait_count++)
        made->waits[made->wait_count] = ash_fence_retain(async->wait[made->wait_count]);
    made->queue = async->queue;
    if (made->queue)
        ash_queue_retain(made->queue);
    STAILQ_INSERT_TAIL(&list->steps, made, link);
    return ASHLAR_OK;
}

ashlar_status ash_list_record(ash_submission *submission, const ashlar_async *async)
{
    step *made = calloc(1, sizeof *made);
    if (!made) {
        ash_submission_release(submission);
        return ASH_FAIL_MEMORY();
    }
    made->submission = submission;
    pthread_mutex_lock(&async->list->lock);
    ashlar_status status = add_step(async->list, async, made);
    pthread_mutex_unlock(&async->list->lock);
    if (status != ASHLAR_OK)
        free_step(made);
    return status;
}

static ashlar_status queue_step(step *own, const ashlar_async *async, ashlar_fence *gate)
{
    ASH_TRY(ash_async_begin(own->submission->job->context, async, &own->draft));
    own->draft->gate = gate;
    ASH_TRY(ash_fence_depend(own->draft, gate, ASH_TIE_WAIT));
    for (size_t i = 0; i < own->wait_count; i++)
        ASH_TRY(ash_fence_depend(own->draft, own->waits[i], ASH_TIE_WAIT));
    for (size_t i = 0; i < own->after_count; i++)
        ASH_TRY(ash_fence_depend(own->draft, own->after[i]->draft, ASH_TIE_WAIT));
    own->submission->references++;
    return ash_submission_queue(own->submission, own->queue ? own->queue : async->queue,
                                own->draft);
}

static ashlar_status queue_steps(ashlar_list *list, const ashlar_async *async, ashlar_fence *gate,
                                 ashlar_fence **whole)
{
    for (const step *each = STAILQ_FIRST(&list->steps); each; each = STAILQ_NEXT(each, link))
        ASH_TRY(ash_submission_check(each->submission));
    ASH_TRY(ash_async_begin(list->context, async, whole));
    (*whole)->gate = gate;
    for (step *each = STAILQ_FIRST(&list->steps); each; each = STAILQ_NEXT(each, link)) {
        ASH_TRY(queue_step(each, async, gate));
        ASH_TRY(ash_fence_depend(*whole, each->draft, ASH_TIE_PART));
    }
    ash_submission *submission = NULL;
    ASH_TRY(ash_submission_create_empty(list->context, &submission));
    return ash_submission_queue(submission, async->queue, *whole);
}

/* Steps wait behind a gate until all are queued, so that a run that is refused does nothing. */
static ashlar_status begin_run(ashlar_list *list, const ashlar_async *async, ashlar_fence **whole)
{
    ashlar_fence *gate = NULL;
    ASH_TRY(ashlar_fence_create(list->context, &gate));
    pthread_mutex_lock(&list->lock);
    ashlar_status status = queue_steps(list, async, gate, whole);
    for (step *each = STAILQ_FIRST(&list->steps); each && each->draft;
         each = STAILQ_NEXT(each, link)) {
        ashlar_fence *unwanted = each->draft;
        if (status == ASHLAR_OK) {
            unwanted = each->fence;
            each->fence = each->draft;
        } else {
            unwanted->reported = true;
        }
        each->draft = NULL;
        ash_fence_drop(unwanted);
    }
    pthread_mutex_unlock(&list->lock);
    if (status == ASHLAR_OK)
        status = ashlar_fence_signal(gate, ASHLAR_OK);
    ashlar_fence_release(gate);
    return status;
}

ashlar_status ashlar_list_run(ashlar_list *list, const ashlar_async *async)
{
    ASH_NEED(list);
    ashlar_async ours;
    ASH_TRY(ash_async_read(list->context, async, &ours));
    if (ours.list)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "a list's run cannot be a step of a list");
    ASH_TRY(ash_queue_resolve(list->context, &ours.queue));
    ashlar_fence *whole = NULL;
    ashlar_status status = begin_run(list, &ours, &whole);
    if (status == ASHLAR_OK && !async)
        status = ashlar_fence_wait(&whole, 1, NULL);
    ash_async_end(&ours, status == ASHLAR_OK ? whole : NULL);
    ash_fence_drop(whole);
    return status;
}

ashlar_status ashlar_list_get_fence(ashlar_list *list, const char *name, ashlar_fence **fence)
{
    ASH_NEED(fence);
    *fence = NULL;
    ASH_NEED(list);
    ASH_NEED(name);
    step *found = NULL;
    pthread_mutex_lock(&list->lock);
    ashlar_status status = need(list, name, strlen(name), &found);
    if (found && !found->fence)
        status = ASH_FAIL(ASHLAR_ERROR_STATE, "the step \"%s\" has not been run yet", name);
    if (status == ASHLAR_OK)
        ash_async_end(&(ashlar_async){.fence = fence}, found->fence);
    pthread_mutex_unlock(&list->lock);
    return status;
}

ashlar_status ashlar_list_get_result(ashlar_list *list, const char *name, ashlar_array **array)
{
    ASH_NEED(array);
    *array = NULL;
    ASH_NEED(list);
    ASH_NEED(name);
    step *found = NULL;
    pthread_mutex_lock(&list->lock);
    ashlar_status status = need(list, name, strlen(name), &found);
    pthread_mutex_unlock(&list->lock);
    ASH_TRY(status);
    const ash_job *job = found->submission->job;
    if (!job->result)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the step \"%s\" writes no array", name);
    return job->result(job, array);
}
