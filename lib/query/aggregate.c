/* A query that ends in an aggregate. Its result is made chunk by chunk. Each shard keeps a running
 * tally for each cell of the chunk, and those are merged in a fixed order. */
#include "lib/query/endings.h"
#include "lib/query/meter.h"
#include "lib/query/tally.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/copy.h"
#include "lib/move/cut.h"
#include "lib/move/staging.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_CHUNK_BYTES ((uint64_t)256 << 10)
#define MOST_CHUNK_BYTES ((uint64_t)64 << 20)
#define MERGED_CELLS 4096 /* by a group of one item */
#define FIRST_RUNNING 1   /* tally; the flag lies before it */

static const char aggregate_source[] = {
#include "lib/query/aggregate.inc"
};

/* A shard's tallies, as tally.cl lays them out. */
typedef struct tallies {
    ashlar_block *block;
    ash_kernel *merger; /* NULL until a batch of the chunk has run */
    size_t items;
    bool serial;
} tallies;

typedef struct tallying {
    const ash_request *request;
    const ash_part *result;
    size_t tally_bytes;
    bool checks;          /* whether a cell may have no elements, and that is an error */
    uint64_t chunk_cells; /* the most */
    uint64_t partials;    /* the tallies of batches that a block has room for */
    tallies shards[ASHLAR_MAX_DEVICES];
    char *host; /* room for a chunk's tallies, once needed */
    ash_meter meter;

    ashlar_box chunk;  /* of the source, with all of the reduced axes */
    ash_part cells;    /* its cells of the result */
    tallies *visited;  /* those of the piece that is being visited */
    tallies *answered; /* NULL until the answers are enqueued... */
    ash_place staged;  /* ...maybe into this scratch array */
} tallying;

/* One launch's merging_t, and where its answers go. */
typedef struct merging {
    tallies *own;
    ashlar_box box; /* of the source */
    bool fresh;     /* the running tallies hold nothing yet */
    ashlar_block *answers;
    uint64_t first_answer;
} merging;

static bool is_kept(const tallying *work, int axis)
{
    return work->request->kept_axes >> axis & 1;
}

/* The cells of the result that a box of the source counts for. */
static uint64_t kept_cells(const tallying *work, const ashlar_box *box)
{
    uint64_t cells = 1;
    for (int axis = 0; axis < work->request->shape.rank; axis++)
        cells *= is_kept(work, axis) ? (uint64_t)box->extent[axis] : 1;
    return cells;
}

static void pass_merging(const tallying *work, const merging *step, ash_args *args)
{
    int rank = work->request->shape.rank;
    int64_t stride[ASHLAR_MAX_RANK];
    int64_t strides[2] = {1, 1};
    int64_t first = FIRST_RUNNING;
    for (int axis = rank - 1; axis >= 0; axis--) {
        stride[axis] = strides[is_kept(work, axis)];
        strides[is_kept(work, axis)] *= work->chunk.extent[axis];
        if (is_kept(work, axis))
            first += (step->box.origin[axis] - work->chunk.origin[axis]) * stride[axis];
    }
    const int64_t head[] = {(int64_t)kept_cells(work, &step->box),
                            FIRST_RUNNING + (int64_t)work->chunk_cells,
                            first,
                            (int64_t)step->first_answer,
                            step->answers != NULL,
                            step->fresh};
    ash_words words;
    ash_words_init(&words, true);
    ash_words_add_all(&words, head, ASH_COUNT(head));
    ash_words_add_all(&words, step->box.extent, rank);
    ash_words_add_all(&words, stride, rank);
    ash_args_block(args, step->own->block, true);
    ash_args_block(args, step->answers ? step->answers : step->own->block, true);
    ash_args_value(args, &words.data, ash_words_bytes(&words));
}

