/* Compaction on a device: moving the blocks that nobody would notice moving. */
#ifndef ASH_POOL_COMPACT_H
#define ASH_POOL_COMPACT_H

#include "lib/pool/state.h"

/* Needs the pool set's lock. A block that cannot be moved, for any reason, stays as it is. */
void ash_compact(ash_arena *arena);

#endif
