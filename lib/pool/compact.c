/* Compaction on a device: moving the blocks that nobody would notice moving. */
#include "lib/pool/compact.h"

#include "lib/device/clock.h"
#include "lib/pool/arena.h"
#include "lib/pool/enqueue.h"
#include "lib/pool/patience.h"

#include <stdlib.h>
#include <string.h>

typedef struct passage {
    cl_mem from; /* NULL for `host` */
    cl_mem to;   /* so it is here */
    void *host;
    size_t bytes;
} passage;

static cl_int enqueue_passage(const ash_slot *slot, void *user)
{
    const passage *p = user;
    if (!p->to)
        return clEnqueueReadBuffer(slot->queue, p->from, CL_FALSE, 0, p->bytes, p->host, 0, NULL,
                                   slot->event);
    if (!p->from)
        return clEnqueueWriteBuffer(slot->queue, p->to, CL_FALSE, 0, p->bytes, p->host, 0, NULL,
                                    slot->event);
    return clEnqueueCopyBuffer(slot->queue, p->from, p->to, 0, 0, p->bytes, 0, NULL, slot->event);
}

static bool pass(const ashlar_block *block, cl_mem from, cl_mem to, void *host)
{
    passage p = {from, to, host, (size_t)block->bytes};
    ash_command command = {
        .call = "compaction", .device = block->device, .enqueue = enqueue_passage, .user = &p};
    return ash_enqueue_now(&command) == ASHLAR_OK;
}

/* Gives a block that has no buffer one at `span`, with the bytes of `host`. */
static bool put_down(ash_lease *lease, const ash_span *span, void *host)
{
    ashlar_block *block = &lease->block;
    if (ash_arena_bind(lease->arena, span, block) == ASHLAR_OK) {
        if (pass(block, NULL, block->buffer, host))
            return true;
        ash_arena_unbind(span, block);
    }
    block->buffer = NULL;
    return false;
}

/* OpenCL copies nothing onto itself, and NVIDIA's driver crashes if sub-buffers that overlap so
 * much as exist together. So the block waits on the host while it has none. */
static bool move_over_itself(ash_lease *lease, const ash_span *to)
{
    ashlar_block *block = &lease->block;
    void *host = malloc((size_t)block->bytes);
    bool moved = false;
    if (host && pass(block, block->buffer, NULL, host)) {
        ash_arena_unbind(lease->span, block);
        moved = put_down(lease, to, host);
        if (!moved && !put_down(lease, lease->span, host)) {
            block->host = host; /* stranded: it can still be downloaded */
            return false;
        }
    }
    free(host);
    return moved;
}

static bool move_apart(ash_lease *lease, const ash_span *to)
{
    ashlar_block *block = &lease->block;
    ashlar_block moved = {.bytes = block->bytes};
    if (ash_arena_bind(lease->arena, to, &moved) != ASHLAR_OK)
        return false;
    if (moved.zero_copy != block->zero_copy || !pass(block, block->buffer, moved.buffer, NULL)) {
        ash_arena_unbind(to, &moved);
        return false;
    }
    ash_arena_unbind(lease->span, block);
    block->buffer = moved.buffer;
    return true;
}

static bool await_commands(ash_lease *lease, double since_s)
{
    for (double start_s = ash_now_s();
         !ash_marks_settle(lease->history.marks, ASH_HISTORY_MARKS, false);
         ash_sleep_s(ash_pause_s(start_s)))
        if (!ash_worth_awaiting_commands(lease->pool->pool_set->context, &lease->history, since_s))
            return false;
    return true;
}

static bool relocate(ash_lease *lease, const ash_span *to, double since_s)
{
    const ash_span *from = lease->span;
    ashlar_block *block = &lease->block;
    if (lease->arena->detached) {
        memmove(ash_chunk_of(to)->host + to->offset_bytes, block->host, (size_t)block->bytes);
        return ash_arena_bind(lease->arena, to, block) == ASHLAR_OK;
    }
    if (!block->buffer || !await_commands(lease, since_s))
        return false;
    if (from->slab == to->slab && to->offset_bytes + block->bytes > from->offset_bytes)
        return move_over_itself(lease, to);
    return move_apart(lease, to);
}

/* An owner whose count has reached zero is on its way out, and must not be revived. */
static bool retain_if_alive(ash_resource *owner)
{
    int count = atomic_load(&owner->references);
    while (count > 0 && !atomic_compare_exchange_weak(&owner->references, &count, count + 1))
        continue;
    return count > 0;
}

/* Locks and returns a block's owner if the block may move. */
static ash_resource *seize(ash_lease *lease)
{
    ash_pool_set *pool_set = lease->pool->pool_set;
    ash_hold *hold = malloc(sizeof *hold);
    if (!hold)
        return NULL;
    pthread_mutex_lock(&pool_set->inbox_lock);
    ash_resource *owner = lease->owner && retain_if_alive(lease->owner) ? lease->owner : NULL;
    bool locked = owner && pthread_mutex_trylock(&owner->lock) == 0;
    pthread_mutex_unlock(&pool_set->inbox_lock);
    if (!owner) {
        free(hold);
        return NULL;
    }
    *hold = (ash_hold){.owner = owner};
    SLIST_INSERT_HEAD(&pool_set->holds, hold, link);
    if (locked && !atomic_load(&owner->mapped) && !atomic_load(&owner->immovable) &&
        !lease->block.maps && !atomic_load(&lease->exported))
        return owner;
    if (locked)
        pthread_mutex_unlock(&owner->lock);
    return NULL;
}

static bool move_span(const ash_span *from, const ash_span *to, void *since_s)
{
    ash_lease *lease = ash_lease_at(from);
    ash_resource *owner = seize(lease);
    if (!owner)
        return false;
    bool moved = relocate(lease, to, *(double *)since_s);
    if (moved)
        lease->pool->stats.compacted_bytes += lease->block.bytes;
    pthread_mutex_unlock(&owner->lock);
    return moved;
}

void ash_compact(ash_arena *arena, double since_s)
{
    ash_heap_compact(&arena->heap, move_span, &since_s);
}
