/* A query that ends in one value: a tally for each batch, and those merged in a fixed order. */
#include "lib/query/batch.h"
#include "lib/query/endings.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_REDUCED_BYTES 128
#define CPU_LANES 16 /* as the vectors of aggregate.cl have */

static const char aggregate_source[] = {
#include "lib/query/aggregate.inc"
};

/* What one batch gave. */
typedef struct outcome {
    struct outcome *next;
    uint64_t position; /* of its first cell, in row-major order */
    ash_mark *read;
    char bytes[]; /* the tally, which begins with its count, and then its result */
} outcome;

typedef struct tallying {
    const ash_request *request;
    size_t tally_bytes;
    uint64_t units;
    ashlar_block *blocks[ASHLAR_MAX_DEVICES];
    outcome *outcomes; /* by rising position */
    ash_kernel *merge; /* for any one device */
    size_t merge_items;
    char *gathered; /* as a block holds tallies */
} tallying;

static ashlar_operation operation_of(const ash_request *request)
{
    return request->query->aggregate->operation;
}

/* The type that `it` has in kernels. */
static const ashlar_type *value_type(const ash_request *request)
{
    const ashlar_type *type = request->ending;
    return ash_type_is_half(type) ? ash_type_builtin(ASHLAR_KIND_FLOAT, 4, type->components) : type;
}

static const ashlar_type *real_type(const ash_request *request)
{
    return ashlar_type_named(request->f64 ? "f64" : "f32");
}

static const ashlar_type *result_type(const ash_request *request)
{
    ashlar_type_kind kind = request->ending->kind;
    switch (operation_of(request)) {
    case ASHLAR_SUM:
    case ASHLAR_DOT:
        return kind == ASHLAR_KIND_FLOAT
                   ? real_type(request)
                   : ashlar_type_named(kind == ASHLAR_KIND_UNSIGNED ? "u64" : "i64");
    case ASHLAR_MIN:
    case ASHLAR_MAX:
    case ASHLAR_REDUCE:
        return value_type(request);
    case ASHLAR_MEAN:
    case ASHLAR_VAR:
    case ASHLAR_STD:
        return real_type(request);
    default:
        return ashlar_type_named("i64");
    }
}

ashlar_status ash_aggregate_type(const ash_request *request, const ashlar_type **type)
{
    ashlar_operation operation = operation_of(request);
    if (operation != ASHLAR_COUNT && operation != ASHLAR_REDUCE && request->ending->components != 1)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "%s needs numbers, but `it` is %s: select a field or a component first",
                        ash_operation_name(operation), request->ending->name);
    *type = result_type(request);
    if ((*type)->size_bytes > MAX_REDUCED_BYTES)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "reduce takes up to %d bytes, and %s has %zu",
                        MAX_REDUCED_BYTES, (*type)->name, (*type)->size_bytes);
    return ASHLAR_OK;
}

/* Room for a count, and for a value at its alignment or three numbers. */
static size_t tally_bytes(const ash_request *request)
{
    size_t bytes = ASH_MAX(result_type(request)->size_bytes, 16);
    return (size_t)2 << ash_ceil_log2(bytes);
}

static void add_terms(ash_template *terms, const ash_batch *batch)
{
    static const char *const answers[ASHLAR_REDUCE + 1] = {
        [ASHLAR_COUNT] = "all.count",
        [ASHLAR_ARGMIN] = "all.index",
        [ASHLAR_ARGMAX] = "all.index",
        [ASHLAR_MEAN] = "all.count ? all.value / all.count : NAN",
        [ASHLAR_VAR] = "all.count ? all.squares / all.count : NAN",
        [ASHLAR_STD] = "all.count ? sqrt(all.squares / all.count) : NAN",
    };
    const ash_request *request = batch->request;
    const ashlar_step *step = request->query->aggregate;
    ashlar_operation op = step->operation;
    bool positions = op == ASHLAR_ARGMIN || op == ASHLAR_ARGMAX;
    bool sums = op == ASHLAR_COUNT || op == ASHLAR_SUM || op == ASHLAR_DOT || op == ASHLAR_MEAN;
    const ashlar_type *type = result_type(request);
    ash_template_set(terms, "answer_type", type->value_name);
    ash_template_set(terms, "answer", answers[op] ? answers[op] : "all.value");
    ash_template_set(terms, "total", (positions ? value_type(request) : type)->value_name);
    ash_template_flag(terms, "positions", positions);
    ash_template_flag(terms, "sums", sums);
    ash_template_flag(terms, "counts", op == ASHLAR_COUNT);
    bool moments = op == ASHLAR_VAR || op == ASHLAR_STD;
    ash_template_flag(terms, "moments", moments);
    ash_template_flag(terms, "vector_moments", moments && batch->form.loops && batch->form.flat);
    ash_template_set(terms, "real", real_type(request)->value_name);
    ash_template_set(terms, "extreme",
                     op == ASHLAR_MIN || op == ASHLAR_ARGMIN   ? "<"
                     : op == ASHLAR_MAX || op == ASHLAR_ARGMAX ? ">"
                                                               : "");
    ash_template_set(terms, "reduce", op == ASHLAR_REDUCE ? step->expression : "");
    ash_template_flag(terms, "of_bools", type->kind == ASHLAR_KIND_BOOL);
    ash_step_name(ash_template_term(terms, "step_name"), request->query, step);
    ash_template_number(terms, "tally_bytes", (int64_t)tally_bytes(request));
    ash_template_number(terms, "tallies", batch->form.loops && batch->form.flat ? CPU_LANES : 1);
}

