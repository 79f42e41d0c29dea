/* The handles of arrays and views, and what they tell. */
#include "lib/array/array.h"

#include "lib/base/params.h"

#include <stdlib.h>

static _Atomic uint64_t handles_made;

static void destroy(ash_owned *owned)
{
    ashlar_array *array = (ashlar_array *)owned;
    ash_store *store = array->part.store;
    if (--store->handles == 0 && ash_resource_is_awaited(store->context, &store->resource))
        ash_store_leave(store);
    ash_resource_release(&store->resource);
    free(array);
}

ashlar_status ash_array_from_part(const ash_part *part, ashlar_array **made)
{
    ashlar_array *array = calloc(1, sizeof *array);
    if (!array)
        return ASH_FAIL_MEMORY();
    array->part = *part;
    array->serial = ++handles_made;
    part->store->handles++;
    ash_resource_retain(&part->store->resource);
    ash_own(part->store->context, &array->owned, destroy);
    *made = array;
    return ASHLAR_OK;
}

ashlar_status ashlar_array_create(ashlar_context *context, const ashlar_array_params *params,
                                  ashlar_array **array)
{
    ASH_NEED(array);
    *array = NULL;
    ASH_NEED(context);
    ASH_NEED(params);
    ashlar_array_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ash_store *store = NULL;
    ASH_TRY(ash_store_create(context, &ours, &store));
    ash_part whole = ash_part_whole(store);
    ashlar_status status = ash_array_from_part(&whole, array);
    ash_resource_release(&store->resource);
    return status;
}

void ashlar_array_release(ashlar_array *array)
{
    if (!array)
        return;
    ash_disown(array->part.store->context, &array->owned);
    destroy(&array->owned);
}

ashlar_status ashlar_array_on_release(ashlar_array *array, void (*callback)(void *user), void *user)
{
    ASH_NEED(array);
    ASH_NEED(callback);
    ash_farewell *farewell = malloc(sizeof *farewell);
    if (!farewell)
        return ASH_FAIL_MEMORY();
    ash_store *store = array->part.store;
    pthread_mutex_lock(&store->resource.lock);
    *farewell = (ash_farewell){.callback = callback, .user = user};
    SLIST_INSERT_HEAD(&store->farewells, farewell, link);
    pthread_mutex_unlock(&store->resource.lock);
    return ASHLAR_OK;
}

ashlar_status ashlar_array_view(ashlar_array *array, const ashlar_view_params *params,
                                ashlar_array **view)
{
    ASH_NEED(view);
    ASH_NEED(array);
    ashlar_view_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ash_part part = {array->part.store};
    ASH_TRY(ash_view_derive(&array->part.view, &ours, &part.view));
    return ash_array_from_part(&part, view);
}

ashlar_status ashlar_array_describe(ashlar_array *array, ashlar_array_info *info)
{
    ASH_NEED(array);
    ash_store *store = array->part.store;
    ashlar_array_info ours = {.context = store->context,
                              .type = store->type,
                              .shape = array->part.view.shape,
                              .layout = store->layout->spec,
                              .pool = store->pool,
                              .shard_count = store->shard_count,
                              .zero_copy = true};
    pthread_mutex_lock(&store->resource.lock);
    for (int i = 0; i < store->shard_count; i++) {
        ours.storage_bytes += ash_shard_bytes(&store->shards[i]);
        ours.zero_copy &= store->shards[i].segments[0]->zero_copy;
    }
    pthread_mutex_unlock(&store->resource.lock);
    return ASH_WRITE_INFO(info, &ours);
}

ashlar_status ashlar_array_describe_shard(ashlar_array *array, int shard, ashlar_shard_info *info)
{
    ASH_NEED(array);
    ash_store *store = array->part.store;
    if (shard < 0 || shard >= store->shard_count)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "there is no shard %d: '%s' has %d", shard,
                        store->name, store->shard_count);
    pthread_mutex_lock(&store->resource.lock);
    const ash_shard *found = &store->shards[shard];
    ashlar_shard_info ours = {.device = found->device->index,
                              .owned = found->owned,
                              .stored = found->stored,
                              .segment_count = ash_shard_detached(found) ? 0 : found->segment_count,
                              .segment_cells = ash_shard_segment_cells(found, 0)};
    pthread_mutex_unlock(&store->resource.lock);
    return ASH_WRITE_INFO(info, &ours);
}

ashlar_status ashlar_array_get_cl(ashlar_array *array, int shard, int segment, cl_mem *buffer)
{
    ASH_NEED(buffer);
    ashlar_shard_info info = {sizeof info};
    ASH_TRY(ashlar_array_describe_shard(array, shard, &info));
    ash_store *store = array->part.store;
    if (segment < 0 || segment >= info.segment_count)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "there is no segment %d: shard %d of '%s' has %d",
                        segment, shard, store->name, info.segment_count);
    ASH_TRY(ash_store_export(store));
    *buffer = store->shards[shard].segments[segment]->buffer;
    return ASHLAR_OK;
}
