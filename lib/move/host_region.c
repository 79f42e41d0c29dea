/* Regions: cells that the host can address, at pitches or in a shard's layout. */
#include "lib/move/host_region.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/base/params.h"

#include <inttypes.h>
#include <stdlib.h>

#include <string.h>

ash_host_region ash_host_region_constant(const ashlar_type *type, const ashlar_shape *shape,
                                         const void *value)
{
    return (ash_host_region){.type = type, .view = ash_view_whole(shape), .first = (char *)value};
}

ash_host_region ash_host_region_packed(const ashlar_type *type, const ashlar_shape *shape,
                                       void *first)
{
    ash_host_region region = ash_host_region_constant(type, shape, first);
    int64_t pitch_bytes = (int64_t)type->size_bytes;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        region.pitch_bytes[axis] = pitch_bytes;
        pitch_bytes *= shape->extent[axis];
    }
    return region;
}

/* Finds a place's first index and the indexes between neighbours, which are 0 if it has none. */
static bool find_strides(const ash_place *place, uint64_t *first, int64_t *stride)
{
    const ashlar_layout *layout = place->shard->layout;
    if (!(layout->plan.traits & ASHLAR_LAYOUT_STRIDED) || layout->field_group)
        return false;
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    *first = ash_view_index(&place->view, place->shard, cell);
    for (int axis = 0; axis < place->view.shape.rank; axis++) {
        cell[axis] = place->view.shape.extent[axis] > 1;
        stride[axis] = (int64_t)ash_view_index(&place->view, place->shard, cell) - (int64_t)*first;
        cell[axis] = 0;
    }
    return true;
}

void ash_place_segments(const ash_place *place, int *first, int *last)
{
    const ash_shard *shard = place->shard;
    *first = 0;
    *last = shard->segment_count - 1;
    if (*last == 0 || !(shard->layout->plan.traits & ASHLAR_LAYOUT_ORDERED))
        return;
    ashlar_box box = ash_box_whole(&place->view.shape);
    box = ash_view_bounds(&place->view, &box);
    *first = (int)(ashlar_layout_index(shard->layout, box.origin) >> shard->segment_shift);
    for (int axis = 0; axis < place->view.base_rank; axis++)
        box.origin[axis] += box.extent[axis] - 1;
    *last = (int)(ashlar_layout_index(shard->layout, box.origin) >> shard->segment_shift);
}

bool ash_part_is_whole(const ash_part *part)
{
    const ashlar_shape *whole = &part->store->shape;
    return ash_cell_count(part->view.shape.rank, part->view.shape.extent) ==
           ash_cell_count(whole->rank, whole->extent);
}

ash_host_region ash_host_region_in_layout(const ash_place *place, char *const *segments)
{
    const ashlar_block *block = place->shard->segments[0];
    return (ash_host_region){.type = place->store->type,
                             .view = place->view,
                             .shard = place->shard,
                             .segments = block->buffer ? segments : &block->host,
                             .pinned = !block->buffer && block->pinned};
}

bool ash_place_pitches(const ash_place *place, ash_pitches *found)
{
    int last_segment = 0;
    uint64_t first = 0;
    ash_place_segments(place, &found->segment, &last_segment);
    if (found->segment != last_segment || !find_strides(place, &first, found->bytes))
        return false;
    found->offset_bytes = ash_shard_offset(place->shard, first, 0, place->shard->element_bytes);
    for (int axis = 0; axis < place->view.shape.rank; axis++)
        found->bytes[axis] *= (int64_t)place->shard->element_bytes;
    return true;
}

ash_host_region ash_host_region_of_place(const ash_place *place, char *const *segments)
{
    ash_host_region region = ash_host_region_in_layout(place, segments);
    ash_pitches pitches = {0};
    if (!ash_place_pitches(place, &pitches))
        return region;
    region.shard = NULL;
    region.first = region.segments[pitches.segment] + pitches.offset_bytes;
    memcpy(region.pitch_bytes, pitches.bytes, sizeof region.pitch_bytes);
    return region;
}

ash_host_region ash_host_region_crop(const ash_host_region *region, const ashlar_box *box)
{
    ash_host_region cropped = *region;
    cropped.view = ash_view_crop(&region->view, box);
    for (int axis = 0; !region->shard && axis < region->view.shape.rank; axis++)
        cropped.first += box->origin[axis] * region->pitch_bytes[axis];
    return cropped;
}

ash_place ash_place_crop(const ash_place *place, const ashlar_box *box)
{
    return (ash_place){place->store, place->shard, ash_view_crop(&place->view, box)};
}

uint64_t ash_host_region_bytes(const ash_host_region *region)
{
    return ash_cell_count(region->view.shape.rank, region->view.shape.extent) *
           region->type->size_bytes;
}

/* How far row-major cells, each `unit` long, run on at these pitches before the first gap. */
static uint64_t packed_length(const ashlar_shape *shape, const int64_t *pitch, int64_t unit)
{
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (shape->extent[axis] > 1 && pitch[axis] != unit)
            break;
        unit *= shape->extent[axis];
    }
    return (uint64_t)unit;
}

