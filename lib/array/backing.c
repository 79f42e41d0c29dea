/* Backing stores: making one, calling its table, and sharing such calls among threads. */
#include "lib/array/backing.h"

#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/base/padding.h"
#include "lib/base/params.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define CACHE_BYTES ((uint64_t)64 << 20)
#define MAX_SLOTS 16384
/* Less is not worth starting a thread for. */
#define THREAD_BYTES ((uint64_t)128 << 10)

ashlar_store *ash_backing_retain(ashlar_store *store)
{
    store->references++;
    return store;
}

ashlar_box ash_backing_chunk(const ashlar_store *store, uint64_t chunk)
{
    const ashlar_store_params *table = &store->table;
    ashlar_box box = {0};
    for (int axis = table->shape.rank - 1; axis >= 0; axis--) {
        int64_t edge = table->chunk[axis];
        uint64_t count = (uint64_t)ash_ceil_divide(table->shape.extent[axis], edge);
        int64_t begin = (int64_t)(chunk % count) * edge;
        ash_box_set(&box, axis, begin, ASH_MIN(begin + edge, table->shape.extent[axis]));
        chunk /= count;
    }
    return box;
}

void ash_backing_enter(ashlar_store *store, bool alone)
{
    if (alone || !store->table.concurrent)
        pthread_rwlock_wrlock(&store->calls);
    else
        pthread_rwlock_rdlock(&store->calls);
}

void ash_backing_leave(ashlar_store *store)
{
    pthread_rwlock_unlock(&store->calls);
}

ashlar_status ash_backing_write(const ashlar_store *store, const ashlar_box *box, void *cells)
{
    const ashlar_store_params *table = &store->table;
    ASH_TRY(ash_zero_padding(table->type, cells, ash_cell_count(table->shape.rank, box->extent)));
    return table->write(table->user, box, cells);
}

static ashlar_status save_slot(void *user, ash_chunk_slot *slot)
{
    ashlar_store *store = user;
    ashlar_box box = ash_backing_chunk(store, slot->chunk);
    ash_backing_enter(store, false);
    ashlar_status status = ash_backing_write(store, &box, slot->cells);
    ash_backing_leave(store);
    if (status == ASHLAR_OK)
        slot->unsaved_cells = 0;
    return status;
}

typedef struct sharing {
    ash_backing_work *work;
    void *user;
    uint64_t pieces;
    _Atomic uint64_t next;
    atomic_bool failed;
    ash_error error; /* belongs to the thread that sets `failed` */
} sharing;

static void *do_pieces(void *user)
{
    sharing *shared = user;
    char *scratch = NULL;
    for (uint64_t piece; !shared->failed && (piece = shared->next++) < shared->pieces;) {
        ashlar_status status = shared->work(shared->user, piece, &scratch);
        if (status != ASHLAR_OK && !atomic_exchange(&shared->failed, true))
            ash_error_keep(&shared->error, status);
    }
    free(scratch);
    return NULL;
}

ashlar_status ash_backing_share(ashlar_store *store, uint64_t pieces, uint64_t bytes,
                                ash_backing_work *work, void *user)
{
    sharing shared = {work, user, pieces};
    pthread_t threads[ASH_BACKING_THREADS];
    uint64_t started = 0;
    /* A thread that cannot start is no failure: this one does its share. */
    for (; started + 1 < ASH_MIN(pieces, bytes / THREAD_BYTES); started++) {
        if (store->spare_threads-- <= 0 ||
            pthread_create(&threads[started], NULL, do_pieces, &shared) != 0) {
            store->spare_threads++;
            break;
        }
    }
    do_pieces(&shared);
    for (; started > 0; store->spare_threads++)
        pthread_join(threads[--started], NULL);
    return ash_error_take(&shared.error);
}

