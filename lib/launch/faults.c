/* Guards and checked mode on the host. */
#include "lib/launch/faults.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

#include <stdlib.h>
#include <string.h>

#define ELEMENT_ALIGNMENT 128

static void write_rules(const ash_variant *variant, int slot, ash_rule *rules)
{
    const ash_task *task = &variant->params.call->task;
    const ash_binding *binding = &task->bindings[slot];
    ashlar_box owned = ash_binding_owned(binding, &variant->params.piece->turf, &task->box);
    ashlar_box window = ash_binding_need(binding, ash_variant_served(variant, slot));
    for (int axis = 0; axis < binding->part.view.shape.rank; axis++) {
        const ashlar_reach_axis *reach = &binding->axes[axis];
        rules[axis] = (ash_rule){reach->follows,
                                 reach->scale,
                                 reach->divisor,
                                 reach->below,
                                 reach->above,
                                 owned.origin[axis],
                                 ash_box_end(&owned, axis),
                                 window.origin[axis],
                                 window.extent[axis]};
    }
}

/* Lays the record out, and writes it unless `fault` is NULL. Returns its size. */
static size_t write_record(const ash_variant *variant, ash_fault *fault)
{
    const ash_call *call = variant->params.call;
    size_t rule_count = (size_t)call->task.binding_count * ASHLAR_MAX_RANK;
    size_t bytes = ash_round_up(sizeof *fault + rule_count * sizeof(ash_rule), ELEMENT_ALIGNMENT);
    size_t largest = 0;
    for (int i = 0; i < call->task.binding_count; i++) {
        size_t element_bytes = call->task.bindings[i].part.store->type->size_bytes;
        bool has_constant = variant->operands[i].form.footprint.kept_constant;
        largest = ASH_MAX(largest, element_bytes);
        if (fault) {
            ash_rule *rules = (ash_rule *)(fault + 1) + i * ASHLAR_MAX_RANK;
            write_rules(variant, i, rules);
            rules->constant_bytes = (int64_t)bytes;
            memcpy((char *)fault + bytes, call->constants[i], has_constant ? element_bytes : 0);
        }
        bytes += has_constant ? ash_round_up(element_bytes, ELEMENT_ALIGNMENT) : 0;
    }
    if (fault)
        fault->sink_bytes = (int64_t)bytes;
    return bytes + largest;
}

ashlar_status ash_faults_prepare(ash_run *run, const void *launch, const ash_variant *variant,
                                 cl_mem *record)
{
    ash_device *device = variant->params.piece->device;
    ash_record_user user = {launch};
    ASH_TRY(ash_run_lane(run, device, ASH_LANE_MAIN, &user.queue));
    size_t bytes = write_record(variant, NULL);
    ash_fault *fault = calloc(1, bytes);
    if (!fault)
        return ASH_FAIL_MEMORY();
    write_record(variant, fault);
    ashlar_status status = ash_records_take(&variant->params.call->kernel->records, user, device,
                                            fault, bytes, record);
    free(fault);
    return status;
}

static const char *cause_of(const ash_binding *binding, int64_t kind)
{
    static const char *const causes[] = {
        [ASH_FAULT_OUTSIDE] = "is out of bounds",
        [ASH_FAULT_BEYOND] = "is past the declared reach",
        [ASH_FAULT_FOREIGN] = "is a write to a cell that this shard or tile does not own",
        [ASH_FAULT_ABSENT] = "is a write to an absent brick",
        [ASH_FAULT_ITEM] = "names an item past the end of its field",
        [ASH_FAULT_UNLOADED] = "reads an array that is bound for writing alone",
    };
    if (kind != ASH_FAULT_BEYOND)
        return causes[kind];
    if (binding->narrowed)
        return "is past the reach that the kernel's text suggests, on which steps and chains "
               "rely: declare the array's reach, and give a depth of 1";
    if (binding->guessed)
        return "is away from the cell that the kernel seemed to keep to, so the array needs a "
               "reach for each axis";
    if (binding->table && binding->touches)
        return "is outside the box that `touches` gave";
    if (binding->table)
        return "is past the reach that a dry run found, so it depends on the values of an array "
               "whose reach is `auto`: declare that array's reach";
    return causes[kind];
}

ashlar_status ash_fault_raise(const ash_call *call, const ash_fault *fault)
{
    if ((uint64_t)fault->slot >= (uint64_t)call->task.binding_count || fault->kind < 1 ||
        fault->kind > ASH_FAULT_UNLOADED)
        return ASH_FAIL(ASHLAR_ERROR_ACCESS, "%s: kernel '%s' wrote astray through a pointer",
                        call->kernel->path, call->kernel->source.name);
    const ash_binding *binding = &call->task.bindings[fault->slot];
    const ashlar_shape *shape = &binding->part.view.shape;
    bool included = fault->line >= ASH_INCLUDED_LINE;
    return ASH_FAIL(ASHLAR_ERROR_ACCESS, "%s%s%lld: the access to '%s' at (%s) %s; its shape is %s",
                    call->kernel->path, included ? ": in an included file, line " : ":",
                    (long long)(fault->line % ASH_INCLUDED_LINE), binding->name,
                    ash_format(shape->rank, fault->cell, ", ").text, cause_of(binding, fault->kind),
                    ash_format(shape->rank, shape->extent, "x").text);
}

ashlar_status ash_faults_collect(ash_run *run, const void *launch, const ash_call *call,
                                 ash_device *device, int *lent_line)
{
    ash_record_user user = {launch};
    ASH_TRY(ash_run_lane(run, device, ASH_LANE_MAIN, &user.queue));
    /* A kernel could have written over a constant. */
    bool keeps = true;
    for (int i = 0; i < call->task.binding_count; i++)
        keeps &= call->task.bindings[i].boundary != ASHLAR_CONSTANT ||
                 (call->task.bindings[i].access == ASHLAR_READ && !call->task.bindings[i].pretends);
    ash_fault fault;
    ASH_TRY(ash_records_collect(&call->kernel->records, user, keeps, &fault));
    if (lent_line)
        *lent_line = fault.lent_line;
    return fault.claimed ? ash_fault_raise(call, &fault) : ASHLAR_OK;
}
