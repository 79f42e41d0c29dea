/* Launching: a job that spreads a call, and enqueues its kernel for each piece. */
#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/launch/fault.h"
#include "lib/launch/traversal.h"
#include "lib/launch/variant.h"
#include "lib/move/device_copy.h"

/* From this size on, launches that each lie within one segment are worth their number. */
#define HALVED_CELLS_ON_GPU ((uint64_t)1 << 24)
#define HALVED_CELLS_ON_CPU ((uint64_t)1 << 18)

/* One run of a call. */
typedef struct outing {
    const ash_call *call;
    const ash_memo_key *key;
} outing;

/* A piece on its way to the driver. It is large, so the halves of a box take turns with it. */
typedef struct dispatch {
    ash_run *run;
    const ash_call *call;
    const outing *outing;
    const ash_piece *piece;
    bool after_halving;
    ash_variant variant;
    ash_args args;
} dispatch;

/* Keeps only the segments that a box needs, and counts those beyond one an array that a smaller
 * box might do without. */
static int narrow(dispatch *d, const ashlar_box *box)
{
    int spare = 0;
    ash_variant_init(&d->variant, d->call, d->piece, box);
    for (int i = 0; i < d->call->task.binding_count; i++) {
        const ash_binding *binding = &d->call->task.bindings[i];
        ash_operand *operand = &d->variant.operands[i];
        if (!binding->declared || operand->form.cyclic)
            continue;
        ashlar_box need = ash_binding_need(binding, box);
        need = ash_box_spanning(&need, &binding->part.view.shape);
        ash_operand_narrow(operand, &need);
        spare += operand->form.based ? operand->form.segments - 1 : 0;
    }
    return spare;
}

/* The bytes of the variant's arguments, with room for a walk and its spans. */
static size_t argument_bytes(dispatch *d)
{
    const ash_task *task = &d->call->task;
    size_t bytes = 0;
    for (size_t i = 0; i < d->call->value_count; i++)
        bytes += d->call->values[i].data ? d->call->values[i].bytes : sizeof(uint64_t);
    for (int i = 0; i < task->binding_count; i++) {
        const ash_form *form = &d->variant.operands[i].form;
        size_t word = form->wide_coordinates ? 8 : 4;
        ash_args_init(&d->args);
        ash_variant_pass_array(&d->variant, i, &d->args);
        bytes += d->args.overflowed ? ASH_MAX_ARG_BYTES : word * (size_t)(task->rank + 1);
        bytes += i == task->anchor ? word * (size_t)(6 * task->rank + 2) : 0;
        for (size_t k = 0; k < d->args.count; k++)
            bytes += ash_round_up(d->args.items[k].bytes, 8);
    }
    return bytes;
}

static size_t argument_limit(const dispatch *d)
{
    return ASH_MIN(d->piece->device->info.max_argument_bytes, 8 * ASH_MAX_ARGS);
}

static ashlar_status refuse_segments(dispatch *d)
{
    const ash_operand *operands = d->variant.operands;
    int worst = 0;
    for (int i = 1; i < d->call->task.binding_count; i++)
        worst = operands[i].form.segments > operands[worst].form.segments ? i : worst;
    return ASH_FAIL(
        ASHLAR_ERROR_UNSUPPORTED,
        "the kernel may touch %d segments of '%s' at once, and its arguments would pass "
        "the %zu bytes that %s takes: raise the allocation limit, or declare a reach "
        "in a kernel with _FOREACH",
        operands[worst].form.segments, d->call->task.bindings[worst].name, argument_limit(d),
        d->piece->device->info.name);
}

