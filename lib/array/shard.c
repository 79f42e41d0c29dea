/* Shards: where their cells lie in their segments, and which box they store. */
#include "lib/array/shard.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

#include <stdlib.h>
#include <string.h>

/* Keeps every strand of `+soa` aligned for wide loads. */
#define STRAND_MULTIPLE_CELLS 32

static uint64_t field_group(const ashlar_layout *layout, uint64_t cells)
{
    return layout->field_group == ASH_FIELDS_WHOLE ? ash_round_up(cells, STRAND_MULTIPLE_CELLS)
                                                   : layout->field_group;
}

uint64_t ash_shard_bytes_for(const ash_shard *shard, uint64_t cells)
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
        bytes += ash_shard_bytes_for(shard, ash_shard_segment_cells(shard, segment));
    return bytes;
}

ashlar_box ash_shard_widen(const ash_shard *shard, const ashlar_layout_plan *whole,
                           const ashlar_box *wanted)
{
    ashlar_box stored = shard->stored;
    for (int axis = 0; axis < whole->shape.rank; axis++) {
        int64_t tile = whole->tile[axis];
        int64_t extent = whole->shape.extent[axis];
        int64_t begin = ash_floor_divide(wanted->origin[axis], tile) * tile;
        ash_box_set(&stored, axis, ASH_MIN(begin, stored.origin[axis]),
                    ASH_MAX(ash_box_end(wanted, axis), ash_box_end(&stored, axis)));
        /* A wrapped halo within the last tile would make an absent tile present. */
        bool fills_last_tile = (whole->traits & ASHLAR_LAYOUT_SPARSE) && extent % tile &&
                               ash_box_end(&stored, axis) > extent &&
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
    if (shard->image)
        clReleaseMemObject(shard->image);
    free(shard->segments);
    free(shard->mapped);
    ashlar_layout_release(shard->layout);
}