static ashlar_status tally_batch(ash_batch *batch, void *user);

static const ash_ending ending = {aggregate_source, add_terms, .cpu_lanes = CPU_LANES,
                                  .run = tally_batch};

static ashlar_status merge(ash_run *run, const tallying *work, size_t count, ash_args *args)
{
    ash_args_init(args);
    ash_args_block(args, work->blocks[work->merge->device->index], true);
    ash_args_value(args, &(uint32_t){(uint32_t)count}, sizeof(uint32_t));
    return ash_enqueue_kernel(run, work->merge, args,
                              &(ash_range){1, {work->merge_items}, {work->merge_items}});
}

static outcome *add_outcome(tallying *work, const ashlar_box *box)
{
    outcome *made = calloc(1, sizeof *made + 2 * work->tally_bytes);
    if (!made)
        return NULL;
    const ashlar_shape *shape = &work->request->shape;
    for (int axis = 0; axis < shape->rank; axis++)
        made->position =
            made->position * (uint64_t)shape->extent[axis] + (uint64_t)box->origin[axis];
    outcome **link = &work->outcomes;
    while (*link && (*link)->position < made->position)
        link = &(*link)->next;
    made->next = *link;
    return *link = made;
}

static ashlar_status tally_batch(ash_batch *batch, void *user)
{
    tallying *work = user;
    ash_kernel *kernel = NULL;
    ash_kernel *merger = NULL;
    ASH_TRY(ash_batch_build(batch, &ending, "tally_units", &kernel));
    ASH_TRY(ash_batch_build(batch, &ending, "merge_tallies", &merger));
    ashlar_block **block = &work->blocks[batch->device->index];
    if (!*block)
        ASH_TRY(ash_block_create(&(ash_block_request){.device = batch->device,
                                                      .bytes = 2 * work->tally_bytes,
                                                      .name = "a query"},
                                 block));
    size_t units = ash_batch_pass(batch, work->units);
    ash_args_block(&batch->args, *block, true);
    ASH_TRY(ash_batch_launch(batch, kernel, units));
    tallying here = *work;
    here.merge = merger;
    here.merge_items = ash_batch_items(batch, merger);
    ASH_TRY(merge(batch->run, &here, units, &batch->args));
    outcome *made = add_outcome(work, &batch->box);
    if (!made)
        return ASH_FAIL_MEMORY();
    if (made == work->outcomes) {
        work->merge = here.merge;
        work->merge_items = here.merge_items;
    }
    /* With no other device to start and no other tile to load, nothing is gained by going on. */
    if (batch->cells == ash_cell_count(work->request->shape.rank, work->request->shape.extent))
        return ash_query_scratch_move(batch->run, *block, false, made->bytes,
                                      2 * work->tally_bytes);
    return ash_block_read(batch->run, ASH_LANE_MAIN, *block, 0, 2 * work->tally_bytes, made->bytes,
                          &made->read);
}

static ashlar_status visit(ash_run *run, const ash_piece *piece, void *user)
{
    const tallying *work = user;
    return ash_run_batches(run, work->request, piece, work->request->input_count, &ending, user);
}

