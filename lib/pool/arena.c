/* Arenas: a heap with real memory behind it, within budgets. */
#include "lib/pool/arena.h"

#include "lib/base/number.h"
#include "lib/device/process.h"
#include "lib/pool/enqueue.h"

#include <stdlib.h>

#define MAX_SPARES 64
#define MAX_KEPT_FREE 4096
/* A heap that must grow first cuts its spares, none of which fitted, to this part of its budget. */
#define SPARE_SHARE 16
#define DETACHED_ALIGNMENT_BYTES 128 /* that of the widest vector */

ashlar_status ash_arena_get(ashlar_pool *pool, ash_device *device, bool detached, ash_arena **found)
{
    bool fixed = pool->parent_bytes > 0;
    for (ash_arena *arena = SLIST_FIRST(&pool->arenas); arena; arena = SLIST_NEXT(arena, link))
        if (fixed ? arena->device->info.cl_context == device->info.cl_context
                  : arena->device == device && arena->detached == detached) {
            *found = arena;
            return ASHLAR_OK;
        }
    const ash_supplier *supplier = pool->supplier;
    uint64_t granule_bytes = 1;
    if (supplier->granule)
        ASH_TRY(supplier->granule(device, &granule_bytes));
    ash_arena *arena = malloc(sizeof *arena);
    if (!arena)
        return ASH_FAIL_MEMORY();
    arena->pool = pool;
    arena->device = device;
    arena->detached = detached;
    ash_free_list_init(&arena->free_list);
    arena->charged =
        !detached && !(supplier->spares_device && supplier->spares_device(pool, device));
    ash_heap_init(&arena->heap,
                  detached
                      ? DETACHED_ALIGNMENT_BYTES
                      : ASH_MAX(device->quirks.host_alignment_bytes, device->info.alignment_bytes),
                  fixed);
    arena->heap.granule_bytes = granule_bytes;
    SLIST_INSERT_HEAD(&pool->arenas, arena, link);
    *found = arena;
    return ASHLAR_OK;
}

static void free_chunk(const ash_arena *arena, ash_chunk *chunk)
{
    if (arena->pool->supplier->release)
        arena->pool->supplier->release(arena, chunk);
    if (chunk->memory.cl_buffer)
        clReleaseMemObject(chunk->memory.cl_buffer);
    free(chunk);
}

static void release_spare(ash_arena *arena)
{
    ash_slab *slab = ash_heap_pop_spare(&arena->heap);
    arena->pool->stats.reserved_bytes -= slab->bytes;
    if (arena->charged)
        arena->device->reserved_bytes -= slab->bytes;
    free_chunk(arena, (ash_chunk *)slab);
}

static void dissolve(ash_lease *lease)
{
    ash_arena *arena = lease->arena;
    ash_arena_unbind(lease->span, &lease->block);
    if (!arena->detached)
        free(lease->block.host); /* where compaction has stranded it */
    ash_heap_give(&arena->heap, lease->span);
    free(lease);
    while (arena->heap.spare_count > MAX_SPARES)
        release_spare(arena);
}

void ash_arena_clear_free_list(ash_arena *arena)
{
    while (arena->free_list.count)
        dissolve(ash_free_list_pop(&arena->free_list));
}

bool ash_arena_trim(ash_arena *arena)
{
    bool had_any = arena->free_list.count > 0 || arena->heap.spare_count > 0;
    ash_arena_clear_free_list(arena);
    while (arena->heap.spare_count)
        release_spare(arena);
    return had_any;
}

void ash_arenas_destroy(ashlar_pool *pool)
{
    for (ash_arena *arena = SLIST_FIRST(&pool->arenas), *next = NULL; arena; arena = next) {
        next = SLIST_NEXT(arena, link);
        ash_arena_clear_free_list(arena);
        ash_heap_unfix(&arena->heap);
        ash_arena_trim(arena);
        free(arena);
    }
}

uint64_t ash_arena_budget(const ash_arena *arena)
{
    uint64_t own = arena->pool->stats.budget_bytes;
    uint64_t device = arena->charged ? arena->device->budget_bytes : ASH_MAX_SIZE;
    return own ? ASH_MIN(own, device) : device;
}

/* Negative where a budget was lowered below what is held. */
static int64_t available_bytes(const ash_arena *arena)
{
    const ashlar_pool_stats *stats = &arena->pool->stats;
    int64_t room = (int64_t)ASH_MAX_SIZE;
    if (stats->budget_bytes)
        room = (int64_t)stats->budget_bytes - (int64_t)stats->reserved_bytes;
    if (!arena->charged)
        return room;
    uint64_t budget_bytes = arena->device->budget_bytes;
    int64_t device_available =
        (int64_t)ASH_MIN(budget_bytes, ASH_MAX_SIZE) - (int64_t)arena->device->reserved_bytes;
    return ASH_MIN(room, device_available);
}

static cl_int touch(const ash_slot *slot, void *user)
{
    const cl_uchar zero = 0;
    return clEnqueueFillBuffer(slot->queue, user, &zero, 1, 0, 1, slot->wait_count, slot->waits,
                               slot->event);
}

/* Drivers find memory at a buffer's first use, so that is when they tell that there is none. */
static ashlar_status commit(const ash_arena *arena, const ash_chunk *chunk)
{
    if (arena->detached || arena->pool->parent)
        return ASHLAR_OK;
    return ash_enqueue_now(&(ash_command){.call = "clEnqueueFillBuffer",
                                          .device = arena->device,
                                          .enqueue = touch,
                                          .user = chunk->memory.cl_buffer});
}

