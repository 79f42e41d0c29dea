/* A place as a kernel's argument. */
#include "lib/array/operand.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

ash_form ash_form_for(const ashlar_type *type, const ashlar_layout *layout, const ash_view *view,
                      ashlar_access access)
{
    ash_form form = {.type_digest = type->digest,
                     .layout_digest = layout->digest,
                     .segments = 1,
                     .rank = (uint8_t)view->shape.rank,
                     .access = (uint8_t)access,
                     .wide_index = layout->plan.cells > UINT32_MAX,
                     .restricted = true};
    for (int base = 0; base < view->base_rank; base++) {
        form.source[base] = -1;
        form.shifted |= view->start[base] != 0;
        form.wide_index |= layout->plan.shape.extent[base] > UINT32_MAX; /* if it is sparse */
    }
    for (int axis = 0; axis < view->shape.rank; axis++) {
        form.source[view->axis[axis]] = (int8_t)axis;
        form.stepped |= (uint16_t)((view->step[axis] != 1) << view->axis[axis]);
        form.wide_coordinates |= view->shape.extent[axis] >= ASH_WIDE_EXTENT;
        /* A shard that holds only the start of the view is compiled like the others. */
        form.shifted |= view->shape.extent[axis] > layout->plan.shape.extent[view->axis[axis]];
    }
    return form;
}

void ash_operand_init(ash_operand *operand, const ash_place *place, ashlar_access access, bool raw)
{
    const ash_shard *shard = place->shard;
    ash_form *form = &operand->form;
    operand->place = *place;
    operand->first_segment = 0;
    *form = ash_form_for(place->store->type, shard->layout, &place->view, access);
    form->segments = (uint16_t)shard->segment_count;
    /* On a CPU, wide indexes cost nothing, and narrow ones, which may wrap, do not vectorise. */
    form->wide_index |= shard->device->quirks.loops_cells && shard->device->address_bits > 32;
    form->raw = raw;
    if (raw && !shard->layout->field_group)
        form->type_digest = shard->element_bytes;
}

void ash_operand_narrow(ash_operand *operand, const ashlar_box *box)
{
    const ash_shard *shard = operand->place.shard;
    const ashlar_layout_plan *plan = &shard->layout->plan;
    if (shard->segment_count == 1 || !(plan->traits & ASHLAR_LAYOUT_ORDERED))
        return;
    ashlar_box bounds = ash_view_bounds(&operand->place.view, box);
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
    int count = ASH_MIN(1 << ash_ceil_log2(last_segment - first_segment + 1), shard->segment_count);
    operand->first_segment = ASH_MIN((int)first_segment, shard->segment_count - count);
    operand->form.segments = (uint16_t)count;
    operand->form.based = true;
}

void ash_operand_emit(ashlar_text *text, const char *name, const ash_operand *operand)
{
    ash_emit_array(text, name, &operand->form, operand->place.store->type,
                   operand->place.shard->layout);
}

void ash_operand_args(const ash_operand *operand, ash_args *args)
{
    const ash_shard *shard = operand->place.shard;
    const ash_view *view = &operand->place.view;
    int first = operand->first_segment;
    int last = first + operand->form.segments - 1;
    for (int segment = first; segment <= last; segment++)
        ash_args_block(args, shard->segments[segment], operand->form.access != ASHLAR_READ);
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
    ash_pack_sizes(&words, &operand->form, shard->layout, &sizes);
    ash_args_value(args, &words.data, ash_words_bytes(&words));
}
