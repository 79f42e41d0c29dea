/* Taking blocks from pools and giving them back, for arrays and for the caller's OpenCL code. */
#include "lib/pool/allocate.h"

#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/device/process.h"
#include "lib/pool/arena.h"
#include "lib/pool/pool.h"
#include "lib/pool/pool_set.h"
#include "lib/pool/reclaim.h"
#include "lib/pool/turn.h"
#include "lib/pool/wrap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static ashlar_status allocate(ash_lease *lease, const ash_block_request *request)
{
    ashlar_pool *pool = lease->pool;
    uint64_t limit_bytes = request->detached ? ASH_MIN(ASH_MAX_SIZE, SIZE_MAX / 2)
                                             : request->device->info.max_alloc_bytes;
    if (request->bytes > limit_bytes)
        return ASH_FAIL(ASHLAR_ERROR_MEMORY,
                        "a block of %" PRIu64 " bytes passes the allocation limit of %" PRIu64,
                        request->bytes, limit_bytes);
    if (pool->parent)
        ASH_TRY(ash_check_buffer_context(pool->parent, request->device));
    ASH_TRY(ash_arena_get(pool, request->device, request->detached, &lease->arena));
    ASH_TRY(ash_reclaim_for(lease));
    pool->stats.live_blocks++;
    pool->stats.live_bytes += request->bytes;
    return ASHLAR_OK;
}

typedef struct taking {
    ash_lease *lease;
    const ash_block_request *request;
} taking;

static ashlar_status take(void *user, bool alone)
{
    (void)alone;
    ash_lease *lease = ((taking *)user)->lease;
    const ash_block_request *request = ((taking *)user)->request;
    ash_pool_set *pool_set = lease->pool->pool_set;
    ash_pool_set_lock(pool_set);
    ashlar_status status = request->host || request->buffer ? ash_wrap_block(lease, request)
                                                            : allocate(lease, request);
    if (status == ASHLAR_OK) {
        ash_pool_retain(lease->pool);
        lease->block.serial = ++pool_set->blocks_made;
    }
    ash_pool_set_unlock(pool_set);
    return status;
}

static ashlar_status create(const ash_block_request *request, ashlar_pool *pool, bool raw,
                            ashlar_block **block)
{
    ASH_TRY(ash_process_check());
    if (request->bytes == 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a block needs at least 1 byte");
    ash_lease *lease = calloc(1, sizeof *lease);
    if (!lease)
        return ASH_FAIL_MEMORY();
    const char *name = request->name ? request->name : "block";
    memcpy(lease->name, name, strnlen(name, ASHLAR_MAX_NAME));
    lease->block.bytes = request->bytes;
    lease->block.device = request->device;
    lease->pool = pool;
    lease->owner = request->owner;
    lease->raw = raw;
    atomic_init(&lease->exported, raw);
    /* Streams borrow none of the host's memory, and wait for those who hold staging chunks. */
    bool may_wait = !request->detached && request->bytes <= request->device->budget_bytes;
    taking wanted = {lease, request};
    ashlar_status status =
        may_wait ? ash_turn_allocate(pool->pool_set->context, take, &wanted) : take(&wanted, true);
    if (status == ASHLAR_OK)
        *block = &lease->block;
    else
        free(lease);
    return status;
}

ashlar_status ash_block_create(const ash_block_request *request, ashlar_block **block)
{
    ashlar_pool *pool = request->pool;
    if (!pool)
        ASH_TRY(ashlar_pool_named(request->device->context, "device", &pool));
    return create(request, pool, false, block);
}

void ash_block_release(ashlar_block *block)
{
    ash_lease *lease = ash_lease_of(block);
    ash_mark_release(block->unmapping);
    block->unmapping = NULL;
    /* The pool set tries again if this fails. */
    lease->needs_barrier = lease->arena && atomic_load(&lease->exported);
    if (lease->needs_barrier && !lease->barrier)
        lease->barrier = ash_barrier_create(block->device);
    ash_pool_set_post(lease->pool->pool_set, lease);
}

bool ash_block_idle(ashlar_block *block)
{
    ash_lease *lease = ash_lease_of(block);
    if (atomic_load(&lease->exported) && !lease->barrier)
        lease->barrier = ash_barrier_create(block->device);
    return ash_marks_settle(lease->history.marks, ASH_HISTORY_MARKS, false) &&
           (!lease->barrier ||
            ash_marks_settle(lease->barrier->marks, lease->barrier->count, false));
}

void ash_block_export(ashlar_block *block)
{
    atomic_store(&ash_lease_of(block)->exported, true);
}

ashlar_status ashlar_pool_allocate(ashlar_pool *pool, const ashlar_block_params *params,
                                   ashlar_block **block)
{
    ASH_NEED(pool);
    ASH_NEED(params);
    ASH_NEED(block);
    ashlar_block_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    if (ours.name && strlen(ours.name) > ASHLAR_MAX_NAME)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a block's name is longer than %d bytes",
                        ASHLAR_MAX_NAME);
    ash_block_request request = {.bytes = ours.bytes, .name = ours.name};
    ASH_TRY(ash_context_device(pool->pool_set->context, ours.device, &request.device));
    return create(&request, pool, true, block);
}

cl_mem ashlar_block_get_cl(const ashlar_block *block)
{
    return block ? block->buffer : NULL;
}

static ashlar_status check_pool(const ashlar_pool *pool, const ash_lease *lease)
{
    if (lease->pool != pool)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "block \"%s\" belongs to another pool (a %s pool), not to this one",
                        lease->name, lease->pool->name);
    return ASHLAR_OK;
}

ashlar_status ashlar_pool_free(ashlar_pool *pool, ashlar_block *block)
{
    ASH_NEED(pool);
    if (!block)
        return ASHLAR_OK;
    ASH_TRY(check_pool(pool, ash_lease_of(block)));
    ash_block_release(block);
    return ASHLAR_OK;
}

ashlar_status ashlar_pool_free_after(ashlar_pool *pool, ashlar_block *block, ashlar_fence *fence)
{
    ASH_NEED(pool);
    if (!block)
        return ASHLAR_OK;
    ash_lease *lease = ash_lease_of(block);
    ASH_TRY(check_pool(pool, lease));
    lease->fence = ash_fence_retain(fence);
    ash_pool_set_post(pool->pool_set, lease);
    return ASHLAR_OK;
}

static void free_if_raw(ash_lease *lease, void *user)
{
    ash_barrier **shared = (ash_barrier **)user + lease->block.device->index;
    if (!lease->raw || lease->serial)
        return;
    if (*shared)
        (*shared)->references++;
    else
        *shared = ash_barrier_create(lease->block.device);
    lease->needs_barrier = true;
    lease->barrier = *shared;
    ash_pool_set_post(lease->pool->pool_set, lease);
}

ashlar_status ashlar_pool_reset(ashlar_pool *pool)
{
    ASH_NEED(pool);
    ash_pool_set *pool_set = pool->pool_set;
    ash_barrier *barriers[ASHLAR_MAX_DEVICES] = {0};
    ash_pool_set_lock(pool_set);
    ash_pool_each(pool, free_if_raw, barriers);
    ash_pool_set_unlock(pool_set);
    return ASHLAR_OK;
}
