/* Running a call whose reaches are still to be found, by a callback or by a dry run.
 *
 * In the dry run the arrays in question are not there, and read as zeros. Where that misleads it,
 * the guards of the real run notice. */
#include "lib/launch/find_reach.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/dispatch.h"

#include <stdlib.h>
#include <string.h>

typedef struct finding {
    ash_call call; /* with `bindings` */
    ash_binding bindings[ASHLAR_MAX_BINDINGS];
    ash_binding dry_bindings[ASHLAR_MAX_BINDINGS];
} finding;

/* Whether every piece of the launch finds the whole array in place. Ranks must answer alike. */
static bool is_resident(const ash_task *task, const ash_binding *binding)
{
    const ash_store *store = binding->part.store;
    const ash_store *anchor = task->bindings[task->anchor].part.store;
    return !task->remote && store->shard_count == 1 && !ash_store_streams(store) &&
           anchor->shard_count == 1 && anchor->shards->device == store->shards->device;
}

static bool needs_table(const ash_task *task, const ash_binding *binding)
{
    return binding->sought && !is_resident(task, binding);
}

static bool is_surveyed(const ash_binding *binding)
{
    return binding->table && !binding->touches;
}

static bool needs_marks(const ash_call *call, const ash_binding *binding)
{
    return call->checked && binding->combine == ASHLAR_COMBINE_DISJOINT &&
           !is_resident(&call->task, binding);
}

bool ash_reach_is_to_find(const ash_call *call)
{
    const ash_task *task = &call->task;
    if (task->anchor < 0 || !ash_cell_count(task->rank, task->box.extent))
        return false;
    bool any = false;
    for (int i = 0; i < task->binding_count; i++)
        any |= needs_table(task, &task->bindings[i]) || needs_marks(call, &task->bindings[i]);
    return any && !call->inquiry;
}

static int64_t bounded(int64_t number)
{
    int64_t most = (int64_t)(ASH_MAX_SIZE / 4);
    return ASH_MAX(ASH_MIN(number, most), -most);
}

static void ask_callback(const ash_binding *binding)
{
    ash_reach_table *table = binding->table;
    int64_t block[ASHLAR_MAX_RANK] = {0};
    do {
        ashlar_box cells = ash_reach_table_cells(table, block);
        ashlar_box touched = {0};
        binding->touches(binding->user, &cells, &touched);
        ash_interval spans[ASHLAR_MAX_RANK];
        bool any = true;
        for (int axis = 0; axis < table->rank; axis++) {
            int64_t low = bounded(touched.origin[axis]);
            spans[axis] = (ash_interval){low, low + bounded(touched.extent[axis]) - 1};
            any &= touched.extent[axis] > 0;
        }
        if (any)
            ash_reach_table_add(table, block, spans);
    } while (ash_next_cell(table->launch_rank, table->count, block));
}

/* A kernel would write the caller's own buffers twice. */
static bool can_run_dry(const ash_call *call)
{
    for (size_t i = 0; i < call->value_count; i++)
        if (call->values[i].space == CL_KERNEL_ARG_ADDRESS_GLOBAL)
            return false;
    return !call->task.indivisible;
}

static ashlar_status prepare(const ash_call *call, ash_binding *binding)
{
    const ash_task *task = &call->task;
    const ash_store *store = binding->part.store;
    if (needs_marks(call, binding)) {
        uint64_t bits = ash_cell_count(store->shape.rank, store->shape.extent);
        if (!(binding->changed = calloc((size_t)(bits * store->type->size_bytes / 8 + 1), 1)))
            return ASH_FAIL_MEMORY();
    }
    if (!needs_table(task, binding) || !(binding->touches || can_run_dry(call)))
        return ASHLAR_OK;
    ASH_TRY(ash_reach_table_create(task->rank, &task->box, binding->part.view.shape.rank,
                                   &binding->table));
    binding->declared = true;
    if (binding->touches)
        ask_callback(binding);
    return ASHLAR_OK;
}

static ash_role role_of(const ash_call *call, int slot)
{
    const ash_binding *binding = &call->task.bindings[slot];
    const ash_source *source = &call->kernel->source;
    const ash_array_hints *hints = &source->arrays[slot].hints;
    if (is_surveyed(binding))
        return ASH_ROLE_NOTED;
    if (binding->access == ASHLAR_READ)
        return ASH_ROLE_REAL;
    bool read = hints->reads || hints->addressed || source->has_includes;
    return read && !ash_is_operator(binding->combine) ? ASH_ROLE_SCRATCH : ASH_ROLE_MUTED;
}

