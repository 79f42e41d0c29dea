/* Reclaiming memory: from spares, frees, kept copies and compaction, or failing with the numbers.
 */
#include "lib/pool/reclaim.h"

#include "lib/base/number.h"
#include "lib/pool/arena.h"
#include "lib/pool/compact.h"
#include "lib/pool/kept.h"
#include "lib/pool/pool_set.h"

#include <inttypes.h>
#include <stdio.h>

/* Whether memory that `other` gives back could go to `arena`. */
static bool competes(const ash_arena *other, const ash_arena *arena)
{
    return other->pool == arena->pool || other->device == arena->device;
}

static bool trim_rivals(const ash_arena *arena)
{
    bool trimmed = false;
    for (ashlar_pool *pool = LIST_FIRST(&arena->pool->pool_set->pools); pool;
         pool = LIST_NEXT(pool, link))
        for (ash_arena *other = SLIST_FIRST(&pool->arenas); other; other = SLIST_NEXT(other, link))
            trimmed |= competes(other, arena) && ash_arena_trim(other);
    return trimmed;
}

static bool is_settled(const ash_lease *lease, ashlar_status status)
{
    return lease->span || (status != ASHLAR_OK && status != ASHLAR_ERROR_MEMORY);
}

static ashlar_status take_or_trim(ash_lease *lease)
{
    ashlar_status status = ash_arena_take(lease, true);
    if (!is_settled(lease, status) && trim_rivals(lease->arena))
        status = ash_arena_take(lease, true);
    return status;
}

/* What a device's budget holds, but for spares; or, with `live`, what blocks hold of that. */
static uint64_t held_bytes(const ash_pool_set *pool_set, const ash_device *device, bool live)
{
    uint64_t bytes = device->reserved_bytes;
    for (const ashlar_pool *pool = LIST_FIRST(&pool_set->pools); pool; pool = LIST_NEXT(pool, link))
        for (const ash_arena *arena = SLIST_FIRST(&pool->arenas); arena;
             arena = SLIST_NEXT(arena, link)) {
            if (arena->device != device || !arena->charged)
                continue;
            bytes -= arena->heap.spare_bytes;
            for (const ash_slab *slab = TAILQ_FIRST(&arena->heap.slabs); live && slab;
                 slab = TAILQ_NEXT(slab, link))
                bytes -= slab->bytes - slab->used_bytes;
        }
    return bytes;
}

static bool could_fit_if_compact(const ash_lease *lease)
{
    const ash_arena *arena = lease->arena;
    const ashlar_pool *pool = lease->pool;
    uint64_t bytes = lease->block.bytes;
    if (pool->stats.budget_bytes && pool->stats.live_bytes + bytes > pool->stats.budget_bytes)
        return false;
    if (pool->parent_bytes) {
        const ash_slab *parent = TAILQ_FIRST(&arena->heap.slabs);
        return !parent || parent->used_bytes + bytes <= parent->bytes;
    }
    return !arena->charged ||
           held_bytes(pool->pool_set, arena->device, true) + bytes <= arena->device->budget_bytes;
}

static ashlar_status refuse(const ash_lease *lease, ashlar_status status)
{
    const ashlar_pool *pool = lease->pool;
    const ash_device *device = lease->arena->device;
    int code = status == ASHLAR_OK ? 0 : ashlar_error_opencl_code();
    char limit[96] = "";
    if (pool->parent_bytes)
        snprintf(limit, sizeof limit, ", in a parent of %" PRIu64, pool->parent_bytes);
    else if (pool->stats.budget_bytes)
        snprintf(limit, sizeof limit, " of its budget of %" PRIu64, pool->stats.budget_bytes);
    ashlar_fail(ASHLAR_ERROR_MEMORY,
                "no room for %" PRIu64 " bytes for \"%s\": the %s pool has %" PRIu64
                " bytes live, %" PRIu64 " pending and %" PRIu64 " reserved%s; its largest free "
                "block is %" PRIu64 "; %s has %" PRIu64 " reserved of a budget of %" PRIu64 "%s%s",
                lease->block.bytes, lease->name, pool->name, pool->stats.live_bytes,
                pool->stats.pending_bytes, pool->stats.reserved_bytes, limit,
                ash_allocator_largest(&lease->arena->heap.allocator), device->info.name,
                (uint64_t)device->reserved_bytes, (uint64_t)device->budget_bytes,
                status == ASHLAR_OK ? "" : "; ", status == ASHLAR_OK ? "" : ashlar_error_message());
    ash_error_set_opencl_code(code);
    return ASHLAR_ERROR_MEMORY;
}

bool ash_reclaim_kept(ash_pool_set *pool_set, const ash_device *device)
{
    pthread_mutex_lock(&pool_set->kept_lock);
    ash_kept *kept = TAILQ_FIRST(&pool_set->kept);
    while (kept && device && kept->device != device)
        kept = TAILQ_NEXT(kept, link);
    ash_resource *copy = kept ? kept->copy : NULL;
    if (kept) {
        TAILQ_REMOVE(&pool_set->kept, kept, link);
        kept->copy = NULL;
    }
    pthread_mutex_unlock(&pool_set->kept_lock);
    ash_resource_release(copy);
    return copy != NULL;
}

