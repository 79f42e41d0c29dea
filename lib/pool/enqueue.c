/* Enqueueing one command, after the commands that it conflicts with. */
#include "lib/pool/enqueue.h"

#include "lib/pool/state.h"

static bool is_out_of_memory(cl_int code)
{
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES;
}

static ashlar_status issue(ash_run *run, const ash_command *command, ash_mark *mark,
                           void (*reclaim)(ash_device *device))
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
    if (is_out_of_memory(code) && reclaim) {
        reclaim(command->device);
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

ashlar_status ash_enqueue_with(ash_run *run, const ash_command *command,
                               void (*reclaim)(ash_device *device), ash_mark **wanted)
{
    cl_command_queue queue = NULL;
    ash_mark *mark = NULL;
    ASH_TRY(ash_run_lane(run, command->device, command->lane, &queue));
    ASH_TRY(ash_run_mark(run, command->device, queue, &mark));
    ASH_TRY(issue(run, command, mark, reclaim));
    if (wanted)
        *wanted = ash_mark_retain(mark);
    return ASHLAR_OK;
}

static ashlar_status enqueue_alone(ash_run *run, void *command)
{
    return ash_enqueue_with(run, command, NULL, NULL);
}

ashlar_status ash_enqueue_now(ash_command *command)
{
    command->lane = ASH_LANE_UPKEEP;
    ashlar_status status = ash_run_now(command->device->context, enqueue_alone, command);
    bool no_room = status != ASHLAR_OK && is_out_of_memory(ashlar_error_opencl_code());
    return no_room ? ASHLAR_ERROR_MEMORY : status;
}
