/* The buffer behind a slab, as the built-in back ends make it. */
#include "lib/pool/chunk.h"

ashlar_status ash_chunk_create(const ash_arena *arena, ash_chunk *chunk, cl_mem_flags flags,
                               void *host)
{
    cl_int code = CL_SUCCESS;
    flags = flags ? flags : arena->device->quirks.buffer_flags;
    chunk->memory.cl_buffer =
        clCreateBuffer(arena->device->info.cl_context, CL_MEM_READ_WRITE | flags,
                       (size_t)chunk->slab.bytes, host, &code);
    chunk->memory.zero_copy = ash_works_in_place(arena->device);
    return ash_opencl(code, "clCreateBuffer");
}
