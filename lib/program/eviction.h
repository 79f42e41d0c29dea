/* Keeping the disk cache within its size. */
#ifndef ASH_PROGRAM_EVICTION_H
#define ASH_PROGRAM_EVICTION_H

#include <stdint.h>

#define ASH_CACHE_BYTES ((uint64_t)256 << 20)

/* If the folder's entries pass that size, removes those that were used longest ago. Others may be
 * reading, writing or evicting meanwhile. A failure only leaves more. */
void ash_cache_evict(const char *folder);

#endif
