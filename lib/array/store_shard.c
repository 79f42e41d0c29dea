/* Giving a store's shard its layout, its segments and what they must hold from the start. */
#include "lib/array/array.h"
#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/pool/command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SEGMENTS 65535

/* A tile that wraps round the array's end may cover two of the array's, so it is kept. */
static bool is_tile_present(const ash_store *store, const ashlar_box *box, const int64_t *tile)
{
    const ashlar_layout_plan *plan = &store->layout->plan;
    int64_t cell[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < store->shape.rank; axis++) {
        cell[axis] = box->origin[axis] + tile[axis] * plan->tile[axis];
        int64_t end = ASH_MIN(cell[axis] + plan->tile[axis], ash_box_end(box, axis));
        if (cell[axis] < 0 || end > store->shape.extent[axis])
            return true;
    }
    return ashlar_layout_index(store->layout, cell) != plan->cells - 1;
}

static ashlar_status create_sparse(const ash_store *store, const ashlar_box *box,
                                   ashlar_layout_params *params, ashlar_layout **layout)
{
    int64_t tiles[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < store->shape.rank; axis++)
        tiles[axis] = ash_ceil_divide(box->extent[axis], store->layout->plan.tile[axis]);
    uint32_t *placement = calloc(ash_cell_count(store->shape.rank, tiles), sizeof *placement);
    if (!placement)
        return ASH_FAIL_MEMORY();
    int64_t tile[ASHLAR_MAX_RANK] = {0};
    uint32_t slots = 0;
    do {
        placement[params->placement_count++] =
            is_tile_present(store, box, tile) ? slots++ : ASHLAR_ABSENT;
    } while (ash_next_cell(store->shape.rank, tiles, tile));
    params->placement = placement;
    ashlar_status status = ashlar_layout_create(params, layout);
    free(placement);
    return status;
}

/* Plans the store's layout for a box, which may wrap. */
static ashlar_status plan_box(const ash_store *store, const ashlar_box *box, ashlar_layout **layout)
{
    ashlar_layout_params params = {.struct_size = sizeof params,
                                   .registry = store->context->registry,
                                   .spec = store->layout->spec,
                                   .type = store->type,
                                   .shape.rank = store->shape.rank};
    memcpy(params.shape.extent, box->extent, sizeof box->extent);
    if (ash_shape_equal(&params.shape, &store->shape)) {
        *layout = ash_layout_retain(store->layout);
        return ASHLAR_OK;
    }
    if (store->layout->plan.traits & ASHLAR_LAYOUT_SPARSE)
        return create_sparse(store, box, &params, layout);
    return ashlar_layout_create(&params, layout);
}

/* Segments hold a power of two of cells, so that no element straddles two. */
static ashlar_status plan_segments(ash_shard *shard, uint64_t limit_bytes, uint64_t *count)
{
    uint64_t cells = shard->layout->plan.cells;
    shard->segment_shift = ASH_ONE_SEGMENT_SHIFT;
    *count = 1;
    if (ash_shard_bytes_for(shard, cells) <= limit_bytes)
        return ASHLAR_OK;
    if (ash_shard_bytes_for(shard, 1) > limit_bytes)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the allocation limit of %" PRIu64 " bytes is below the %" PRIu64
                        " that one element needs",
                        limit_bytes, ash_shard_bytes_for(shard, 1));
    shard->segment_shift = ash_floor_log2(limit_bytes / shard->element_bytes);
    while (ash_shard_bytes_for(shard, (uint64_t)1 << shard->segment_shift) > limit_bytes)
        shard->segment_shift--;
    *count = ((cells - 1) >> shard->segment_shift) + 1;
    if (*count > MAX_SEGMENTS)
        return ASH_FAIL(ASHLAR_ERROR_MEMORY,
                        "%" PRIu64 " bytes would take %" PRIu64 " buffers under the allocation "
                        "limit of %" PRIu64 " bytes, and a shard can have %d",
                        ash_shard_bytes_for(shard, cells), *count, limit_bytes, MAX_SEGMENTS);
    return ASHLAR_OK;
}

