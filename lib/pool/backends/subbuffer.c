/* The "subbuffer" back end: parents, the library's or the caller's, that are only used in pieces.
 */
#include "lib/pool/chunk.h"

static ashlar_status acquire(const ash_arena *arena, ash_chunk *chunk)
{
    cl_mem parent = arena->pool->parent;
    if (!parent)
        return ash_chunk_create(arena, chunk, 0, NULL);
    ASH_TRY(ash_opencl(clRetainMemObject(parent), "clRetainMemObject"));
    chunk->memory.cl_buffer = parent;
    return ASHLAR_OK;
}

static bool spares_device(const ashlar_pool *pool, const ash_device *device)
{
    (void)device;
    return pool->parent != NULL;
}

const ash_supplier ash_subbuffer_supplier = {.name = "subbuffer",
                                             .acquire = acquire,
                                             .spares_device = spares_device,
                                             .always_divides = true};
