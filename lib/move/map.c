/* Opening an array to the host. */
#include <ashlar/move.h>

#include "lib/base/box.h"
#include "lib/move/host_copy.h"
#include "lib/move/loan.h"

#include <stdlib.h>

static const ash_borrower host = {"mapped", .maps = true};

ashlar_status ashlar_map(ashlar_array *array, ashlar_access access, const ashlar_async *async)
{
    ASH_NEED(array);
    return ash_loan_begin(array, &host, access, async);
}

ashlar_status ashlar_unmap(ashlar_array *array, const ashlar_async *async)
{
    ASH_NEED(array);
    return ash_loan_end(array, &host, async);
}

static ashlar_status check_open(const ash_part *part)
{
    const ash_store *store = part->store;
    uint64_t call = 0;
    ASH_TRY(ash_loan_find(store, &host, &call));
    if (store->map_open != call)
        return ASH_FAIL(ASHLAR_ERROR_STATE,
                        "the mapping of '%s' has failed or is not ready: wait for its fence",
                        store->name);
    /* What was mapped may have been another view. */
    return ash_part_check_held(part);
}

static ashlar_status move_cell(const ash_part *part, const int64_t *cell, void *value, bool sets)
{
    const ash_store *store = part->store;
    const ashlar_shape *shape = &part->view.shape;
    ASH_TRY(check_open(part));
    if (sets && store->map_access == ASHLAR_READ)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "'%s' is mapped for reading only", store->name);
    for (int axis = 0; axis < shape->rank; axis++)
        if (cell[axis] < 0 || cell[axis] >= shape->extent[axis])
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the cell (%s) is outside the shape %s",
                            ash_format(shape->rank, cell, ", ").text,
                            ash_format(shape->rank, shape->extent, "x").text);
    ashlar_box stored;
    ash_view_map(&part->view, cell, stored.origin);
    for (int axis = 0; axis < store->shape.rank; axis++)
        stored.extent[axis] = 1;
    ash_shard *shard = store->shards;
    while (!ash_box_contains(store->shape.rank, &shard->owned, &stored))
        shard++;
    ash_place place = ash_part_place(part, shard);
    ash_host_region ours = ash_host_region_in_layout(&place, shard->mapped);
    ash_host_region theirs = ash_host_region_constant(store->type, shape, value);
    ash_host_copy_row(sets ? &ours : &theirs, sets ? &theirs : &ours, cell, 1);
    return ASHLAR_OK;
}

ashlar_status ashlar_mapped_get(ashlar_array *array, const int64_t *cell, void *value)
{
    ASH_NEED(array);
    ASH_NEED(cell);
    ASH_NEED(value);
    return move_cell(&array->part, cell, value, false);
}

ashlar_status ashlar_mapped_set(ashlar_array *array, const int64_t *cell, const void *value)
{
    ASH_NEED(array);
    ASH_NEED(cell);
    ASH_NEED(value);
    return move_cell(&array->part, cell, (void *)value, true);
}

static ashlar_status find_pitches(const ash_part *part, ash_host_region *region)
{
    const ash_store *store = part->store;
    if (!(store->layout->plan.traits & ASHLAR_LAYOUT_STRIDED) || store->layout->field_group)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "'%s' is in the layout '%s', which has no pitches; use ashlar_mapped_get()",
                        store->name, store->layout->spec);
    int pieces = 0;
    *region = ash_host_region_constant(store->type, &part->view.shape, NULL);
    for (int i = 0; i < store->shard_count; i++) {
        ashlar_box box;
        ash_place place;
        if (ash_part_owned(part, &store->shards[i], &box, &place)) {
            *region = ash_host_region_of_place(&place, place.shard->mapped);
            pieces += region->shard ? 2 : 1;
        }
    }
    if (pieces > 1)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "'%s' lies in several shards or segments; take the pointer of a view that "
                        "lies in one, or use ashlar_mapped_get()",
                        store->name);
    return ASHLAR_OK;
}

ashlar_status ashlar_mapped_pointer(ashlar_array *array, void **pointer, int64_t *pitch_bytes)
{
    ASH_NEED(array);
    ASH_NEED(pointer);
    ASH_TRY(check_open(&array->part));
    ash_host_region region;
    ASH_TRY(find_pitches(&array->part, &region));
    *pointer = region.first;
    /* An axis with no neighbours is given as packed, as libraries that take pitches expect. */
    int64_t packed_bytes = (int64_t)region.type->size_bytes;
    for (int axis = region.view.shape.rank - 1; pitch_bytes && axis >= 0; axis--) {
        pitch_bytes[axis] = region.pitch_bytes[axis] ? region.pitch_bytes[axis] : packed_bytes;
        packed_bytes = llabs(pitch_bytes[axis]) * region.view.shape.extent[axis];
    }
    return ASHLAR_OK;
}
