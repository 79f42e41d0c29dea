/* Copies that are kept on a device only to save time, and so give way to any other need. */
#ifndef ASH_POOL_KEPT_H
#define ASH_POOL_KEPT_H

#include "lib/schedule/resource.h"

/* A place for one copy. All zeros is empty. Its owner uses it from one thread at a time. */
typedef struct ash_kept {
    struct ash_pool_set *pool_set;
    /* The rest is under that one's `kept_lock`. */
    TAILQ_ENTRY(ash_kept) link;
    ash_resource *copy; /* NULL once it has given way */
    const ash_device *device;
    uint64_t bytes;
} ash_kept;

/* Keeps a reference to a copy in place of the former one. A failure only keeps nothing. */
void ash_kept_put(ash_kept *kept, const ash_device *device, ash_resource *copy, uint64_t bytes);

/* A new reference to the copy, or NULL. */
ash_resource *ash_kept_get(ash_kept *kept);

void ash_kept_drop(ash_kept *kept);

#endif
