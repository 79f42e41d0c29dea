/* Checked mode on the host: the rules that a piece runs under, and the fault that it reports. */
#include "lib/launch/fault.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/codegen/check.h"

#include <stdlib.h>

#define SINK_ALIGNMENT 128

static void write_rules(const ash_task *task, const ash_piece *piece, int slot, ash_rule *rules)
{
    const ash_binding *binding = &task->bindings[slot];
    ashlar_box owned = ash_binding_owned(binding, &piece->turf, &task->box);
    for (int axis = 0; axis < binding->part.view.shape.rank; axis++) {
        const ashlar_reach_axis *reach = &binding->axes[axis];
        rules[axis] =
            (ash_rule){reach->follows, reach->scale,       reach->divisor,           reach->below,
                       reach->above,   owned.origin[axis], ash_box_end(&owned, axis)};
    }
}

ashlar_status ash_fault_buffer(const ash_call *call, const ash_piece *piece, cl_mem *buffer)
{
    const ash_task *task = &call->task;
    size_t rule_count = (size_t)task->binding_count * ASHLAR_MAX_RANK;
    size_t sink = ash_round_up(sizeof(ash_fault) + rule_count * sizeof(ash_rule), SINK_ALIGNMENT);
    size_t bytes = sink;
    for (int i = 0; i < task->binding_count; i++)
        bytes = ASH_MAX(bytes, sink + task->bindings[i].part.store->type->size_bytes);
    ash_fault *fault = calloc(1, bytes);
    if (!fault)
        return ASH_FAIL_MEMORY();
    fault->sink_bytes = (int64_t)sink;
    for (int i = 0; i < task->binding_count; i++)
        write_rules(task, piece, i, (ash_rule *)(fault + 1) + i * ASHLAR_MAX_RANK);
    cl_int code;
    *buffer = clCreateBuffer(piece->device->info.cl_context,
                             CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, fault, &code);
    free(fault);
    return ash_opencl(code, "clCreateBuffer");
}

void ash_fault_limits(const ash_binding *binding, const ashlar_box *box, bool wide,
                      ash_words *words)
{
    ashlar_box reach = ash_binding_reach(binding, box);
    int64_t most = wide ? INT64_MAX : INT32_MAX;
    ash_words_init(words, wide);
    for (int high = 0; high < 2; high++)
        for (int axis = 0; axis < binding->part.view.shape.rank; axis++) {
            int64_t limit = high ? ash_box_end(&reach, axis) - 1 : reach.origin[axis];
            if (binding->axes[axis].follows == ASHLAR_WHOLE_AXIS)
                limit = high ? most : -most - 1;
            ash_words_add(words, ASH_MAX(ASH_MIN(limit, most), -most - 1));
        }
}

ashlar_status ash_fault_collect(ash_run *run, const ash_call *call, ash_device *device,
                                cl_mem buffer)
{
    static const char *const causes[] = {
        [ASH_FAULT_OUTSIDE] = "is out of bounds",
        [ASH_FAULT_BEYOND] = "is past the declared reach",
        [ASH_FAULT_FOREIGN] = "is a write to a cell that this shard or tile does not own",
        [ASH_FAULT_ABSENT] = "is a write to an absent brick",
        [ASH_FAULT_ITEM] = "names an item past the end of its field",
    };
    cl_command_queue queue;
    ASH_TRY(ash_run_lane(run, device, ASH_LANE_MAIN, &queue));
    ash_fault fault;
    ASH_TRY(ash_opencl(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof fault, &fault, 0, NULL, NULL),
        "clEnqueueReadBuffer"));
    if (!fault.claimed)
        return ASHLAR_OK;
    if ((uint64_t)fault.slot >= (uint64_t)call->task.binding_count || fault.kind < 1 ||
        fault.kind >= (int64_t)ASH_COUNT(causes))
        return ASH_FAIL(ASHLAR_ERROR_ACCESS, "%s: kernel '%s' wrote astray through a pointer",
                        call->kernel->path, call->kernel->source.name);
    const ash_binding *binding = &call->task.bindings[fault.slot];
    const ashlar_shape *shape = &binding->part.view.shape;
    return ASH_FAIL(ASHLAR_ERROR_ACCESS, "%s:%lld: the access to '%s' at (%s) %s; its shape is %s",
                    call->kernel->path, (long long)fault.line, binding->name,
                    ash_format(shape->rank, fault.cell, ", ").text, causes[fault.kind],
                    ash_format(shape->rank, shape->extent, "x").text);
}
