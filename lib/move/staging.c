/* Memory that cells pass through: a context's pinned chunks, and scratch arrays on its devices. */
#include "lib/move/staging.h"

#include "lib/base/number.h"

#include <stdlib.h>

static void unpin(ash_chunk *chunk)
{
    if (chunk->host) {
        clEnqueueUnmapMemObject(chunk->queue, chunk->buffer, chunk->host, 0, NULL, NULL);
        clFinish(chunk->queue);
    }
    if (chunk->buffer)
        clReleaseMemObject(chunk->buffer);
    if (chunk->queue)
        clReleaseCommandQueue(chunk->queue);
    chunk->host = NULL;
    chunk->buffer = NULL;
    chunk->queue = NULL;
}

/* The queue is the chunk's own, so that mapping waits behind nothing. */
static ashlar_status pin(ash_chunk *chunk, const ash_device *device)
{
    cl_int code = CL_SUCCESS;
    chunk->queue = clCreateCommandQueue(chunk->context, device->info.cl_device, 0, &code);
    ASH_TRY(ash_opencl(code, "clCreateCommandQueue"));
    chunk->buffer =
        clCreateBuffer(chunk->context, CL_MEM_ALLOC_HOST_PTR, ASH_CHUNK_BYTES, NULL, &code);
    ASH_TRY(ash_opencl(code, "clCreateBuffer"));
    chunk->host =
        clEnqueueMapBuffer(chunk->queue, chunk->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           ASH_CHUNK_BYTES, 0, NULL, NULL, &code);
    return ash_opencl(code, "clEnqueueMapBuffer");
}

static ashlar_status create(ashlar_context *context, void **state)
{
    (void)context;
    ash_staging *staging = malloc(sizeof *staging);
    if (!staging)
        return ASH_FAIL_MEMORY();
    *staging =
        (ash_staging){.lock = PTHREAD_MUTEX_INITIALIZER, .returned = PTHREAD_COND_INITIALIZER};
    ash_crew_init(&staging->crew);
    *state = staging;
    return ASHLAR_OK;
}

static void destroy(void *state)
{
    ash_staging *staging = state;
    ash_crew_free(&staging->crew);
    for (int i = 0; i < ASH_MAX_CHUNKS; i++)
        unpin(&staging->chunks[i]);
    pthread_cond_destroy(&staging->returned);
    pthread_mutex_destroy(&staging->lock);
    free(staging);
}

ashlar_status ash_staging_get(ashlar_context *context, ash_staging **staging)
{
    void *state = NULL;
    ASH_TRY(ash_context_service(context, ASH_SERVICE_STAGING, create, destroy, &state));
    *staging = state;
    return ASHLAR_OK;
}

/* A free chunk: one that is pinned for this context, else an empty one, else another context's. */
static ash_chunk *find_free(ash_staging *staging, cl_context context)
{
    ash_chunk *best = NULL;
    for (int i = 0; i < ASH_MAX_CHUNKS; i++) {
        ash_chunk *chunk = &staging->chunks[i];
        if (!chunk->taken && chunk->context == context)
            return chunk;
        if (!chunk->taken && (!best || (best->context && !chunk->context)))
            best = chunk;
    }
    return best;
}

ashlar_status ash_chunks_take(ash_staging *staging, const ash_device *device, int wanted,
                              ash_chunk **chunks, int *count)
{
    cl_context context = device->info.cl_context;
    pthread_mutex_lock(&staging->lock);
    while (!find_free(staging, context))
        pthread_cond_wait(&staging->returned, &staging->lock);
    for (*count = 0; *count < wanted && (chunks[*count] = find_free(staging, context)); ++*count)
        chunks[*count]->taken = true;
    pthread_mutex_unlock(&staging->lock);
    for (int i = 0; i < *count; i++) {
        if (chunks[i]->host && chunks[i]->context == context)
            continue;
        unpin(chunks[i]);
        chunks[i]->context = context;
        ASH_TRY(pin(chunks[i], device));
    }
    return ASHLAR_OK;
}

void ash_chunks_give(ash_staging *staging, ash_chunk *const *chunks, int count)
{
    pthread_mutex_lock(&staging->lock);
    for (int i = 0; i < count; i++)
        chunks[i]->taken = false;
    pthread_cond_broadcast(&staging->returned);
    pthread_mutex_unlock(&staging->lock);
}

uint64_t ash_scratch_room(ash_device *device, int count)
{
    /* One more share is left for rounding, and for other threads. */
    return ASH_MIN(ash_device_room(device) / (uint64_t)(count + 1), device->info.max_alloc_bytes);
}

ashlar_status ash_scratch_create(ash_device *device, const ashlar_type *type,
                                 const ashlar_shape *shape, ash_place *scratch)
{
    ash_store *store = NULL;
    ASH_TRY(ash_store_create(device->context,
                             ASHLAR_PARAMS(ashlar_array_params, .type = type, .shape = *shape,
                                           .device = device->index, .name = "staging"),
                             &store));
    /* No job holds its lock, so this is what keeps another thread's compaction away. */
    pthread_mutex_lock(&store->resource.lock);
    atomic_store(&store->resource.mapped, true);
    pthread_mutex_unlock(&store->resource.lock);
    *scratch = (ash_place){store, store->shards, ash_view_whole(shape)};
    return ASHLAR_OK;
}

void ash_scratch_release(ash_place *scratch)
{
    if (scratch->store)
        ash_resource_release(&scratch->store->resource);
    scratch->store = NULL;
}
