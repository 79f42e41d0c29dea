/* Dispatching: from the pieces of a launch to the kernels that it enqueues. */
#include "lib/launch/dispatch.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/faults.h"
#include "lib/launch/footprint.h"
#include "lib/launch/loans.h"
#include "lib/launch/survey.h"
#include "lib/launch/walks.h"
#include "lib/move/copy.h"
#include "lib/move/device_copy.h"
#include "lib/move/texture.h"

/* A piece on its way to the driver. It is large, so the parts of a box take turns with it. */
typedef struct dispatch {
    ash_run *run;
    const ash_launch *launch;
    const ash_call *call;
    const ash_piece *piece;
    bool after_halving;
    ash_variant variant;
    ash_walk_launch walk;
    ash_args args;
} dispatch;

static bool fits_arguments(dispatch *d)
{
    return ash_variant_argument_bytes(&d->variant, &d->args) <=
           ASH_MIN(d->piece->device->info.max_argument_bytes, 8 * ASH_MAX_ARGS);
}

/* Makes the leanest variant for a box, and counts its segments beyond one an array that a smaller
 * box might do without. */
static ashlar_status try_box(dispatch *d, const ashlar_box *box, bool narrow, int *spare)
{
    ASH_TRY(ash_variant_init(&d->variant,
                             &(ash_variant_params){d->call, d->piece, *box, narrow, .lean = true}));
    for (int i = 0; i < d->call->task.binding_count; i++) {
        const ash_storage *storage = &d->variant.operands[i].form.storage;
        *spare += storage->based ? storage->segments - 1 : 0;
    }
    return ASHLAR_OK;
}

static ashlar_status refuse_segments(const dispatch *d)
{
    const ash_operand *operands = d->variant.operands;
    int worst = 0;
    for (int i = 1; i < d->call->task.binding_count; i++)
        if (operands[i].form.storage.segments > operands[worst].form.storage.segments)
            worst = i;
    return ASH_FAIL(
        ASHLAR_ERROR_UNSUPPORTED,
        "the kernel may touch %d segments of '%s' at once, and its arguments would pass "
        "the %zu bytes that %s takes: raise the allocation limit, or declare a reach "
        "in a kernel with _FOREACH",
        operands[worst].form.storage.segments, d->call->task.bindings[worst].name,
        ASH_MIN(d->piece->device->info.max_argument_bytes, 8 * ASH_MAX_ARGS),
        d->piece->device->info.name);
}

