/* The "exportable" back end: CUDA's memory, which OpenCL imports and other APIs can too. */
#ifndef ASH_POOL_BACKENDS_EXPORTABLE_H
#define ASH_POOL_BACKENDS_EXPORTABLE_H

#include "lib/pool/block.h"

#include <ashlar/share.h>

bool ash_pool_is_exportable(const ashlar_pool *pool);

/* Fixes a block of such a pool in place, and sets the members up to `cuda_device`. */
ashlar_status ash_block_locate(ashlar_block *block, ashlar_external_memory *memory);

#endif
