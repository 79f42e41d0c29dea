/* Reclaiming memory: from spares, frees, kept copies and compaction, or failing with the numbers.
 */
#ifndef ASH_POOL_RECLAIM_H
#define ASH_POOL_RECLAIM_H

#include "lib/pool/lease.h"

/* Gives a lease its memory. It needs the pool set's lock, and may let go of that for a while. */
ashlar_status ash_reclaim_for(ash_lease *lease);

/* For a driver that ran out at a command: releases what is spare now. Not under the lock. */
void ash_reclaim_spares(ash_device *device);

struct ash_pool_set;

/* Drops the kept copy that was used longest ago on a device, or with NULL on any; false if there
 * is none. Not under the lock. */
bool ash_reclaim_kept(struct ash_pool_set *pool_set, const ash_device *device);

/* The bytes that blocks could still get on a device, once spares and kept copies have gone. */
uint64_t ash_device_available_bytes(ash_device *device);

#endif
