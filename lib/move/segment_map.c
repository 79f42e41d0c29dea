/* Mapping the segments of a shard that is not detached. */
#include "lib/move/segment_map.h"

#include "lib/pool/command.h"

typedef struct mapping {
    ashlar_block *block;
    ashlar_access access;
    char **address;
} mapping;

/* It blocks, because NVIDIA's driver can hand over stale bytes when a map that does not has ended.
 */
static cl_int enqueue_map(const ash_slot *slot, void *user)
{
    const mapping *map = user;
    cl_map_flags flags = map->access == ASHLAR_READ    ? CL_MAP_READ
                         : map->access == ASHLAR_WRITE ? CL_MAP_WRITE_INVALIDATE_REGION
                                                       : CL_MAP_READ | CL_MAP_WRITE;
    cl_int code = CL_SUCCESS;
    *map->address = clEnqueueMapBuffer(slot->queue, map->block->buffer, CL_TRUE, flags, 0,
                                       (size_t)map->block->bytes, slot->wait_count, slot->waits,
                                       slot->event, &code);
    if (code == CL_SUCCESS) {
        map->block->address = map->access == ASHLAR_READ ? *map->address : NULL;
        map->block->maps++;
    }
    return code;
}

static cl_int enqueue_unmap(const ash_slot *slot, void *user)
{
    const mapping *map = user;
    cl_int code = clEnqueueUnmapMemObject(slot->queue, map->block->buffer, *map->address,
                                          slot->wait_count, slot->waits, slot->event);
    if (code == CL_SUCCESS) {
        *map->address = NULL;
        map->block->maps--;
    }
    return code;
}

/* Maps a block that has no address, and unmaps one that has. */
static ashlar_status toggle(ash_run *run, ash_lane lane, mapping *map, ash_mark **mark)
{
    ash_block_use use = {map->block, map->access != ASHLAR_READ};
    ash_command command = {.call = *map->address ? "clEnqueueUnmapMemObject" : "clEnqueueMapBuffer",
                           .device = map->block->device,
                           .lane = lane,
                           .uses = &use,
                           .use_count = 1,
                           .enqueue = *map->address ? enqueue_unmap : enqueue_map,
                           .user = map};
    return ash_enqueue(run, &command, mark);
}

/* NVIDIA's driver does not count the mappings of one address: the first unmap ends them all. So
 * readers share a mapping, and a new one waits until the last has gone. */
static ashlar_status map_block(ash_run *run, ash_lane lane, mapping *map)
{
    ashlar_block *block = map->block;
    if (block->address) {
        *map->address = block->address;
        block->sharers++;
        return ASHLAR_OK;
    }
    (void)ash_mark_wait(block->unmapping); /* a failure is for its own fence to tell */
    ash_mark_release(block->unmapping);
    block->unmapping = NULL;
    return toggle(run, lane, map, NULL);
}

static ashlar_status unmap_block(ash_run *run, ash_lane lane, mapping *map)
{
    ashlar_block *block = map->block;
    if (block->sharers) {
        block->sharers--;
        return ASHLAR_OK;
    }
    block->address = NULL;
    ashlar_status status = toggle(run, lane, map, &block->unmapping);
    /* A block that stays mapped is lost to every later command, so try twice. */
    if (*map->address)
        toggle(run, lane, map, &block->unmapping);
    return status;
}

ashlar_status ash_segments_map(ash_run *run, ash_lane lane, const ash_shard *shard, int first,
                               int last, ashlar_access access, char **addresses)
{
    for (int segment = first; segment <= last; segment++)
        ASH_TRY(map_block(run, lane,
                          &(mapping){shard->segments[segment], access, &addresses[segment]}));
    return ASHLAR_OK;
}

ashlar_status ash_segments_unmap(ash_run *run, ash_lane lane, const ash_shard *shard,
                                 ashlar_access access, char **addresses)
{
    ashlar_status status = ASHLAR_OK;
    for (int segment = 0; segment < shard->segment_count; segment++) {
        mapping map = {shard->segments[segment], access, &addresses[segment]};
        ashlar_status unmapped = addresses[segment] ? unmap_block(run, lane, &map) : ASHLAR_OK;
        status = unmapped == ASHLAR_OK ? status : unmapped;
        addresses[segment] = NULL;
    }
    return status;
}
