/* Opening an array to the host.
 *
 * A mapping begins and ends twice: for the caller at once, in its calls, and in the driver when
 * their jobs run. Jobs that only read can run in any order, so each carries its call's number.
 */
#include <ashlar/move.h>

#include "lib/base/box.h"
#include "lib/base/params.h"
#include "lib/move/host_copy.h"
#include "lib/move/segment_map.h"
#include "lib/pool/command.h"

#include <stdlib.h>

typedef struct map_job {
    ash_job job;
    ash_use use;
    uint64_t call; /* the number of the ashlar_map() that began this mapping */
    ashlar_access access;
} map_job;

static void count_copies(const ash_shard *shard, bool upward)
{
    for (int i = 0; i < shard->segment_count; i++)
        if (shard->mapped[i] && !shard->segments[i]->zero_copy)
            ash_block_count_moved(shard->segments[i], upward, shard->segments[i]->bytes);
}

/* Under the store's lock. It goes on after a failure, so that no segment stays mapped. */
static ashlar_status unmap_shards(ash_run *run, ash_store *store, ashlar_access access)
{
    ashlar_status status = ASHLAR_OK;
    store->map_open = 0;
    for (int i = 0; i < store->shard_count; i++) {
        const ash_shard *shard = &store->shards[i];
        if (access != ASHLAR_READ)
            count_copies(shard, true);
        ashlar_status unmapped =
            ash_segments_unmap(run, ASH_LANE_MAIN, shard, access, shard->mapped);
        status = unmapped == ASHLAR_OK ? status : unmapped;
    }
    return status;
}

/* Padding holds a sparse layout's background, and in the caller's memory it is the caller's. */
static bool may_discard(const ash_store *store)
{
    return !store->foreign && !(store->layout->plan.traits & ASHLAR_LAYOUT_SPARSE);
}

static ashlar_status map_shards(ash_run *run, const ash_store *store, ashlar_access access)
{
    access = access == ASHLAR_WRITE && !may_discard(store) ? ASHLAR_UPDATE : access;
    for (int i = 0; i < store->shard_count; i++) {
        const ash_shard *shard = &store->shards[i];
        if (ash_shard_detached(shard))
            continue;
        ASH_TRY(ash_segments_map(run, ASH_LANE_MAIN, shard, 0, shard->segment_count - 1, access,
                                 shard->mapped));
        if (access != ASHLAR_WRITE)
            count_copies(shard, false);
    }
    return ASHLAR_OK;
}

static ashlar_status run_map(const ash_job *job, ash_run *run)
{
    const map_job *map = (const map_job *)job;
    ash_store *store = (ash_store *)map->use.resource;
    if (map->call <= store->map_closed)
        return ASHLAR_OK;
    if (map->access != ASHLAR_READ)
        ash_store_written(store);
    /* What is still open was for reading, as this is, and serves again. */
    ashlar_status status = store->map_open ? ASHLAR_OK : map_shards(run, store, map->access);
    if (status == ASHLAR_OK)
        store->map_open = map->call;
    else
        unmap_shards(run, store, map->access);
    return status;
}

static ashlar_status close_mapping(ash_run *run, void *user)
{
    const map_job *map = user;
    ash_store *store = (ash_store *)map->use.resource;
    if (map->call > store->map_closed)
        store->map_closed = map->call;
    return store->map_open <= map->call ? unmap_shards(run, store, map->access) : ASHLAR_OK;
}

static ashlar_status run_unmap(const ash_job *job, ash_run *run)
{
    return close_mapping(run, (void *)job);
}

/* For a mapping whose last job did not run. Later commands must not find the storage mapped. */
static void close_now(map_job *map)
{
    ash_store *store = (ash_store *)map->use.resource;
    pthread_mutex_lock(&store->resource.lock);
    if (map->call > store->map_closed)
        ash_run_now(store->context, close_mapping, map);
    pthread_mutex_unlock(&store->resource.lock);
}

static map_job describe(ash_store *store, uint64_t call, ashlar_access access)
{
    return (map_job){.job = {.context = store->context, .use_count = 1, .while_mapped = true},
                     .use = {&store->resource, access},
                     .call = call,
                     .access = access};
}

/* Nobody else holds the store, and its lock is gone. */
static void close_on_release(ash_store *store)
{
    map_job map = describe(store, store->map_open, store->map_access);
    if (store->map_open)
        ash_run_now(store->context, close_mapping, &map);
}

static void destroy_map(ash_job *job)
{
    free(job);
}

static void destroy_unmap(ash_job *job)
{
    close_now((map_job *)job);
    free(job);
}

static ashlar_status create_job(const ashlar_async *async, map_job **map)
{
    ashlar_async ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, async));
    if (ours.list)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a list cannot map or unmap an array");
    *map = malloc(sizeof **map);
    return *map ? ASHLAR_OK : ASH_FAIL_MEMORY();
}

ashlar_status ashlar_map(ashlar_array *array, ashlar_access access, const ashlar_async *async)
{
    ASH_NEED(array);
    if (access != ASHLAR_UPDATE && access != ASHLAR_READ && access != ASHLAR_WRITE)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%d is no ashlar_access", (int)access);
    ASH_TRY(ash_part_check_held(&array->part));
    ash_store *store = array->part.store;
    map_job *map = NULL;
    ASH_TRY(create_job(async, &map));
    if (atomic_exchange(&store->resource.mapped, true)) {
        free(map);
        return ASH_FAIL(ASHLAR_ERROR_STATE, "'%s' is already mapped", store->name);
    }
    access = access == ASHLAR_WRITE && !ash_part_is_whole(&array->part) ? ASHLAR_UPDATE : access;
    store->map_access = access;
    store->unmap = close_on_release;
    map_job draft = describe(store, ++store->map_calls, access);
    *map = draft;
    map->job.uses = &map->use;
    map->job.blocks = true;
    map->job.run = run_map;
    map->job.destroy = destroy_map;
    ashlar_status status = ash_submit(&map->job, async);
    if (status != ASHLAR_OK) {
        close_now(&draft);
        store->map_calls++;
        store->resource.mapped = false;
    }
    return status;
}