/* Merges tallies that lie in a row into the first outcome, as many at a time as a block holds. */
static ashlar_status merge_row(ash_run *run, tallying *work, const char *row, size_t count)
{
    size_t bytes = work->tally_bytes;
    char *all = work->outcomes->bytes;
    ashlar_block *block = work->blocks[work->merge->device->index];
    if (count && !work->gathered && !(work->gathered = calloc((size_t)work->units + 2, bytes)))
        return ASH_FAIL_MEMORY();
    for (size_t done = 0, taken; done < count; done += taken) {
        taken = ASH_MIN(count - done, (size_t)work->units - 1);
        memcpy(work->gathered + 2 * bytes, all, bytes);
        memcpy(work->gathered + 3 * bytes, row + done * bytes, taken * bytes);
        ash_args args;
        ASH_TRY(ash_query_scratch_move(run, block, true, work->gathered, (3 + taken) * bytes));
        ASH_TRY(merge(run, work, 1 + taken, &args));
        ASH_TRY(ash_query_scratch_move(run, block, false, all, 2 * bytes));
    }
    return ASHLAR_OK;
}

static ashlar_status merge_outcomes(ash_run *run, tallying *work)
{
    size_t count = 0;
    for (const outcome *at = work->outcomes->next; at; at = at->next)
        count++;
    if (count == 0)
        return ASHLAR_OK;
    char *row = malloc(count * work->tally_bytes);
    if (!row)
        return ASH_FAIL_MEMORY();
    char *end = row;
    for (const outcome *at = work->outcomes->next; at; at = at->next, end += work->tally_bytes)
        memcpy(end, at->bytes, work->tally_bytes);
    ashlar_status status = merge_row(run, work, row, count);
    free(row);
    return status;
}

/* Tallies of reals are merged as bytes, so all processes must mean the same by them. */
static ashlar_status check_reals(const ash_request *request, ash_remote *remote)
{
    ashlar_operation operation = operation_of(request);
    if (result_type(request) != real_type(request) || operation == ASHLAR_MIN ||
        operation == ASHLAR_MAX || operation == ASHLAR_REDUCE)
        return ASHLAR_OK;
    int64_t ranks[2] = {request->f64, !request->f64};
    ASH_TRY(remote->add(remote, ranks, 2));
    if (ranks[0] && ranks[1])
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "%s needs f64 on the devices of all ranks or of none, and %" PRId64
                        " of %" PRId64 " ranks have it",
                        ash_operation_name(operation), ranks[0], ranks[0] + ranks[1]);
    return ASHLAR_OK;
}

/* Every process merges the same tallies in the same order. */
static ashlar_status merge_ranks(ash_run *run, tallying *work, ash_remote *remote)
{
    ASH_TRY(check_reals(work->request, remote));
    char *row = NULL;
    int count = 0;
    ashlar_status status =
        remote->gather(remote, work->outcomes->bytes, work->tally_bytes, &row, &count);
    if (status == ASHLAR_OK) {
        memcpy(work->outcomes->bytes, row, work->tally_bytes);
        status = merge_row(run, work, row + work->tally_bytes, (size_t)count - 1);
    }
    free(row);
    return status;
}

static ashlar_status tally(ash_run *run, tallying *work, void *result)
{
    const ash_request *request = work->request;
    ASH_TRY(ash_query_scratch_create(request, (work->units + 2) * work->tally_bytes, work->blocks));
    ash_task task = ash_request_task(request);
    task.visit = visit;
    task.user = work;
    ASH_TRY(ash_spread(run, &task));
    for (const outcome *at = work->outcomes; at; at = at->next)
        ASH_TRY(ash_mark_wait(at->read));
    if (!work->outcomes)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "the query ran on no device");
    ASH_TRY(merge_outcomes(run, work));
    if (task.remote)
        ASH_TRY(merge_ranks(run, work, task.remote));
    int64_t count;
    memcpy(&count, work->outcomes->bytes, sizeof count);
    ashlar_operation operation = operation_of(request);
    if (!count &&
        ((operation >= ASHLAR_MIN && operation <= ASHLAR_ARGMAX) || operation == ASHLAR_REDUCE))
        return ASH_FAIL(ASHLAR_ERROR_STATE, "there are no elements, so there is no %s of them",
                        ash_operation_name(operation));
    memcpy(result, work->outcomes->bytes + work->tally_bytes, result_type(request)->size_bytes);
    return ASHLAR_OK;
}

ashlar_status ash_query_aggregate(ash_run *run, const ash_request *request, void *result)
{
    tallying work = {request, tally_bytes(request)};
    work.units = ash_query_scratch_units(request, work.tally_bytes);
    ash_error failure = {0};
    ash_error_keep(&failure, tally(run, &work, result));
    while (work.outcomes) {
        outcome *done = work.outcomes;
        work.outcomes = done->next;
        ash_error_keep(&failure, ash_mark_wait(done->read));
        ash_mark_release(done->read);
        free(done);
    }
    ash_query_scratch_release(request, work.blocks);
    free(work.gathered);
    return ash_error_take(&failure);
}
