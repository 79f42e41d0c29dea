/* A query that ends by storing the values that it keeps: one pass counts, and another stores.
 * Arrays that are not whole on one device go through it in chunks, in row-major order. */
#include "lib/query/batch.h"
#include "lib/query/endings.h"
#include "lib/query/meter.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/codegen/typedef.h"
#include "lib/move/copy.h"
#include "lib/move/cut.h"

#include <stdlib.h>

#define LEAST_CHUNK_BYTES ((uint64_t)512 << 10)
#define CHUNK_SEGMENTS 8   /* of the result, each of which is an argument */
#define MAX_STAGED_BYTES 4 /* of a value; larger ones are written well enough one by one */

static const char where_source[] = {
#include "lib/query/where.inc"
};

typedef struct keeping {
    const ash_request *request;
    ash_device *device;
    ashlar_block *block;
    uint64_t units;
    uint64_t *offsets; /* of each unit of each batch in the result, and then its length */
    size_t offset_count;
    size_t next_offset;
    uint64_t *relative; /* room for one batch's */
    ash_store *result;  /* NULL while counting */
} keeping;

static void emit(ashlar_text *text, ash_template *terms, const ash_batch *batch)
{
    const ashlar_type *type = batch->request->ending;
    ash_emit_zero(ash_template_term(terms, "zero"), type, type->value_name);
    ash_template_flag(terms, "staged", ash_argument_bytes(type) <= MAX_STAGED_BYTES);
    ash_template_emit(terms, where_source, text);
}

static ashlar_status run_batch(ash_batch *batch, void *user);

static const ash_ending ending = {emit, run_batch, .row_major = true};

static ashlar_status count_batch(ash_batch *batch, keeping *work)
{
    ash_kernel *kernel = NULL;
    ASH_TRY(ash_batch_build(batch, &ending, "count_kept", &kernel));
    size_t units = ash_batch_pass(batch, work->units);
    if (units == 0)
        return ASHLAR_OK;
    uint64_t *offsets = realloc(work->offsets, (work->offset_count + units) * sizeof *offsets);
    if (!offsets)
        return ASH_FAIL_MEMORY();
    work->offsets = offsets;
    ash_args_block(&batch->args, work->block, true);
    ASH_TRY(ash_batch_launch(batch, kernel, units));
    ASH_TRY(ash_query_scratch_move(batch->run, work->block, false, offsets + work->offset_count,
                                   units * sizeof *offsets));
    for (size_t i = 0; i < units; i++, work->offset_count++)
        offsets[work->offset_count] += offsets[work->offset_count - 1];
    return ASHLAR_OK;
}

/* Stores a batch's values in `target`, whose first cell is the result's cell `base`. */
static ashlar_status store_in(ash_batch *batch, keeping *work, const uint64_t *offsets,
                              size_t units, ash_store *target, uint64_t base)
{
    for (size_t i = 0; i <= units; i++)
        work->relative[i] = offsets[i] - base;
    ASH_TRY(ash_query_scratch_move(batch->run, work->block, true, work->relative,
                                   (units + 1) * sizeof *offsets));
    ash_part whole = ash_part_whole(target);
    ash_place place = ash_part_place(&whole, target->shards);
    ash_batch_add_output(
        batch, &place,
        &(ashlar_box){{(int64_t)*work->relative}, {(int64_t)(offsets[units] - *offsets)}});
    ash_kernel *kernel = NULL;
    ASH_TRY(ash_batch_build(batch, &ending, "store_kept", &kernel));
    ash_batch_pass(batch, work->units);
    ash_args_block(&batch->args, work->block, false);
    return ash_batch_launch(batch, kernel, units);
}

static ashlar_status create_line(const keeping *work, uint64_t cells, ashlar_pool *pool,
                                 ash_store **store)
{
    ashlar_array_params params = {
        sizeof params, work->request->ending,         {1, {(int64_t)cells}},
        .pool = pool,  .device = work->device->index, .name = "result"};
    return ash_store_create_immovable(work->device->context, &params, store);
}

