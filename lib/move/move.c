/* Fills, uploads, downloads and copies, as the jobs that callers submit. */
#include <ashlar/move.h>

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/copy.h"
#include "lib/move/cut.h"
#include "lib/move/device_copy.h"
#include "lib/move/staging.h"
#include "lib/move/transfer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What a callback fills before it is uploaded. */
#define BATCH_BYTES ((uint64_t)16 << 20)

typedef struct move_job {
    ash_job job;
    ash_use uses[2];
    ash_part to;   /* without a store for a download */
    ash_part from; /* with a store for a download or a copy */
    ash_host_region host;
    void (*callback)(void *user, const int64_t *cell, void *value);
    void *user;
    _Alignas(max_align_t) char value[];
} move_job;

static uint64_t cells_of(const ash_part *part)
{
    return ash_cell_count(part->view.shape.rank, part->view.shape.extent);
}

static void destroy(ash_job *job)
{
    free(job);
}

static ashlar_status give_result(const ash_job *job, ashlar_array **array)
{
    return ash_array_from_part(&((const move_job *)job)->to, array);
}

/* Submits a copy of `draft`, whose job has its `run` and `blocks`. A fill's `value` may be NULL. */
static ashlar_status submit(const move_job *draft, const void *value, size_t value_bytes,
                            const ashlar_async *async)
{
    move_job *move = calloc(1, sizeof *move + value_bytes);
    if (!move)
        return ASH_FAIL_MEMORY();
    memcpy(move, draft, sizeof *move);
    if (value)
        ash_type_settle_bools(draft->to.store->type, memcpy(move->value, value, value_bytes));
    ash_job *job = &move->job;
    ash_store *to = move->to.store;
    ash_store *from = move->from.store;
    if (to) {
        bool whole = ash_part_is_whole(&move->to);
        move->uses[job->use_count++] =
            (ash_use){&to->resource, whole ? ASHLAR_WRITE : ASHLAR_UPDATE};
        job->context = to->context;
        job->result = give_result;
    }
    if (from) {
        move->uses[job->use_count++] = (ash_use){&from->resource, ASHLAR_READ};
        job->context = from->context;
    }
    job->uses = move->uses;
    job->destroy = destroy;
    return ash_submit(job, async);
}

static ashlar_status run_fill(const ash_job *job, ash_run *run)
{
    const move_job *move = (const move_job *)job;
    ash_store_written(move->to.store);
    return ash_fill(run, &move->to, move->value);
}

ashlar_status ashlar_fill(ashlar_array *array, const void *value, const ashlar_async *async)
{
    ASH_NEED(array);
    const ash_store *store = array->part.store;
    move_job draft = {.job = {.run = run_fill, .blocks = store->detached}, .to = array->part};
    return submit(&draft, value, store->type->size_bytes, async);
}

static void call_back(const move_job *move, const ashlar_box *box, char *value)
{
    int rank = move->to.view.shape.rank;
    size_t element_bytes = move->to.store->type->size_bytes;
    memset(value, 0, (size_t)ash_cell_count(rank, box->extent) * element_bytes);
    int64_t within[ASHLAR_MAX_RANK] = {0};
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    do {
        for (int axis = 0; axis < rank; axis++)
            cell[axis] = box->origin[axis] + within[axis];
        move->callback(move->user, cell, value);
        ash_type_settle_bools(move->to.store->type, value);
        value += element_bytes;
    } while (ash_next_cell(rank, box->extent, within));
}

static ashlar_status run_fill_with(const ash_job *job, ash_run *run)
{
    const move_job *move = (const move_job *)job;
    const ashlar_type *type = move->to.store->type;
    ashlar_box held = ash_part_held(&move->to);
    ashlar_shape shape = ash_view_crop(&move->to.view, &held).shape;
    if (!ash_cell_count(shape.rank, shape.extent))
        return ASHLAR_OK;
    ash_cut cut = ash_cut_shape(&shape, BATCH_BYTES / type->size_bytes);
    /* The callback may store through a pointer to the widest vector. */
    size_t alignment = sizeof(cl_long16);
    uint64_t bytes = ash_cell_count(cut.piece.rank, cut.piece.extent) * type->size_bytes;
    char *batch = aligned_alloc(alignment, (size_t)ash_round_up(bytes, alignment));
    if (!batch)
        return ASH_FAIL_MEMORY();
    ash_store_written(move->to.store);
    ashlar_status status = ASHLAR_OK;
    for (uint64_t piece = 0; piece < cut.count && status == ASHLAR_OK; piece++) {
        ashlar_box box = ash_cut_piece(&cut, piece);
        for (int axis = 0; axis < shape.rank; axis++)
            box.origin[axis] += held.origin[axis];
        ash_part part = {move->to.store, ash_view_crop(&move->to.view, &box)};
        ash_host_region region = ash_host_region_packed(type, &part.view.shape, batch);
        call_back(move, &box, batch);
        status = ash_transfer_part(run, ASH_UP, &part, &region);
    }
    free(batch);
    return status;
}