uint64_t ash_host_region_packed_bytes(const ash_host_region *region)
{
    if (region->shard)
        return 0;
    return packed_length(&region->view.shape, region->pitch_bytes,
                         (int64_t)region->type->size_bytes);
}

bool ash_place_is_packed(const ash_place *place, uint64_t *first)
{
    const ashlar_shape *shape = &place->view.shape;
    int64_t stride[ASHLAR_MAX_RANK] = {0};
    return find_strides(place, first, stride) &&
           packed_length(shape, stride, 1) == ash_cell_count(shape->rank, shape->extent);
}

/* Sorts the axes by falling `slowness`, and keeps the order of equals. */
static void sort_axes(const ashlar_shape *shape, int64_t *slowness, int *order)
{
    for (int axis = 0; axis < shape->rank; axis++) {
        slowness[axis] = shape->extent[axis] > 1 ? slowness[axis] : INT64_MAX;
        int at = axis;
        for (; at > 0 && slowness[order[at - 1]] < slowness[axis]; at--)
            order[at] = order[at - 1];
        order[at] = axis;
    }
}

static void order_view(const ash_view *view, const ash_shard *shard, int *order)
{
    int64_t slowness[ASHLAR_MAX_RANK] = {0};
    for (int axis = 0; axis < view->shape.rank; axis++)
        for (int i = 0; i < view->base_rank; i++)
            if (shard->layout->plan.order[i] == view->axis[axis])
                slowness[axis] = -i;
    sort_axes(&view->shape, slowness, order);
}

void ash_place_order(const ash_place *place, int *order)
{
    order_view(&place->view, place->shard, order);
}

void ash_host_region_order(const ash_host_region *region, int *order)
{
    if (region->shard) {
        order_view(&region->view, region->shard, order);
        return;
    }
    int64_t slowness[ASHLAR_MAX_RANK] = {0};
    for (int axis = 0; axis < region->view.shape.rank; axis++)
        slowness[axis] = llabs(region->pitch_bytes[axis]);
    sort_axes(&region->view.shape, slowness, order);
}

static void permute(ash_view *view, const int *order)
{
    ash_view before = *view;
    for (int axis = 0; axis < view->shape.rank; axis++) {
        view->shape.extent[axis] = before.shape.extent[order[axis]];
        view->axis[axis] = before.axis[order[axis]];
        view->step[axis] = before.step[order[axis]];
    }
}

void ash_place_permute(ash_place *place, const int *order)
{
    permute(&place->view, order);
}

void ash_host_region_permute(ash_host_region *region, const int *order)
{
    ash_host_region before = *region;
    permute(&region->view, order);
    for (int axis = 0; axis < region->view.shape.rank; axis++)
        region->pitch_bytes[axis] = before.pitch_bytes[order[axis]];
}

static ashlar_status refuse_reach(int axis, int64_t pitch_bytes)
{
    return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                    "a pitch of %" PRId64 " bytes along axis %d reaches past all memory",
                    pitch_bytes, axis);
}

/* Cells that overlap in host memory are most likely a pitch in elements, not in bytes. */
static ashlar_status check_pitches(const ash_host_region *region)
{
    int order[ASHLAR_MAX_RANK];
    ash_host_region_order(region, order);
    int64_t reach_bytes = (int64_t)region->type->size_bytes;
    for (int i = region->view.shape.rank - 1; i >= 0; i--) {
        int axis = order[i];
        int64_t steps = region->view.shape.extent[axis] - 1;
        int64_t pitch_bytes = region->pitch_bytes[axis];
        if (steps > 0 && llabs(pitch_bytes) < reach_bytes)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "the pitch along axis %d is %" PRId64 " bytes, so cells overlap: "
                            "what lies within one step takes %" PRId64,
                            axis, pitch_bytes, reach_bytes);
        reach_bytes += steps * llabs(pitch_bytes);
    }
    return ASHLAR_OK;
}

static ashlar_status read_pitches(ash_host_region *region, const int64_t *given)
{
    uint64_t packed_bytes = region->type->size_bytes;
    for (int axis = region->view.shape.rank - 1; axis >= 0; axis--) {
        int64_t pitch_bytes = given[axis] ? given[axis] : (int64_t)packed_bytes;
        uint64_t length = pitch_bytes < 0 ? -(uint64_t)pitch_bytes : (uint64_t)pitch_bytes;
        if (!ash_multiply(length, (uint64_t)region->view.shape.extent[axis], &packed_bytes) ||
            packed_bytes > PTRDIFF_MAX)
            return refuse_reach(axis, pitch_bytes);
        region->pitch_bytes[axis] = pitch_bytes;
    }
    return check_pitches(region);
}

ashlar_status ash_host_region_of_caller(const ashlar_type *type, const void *host,
                                        const ashlar_transfer_params *params, ash_view *view,
                                        ash_host_region *region)
{
    ashlar_transfer_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    if (ours.box) {
        ASH_TRY(ash_box_check(ours.box, &view->shape));
        *view = ash_view_crop(view, ours.box);
    }
    *region = ash_host_region_constant(type, &view->shape, host);
    if (!ash_host_region_bytes(region))
        return ASHLAR_OK;
    if (!host)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a transfer's host pointer is NULL");
    return read_pitches(region, ours.pitch_bytes);
}
