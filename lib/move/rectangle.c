/* Transfers of a box of short rows, straight between pinned memory and a device. */
#include "lib/move/rectangle.h"

#include "lib/pool/command.h"

/* The link is slow with shorter rows, and the host's threads gather those. */
#define MIN_ROW_BYTES 128

/* Each array is by rows, planes and boxes, as OpenCL has them. */
typedef struct rectangle {
    ash_direction direction;
    cl_mem buffer;
    char *host;
    size_t region[3];
    size_t origin[3];
    size_t pitch[2];
    size_t host_pitch[2];
} rectangle;

static bool take_pitches(const rectangle *box, int rank, const int64_t *bytes, size_t element_bytes,
                         size_t *pitch)
{
    if (bytes[rank - 1] != (int64_t)element_bytes || bytes[rank - 2] < (int64_t)box->region[0] ||
        bytes[0] <= 0)
        return false;
    pitch[0] = (size_t)bytes[rank - 2];
    pitch[1] = rank == 3 ? (size_t)bytes[0] : 0;
    return rank == 2 || (pitch[1] % pitch[0] == 0 && pitch[1] / pitch[0] >= box->region[1]);
}

static cl_int enqueue(const ash_slot *slot, void *user)
{
    static const size_t zeros[3];
    const rectangle *r = user;
    if (r->direction == ASH_UP)
        return clEnqueueWriteBufferRect(slot->queue, r->buffer, CL_FALSE, r->origin, zeros,
                                        r->region, r->pitch[0], r->pitch[1], r->host_pitch[0],
                                        r->host_pitch[1], r->host, slot->wait_count, slot->waits,
                                        slot->event);
    return clEnqueueReadBufferRect(slot->queue, r->buffer, CL_FALSE, r->origin, zeros, r->region,
                                   r->pitch[0], r->pitch[1], r->host_pitch[0], r->host_pitch[1],
                                   r->host, slot->wait_count, slot->waits, slot->event);
}

static bool describe(const ash_place *place, const ash_host_region *region, ash_pitches *stored,
                     rectangle *box)
{
    const ashlar_shape *shape = &place->view.shape;
    size_t bytes = place->shard->element_bytes;
    if (!region->pinned || region->shard || shape->rank < 2 || shape->rank > 3 ||
        !ash_place_pitches(place, stored))
        return false;
    for (int i = 0; i < 3; i++)
        box->region[i] = i < shape->rank ? (size_t)shape->extent[shape->rank - 1 - i] : 1;
    box->region[0] *= bytes;
    if (box->region[0] < MIN_ROW_BYTES ||
        !take_pitches(box, shape->rank, stored->bytes, bytes, box->pitch) ||
        !take_pitches(box, shape->rank, region->pitch_bytes, bytes, box->host_pitch))
        return false;
    size_t offset = (size_t)stored->offset_bytes;
    box->origin[2] = box->pitch[1] ? offset / box->pitch[1] : 0;
    box->origin[1] = (offset - box->origin[2] * box->pitch[1]) / box->pitch[0];
    box->origin[0] = offset % box->pitch[0];
    /* A driver may count whole rows and planes against the buffer's size. */
    size_t end = box->pitch[1] ? (box->origin[2] + box->region[2]) * box->pitch[1]
                               : (box->origin[1] + box->region[1]) * box->pitch[0];
    return box->origin[0] + box->region[0] <= box->pitch[0] &&
           (!box->pitch[1] || box->origin[1] + box->region[1] <= box->pitch[1] / box->pitch[0]) &&
           end <= ash_shard_bytes_for(place->shard,
                                      ash_shard_segment_cells(place->shard, stored->segment));
}

ashlar_status ash_rectangle_transfer(ash_run *run, ash_direction direction, const ash_place *place,
                                     const ash_host_region *region, bool *done)
{
    ash_pitches stored = {0};
    rectangle box = {direction, .host = region->first};
    if (!(*done = describe(place, region, &stored, &box)))
        return ASHLAR_OK;
    ash_block_use use = {place->shard->segments[stored.segment], direction == ASH_UP};
    box.buffer = use.block->buffer;
    place->shard->copies_fresh &= direction == ASH_DOWN;
    ash_command command = {.call = "moving a box of rows",
                           .device = place->shard->device,
                           .lane = ash_transfer_lane(place->store, direction),
                           .uses = &use,
                           .use_count = 1,
                           .enqueue = enqueue,
                           .user = &box};
    ash_mark *mark = NULL;
    ASH_TRY(ash_enqueue(run, &command, &mark));
    ash_block_count_moved(use.block, direction == ASH_UP, ash_host_region_bytes(region));
    ashlar_status status = ash_mark_wait(mark);
    ash_mark_release(mark);
    return status;
}
