/* Choosing how cells travel between any two of: the host's memory, a device and another device. */
#include "lib/move/copy.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/backing_transfer.h"
#include "lib/move/device_copy.h"
#include "lib/move/grain.h"
#include "lib/move/host_copy.h"
#include "lib/move/pipeline.h"
#include "lib/move/segment_map.h"
#include "lib/pool/command.h"

#include <stdlib.h>

/* What passes through the host at a time between two devices that have memory of their own. */
#define RELAY_BYTES ((uint64_t)32 << 20)

static bool maps_for_free(const ash_place *place)
{
    return place->shard->device->info.unified || place->shard->segments[0]->zero_copy;
}

static ash_direction opposite(ash_direction direction)
{
    return direction == ASH_UP ? ASH_DOWN : ASH_UP;
}

/* The far end of a transfer: one of the two is set. */
typedef struct peer {
    const ash_host_region *region;
    const ash_place *place;
} peer;

/* Moves cells into (up) or out of a place that the host can address as `near`. */
static ashlar_status move_region(ash_run *run, ash_direction direction, ashlar_context *context,
                                 const ash_host_region *near, peer far)
{
    if (far.place)
        return ash_transfer(run, opposite(direction), far.place, near);
    return direction == ASH_UP ? ash_host_copy_now(context, near, far.region)
                               : ash_host_copy_now(context, far.region, near);
}

static ashlar_status move_mapped(ash_run *run, ash_direction direction, const ash_place *place,
                                 peer far)
{
    ash_shard *shard = place->shard;
    char **addresses = calloc((size_t)shard->segment_count, sizeof *addresses);
    if (!addresses)
        return ASH_FAIL_MEMORY();
    ash_lane lane = ash_transfer_lane(place->store, direction);
    ashlar_access access = direction == ASH_UP ? ASHLAR_UPDATE : ASHLAR_READ;
    int first = 0;
    int last = 0;
    ash_place_segments(place, &first, &last);
    ashlar_status status = ash_segments_map(run, lane, shard, first, last, access, addresses);
    if (status == ASHLAR_OK) {
        ash_host_region near = ash_host_region_of_place(place, addresses);
        shard->copies_fresh &= direction == ASH_DOWN;
        ash_block_count_moved(shard->segments[first], direction == ASH_UP,
                              ash_host_region_bytes(&near));
        status = move_region(run, direction, place->store->context, &near, far);
    }
    ashlar_status unmapped = ash_segments_unmap(run, lane, shard, access, addresses);
    free(addresses);
    return unmapped == ASHLAR_OK ? status : unmapped;
}

static ashlar_status move_detached(ash_run *run, ash_direction direction, const ash_place *place,
                                   peer far)
{
    ash_host_region near = ash_host_region_of_place(place, NULL);
    return move_region(run, direction, place->store->context, &near, far);
}

/* A place's cells by the coordinates of its whole store. */
static ash_view view_in_store(const ash_place *place)
{
    ash_view view = place->view;
    for (int axis = 0; axis < view.base_rank; axis++)
        view.start[axis] += place->shard->stored.origin[axis];
    return view;
}

/* Whether one short command of the driver's does it, where a mapping takes two. */
static bool is_one_command(const ash_place *place, const ash_host_region *region)
{
    uint64_t bytes = ash_host_region_bytes(region);
    uint64_t first = 0;
    return bytes < ASH_SMALL_TRANSFER_BYTES && ash_host_region_packed_bytes(region) == bytes &&
           ash_place_is_packed(place, &first);
}

ashlar_status ash_transfer(ash_run *run, ash_direction direction, const ash_place *place,
                           const ash_host_region *region)
{
    if (place->store->backing) {
        ash_view view = view_in_store(place);
        return ash_backing_transfer(direction, place->store->backing, &view, region,
                                    run->interruptible);
    }
    if (ash_shard_detached(place->shard))
        return move_detached(run, direction, place, (peer){.region = region});
    bool done = false;
    if (!maps_for_free(place) || is_one_command(place, region))
        ASH_TRY(ash_pipeline_transfer(run, direction, place, region, &done));
    return done ? ASHLAR_OK : move_mapped(run, direction, place, (peer){.region = region});
}

ashlar_status ash_transfer_part(ash_run *run, ash_direction direction, const ash_part *part,
                                const ash_host_region *region)
{
    for (int i = 0; i < part->store->shard_count; i++) {
        ashlar_box box;
        ash_place place;
        if (!ash_part_owned(part, &part->store->shards[i], &box, &place))
            continue;
        ash_host_region share = ash_host_region_crop(region, &box);
        ASH_TRY(ash_transfer(run, direction, &place, &share));
    }
    return ASHLAR_OK;
}

static ashlar_status relay_pieces(ash_run *run, const ash_place *to, const ash_place *from,
                                  const ash_cut *cut, char *buffer)
{
    for (uint64_t piece = 0; piece < cut->count; piece++) {
        ASH_TRY(ash_check_interrupt(run->interruptible));
        ashlar_box box = ash_cut_piece(cut, piece);
        ash_place source = ash_place_crop(from, &box);
        ash_place target = ash_place_crop(to, &box);
        ash_host_region region =
            ash_host_region_packed(to->store->type, &target.view.shape, buffer);
        ASH_TRY(ash_transfer(run, ASH_DOWN, &source, &region));
        ASH_TRY(ash_transfer(run, ASH_UP, &target, &region));
    }
    return ASHLAR_OK;
}

