/** @file
 * Stores: cells that live behind a table of functions, such as those of a chunked file.
 *
 * A store needs no device. It keeps a bounded cache of chunks, and calls the table from several
 * threads if the table allows. Give one as ashlar_array_params::store, and launches, queries and
 * copies stream through it, so that it may be larger than memory.
 */
#ifndef ASHLAR_STORE_H
#define ASHLAR_STORE_H

#include <ashlar/move.h>

/** The most bytes in one chunk of a store. */
#define ASHLAR_MAX_CHUNK_BYTES ((uint64_t)1 << 31)

/**
 * The table of a store. Each box that its functions get is one whole chunk, cut off where the
 * array ends, and `cells` holds just that box, packed, with elements as they are in memory. They
 * fail through ashlar_fail(), and may use other stores but no array.
 */
typedef struct ashlar_store_params {
    size_t struct_size;      /**< The size of this struct. */
    const ashlar_type *type; /**< The element. */
    ashlar_shape shape;      /**< The extents. */
    /** A chunk's extents, where 0 is the whole axis. If all are 0, each is one run of cells. */
    int64_t chunk[ASHLAR_MAX_RANK];
    bool column_major; /**< In `cells` the first axis is the fastest, not the last. */
    bool concurrent;   /**< Several threads may call at once, for different chunks. */
    /** Gives a chunk's cells: those that were last written, if any. */
    ashlar_status (*read)(void *user, const ashlar_box *box, void *cells);
    /** Takes a chunk's cells, in any order and maybe again. Without it, writes are refused. */
    ashlar_status (*write)(void *user, const ashlar_box *box, const void *cells);
    /** If not NULL, is called last, from any thread. It is not called if the making fails. */
    void (*release)(void *user);
    void *user; /**< Passed to these. */
    /** A cap on the cache; 64 MiB by default. It always has room for one chunk. */
    uint64_t cache_bytes;
} ashlar_store_params;

/** Makes a store. It belongs to no context. */
ASHLAR_API ashlar_status ashlar_store_create(const ashlar_store_params *params,
                                             ashlar_store **store);

/** Releases a store. Arrays keep it alive. What was written and not flushed may be lost. */
ASHLAR_API void ashlar_store_release(ashlar_store *store);

/** Gives a store's table, with its defaults filled in. */
ASHLAR_API ashlar_status ashlar_store_describe(ashlar_store *store, ashlar_store_params *params);

/** Copies any box of a store into host memory, row-major by default; @p params may be NULL. */
ASHLAR_API ashlar_status ashlar_store_read(ashlar_store *store, void *host,
                                           const ashlar_transfer_params *params);

/** The other way. A chunk that is written in part may stay in the cache until a flush. */
ASHLAR_API ashlar_status ashlar_store_write(ashlar_store *store, const void *host,
                                            const ashlar_transfer_params *params);

/** Copies all cells between stores of one type and shape, in bounded memory, and flushes. */
ASHLAR_API ashlar_status ashlar_store_copy(ashlar_store *to, ashlar_store *from);

/**
 * Hands all written cells to the table, and empties the cache. Wait first for the commands on any
 * array over the store.
 */
ASHLAR_API ashlar_status ashlar_store_flush(ashlar_store *store);

#endif
