/* Planning a pass: several launches as one task, whose pieces compute their halos too. */
#include "lib/launch/pass_plan.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/narrow.h"
#include "lib/launch/read_call.h"

#include <string.h>

/* An array whose reach is still to be found is given whole, like a table, up to this size. */
#define SMALL_TABLE_BYTES ((uint64_t)1 << 20)

static const ashlar_shape *walked_by(const ash_call *call)
{
    return &call->task.bindings[call->task.anchor].part.view.shape;
}

static bool has_launch_axes(const ash_binding *binding, int launch_rank)
{
    bool same = binding->part.view.shape.rank == launch_rank;
    for (int axis = 0; same && axis < launch_rank; axis++)
        same = binding->axes[axis].follows == axis;
    return same;
}

/* Guards tell only that a write stays in its piece. A margin also needs it to stay in its cell. */
static bool writes_own_cell(const ash_call *call, int slot)
{
    ashlar_reach hinted;
    bool own = ash_hinted_reach(&call->kernel->source, &call->task, slot, &hinted) &&
               hinted.rank == call->task.rank && !call->kernel->source.arrays[slot].hints.away;
    for (int axis = 0; own && axis < hinted.rank; axis++)
        own = hinted.axes[axis].follows == axis && !hinted.axes[axis].below &&
              !hinted.axes[axis].above;
    return own;
}

static bool binding_suits(const ash_call *call, int slot)
{
    ash_binding binding = ash_narrow_binding(call, slot);
    const ashlar_shape *shape = &binding.part.view.shape;
    uint64_t cells = ash_cell_count(shape->rank, shape->extent);
    bool suits = cells && !binding.texture && !binding.combine &&
                 (binding.declared || !binding.sought ||
                  cells * binding.part.store->type->size_bytes <= SMALL_TABLE_BYTES);
    for (int axis = 0; axis < shape->rank; axis++) {
        const ashlar_reach_axis *rule = &binding.axes[axis];
        suits &= rule->follows == ASHLAR_WHOLE_AXIS ||
                 (rule->scale == 1 && rule->divisor == 1 &&
                  shape->extent[axis] == walked_by(call)->extent[rule->follows]);
    }
    return suits && (binding.access == ASHLAR_READ ||
                     (!binding.spread_driver && writes_own_cell(call, slot)));
}

/* A kernel would write the caller's own buffers more than once for a cell. */
static bool call_suits(const ash_call *call, const ash_call *first)
{
    const ash_task *task = &call->task;
    bool suits = !task->indivisible && task->shard < 0 &&
                 ash_cell_count(task->rank, task->box.extent) &&
                 ash_shape_equal(walked_by(call), walked_by(first));
    for (size_t i = 0; i < call->value_count; i++)
        suits &= call->values[i].space != CL_KERNEL_ARG_ADDRESS_GLOBAL;
    for (int slot = 0; suits && slot < task->binding_count; slot++)
        suits = binding_suits(call, slot);
    return suits;
}

/* The task's binding for some cells as a call follows them, or -1 if there is no room. */
static int find_array(ash_pass_plan *plan, const ash_binding *like, const ash_part *part)
{
    int rank = part->view.shape.rank;
    for (int i = 0; i < plan->task.binding_count; i++) {
        const ash_binding *known = &plan->bindings[i];
        bool same =
            known->part.store == part->store && ash_view_equal(&known->part.view, &part->view);
        for (int axis = 0; same && axis < rank; axis++)
            same = known->axes[axis].follows == like->axes[axis].follows;
        if (same)
            return i;
    }
    if (plan->task.binding_count == ASHLAR_MAX_BINDINGS)
        return -1;
    ash_binding *added = &plan->bindings[plan->task.binding_count];
    *added = (ash_binding){
        .name = like->name, .part = *part, .access = ASHLAR_READ, .declared = like->declared};
    for (int axis = 0; axis < rank; axis++)
        added->axes[axis] = (ashlar_reach_axis){like->axes[axis].follows, 0, 0, 1, 1};
    return plan->task.binding_count++;
}

/* Marks the arrays that the step after these would overwrite: `parts` are that step's. */
static void drop_overwritten(ash_pass_plan *plan, const ash_call *call, const ash_part *parts)
{
    for (int slot = 0; slot < call->task.binding_count && call->stepping.count > 1; slot++) {
        if (call->stepping.partner[slot] < 0 || call->task.bindings[slot].access != ASHLAR_WRITE)
            continue;
        for (ash_binding *at = plan->bindings; at < plan->bindings + plan->task.binding_count; at++)
            at->unsaved |= at->part.store == parts[slot].store &&
                           ash_view_equal(&at->part.view, &parts[slot].view);
    }
}

static bool add_stages(ash_pass_plan *plan, const ash_call *call, int link, int count, bool last)
{
    int slots = call->task.binding_count;
    ash_part parts[ASHLAR_MAX_BINDINGS];
    for (int slot = 0; slot < slots; slot++)
        parts[slot] = call->task.bindings[slot].part;
    if (count > ASHLAR_MAX_DEPTH - plan->stage_count)
        return false;
    for (int step = 0; step < count; step++) {
        ash_stage *stage = &plan->stages[plan->stage_count++];
        *stage = (ash_stage){link};
        for (int slot = 0; slot < slots; slot++) {
            ash_binding binding = ash_narrow_binding(call, slot);
            int array = find_array(plan, &binding, &parts[slot]);
            if (array < 0)
                return false;
            stage->arrays[slot] = (uint8_t)array;
            if (binding.access != ASHLAR_READ)
                plan->bindings[array].access = ASHLAR_UPDATE;
        }
        ash_stepping_swap(&call->stepping, slots, parts);
    }
    if (last)
        drop_overwritten(plan, call, parts);
    return true;
}