/* Those that no launch is using. */
static uint64_t kept_bytes(ash_pool_set *pool_set, const ash_device *device)
{
    uint64_t bytes = 0;
    pthread_mutex_lock(&pool_set->kept_lock);
    for (const ash_kept *kept = TAILQ_FIRST(&pool_set->kept); kept; kept = TAILQ_NEXT(kept, link))
        bytes += kept->device == device && kept->copy->references == 1 ? kept->bytes : 0;
    pthread_mutex_unlock(&pool_set->kept_lock);
    return bytes;
}

/* Copies are in the "device" pool, whose own budget is for all devices. A copy's release may run
 * the user's code, so it needs no lock held. */
static bool drop_kept_for(const ash_arena *arena)
{
    ash_pool_set *pool_set = arena->pool->pool_set;
    bool shares_budget = arena->pool->builtin && arena->pool->stats.budget_bytes;
    ash_pool_set_unlock(pool_set);
    bool dropped = ash_reclaim_kept(pool_set, shares_budget ? NULL : arena->device);
    ash_pool_set_lock(pool_set);
    return dropped;
}

static ashlar_status take_after_frees(ash_lease *lease, ash_pool_wait *wait)
{
    ash_pool_set *pool_set = lease->pool->pool_set;
    ash_pool_set_reap(pool_set);
    ashlar_status status = take_or_trim(lease);
    wait->serial = pool_set->serial;
    while (!is_settled(lease, status) && ash_pool_set_await(pool_set, wait))
        status = take_or_trim(lease);
    return status;
}

static ashlar_status search(ash_lease *lease)
{
    ash_pool_set *pool_set = lease->pool->pool_set;
    ashlar_status status = ash_arena_take(lease, false);
    if (lease->span || status != ASHLAR_OK || lease->block.bytes > ash_arena_budget(lease->arena))
        return status;
    ash_pool_wait wait = ash_pool_set_begin_wait(pool_set);
    status = take_after_frees(lease, &wait);
    while (!is_settled(lease, status) && drop_kept_for(lease->arena))
        status = take_after_frees(lease, &wait);
    if (is_settled(lease, status) || !could_fit_if_compact(lease))
        return status;
    for (ashlar_pool *pool = LIST_FIRST(&pool_set->pools); pool; pool = LIST_NEXT(pool, link))
        for (ash_arena *other = SLIST_FIRST(&pool->arenas); other; other = SLIST_NEXT(other, link))
            if (competes(other, lease->arena) && (other == lease->arena || !other->heap.fixed))
                ash_compact(other, wait.progress_s);
    return take_or_trim(lease);
}

ashlar_status ash_reclaim_for(ash_lease *lease)
{
    ashlar_status status = search(lease);
    return is_settled(lease, status) ? status : refuse(lease, status);
}

void ash_reclaim_spares(ash_device *device)
{
    ash_pool_set *pool_set = NULL;
    if (ash_pool_set_get(device->context, &pool_set) != ASHLAR_OK)
        return;
    while (ash_reclaim_kept(pool_set, device))
        continue;
    ash_pool_set_lock(pool_set);
    ash_pool_set_reap(pool_set);
    for (ash_pool_wait wait = ash_pool_set_begin_wait(pool_set);
         ash_pool_set_await(pool_set, &wait);)
        continue;
    for (ashlar_pool *pool = LIST_FIRST(&pool_set->pools); pool; pool = LIST_NEXT(pool, link))
        for (ash_arena *arena = SLIST_FIRST(&pool->arenas); arena; arena = SLIST_NEXT(arena, link))
            if (arena->device == device)
                ash_arena_trim(arena);
    ash_pool_set_unlock(pool_set);
}

uint64_t ash_device_available_bytes(ash_device *device)
{
    uint64_t budget_bytes = device->budget_bytes;
    uint64_t bytes = device->reserved_bytes;
    ash_pool_set *pool_set = NULL;
    if (ash_pool_set_get(device->context, &pool_set) == ASHLAR_OK) {
        ash_pool_set_lock(pool_set);
        ash_pool_set_tidy(pool_set);
        bytes = held_bytes(pool_set, device, false);
        for (const ash_lease *lease = TAILQ_FIRST(&pool_set->pending); lease;
             lease = TAILQ_NEXT(lease, link))
            if (lease->arena && lease->arena->device == device && lease->arena->charged &&
                lease->span->slab->whole && !lease->fence)
                bytes -= lease->span->bytes;
        uint64_t kept = kept_bytes(pool_set, device);
        bytes -= ASH_MIN(kept, bytes);
        ash_pool_set_unlock(pool_set);
    }
    bytes += ash_slab_limit(budget_bytes); /* a small block may bring a slab with it */
    return budget_bytes - ASH_MIN(bytes, budget_bytes);
}