/* Sets up the variant for a box, or finds that it is better cut in two. */
static ashlar_status choose_segments(dispatch *d, const ashlar_box *box, bool *halve)
{
    const ash_task *task = &d->call->task;
    ash_variant_init(&d->variant, d->call, d->piece, box);
    bool segmented = false;
    for (int i = 0; i < task->binding_count; i++)
        segmented |= d->variant.operands[i].form.segments > 1;
    if (!segmented)
        return ASHLAR_OK;
    uint64_t cells = ash_cell_count(task->rank, box->extent);
    bool large =
        cells >= (d->piece->device->quirks.loops_cells ? HALVED_CELLS_ON_CPU : HALVED_CELLS_ON_GPU);
    if (!large && !d->after_halving && argument_bytes(d) <= argument_limit(d))
        return ASHLAR_OK;
    ashlar_box least = *box;
    for (int axis = 0; axis < task->rank && !task->indivisible; axis++)
        least.extent[axis] = 1;
    narrow(d, &least);
    if (argument_bytes(d) > argument_limit(d))
        return refuse_segments(d);
    if (cells > 0 && !task->indivisible) {
        int spare = narrow(d, box);
        *halve = (large && spare > 0) || argument_bytes(d) > argument_limit(d);
    }
    d->variant.box = *box;
    return ASHLAR_OK;
}

/* Cuts on a multiple of a power of two, where tiles and segments are likely to end. */
static void cut_in_two(const ashlar_box *box, int axis, ashlar_box *halves)
{
    int64_t unit = (int64_t)1 << ash_floor_log2((uint64_t)box->extent[axis] / 2);
    int64_t cut = (box->origin[axis] + box->extent[axis] / 2 + unit / 2) / unit * unit;
    halves[0] = halves[1] = *box;
    ash_box_set(&halves[0], axis, box->origin[axis], cut);
    ash_box_set(&halves[1], axis, cut, ash_box_end(box, axis));
}

/* Along the axis that leaves the fewest segments; among equals, the slowest long one. */
static void choose_halves(dispatch *d, const ashlar_box *box, ashlar_box *halves)
{
    int fewest = INT32_MAX;
    const ash_place *anchor = &d->piece->places[d->call->task.anchor];
    uint8_t order[ASHLAR_MAX_RANK];
    ash_view_order(&anchor->view, anchor->shard->layout->plan.order, order);
    for (int i = 0; i < d->call->task.rank; i++) {
        if (box->extent[order[i]] < 2)
            continue;
        ashlar_box trial[2];
        cut_in_two(box, order[i], trial);
        int spare = narrow(d, &trial[0]) + narrow(d, &trial[1]);
        if (spare < fewest) {
            fewest = spare;
            halves[0] = trial[0];
            halves[1] = trial[1];
        }
    }
}

static bool has_items(const ash_range *range)
{
    bool any = range->dimensions > 0;
    for (cl_uint i = 0; i < range->dimensions; i++)
        any &= range->global[i] > 0;
    return any;
}

/* Whether the variant's one launch, on the arrays' own storage, is all that the call needs. */
static bool is_whole_call(const ash_variant *variant)
{
    const ash_task *task = &variant->call->task;
    bool whole = ash_cell_count(task->rank, variant->box.extent) ==
                 ash_cell_count(task->rank, task->box.extent);
    for (int i = 0; i < task->binding_count; i++) {
        const ash_operand *operand = &variant->operands[i];
        whole &=
            operand->place.shard == task->bindings[i].part.store->shards && !operand->form.copies;
    }
    return whole;
}

static ashlar_status enqueue(dispatch *d, const ashlar_box *box, bool *halve)
{
    const ash_call *call = d->call;
    ash_variant *variant = &d->variant;
    ash_walker walker = {d->piece->device,  &call->kernel->source, call->task.bindings,
                         variant->operands, &call->traversal,      box};
    bool walks = walker.source->driver >= 0;
    bool has_cells = ash_cell_count(call->task.rank, box->extent) > 0;
    if (call->inquiry && !atomic_exchange(&call->inquiry->answered, true))
        walker.taken = call->inquiry->traversal;
    if (walks)
        ASH_TRY(ash_walk_choose(&walker, &variant->walk));
    ash_kernel *kernel = NULL;
    ASH_TRY(ash_variant_build(variant, d->piece->device, &kernel));
    ash_range range = call->range;
    bool fits = true;
    if (walks && has_cells)
        ASH_TRY(
            ash_walk_plan(&walker, &variant->walk, kernel, &variant->walk_words, &range, &fits));
    uint64_t values = 0;
    ASH_TRY(ash_variant_pass(variant, kernel, &d->args, &values));
    *halve = !fits;
    if (call->inquiry || !fits || !has_cells || !has_items(&range))
        return ASHLAR_OK;
    for (int i = 0; i < call->task.binding_count; i++) {
        const ash_place *place = &variant->operands[i].place;
        if (variant->operands[i].form.copies)
            ASH_TRY(ash_refresh_copies(d->run, place->store, place->shard));
    }
    ASH_TRY(ash_enqueue_kernel(d->run, kernel, &d->args, &range));
    if (is_whole_call(variant))
        ash_memo_write(call, d->outing->key, kernel, &d->args, values, &range);
    return ASHLAR_OK;
}

