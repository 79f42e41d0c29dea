/* Stores: the shards behind an array and its views, from their making to their release. */
#include "lib/array/array.h"

#include "lib/array/backing.h"
#include "lib/array/split.h"
#include "lib/base/box.h"
#include "lib/base/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void drop_replicas(ash_store *store)
{
    for (int i = 0; store->replicas && i < store->context->device_count; i++)
        ash_kept_drop(&store->replicas[i].kept);
    free(store->replicas);
    store->replicas = NULL;
}

void ash_store_written(ash_store *store)
{
    if (store->resource.transient) /* it has no cells, and chains share it in no order */
        return;
    for (int i = 0; i < store->shard_count; i++) {
        store->shards[i].fresh = store->shards[i].owned;
        store->shards[i].copies_fresh = store->shards[i].image_fresh = false;
    }
    drop_replicas(store);
}

static void free_store(ash_store *store)
{
    for (int i = 0; i < store->shard_count; i++)
        ash_shard_free(&store->shards[i]);
    if (store->leaving)
        ash_pool_blocks_came(store->pool);
    while (!SLIST_EMPTY(&store->farewells)) {
        ash_farewell *farewell = SLIST_FIRST(&store->farewells);
        SLIST_REMOVE_HEAD(&store->farewells, link);
        farewell->callback(farewell->user);
        free(farewell);
    }
    ashlar_store_release(store->backing);
    if (store->pool)
        ash_pool_drop(store->pool);
    ashlar_layout_release(store->layout);
    ashlar_type_release(store->type);
    free(store->background);
    free(store->peers);
    free(store->shards);
    free(store);
}

static ash_store *store_of(ash_callback *idle)
{
    return (ash_store *)(void *)((char *)idle - offsetof(ash_store, idle));
}

static bool is_idle(ash_callback *idle)
{
    const ash_store *store = store_of(idle);
    for (int i = 0; i < store->shard_count; i++)
        for (int segment = 0; segment < store->shards[i].segment_count; segment++)
            if (!ash_block_idle(store->shards[i].segments[segment]))
                return false;
    return true;
}

void ash_store_leave(ash_store *store)
{
    if (!atomic_exchange(&store->leaving, true))
        ash_pool_expect_blocks(store->pool);
}

static void free_when_idle(ash_callback *idle)
{
    free_store(store_of(idle));
}

static void destroy(ash_resource *resource)
{
    ash_store *store = (ash_store *)resource;
    if (store->unmap)
        store->unmap(store);
    drop_replicas(store);
    store->idle = (ash_callback){.ready = is_idle, .call = free_when_idle};
    if (!SLIST_EMPTY(&store->farewells) && !is_idle(&store->idle)) {
        ash_store_leave(store);
        ash_when_done(store->context, &store->idle);
    } else {
        free_store(store);
    }
}

static ashlar_status choose_pool(ash_store *store, const ashlar_array_params *params)
{
    if (params->host && params->cl_buffer)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "an array cannot wrap both `host` and `cl_buffer`");
    if (params->cl_buffer && params->split)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "an array that wraps a cl_buffer cannot be split; make that buffer the "
                        "parent of a \"subbuffer\" pool instead");
    if (params->read_only && !store->foreign)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "read_only needs `host` or `cl_buffer`, or a `store`");
    size_t number_bytes = store->type->field_count ? 1 : store->type->component_bytes;
    if ((uintptr_t)params->host % number_bytes)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the memory to wrap is misaligned: %s needs a multiple of %zu bytes, and "
                        "it starts %zu past one",
                        store->type->name, number_bytes,
                        (size_t)((uintptr_t)params->host % number_bytes));
    bool on_host = params->host || params->store || params->transient;
    if (!params->pool)
        return ash_pool_builtin(store->context, on_host ? "host" : "device", &store->pool);
    if (ash_pool_context(params->pool) != store->context)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the pool belongs to another context");
    store->pool = ash_pool_retain(params->pool);
    return ASHLAR_OK;
}

static ashlar_status plan_layout(ash_store *store, const ashlar_array_params *params)
{
    ASH_TRY(ashlar_layout_create(
        ASHLAR_PARAMS(ashlar_layout_params, .registry = store->context->registry,
                      .spec = params->layout, .type = store->type, .shape = store->shape,
                      .placement = params->placement, .placement_count = params->placement_count),
        &store->layout));
    if (!(store->layout->plan.traits & ASHLAR_LAYOUT_SPARSE))
        return ASHLAR_OK;
    store->background = calloc(1, store->type->size_bytes);
    if (!store->background)
        return ASH_FAIL_MEMORY();
    if (params->background)
        memcpy(store->background, params->background, store->type->size_bytes);
    ash_type_settle_bools(store->type, store->background);
    return ASHLAR_OK;
}

