/** @file
 * Pools: memory for arrays or for the caller's own OpenCL code.
 */
#ifndef ASHLAR_POOL_H
#define ASHLAR_POOL_H

#include <ashlar/base.h>

/** The context's own pool of a back end: "device", "host", "shared" or "subbuffer". */
ASHLAR_API ashlar_status ashlar_pool_named(ashlar_context *context, const char *name,
                                           ashlar_pool **pool);

/** Releases a pool. */
ASHLAR_API void ashlar_pool_release(ashlar_pool *pool);

#endif
