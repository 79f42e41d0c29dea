/* A place as a kernel's argument. */
#include "lib/array/operand.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/codegen/storage.h"

ash_storage ash_storage_of(const ashlar_type *type, const ashlar_layout *layout,
                           const ash_view *view, const ash_storage_needs *needs)
{
    bool whole_words = needs->raw && !layout->field_group;
    ash_storage storage = {.type_digest = whole_words ? type->size_bytes : type->digest,
                           .layout_digest = layout->digest,
                           .cyclic = needs->cyclic,
                           .segments = 1,
                           .rank = (uint8_t)view->shape.rank,
                           .shifted = needs->shifted || needs->cyclic,
                           .wide_coordinates = needs->wide_coordinates,
                           .raw = needs->raw};
    uint64_t largest = layout->plan.cells;
    for (int base = 0; base < view->base_rank; base++) {
        storage.source[base] = -1;
        storage.shifted |= view->start[base] != 0;
        largest = ASH_MAX(largest, (uint64_t)layout->plan.shape.extent[base]); /* if it is sparse */
    }
    for (int axis = 0; axis < view->shape.rank; axis++) {
        storage.source[view->axis[axis]] = (int8_t)axis;
        storage.stepped |= (uint16_t)((view->step[axis] != 1) << view->axis[axis]);
        storage.wide_coordinates |= view->shape.extent[axis] >= ASH_WIDE_EXTENT;
        /* A shard that holds only the start of the view is compiled like the others. */
        storage.shifted |= view->shape.extent[axis] > layout->plan.shape.extent[view->axis[axis]];
    }
    storage.wide_index = needs->wide_index || largest > UINT32_MAX;
    storage.wide_sizes = storage.wide_coordinates || (storage.wide_index && largest > INT32_MAX);
    return storage;
}

/* Gives the first of the segments that a box needs, and returns false if the layout cannot tell. */
static bool find_segments(const ash_place *place, const ashlar_box *box, int *first, int *count)
{
    const ash_shard *shard = place->shard;
    const ashlar_layout_plan *plan = &shard->layout->plan;
    if (shard->segment_count == 1 || !(plan->traits & ASHLAR_LAYOUT_ORDERED))
        return false;
    ashlar_box bounds = ash_view_bounds(&place->view, box);
    int64_t last[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < plan->shape.rank; axis++) {
        if (bounds.origin[axis] < 0 || ash_box_end(&bounds, axis) > plan->shape.extent[axis])
            ash_box_set(&bounds, axis, 0, plan->shape.extent[axis]);
        last[axis] = ash_box_end(&bounds, axis) - 1;
    }
    uint64_t first_segment = ashlar_layout_index(shard->layout, bounds.origin);
    first_segment >>= shard->segment_shift;
    uint64_t last_segment = ashlar_layout_index(shard->layout, last) >> shard->segment_shift;
    /* Each number of segments is a build of its own. */
    *count = ASH_MIN(1 << ash_ceil_log2(last_segment - first_segment + 1), shard->segment_count);
    *first = ASH_MIN((int)first_segment, shard->segment_count - *count);
    return true;
}

void ash_operand_init(ash_operand *operand, const ash_place *place, ashlar_access access,
                      const ash_storage_needs *needs)
{
    const ash_shard *shard = place->shard;
    ash_storage_needs ours = *needs;
    ours.wide_index |= !needs->any_device && shard->device->quirks.prefers_wide_indexes &&
                       shard->device->address_bits > 32;
    ash_storage storage = ash_storage_of(place->store->type, shard->layout, &place->view, &ours);
    int first = 0;
    int count = shard->segment_count;
    storage.based = needs->touched && find_segments(place, needs->touched, &first, &count);
    storage.segments = (uint16_t)count;
    *operand =
        (ash_operand){*place, {storage, {.access = (uint8_t)access, .exclusive = true}}, first};
}

ash_named_form ash_operand_named(const ash_operand *operand, const char *name)
{
    return (ash_named_form){name, &operand->form, operand->place.store->type,
                            operand->place.shard->layout};
}

void ash_operand_emit(ashlar_text *text, const char *name, const ash_operand *operand)
{
    ash_emit_array(text, (ash_named_form[]){ash_operand_named(operand, name)}, NULL);
}

void ash_operand_args(const ash_operand *operand, ash_args *args)
{
    const ash_shard *shard = operand->place.shard;
    const ash_view *view = &operand->place.view;
    int first = operand->first_segment;
    int last = first + operand->form.storage.segments - 1;
    for (int segment = first; segment <= last; segment++)
        ash_args_block(args, shard->segments[segment],
                       operand->form.footprint.access != ASHLAR_READ);
    if (shard->table)
        ash_args_block(args, shard->table, false);

    int64_t step[ASHLAR_MAX_RANK] = {0};
    for (int axis = 0; axis < view->shape.rank; axis++)
        step[view->axis[axis]] = view->step[axis];
    ash_sizes sizes = {.extent = view->shape.extent,
                       .origin = view->start,
                       .step = step,
                       .first_index = (uint64_t)first << shard->segment_shift,
                       .segment_shift = shard->segment_shift,
                       .group = ash_shard_field_group(shard, first),
                       .last_group = ash_shard_field_group(shard, last)};
    ash_words words;
    ash_pack_sizes(&words, &operand->form.storage, shard->layout, &sizes);
    ash_args_value(args, &words.data, ash_words_bytes(&words));
}
