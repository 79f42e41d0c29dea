/* The claims that submissions have on resources, and the order that follows from them. */
#include "lib/schedule/claim.h"

#include "lib/device/process.h"

#include <stdlib.h>
#include <string.h>

static ashlar_status add_claim(ash_submission *submission, const ash_use *use)
{
    if (use->resource->transient)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "\"%s\" is transient, so it has cells only within a chain of launches",
                        use->resource->name);
    if (use->access != ASHLAR_READ && use->resource->read_only)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "\"%s\" is read-only", use->resource->name);
    ash_claim *claim = submission->claims;
    const ash_claim *end = submission->claims + submission->claim_count;
    while (claim < end && (uintptr_t)claim->resource < (uintptr_t)use->resource)
        claim++;
    if (claim == end || claim->resource != use->resource) {
        memmove(claim + 1, claim, (size_t)(end - claim) * sizeof *claim);
        *claim = (ash_claim){use->resource};
        ash_resource_retain(use->resource);
        submission->claim_count++;
    }
    claim->reads |= use->access != ASHLAR_WRITE;
    claim->writes |= use->access != ASHLAR_READ;
    return ASHLAR_OK;
}

ashlar_status ash_submission_create(ash_job *job, ash_submission **submission)
{
    bool forked = ash_process_is_forked();
    ash_submission *made =
        forked ? NULL : malloc(sizeof *made + job->use_count * sizeof *made->claims);
    if (!made) {
        if (job->destroy)
            job->destroy(job);
        return forked ? ASH_FAIL_FORKED() : ASH_FAIL_MEMORY();
    }
    *made = (ash_submission){.references = 1, .job = job};
    ashlar_status status = ASHLAR_OK;
    for (size_t i = 0; i < job->use_count && status == ASHLAR_OK; i++)
        status = add_claim(made, &job->uses[i]);
    if (status == ASHLAR_OK)
        *submission = made;
    else
        ash_submission_release(made);
    return status;
}

static ashlar_status do_nothing(const ash_job *job, ash_run *run)
{
    (void)job;
    (void)run;
    return ASHLAR_OK;
}

static void free_job(ash_job *job)
{
    free(job);
}

ashlar_status ash_submission_create_empty(ashlar_context *context, ash_submission **submission)
{
    ash_job *job = malloc(sizeof *job);
    if (!job)
        return ASH_FAIL_MEMORY();
    *job = (ash_job){.context = context, .run = do_nothing, .destroy = free_job};
    return ash_submission_create(job, submission);
}

void ash_submission_release(ash_submission *submission)
{
    if (--submission->references > 0)
        return;
    if (submission->job->destroy)
        submission->job->destroy(submission->job);
    for (size_t i = 0; i < submission->claim_count; i++)
        ash_resource_release(submission->claims[i].resource);
    free(submission);
}

void ash_submission_lock(const ash_submission *submission)
{
    for (size_t i = 0; i < submission->claim_count; i++)
        pthread_mutex_lock(&submission->claims[i].resource->lock);
}

static void unlock_first(const ash_submission *submission, size_t count)
{
    while (count > 0)
        pthread_mutex_unlock(&submission->claims[--count].resource->lock);
}

bool ash_submission_try_lock(const ash_submission *submission)
{
    for (size_t i = 0; i < submission->claim_count; i++)
        if (pthread_mutex_trylock(&submission->claims[i].resource->lock) != 0) {
            unlock_first(submission, i);
            return false;
        }
    return true;
}

void ash_submission_unlock(const ash_submission *submission)
{
    unlock_first(submission, submission->claim_count);
}

static ashlar_status reserve_reader(ash_resource *resource)
{
    if (resource->reader_count < resource->reader_capacity)
        return ASHLAR_OK;
    size_t capacity = 2 * resource->reader_capacity + 4;
    ashlar_fence **readers = realloc(resource->readers, capacity * sizeof(ashlar_fence *));
    if (!readers)
        return ASH_FAIL_MEMORY();
    resource->readers = readers;
    resource->reader_capacity = capacity;
    return ASHLAR_OK;
}

/* A queue keeps its own order, so within one only a failure needs a tie. */
static ashlar_status follow(ashlar_fence *fence, ashlar_fence *earlier, bool reads_from)
{
    bool ended = earlier->state == ASH_FENCE_ENDED;
    if (reads_from && !earlier->reported && (!ended || earlier->error.status != ASHLAR_OK))
        return ash_fence_depend(fence, earlier, ASH_TIE_INPUT);
    if (ended || (fence->sequence && fence->sequence == earlier->sequence))
        return ASHLAR_OK;
    return ash_fence_depend(fence, earlier, ASH_TIE_ORDER);
}

ashlar_status ash_submission_check(const ash_submission *submission)
{
    for (size_t i = 0; i < submission->claim_count && !submission->job->while_mapped; i++)
        if (submission->claims[i].resource->mapped)
            return ASH_FAIL(
                ASHLAR_ERROR_STATE, "\"%s\" is %s first", submission->claims[i].resource->name,
                submission->claims[i].resource->handed_over ? "handed over; take it back"
                                                            : "mapped; unmap it");
    return ASHLAR_OK;
}

ashlar_status ash_submission_follow(const ash_submission *submission, ashlar_fence *fence)
{
    ASH_TRY(ash_submission_check(submission));
    for (const ash_claim *claim = submission->claims;
         claim < submission->claims + submission->claim_count; claim++) {
        ash_resource *resource = claim->resource;
        if (resource->writer)
            ASH_TRY(follow(fence, resource->writer, claim->reads));
        if (!claim->writes)
            ASH_TRY(reserve_reader(resource));
        for (size_t i = 0; claim->writes && i < resource->reader_count; i++)
            ASH_TRY(follow(fence, resource->readers[i], false));
    }
    return ASHLAR_OK;
}

/* The latest reader of a queue stands for its earlier ones. */
static void add_reader(ash_resource *resource, ashlar_fence *fence)
{
    size_t kept = 0;
    for (size_t i = 0; i < resource->reader_count; i++) {
        ashlar_fence *reader = resource->readers[i];
        if (reader->state == ASH_FENCE_ENDED ||
            (fence->sequence && fence->sequence == reader->sequence))
            ash_fence_drop(reader);
        else
            resource->readers[kept++] = reader;
    }
    resource->readers[kept] = ash_fence_retain(fence);
    resource->reader_count = kept + 1;
}

void ash_submission_claim(const ash_submission *submission, ashlar_fence *fence)
{
    for (size_t i = 0; i < submission->claim_count; i++) {
        ash_resource *resource = submission->claims[i].resource;
        if (submission->claims[i].writes) {
            ash_resource_forget_users(resource);
            resource->writer = ash_fence_retain(fence);
        } else {
            add_reader(resource, fence);
        }
    }
}