static ashlar_status merge(ash_run *run, const tallying *work, const merging *step, uint64_t slices)
{
    const tallies *own = step->own;
    uint64_t cells = kept_cells(work, &step->box);
    size_t sharers = ASH_MIN(own->items, (size_t)1 << ash_ceil_log2(slices));
    size_t turns = own->serial ? MERGED_CELLS : 1;
    size_t groups = (size_t)((cells - 1) / (own->items / sharers * turns) + 1);
    ash_args args;
    ash_args_init(&args);
    pass_merging(work, step, &args);
    const uint32_t counts[] = {(uint32_t)slices, (uint32_t)sharers, (uint32_t)turns};
    for (size_t i = 0; i < ASH_COUNT(counts); i++)
        ash_args_value(&args, &counts[i], sizeof *counts);
    return ash_enqueue_kernel(run, own->merger, &args,
                              &(ash_range){1, {groups * own->items}, {own->items}});
}

/* Whether the chunk's answers can go straight to their cells of the result. */
static bool find_in_result(const tallying *work, merging *step)
{
    const ash_store *store = work->result->store;
    if (work->checks || store->shard_count != 1 || store->detached || store->peers ||
        store->shards->device != step->own->block->device)
        return false;
    ash_shard *shard = store->shards;
    ash_place place = ash_part_place(&work->cells, shard);
    uint64_t first = 0;
    if (!ash_place_is_packed(&place, &first))
        return false;
    uint64_t segment = first >> shard->segment_shift;
    if ((first + kept_cells(work, &work->chunk) - 1) >> shard->segment_shift != segment)
        return false;
    step->answers = shard->segments[segment];
    step->first_answer = first - (segment << shard->segment_shift);
    return true;
}

static ashlar_status aim_at_answers(ash_run *run, tallying *work, merging *step)
{
    work->answered = step->own;
    if (find_in_result(work, step))
        return ASHLAR_OK;
    ASH_TRY(ash_scratch_create(step->own->block->device, work->result->store->type,
                               &work->cells.view.shape, &work->staged));
    step->answers = work->staged.shard->segments[0];
    return work->checks
               ? ash_query_scratch_move(run, step->own->block, true, &(int32_t){0}, sizeof(int32_t))
               : ASHLAR_OK;
}

static void emit(ashlar_text *text, ash_template *terms, const ash_batch *batch)
{
    ash_emit_tally(text, terms, batch);
    ash_template_emit(terms, aggregate_source, text);
}

static ashlar_status tally_batch(ash_batch *batch, void *user);

static const ash_ending ending = {emit, tally_batch, .lanes_apart = true};

static ashlar_status tally_batch(ash_batch *batch, void *user)
{
    tallying *work = user;
    tallies *own = work->visited;
    merging step = {own, batch->walk.box, .fresh = !own->merger};
    ash_kernel *kernel = NULL;
    ASH_TRY(ash_batch_build(batch, &ending, "tally_cells", &kernel));
    ASH_TRY(ash_batch_build(batch, &ending, "merge_tallies", &own->merger));
    own->items = ash_numbered_items(&batch->walk, own->merger);
    own->serial = batch->walk.form.group_items == 1;
    uint64_t cells = batch->walk.numbers ? kept_cells(work, &step.box) : 0;
    if (step.fresh && cells < kept_cells(work, &work->chunk)) {
        ASH_TRY(merge(batch->run, work, &(merging){own, work->chunk, .fresh = true}, 0));
        step.fresh = false;
    }
    if (cells == 0)
        return ASHLAR_OK;
    if (!work->request->remote && ash_box_contains(batch->walk.shape.rank, &step.box, &work->chunk))
        ASH_TRY(aim_at_answers(batch->run, work, &step));
    uint64_t slices = work->partials / cells;
    size_t groups = ash_batch_pass(batch, slices);
    if (batch->walk.form.reduced)
        groups = ash_numbered_pass_shares(&batch->walk, ash_numbered_items(&batch->walk, kernel),
                                          &slices, &batch->args);
    else
        slices = groups;
    pass_merging(work, &step, &batch->args);
    ASH_TRY(ash_batch_launch(batch, kernel, groups));
    bool answered = step.answers && batch->walk.form.reduced && slices == 1;
    return answered ? ASHLAR_OK : merge(batch->run, work, &step, slices);
}

