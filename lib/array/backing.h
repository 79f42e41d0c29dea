/* Backing stores: what an ashlar_store is from the inside, and calling its table. */
#ifndef ASH_ARRAY_BACKING_H
#define ASH_ARRAY_BACKING_H

#include "lib/array/chunk_cache.h"
#include "lib/base/type.h"

#include <ashlar/store.h>

/* The most that a table with no chunks is asked for at once. */
#define ASH_BACKING_BOX_BYTES ((uint64_t)4 << 20)
#define ASH_BACKING_THREADS 16

struct ashlar_store {
    ashlar_store_params table; /* where there are chunks, each extent is from 1 to the array's */
    atomic_int references;
    bool chunked;
    ash_chunk_cache cache;  /* with no slots unless `chunked` */
    pthread_rwlock_t calls; /* shared by the calls that may run at once */
    atomic_int spare_threads;
};

ashlar_store *ash_backing_retain(ashlar_store *store);

/* A chunk, by its row-major number. */
ashlar_box ash_backing_chunk(const ashlar_store *store, uint64_t chunk);

/* Brackets calls of the two below. Those that are `alone` overlap no others. */
void ash_backing_enter(ashlar_store *store, bool alone);
void ash_backing_leave(ashlar_store *store);

static inline ashlar_status ash_backing_read(const ashlar_store *store, const ashlar_box *box,
                                             void *cells)
{
    return store->table.read(store->table.user, box, cells);
}

/* Zeroes the padding in `cells` first. */
ashlar_status ash_backing_write(const ashlar_store *store, const ashlar_box *box, void *cells);

/* Work in numbered pieces. Each thread has a `scratch` that starts as NULL and is then freed. */
typedef ashlar_status ash_backing_work(void *user, uint64_t piece, char **scratch);

/* Does the pieces, in order unless the table allows several threads and `bytes` are worth them. */
ashlar_status ash_backing_share(ashlar_store *store, uint64_t pieces, uint64_t bytes,
                                ash_backing_work *work, void *user);

#endif
