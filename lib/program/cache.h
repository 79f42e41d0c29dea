/* The disk cache. */
#ifndef ASH_PROGRAM_CACHE_H
#define ASH_PROGRAM_CACHE_H

#include "lib/device/context.h"

/* Begins a line of a source that includes files. What follows differs whenever they may, since
 * programs are shared by their text, also in drivers' caches. */
#define ASH_STAMP "// ashlar stamp "

/* Small entries under XDG_CACHE_HOME, safe across processes. A damaged one is a miss, which gives
 * false; the caller frees a hit. A write that fails is only logged; one that does not may evict. */
bool ash_cache_read(const char *key, void **data, size_t *bytes);
void ash_cache_write(ashlar_context *context, const char *key, const void *data, size_t bytes);

/* Waits until no other process has a lock on the key, and gives one, which ends with its process
 * at the latest. Gives -1 where the folder takes no locks; releasing that does nothing. */
int ash_cache_lock(const char *key);
void ash_cache_unlock(const char *key, int lock);

#endif