/* Checked mode keeps the addresses that come of zeros within the arrays. */
static ashlar_status run_dry(ash_run *run, finding *f)
{
    ash_call dry = f->call;
    dry.checked = true;
    dry.task.bindings = f->dry_bindings;
    dry.task.progress = NULL;
    dry.plan.traversal = (ashlar_traversal){0};
    for (int i = 0; i < dry.task.binding_count; i++) {
        ash_binding *binding = &f->dry_bindings[i];
        *binding = f->bindings[i];
        binding->role = role_of(&f->call, i);
        binding->pretends = binding->access != ASHLAR_READ;
        binding->access = ASHLAR_READ;
        binding->resets = false;
    }
    return ash_dispatch_call(run, &dry, &(ash_memo_key){0});
}

static void forget_survey(finding *f)
{
    for (ash_binding *at = f->bindings; at < f->bindings + f->call.task.binding_count; at++)
        if (is_surveyed(at)) {
            free(at->table);
            at->table = NULL;
            at->declared = false;
        }
}

static ashlar_status share_table(ash_remote *remote, ash_reach_table *table)
{
    char *all = NULL;
    int count = 0;
    size_t bytes = table->span_count * sizeof(ash_interval);
    ashlar_status status = remote->gather(remote, table->spans, bytes, &all, &count);
    for (int rank = 0; status == ASHLAR_OK && rank < count; rank++)
        ash_reach_table_join(table, (const ash_interval *)all + (size_t)rank * table->span_count);
    free(all);
    return status;
}

/* A dry run that goes astray or does not end leaves the whole arrays to be touched. */
static ashlar_status survey(ash_run *run, finding *f)
{
    ash_remote *remote = f->call.task.remote;
    ashlar_status status = run_dry(run, f);
    int64_t lost = status == ASHLAR_ERROR_ACCESS;
    ASH_TRY(lost ? ASHLAR_OK : status);
    if (remote)
        ASH_TRY(remote->add(remote, &lost, 1));
    if (lost)
        forget_survey(f);
    for (int i = 0; remote && i < f->call.task.binding_count; i++)
        if (is_surveyed(&f->bindings[i]))
            ASH_TRY(share_table(remote, f->bindings[i].table));
    return ASHLAR_OK;
}

static bool has_survey(const finding *f)
{
    bool any = false;
    for (int i = 0; i < f->call.task.binding_count; i++)
        any |= is_surveyed(&f->bindings[i]);
    return any;
}

/* Whether what a failed launch has written cannot change the result of another. */
static bool is_repeatable(const ash_call *call)
{
    bool repeatable = !call->task.remote;
    for (int i = 0; i < call->task.binding_count; i++) {
        const ash_binding *binding = &call->task.bindings[i];
        const ash_array_hints *hints = &call->kernel->source.arrays[i].hints;
        bool seen = hints->reads || hints->addressed || call->kernel->source.has_includes;
        repeatable &=
            !binding->changed &&
            (call->uses[i].access != ASHLAR_UPDATE || binding->resets ||
             (!ash_is_operator(binding->combine) && !seen && hints->always_set && !hints->away));
    }
    return repeatable;
}

/* If the whole arrays do not fit, the miss says more. */
static ashlar_status repeat_with_whole(ash_run *run, finding *f)
{
    ash_error miss = {0};
    ash_error_keep(&miss, ASHLAR_ERROR_ACCESS);
    forget_survey(f);
    ashlar_status status = ash_dispatch_call(run, &f->call, &(ash_memo_key){0});
    if (status == ASHLAR_ERROR_MEMORY)
        return ash_error_take(&miss);
    ash_error_clear(&miss);
    return status;
}

static ashlar_status find_and_launch(ash_run *run, finding *f)
{
    for (int i = 0; i < f->call.task.binding_count; i++)
        ASH_TRY(prepare(&f->call, &f->bindings[i]));
    if (has_survey(f))
        ASH_TRY(survey(run, f));
    ashlar_status status = ash_dispatch_call(run, &f->call, &(ash_memo_key){0});
    return status == ASHLAR_ERROR_ACCESS && has_survey(f) && is_repeatable(&f->call)
               ? repeat_with_whole(run, f)
               : status;
}

ashlar_status ash_reach_find_and_launch(ash_run *run, const ash_call *call)
{
    finding *f = malloc(sizeof *f);
    if (!f)
        return ASH_FAIL_MEMORY();
    f->call = *call;
    f->call.task.bindings = f->bindings;
    memcpy(f->bindings, call->task.bindings,
           (size_t)call->task.binding_count * sizeof *f->bindings);
    ashlar_status status = find_and_launch(run, f);
    for (int i = 0; i < call->task.binding_count; i++) {
        free(f->bindings[i].table);
        free(f->bindings[i].changed);
    }
    free(f);
    return status;
}