/* Finds whether a box is to be given only its own segments, and whether it is better cut in two. */
static ashlar_status choose_segments(dispatch *d, const ashlar_box *box, bool *narrow, bool *halve)
{
    const ash_task *task = &d->call->task;
    bool segmented = false;
    for (int i = 0; i < task->binding_count; i++)
        segmented |= d->piece->places[i].shard->segment_count > 1;
    if (!segmented)
        return ASHLAR_OK;
    int spare = 0;
    uint64_t cells = ash_cell_count(task->rank, box->extent);
    bool large = cells >= ash_walk_for(d->piece->device)->halved_cells;
    ASH_TRY(try_box(d, box, false, &spare));
    if (!large && !d->after_halving && fits_arguments(d))
        return ASHLAR_OK;
    *narrow = true;
    ashlar_box least = *box;
    for (int axis = 0; axis < task->rank && !task->indivisible; axis++)
        least.extent[axis] = 1;
    ASH_TRY(try_box(d, &least, true, &(int){0}));
    if (!fits_arguments(d))
        return refuse_segments(d);
    if (cells > 0 && !task->indivisible) {
        ASH_TRY(try_box(d, box, true, &spare));
        *halve = cells > 1 && ((large && spare > 0) || !fits_arguments(d));
    }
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
static ashlar_status choose_halves(dispatch *d, const ashlar_box *box, ashlar_box *halves)
{
    int fewest = INT32_MAX;
    const ash_place *anchor = &d->piece->places[d->call->task.anchor];
    uint8_t order[ASHLAR_MAX_RANK];
    ash_view_order(&anchor->view, anchor->shard->layout->plan.order, order);
    for (int i = 0; i < d->call->task.rank; i++) {
        if (box->extent[order[i]] < 2)
            continue;
        ashlar_box trial[2];
        int spare = 0;
        cut_in_two(box, order[i], trial);
        ASH_TRY(try_box(d, &trial[0], true, &spare));
        ASH_TRY(try_box(d, &trial[1], true, &spare));
        if (spare < fewest) {
            fewest = spare;
            halves[0] = trial[0];
            halves[1] = trial[1];
        }
    }
    return ASHLAR_OK;
}

static bool has_items(const ash_range *range)
{
    bool any = range->dimensions > 0;
    for (cl_uint i = 0; i < range->dimensions; i++)
        any &= range->global[i] > 0;
    return any;
}

/* Whether one launch, on the arrays' own storage, is all that the call needs. */
static bool is_whole_call(const dispatch *d, const ashlar_box *box, uint64_t values)
{
    const ash_task *task = &d->call->task;
    bool whole =
        ash_cell_count(task->rank, box->extent) == ash_cell_count(task->rank, task->box.extent);
    for (int i = 0; i < task->binding_count; i++) {
        const ash_operand *operand = &d->variant.operands[i];
        whole &= operand->place.shard == task->bindings[i].part.store->shards &&
                 !operand->form.route.copies && !task->bindings[i].texture &&
                 !task->bindings[i].resets;
    }
    /* A value that is left over would go unchecked. */
    size_t passed = 0;
    for (; values; values &= values - 1)
        passed++;
    return whole && passed == d->call->value_count && !ash_variant_reports(&d->variant);
}

/* A piece that lends addresses is confirmed at once, while it is the only one to change them. */
static ashlar_status enqueue_lending(dispatch *d, ash_kernel *kernel, ash_loans *loans)
{
    ASH_TRY(ash_loans_open(d->run, &d->variant, loans));
    ASH_TRY(ash_enqueue_kernel(d->run, kernel, &d->args, &d->walk.range));
    int line = 0;
    if (loans->any)
        ASH_TRY(ash_faults_collect(d->run, d->launch, d->call, d->piece->device, &line));
    return line ? ash_loans_check(d->run, &d->variant, loans, line) : ASHLAR_OK;
}

static ashlar_status enqueue_dry(dispatch *d, ash_kernel *kernel, const ashlar_box *box,
                                 ash_variant_extras *extras)
{
    ASH_TRY(ash_survey_open(&d->variant, box, extras));
    ASH_TRY(ash_variant_pass(&d->variant, kernel, extras, &d->args, &(uint64_t){0}));
    ASH_TRY(ash_enqueue_kernel(d->run, kernel, &d->args, &d->walk.range));
    return ash_survey_collect(d->run, &d->variant, box, extras);
}

/* Launches the variant on a box, unless that has too many groups. */
static ashlar_status enqueue(dispatch *d, ash_kernel *kernel, const ashlar_box *box)
{
    const ash_call *call = d->call;
    const ash_variant *variant = &d->variant;
    bool has_cells = ash_cell_count(call->task.rank, box->extent) > 0;
    d->walk = (ash_walk_launch){.range = call->plan.range, .fits = true};
    ash_walker walker = variant->walker;
    walker.box = box;
    if (walker.driver >= 0 && has_cells)
        ASH_TRY(ash_walk_for(walker.device)->plan(&walker, &variant->walk, kernel, &d->walk));
    if (call->inquiry && !atomic_exchange(&call->inquiry->answered, true))
        *call->inquiry->traversal = d->walk.taken;
    bool runs = !call->inquiry && d->walk.fits && has_cells && has_items(&d->walk.range);
    ash_variant_extras extras = {&d->walk.argument};
    if (runs && ash_variant_reports(variant))
        ASH_TRY(ash_faults_prepare(d->run, d->launch, variant, &extras.record));
    if (runs && ash_variant_is_dry(variant)) {
        ashlar_status status = enqueue_dry(d, kernel, box, &extras);
        ash_survey_free(variant, &extras);
        return status;
    }
    uint64_t values = 0;
    ASH_TRY(ash_variant_pass(variant, kernel, &extras, &d->args, &values));
    if (!runs)
        return ASHLAR_OK;
    for (const ash_operand *at = variant->operands; at < variant->operands + walker.count; at++) {
        if (at->form.route.copies)
            ASH_TRY(ash_refresh_copies(d->run, at->place.store, at->place.shard));
        if (at->form.footprint.textured)
            ASH_TRY(ash_texture_refresh(d->run, at->place.store));
    }
    ash_loans loans = {0};
    ashlar_status status = enqueue_lending(d, kernel, &loans);
    ash_loans_free(&loans);
    if (status == ASHLAR_OK && is_whole_call(d, box, values))
        ash_memo_write(&call->kernel->memos, d->launch->key, kernel, &d->args, values,
                       &d->walk.range);
    return status;
}

/* The fastest variant for a box that the device can be given. */
static ashlar_status build(dispatch *d, ash_variant_params params, ash_kernel **kernel)
{
    params.hinted = !d->call->kernel->hints_fail;
    ASH_TRY(ash_variant_init(&d->variant, &params));
    ashlar_box core = ash_walk_core(&d->variant.walk, &params.box);
    params.lean = !fits_arguments(d);
    params.plain |= !ash_cell_count(d->call->task.rank, core.extent);
    if (params.lean || params.plain)
        ASH_TRY(ash_variant_init(&d->variant, &params));
    return ash_variant_build(&d->variant, kernel);
}

/* Launches what one kernel can take of a box, and gives that `core`, unless it is to be halved. */
static ashlar_status dispatch_core(dispatch *d, const ashlar_box *box, bool plain, ashlar_box *core,
                                   bool *halve)
{
    ash_variant_params params = {d->call, d->piece, *box, .plain = plain};
    ASH_TRY(choose_segments(d, box, &params.narrow, halve));
    if (*halve)
        return ASHLAR_OK;
    ash_kernel *kernel = NULL;
    ASH_TRY(build(d, params, &kernel));
    *core = ash_walk_core(&d->variant.walk, box);
    ASH_TRY(enqueue(d, kernel, core));
    *halve = !d->walk.fits;
    return ASHLAR_OK;
}

static ashlar_status dispatch_box(dispatch *d, const ashlar_box *box, bool plain);

static ashlar_status dispatch_rest(dispatch *d, const ashlar_box *box, const ashlar_box *core)
{
    ashlar_box rest[2 * ASHLAR_MAX_RANK];
    int count = ash_box_subtract(d->call->task.rank, box, core, rest);
    for (int i = 0; i < count; i++)
        ASH_TRY(dispatch_box(d, &rest[i], true));
    return ASHLAR_OK;
}

static ashlar_status dispatch_box(dispatch *d, const ashlar_box *box, bool plain)
{
    bool halve = false;
    ashlar_box core = *box;
    ASH_TRY(dispatch_core(d, box, plain, &core, &halve));
    int rank = d->call->task.rank;
    if (!halve)
        return ash_cell_count(rank, core.extent) < ash_cell_count(rank, box->extent)
                   ? dispatch_rest(d, box, &core)
                   : ASHLAR_OK;
    ashlar_box halves[2];
    ASH_TRY(choose_halves(d, box, halves));
    d->after_halving = true;
    ASH_TRY(dispatch_box(d, &halves[0], plain));
    return dispatch_box(d, &halves[1], plain);
}

ashlar_status ash_dispatch_piece(ash_run *run, const ash_launch *launch, const ash_piece *piece)
{
    dispatch d;
    d.run = run;
    d.launch = launch;
    d.call = d.launch->call;
    d.piece = piece;
    d.after_halving = false;
    bool dry = false;
    for (int i = 0; i < d.call->task.binding_count; i++) {
        dry |= d.call->task.bindings[i].role == ASH_ROLE_NOTED;
        if (ash_footprint_wants_image(d.call, piece, i))
            ASH_TRY(ash_texture_create(piece->places[i].store));
    }
    return dispatch_box(&d, &piece->box, dry);
}

static ashlar_status visit(ash_run *run, const ash_piece *piece, void *launch)
{
    return ash_dispatch_piece(run, launch, piece);
}

static ashlar_status confirm(ash_run *run, ash_device *device, void *launch)
{
    return ash_faults_collect(run, launch, ((const ash_launch *)launch)->call, device, NULL);
}

static ashlar_status reset(ash_run *run, const ash_binding *binding)
{
    char identity[ASH_MAX_FOLDED_BYTES];
    ash_fold_identity(binding->combine, binding->part.store->type, identity, 1);
    ash_store_written(binding->part.store);
    return ash_fill(run, &binding->part, identity);
}

ashlar_status ash_dispatch_call(ash_run *run, const ash_call *call, const ash_memo_key *key)
{
    for (int i = 0; i < call->task.binding_count && !call->inquiry; i++)
        if (call->task.bindings[i].resets)
            ASH_TRY(reset(run, &call->task.bindings[i]));
    ash_launch launch = {call, key};
    ash_task task = call->task;
    task.visit = visit;
    task.confirm = confirm;
    task.user = &launch;
    ashlar_status status = ash_spread(run, &task);
    ash_records_abandon(&call->kernel->records, &launch);
    return status;
}
