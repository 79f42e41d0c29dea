/* A block of memory, and the request for one. */
#ifndef ASH_POOL_BLOCK_H
#define ASH_POOL_BLOCK_H

#include "lib/schedule/mark.h"
#include "lib/schedule/resource.h"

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

#endif
