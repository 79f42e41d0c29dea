/* Checking a launch's parameters, and copying them into a call. */
#include "lib/launch/read_call.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/args.h"
#include "lib/launch/specialise.h"
#include "lib/launch/stepping.h"
#include "lib/launch/value.h"
#include "lib/launch/walks.h"
#include "lib/source/parameters.h"

#include <stdlib.h>
#include <string.h>

#define DATA_ALIGNMENT 16

typedef struct reading {
    ash_call *call;
    const ashlar_launch_params *params;
    const ash_source *source;
    ash_binding *bindings;
    const ashlar_reach *reaches[ASHLAR_MAX_BINDINGS];
    char *room;
    const ashlar_kernel *general; /* with no values compiled in */
} reading;

static size_t bytes_for(const ashlar_arg *arg)
{
    size_t bytes = !arg->array ? ash_value_max_bytes(arg)
                   : arg->boundary == ASHLAR_CONSTANT
                       ? ash_argument_bytes(arg->array->part.store->type)
                       : 0;
    return (size_t)ash_round_up(bytes, DATA_ALIGNMENT);
}

static ashlar_status add_array(reading *r, const ashlar_arg *arg, int slot)
{
    if (slot < 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' has no %s_PARAM for the array '%s'",
                        r->source->name, arg->name, arg->name);
    if (!arg->array)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' takes an array as '%s'",
                        r->source->name, arg->name);
    ash_store *store = arg->array->part.store;
    if (store->context != r->call->kernel->context)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%s' belongs to another context", arg->name);
    ash_binding *binding = &r->bindings[slot];
    ASH_TRY(ash_binding_read(arg, binding));
    binding->name = r->source->arrays[slot].name;
    binding->strays = r->source->arrays[slot].hints.strays;
    r->reaches[slot] = arg->reach;
    r->call->uses[slot].resource = &store->resource;
    r->call->constants[slot] = r->room;
    if (arg->boundary == ASHLAR_CONSTANT)
        ash_argument_write(store->type, arg->value, r->room);
    return ASHLAR_OK;
}

static ashlar_status add_arg(reading *r, const ashlar_arg *arg)
{
    ash_call *call = r->call;
    int slot = ash_find_array(r->source, arg->name);
    if (slot < 0)
        ASH_TRY(ash_check_identifier(arg->name, "an argument"));
    bool repeated = slot >= 0 && call->uses[slot].resource;
    for (size_t i = 0; i < call->value_count; i++)
        repeated |= strcmp(call->values[i].name, arg->name) == 0;
    if (repeated)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "argument '%s' is given twice", arg->name);
    if (arg->array || slot >= 0)
        return add_array(r, arg, slot);
    ASH_TRY(ash_value_read(arg, r->room, &call->values[call->value_count]));
    call->value_count++;
    return ASHLAR_OK;
}

static ashlar_status check_sharing(const ash_task *task)
{
    for (const ash_binding *a = task->bindings; a < task->bindings + task->binding_count; a++)
        for (const ash_binding *b = task->bindings; b < a; b++)
            if (a->part.store == b->part.store &&
                (a->access != ASHLAR_READ || b->access != ASHLAR_READ) &&
                ash_view_overlap(&a->part.view, &b->part.view))
                return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                                "'%s' and '%s' share cells, so both must be bound for reading",
                                b->name, a->name);
    return ASHLAR_OK;
}

static ashlar_status read_range(reading *r)
{
    const ashlar_launch_params *params = r->params;
    if (r->source->driver >= 0)
        return params->dimensions
                   ? ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                              "kernel '%s' has a _FOREACH, so it takes no global size",
                              r->source->name)
                   : ASHLAR_OK;
    if (params->dimensions < 1 || params->dimensions > 3 || params->box)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "kernel '%s' has no _FOREACH, so it takes a global size of 1 to 3 "
                        "dimensions, and no box",
                        r->source->name);
    ash_range *range = &r->call->plan.range;
    range->dimensions = (cl_uint)params->dimensions;
    for (int i = 0; i < params->dimensions; i++) {
        if (!params->local[i] != !params->local[0] ||
            (params->local[i] && params->global[i] % params->local[i]))
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "in dimension %d, the global size %zu is no multiple of the local "
                            "size %zu",
                            i, params->global[i], params->local[i]);
        range->global[i] = params->global[i];
        range->local[i] = params->local[i];
        range->offset[i] = params->offset[i];
    }
    return ASHLAR_OK;
}

static bool needs_choice_of_shard(const reading *r, int slot)
{
    const ash_store *store = r->bindings[slot].part.store;
    return store->shard_count > 1 || (r->call->task.remote && store->peers);
}