static ashlar_status plan_shards(ash_store *store, const ashlar_array_params *params)
{
    store->shards = calloc(params->split ? ASHLAR_MAX_DEVICES : 1, sizeof *store->shards);
    if (!store->shards)
        return ASH_FAIL_MEMORY();
    ashlar_layout_plan plan = store->layout->plan;
    /* Cuts fall on a store's chunks, unless there are too few of them to share out. */
    for (int axis = 0; store->backing && axis < plan.shape.rank; axis++) {
        int64_t edge = store->backing->table.chunk[axis];
        if (edge && plan.shape.extent[axis] / edge >= store->context->device_count)
            plan.tile[axis] = edge;
    }
    if (params->split)
        return ash_split_plan(store->context, &plan, params->split, store->shards,
                              &store->shard_count);
    ASH_TRY(ash_context_device(store->context, params->device, &store->shards->device));
    store->shards->owned = store->shards->stored = ash_box_whole(&store->shape);
    store->shard_count = ash_cell_count(store->shape.rank, store->shape.extent) > 0;
    return ASHLAR_OK;
}

/* The caller's memory can be split only into slabs that lie in it one after another. */
static ashlar_status wrap_slab(const ash_store *store, ash_shard *shard, ash_wrap *wrap)
{
    const ashlar_layout_plan *plan = &store->layout->plan;
    bool slab = (plan->traits & ASHLAR_LAYOUT_STRIDED) && !store->layout->field_group;
    bool slowest = true;
    for (int i = 0; i < plan->shape.rank; i++) {
        int axis = plan->order[i];
        slab &= slowest || shard->owned.extent[axis] == plan->shape.extent[axis];
        slowest &= plan->shape.extent[axis] == 1;
    }
    if (!slab)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "the caller's memory can be split only in a linear layout, along its "
                        "slowest axis");
    uint64_t before = ashlar_layout_index(store->layout, shard->owned.origin);
    before = ASH_MIN(before * store->type->size_bytes, wrap->host_bytes);
    *wrap = (ash_wrap){wrap->host + before, wrap->host_bytes - before, .detached = true};
    shard->stored = shard->owned;
    return ASHLAR_OK;
}

static ashlar_status build(ash_store *store, const ashlar_array_params *params,
                           const ashlar_box *owned, const ashlar_box *room)
{
    ASH_TRY(choose_pool(store, params));
    ASH_TRY(plan_layout(store, params));
    ASH_TRY(plan_shards(store, params));
    if (owned) {
        store->shards->owned = store->shards->stored = *owned;
        store->shards->stored = ash_shard_widen(store->shards, &store->layout->plan, room);
        store->shard_count = ash_cell_count(store->shape.rank, owned->extent) > 0;
    }
    for (int i = 0; i < store->shard_count; i++) {
        ash_shard *shard = &store->shards[i];
        ash_wrap wrap = {params->host, params->host_bytes, params->cl_buffer,
                         .detached = params->store || params->transient};
        if (wrap.host && store->shard_count > 1)
            ASH_TRY(wrap_slab(store, shard, &wrap));
        ASH_TRY(ash_shard_allocate(store, shard, &wrap));
    }
    return ASHLAR_OK;
}

static ashlar_status take_from_backing(ashlar_array_params *params)
{
    const ashlar_store_params *table = &params->store->table;
    const char *layout = table->column_major ? "linear:order=F" : "linear";
    if (params->host || params->cl_buffer || params->pool || params->zero_copy ||
        (params->layout && strcmp(params->layout, layout) != 0))
        return ASH_FAIL(
            ASHLAR_ERROR_ARGUMENT,
            "an array over a store takes no layout, pool or memory; for those, copy it");
    if ((params->type && params->type->digest != table->type->digest) ||
        (params->shape.rank && !ash_shape_equal(&table->shape, &params->shape)))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the store holds %s %s, and nothing is converted",
                        ash_format(table->shape.rank, table->shape.extent, "x").text,
                        table->type->name);
    params->type = table->type;
    params->shape = table->shape;
    params->layout = layout;
    params->read_only |= !table->write;
    return ASHLAR_OK;
}

