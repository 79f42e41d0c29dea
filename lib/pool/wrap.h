/* The caller's own memory and buffers, each wrapped at most once for writing. */
#ifndef ASH_POOL_WRAP_H
#define ASH_POOL_WRAP_H

#include "lib/pool/state.h"

/* These need the pool set's lock, and the first two may let go of it for a while. */

ashlar_status ash_wrap_block(ash_lease *lease, const ash_block_request *request);

/* Makes a buffer the parent of a "subbuffer" pool. */
ashlar_status ash_wrap_parent(ashlar_pool *pool, cl_mem parent);

/* Refuses a caller's buffer that is of another cl_context than a device. */
ashlar_status ash_check_buffer_context(cl_mem buffer, const ash_device *device);

#endif