static ashlar_status visit(ash_run *run, const ash_piece *piece, void *user)
{
    tallying *work = user;
    const ash_part *lead = ash_request_lead(work->request);
    work->visited = work->shards;
    for (int i = 0; lead && i < lead->store->shard_count; i++) {
        ashlar_box shared;
        if (ash_view_clip(&lead->view, &lead->store->shards[i].owned, &shared) &&
            ash_box_intersect(lead->view.shape.rank, &shared, &piece->box, &shared))
            work->visited = &work->shards[i];
    }
    return ash_run_batches(run, work->request, piece, work->request->input_count, &ending, user);
}

static size_t chunk_bytes(const tallying *work)
{
    return (size_t)kept_cells(work, &work->chunk) * work->tally_bytes;
}

static ashlar_status download(ash_run *run, tallying *work, const tallies *from)
{
    if (!work->host && !(work->host = malloc((size_t)work->chunk_cells * work->tally_bytes)))
        return ASH_FAIL_MEMORY();
    ASH_TRY(ash_block_move_now(run, from->block, false, FIRST_RUNNING * work->tally_bytes,
                               chunk_bytes(work), work->host));
    return ash_run_status(run);
}

/* Merges chunks of tallies that follow one another on the host, as many at a time as fit. */
static ashlar_status merge_from_host(ash_run *run, const tallying *work, merging step, char *chunks,
                                     uint64_t count)
{
    uint64_t most = work->partials / kept_cells(work, &work->chunk);
    for (uint64_t done = 0; done < count; done += most, step.fresh = false) {
        uint64_t slices = ASH_MIN(count - done, most);
        ASH_TRY(ash_block_move_now(
            run, step.own->block, true, (FIRST_RUNNING + work->chunk_cells) * work->tally_bytes,
            (size_t)slices * chunk_bytes(work), chunks + done * chunk_bytes(work)));
        ASH_TRY(merge(run, work, &step, slices));
    }
    return ASHLAR_OK;
}

/* Every process merges the same tallies in the same order. */
static ashlar_status merge_ranks(ash_run *run, tallying *work, merging step)
{
    ash_remote *remote = work->request->remote;
    char *all = NULL;
    int count = 0;
    ASH_TRY(download(run, work, step.own));
    ashlar_status status = remote->gather(remote, work->host, chunk_bytes(work), &all, &count);
    step.fresh = true;
    if (status == ASHLAR_OK)
        status = merge_from_host(run, work, step, all, (uint64_t)count);
    free(all);
    return status;
}

static ashlar_status merge_shards(ash_run *run, tallying *work)
{
    merging step = {.box = work->chunk};
    for (tallies *one = work->shards; one < work->shards + ASHLAR_MAX_DEVICES; one++) {
        if (one->merger && step.own) {
            ASH_TRY(download(run, work, one));
            ASH_TRY(merge_from_host(run, work, step, work->host, 1));
        } else if (one->merger) {
            step.own = one;
        }
    }
    if (!step.own)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "the query ran on no device");
    if (work->request->remote)
        ASH_TRY(merge_ranks(run, work, step));
    ASH_TRY(aim_at_answers(run, work, &step));
    return merge(run, work, &step, 0);
}

static ashlar_status tally_chunk(ash_run *run, tallying *work)
{
    const ash_request *request = work->request;
    work->answered = NULL;
    for (int i = 0; i < ASHLAR_MAX_DEVICES; i++)
        work->shards[i].merger = NULL;
    ash_task task = ash_request_task(request);
    task.box = work->chunk;
    task.ordered = true;
    task.visit = visit;
    task.user = work;
    ASH_TRY(ash_meter_spread(&work->meter, run, task));
    if (!work->answered)
        ASH_TRY(merge_shards(run, work));
    int32_t lacks = 0;
    if (work->checks)
        ASH_TRY(ash_query_scratch_move(run, work->answered->block, false, &lacks, sizeof lacks));
    if (lacks)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "there are no elements%s, so there is no %s of them",
                        request->kept_axes ? " for some cell of the result" : "",
                        ash_operation_name(request->query->aggregate->operation));
    if (!work->staged.store)
        return ASHLAR_OK;
    return ash_copy(run, &work->cells, (ash_part[]){ash_part_whole(work->staged.store)});
}

