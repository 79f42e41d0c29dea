/* The pool set: a context's pools, their lock, and the way back of freed blocks. */
#include "lib/pool/pool_set.h"

#include "lib/device/clock.h"
#include "lib/pool/arena.h"
#include "lib/pool/patience.h"
#include "lib/schedule/run.h"

#include <inttypes.h>
#include <stdlib.h>

#define NAP_S 200e-6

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

static void take_back(ash_pool_set *pool_set, ash_lease *lease)
{
    TAILQ_REMOVE(&pool_set->pending, lease, link);
    if (lease->barrier && --lease->barrier->references == 0) {
        free(lease->barrier->marks);
        free(lease->barrier);
    }
    ash_fence_drop(lease->fence);
    ash_wrapping_drop(&lease->wrapping);
    if (atomic_fetch_sub(&lease->pool->references, 1) == 1)
        atomic_store(&pool_set->has_mail, true);
    if (lease->arena) {
        lease->pool->stats.pending_bytes -= lease->block.bytes;
        ash_arena_give(lease);
    } else {
        free(lease);
    }
}

static void make_pending(ash_pool_set *pool_set, ash_lease *lease)
{
    lease->serial = ++pool_set->serial;
    TAILQ_INSERT_TAIL(&pool_set->pending, lease, link);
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

static ash_lease *next_mail(ash_pool_set *pool_set)
{
    pthread_mutex_lock(&pool_set->inbox_lock);
    ash_lease *lease = TAILQ_FIRST(&pool_set->inbox);
    if (lease)
        TAILQ_REMOVE(&pool_set->inbox, lease, link);
    pthread_mutex_unlock(&pool_set->inbox_lock);
    return lease;
}

static void read_mail(ash_pool_set *pool_set)
{
    while (atomic_exchange(&pool_set->has_mail, false)) {
        for (ash_lease *lease = NULL; (lease = next_mail(pool_set));) {
            make_pending(pool_set, lease);
            if (settle(lease, false))
                take_back(pool_set, lease);
        }
        for (ashlar_pool *pool = LIST_FIRST(&pool_set->pools), *next = NULL; pool; pool = next) {
            next = LIST_NEXT(pool, link);
            if (!atomic_load(&pool->references)) {
                LIST_REMOVE(pool, link);
                destroy_pool(pool);
            }
        }
    }
}

void ash_pool_set_lock(ash_pool_set *pool_set)
{
    pthread_mutex_lock(&pool_set->lock);
    /* Commands mostly end in order, so the oldest are the ones to poll in constant time. */
    for (ash_lease *lease = TAILQ_FIRST(&pool_set->pending), *next = NULL;
         lease && settle(lease, false); lease = next) {
        next = TAILQ_NEXT(lease, link);
        take_back(pool_set, lease);
    }
    read_mail(pool_set);
}

void ash_pool_set_unlock(ash_pool_set *pool_set)
{
    do {
        read_mail(pool_set);
        ash_hold *hold = SLIST_FIRST(&pool_set->holds);
        SLIST_INIT(&pool_set->holds);
        pthread_mutex_unlock(&pool_set->lock);
        for (ash_hold *next = NULL; hold; hold = next) {
            next = SLIST_NEXT(hold, link);
            ash_resource_release(hold->owner);
            free(hold);
        }
    } while (atomic_load(&pool_set->has_mail) && pthread_mutex_trylock(&pool_set->lock) == 0);
}

void ash_pool_set_post(ash_pool_set *pool_set, ash_lease *lease)
{
    pthread_mutex_lock(&pool_set->inbox_lock);
    if (lease) {
        lease->owner = NULL;
        TAILQ_INSERT_TAIL(&pool_set->inbox, lease, link);
    }
    atomic_store(&pool_set->has_mail, true);
    pthread_mutex_unlock(&pool_set->inbox_lock);
    if (pthread_mutex_trylock(&pool_set->lock) == 0)
        ash_pool_set_unlock(pool_set);
}

void ash_pool_set_reap(ash_pool_set *pool_set)
{
    pool_set->arrays_seen = pool_set->arrays_come;
    for (ash_lease *lease = TAILQ_FIRST(&pool_set->pending), *next = NULL; lease; lease = next) {
        next = TAILQ_NEXT(lease, link);
        if (settle(lease, false))
            take_back(pool_set, lease);
    }
    read_mail(pool_set);
}

void ash_pool_set_tidy(ash_pool_set *pool_set)
{
    ash_pool_set_reap(pool_set);
    for (ashlar_pool *pool = LIST_FIRST(&pool_set->pools); pool; pool = LIST_NEXT(pool, link))
        for (ash_arena *arena = SLIST_FIRST(&pool->arenas); arena; arena = SLIST_NEXT(arena, link))
            ash_arena_clear_free_list(arena);
}

ash_pool_wait ash_pool_set_begin_wait(const ash_pool_set *pool_set)
{
    return (ash_pool_wait){pool_set->serial, ash_now_s(), ash_now_s()};
}

static uint64_t oldest_pending(const ash_pool_set *pool_set)
{
    return TAILQ_EMPTY(&pool_set->pending) ? 0 : TAILQ_FIRST(&pool_set->pending)->serial;
}

bool ash_pool_set_await(ash_pool_set *pool_set, ash_pool_wait *wait)
{
    bool patient = ash_worth_awaiting_fence(wait->start_s);
    bool expects = patient && pool_set->arrays_seen != pool_set->arrays_expected;
    bool worthwhile = expects;
    for (const ash_lease *lease = TAILQ_FIRST(&pool_set->pending);
         lease && lease->serial <= wait->serial && !worthwhile; lease = TAILQ_NEXT(lease, link))
        worthwhile = patient || (!lease->fence && (lease->barrier || !lease->needs_barrier) &&
                                 ash_worth_awaiting_commands(pool_set->context, &lease->history,
                                                             wait->progress_s));
    if (!worthwhile)
        return false;
    uint64_t oldest = oldest_pending(pool_set);
    ash_pool_set_unlock(pool_set);
    ash_sleep_s(NAP_S);
    ash_pool_set_lock(pool_set);
    ash_pool_set_reap(pool_set);
    if (oldest_pending(pool_set) != oldest)
        wait->progress_s = ash_now_s();
    if (expects)
        wait->serial = pool_set->serial;
    return true;
}

void ash_pool_each(ashlar_pool *pool, void (*visit)(ash_lease *lease, void *user), void *user)
{
    for (ash_arena *arena = SLIST_FIRST(&pool->arenas); arena; arena = SLIST_NEXT(arena, link))
        for (ash_slab *slab = TAILQ_FIRST(&arena->heap.slabs); slab; slab = TAILQ_NEXT(slab, link))
            for (ash_span *span = slab->first; span; span = span->after)
                if (span->holder)
                    visit(ash_lease_at(span), user);
}

static void report_leak(ash_lease *lease, void *user)
{
    ash_pool_set *pool_set = user;
    if (lease->serial)
        return;
    ash_log(pool_set->context, "block \"%s\" of %" PRIu64 " bytes in a %s pool was never freed",
            lease->name, lease->block.bytes, lease->pool->name);
    lease->barrier = ash_barrier_create(lease->block.device);
    make_pending(pool_set, lease);
}

static void destroy_pool_set(void *state)
{
    ash_pool_set *pool_set = state;
    read_mail(pool_set);
    for (ashlar_pool *pool = LIST_FIRST(&pool_set->pools); pool; pool = LIST_NEXT(pool, link))
        ash_pool_each(pool, report_leak, pool_set);
    for (ash_lease *lease = TAILQ_FIRST(&pool_set->pending), *next = NULL; lease; lease = next) {
        next = TAILQ_NEXT(lease, link);
        lease->needs_barrier = false; /* there is no later chance to make one */
        (void)settle(lease, true);
        take_back(pool_set, lease);
    }
    for (ashlar_pool *pool = LIST_FIRST(&pool_set->pools), *next = NULL; pool; pool = next) {
        next = LIST_NEXT(pool, link);
        destroy_pool(pool);
    }
    pthread_mutex_destroy(&pool_set->lock);
    pthread_mutex_destroy(&pool_set->inbox_lock);
    pthread_mutex_destroy(&pool_set->kept_lock);
    pthread_mutex_destroy(&pool_set->turn);
    free(pool_set);
}

static ashlar_status create_pool_set(ashlar_context *context, void **state)
{
    ash_pool_set *pool_set = calloc(1, sizeof *pool_set);
    if (!pool_set)
        return ASH_FAIL_MEMORY();
    pool_set->context = context;
    pthread_mutex_init(&pool_set->lock, NULL);
    pthread_mutex_init(&pool_set->inbox_lock, NULL);
    pthread_mutex_init(&pool_set->kept_lock, NULL);
    pthread_mutex_init(&pool_set->turn, NULL);
    TAILQ_INIT(&pool_set->kept);
    TAILQ_INIT(&pool_set->pending);
    TAILQ_INIT(&pool_set->inbox);
    *state = pool_set;
    return ASHLAR_OK;
}

ashlar_status ash_pool_set_get(ashlar_context *context, ash_pool_set **pool_set)
{
    void *state = NULL;
    ASH_TRY(
        ash_context_service(context, ASH_SERVICE_POOLS, create_pool_set, destroy_pool_set, &state));
    *pool_set = state;
    return ASHLAR_OK;
}
