/* The "shared" back end: one copy that both the host and kernels address. */
#include "lib/pool/chunk.h"

#define LOCATION_HOST_NV 1 /* CL_MEM_LOCATION_HOST_NV of cl_nv_create_buffer */

static ashlar_status acquire(const ash_arena *arena, ash_chunk *chunk)
{
    const ash_device *device = arena->device;
    if (!device->quirks.create_buffer_nv)
        return ash_chunk_create(arena, chunk, CL_MEM_ALLOC_HOST_PTR, NULL);
    cl_int code = CL_SUCCESS;
    chunk->memory.cl_buffer =
        device->quirks.create_buffer_nv(device->info.cl_context, CL_MEM_READ_WRITE,
                                        LOCATION_HOST_NV, (size_t)chunk->slab.bytes, NULL, &code);
    chunk->memory.zero_copy = true;
    return ash_opencl(code, "clCreateBufferNV");
}

static bool spares_device(const ashlar_pool *pool, const ash_device *device)
{
    (void)pool;
    return device->quirks.create_buffer_nv != NULL;
}

const ash_supplier ash_shared_supplier = {
    .name = "shared", .acquire = acquire, .spares_device = spares_device};