static ashlar_status dispatch_box(dispatch *d, const ashlar_box *box)
{
    bool halve = false;
    ASH_TRY(choose_segments(d, box, &halve));
    if (!halve)
        ASH_TRY(enqueue(d, box, &halve));
    if (!halve)
        return ASHLAR_OK;
    ashlar_box halves[2];
    choose_halves(d, box, halves);
    d->after_halving = true;
    ASH_TRY(dispatch_box(d, &halves[0]));
    return dispatch_box(d, &halves[1]);
}

static ashlar_status visit(ash_run *run, const ash_piece *piece, void *user)
{
    dispatch d;
    d.run = run;
    d.outing = user;
    d.call = d.outing->call;
    d.piece = piece;
    d.after_halving = false;
    d.variant.faults = NULL;
    if (!d.call->checked)
        return dispatch_box(&d, &piece->box);
    ASH_TRY(ash_fault_buffer(d.call, piece, &d.variant.faults));
    ashlar_status status = dispatch_box(&d, &piece->box);
    if (status == ASHLAR_OK)
        status = ash_fault_collect(run, d.call, piece->device, d.variant.faults);
    clReleaseMemObject(d.variant.faults);
    return status;
}

static ashlar_status plan_and_launch(ash_run *run, const ash_call *call, const ash_memo_key *key)
{
    outing once = {call, key};
    ash_task task = once.call->task;
    task.visit = visit;
    task.user = &once;
    return ash_spread(run, &task);
}

static ashlar_status run_call(const ash_job *job, ash_run *run)
{
    const ash_call *call = (const ash_call *)job;
    ash_memo_key key;
    ash_memo_key_of(call, &key);
    bool found = false;
    ashlar_status status = ash_memo_launch(run, call, &key, &found);
    if (!found)
        return plan_and_launch(run, call, &key);
    ash_task_done(&call->task, status);
    return status;
}

static void destroy_call(ash_job *job)
{
    ash_call_free((ash_call *)job);
}

static ashlar_status first_written(const ash_job *job, ashlar_array **array)
{
    const ash_call *call = (const ash_call *)job;
    for (int i = 0; i < call->task.binding_count; i++)
        if (call->task.bindings[i].access != ASHLAR_READ)
            return ash_array_from_part(&call->task.bindings[i].part, array);
    return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' writes no array",
                    call->kernel->source.name);
}

static ashlar_status submit(ashlar_kernel *kernel, const ashlar_launch_params *params,
                            ash_inquiry *inquiry, ash_remote *remote, const ashlar_async *async)
{
    ashlar_launch_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ash_call *call = NULL;
    ASH_TRY(ash_call_create(kernel, &ours, remote, &call));
    call->inquiry = inquiry;
    call->job.blocks = call->checked || ash_task_blocks(&call->task);
    call->job.run = run_call;
    call->job.destroy = destroy_call;
    call->job.result = first_written;
    return ash_submit(&call->job, async);
}

ashlar_status ashlar_launch(ashlar_kernel *kernel, const ashlar_launch_params *params,
                            const ashlar_async *async)
{
    ASH_NEED(kernel);
    return submit(kernel, params, NULL, NULL, async);
}

ashlar_status ash_launch_with(ashlar_kernel *kernel, const ashlar_launch_params *params,
                              ash_remote *remote)
{
    return submit(kernel, params, NULL, remote, NULL);
}

ashlar_status ash_launch_traversal(ashlar_kernel *kernel, const ashlar_launch_params *params,
                                   ashlar_traversal *traversal)
{
    *traversal = (ashlar_traversal){0};
    return submit(kernel, params, &(ash_inquiry){false, traversal}, NULL, NULL);
}