ashlar_status ashlar_fill_with(ashlar_array *array,
                               void (*callback)(void *user, const int64_t *cell, void *value),
                               void *user, const ashlar_async *async)
{
    ASH_NEED(array);
    ASH_NEED(callback);
    move_job draft = {.job = {.run = run_fill_with, .blocks = true},
                      .to = array->part,
                      .callback = callback,
                      .user = user};
    return submit(&draft, NULL, 0, async);
}

static ashlar_status read_transfer(const ashlar_array *array, const void *host,
                                   const ashlar_transfer_params *params, ash_part *part,
                                   ash_host_region *region)
{
    *part = array->part;
    ASH_TRY(ash_host_region_of_caller(part->store->type, host, params, &part->view, region));
    return ash_part_check_held(part);
}

static ashlar_status run_upload(const ash_job *job, ash_run *run)
{
    const move_job *move = (const move_job *)job;
    ash_store_written(move->to.store);
    return ash_transfer_part(run, ASH_UP, &move->to, &move->host);
}

ashlar_status ashlar_upload(ashlar_array *array, const void *host,
                            const ashlar_transfer_params *params, const ashlar_async *async)
{
    ASH_NEED(array);
    move_job draft = {.job = {.run = run_upload, .blocks = true}};
    ASH_TRY(read_transfer(array, host, params, &draft.to, &draft.host));
    return submit(&draft, NULL, 0, async);
}

static ashlar_status run_download(const ash_job *job, ash_run *run)
{
    const move_job *move = (const move_job *)job;
    return ash_transfer_part(run, ASH_DOWN, &move->from, &move->host);
}

ashlar_status ashlar_download(ashlar_array *array, void *host, const ashlar_transfer_params *params,
                              const ashlar_async *async)
{
    ASH_NEED(array);
    move_job draft = {.job = {.run = run_download, .blocks = true}};
    ASH_TRY(read_transfer(array, host, params, &draft.from, &draft.host));
    return submit(&draft, NULL, 0, async);
}

static ashlar_status run_copy(const ash_job *job, ash_run *run)
{
    const move_job *move = (const move_job *)job;
    ash_store_written(move->to.store);
    return ash_copy(run, &move->to, &move->from);
}

/* The one device that holds all of a store, or NULL. */
static ash_device *sole_device(const ash_store *store)
{
    return store->shard_count == 1 && !store->detached ? store->shards->device : NULL;
}

static ashlar_status copy_through_host(const move_job *move, ash_run *run, uint64_t bytes)
{
    char *memory = bytes <= SIZE_MAX ? malloc((size_t)bytes) : NULL;
    if (!memory)
        return ASH_FAIL(ASHLAR_ERROR_MEMORY,
                        "a copy between views that overlap needs a temporary of %" PRIu64
                        " bytes, and the host has no room for it",
                        bytes);
    ash_host_region region =
        ash_host_region_packed(move->to.store->type, &move->to.view.shape, memory);
    ashlar_status status = ash_transfer_part(run, ASH_DOWN, &move->from, &region);
    if (status == ASHLAR_OK)
        status = ash_transfer_part(run, ASH_UP, &move->to, &region);
    free(memory);
    return status;
}

static ashlar_status run_overlapping_copy(const ash_job *job, ash_run *run)
{
    const move_job *move = (const move_job *)job;
    ash_store *store = move->to.store;
    if (ash_view_equal(&move->to.view, &move->from.view))
        return ASHLAR_OK;
    ash_store_written(store);
    ash_device *device = sole_device(store);
    uint64_t bytes = cells_of(&move->to) * store->type->size_bytes;
    ash_place scratch = {0};
    ashlar_status status = ASHLAR_ERROR_MEMORY;
    if (device && bytes <= ash_device_available_bytes(device))
        status = ash_scratch_create(device, store->type, &move->to.view.shape, &scratch);
    if (status == ASHLAR_ERROR_MEMORY)
        return copy_through_host(move, run, bytes);
    ash_part between = {scratch.store, scratch.view};
    if (status == ASHLAR_OK)
        status = ash_copy(run, &between, &move->from);
    if (status == ASHLAR_OK)
        status = ash_copy(run, &move->to, &between);
    ash_scratch_release(&scratch);
    return status;
}

ashlar_status ashlar_copy(ashlar_array *to, ashlar_array *from, const ashlar_async *async)
{
    ASH_NEED(to);
    ASH_NEED(from);
    ASH_TRY(ash_copy_check(&to->part, &from->part));
    ASH_TRY(ash_part_check_held(&to->part));
    ASH_TRY(ash_part_check_held(&from->part));
    bool overlaps =
        to->part.store == from->part.store && ash_view_overlap(&to->part.view, &from->part.view);
    const ash_device *device = sole_device(to->part.store);
    bool blocks = overlaps || !device || device != sole_device(from->part.store);
    move_job draft = {.job = {.run = overlaps ? run_overlapping_copy : run_copy, .blocks = blocks},
                      .to = to->part,
                      .from = from->part};
    return submit(&draft, NULL, 0, async);
}
