/* Enqueueing commands on blocks, each after the commands that it conflicts with. */
#include "lib/pool/enqueue.h"
#include "lib/pool/reclaim.h"

static bool is_out_of_memory(cl_int code)
{
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES;
}

static ashlar_status issue(ash_run *run, const ash_command *command, ash_mark *mark,
                           bool may_reclaim)
{
    ash_waits waits;
    waits.count = 0;
    for (size_t i = 0; i < command->use_count; i++) {
        ash_lease *lease = ash_lease_of(command->uses[i].block);
        if (lease->block.host && lease->arena && !lease->arena->detached)
            return ASH_FAIL(ASHLAR_ERROR_STATE,
                            "the device failed while \"%s\" was being moved to make room, so it "
                            "can only be downloaded",
                            lease->name);
        ash_history_order(&lease->history, mark->queue, command->uses[i].writes, &waits);
    }
    bool grouped = command->launches && waits.count == 0 && ash_run_may_group(run, mark);
    cl_event event = NULL;
    ash_slot slot = {mark->queue, waits.count, waits.count ? waits.events : NULL,
                     grouped ? NULL : &event};
    cl_int code = command->enqueue(&slot, command->user);
    if (is_out_of_memory(code) && may_reclaim) {
        ash_reclaim_spares(command->device);
        code = command->enqueue(&slot, command->user);
    }
    if (code != CL_SUCCESS)
        return ash_opencl(code, command->call);
    mark->event = event;
    if (grouped)
        ash_run_group(run, mark);
    for (size_t i = 0; i < command->use_count; i++)
        ash_history_add(&ash_lease_of(command->uses[i].block)->history, mark,
                        command->uses[i].writes);
    code = grouped ? CL_SUCCESS : clFlush(mark->queue);
    /* A caller that fails gets no mark to wait for, and frees the host memory that this uses. */
    if (code != CL_SUCCESS)
        (void)ash_mark_wait(mark);
    return ash_opencl(code, "clFlush");
}

static ashlar_status enqueue(ash_run *run, const ash_command *command, bool may_reclaim,
                             ash_mark **wanted)
{
    cl_command_queue queue = NULL;
    ash_mark *mark = NULL;
    ASH_TRY(ash_run_lane(run, command->device, command->lane, &queue));
    ASH_TRY(ash_run_mark(run, command->device, queue, &mark));
    ASH_TRY(issue(run, command, mark, may_reclaim));
    if (wanted)
        *wanted = ash_mark_retain(mark);
    return ASHLAR_OK;
}

ashlar_status ash_enqueue(ash_run *run, const ash_command *command, ash_mark **mark)
{
    return enqueue(run, command, true, mark);
}

static ashlar_status enqueue_alone(ash_run *run, void *command)
{
    return enqueue(run, command, false, NULL);
}

ashlar_status ash_enqueue_now(ash_command *command)
{
    command->lane = ASH_LANE_UP; /* the main lane may hold long kernels, or the user's own waits */
    ashlar_status status = ash_run_now(command->device->context, enqueue_alone, command);
    bool no_room = status != ASHLAR_OK && is_out_of_memory(ashlar_error_opencl_code());
    return no_room ? ASHLAR_ERROR_MEMORY : status;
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
