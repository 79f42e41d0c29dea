/* A back end of the caller's, behind its public table. */
#include "lib/pool/wrap.h"

#include <inttypes.h>

static void release(const ash_arena *arena, ash_chunk *chunk)
{
    const ashlar_pool *pool = arena->pool;
    if (pool->backend.release)
        pool->backend.release(pool->user, &chunk->memory, chunk->slab.bytes);
}

static ashlar_status check(const ash_arena *arena, const ash_chunk *chunk)
{
    size_t bytes = 0;
    ASH_TRY(ash_check_buffer_context(chunk->memory.cl_buffer, arena->device));
    ASH_TRY(ash_opencl(
        clGetMemObjectInfo(chunk->memory.cl_buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL),
        "clGetMemObjectInfo"));
    if (bytes < chunk->slab.bytes)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "it gave %zu bytes where %" PRIu64 " were asked",
                        bytes, chunk->slab.bytes);
    return ASHLAR_OK;
}

/* A back end cannot tell that a driver with unified memory copies its host pointer. */
static ashlar_status correct_zero_copy(const ash_arena *arena, ashlar_memory *memory)
{
    cl_mem_flags flags = 0;
    if (memory->zero_copy && arena->device->info.unified && !ash_works_in_place(arena->device))
        ASH_TRY(ash_opencl(
            clGetMemObjectInfo(memory->cl_buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL),
            "clGetMemObjectInfo"));
    memory->zero_copy &= !(flags & CL_MEM_USE_HOST_PTR);
    return ASHLAR_OK;
}

static ashlar_status ask(const ash_arena *arena, ash_chunk *chunk)
{
    const ashlar_pool *pool = arena->pool;
    ashlar_fail(ASHLAR_OK, "it failed and gave no reason");
    ASH_TRY(
        pool->backend.acquire(pool->user, &arena->device->info, chunk->slab.bytes, &chunk->memory));
    if (!chunk->memory.cl_buffer)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "it gave no buffer");
    ashlar_status status = check(arena, chunk);
    if (status == ASHLAR_OK)
        status = correct_zero_copy(arena, &chunk->memory);
    if (status != ASHLAR_OK) {
        release(arena, chunk);
        clReleaseMemObject(chunk->memory.cl_buffer);
    }
    return status;
}

static ashlar_status acquire(const ash_arena *arena, ash_chunk *chunk)
{
    ashlar_status status = ask(arena, chunk);
    if (status != ASHLAR_OK)
        ash_error_prefix("back end %s", arena->pool->name);
    return status;
}

const ash_supplier ash_custom_supplier = {.acquire = acquire, .release = release};