static ashlar_status choose_anchor(reading *r)
{
    ash_task *task = &r->call->task;
    const int *shard = r->params->shard;
    task->anchor = r->source->driver;
    task->indivisible = task->anchor < 0;
    for (int i = 0; i < task->binding_count && task->anchor < 0; i++)
        task->anchor = needs_choice_of_shard(r, i) ? i : -1;
    if (task->anchor < 0 && shard && task->binding_count)
        task->anchor = 0;
    task->shard = shard ? *shard : -1;
    if (task->anchor < 0)
        return ASHLAR_OK;
    const ash_binding *anchor = &r->bindings[task->anchor];
    if (task->indivisible && !shard && !(task->remote && anchor->part.store->peers))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "kernel '%s' has no _FOREACH and '%s' is split, so the launch must name a "
                        "shard",
                        r->source->name, anchor->name);
    if (shard && (*shard < 0 || *shard >= anchor->part.store->shard_count))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "there is no shard %d: '%s' has %d", *shard,
                        anchor->name, anchor->part.store->shard_count);
    const ashlar_shape *shape = &anchor->part.view.shape;
    task->rank = shape->rank;
    task->box = r->params->box ? *r->params->box : ash_box_whole(shape);
    return ash_box_check(&task->box, shape);
}

bool ash_hinted_reach(const ash_source *source, const ash_task *task, int slot, ashlar_reach *reach)
{
    const ash_array_hints *hints = &source->arrays[slot].hints;
    bool traced = !hints->hidden && !hints->outside && !source->has_includes;
    bool all_known = traced;
    *reach = (ashlar_reach){.rank = task->bindings[slot].part.view.shape.rank};
    for (int axis = 0; axis < reach->rank; axis++) {
        const ash_axis_hints *seen = &hints->axes[axis];
        bool known = traced && !seen->varies && seen->follows >= 0 && seen->follows < task->rank;
        reach->axes[axis] = (ashlar_reach_axis){known ? seen->follows : ASHLAR_WHOLE_AXIS,
                                                seen->below, seen->above};
        all_known &= known;
    }
    return all_known;
}

/* Whether each cell of the launch names one cell of the array, and no two the same. */
static bool is_one_to_one(const ash_binding *binding, int launch_rank)
{
    unsigned followed = 0;
    for (int axis = 0; axis < binding->part.view.shape.rank; axis++) {
        const ashlar_reach_axis *rule = &binding->axes[axis];
        if (rule->follows < 0 || rule->below || rule->above)
            return false;
        followed |= 1U << rule->follows;
    }
    return followed == (1U << launch_rank) - 1;
}

static ashlar_status read_reach(reading *r, int slot, const ashlar_shape *walked)
{
    static const ashlar_reach own_cell;
    ash_binding *binding = &r->bindings[slot];
    const ashlar_reach *reach = walked->rank ? r->reaches[slot] : NULL;
    bool automatic = reach && !reach->rank && reach->around == ASHLAR_AUTO;
    ashlar_reach hinted;
    binding->guessed = slot == r->source->driver && !r->source->arrays[slot].hints.away &&
                       (!reach || automatic || (!reach->rank && reach->around > 0));
    if (binding->guessed) {
        reach = &own_cell;
    } else if (automatic) {
        binding->guessed = ash_hinted_reach(r->source, &r->call->task, slot, &hinted);
        reach = binding->guessed ? &hinted : NULL;
    }
    binding->sought = !reach && r->source->driver >= 0 && (automatic || binding->touches);
    binding->strays &= !r->call->task.indivisible;
    ASH_TRY(ash_binding_set_reach(binding, reach, walked));
    /* Where the user has not said who owns a cell, pieces may write any that no other changes. */
    bool unowned =
        binding->sought || (automatic && binding->strays && !is_one_to_one(binding, walked->rank));
    bool implied = unowned && binding->access != ASHLAR_READ && !binding->combine;
    binding->combine = implied ? ASHLAR_COMBINE_DISJOINT : binding->combine;
    binding->wary = implied || r->call->checked;
    return ASHLAR_OK;
}

static ashlar_status read_reaches(reading *r)
{
    static const ashlar_shape no_cells;
    const ash_task *task = &r->call->task;
    const ashlar_shape *walked =
        task->rank ? &r->bindings[task->anchor].part.view.shape : &no_cells;
    bool partial =
        task->rank && (task->shard >= 0 || ash_cell_count(task->rank, task->box.extent) <
                                               ash_cell_count(task->rank, walked->extent));
    for (int i = 0; i < task->binding_count; i++) {
        ash_binding *binding = &r->bindings[i];
        ASH_TRY(read_reach(r, i, walked));
        const ash_part *driver = task->rank ? &r->bindings[task->anchor].part : NULL;
        if (task->remote && driver && driver->store->peers && !binding->part.store->peers)
            binding->spread_driver = driver;
        if ((partial || binding->spread_driver) && binding->access == ASHLAR_WRITE)
            binding->access = ASHLAR_UPDATE;
        r->call->uses[i].access = binding->access;
        if (binding->access == ASHLAR_WRITE &&
            (binding->combine || !ash_source_only_sets(r->source, i)))
            binding->access = ASHLAR_UPDATE;
    }
    return ASHLAR_OK;
}