ashlar_status ashlar_unmap(ashlar_array *array, const ashlar_async *async)
{
    ASH_NEED(array);
    ash_store *store = array->part.store;
    map_job *map = NULL;
    ASH_TRY(create_job(async, &map));
    uint64_t call = store->map_calls;
    if (call % 2 == 0 || !atomic_compare_exchange_strong(&store->map_calls, &call, call + 1)) {
        free(map);
        return ASH_FAIL(ASHLAR_ERROR_STATE, "'%s' is not mapped", store->name);
    }
    *map = describe(store, call, store->map_access == ASHLAR_READ ? ASHLAR_READ : ASHLAR_UPDATE);
    map->job.uses = &map->use;
    map->job.run = run_unmap;
    map->job.destroy = destroy_unmap;
    ashlar_status status = ash_submit(&map->job, async);
    store->resource.mapped = false;
    return status;
}

static ashlar_status check_open(const ash_part *part)
{
    const ash_store *store = part->store;
    uint64_t call = store->map_calls;
    if (call % 2 == 0)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "'%s' is not mapped", store->name);
    if (store->map_open != call)
        return ASH_FAIL(ASHLAR_ERROR_STATE,
                        "the mapping of '%s' has failed or is not ready: wait for its fence",
                        store->name);
    /* What was mapped may have been another view. */
    return ash_part_check_held(part);
}

static ashlar_status move_cell(const ash_part *part, const int64_t *cell, void *value, bool sets)
{
    const ash_store *store = part->store;
    const ashlar_shape *shape = &part->view.shape;
    ASH_TRY(check_open(part));
    if (sets && store->map_access == ASHLAR_READ)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "'%s' is mapped for reading only", store->name);
    for (int axis = 0; axis < shape->rank; axis++)
        if (cell[axis] < 0 || cell[axis] >= shape->extent[axis])
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the cell (%s) is outside the shape %s",
                            ash_format(shape->rank, cell, ", ").text,
                            ash_format(shape->rank, shape->extent, "x").text);
    ashlar_box stored;
    ash_view_map(&part->view, cell, stored.origin);
    for (int axis = 0; axis < store->shape.rank; axis++)
        stored.extent[axis] = 1;
    ash_shard *shard = store->shards;
    while (!ash_box_contains(store->shape.rank, &shard->owned, &stored))
        shard++;
    ash_place place = ash_part_place(part, shard);
    ash_host_region ours = ash_host_region_in_layout(&place, shard->mapped);
    ash_host_region theirs = ash_host_region_constant(store->type, shape, value);
    ash_host_copy_row(sets ? &ours : &theirs, sets ? &theirs : &ours, cell, 1);
    return ASHLAR_OK;
}

ashlar_status ashlar_mapped_get(ashlar_array *array, const int64_t *cell, void *value)
{
    ASH_NEED(array);
    ASH_NEED(cell);
    ASH_NEED(value);
    return move_cell(&array->part, cell, value, false);
}

ashlar_status ashlar_mapped_set(ashlar_array *array, const int64_t *cell, const void *value)
{
    ASH_NEED(array);
    ASH_NEED(cell);
    ASH_NEED(value);
    return move_cell(&array->part, cell, (void *)value, true);
}

static ashlar_status find_pitches(const ash_part *part, ash_host_region *region)
{
    const ash_store *store = part->store;
    if (!(store->layout->plan.traits & ASHLAR_LAYOUT_STRIDED) || store->layout->field_group)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "'%s' is in the layout '%s', which has no pitches; use ashlar_mapped_get()",
                        store->name, store->layout->spec);
    int pieces = 0;
    *region = ash_host_region_constant(store->type, &part->view.shape, NULL);
    for (int i = 0; i < store->shard_count; i++) {
        ashlar_box box;
        ash_place place;
        if (ash_part_owned(part, &store->shards[i], &box, &place)) {
            *region = ash_host_region_of_place(&place, place.shard->mapped);
            pieces += region->shard ? 2 : 1;
        }
    }
    if (pieces > 1)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "'%s' lies in several shards or segments; take the pointer of a view that "
                        "lies in one, or use ashlar_mapped_get()",
                        store->name);
    return ASHLAR_OK;
}

ashlar_status ashlar_mapped_pointer(ashlar_array *array, void **pointer, int64_t *pitch_bytes)
{
    ASH_NEED(array);
    ASH_NEED(pointer);
    ASH_TRY(check_open(&array->part));
    ash_host_region region;
    ASH_TRY(find_pitches(&array->part, &region));
    *pointer = region.first;
    /* An axis with no neighbours is given as packed, as libraries that take pitches expect. */
    int64_t packed_bytes = (int64_t)region.type->size_bytes;
    for (int axis = region.view.shape.rank - 1; pitch_bytes && axis >= 0; axis--) {
        pitch_bytes[axis] = region.pitch_bytes[axis] ? region.pitch_bytes[axis] : packed_bytes;
        packed_bytes = llabs(pitch_bytes[axis]) * region.view.shape.extent[axis];
    }
    return ASHLAR_OK;
}
