/* Loans: while an array is mapped or handed over, its storage is another's and no job's.
 *
 * A loan begins and ends twice: for the caller at once, in its calls, and in the driver when
 * their jobs run. Jobs that only read can run in any order, so each carries its call's number.
 */
#include "lib/move/loan.h"

#include "lib/base/params.h"
#include "lib/move/device_copy.h"
#include "lib/move/segment_map.h"
#include "lib/move/transfer.h"
#include "lib/pool/command.h"
#include "lib/pool/external.h"

#include <stdlib.h>

typedef struct loan_job {
    ash_job job;
    ash_use use;
    uint64_t call; /* the number of the call that began this loan */
    const ash_borrower *borrower;
    ashlar_access access;
} loan_job;

static void count_copies(const ash_shard *shard, bool upward)
{
    for (int i = 0; i < shard->segment_count; i++)
        if (shard->mapped[i] && !shard->segments[i]->zero_copy)
            ash_block_count_moved(shard->segments[i], upward, shard->segments[i]->bytes);
}

/* Under the store's lock. It goes on after a failure, so that no segment stays mapped. */
static ashlar_status unmap_shards(ash_run *run, ash_store *store, ashlar_access access)
{
    ashlar_status status = ASHLAR_OK;
    store->map_open = 0;
    for (int i = 0; i < store->shard_count; i++) {
        const ash_shard *shard = &store->shards[i];
        if (access != ASHLAR_READ)
            count_copies(shard, true);
        ashlar_status unmapped =
            ash_segments_unmap(run, ASH_LANE_MAIN, shard, access, shard->mapped);
        status = unmapped == ASHLAR_OK ? status : unmapped;
    }
    return status;
}

/* Padding holds a sparse layout's background, and in the caller's memory it is the caller's. */
static bool may_discard(const ash_store *store)
{
    return !store->foreign && !(store->layout->plan.traits & ASHLAR_LAYOUT_SPARSE);
}

static ashlar_status map_shards(ash_run *run, const ash_store *store, ashlar_access access)
{
    access = access == ASHLAR_WRITE && !may_discard(store) ? ASHLAR_UPDATE : access;
    for (int i = 0; i < store->shard_count; i++) {
        const ash_shard *shard = &store->shards[i];
        if (ash_shard_detached(shard))
            continue;
        ASH_TRY(ash_segments_map(run, ASH_LANE_MAIN, shard, 0, shard->segment_count - 1, access,
                                 shard->mapped));
        if (access != ASHLAR_WRITE)
            count_copies(shard, false);
    }
    return ASHLAR_OK;
}

static cl_int enqueue_marker(const ash_slot *slot, void *user)
{
    (void)user;
    return clEnqueueMarkerWithWaitList(slot->queue, slot->wait_count, slot->waits, slot->event);
}

/* Only a wait for an event synchronises memory, so the loan gets one behind each buffer's commands.
 * Off the main lane, it does not wait for kernels on other arrays. */
static ashlar_status give_up_buffers(ash_run *run, const ash_store *store)
{
    if (store->external)
        return store->external->acquired
                   ? ash_external_toggle(run, store->external, store->shards->segments[0])
                   : ASHLAR_OK;
    for (ash_shard *shard = NULL; (shard = ash_next_holder(store, shard, NULL));)
        for (int i = 0; i < shard->segment_count && !ash_shard_detached(shard); i++)
            ASH_TRY(ash_enqueue(run,
                                &(ash_command){.call = "clEnqueueMarkerWithWaitList",
                                               .device = shard->device,
                                               .lane = ash_transfer_lane(store, ASH_DOWN),
                                               .uses = &(ash_block_use){shard->segments[i], true},
                                               .use_count = 1,
                                               .enqueue = enqueue_marker},
                                NULL));
    return ASHLAR_OK;
}

/* An import that stays released is lost to every later command, so it tries twice. */
static ashlar_status get_buffers_back(ash_run *run, const ash_store *store)
{
    ashlar_status status = ASHLAR_OK;
    for (int tries = 0; tries < 2 && store->external && !store->external->acquired; tries++)
        status = ash_external_toggle(run, store->external, store->shards->segments[0]);
    return status;
}

static ashlar_status open_loan(ash_run *run, ash_store *store, const loan_job *loan)
{
    bool reads_copies = loan->borrower->outside && loan->access != ASHLAR_WRITE;
    for (int i = 0; i < store->shard_count && reads_copies; i++)
        if (!ash_shard_detached(&store->shards[i]))
            ASH_TRY(ash_refresh_copies(run, store, &store->shards[i]));
    if (loan->access != ASHLAR_READ)
        ash_store_written(store);
    if (!loan->borrower->maps)
        return give_up_buffers(run, store);
    /* What is still open was for reading, as this is, and serves again. */
    return store->map_open ? ASHLAR_OK : map_shards(run, store, loan->access);
}

static ashlar_status run_begin(const ash_job *job, ash_run *run)
{
    const loan_job *loan = (const loan_job *)job;
    ash_store *store = (ash_store *)loan->use.resource;
    if (loan->call <= store->map_closed)
        return ASHLAR_OK;
    ashlar_status status = open_loan(run, store, loan);
    if (status == ASHLAR_OK)
        store->map_open = loan->call;
    else
        unmap_shards(run, store, loan->access);
    return status;
}

