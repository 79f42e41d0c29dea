/* Compaction on a device: moving the blocks that nobody would notice moving. */
#ifndef ASH_POOL_COMPACT_H
#define ASH_POOL_COMPACT_H

#include "lib/pool/state.h"

/* Needs the pool set's lock. A block that cannot be moved, for any reason, stays as it is.
 * The caller has been waiting for commands since `since_s`. */
void ash_compact(ash_arena *arena, double since_s);

#endif
