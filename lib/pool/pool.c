/* Pools: making, finding and limiting them. */
#include "lib/pool/pool.h"

#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/base/text.h"
#include "lib/pool/arena.h"
#include "lib/pool/pool_set.h"
#include "lib/pool/wrap.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const ash_supplier *const suppliers[ASH_BUILTIN_POOLS] = {
    &ash_device_supplier, &ash_host_supplier, &ash_shared_supplier, &ash_subbuffer_supplier,
    &ash_exportable_supplier};

static ashlar_status find_supplier(const char *name, int *index)
{
    for (*index = 0; *index < ASH_BUILTIN_POOLS; ++*index)
        if (strcmp(name, suppliers[*index]->name) == 0)
            return ASHLAR_OK;
    return ASH_FAIL(
        ASHLAR_ERROR_ARGUMENT,
        "there is no pool \"%.64s\"; pools are device, host, shared, subbuffer and exportable",
        name);
}

static ashlar_status choose_supplier(ashlar_pool *pool, const ashlar_pool_params *params)
{
    if (params->backend && params->kind)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a pool takes `kind` or `backend`, not both");
    if (params->backend) {
        const ashlar_backend *backend = params->backend;
        ASH_TRY(ASH_READ_PARAMS(&pool->backend, backend));
        ASH_TRY(ash_check_identifier(pool->backend.name, "a back end"));
        if (!pool->backend.acquire)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "back end %s has no `acquire`", backend->name);
        pool->supplier = &ash_custom_supplier;
    } else {
        int index = 0;
        ASH_TRY(find_supplier(params->kind ? params->kind : "device", &index));
        pool->supplier = suppliers[index];
    }
    snprintf(pool->name, sizeof pool->name, "%s",
             params->backend ? pool->backend.name : pool->supplier->name);
    return ASHLAR_OK;
}

static ashlar_status configure(ashlar_pool *pool, const ashlar_pool_params *params)
{
    ASH_TRY(choose_supplier(pool, params));
    if (params->pinned && pool->supplier != &ash_host_supplier)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "only a host pool can be pinned");
    if ((params->parent || params->parent_bytes) && pool->supplier != &ash_subbuffer_supplier)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "only a subbuffer pool has a parent");
    if (params->parent && params->parent_bytes)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a pool takes `parent` or `parent_bytes`, not both");
    const ashlar_context *context = pool->pool_set->context;
    for (int i = 0; i < context->device_count; i++) {
        const ashlar_device_info *info = &context->devices[i].info;
        if (params->parent_bytes > info->max_alloc_bytes)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "a parent of %" PRIu64 " bytes passes the allocation limit of %" PRIu64
                            " on %s",
                            params->parent_bytes, info->max_alloc_bytes, info->name);
    }
    pool->user = params->user;
    pool->pinned = params->pinned;
    pool->parent_bytes = params->parent_bytes;
    pool->stats.budget_bytes = ASH_MIN(params->budget_bytes, ASH_MAX_SIZE);
    return params->parent ? ash_wrap_parent(pool, params->parent) : ASHLAR_OK;
}

static ashlar_status add_pool(ash_pool_set *pool_set, const ashlar_pool_params *params,
                              bool builtin, ashlar_pool **made)
{
    ashlar_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return ASH_FAIL_MEMORY();
    pool->pool_set = pool_set;
    pool->builtin = builtin;
    atomic_init(&pool->references, 1);
    ashlar_status status = configure(pool, params);
    if (status != ASHLAR_OK) {
        ash_wrapping_drop(&pool->parent_wrapping);
        free(pool);
        return status;
    }
    LIST_INSERT_HEAD(&pool_set->pools, pool, link);
    *made = pool;
    return ASHLAR_OK;
}

ashlar_status ashlar_pool_create(ashlar_context *context, const ashlar_pool_params *params,
                                 ashlar_pool **pool)
{
    ASH_NEED(context);
    ASH_NEED(pool);
    ashlar_pool_params ours;
    ash_pool_set *pool_set = NULL;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ASH_TRY(ash_pool_set_get(context, &pool_set));
    ash_pool_set_lock(pool_set);
    ashlar_status status = add_pool(pool_set, &ours, false, pool);
    ash_pool_set_unlock(pool_set);
    return status;
}

ashlar_status ashlar_pool_named(ashlar_context *context, const char *name, ashlar_pool **pool)
{
    ASH_NEED(context);
    ASH_NEED(name);
    ASH_NEED(pool);
    int index = 0;
    ash_pool_set *pool_set = NULL;
    ASH_TRY(find_supplier(name, &index));
    ASH_TRY(ash_pool_set_get(context, &pool_set));
    ashlar_status status = ASHLAR_OK;
    ash_pool_set_lock(pool_set);
    if (!pool_set->builtin[index])
        status = add_pool(pool_set, &(ashlar_pool_params){.kind = name}, true,
                          &pool_set->builtin[index]);
    if (status == ASHLAR_OK)
        *pool = pool_set->builtin[index];
    ash_pool_set_unlock(pool_set);
    return status;
}

ashlar_status ash_pool_builtin(ashlar_context *context, const char *name, ashlar_pool **pool)
{
    ASH_TRY(ashlar_pool_named(context, name, pool));
    ash_pool_retain(*pool);
    return ASHLAR_OK;
}

ashlar_pool *ash_pool_retain(ashlar_pool *pool)
{
    atomic_fetch_add(&pool->references, 1);
    return pool;
}

void ash_pool_drop(ashlar_pool *pool)
{
    ash_pool_set *pool_set = pool->pool_set;
    if (atomic_fetch_sub(&pool->references, 1) == 1)
        ash_pool_set_post(pool_set, NULL);
}

void ashlar_pool_release(ashlar_pool *pool)
{
    if (pool && !pool->builtin)
        ash_pool_drop(pool);
}

ashlar_context *ash_pool_context(const ashlar_pool *pool)
{
    return pool->pool_set->context;
}

ashlar_status ashlar_pool_set_budget(ashlar_pool *pool, uint64_t budget_bytes)
{
    ASH_NEED(pool);
    ash_pool_set_lock(pool->pool_set);
    pool->stats.budget_bytes = ASH_MIN(budget_bytes, ASH_MAX_SIZE);
    ash_pool_set_unlock(pool->pool_set);
    return ASHLAR_OK;
}

ashlar_status ashlar_pool_trim(ashlar_pool *pool)
{
    ASH_NEED(pool);
    ash_pool_set_lock(pool->pool_set);
    ash_pool_set_reap(pool->pool_set);
    for (ash_arena *arena = SLIST_FIRST(&pool->arenas); arena; arena = SLIST_NEXT(arena, link))
        ash_arena_trim(arena);
    ash_pool_set_unlock(pool->pool_set);
    return ASHLAR_OK;
}

bool ash_pool_detaches(ashlar_pool *pool, ash_device *device, uint64_t bytes, const void *host)
{
    size_t alignment_bytes = device->quirks.host_alignment_bytes;
    return pool && pool->supplier == &ash_host_supplier &&
           (!alignment_bytes || (uintptr_t)host % alignment_bytes || bytes > device->budget_bytes);
}

void ash_pool_expect_blocks(ashlar_pool *pool)
{
    pool->pool_set->arrays_expected++;
}

void ash_pool_blocks_came(ashlar_pool *pool)
{
    pool->pool_set->arrays_come++;
}