static ashlar_status relay(ash_run *run, const ash_place *to, const ash_place *from)
{
    size_t element_bytes = to->shard->element_bytes;
    ash_grain to_grain = ash_grain_of(to->store, &to->view);
    ash_grain from_grain = ash_grain_of(from->store, &from->view);
    ash_cut cut = to->store->backing || from->store->backing
                      ? ash_grain_cut(&to_grain, &from_grain, RELAY_BYTES)
                      : ash_cut_shape(&to->view.shape, RELAY_BYTES / element_bytes);
    char *buffer = malloc((size_t)ash_cell_count(cut.piece.rank, cut.piece.extent) * element_bytes);
    if (!buffer)
        return ASH_FAIL_MEMORY();
    ashlar_status status = relay_pieces(run, to, from, &cut, buffer);
    free(buffer);
    return status;
}

/* Chunks go straight to or from whatever the host can address. */
static ashlar_status copy_backing(ash_run *run, const ash_place *to, const ash_place *from)
{
    bool loads = from->store->backing;
    const ash_place *near = loads ? to : from;
    peer far = {.place = loads ? from : to};
    if (near->store->backing)
        return relay(run, to, from);
    if (ash_shard_detached(near->shard))
        return move_detached(run, loads ? ASH_UP : ASH_DOWN, near, far);
    return maps_for_free(near) ? move_mapped(run, loads ? ASH_UP : ASH_DOWN, near, far)
                               : relay(run, to, from);
}

/* To or from an array that streams, this counts as a transfer. */
static ashlar_status copy_within_device(ash_run *run, const ash_place *to, const ash_place *from)
{
    bool uploads = ash_store_streams(from->store);
    if (uploads != ash_store_streams(to->store))
        ash_block_count_moved((uploads ? to : from)->shard->segments[0], uploads,
                              ash_cell_count(to->view.shape.rank, to->view.shape.extent) *
                                  to->shard->element_bytes);
    return ash_device_copy(run, to, from);
}

ashlar_status ash_copy_place(ash_run *run, const ash_place *to, const ash_place *from)
{
    if (to->store->backing || from->store->backing)
        return copy_backing(run, to, from);
    if (ash_shard_detached(from->shard))
        return move_detached(run, ASH_DOWN, from, (peer){.place = to});
    if (ash_shard_detached(to->shard))
        return move_detached(run, ASH_UP, to, (peer){.place = from});
    if (to->shard->device == from->shard->device)
        return copy_within_device(run, to, from);
    if (maps_for_free(from))
        return move_mapped(run, ASH_DOWN, from, (peer){.place = to});
    if (maps_for_free(to))
        return move_mapped(run, ASH_UP, to, (peer){.place = from});
    return relay(run, to, from);
}

static ashlar_status gather(ash_run *run, const ash_place *to, const ash_part *from)
{
    const ash_store *store = from->store;
    for (ash_shard *shard = NULL; (shard = ash_next_holder(store, shard, store->sources));) {
        ashlar_box box;
        ash_place source;
        if (!ash_part_owned(from, shard, &box, &source))
            continue;
        ash_place target = ash_place_crop(to, &box);
        ASH_TRY(ash_copy_place(run, &target, &source));
    }
    return ASHLAR_OK;
}

ashlar_status ash_copy(ash_run *run, const ash_part *to, const ash_part *from)
{
    for (ash_shard *shard = NULL; (shard = ash_next_holder(to->store, shard, to->store->sinks));) {
        ashlar_box box;
        ash_place target;
        if (ash_part_owned(to, shard, &box, &target))
            ASH_TRY(
                gather(run, &target, &(ash_part){from->store, ash_view_crop(&from->view, &box)}));
    }
    return ASHLAR_OK;
}

ashlar_status ash_fill(ash_run *run, const ash_part *to, const void *value)
{
    const ash_store *store = to->store;
    for (int i = 0; i < store->shard_count; i++) {
        ashlar_box box;
        ash_place place;
        if (!ash_part_owned(to, &store->shards[i], &box, &place))
            continue;
        ash_host_region region = ash_host_region_constant(store->type, &place.view.shape, value);
        ASH_TRY(ash_shard_detached(place.shard) ? ash_transfer(run, ASH_UP, &place, &region)
                                                : ash_device_fill(run, &place, value));
    }
    return ASHLAR_OK;
}

ashlar_status ash_clear(ash_run *run, const ash_part *to)
{
    void *zeros = calloc(1, to->store->type->size_bytes);
    if (!zeros)
        return ASH_FAIL_MEMORY();
    ashlar_status status = ash_fill(run, to, zeros);
    free(zeros);
    return status;
}

ashlar_status ash_copy_check(const ash_part *to, const ash_part *from)
{
    const ashlar_shape *to_shape = &to->view.shape;
    const ashlar_shape *from_shape = &from->view.shape;
    if (to->store->context != from->store->context)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "cannot copy to '%s' from '%s' of another context",
                        to->store->name, from->store->name);
    if (to->store->type->digest != from->store->type->digest)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "cannot copy to '%s' of type %s from '%s' of type %s", to->store->name,
                        to->store->type->name, from->store->name, from->store->type->name);
    if (!ash_shape_equal(to_shape, from_shape))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "cannot copy to '%s' of shape %s from '%s' of shape %s", to->store->name,
                        ash_format(to_shape->rank, to_shape->extent, "x").text, from->store->name,
                        ash_format(from_shape->rank, from_shape->extent, "x").text);
    return ASHLAR_OK;
}
