/* A lease: a block, with what its pool keeps about it. */
#ifndef ASH_POOL_LEASE_H
#define ASH_POOL_LEASE_H

#include "lib/pool/allocator.h"
#include "lib/pool/block.h"
#include "lib/pool/history.h"

#include <sys/queue.h>

/* Memory of the caller's that is wrapped. */
typedef struct ash_wrapping {
    LIST_ENTRY(ash_wrapping) link;
    cl_mem root; /* NULL for host addresses */
    uint64_t start;
    uint64_t bytes; /* 0 until it is claimed */
    bool read_only;
    const char *name;
} ash_wrapping;

static inline void ash_wrapping_drop(ash_wrapping *wrapping)
{
    if (wrapping->bytes)
        LIST_REMOVE(wrapping, link);
    wrapping->bytes = 0;
}

/* Markers behind the user's own commands, which the blocks of one reset share. */
typedef struct ash_barrier {
    size_t references;
    size_t count;
    ash_mark **marks;
} ash_barrier;

typedef struct ash_lease {
    ashlar_block block;
    ashlar_pool *pool;
    struct ash_arena *arena; /* NULL if it wraps */
    ash_span *span;
    ash_wrapping wrapping;
    ash_history history;
    ash_resource *owner;  /* under the inbox's lock */
    atomic_bool exported; /* it never moves */
    bool raw;             /* from ashlar_pool_allocate() */
    bool needs_barrier;
    ash_barrier *barrier;
    ashlar_fence *fence;
    uint64_t serial;             /* its turn among the freed; 0 until it is pending */
    TAILQ_ENTRY(ash_lease) link; /* in the inbox, then among the pending, then on a free list */
    LIST_ENTRY(ash_lease) bin_link;
    char name[ASHLAR_MAX_NAME + 1];
} ash_lease;

TAILQ_HEAD(ash_leases, ash_lease);

static inline ash_lease *ash_lease_of(ashlar_block *block)
{
    return (ash_lease *)block;
}

static inline ash_lease *ash_lease_at(const ash_span *span)
{
    return (ash_lease *)(void *)((char *)span->holder - offsetof(ash_lease, span));
}

#endif