/* A window would keep what is written to an absent brick, and would not see another view's writes.
 */
static bool arrays_suit(const ash_pass_plan *plan)
{
    const ash_binding *end = plan->bindings + plan->task.binding_count;
    for (const ash_binding *a = plan->bindings; a < end; a++) {
        if (a->access == ASHLAR_READ)
            continue;
        if (a->part.store->layout->plan.traits & ASHLAR_LAYOUT_SPARSE)
            return false;
        for (const ash_binding *b = plan->bindings; b < end; b++)
            if (a != b && a->part.store == b->part.store &&
                ash_view_overlap(&a->part.view, &b->part.view))
                return false;
    }
    return true;
}

/* What the stages after some point need of an array. */
typedef struct demand {
    bool any;
    ash_margin margin; /* by the array's axes */
} demand;

static void widen(ash_margin *margin, int axis, int64_t below, int64_t above)
{
    margin->below[axis] = ASH_MAX(margin->below[axis], below);
    margin->above[axis] = ASH_MAX(margin->above[axis], above);
}

/* Adds what a stage touches of one array. Returns whether it wraps to do so. */
static bool add_touch(const ash_stage *stage, const ash_binding *binding, ash_binding *array,
                      demand *wanted)
{
    const ashlar_shape *shape = &array->part.view.shape;
    bool wraps = false;
    for (int axis = 0; axis < shape->rank; axis++) {
        ashlar_reach_axis rule = binding->axes[axis];
        if (rule.follows == ASHLAR_WHOLE_AXIS)
            continue;
        if (binding->boundary == ASHLAR_MIRROR)
            rule.below = rule.above = ASH_MAX(rule.below, rule.above);
        wraps |= binding->boundary == ASHLAR_WRAP && (rule.below || rule.above);
        int64_t most = shape->extent[axis];
        int64_t below =
            ASH_MIN(stage->margin.below[rule.follows] + ASH_MIN(rule.below, most), most);
        int64_t above =
            ASH_MIN(stage->margin.above[rule.follows] + ASH_MIN(rule.above, most), most);
        widen(&wanted->margin, axis, below, above);
        array->axes[axis].below = ASH_MAX(array->axes[axis].below, below);
        array->axes[axis].above = ASH_MAX(array->axes[axis].above, above);
    }
    wanted->any = true;
    if (binding->access == ASHLAR_WRITE)
        *wanted = (demand){false};
    return wraps;
}

static bool plan_stage(ash_pass_plan *plan, ash_stage *stage, const ash_call *call, demand *demands)
{
    for (int slot = 0; slot < call->task.binding_count; slot++) {
        const ash_margin *wanted = &demands[stage->arrays[slot]].margin;
        if (call->task.bindings[slot].access != ASHLAR_READ)
            for (int axis = 0; axis < call->task.rank; axis++)
                widen(&stage->margin, axis, wanted->below[axis], wanted->above[axis]);
    }
    bool wraps = false;
    for (int slot = 0; slot < call->task.binding_count; slot++) {
        ash_binding binding = ash_narrow_binding(call, slot);
        int array = stage->arrays[slot];
        wraps |= add_touch(stage, &binding, &plan->bindings[array], &demands[array]);
    }
    return wraps;
}

/* Where one array wraps, margins lie round the ends, and so every array must follow them there. */
static void find_margins(ash_pass_plan *plan, ash_step *const *links)
{
    demand demands[ASHLAR_MAX_BINDINGS] = {0};
    for (int i = 0; i < plan->task.binding_count; i++) {
        ash_binding *array = &plan->bindings[i];
        array->unsaved |= array->part.store->resource.transient;
        demands[i].any = !array->unsaved;
    }
    bool wraps = false;
    for (ash_stage *stage = plan->stages + plan->stage_count; stage-- > plan->stages;)
        wraps |= plan_stage(plan, stage, &links[stage->link]->call, demands);
    for (int i = 0; i < plan->task.binding_count; i++) {
        ash_binding *array = &plan->bindings[i];
        array->boundary = wraps ? ASHLAR_WRAP : ASHLAR_CLAMP;
        if (array->access == ASHLAR_READ)
            continue;
        array->access = demands[i].any ? ASHLAR_UPDATE : ASHLAR_WRITE;
        for (int axis = 0; axis < plan->task.rank; axis++)
            array->redundant |= array->axes[axis].below || array->axes[axis].above;
    }
}

/* The pieces follow an array with storage: if it can be, the last that is written. */
static int choose_anchor(const ash_pass_plan *plan)
{
    int anchor = -1;
    for (int i = 0; i < plan->task.binding_count; i++) {
        const ash_binding *array = &plan->bindings[i];
        if (!array->part.store->resource.transient && has_launch_axes(array, plan->task.rank) &&
            (anchor < 0 || array->access != ASHLAR_READ))
            anchor = i;
    }
    return anchor;
}

bool ash_pass_plan_make(ash_pass_plan *plan, ash_step *const *links, const int *counts,
                        int link_count)
{
    const ash_call *first = &links[0]->call;
    for (int i = 0; i < link_count; i++)
        if (!call_suits(&links[i]->call, first))
            return false;
    plan->task = (ash_task){.rank = first->task.rank,
                            .box = ash_box_whole(walked_by(first)),
                            .shard = -1,
                            .context = first->task.context,
                            .bindings = plan->bindings,
                            .remote = first->task.remote};
    plan->stage_count = 0;
    for (int i = 0; i < link_count; i++)
        if (!add_stages(plan, &links[i]->call, i, counts[i], i == link_count - 1))
            return false;
    plan->task.anchor = choose_anchor(plan);
    if (plan->task.anchor < 0 || !arrays_suit(plan))
        return false;
    find_margins(plan, links);
    return true;
}