static ashlar_status close_loan(ash_run *run, void *user)
{
    const loan_job *loan = user;
    ash_store *store = (ash_store *)loan->use.resource;
    if (loan->call > store->map_closed)
        store->map_closed = loan->call;
    if (store->map_open > loan->call)
        return ASHLAR_OK;
    ashlar_status status = unmap_shards(run, store, loan->access);
    return status == ASHLAR_OK ? get_buffers_back(run, store) : status;
}

static ashlar_status run_end(const ash_job *job, ash_run *run)
{
    return close_loan(run, (void *)job);
}

/* For a loan whose last job did not run. Later commands must not find the storage mapped. */
static void close_now(loan_job *loan)
{
    ash_store *store = (ash_store *)loan->use.resource;
    pthread_mutex_lock(&store->resource.lock);
    if (loan->call > store->map_closed)
        ash_run_now(store->context, close_loan, loan);
    pthread_mutex_unlock(&store->resource.lock);
}

static loan_job describe(ash_store *store, uint64_t call, ashlar_access access)
{
    const ash_borrower *borrower = store->borrower;
    bool keeps_order = borrower->outside && access == ASHLAR_READ;
    return (loan_job){.job = {.context = store->context, .use_count = 1, .while_mapped = true},
                      .use = {&store->resource, keeps_order ? ASHLAR_UPDATE : access},
                      .call = call,
                      .borrower = borrower,
                      .access = access};
}

/* Nobody else holds the store, and its lock is gone. */
static void close_on_release(ash_store *store)
{
    loan_job loan = describe(store, store->map_open, store->map_access);
    if (store->map_open)
        ash_run_now(store->context, close_loan, &loan);
}

static void destroy_begin(ash_job *job)
{
    free(job);
}

static void destroy_end(ash_job *job)
{
    close_now((loan_job *)job);
    free(job);
}

static ashlar_status create_job(const ashlar_async *async, loan_job **loan)
{
    ashlar_async ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, async));
    if (ours.list)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a list cannot map, unmap, hand over or take back an array");
    *loan = malloc(sizeof **loan);
    return *loan ? ASHLAR_OK : ASH_FAIL_MEMORY();
}

ashlar_status ash_loan_begin(ashlar_array *array, const ash_borrower *borrower,
                             ashlar_access access, const ashlar_async *async)
{
    if (access != ASHLAR_UPDATE && access != ASHLAR_READ && access != ASHLAR_WRITE)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%d is no ashlar_access", (int)access);
    ASH_TRY(ash_part_check_held(&array->part));
    ash_store *store = array->part.store;
    if (store->backing)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "the cells of '%s' are in a store, not in memory; copy them", store->name);
    loan_job *loan = NULL;
    ASH_TRY(create_job(async, &loan));
    if (atomic_exchange(&store->resource.mapped, true)) {
        const ash_borrower *other = store->borrower; /* its thread may not have set this yet */
        free(loan);
        return ASH_FAIL(ASHLAR_ERROR_STATE, "'%s' is already %s", store->name,
                        other ? other->state : "in use");
    }
    access = access == ASHLAR_WRITE && !ash_part_is_whole(&array->part) ? ASHLAR_UPDATE : access;
    store->resource.handed_over = borrower->outside;
    store->borrower = borrower;
    store->map_access = access;
    store->unmap = close_on_release;
    loan_job draft = describe(store, ++store->map_calls, access);
    *loan = draft;
    loan->job.uses = &loan->use;
    loan->job.blocks = borrower->maps;
    loan->job.run = run_begin;
    loan->job.destroy = destroy_begin;
    ashlar_status status = ash_submit(&loan->job, async);
    if (status != ASHLAR_OK) {
        close_now(&draft);
        store->map_calls++;
        store->resource.mapped = false;
    }
    return status;
}

ashlar_status ash_loan_find(const ash_store *store, const ash_borrower *borrower, uint64_t *call)
{
    *call = store->map_calls;
    if (*call % 2 == 0)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "'%s' is not %s", store->name, borrower->state);
    const ash_borrower *found = store->borrower;
    if (found != borrower)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "'%s' is not %s, but %s", store->name, borrower->state,
                        found->state);
    return ASHLAR_OK;
}

ashlar_status ash_loan_end(ashlar_array *array, const ash_borrower *borrower,
                           const ashlar_async *async)
{
    ash_store *store = array->part.store;
    loan_job *loan = NULL;
    uint64_t call = 0;
    ASH_TRY(ash_loan_find(store, borrower, &call));
    ASH_TRY(create_job(async, &loan));
    if (!atomic_compare_exchange_strong(&store->map_calls, &call, call + 1)) {
        free(loan);
        return ASH_FAIL(ASHLAR_ERROR_STATE, "'%s' is not %s", store->name, borrower->state);
    }
    *loan = describe(store, call, store->map_access == ASHLAR_READ ? ASHLAR_READ : ASHLAR_UPDATE);
    loan->job.uses = &loan->use;
    loan->job.run = run_end;
    loan->job.destroy = destroy_end;
    ashlar_status status = ash_submit(&loan->job, async);
    store->resource.mapped = false;
    return status;
}
