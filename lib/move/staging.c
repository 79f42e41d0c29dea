/* Memory that cells pass through: a context's pinned chunks, and scratch arrays on its devices. */
#include "lib/move/staging.h"

#include "lib/base/number.h"

#include <stdlib.h>
#include <string.h>

#define MAX_CHUNKS 20

static void destroy(void *state)
{
    ash_staging *staging = state;
    ash_copy_threads_free(&staging->copy_threads);
    ashlar_pool_release(staging->pinned);
    pthread_cond_destroy(&staging->returned);
    pthread_mutex_destroy(&staging->lock);
    free(staging);
}

static ashlar_status create(ashlar_context *context, void **state)
{
    ash_staging *staging = malloc(sizeof *staging);
    if (!staging)
        return ASH_FAIL_MEMORY();
    *staging = (ash_staging){.lock = PTHREAD_MUTEX_INITIALIZER,
                             .returned = PTHREAD_COND_INITIALIZER,
                             .free_chunks = MAX_CHUNKS};
    ash_copy_threads_init(&staging->copy_threads);
    ashlar_status status = ashlar_pool_create(
        context,
        ASHLAR_PARAMS(ashlar_pool_params, .kind = "host", .pinned = true,
                      .budget_bytes = MAX_CHUNKS * ASH_CHUNK_BYTES + 2 * ASH_PINNED_PARCEL_BYTES),
        &staging->pinned);
    if (status == ASHLAR_OK)
        *state = staging;
    else
        destroy(staging);
    return status;
}

ashlar_status ash_staging_get(ashlar_context *context, ash_staging **staging)
{
    void *state = NULL;
    ASH_TRY(ash_context_service(context, ASH_SERVICE_STAGING, create, destroy, &state));
    *staging = state;
    return ASHLAR_OK;
}

ashlar_status ash_chunks_take(ash_staging *staging, ash_device *device, int wanted,
                              ashlar_block **chunks, int *count)
{
    pthread_mutex_lock(&staging->lock);
    while (staging->free_chunks == 0)
        pthread_cond_wait(&staging->returned, &staging->lock);
    *count = ASH_MIN(wanted, staging->free_chunks);
    staging->free_chunks -= *count;
    pthread_mutex_unlock(&staging->lock);
    ash_block_request request = {staging->pinned, device, ASH_CHUNK_BYTES, "staging",
                                 .detached = true};
    memset(chunks, 0, (size_t)*count * sizeof(ashlar_block *));
    for (int i = 0; i < *count; i++)
        ASH_TRY(ash_block_create(&request, &chunks[i]));
    return ASHLAR_OK;
}

void ash_chunks_give(ash_staging *staging, ashlar_block *const *chunks, int count)
{
    for (int i = 0; i < count && chunks[i]; i++)
        ash_block_release(chunks[i]);
    pthread_mutex_lock(&staging->lock);
    staging->free_chunks += count;
    pthread_cond_broadcast(&staging->returned);
    pthread_mutex_unlock(&staging->lock);
}

uint64_t ash_scratch_available_bytes(ash_device *device, int count)
{
    /* One more share is left for rounding, and for other threads. */
    return ASH_MIN(ash_device_available_bytes(device) / (uint64_t)(count + 1),
                   device->info.max_alloc_bytes);
}

ashlar_status ash_scratch_create(ash_device *device, const ashlar_type *type,
                                 const ashlar_shape *shape, ash_place *scratch)
{
    ash_store *store = NULL;
    ASH_TRY(
        ash_store_create_immovable(device->context,
                                   ASHLAR_PARAMS(ashlar_array_params, .type = type, .shape = *shape,
                                                 .device = device->index, .name = "staging"),
                                   &store));
    *scratch = (ash_place){store, store->shards, ash_view_whole(shape)};
    return ASHLAR_OK;
}

void ash_scratch_release(ash_place *scratch)
{
    if (scratch->store)
        ash_resource_release(&scratch->store->resource);
    scratch->store = NULL;
}
