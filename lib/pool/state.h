/* What a context's pools are made of.
 *
 * One lock, the pool set's, guards every pool, arena and slab of a context, since making room for
 * one pool takes from all. Freeing never waits for it: a freed block goes to an inbox, which
 * whoever holds the lock empties. From there it is pending until its commands are done.
 */
#ifndef ASH_POOL_STATE_H
#define ASH_POOL_STATE_H

#include "lib/device/context.h"
#include "lib/pool/free_list.h"
#include "lib/pool/heap.h"

#define ASH_BUILTIN_POOLS 5

typedef struct ash_arena ash_arena;

/* A slab and the memory behind it. */
typedef struct ash_chunk {
    ash_slab slab;
    ashlar_memory memory; /* in a detached arena, a buffer only if it is pinned */
    char *host;           /* in a detached arena */
} ash_chunk;

/* A back end, from the inside. */
typedef struct ash_supplier {
    const char *name;
    ashlar_status (*acquire)(const ash_arena *arena, ash_chunk *chunk);
    void (*release)(const ash_arena *arena, ash_chunk *chunk); /* may be NULL */
    /* Whether it leaves the device's own memory alone. NULL if it never does. */
    bool (*spares_device)(const ashlar_pool *pool, const ash_device *device);
    /* What its slabs' sizes must be a multiple of, or why it has none for a device. May be NULL. */
    ashlar_status (*granule)(const ash_device *device, uint64_t *bytes);
    bool always_divides; /* a block is a sub-buffer even where it fills its slab */
} ash_supplier;

extern const ash_supplier ash_device_supplier, ash_host_supplier, ash_shared_supplier,
    ash_subbuffer_supplier, ash_exportable_supplier, ash_custom_supplier;

/* A pool's heap on one device; with a fixed parent, on all devices of that cl_context. */
struct ash_arena {
    SLIST_ENTRY(ash_arena) link;
    ashlar_pool *pool;
    ash_device *device;
    bool detached;
    bool charged; /* to the device's budget */
    ash_heap heap;
    ash_free_list free_list;
};

/* An owner that compaction retained. Its release may run the user's code, so it needs no lock held.
 */
typedef struct ash_hold {
    SLIST_ENTRY(ash_hold) link;
    ash_resource *owner;
} ash_hold;

typedef struct ash_pool_set {
    ashlar_context *context;
    pthread_mutex_t lock;
    LIST_HEAD(, ashlar_pool) pools;
    ashlar_pool *builtin[ASH_BUILTIN_POOLS];
    struct ash_leases pending; /* oldest first */
    uint64_t serial;
    uint64_t blocks_made;
    /* Released arrays that work still held; those that have since given up their blocks; and that
     * number as the latest reaping found it. */
    _Atomic uint64_t arrays_expected, arrays_come;
    uint64_t arrays_seen;
    LIST_HEAD(, ash_wrapping) wrappings;
    SLIST_HEAD(, ash_hold) holds;
    pthread_mutex_t inbox_lock; /* only ever held for a few instructions */
    struct ash_leases inbox;
    atomic_bool has_mail;        /* a block was freed, or a pool lost its last reference */
    pthread_mutex_t kept_lock;   /* no other lock is taken under it */
    TAILQ_HEAD(, ash_kept) kept; /* the one used longest ago first */
    pthread_mutex_t turn;        /* taken before `lock`; streams begin only under it */
    _Atomic uint64_t streams_begun, streams_ended;
} ash_pool_set;

struct ashlar_pool {
    LIST_ENTRY(ashlar_pool) link;
    ash_pool_set *pool_set;
    atomic_size_t references;
    bool builtin;
    const ash_supplier *supplier;
    char name[ASHLAR_MAX_NAME + 1];
    ashlar_backend backend;
    void *user;
    bool pinned;
    cl_mem parent;
    uint64_t parent_bytes;
    ash_wrapping parent_wrapping;
    SLIST_HEAD(, ash_arena) arenas;
    ashlar_pool_stats stats; /* but for the largest free block and these two: */
    _Atomic uint64_t uploaded_bytes;
    _Atomic uint64_t downloaded_bytes;
};

static inline ash_chunk *ash_chunk_of(const ash_span *span)
{
    return (ash_chunk *)span->slab;
}

#endif
