/* The buffer behind a slab, as the built-in back ends make it. */
#ifndef ASH_POOL_CHUNK_H
#define ASH_POOL_CHUNK_H

#include "lib/pool/state.h"

/* clCreateBuffer for a slab. */
ashlar_status ash_chunk_create(const ash_arena *arena, ash_chunk *chunk, cl_mem_flags flags,
                               void *host);

#endif
