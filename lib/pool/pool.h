/* Pools, as arrays hold them. */
#ifndef ASH_POOL_POOL_H
#define ASH_POOL_POOL_H

#include "lib/device/device.h"

#include <ashlar/pool.h>

/* A reference, for ash_pool_drop(), to one of the context's own pools. */
ashlar_status ash_pool_builtin(ashlar_context *context, const char *name, ashlar_pool **pool);

/* References other than the user's handle. */
ashlar_pool *ash_pool_retain(ashlar_pool *pool);
void ash_pool_drop(ashlar_pool *pool);

ashlar_context *ash_pool_context(const ashlar_pool *pool);

/*
 * Whether an array of `bytes` in this pool, at `host` if that is not NULL, is to be detached:
 * kept in plain host memory and copied for kernels. That is so in a "host" pool where the device
 * cannot work in place, or where the array passes the device's budget.
 */
bool ash_pool_detaches(ashlar_pool *pool, ash_device *device, uint64_t bytes, const void *host);

/* An array that the user has released is still held by its work. Until the second call, which
 * follows the release of its blocks, a full pool waits for them. */
void ash_pool_expect_blocks(ashlar_pool *pool);
void ash_pool_blocks_came(ashlar_pool *pool);

#endif