/* Processes must cut alike, and each holds the chunks of all for a moment. */
static ashlar_status agree_on_chunks(ash_remote *remote, uint64_t *bytes)
{
    char *all = NULL;
    int count = 0;
    ashlar_status status = remote->gather(remote, bytes, sizeof *bytes, &all, &count);
    for (int i = 0; i < count && status == ASHLAR_OK; i++) {
        uint64_t theirs;
        memcpy(&theirs, all + (size_t)i * sizeof theirs, sizeof theirs);
        *bytes = ASH_MIN(ASH_MIN(*bytes, theirs), MOST_CHUNK_BYTES / (uint64_t)count);
    }
    free(all);
    return status;
}

/* The blocks are taken before the work is spread, which leaves streaming to fit in what remains. */
static ashlar_status take_room(tallying *work, ash_cut *chunks)
{
    const ash_request *request = work->request;
    const ash_part *lead = ash_request_lead(request);
    int count = lead ? ASH_MAX(lead->store->shard_count, 1) : 1;
    ash_device *devices[ASHLAR_MAX_DEVICES];
    uint64_t bytes = ash_cell_count(request->shape.rank, request->shape.extent) / 64 *
                     request->source_type->size_bytes;
    bytes = ASH_MIN(ASH_MAX(bytes, LEAST_CHUNK_BYTES), MOST_CHUNK_BYTES);
    for (int i = 0; i < count; i++) {
        devices[i] = ash_query_device(request, i);
        if (request->kept_axes)
            bytes = ASH_MIN(bytes, ash_scratch_available_bytes(devices[i], 4 * count) / 4);
    }
    if (request->remote && request->kept_axes)
        ASH_TRY(agree_on_chunks(request->remote, &bytes));
    *chunks = ash_cut_shape(&work->result->view.shape, bytes / work->tally_bytes);
    work->chunk_cells = ash_cell_count(chunks->piece.rank, chunks->piece.extent);
    work->partials =
        ASH_MAX(ash_query_scratch_units(request, work->tally_bytes), work->chunk_cells);
    for (int i = 0; i < count; i++)
        ASH_TRY(ash_block_create(
            &(ash_block_request){.device = devices[i],
                                 .bytes = (FIRST_RUNNING + work->chunk_cells + work->partials) *
                                          work->tally_bytes,
                                 .name = "a query"},
            &work->shards[i].block));
    return ASHLAR_OK;
}

static ashlar_status tally(ash_run *run, tallying *work)
{
    const ash_request *request = work->request;
    ash_cut chunks;
    if (request->remote)
        ASH_TRY(ash_tally_check_ranks(request));
    ASH_TRY(take_room(work, &chunks));
    for (uint64_t chunk = 0; chunk < chunks.count; chunk++) {
        ashlar_box cells = ash_cut_piece(&chunks, chunk);
        work->cells = (ash_part){work->result->store, ash_view_crop(&work->result->view, &cells)};
        work->chunk = ash_box_whole(&request->shape);
        for (int axis = 0, kept = 0; axis < request->shape.rank; kept += is_kept(work, axis++))
            if (is_kept(work, axis))
                ash_box_set(&work->chunk, axis, cells.origin[kept], ash_box_end(&cells, kept));
        ASH_TRY(tally_chunk(run, work));
        ash_scratch_release(&work->staged);
    }
    return ASHLAR_OK;
}

ashlar_status ash_query_aggregate(ash_run *run, const ash_request *request, const ash_part *result)
{
    bool empty = !ash_cell_count(request->shape.rank, request->shape.extent);
    tallying work = {request, result, ash_tally_bytes(request),
                     ash_tally_needs_cells(request) && (request->query->filters || empty),
                     .meter = ash_meter_start(request, 1)};
    ashlar_status status = tally(run, &work);
    ash_store_written(result->store);
    ash_scratch_release(&work.staged);
    for (int i = 0; i < ASHLAR_MAX_DEVICES; i++)
        if (work.shards[i].block)
            ash_block_release(work.shards[i].block);
    free(work.host);
    return status;
}