static ashlar_status create(ashlar_context *context, const ashlar_array_params *given,
                            const ashlar_box *owned, const ashlar_box *room, ash_store **made)
{
    ashlar_array_params own = *given;
    const ashlar_array_params *params = &own;
    if (own.transient && (own.layout || own.pool || own.split || own.host || own.cl_buffer ||
                          own.store || own.zero_copy))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a transient array has no storage, so it takes no layout, pool, split, "
                        "memory or store");
    if (own.store)
        ASH_TRY(take_from_backing(&own));
    ASH_TRY(ash_type_check(params->type));
    ASH_TRY(ash_shape_check(&params->shape, params->type->size_bytes));
    if (params->name && strlen(params->name) > ASHLAR_MAX_NAME)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "an array's name is longer than %d bytes",
                        ASHLAR_MAX_NAME);
    ash_store *store = calloc(1, sizeof *store);
    if (!store)
        return ASH_FAIL_MEMORY();
    snprintf(store->name, sizeof store->name, "%s", params->name ? params->name : "array");
    ash_resource_init(&store->resource, store->name, destroy);
    store->resource.read_only = params->read_only;
    store->resource.transient = params->transient;
    store->context = context;
    store->type = ash_type_retain(params->type);
    store->shape = ash_view_whole(&params->shape).shape;
    store->foreign = params->host || params->cl_buffer || params->store;
    store->backing = params->store ? ash_backing_retain(params->store) : NULL;
    store->zero_copy = params->zero_copy;
    store->resource.immovable = true;
    ashlar_status status = build(store, params, owned, room);
    if (status == ASHLAR_OK)
        *made = store;
    else
        ash_resource_release(&store->resource);
    return status;
}

ashlar_status ash_store_create_immovable(ashlar_context *context, const ashlar_array_params *params,
                                         ash_store **store)
{
    return create(context, params, NULL, NULL, store);
}

ashlar_status ash_store_create_piece(ashlar_context *context, const ashlar_array_params *params,
                                     const ashlar_box *owned, const ashlar_box *room,
                                     ash_store **store)
{
    ASH_TRY(create(context, params, owned, room, store));
    (*store)->resource.immovable = false;
    return ASHLAR_OK;
}

ashlar_status ash_store_create(ashlar_context *context, const ashlar_array_params *params,
                               ash_store **store)
{
    return ash_store_create_piece(context, params, NULL, NULL, store);
}

bool ash_store_streams(const ash_store *store)
{
    bool streams = store->detached;
    for (int i = 0; i < store->shard_count && !streams && !store->zero_copy; i++) {
        const ash_shard *shard = &store->shards[i];
        uint64_t bytes = shard->layout->plan.cells * shard->element_bytes;
        streams = bytes > shard->device->budget_bytes &&
                  ash_pool_detaches(store->pool, shard->device, bytes, NULL);
    }
    return streams;
}

bool ash_store_may_stream(const ash_store *store)
{
    return store->detached ||
           (store->shard_count &&
            ash_pool_detaches(store->pool, store->shards->device, UINT64_MAX, NULL));
}

static ashlar_status export_blocks(const ash_job *job, ash_run *run)
{
    ash_store *store = (ash_store *)job->uses->resource;
    store->foreign = true;
    for (int i = 0; i < store->shard_count; i++) {
        const ash_shard *shard = &store->shards[i];
        for (int segment = 0; segment < shard->segment_count; segment++)
            ash_block_export(shard->segments[segment]);
        if (shard->table)
            ash_block_export(shard->table);
    }
    (void)run;
    return ASHLAR_OK;
}

ashlar_status ash_store_export(ash_store *store)
{
    ash_use use = {&store->resource, store->resource.read_only ? ASHLAR_READ : ASHLAR_UPDATE};
    ash_job job = {.context = store->context, .uses = &use, .use_count = 1, .run = export_blocks};
    return ash_submit(&job, NULL);
}

ashlar_box ash_part_held(const ash_part *part)
{
    ash_store *store = part->store;
    ashlar_box held = ash_box_whole(&part->view.shape);
    if (store->peers && !ash_view_clip(&part->view, &store->peers->own, &held))
        held = (ashlar_box){0};
    return held;
}

ashlar_status ash_part_check_held(const ash_part *part)
{
    if (!part->store->peers)
        return ASHLAR_OK;
    const ashlar_shape *shape = &part->view.shape;
    ashlar_box held = ash_part_held(part);
    if (ash_cell_count(shape->rank, held.extent) == ash_cell_count(shape->rank, shape->extent))
        return ASHLAR_OK;
    return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                    "other ranks own some of these cells of '%s': use the calls of ashlar/mpi.h, "
                    "or keep to the box that ashlar_mpi_get_owned() gives",
                    part->store->name);
}

ash_place ash_part_place(const ash_part *part, ash_shard *shard)
{
    ash_place place = {part->store, shard, part->view};
    for (int axis = 0; axis < place.view.base_rank; axis++)
        place.view.start[axis] -= shard->stored.origin[axis];
    return place;
}

bool ash_part_owned(const ash_part *part, ash_shard *shard, ashlar_box *box, ash_place *place)
{
    if (!ash_view_clip(&part->view, &shard->owned, box))
        return false;
    *place = ash_part_place(&(ash_part){part->store, ash_view_crop(&part->view, box)}, shard);
    return true;
}
