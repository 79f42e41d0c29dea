/* The "device" back end: ordinary buffers. */
#include "lib/pool/chunk.h"

static ashlar_status acquire(const ash_arena *arena, ash_chunk *chunk)
{
    return ash_chunk_create(arena, chunk, 0, NULL);
}

const ash_supplier ash_device_supplier = {.name = "device", .acquire = acquire};
