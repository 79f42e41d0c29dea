/* The "host" back end: host memory, which kernels use in place or never see. */
#include "lib/base/number.h"
#include "lib/pool/chunk.h"

#include <inttypes.h>
#include <stdlib.h>

#define PAGE_BYTES 4096

static ashlar_status allocate(const ash_arena *arena, uint64_t bytes, char **host)
{
    size_t alignment_bytes = ASH_MAX(arena->device->quirks.host_alignment_bytes, PAGE_BYTES);
    *host = aligned_alloc(alignment_bytes, (size_t)ash_round_up(bytes, alignment_bytes));
    if (!*host)
        return ASH_FAIL(ASHLAR_ERROR_MEMORY, "out of host memory for %" PRIu64 " bytes", bytes);
    return ASHLAR_OK;
}

static void CL_CALLBACK free_host(cl_mem buffer, void *host)
{
    (void)buffer;
    free(host);
}

static ashlar_status acquire_attached(const ash_arena *arena, ash_chunk *chunk)
{
    char *host = NULL;
    ASH_TRY(allocate(arena, chunk->slab.bytes, &host));
    ashlar_status status = ash_chunk_create(arena, chunk, CL_MEM_USE_HOST_PTR, host);
    chunk->memory.zero_copy = arena->device->quirks.host_alignment_bytes != 0;
    if (status == ASHLAR_OK) {
        status =
            ash_opencl(clSetMemObjectDestructorCallback(chunk->memory.cl_buffer, free_host, host),
                       "clSetMemObjectDestructorCallback");
        if (status != ASHLAR_OK)
            clReleaseMemObject(chunk->memory.cl_buffer);
    }
    if (status != ASHLAR_OK)
        free(host);
    return status;
}

static void release(const ash_arena *arena, ash_chunk *chunk)
{
    cl_command_queue queue = chunk->memory.tag;
    (void)arena;
    if (!queue) {
        free(chunk->host);
        return;
    }
    clEnqueueUnmapMemObject(queue, chunk->memory.cl_buffer, chunk->host, 0, NULL, NULL);
    clFinish(queue);
    clReleaseCommandQueue(queue);
}

/* OpenCL pins memory only as a buffer that stays mapped. That has a queue of its own, so that
 * unmapping it never waits for kernels. */
static ashlar_status acquire_pinned(const ash_arena *arena, ash_chunk *chunk)
{
    const ashlar_device_info *info = &arena->device->info;
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(info->cl_context, info->cl_device, 0, &code);
    ASH_TRY(ash_opencl(code, "clCreateCommandQueue"));
    chunk->memory.tag = queue;
    ashlar_status status = ash_chunk_create(arena, chunk, CL_MEM_ALLOC_HOST_PTR, NULL);
    if (status == ASHLAR_OK) {
        chunk->host =
            clEnqueueMapBuffer(queue, chunk->memory.cl_buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                               0, (size_t)chunk->slab.bytes, 0, NULL, NULL, &code);
        status = ash_opencl(code, "clEnqueueMapBuffer");
        if (status != ASHLAR_OK)
            clReleaseMemObject(chunk->memory.cl_buffer);
    }
    if (status != ASHLAR_OK)
        clReleaseCommandQueue(queue);
    return status;
}

static ashlar_status acquire(const ash_arena *arena, ash_chunk *chunk)
{
    bool pinned = arena->pool->pinned && !arena->device->quirks.host_alignment_bytes;
    if (!arena->detached)
        return pinned ? ash_chunk_create(arena, chunk, CL_MEM_ALLOC_HOST_PTR, NULL)
                      : acquire_attached(arena, chunk);
    if (pinned && chunk->slab.bytes <= arena->device->info.max_alloc_bytes)
        return acquire_pinned(arena, chunk);
    return allocate(arena, chunk->slab.bytes, &chunk->host);
}

static bool spares_device(const ashlar_pool *pool, const ash_device *device)
{
    (void)pool;
    return device->quirks.host_alignment_bytes != 0;
}

const ash_supplier ash_host_supplier = {
    .name = "host", .acquire = acquire, .release = release, .spares_device = spares_device};
