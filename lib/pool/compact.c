/* Compaction on a device: moving the blocks that nobody would notice moving. */
#include "lib/pool/compact.h"

#include "lib/pool/arena.h"
#include "lib/pool/enqueue.h"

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

/* OpenCL copies nothing onto itself, so such a block goes by way of the host: whole, so that it
 * can be put back if the write fails. */
static bool copy_overlapping(const ashlar_block *from, const ashlar_block *to)
{
    void *host = malloc((size_t)from->bytes);
    bool moved = host && pass(from, from->buffer, NULL, host);
    if (moved && !pass(from, NULL, to->buffer, host)) {
        pass(from, NULL, from->buffer, host);
        moved = false;
    }
    free(host);
    return moved;
}

static bool copy(const ashlar_block *from, const ashlar_block *to, bool overlapping)
{
    if (to->zero_copy != from->zero_copy)
        return false;
    if (from->buffer)
        return overlapping ? copy_overlapping(from, to)
                           : pass(from, from->buffer, to->buffer, NULL);
    memmove(to->host, from->host, (size_t)from->bytes);
    return true;
}

static bool relocate(ash_lease *lease, const ash_span *to)
{
    const ash_span *from = lease->span;
    ashlar_block *block = &lease->block;
    ashlar_block moved = {.bytes = block->bytes};
    if (ash_arena_bind(lease->arena, to, &moved) != ASHLAR_OK)
        return false;
    ash_marks_settle(lease->history.marks, ASH_HISTORY_MARKS, true);
    bool done =
        copy(block, &moved,
             from->slab == to->slab && to->offset_bytes + block->bytes > from->offset_bytes);
    ash_arena_unbind(done ? from : to, done ? block : &moved);
    if (done) {
        block->buffer = moved.buffer;
        block->host = moved.host;
        block->pinned = moved.pinned;
        lease->pool->stats.compacted_bytes += block->bytes;
    }
    return done;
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
    ash_bank *bank = lease->pool->bank;
    ash_hold *hold = malloc(sizeof *hold);
    if (!hold)
        return NULL;
    pthread_mutex_lock(&bank->inbox_lock);
    ash_resource *owner = lease->owner && retain_if_alive(lease->owner) ? lease->owner : NULL;
    bool locked = owner && pthread_mutex_trylock(&owner->lock) == 0;
    pthread_mutex_unlock(&bank->inbox_lock);
    if (!owner) {
        free(hold);
        return NULL;
    }
    *hold = (ash_hold){bank->holds, owner};
    bank->holds = hold;
    if (locked && !atomic_load(&owner->mapped) && !lease->block.maps &&
        !atomic_load(&lease->exported))
        return owner;
    if (locked)
        pthread_mutex_unlock(&owner->lock);
    return NULL;
}

static bool move_span(const ash_span *from, const ash_span *to, void *user)
{
    ash_lease *lease = ash_lease_at(from);
    ash_resource *owner = seize(lease);
    (void)user;
    if (!owner)
        return false;
    bool moved = relocate(lease, to);
    pthread_mutex_unlock(&owner->lock);
    return moved;
}

void ash_compact(ash_arena *arena)
{
    ash_heap_compact(&arena->heap, move_span, NULL);
}
