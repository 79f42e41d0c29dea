/* Blocks, as arrays take them from pools. */
#ifndef ASH_POOL_BLOCK_H
#define ASH_POOL_BLOCK_H

#include "lib/schedule/job.h"

#include <ashlar/pool.h>

/* One thread at a time uses a block: the one that holds its owner's lock, if it has an owner. */
struct ashlar_block {
    cl_mem buffer; /* NULL for detached memory; compaction may change this or `host` */
    char *host;    /* detached memory: the host's alone, which kernels never see; else NULL */
    uint64_t bytes;
    uint64_t serial; /* no other block of the context has ever had it */
    ash_device *device;
    bool zero_copy;      /* mapping `buffer` copies nothing */
    bool pinned;         /* the device can read and write `host` by itself, at the link's speed */
    int maps;            /* of `buffer` in the driver, which can outlast its owner's `mapped` */
    char *address;       /* of an open map for reading, else NULL */
    int sharers;         /* of that map, besides its maker */
    ash_mark *unmapping; /* the latest unmap, or NULL */
};

typedef struct ash_block_request {
    ashlar_pool *pool; /* NULL for the context's "device" pool */
    ash_device *device;
    uint64_t bytes; /* at most the device's max_alloc_bytes, unless detached */
    const char *name;
    ash_resource *owner; /* compaction moves a block only while it can lock this */
    bool detached;       /* as ash_pool_detaches() said */
    /* The caller's memory or buffer to use, or NULL. Wrapping what is wrapped already, unless
     * both only read, is refused. */
    void *host;
    cl_mem buffer;
    bool read_only;
} ash_block_request;

/*
 * Whether an array of `bytes` in this pool, at `host` if that is not NULL, is to be detached:
 * kept in plain host memory and copied for kernels. That is so in a "host" pool where the device
 * cannot work in place, or where the array passes the device's budget.
 */
bool ash_pool_detaches(ashlar_pool *pool, ash_device *device, uint64_t bytes, const void *host);

ashlar_status ash_block_create(const ash_block_request *request, ashlar_block **block);

/* Never blocks and cannot fail. The memory is reused once the block's commands are done. */
void ash_block_release(ashlar_block *block);

/* Whether every command that used a block that is about to be released is done, the user's own
 * too. It never blocks. */
bool ash_block_idle(ashlar_block *block);

/* The user has the block's cl_mem: it never moves, and is reused only after all main lanes. */
void ash_block_export(ashlar_block *block);

/* The bytes that blocks could still get on a device, after spare slabs are given back. */
uint64_t ash_device_available_bytes(ash_device *device);

/* An array that the user has released is still held by its work. Until the second call, which
 * follows the release of its blocks, a full pool waits for them. */
void ash_pool_expect_blocks(ashlar_pool *pool);
void ash_pool_blocks_came(ashlar_pool *pool);

/* References other than the user's handle. */
ashlar_pool *ash_pool_retain(ashlar_pool *pool);
void ash_pool_drop(ashlar_pool *pool);

ashlar_context *ash_pool_context(const ashlar_pool *pool);

/* A reference, for ash_pool_drop(), to one of the context's own pools. */
ashlar_status ash_pool_builtin(ashlar_context *context, const char *name, ashlar_pool **pool);

#endif