static ashlar_status check_table(ashlar_store_params *table, bool *chunked)
{
    ASH_TRY(ash_type_check(table->type));
    ASH_TRY(ash_shape_check(&table->shape, table->type->size_bytes));
    if (!table->read)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a store needs a `read`");
    int rank = table->shape.rank;
    for (int axis = 0; axis < rank; axis++) {
        if (table->chunk[axis] < 0)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the chunk %s has a negative extent",
                            ash_format(rank, table->chunk, "x").text);
        *chunked |= table->chunk[axis] > 0;
    }
    for (int axis = 0; *chunked && axis < rank; axis++)
        if (!table->chunk[axis] || table->chunk[axis] > table->shape.extent[axis])
            table->chunk[axis] = ASH_MAX(table->shape.extent[axis], 1);
    uint64_t bytes = table->type->size_bytes;
    bool fits = true;
    for (int axis = 0; axis < rank; axis++)
        fits &= ash_multiply(bytes, (uint64_t)table->chunk[axis], &bytes);
    if (!fits || bytes > ASHLAR_MAX_CHUNK_BYTES)
        return ASH_FAIL(
            ASHLAR_ERROR_ARGUMENT, "a chunk of %s %s passes the limit of %" PRIu64 " bytes",
            ash_format(rank, table->chunk, "x").text, table->type->name, ASHLAR_MAX_CHUNK_BYTES);
    table->cache_bytes = table->cache_bytes ? table->cache_bytes : CACHE_BYTES;
    return ASHLAR_OK;
}

static ashlar_status equip(ashlar_store *store)
{
    const ashlar_store_params *table = &store->table;
    long threads = ASH_MAX(ASH_MIN(sysconf(_SC_NPROCESSORS_ONLN), ASH_BACKING_THREADS), 1);
    store->spare_threads = table->concurrent ? (int)threads - 1 : 0;
    pthread_rwlock_init(&store->calls, NULL);
    store->cache = (ash_chunk_cache){.save = save_slot, .user = store};
    if (store->chunked) {
        uint64_t bytes = ash_cell_count(table->shape.rank, table->chunk) * table->type->size_bytes;
        store->cache.chunk_bytes = (size_t)bytes;
        store->cache.slot_count = ASH_MAX(ASH_MIN(table->cache_bytes / bytes, MAX_SLOTS), 1);
    }
    return ash_chunk_cache_init(&store->cache);
}

static void destroy(ashlar_store *store)
{
    ash_chunk_cache_free(&store->cache);
    pthread_rwlock_destroy(&store->calls);
    ashlar_type_release(store->table.type);
    free(store);
}

ashlar_status ashlar_store_create(const ashlar_store_params *params, ashlar_store **store)
{
    ASH_NEED(store);
    *store = NULL;
    ASH_NEED(params);
    ashlar_store_params table;
    bool chunked = false;
    ASH_TRY(ASH_READ_PARAMS(&table, params));
    ASH_TRY(check_table(&table, &chunked));
    ashlar_store *made = malloc(sizeof *made);
    if (!made)
        return ASH_FAIL_MEMORY();
    *made = (ashlar_store){table, 1, chunked};
    ash_type_retain(table.type);
    ashlar_status status = equip(made);
    if (status == ASHLAR_OK)
        *store = made;
    else
        destroy(made);
    return status;
}

void ashlar_store_release(ashlar_store *store)
{
    if (!store || --store->references > 0)
        return;
    if (store->table.release)
        store->table.release(store->table.user);
    destroy(store);
}

ashlar_status ashlar_store_describe(ashlar_store *store, ashlar_store_params *params)
{
    ASH_NEED(store);
    return ASH_WRITE_INFO(params, &store->table);
}

static ashlar_status empty_slot(void *user, uint64_t slot, char **scratch)
{
    (void)scratch;
    return ash_chunk_cache_empty(user, (size_t)slot);
}

ashlar_status ashlar_store_flush(ashlar_store *store)
{
    ASH_NEED(store);
    return ash_backing_share(store, store->cache.slot_count,
                             store->table.write ? store->table.cache_bytes : 0, empty_slot,
                             &store->cache);
}
