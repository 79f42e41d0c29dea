/* Mapping the segments of a shard that is not detached. */
#include "lib/move/segment_map.h"

#include "lib/pool/command.h"

typedef struct mapping {
    ashlar_block *block;
    ashlar_access access;
    char **address;
} mapping;

static cl_int enqueue_map(const ash_slot *slot, void *user)
{
    const mapping *map = user;
    cl_map_flags flags = map->access == ASHLAR_READ    ? CL_MAP_READ
                         : map->access == ASHLAR_WRITE ? CL_MAP_WRITE_INVALIDATE_REGION
                                                       : CL_MAP_READ | CL_MAP_WRITE;
    cl_int code = CL_SUCCESS;
    *map->address = clEnqueueMapBuffer(slot->queue, map->block->buffer, CL_FALSE, flags, 0,
                                       (size_t)map->block->bytes, slot->wait_count, slot->waits,
                                       slot->event, &code);
    map->block->maps += code == CL_SUCCESS;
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

ashlar_status ash_segments_map(ash_run *run, ash_lane lane, const ash_shard *shard, int first,
                               int last, ashlar_access access, char **addresses)
{
    for (int segment = first; segment <= last; segment++) {
        ash_mark *mark = NULL;
        mapping map = {shard->segments[segment], access, &addresses[segment]};
        ASH_TRY(toggle(run, lane, &map, &mark));
        ashlar_status status = ash_mark_wait(mark);
        ash_mark_release(mark);
        ASH_TRY(status);
    }
    return ASHLAR_OK;
}

ashlar_status ash_segments_unmap(ash_run *run, ash_lane lane, const ash_shard *shard,
                                 ashlar_access access, char **addresses)
{
    ashlar_status status = ASHLAR_OK;
    for (int segment = 0; segment < shard->segment_count; segment++) {
        mapping map = {shard->segments[segment], access, &addresses[segment]};
        /* A block that stays mapped is lost to every later command, so try twice. */
        for (int attempt = 0; attempt < 2 && addresses[segment]; attempt++) {
            ashlar_status unmapped = toggle(run, lane, &map, NULL);
            status = unmapped == ASHLAR_OK ? status : unmapped;
        }
        addresses[segment] = NULL;
    }
    return status;
}
