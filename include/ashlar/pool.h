/** @file
 * Pools: memory for arrays or for the caller's own OpenCL code. Any thread may use a pool.
 */
#ifndef ASHLAR_POOL_H
#define ASHLAR_POOL_H

#include <ashlar/context.h>

typedef struct ashlar_block ashlar_block; /**< A `cl_mem` from a pool. */

/** What a back end supplies, in a struct that the pool has zeroed. */
typedef struct ashlar_memory {
    struct _cl_mem *cl_buffer; /**< Readable, writable and no sub-buffer. The pool releases it. */
    bool zero_copy;            /**< Whether mapping it copies nothing. */
    void *tag;                 /**< Anything that the back end wants to see again. */
} ashlar_memory;

/** Where a pool's memory comes from. A pool calls one function at a time, from any thread. */
typedef struct ashlar_backend {
    size_t struct_size; /**< The size of this struct. */
    const char *name;   /**< An identifier, for messages and memory maps. */
    /**
     * Makes a buffer of @p bytes in the device's `cl_context`. After #ASHLAR_ERROR_MEMORY the pool
     * makes room and asks again. The only function of Ashlar's that it may call is ashlar_fail().
     */
    ashlar_status (*acquire)(void *user, const ashlar_device_info *device, uint64_t bytes,
                             ashlar_memory *memory);
    /** If not NULL, told when no command uses a buffer and the pool is about to release it. */
    void (*release)(void *user, const ashlar_memory *memory, uint64_t bytes);
} ashlar_backend;

/** How to make a pool. */
typedef struct ashlar_pool_params {
    size_t struct_size;            /**< The size of this struct. */
    const char *kind;              /**< As for ashlar_pool_named(); "device" by default. */
    const ashlar_backend *backend; /**< Instead, the caller's back end; the table is copied. */
    void *user;                    /**< Passed to it, until the context is released. */
    uint64_t budget_bytes;         /**< A cap on what it reserves, over all devices. */
    bool pinned;                   /**< For "host": memory that moves at the link's speed. */
    struct _cl_mem *parent;        /**< For "subbuffer": the caller's buffer, which is retained. */
    uint64_t parent_bytes;         /**< Or the size of one parent for the library to make. */
} ashlar_pool_params;

/** The context's own pool of a kind: "device", "host", "shared", "subbuffer" or "exportable". */
ASHLAR_API ashlar_status ashlar_pool_named(ashlar_context *context, const char *name,
                                           ashlar_pool **pool);

/** Makes a pool, which serves every device of the context; @p params may be NULL. */
ASHLAR_API ashlar_status ashlar_pool_create(ashlar_context *context,
                                            const ashlar_pool_params *params, ashlar_pool **pool);

/** Releases a pool, which lasts until its arrays and blocks are gone. The context's own stay. */
ASHLAR_API void ashlar_pool_release(ashlar_pool *pool);

/** What block to allocate. */
typedef struct ashlar_block_params {
    size_t struct_size; /**< The size of this struct. */
    uint64_t bytes;     /**< From 1 to the device's allocation limit. */
    int device;         /**< The device that will use it. */
    const char *name;   /**< What memory maps and the report of leaks call it. */
} ashlar_block_params;

/** Allocates a block. It never moves, and no earlier command still uses its memory. */
ASHLAR_API ashlar_status ashlar_pool_allocate(ashlar_pool *pool, const ashlar_block_params *params,
                                              ashlar_block **block);

/** A block's `cl_mem`, not retained. It may be a sub-buffer, and may be larger than was asked. */
ASHLAR_API struct _cl_mem *ashlar_block_get_cl(const ashlar_block *block);

/** Frees a block without waiting. It is reused after all that is now in the context's queues. */
ASHLAR_API ashlar_status ashlar_pool_free(ashlar_pool *pool, ashlar_block *block);

/** Frees a block that nothing uses after @p fence ends or, with NULL, that nothing uses now. */
ASHLAR_API ashlar_status ashlar_pool_free_after(ashlar_pool *pool, ashlar_block *block,
                                                ashlar_fence *fence);

/** Frees every block that ashlar_pool_allocate() gave, as for a scratch arena. Arrays stay. */
ASHLAR_API ashlar_status ashlar_pool_reset(ashlar_pool *pool);

/** Caps what a pool reserves from now on; 0 lifts the cap. */
ASHLAR_API ashlar_status ashlar_pool_set_budget(ashlar_pool *pool, uint64_t budget_bytes);

/** Gives back to the driver the slabs that no block and no command uses. */
ASHLAR_API ashlar_status ashlar_pool_trim(ashlar_pool *pool);

/** A pool's counters, over all devices. The caller's wrapped memory counts only when it moves. */
typedef struct ashlar_pool_stats {
    size_t struct_size;          /**< The size of this struct, set by the caller. */
    uint64_t budget_bytes;       /**< Its cap, or 0. */
    uint64_t live_blocks;        /**< Blocks in use, those of arrays too. */
    uint64_t live_bytes;         /**< What was asked for them. */
    uint64_t pending_bytes;      /**< Freed, but still used by commands. */
    uint64_t reserved_bytes;     /**< Held in slabs. */
    uint64_t peak_bytes;         /**< The most that was ever held. */
    uint64_t largest_free_bytes; /**< The largest unused stretch of a slab. */
    uint64_t uploaded_bytes;     /**< Moved from the host into its blocks. */
    uint64_t downloaded_bytes;   /**< Moved from its blocks to the host. */
    uint64_t compacted_bytes;    /**< Moved to make room. */
} ashlar_pool_stats;

/** Reads a pool's counters. */
ASHLAR_API ashlar_status ashlar_pool_get_stats(ashlar_pool *pool, ashlar_pool_stats *stats);

/** Gives a pool's memory map as lines of text (see doc/pools.md). Pass it to `free` afterwards. */
ASHLAR_API ashlar_status ashlar_pool_dump(ashlar_pool *pool, char **text);

#endif
