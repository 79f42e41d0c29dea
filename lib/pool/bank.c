/* The bank: a context's pools, their lock, and the way back of freed blocks. */
#include "lib/pool/bank.h"

#include "lib/pool/arena.h"
#include "lib/pool/wrap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define NAP_NS 200000
/* A fence may wait for a signal from the very thread that allocates, so that wait ends: in 1 s. */
#define NAPS_FOR_FENCES 5000

ash_barrier *ash_barrier_create(ash_device *device)
{
    ash_barrier *barrier = calloc(1, sizeof *barrier);
    if (barrier && ash_device_mark_all(device, &barrier->marks, &barrier->count) == ASHLAR_OK) {
        barrier->references = 1;
        return barrier;
    }
    free(barrier);
    return NULL;
}

static bool settle(ash_lease *lease, bool wait)
{
    if (lease->needs_barrier && !lease->barrier &&
        !(lease->barrier = ash_barrier_create(lease->block.device)))
        return false;
    return ash_marks_settle(lease->history.marks, ASH_HISTORY_MARKS, wait) &&
           (!lease->barrier ||
            ash_marks_settle(lease->barrier->marks, lease->barrier->count, wait)) &&
           (!lease->fence || ash_fence_done(lease->fence));
}

static void take_back(ash_bank *bank, ash_lease *lease)
{
    TAILQ_REMOVE(&bank->pending, lease, link);
    if (lease->barrier && --lease->barrier->references == 0) {
        free(lease->barrier->marks);
        free(lease->barrier);
    }
    ash_fence_drop(lease->fence);
    ash_wrapping_drop(&lease->wrapping);
    if (atomic_fetch_sub(&lease->pool->references, 1) == 1)
        atomic_store(&bank->has_mail, true);
    if (lease->arena) {
        lease->pool->stats.pending_bytes -= lease->block.bytes;
        ash_arena_give(lease);
    } else {
        free(lease);
    }
}

static void make_pending(ash_bank *bank, ash_lease *lease)
{
    lease->serial = ++bank->serial;
    TAILQ_INSERT_TAIL(&bank->pending, lease, link);
    if (lease->arena) {
        lease->pool->stats.live_blocks--;
        lease->pool->stats.live_bytes -= lease->block.bytes;
        lease->pool->stats.pending_bytes += lease->block.bytes;
    } else if (lease->block.buffer) {
        clReleaseMemObject(lease->block.buffer); /* the driver waits for its commands */
    }
}

static void destroy_pool(ashlar_pool *pool)
{
    ash_arenas_destroy(pool);
    ash_wrapping_drop(&pool->parent_wrapping);
    if (pool->parent)
        clReleaseMemObject(pool->parent);
    free(pool);
}

static ash_lease *next_mail(ash_bank *bank)
{
    pthread_mutex_lock(&bank->inbox_lock);
    ash_lease *lease = TAILQ_FIRST(&bank->inbox);
    if (lease)
        TAILQ_REMOVE(&bank->inbox, lease, link);
    pthread_mutex_unlock(&bank->inbox_lock);
    return lease;
}

static void read_mail(ash_bank *bank)
{
    while (atomic_exchange(&bank->has_mail, false)) {
        for (ash_lease *lease = NULL; (lease = next_mail(bank));) {
            make_pending(bank, lease);
            if (settle(lease, false))
                take_back(bank, lease);
        }
        for (ashlar_pool **link = &bank->pools; *link;) {
            ashlar_pool *pool = *link;
            if (atomic_load(&pool->references)) {
                link = &pool->next;
            } else {
                *link = pool->next;
                destroy_pool(pool);
            }
        }
    }
}

void ash_bank_lock(ash_bank *bank)
{
    pthread_mutex_lock(&bank->lock);
    /* Commands mostly end in order, so the oldest are the ones to poll in constant time. */
    for (ash_lease *lease = TAILQ_FIRST(&bank->pending), *next = NULL;
         lease && settle(lease, false); lease = next) {
        next = TAILQ_NEXT(lease, link);
        take_back(bank, lease);
    }
    read_mail(bank);
}

void ash_bank_unlock(ash_bank *bank)
{
    do {
        read_mail(bank);
        ash_hold *hold = bank->holds;
        bank->holds = NULL;
        pthread_mutex_unlock(&bank->lock);
        for (ash_hold *next = NULL; hold; hold = next) {
            next = hold->next;
            ash_resource_release(hold->owner);
            free(hold);
        }
    } while (atomic_load(&bank->has_mail) && pthread_mutex_trylock(&bank->lock) == 0);
}