static ashlar_status store_batch(ash_batch *batch, keeping *work)
{
    size_t units = ash_batch_pass(batch, work->units);
    const uint64_t *offsets = work->offsets + work->next_offset;
    uint64_t cells = offsets[units] - offsets[0];
    work->next_offset += units;
    if (cells == 0)
        return ASHLAR_OK;
    if (!work->result->detached)
        return store_in(batch, work, offsets, units, work->result, 0);
    ash_store *window = NULL;
    ASH_TRY(create_line(work, cells, NULL, &window));
    ash_part from = ash_part_whole(window);
    ash_part to = ash_part_whole(work->result);
    to.view = ash_view_crop(&to.view, &(ashlar_box){{(int64_t)offsets[0]}, {(int64_t)cells}});
    ashlar_status status = store_in(batch, work, offsets, units, window, offsets[0]);
    if (status == ASHLAR_OK)
        status = ash_copy(batch->run, &to, &from);
    ash_resource_release(&window->resource);
    return status;
}

static ashlar_status run_batch(ash_batch *batch, void *user)
{
    keeping *work = user;
    return work->result ? store_batch(batch, work) : count_batch(batch, work);
}

static ashlar_status visit(ash_run *run, const ash_piece *piece, void *user)
{
    const keeping *work = user;
    return ash_run_batches(run, work->request, piece, work->request->input_count, &ending, user);
}

static uint64_t cell_bytes(const ash_request *request)
{
    uint64_t bytes = 0;
    for (int i = 0; i < request->input_count; i++)
        bytes += request->inputs[i].part.store->type->size_bytes;
    return bytes;
}

static uint64_t chunk_cells(const keeping *work, const ash_task *task, bool in_host)
{
    const ash_request *request = work->request;
    uint64_t cells = ash_cell_count(task->rank, task->box.extent);
    uint64_t most = ASH_MAX(work->device->info.max_alloc_bytes / request->ending->size_bytes, 1) *
                    CHUNK_SEGMENTS;
    if (!ash_task_blocks(task) && !in_host)
        return most;
    uint64_t bytes = cell_bytes(request) + request->ending->size_bytes;
    uint64_t room = ASH_MAX(cells / 64 * cell_bytes(request), LEAST_CHUNK_BYTES);
    room = ASH_MIN(room, ash_device_available_bytes(work->device) / 4);
    return ASH_MIN(room / bytes, most);
}

static ashlar_status run_chunks(ash_run *run, ash_meter *meter, ash_task task,
                                const ash_cut *chunks)
{
    if (chunks->count == 0)
        return ash_meter_spread(meter, run, task);
    for (uint64_t chunk = 0; chunk < chunks->count; chunk++) {
        task.box = ash_cut_piece(chunks, chunk);
        ASH_TRY(ash_meter_spread(meter, run, task));
    }
    return ASHLAR_OK;
}

static ashlar_status keep(ash_run *run, keeping *work, ashlar_pool **host)
{
    const ash_request *request = work->request;
    ash_task task = ash_request_task(request);
    task.anchor = -1;
    task.indivisible = true;
    task.visit = visit;
    task.user = work;
    work->device = ash_task_device(&task);
    work->offsets = calloc(1, sizeof *work->offsets);
    work->relative = calloc((size_t)work->units + 1, sizeof *work->relative);
    if (!work->offsets || !work->relative)
        return ASH_FAIL_MEMORY();
    ASH_TRY(ash_block_create(&(ash_block_request){.device = work->device,
                                                  .bytes = (work->units + 1) * sizeof(uint64_t),
                                                  .name = "a query"},
                             &work->block));
    const ash_part *lead = ash_request_lead(request);
    bool in_host = lead && ash_store_may_stream(lead->store);
    if (in_host)
        ASH_TRY(ash_pool_builtin(task.context, "host", host));
    ash_cut chunks = ash_cut_shape(&request->shape, chunk_cells(work, &task, in_host));
    ash_meter meter = ash_meter_start(request, 2);
    ASH_TRY(run_chunks(run, &meter, task, &chunks));
    uint64_t length = work->offsets[work->offset_count - 1];
    ASH_TRY(create_line(work, length, *host, &work->result));
    if (length)
        return run_chunks(run, &meter, task, &chunks);
    ash_meter_add(&meter, meter.total - meter.done);
    return ASHLAR_OK;
}

ashlar_status ash_query_where(ash_run *run, const ash_request *request, ash_store **result)
{
    keeping work = {request, .units = ash_query_scratch_units(request, sizeof(uint64_t)),
                    .offset_count = 1};
    ashlar_pool *host = NULL;
    ashlar_status status = keep(run, &work, &host);
    *result = work.result;
    if (work.result)
        work.result->resource.immovable = false;
    if (host)
        ash_pool_drop(host);
    if (work.block)
        ash_block_release(work.block);
    free(work.offsets);
    free(work.relative);
    return status;
}