static ashlar_status add_slab(ash_arena *arena, uint64_t bytes)
{
    if (!arena->pool->parent)
        ASH_TRY(ash_process_check_memory(arena->device, bytes));
    ash_chunk *chunk = calloc(1, sizeof *chunk);
    if (!chunk)
        return ASH_FAIL_MEMORY();
    chunk->slab.bytes = bytes;
    ashlar_status status = arena->pool->supplier->acquire(arena, chunk);
    if (status != ASHLAR_OK) {
        free(chunk);
        return status;
    }
    if ((status = commit(arena, chunk)) != ASHLAR_OK ||
        (status = ash_heap_add(&arena->heap, &chunk->slab)) != ASHLAR_OK) {
        free_chunk(arena, chunk);
        return status;
    }
    ashlar_pool_stats *stats = &arena->pool->stats;
    stats->reserved_bytes += bytes;
    stats->peak_bytes = ASH_MAX(stats->peak_bytes, stats->reserved_bytes);
    if (arena->charged) {
        uint64_t reserved_bytes = atomic_fetch_add(&arena->device->reserved_bytes, bytes) + bytes;
        if (reserved_bytes > arena->device->peak_bytes)
            arena->device->peak_bytes = reserved_bytes;
    }
    return ASHLAR_OK;
}

static ashlar_status grow(ash_arena *arena, uint64_t bytes)
{
    ash_heap *heap = &arena->heap;
    uint64_t budget_bytes = ASH_MIN(ash_arena_budget(arena), arena->device->info.memory_bytes);
    while (heap->spare_bytes > budget_bytes / SPARE_SHARE)
        release_spare(arena);
    uint64_t room = (uint64_t)ASH_MAX(available_bytes(arena), 0);
    uint64_t slab_bytes = ash_heap_growth(heap, bytes, room);
    if (heap->fixed) {
        slab_bytes = arena->pool->parent_bytes - arena->pool->parent_bytes % heap->alignment_bytes;
        if (!TAILQ_EMPTY(&heap->slabs) || slab_bytes < bytes)
            return ASHLAR_OK;
    }
    if (slab_bytes > room)
        return ASHLAR_OK;
    ashlar_status status = add_slab(arena, slab_bytes);
    uint64_t least_bytes = ash_heap_growth(heap, bytes, 0);
    if (status == ASHLAR_ERROR_MEMORY && slab_bytes > least_bytes && !heap->fixed)
        return add_slab(arena, least_bytes);
    return status;
}

ashlar_status ash_arena_bind(ash_arena *arena, const ash_span *span, ashlar_block *block)
{
    const ash_chunk *chunk = ash_chunk_of(span);
    if (arena->detached) {
        block->host = chunk->host + span->offset_bytes;
        block->pinned = chunk->memory.cl_buffer != NULL;
        return ASHLAR_OK;
    }
    block->zero_copy = chunk->memory.zero_copy;
    cl_buffer_region region = {(size_t)span->offset_bytes, (size_t)block->bytes};
    block->buffer = chunk->memory.cl_buffer;
    if (chunk->slab.whole && !arena->pool->supplier->always_divides)
        return ASHLAR_OK;
    cl_int code = CL_SUCCESS;
    block->buffer =
        clCreateSubBuffer(chunk->memory.cl_buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    return ash_opencl(code, "clCreateSubBuffer");
}

static bool has_sub_buffer(const ash_span *span, const ashlar_block *block)
{
    return block->buffer && block->buffer != ash_chunk_of(span)->memory.cl_buffer;
}

void ash_arena_unbind(const ash_span *span, const ashlar_block *block)
{
    if (has_sub_buffer(span, block))
        clReleaseMemObject(block->buffer);
}

static bool take_freed(ash_lease *lease)
{
    ash_lease *freed = ash_free_list_take(&lease->arena->free_list, lease->block.bytes);
    if (!freed)
        return false;
    lease->block.buffer = freed->block.buffer;
    lease->block.zero_copy = freed->block.zero_copy;
    lease->span = freed->span;
    lease->span->holder = &lease->span;
    free(freed);
    return true;
}

ashlar_status ash_arena_take(ash_lease *lease, bool may_grow)
{
    ash_arena *arena = lease->arena;
    ash_heap *heap = &arena->heap;
    uint64_t bytes = lease->block.bytes;
    ash_heap_limit(heap, ash_arena_budget(arena), arena->device->info.max_alloc_bytes);
    if (available_bytes(arena) < 0)
        ash_arena_trim(arena);
    if (take_freed(lease))
        return ASHLAR_OK;
    /* A heap that cannot grow must not place a block behind one that only seems to be there. */
    if (heap->fixed)
        ash_arena_clear_free_list(arena);
    ASH_TRY(ash_heap_take(heap, bytes, may_grow, &lease->span));
    if (!lease->span && may_grow) {
        ASH_TRY(grow(arena, bytes));
        ASH_TRY(ash_heap_take(heap, bytes, true, &lease->span));
    }
    if (!lease->span)
        return ASHLAR_OK;
    ashlar_status status = ash_arena_bind(arena, lease->span, &lease->block);
    if (status != ASHLAR_OK) {
        ash_heap_give(heap, lease->span);
        lease->span = NULL;
    }
    return status;
}

void ash_arena_give(ash_lease *lease)
{
    ash_free_list *free_list = &lease->arena->free_list;
    uint64_t limit_bytes = lease->arena->heap.slab_limit_bytes;
    if (!has_sub_buffer(lease->span, &lease->block) || lease->block.bytes > limit_bytes) {
        dissolve(lease);
        return;
    }
    ash_free_list_put(free_list, lease);
    while (free_list->count > MAX_KEPT_FREE || free_list->bytes > limit_bytes)
        dissolve(ash_free_list_pop(free_list));
}