void ash_bank_post(ash_bank *bank, ash_lease *lease)
{
    pthread_mutex_lock(&bank->inbox_lock);
    if (lease) {
        lease->owner = NULL;
        TAILQ_INSERT_TAIL(&bank->inbox, lease, link);
    }
    atomic_store(&bank->has_mail, true);
    pthread_mutex_unlock(&bank->inbox_lock);
    if (pthread_mutex_trylock(&bank->lock) == 0)
        ash_bank_unlock(bank);
}

void ash_pool_expect_blocks(ashlar_pool *pool)
{
    pool->bank->arrays_expected++;
}

void ash_pool_blocks_came(ashlar_pool *pool)
{
    pool->bank->arrays_come++;
}

void ash_bank_reap(ash_bank *bank)
{
    bank->arrays_seen = bank->arrays_come;
    for (ash_lease *lease = TAILQ_FIRST(&bank->pending), *next = NULL; lease; lease = next) {
        next = TAILQ_NEXT(lease, link);
        if (settle(lease, false))
            take_back(bank, lease);
    }
    read_mail(bank);
}

void ash_bank_tidy(ash_bank *bank)
{
    ash_bank_reap(bank);
    for (ashlar_pool *pool = bank->pools; pool; pool = pool->next)
        for (ash_arena *arena = pool->arenas; arena; arena = arena->next)
            ash_arena_clear_shelf(arena);
}

bool ash_bank_await(ash_bank *bank, uint64_t *serial, int *naps)
{
    bool expects = bank->arrays_seen != bank->arrays_expected && *naps < NAPS_FOR_FENCES;
    bool worthwhile = expects;
    for (const ash_lease *lease = TAILQ_FIRST(&bank->pending);
         lease && lease->serial <= *serial && !worthwhile; lease = TAILQ_NEXT(lease, link)) {
        bool sure_to_end = !lease->fence && (lease->barrier || !lease->needs_barrier);
        worthwhile = sure_to_end || *naps < NAPS_FOR_FENCES;
    }
    if (!worthwhile)
        return false;
    *naps += *naps < NAPS_FOR_FENCES;
    ash_bank_unlock(bank);
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    ash_bank_lock(bank);
    ash_bank_reap(bank);
    if (expects)
        *serial = bank->serial;
    return true;
}

void ash_pool_each(ashlar_pool *pool, void (*visit)(ash_lease *lease, void *user), void *user)
{
    for (ash_arena *arena = pool->arenas; arena; arena = arena->next)
        for (ash_slab *slab = TAILQ_FIRST(&arena->heap.slabs); slab; slab = TAILQ_NEXT(slab, link))
            for (ash_span *span = slab->first; span; span = span->after)
                if (span->holder)
                    visit(ash_lease_at(span), user);
}

static void report_leak(ash_lease *lease, void *user)
{
    ash_bank *bank = user;
    if (lease->serial)
        return;
    ash_log(bank->context, "block \"%s\" of %" PRIu64 " bytes in a %s pool was never freed",
            lease->name, lease->block.bytes, lease->pool->name);
    lease->barrier = ash_barrier_create(lease->block.device);
    make_pending(bank, lease);
}

static void destroy_bank(void *state)
{
    ash_bank *bank = state;
    read_mail(bank);
    for (ashlar_pool *pool = bank->pools; pool; pool = pool->next)
        ash_pool_each(pool, report_leak, bank);
    for (ash_lease *lease = TAILQ_FIRST(&bank->pending), *next = NULL; lease; lease = next) {
        next = TAILQ_NEXT(lease, link);
        lease->needs_barrier = false; /* there is no later chance to make one */
        (void)settle(lease, true);
        take_back(bank, lease);
    }
    for (ashlar_pool *pool = bank->pools, *next = NULL; pool; pool = next) {
        next = pool->next;
        destroy_pool(pool);
    }
    pthread_mutex_destroy(&bank->lock);
    pthread_mutex_destroy(&bank->inbox_lock);
    free(bank);
}

static ashlar_status create_bank(ashlar_context *context, void **state)
{
    ash_bank *bank = calloc(1, sizeof *bank);
    if (!bank)
        return ASH_FAIL_MEMORY();
    bank->context = context;
    pthread_mutex_init(&bank->lock, NULL);
    pthread_mutex_init(&bank->inbox_lock, NULL);
    TAILQ_INIT(&bank->pending);
    TAILQ_INIT(&bank->inbox);
    *state = bank;
    return ASHLAR_OK;
}

ashlar_status ash_bank_get(ashlar_context *context, ash_bank **bank)
{
    void *state = NULL;
    ASH_TRY(ash_context_service(context, ASH_SERVICE_POOLS, create_bank, destroy_bank, &state));
    *bank = state;
    return ASHLAR_OK;
}
