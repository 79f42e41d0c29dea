/* Moving cells between a view of a backing store and host memory, a chunk at a time. */
#include "lib/move/backing_transfer.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/move/host_copy.h"

#include <stdlib.h>

typedef struct transfer {
    bool writes;
    ashlar_store *store;
    const ash_view *view;
    const ash_host_region *region;
    ashlar_box bounds; /* of the view, in cells; for a store with chunks, in chunks */
    ash_cut cut;       /* without chunks: of the bounds, with the store's slowest axis first */
    const ashlar_context *interruptible;
} transfer;

/* A box of the store, and the view's cells in it. */
typedef struct piece {
    ashlar_box box;
    ashlar_box part;
    uint64_t part_cells;
    bool whole; /* the part is all of the box */
} piece;

static void count_part(const transfer *work, piece *one)
{
    one->part_cells = ash_cell_count(work->view->shape.rank, one->part.extent);
    one->whole = one->part_cells == ash_cell_count(work->view->base_rank, one->box.extent);
}

/* A piece's part, where `cells` holds its box as the table wants it. */
static ash_host_region region_in(const transfer *work, const piece *one, char *cells)
{
    const ashlar_store_params *table = &work->store->table;
    ash_view view = ash_view_crop(work->view, &one->part);
    int64_t pitch_bytes[ASHLAR_MAX_RANK] = {0};
    int64_t packed_bytes = (int64_t)table->type->size_bytes;
    for (int i = 0; i < view.base_rank; i++) {
        int axis = table->column_major ? i : view.base_rank - 1 - i;
        pitch_bytes[axis] = packed_bytes;
        cells += (view.start[axis] - one->box.origin[axis]) * packed_bytes;
        packed_bytes *= one->box.extent[axis];
    }
    ash_host_region region = ash_host_region_constant(table->type, &view.shape, cells);
    for (int axis = 0; axis < view.shape.rank; axis++)
        region.pitch_bytes[axis] = pitch_bytes[view.axis[axis]] * view.step[axis];
    return region;
}

static void copy_part(const transfer *work, const piece *one, char *cells)
{
    ash_host_region ours = region_in(work, one, cells);
    ash_host_region theirs = ash_host_region_crop(work->region, &one->part);
    ash_host_copy_here(work->writes ? &ours : &theirs, work->writes ? &theirs : &ours);
}

static ashlar_status use_slot(const transfer *work, const piece *one, ash_chunk_slot *slot)
{
    ashlar_store *store = work->store;
    if (!slot->loaded && !(work->writes && one->whole)) {
        ash_backing_enter(store, false);
        ashlar_status status = ash_backing_read(store, &one->box, slot->cells);
        ash_backing_leave(store);
        ASH_TRY(status);
    }
    slot->loaded = true;
    copy_part(work, one, slot->cells);
    if (!work->writes)
        return ASHLAR_OK;
    /* With as many cells written as it has, a chunk is most likely complete. */
    slot->unsaved_cells += one->part_cells;
    return slot->unsaved_cells < ash_cell_count(work->view->base_rank, one->box.extent)
               ? ASHLAR_OK
               : store->cache.save(store, slot);
}

static ashlar_status move_chunk(void *user, uint64_t number, char **scratch)
{
    (void)scratch;
    const transfer *work = user;
    const ashlar_store_params *table = &work->store->table;
    ASH_TRY(ash_check_interrupt(work->interruptible));
    uint64_t chunk = 0;
    uint64_t stride = 1;
    for (int axis = table->shape.rank - 1; axis >= 0; axis--) {
        uint64_t count = (uint64_t)work->bounds.extent[axis];
        chunk += ((uint64_t)work->bounds.origin[axis] + number % count) * stride;
        stride *= (uint64_t)ash_ceil_divide(table->shape.extent[axis], table->chunk[axis]);
        number /= count;
    }
    piece one = {ash_backing_chunk(work->store, chunk)};
    if (!ash_view_clip(work->view, &one.box, &one.part))
        return ASHLAR_OK;
    count_part(work, &one);
    ash_chunk_slot *slot = NULL;
    ASH_TRY(ash_chunk_cache_take(&work->store->cache, chunk, &slot));
    ashlar_status status = use_slot(work, &one, slot);
    ash_chunk_cache_return(&work->store->cache, slot, one.whole);
    return status;
}

