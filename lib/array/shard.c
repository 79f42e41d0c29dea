/* A shard's storage: its layout, its segments and what they must hold from the start. */
#include "lib/array/array.h"

#include "lib/array/split.h"
#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/pool/command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SEGMENTS 65535
/* Keeps every strand of `+soa` aligned for wide loads. */
#define STRAND_MULTIPLE_CELLS 32

static uint64_t field_group(const ashlar_layout *layout, uint64_t cells)
{
    return layout->field_group == ASH_FIELDS_WHOLE ? ash_round_up(cells, STRAND_MULTIPLE_CELLS)
                                                   : layout->field_group;
}

static uint64_t bytes_for(const ash_shard *shard, uint64_t cells)
{
    return ash_round_up(cells, ASH_MAX(field_group(shard->layout, cells), 1)) *
           shard->element_bytes;
}

uint64_t ash_shard_segment_cells(const ash_shard *shard, int segment)
{
    return ASH_MIN(shard->layout->plan.cells - ((uint64_t)segment << shard->segment_shift),
                   (uint64_t)1 << shard->segment_shift);
}

uint64_t ash_shard_field_group(const ash_shard *shard, int segment)
{
    return field_group(shard->layout, ash_shard_segment_cells(shard, segment));
}

uint64_t ash_shard_offset(const ash_shard *shard, uint64_t index, size_t offset_bytes,
                          size_t item_bytes)
{
    uint64_t within = index & (((uint64_t)1 << shard->segment_shift) - 1);
    if (!shard->layout->field_group)
        return within * shard->element_bytes + offset_bytes;
    uint64_t group = ash_shard_field_group(shard, (int)(index >> shard->segment_shift));
    uint64_t lane = within % group;
    return (within - lane) * shard->element_bytes + offset_bytes * group + lane * item_bytes;
}

uint64_t ash_shard_bytes(const ash_shard *shard)
{
    uint64_t bytes = shard->layout->plan.table_count * sizeof(uint32_t);
    for (int segment = 0; segment < shard->segment_count; segment++)
        bytes += bytes_for(shard, ash_shard_segment_cells(shard, segment));
    return bytes;
}

/* Segments hold a power of two of cells, so that no element straddles two. */
static ashlar_status plan_segments(ash_shard *shard, uint64_t limit_bytes, uint64_t *count)
{
    uint64_t cells = shard->layout->plan.cells;
    shard->segment_shift = ASH_ONE_SEGMENT_SHIFT;
    *count = 1;
    if (bytes_for(shard, cells) <= limit_bytes)
        return ASHLAR_OK;
    if (bytes_for(shard, 1) > limit_bytes)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the allocation limit of %" PRIu64 " bytes is below the %" PRIu64
                        " that one element needs",
                        limit_bytes, bytes_for(shard, 1));
    shard->segment_shift = ash_floor_log2(limit_bytes / shard->element_bytes);
    while (bytes_for(shard, (uint64_t)1 << shard->segment_shift) > limit_bytes)
        shard->segment_shift--;
    *count = ((cells - 1) >> shard->segment_shift) + 1;
    if (*count > MAX_SEGMENTS)
        return ASH_FAIL(ASHLAR_ERROR_MEMORY,
                        "%" PRIu64 " bytes would take %" PRIu64 " buffers under the allocation "
                        "limit of %" PRIu64 " bytes, and a shard can have %d",
                        bytes_for(shard, cells), *count, limit_bytes, MAX_SEGMENTS);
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
        request.bytes = bytes_for(shard, ash_shard_segment_cells(shard, segment));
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
        return ash_block_write(run, ASH_LANE_MAIN, block, at, bytes, value, NULL);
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
        ASH_TRY(ash_block_write(run, ASH_LANE_MAIN, shard->table, 0,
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
    ASH_TRY(ash_split_layout(store, &shard->stored, &shard->layout));
    const ashlar_layout_plan *plan = &shard->layout->plan;
    uint64_t bytes = bytes_for(shard, plan->cells);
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

ashlar_box ash_shard_widen(const ash_store *store, const ash_shard *shard, const ashlar_box *wanted)
{
    ashlar_box stored = shard->stored;
    for (int axis = 0; axis < store->shape.rank; axis++) {
        int64_t tile = store->layout->plan.tile[axis];
        int64_t extent = store->shape.extent[axis];
        int64_t begin = ash_floor_divide(wanted->origin[axis], tile) * tile;
        ash_box_set(&stored, axis, ASH_MIN(begin, stored.origin[axis]),
                    ASH_MAX(ash_box_end(wanted, axis), ash_box_end(&stored, axis)));
        /* A wrapped halo within the last tile would make an absent tile present. */
        bool fills_last_tile = (store->layout->plan.traits & ASHLAR_LAYOUT_SPARSE) &&
                               extent % tile && ash_box_end(&stored, axis) > extent &&
                               ash_box_end(&shard->owned, axis) == extent;
        if (stored.extent[axis] >= extent || shard->stored.extent[axis] == extent ||
            fills_last_tile)
            ash_box_set(&stored, axis, 0, extent);
    }
    return stored;
}

void ash_shard_swap_storage(ash_shard *a, ash_shard *b)
{
    const size_t start = offsetof(ash_shard, stored);
    const ash_shard former = *a;
    memcpy((char *)a + start, (char *)b + start, sizeof former - start);
    memcpy((char *)b + start, (const char *)&former + start, sizeof former - start);
}

void ash_shard_free(ash_shard *shard)
{
    for (int segment = 0; segment < shard->segment_count; segment++)
        if (shard->segments[segment])
            ash_block_release(shard->segments[segment]);
    if (shard->table)
        ash_block_release(shard->table);
    free(shard->segments);
    free(shard->mapped);
    ashlar_layout_release(shard->layout);
}
