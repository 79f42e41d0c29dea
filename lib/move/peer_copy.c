/* Copies between two devices of one cl_context, which the host neither carries nor waits for. */
#include "lib/move/peer_copy.h"

#include "lib/base/box.h"
#include "lib/move/device_copy.h"
#include "lib/move/staging.h"
#include "lib/pool/command.h"

/* Between a scratch array and the buffer. */
typedef struct hop {
    const ash_peer_copy *copy;
    ash_place scratch;
    size_t bytes;
} hop;

/* Leaves the scratch array empty where the device has no room for it and the buffer. */
static ashlar_status make_scratch(const ash_place *place, hop *step)
{
    ash_device *device = place->shard->device;
    const ashlar_shape *shape = &place->view.shape;
    uint64_t bytes = ash_cell_count(shape->rank, shape->extent) * place->shard->element_bytes;
    step->bytes = (size_t)bytes;
    if (bytes > ash_scratch_available_bytes(device, 2))
        return ASHLAR_OK;
    ashlar_status status = ash_scratch_create(device, place->store->type, shape, &step->scratch);
    return status == ASHLAR_ERROR_MEMORY ? ASHLAR_OK : status;
}

static cl_int enqueue_hop(const ash_slot *slot, void *user)
{
    const hop *step = user;
    cl_mem scratch = step->scratch.shard->segments[0]->buffer;
    const ash_mark *packed = step->copy->packed;
    cl_int code =
        packed ? clEnqueueBarrierWithWaitList(slot->queue, 1, &packed->event, NULL) : CL_SUCCESS;
    if (code != CL_SUCCESS)
        return code;
    return clEnqueueCopyBuffer(slot->queue, packed ? step->copy->buffer : scratch,
                               packed ? scratch : step->copy->buffer, 0, 0, step->bytes,
                               slot->wait_count, slot->waits, slot->event);
}

static ashlar_status run_hop(ash_run *run, hop *step, ash_lane lane, ash_mark **mark)
{
    const ash_shard *shard = step->scratch.shard;
    ash_command command = {.call = "clEnqueueCopyBuffer",
                           .device = shard->device,
                           .lane = lane,
                           .uses = &(ash_block_use){shard->segments[0], step->copy->packed != NULL},
                           .use_count = 1,
                           .enqueue = enqueue_hop,
                           .user = step};
    return ash_enqueue(run, &command, mark);
}

static ashlar_status pack(ash_run *run, const ash_place *from, hop *step, ash_peer_copy *copy)
{
    cl_int code = CL_SUCCESS;
    copy->buffer = clCreateBuffer(from->shard->device->info.cl_context, CL_MEM_READ_WRITE,
                                  step->bytes, NULL, &code);
    ASH_TRY(ash_opencl(code, "clCreateBuffer"));
    ASH_TRY(ash_device_copy(run, &step->scratch, from));
    return run_hop(run, step, ASH_LANE_MAIN, &copy->packed);
}

ashlar_status ash_peer_copy_start(ash_run *run, const ash_place *from, ash_peer_copy *copy)
{
    hop step = {copy};
    ASH_TRY(make_scratch(from, &step));
    ashlar_status status = step.scratch.store ? pack(run, from, &step, copy) : ASHLAR_OK;
    ash_scratch_release(&step.scratch);
    return status;
}

ashlar_status ash_peer_copy_finish(ash_run *run, const ash_peer_copy *copy, ash_lane lane,
                                   const ash_place *to, bool *done)
{
    hop step = {copy};
    ASH_TRY(make_scratch(to, &step));
    *done = step.scratch.store != NULL;
    ashlar_status status = *done ? run_hop(run, &step, lane, NULL) : ASHLAR_OK;
    if (*done && status == ASHLAR_OK)
        status = ash_device_copy(run, to, &step.scratch);
    ash_scratch_release(&step.scratch);
    return status;
}

void ash_peer_copy_release(ash_peer_copy *copy)
{
    if (copy->buffer)
        clReleaseMemObject(copy->buffer);
    ash_mark_release(copy->packed);
}
