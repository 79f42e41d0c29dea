/* Commands on blocks: transfers, kernels and any other. */
#include "lib/pool/command.h"

#include "lib/pool/reclaim.h"
#include "lib/pool/state.h"

ashlar_status ash_enqueue(ash_run *run, const ash_command *command, ash_mark **mark)
{
    return ash_enqueue_with(run, command, ash_reclaim_spares, mark);
}

typedef struct transfer {
    const ashlar_block *block;
    size_t offset_bytes;
    size_t bytes;
    const void *from; /* for a write */
    void *to;         /* for a read */
    cl_bool blocks;
} transfer;

static cl_int enqueue_transfer(const ash_slot *slot, void *user)
{
    const transfer *t = user;
    if (t->to)
        return clEnqueueReadBuffer(slot->queue, t->block->buffer, t->blocks, t->offset_bytes,
                                   t->bytes, t->to, slot->wait_count, slot->waits, slot->event);
    return clEnqueueWriteBuffer(slot->queue, t->block->buffer, t->blocks, t->offset_bytes, t->bytes,
                                t->from, slot->wait_count, slot->waits, slot->event);
}

void ash_block_count_moved(ashlar_block *block, bool upward, uint64_t bytes)
{
    ashlar_pool *pool = ash_lease_of(block)->pool;
    atomic_fetch_add(upward ? &pool->uploaded_bytes : &pool->downloaded_bytes, bytes);
    atomic_fetch_add(upward ? &block->device->uploaded_bytes : &block->device->downloaded_bytes,
                     bytes);
}

static ashlar_status move(ash_run *run, ash_lane lane, ashlar_block *block, transfer *t,
                          ash_mark **mark)
{
    ash_command command = {.call = t->to ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer",
                           .device = block->device,
                           .lane = lane,
                           .uses = &(ash_block_use){block, !t->to},
                           .use_count = 1,
                           .enqueue = enqueue_transfer,
                           .user = t};
    ASH_TRY(ash_enqueue(run, &command, mark));
    ash_block_count_moved(block, !t->to, t->bytes);
    return ASHLAR_OK;
}

ashlar_status ash_block_move_now(ash_run *run, ashlar_block *block, bool writes,
                                 uint64_t offset_bytes, size_t bytes, void *host)
{
    transfer t = {block,  (size_t)offset_bytes, bytes, writes ? host : NULL, writes ? NULL : host,
                  CL_TRUE};
    ash_mark *mark = NULL;
    ASH_TRY(move(run, ASH_LANE_MAIN, block, &t, &mark));
    ashlar_status status = ash_mark_wait(mark);
    ash_mark_release(mark);
    return status;
}

ashlar_status ash_block_write(ash_run *run, ash_lane lane, ashlar_block *block,
                              uint64_t offset_bytes, size_t bytes, const void *host,
                              ash_mark **mark)
{
    return move(run, lane, block, &(transfer){block, (size_t)offset_bytes, bytes, .from = host},
                mark);
}

ashlar_status ash_block_read(ash_run *run, ash_lane lane, ashlar_block *block,
                             uint64_t offset_bytes, size_t bytes, void *host, ash_mark **mark)
{
    return move(run, lane, block, &(transfer){block, (size_t)offset_bytes, bytes, .to = host},
                mark);
}
