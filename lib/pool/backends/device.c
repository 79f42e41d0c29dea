/* The "device" back end: ordinary buffers. */
#include "lib/pool/arena.h"

static ashlar_status acquire(const ash_arena *arena, ash_chunk *chunk)
{
    return ash_chunk_create(arena, chunk, 0, NULL);
}

const ash_source ash_device_source = {.name = "device", .acquire = acquire};