/* Whether the text shows a walk that goes past an array's end. Checked mode then has the say. */
static bool is_outrun(const reading *r, int slot)
{
    const ash_task *task = &r->call->task;
    const ashlar_shape *shape = &r->bindings[slot].part.view.shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        uint32_t spans = r->source->arrays[slot].hints.axes[axis].spans;
        for (int walked = 0; walked < task->rank; walked++)
            if (spans >> walked & 1 && ash_box_end(&task->box, walked) > shape->extent[axis])
                return true;
    }
    return false;
}

static ashlar_status read_all(reading *r)
{
    for (size_t i = 0; i < r->params->arg_count; i++) {
        ashlar_arg arg;
        ASH_TRY(ash_arg_read(r->general, r->params->args, i, &arg));
        ASH_TRY(add_arg(r, &arg));
        r->room += bytes_for(&arg);
    }
    for (int i = 0; i < r->source->array_count; i++)
        if (!r->call->uses[i].resource)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' is missing its array '%s'",
                            r->source->name, r->source->arrays[i].name);
    ASH_TRY(check_sharing(&r->call->task));
    ASH_TRY(read_range(r));
    ASH_TRY(choose_anchor(r));
    ASH_TRY(ash_traversal_check(&r->call->plan.traversal, r->call->task.rank));
    for (int i = 0; i < r->source->array_count; i++)
        r->call->checked |= is_outrun(r, i);
    ASH_TRY(read_reaches(r));
    return ash_stepping_read(r->params, r->call);
}

static ashlar_status measure_data(const ashlar_kernel *kernel, const ashlar_launch_params *params,
                                  size_t *bytes, bool *compiles)
{
    if (params->arg_count > ASH_MAX_ARGS || (params->arg_count && !params->args))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a launch has %zu arguments at %p; it can have %d",
                        params->arg_count, (const void *)params->args, ASH_MAX_ARGS);
    for (size_t i = 0; i < params->arg_count; i++) {
        ashlar_arg arg;
        ASH_TRY(ash_arg_read(kernel, params->args, i, &arg));
        *bytes += bytes_for(&arg);
        *compiles |= arg.compiled;
    }
    return ASHLAR_OK;
}

ashlar_status ash_call_create(ashlar_kernel *kernel, const ashlar_launch_params *params,
                              ash_remote *remote, ash_call **made)
{
    size_t data_bytes = 0;
    bool compiles = false;
    const ashlar_kernel *general = kernel;
    ASH_TRY(measure_data(kernel, params, &data_bytes, &compiles));
    if (compiles)
        ASH_TRY(ash_user_kernel_specialise(kernel, params, &kernel));
    const ash_source *source = &kernel->source;
    size_t arrays = (size_t)source->array_count;
    size_t binding_bytes = arrays * (sizeof(ash_binding) + sizeof(ash_use) + sizeof(void *));
    ash_call *call =
        malloc(sizeof *call + binding_bytes + params->arg_count * sizeof(ash_value) + data_bytes);
    if (!call)
        return ASH_FAIL_MEMORY();
    reading r = {call, params, source, (ash_binding *)(call + 1), .general = general};
    memset(r.bindings, 0, binding_bytes);
    ash_use *uses = (ash_use *)(r.bindings + arrays);
    const void **constants = (const void **)(uses + arrays);
    *call = (ash_call){
        .job = {.context = kernel->context, .uses = uses, .use_count = arrays},
        .kernel = ash_user_kernel_retain(kernel),
        .task = {.context = kernel->context,
                 .bindings = r.bindings,
                 .binding_count = source->array_count,
                 .progress = params->progress,
                 .progress_user = params->user,
                 .remote = remote},
        .plan.traversal = params->traversal,
        .checked = params->checked || kernel->context->checked,
        .uses = uses,
        .constants = constants,
        .values = (ash_value *)(constants + arrays),
    };
    r.room = (char *)(call->values + params->arg_count);
    ashlar_status status = read_all(&r);
    if (status == ASHLAR_OK)
        *made = call;
    else
        ash_call_free(call);
    return status;
}

void ash_call_free(ash_call *call)
{
    for (size_t i = 0; i < call->value_count; i++)
        ash_value_release(&call->values[i]);
    ash_user_kernel_drop(call->kernel);
    free(call);
}