static ashlar_status allocate_segments(ash_store *store, ash_shard *shard, const ash_wrap *wrap,
                                       bool detached)
{
    uint64_t count = 0;
    bool whole = detached || wrap->buffer;
    ASH_TRY(plan_segments(shard, whole ? UINT64_MAX : shard->device->info.max_alloc_bytes, &count));
    shard->segments = calloc(count, sizeof(ashlar_block *));
    shard->mapped = calloc(count, sizeof(char *));
    if (!shard->segments || !shard->mapped)
        return ASH_FAIL_MEMORY();
    shard->segment_count = (int)count;
    uint64_t needed_bytes = ash_shard_bytes(shard) - shard->layout->plan.table_count * 4;
    if (wrap->host && wrap->host_bytes < needed_bytes)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "host_bytes is %" PRIu64 ", but the layout needs %" PRIu64 " bytes",
                        wrap->host_bytes, needed_bytes);
    ash_block_request request = {
        .pool = store->pool,
        .device = shard->device,
        .name = store->name,
        .owner = &store->resource,
        .detached = detached,
        .host = wrap->host,
        .buffer = wrap->buffer,
        .read_only = store->resource.read_only,
    };
    for (int segment = 0; segment < shard->segment_count; segment++) {
        /* Where the cells are elsewhere, a block is there only to order their commands. */
        bool elsewhere = store->backing || store->resource.transient;
        uint64_t cells = elsewhere ? 1 : ash_shard_segment_cells(shard, segment);
        request.bytes = ash_shard_bytes_for(shard, cells);
        ASH_TRY(ash_block_create(&request, &shard->segments[segment]));
        if (store->zero_copy && !shard->segments[segment]->zero_copy)
            return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                            "zero-copy was demanded, but %s would work on a copy of this pool's "
                            "memory",
                            shard->device->info.name);
        if (wrap->host)
            request.host = (char *)request.host + request.bytes;
    }
    return ASHLAR_OK;
}

typedef struct priming {
    const ash_store *store;
    ash_shard *shard;
} priming;

static ashlar_status write_background(ash_run *run, const priming *work, size_t offset_bytes,
                                      size_t bytes)
{
    const ash_shard *shard = work->shard;
    uint64_t index = shard->layout->plan.cells - 1;
    ashlar_block *block = shard->segments[index >> shard->segment_shift];
    uint64_t at = ash_shard_offset(shard, index, offset_bytes, bytes);
    const char *value = (const char *)work->store->background + offset_bytes;
    if (block->buffer)
        return ash_block_write(run, ASH_LANE_UPKEEP, block, at, bytes, value, NULL);
    memcpy(block->host + at, value, bytes);
    return ASHLAR_OK;
}

/* Writes the side table and the background. */
static ashlar_status prime(ash_run *run, void *user)
{
    const priming *work = user;
    const ash_shard *shard = work->shard;
    const ashlar_layout_plan *plan = &shard->layout->plan;
    if (shard->table)
        ASH_TRY(ash_block_write(run, ASH_LANE_UPKEEP, shard->table, 0,
                                plan->table_count * sizeof *plan->table, plan->table, NULL));
    if (!(plan->traits & ASHLAR_LAYOUT_SPARSE) || work->store->resource.read_only)
        return ASHLAR_OK;
    if (!shard->layout->field_group)
        return write_background(run, work, 0, shard->element_bytes);
    for (ash_strand strand = {0}; ash_type_next_strand(work->store->type, &strand);)
        for (size_t item = 0; item < strand.count; item++)
            ASH_TRY(write_background(run, work, strand.offset_bytes + item * strand.item_bytes,
                                     strand.item_bytes));
    return ASHLAR_OK;
}

/* Whether every segment of the caller's memory would start where the device can use it. */
static bool segments_align(const ash_shard *shard, uint64_t bytes)
{
    const ash_device *device = shard->device;
    return bytes <= device->info.max_alloc_bytes ||
           device->info.max_alloc_bytes / shard->element_bytes >=
               device->quirks.host_alignment_bytes;
}

ashlar_status ash_shard_allocate(ash_store *store, ash_shard *shard, const ash_wrap *wrap)
{
    wrap = wrap ? wrap : &(ash_wrap){0};
    shard->element_bytes = store->type->size_bytes;
    shard->fresh = shard->owned;
    ASH_TRY(plan_box(store, &shard->stored, &shard->layout));
    const ashlar_layout_plan *plan = &shard->layout->plan;
    uint64_t bytes = ash_shard_bytes_for(shard, plan->cells);
    bool detached = wrap->detached || (wrap->host && !segments_align(shard, bytes)) ||
                    ash_pool_detaches(store->pool, shard->device, bytes, wrap->host);
    if (detached)
        store->detached = true;
    ASH_TRY(allocate_segments(store, shard, wrap, detached));
    if (plan->table && !detached) {
        ash_block_request request = {.device = shard->device,
                                     .bytes = plan->table_count * sizeof *plan->table,
                                     .name = store->name,
                                     .owner = &store->resource};
        ASH_TRY(ash_block_create(&request, &shard->table));
    }
    if (!shard->table && !(plan->traits & ASHLAR_LAYOUT_SPARSE))
        return ASHLAR_OK;
    return ash_run_now(store->context, prime, &(priming){store, shard});
}