/* The caller's memory, if the table can use it as it is; else NULL. */
static char *find_in_place(const transfer *work, const piece *one)
{
    const ashlar_type *type = work->store->table.type;
    ash_host_region theirs = ash_host_region_crop(work->region, &one->part);
    if (!one->whole || theirs.shard || type->fields ||
        (uintptr_t)theirs.first % type->component_bytes)
        return NULL;
    ash_host_region ours = region_in(work, one, theirs.first);
    for (int axis = 0; axis < ours.view.shape.rank; axis++)
        if (one->part.extent[axis] > 1 &&
            (ours.pitch_bytes[axis] < 0 || ours.pitch_bytes[axis] != theirs.pitch_bytes[axis]))
            return NULL;
    return theirs.first;
}

static ashlar_status call_table(const transfer *work, const piece *one, char *cells, bool copies)
{
    if (!work->writes || !one->whole)
        ASH_TRY(ash_backing_read(work->store, &one->box, cells));
    if (copies)
        copy_part(work, one, cells);
    return work->writes ? ash_backing_write(work->store, &one->box, cells) : ASHLAR_OK;
}

static int slowest_first(const ashlar_store_params *table, int place)
{
    return table->column_major ? table->shape.rank - 1 - place : place;
}

static ashlar_status move_box(void *user, uint64_t number, char **scratch)
{
    const transfer *work = user;
    const ashlar_store_params *table = &work->store->table;
    ASH_TRY(ash_check_interrupt(work->interruptible));
    ashlar_box ordered = ash_cut_piece(&work->cut, number);
    piece one = {0};
    for (int i = 0; i < table->shape.rank; i++) {
        int axis = slowest_first(table, i);
        one.box.origin[axis] = work->bounds.origin[axis] + ordered.origin[i];
        one.box.extent[axis] = ordered.extent[i];
    }
    if (!ash_view_clip(work->view, &one.box, &one.part))
        return ASHLAR_OK;
    one.box = ash_view_bounds(work->view, &one.part);
    count_part(work, &one);
    char *in_place = find_in_place(work, &one);
    size_t most_cells = (size_t)ash_cell_count(table->shape.rank, work->cut.piece.extent);
    if (!in_place && !*scratch && !(*scratch = malloc(most_cells * table->type->size_bytes)))
        return ASH_FAIL_MEMORY();
    /* The cells between a view's are read and written back, so nobody else may change them. */
    ash_backing_enter(work->store, work->writes && !one.whole);
    ashlar_status status = call_table(work, &one, in_place ? in_place : *scratch, !in_place);
    ash_backing_leave(work->store);
    return status;
}

ashlar_status ash_backing_transfer(ash_direction direction, ashlar_store *store,
                                   const ash_view *view, const ash_host_region *region,
                                   const ashlar_context *interruptible)
{
    const ashlar_store_params *table = &store->table;
    int rank = table->shape.rank;
    ashlar_box all = ash_box_whole(&view->shape);
    transfer work = {
        direction == ASH_UP,           store, view, region, ash_view_bounds(view, &all),
        .interruptible = interruptible};
    if (work.writes && !table->write)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the store is read-only");
    if (!store->chunked) {
        ashlar_shape ordered = {rank};
        for (int i = 0; i < rank; i++)
            ordered.extent[i] = work.bounds.extent[slowest_first(table, i)];
        work.cut = ash_cut_shape(&ordered, ASH_BACKING_BOX_BYTES / table->type->size_bytes);
        return ash_backing_share(store, work.cut.count, ash_host_region_bytes(region), move_box,
                                 &work);
    }
    for (int axis = 0; axis < rank; axis++)
        ash_box_set(&work.bounds, axis, work.bounds.origin[axis] / table->chunk[axis],
                    ash_ceil_divide(ash_box_end(&work.bounds, axis), table->chunk[axis]));
    uint64_t chunks = ash_cell_count(rank, work.bounds.extent);
    uint64_t bytes = ASH_MIN(chunks, store->cache.slot_count) * store->cache.chunk_bytes;
    return ash_backing_share(store, chunks, bytes, move_chunk, &work);
}

static ashlar_status transfer_box(ash_direction direction, ashlar_store *store, const void *host,
                                  const ashlar_transfer_params *params)
{
    ash_view view = ash_view_whole(&store->table.shape);
    ash_host_region region;
    ASH_TRY(ash_host_region_of_caller(store->table.type, host, params, &view, &region));
    return ash_host_region_bytes(&region)
               ? ash_backing_transfer(direction, store, &view, &region, NULL)
               : ASHLAR_OK;
}

ashlar_status ashlar_store_read(ashlar_store *store, void *host,
                                const ashlar_transfer_params *params)
{
    ASH_NEED(store);
    return transfer_box(ASH_DOWN, store, host, params);
}

ashlar_status ashlar_store_write(ashlar_store *store, const void *host,
                                 const ashlar_transfer_params *params)
{
    ASH_NEED(store);
    return transfer_box(ASH_UP, store, host, params);
}
