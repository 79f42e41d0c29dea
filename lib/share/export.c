/* Giving an array's memory to another API. */
#include <ashlar/share.h>

#include "lib/base/params.h"
#include "lib/move/loan.h"
#include "lib/pool/backends/exportable.h"

#include <stdlib.h>

static const ash_borrower other_api = {"handed over", .outside = true};

ashlar_status ashlar_hand_over(ashlar_array *array, ashlar_access access, const ashlar_async *async)
{
    ASH_NEED(array);
    return ash_loan_begin(array, &other_api, access, async);
}

ashlar_status ashlar_take_back(ashlar_array *array, const ashlar_async *async)
{
    ASH_NEED(array);
    return ash_loan_end(array, &other_api, async);
}

static bool has_pitches(const ash_part *part, ash_shard *shard, ash_place *place)
{
    const ashlar_layout *layout = shard->layout;
    ashlar_box box;
    if (!(layout->plan.traits & ASHLAR_LAYOUT_STRIDED) || layout->field_group ||
        !ash_part_owned(part, shard, &box, place))
        return false;
    for (int axis = 0; axis < part->view.shape.rank; axis++)
        if (box.extent[axis] != part->view.shape.extent[axis])
            return false;
    return true;
}

/* An axis with no neighbours is given as packed, as libraries that take pitches expect. */
static void find_pitches(const ash_place *place, int segment, ashlar_external_memory *memory)
{
    const ash_shard *shard = place->shard;
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    const int64_t first = (int64_t)ash_place_index(place, cell);
    int64_t least = first, most = first, packed = 1;
    ashlar_external_memory found = *memory;
    for (int axis = place->view.shape.rank - 1; axis >= 0; axis--) {
        int64_t extent = place->view.shape.extent[axis];
        cell[axis] = extent > 1;
        int64_t stride = extent > 1 ? (int64_t)ash_place_index(place, cell) - first : packed;
        cell[axis] = 0;
        *(stride < 0 ? &least : &most) += stride * (extent - 1);
        packed = llabs(stride) * extent;
        found.pitch_bytes[axis] = stride * (int64_t)shard->element_bytes;
    }
    found.first_bytes = ash_shard_offset(shard, (uint64_t)first, 0, shard->element_bytes);
    found.strided = true;
    if (least >> shard->segment_shift == segment && most >> shard->segment_shift == segment)
        *memory = found;
}

/* Under the store's lock. A shard with neighbours would move to widen its halo. Others keep their
 * fast paths. */
static void fix_halos(ash_store *store)
{
    if (store->shard_count > 1 || store->peers)
        store->foreign = true;
}

ashlar_status ashlar_array_keep_in_place(ashlar_array *array)
{
    ASH_NEED(array);
    ash_store *store = array->part.store;
    pthread_mutex_lock(&store->resource.lock);
    store->resource.immovable = true;
    fix_halos(store);
    pthread_mutex_unlock(&store->resource.lock);
    return ASHLAR_OK;
}

/* Under the store's lock. */
static ashlar_status describe(const ash_part *part, ash_shard *shard, int segment,
                              ashlar_external_memory *memory)
{
    ash_store *store = part->store;
    if (segment < 0 || segment >= shard->segment_count)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "there is no segment %d: that shard of '%s' has %d",
                        segment, store->name, shard->segment_count);
    fix_halos(store);
    ASH_TRY(ash_block_locate(shard->segments[segment], memory));
    ash_place place;
    if (has_pitches(part, shard, &place))
        find_pitches(&place, segment, memory);
    return ASHLAR_OK;
}

ashlar_status ashlar_array_export(ashlar_array *array, int shard, int segment,
                                  ashlar_external_memory *memory)
{
    ASH_NEED(array);
    ASH_NEED(memory);
    ash_store *store = array->part.store;
    if (!ash_pool_is_exportable(store->pool))
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "'%s' is not in an exportable pool; make it there, or copy it to one",
                        store->name);
    if (shard < 0 || shard >= store->shard_count)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "there is no shard %d: '%s' has %d", shard,
                        store->name, store->shard_count);
    ashlar_external_memory ours = {0};
    pthread_mutex_lock(&store->resource.lock);
    ashlar_status status = describe(&array->part, &store->shards[shard], segment, &ours);
    pthread_mutex_unlock(&store->resource.lock);
    ASH_TRY(status);
    return ASH_WRITE_INFO(memory, &ours);
}
