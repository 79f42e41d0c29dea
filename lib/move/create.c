/* Making an array like another, or with its cells, in one call. */
#include "lib/array/array.h"
#include "lib/base/box.h"
#include "lib/base/params.h"

#include <ashlar/move.h>

/* `devices` has room for all. Cuts carry over only to an array with as many axes. */
static void take_devices(ashlar_array *model, ashlar_array_params *params, ashlar_split *split,
                         int *devices)
{
    const ash_store *store = model->part.store;
    const ashlar_shape *shape = &model->part.view.shape;
    for (int i = 0; i < store->shard_count; i++)
        devices[i] = store->shards[i].device->index;
    params->device = store->shard_count > 0 ? devices[0] : 0;
    if (store->shard_count < 2 && !store->peers)
        return;
    bool alike = params->shape.rank == shape->rank && ash_cell_count(shape->rank, shape->extent);
    *split = alike || store->peers ? (ashlar_split){sizeof *split, .like = model}
                                   : (ashlar_split){sizeof *split, devices, store->shard_count};
    params->split = split;
}

ashlar_status ashlar_array_create_like(ashlar_array *model, const ashlar_array_params *params,
                                       ashlar_array **array)
{
    ASH_NEED(array);
    *array = NULL;
    ASH_NEED(model);
    ashlar_array_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    const ash_store *store = model->part.store;
    ours.type = ours.type ? ours.type : store->type;
    ours.shape = ours.shape.rank ? ours.shape : model->part.view.shape;
    bool wraps = ours.host || ours.cl_buffer || ours.store || ours.transient;
    bool sparse = store->layout->plan.traits & ASHLAR_LAYOUT_SPARSE;
    bool laid_out = ours.layout || ours.store || ours.transient;
    if (!laid_out && !sparse && ours.shape.rank == store->shape.rank)
        ours.layout = store->layout->spec;
    if (!ours.pool && !wraps && !store->resource.transient)
        ours.pool = store->pool;
    ashlar_split split;
    int devices[ASHLAR_MAX_DEVICES];
    pthread_mutex_lock(&model->part.store->resource.lock);
    if (!ours.split && !ours.device && !wraps)
        take_devices(model, &ours, &split, devices);
    pthread_mutex_unlock(&model->part.store->resource.lock);
    return ashlar_array_create(store->context, &ours, array);
}

static ashlar_status keep_if_filled(ashlar_status status, ashlar_array **array)
{
    if (status != ASHLAR_OK) {
        ashlar_array_release(*array);
        *array = NULL;
    }
    return status;
}

ashlar_status ashlar_array_create_from(ashlar_context *context, const void *host,
                                       const ashlar_array_params *params, ashlar_array **array)
{
    ASH_TRY(ashlar_array_create(context, params, array));
    return keep_if_filled(ashlar_upload(*array, host, NULL, NULL), array);
}

ashlar_status ashlar_array_convert(ashlar_array *from, const ashlar_array_params *params,
                                   ashlar_array **array)
{
    ASH_NEED(array);
    ashlar_array *made = NULL;
    ashlar_status status = ashlar_array_create_like(from, params, &made);
    *array = made;
    return status == ASHLAR_OK ? keep_if_filled(ashlar_copy(made, from, NULL), array) : status;
}
