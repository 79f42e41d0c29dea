/* A free list: freed blocks that keep their span and sub-buffer for the next request of their size.
 * Drivers take far longer over a sub-buffer than the allocator does over a span, and the more so
 * the more of them there are. */
#ifndef ASH_POOL_FREE_LIST_H
#define ASH_POOL_FREE_LIST_H

#include "lib/pool/lease.h"

#define ASH_FREE_LIST_BIN_BITS 8

typedef struct ash_free_list {
    struct ash_leases leases;                                 /* oldest first */
    LIST_HEAD(, ash_lease) bins[1 << ASH_FREE_LIST_BIN_BITS]; /* by size, newest first */
    size_t count;
    uint64_t bytes;
} ash_free_list;

void ash_free_list_init(ash_free_list *free_list);
void ash_free_list_put(ash_free_list *free_list, ash_lease *lease);

/* Takes out a block of just so many bytes, or gives NULL. It takes constant time, and so may miss
 * one that shares a bin with another size. */
ash_lease *ash_free_list_take(ash_free_list *free_list, uint64_t bytes);

/* Takes out the oldest, which must exist. */
ash_lease *ash_free_list_pop(ash_free_list *free_list);

#endif
