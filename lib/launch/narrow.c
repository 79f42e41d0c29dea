/* Narrowing a call's bindings to what its kernel's text shows, so that passes move less. */
#include "lib/launch/narrow.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/read_call.h"
#include "lib/source/source.h"

#include <stdlib.h>
#include <string.h>

static ash_binding narrowed_by(const ash_source *source, const ash_task *task, int slot)
{
    ash_binding binding = task->bindings[slot];
    ashlar_reach hinted;
    bool known = ash_hinted_reach(source, task, slot, &hinted);
    for (int axis = 0; (known || binding.declared) && axis < hinted.rank; axis++) {
        ashlar_reach_axis *rule = &binding.axes[axis];
        const ashlar_reach_axis *seen = &hinted.axes[axis];
        if (seen->follows == ASHLAR_WHOLE_AXIS)
            continue;
        bool alike = rule->follows == seen->follows && rule->scale == 1 && rule->divisor == 1;
        binding.narrowed |= !alike || seen->below < rule->below || seen->above < rule->above;
        *rule = (ashlar_reach_axis){seen->follows,
                                    alike ? ASH_MIN(rule->below, seen->below) : seen->below,
                                    alike ? ASH_MIN(rule->above, seen->above) : seen->above, 1, 1};
    }
    binding.declared |= known;
    binding.sought &= !known;
    return binding;
}

ash_binding ash_narrow_binding(const ash_call *call, int slot)
{
    return narrowed_by(&call->kernel->source, &call->task, slot);
}

static bool is_replaced(const ash_call *call, int slot)
{
    const ash_task *task = &call->task;
    const ash_binding *binding = &task->bindings[slot];
    const ashlar_shape *shape = &binding->part.view.shape;
    return binding->access == ASHLAR_UPDATE && !binding->combine && !task->indivisible &&
           task->shard < 0 && !binding->spread_driver &&
           ash_source_plainly_sets(&call->kernel->source, slot) &&
           ash_shape_equal(shape, &task->bindings[task->anchor].part.view.shape) &&
           ash_box_contains(task->rank, &task->box, (ashlar_box[]){ash_box_whole(shape)});
}

static bool may_narrow_by_values(const ash_call *call, int slot)
{
    const ash_binding *binding = &call->task.bindings[slot];
    bool wanted = binding->declared ? call->stepping.depth != 1 : binding->sought;
    return wanted && binding->access == ASHLAR_READ && !binding->touches &&
           !ash_hinted_reach(&call->kernel->source, &call->task, slot, &(ashlar_reach){0});
}

/* A number that is converted may become a float, which divides otherwise. */
static bool stays_integer(const ash_source *source, const ash_value *value)
{
    static const char *const names[] = {"int",   "uint",  "unsigned", "unsigned int", "long",
                                        "ulong", "short", "ushort",   "char",         "uchar"};
    bool stays = !value->converts;
    for (int i = 0; i < source->parameter_count; i++)
        for (size_t k = 0; k < ASH_COUNT(names); k++)
            stays |= strcmp(source->parameters[i].name, value->name) == 0 &&
                     strcmp(source->parameters[i].type_name, names[k]) == 0;
    return stays;
}

/* False unless it is one integer, which is the same in every step. */
static bool read_constant(const ash_value *value, ash_constant *constant)
{
    const ashlar_type *type = value->type;
    if (!type || type->kind > ASHLAR_KIND_UNSIGNED || type->components != 1 || value->counts)
        return false;
    uint64_t bits = 0;
    memcpy(&bits, value->data, value->bytes);
    uint64_t sign = type->kind == ASHLAR_KIND_SIGNED ? (uint64_t)1 << (8 * value->bytes - 1) : 0;
    *constant = (ash_constant){value->name, "", true, (int64_t)((bits ^ sign) - sign)};
    return sign || bits <= INT64_MAX;
}

static ashlar_status narrow_by_values(ash_step *step, ash_constant *items)
{
    const ash_call *call = &step->call;
    ash_constants constants = {items};
    for (size_t i = 0; i < call->value_count; i++)
        constants.count += read_constant(&call->values[i], &items[constants.count]) &&
                           stays_integer(&call->kernel->source, &call->values[i]);
    if (!constants.count)
        return ASHLAR_OK;
    ash_source source;
    ashlar_status status = ash_source_specialise(&call->kernel->source, &constants, &source);
    for (int slot = 0; status == ASHLAR_OK && slot < call->task.binding_count; slot++)
        if (may_narrow_by_values(call, slot))
            step->bindings[slot] = narrowed_by(&source, &call->task, slot);
    ash_source_free(&source);
    return status;
}

ashlar_status ash_narrow_step(ash_step *step)
{
    const ash_call *call = &step->call;
    bool cut = !call->task.indivisible && (call->task.remote || ash_task_blocks(&call->task));
    bool any = false;
    for (int slot = 0; slot < call->task.binding_count; slot++) {
        ash_binding *binding = &step->bindings[slot];
        /* A step that is left over must have the reach with which the others were taken. */
        if (cut && !binding->declared && !binding->sought &&
            (binding->access == ASHLAR_READ || !call->kernel->source.arrays[slot].hints.away))
            *binding = ash_narrow_binding(call, slot);
        if (is_replaced(call, slot))
            binding->access = ASHLAR_WRITE;
        any |= may_narrow_by_values(call, slot);
    }
    if (!any || !call->value_count || !cut)
        return ASHLAR_OK;
    ash_constant *items = malloc(call->value_count * sizeof *items);
    if (!items)
        return ASH_FAIL_MEMORY();
    ashlar_status status = narrow_by_values(step, items);
    free(items);
    return status;
}
