/* Serving bindings in place: choosing their shards, and keeping those shards' halos. */
#include "lib/spread/halo.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/device_copy.h"

static bool is_split(const ash_binding *binding)
{
    const ash_store *store = binding->part.store;
    return !ash_box_contains(store->shape.rank, &store->shards->owned,
                             (ashlar_box[]){ash_box_whole(&store->shape)});
}

/* What a box of the launch needs of a shard, in the store's coordinates. Only a view that has a
 * whole axis wraps where the store does. */
static ashlar_box need_of(const ash_binding *binding, const ashlar_box *box, const ash_shard *shard)
{
    const ash_view *view = &binding->part.view;
    const ashlar_shape *shape = &binding->part.store->shape;
    ashlar_box need = ash_binding_need(binding, box);
    uint16_t wraps = ash_box_wraps(&need, &view->shape);
    for (int axis = 0; axis < view->shape.rank; axis++) {
        int64_t extent = shape->extent[view->axis[axis]];
        if ((wraps >> axis & 1) && (view->shape.extent[axis] != extent || view->step[axis] != 1 ||
                                    shard->stored.extent[view->axis[axis]] == extent))
            ash_box_set(&need, axis, 0, view->shape.extent[axis]);
    }
    return ash_view_bounds(view, &need);
}

static bool owns_writes(const ash_task *task, const ash_share *share, const ash_binding *binding,
                        const ash_shard *shard)
{
    const ash_view *view = &binding->part.view;
    ashlar_box written = ash_binding_owned(binding, &share->box, &task->box);
    if (binding->access == ASHLAR_READ || ash_binding_merges(binding) ||
        !ash_cell_count(view->shape.rank, written.extent))
        return true;
    written = ash_view_bounds(view, &written);
    return ash_box_contains(view->base_rank, &shard->owned, &written);
}

/* The shard on the share's device that owns most of what is needed. */
static ash_shard *nearest_shard(const ash_task *task, const ash_share *share,
                                const ash_binding *binding)
{
    const ash_store *store = binding->part.store;
    ash_shard *nearest = NULL;
    uint64_t most = 0;
    for (ash_shard *shard = store->shards; shard < store->shards + store->shard_count; shard++) {
        if (shard->device != share->device || !owns_writes(task, share, binding, shard))
            continue;
        ashlar_box need = need_of(binding, &share->box, shard);
        ash_box_intersect(store->shape.rank, &need, &shard->owned, &need);
        uint64_t cells = ash_cell_count(store->shape.rank, need.extent);
        if (cells > most) {
            most = cells;
            nearest = shard;
        }
    }
    return nearest;
}

static ashlar_status move_to(ash_run *run, ash_store *store, ash_shard *shard, ash_shard *wider)
{
    ASH_TRY(ash_shard_allocate(store, wider, NULL));
    ash_part owned = ash_part_whole(store);
    owned.view = ash_view_crop(&owned.view, &shard->owned);
    ash_place to = ash_part_place(&owned, wider);
    ash_place from = ash_part_place(&owned, shard);
    ASH_TRY(ash_device_copy(run, &to, &from));
    ash_shard_swap_storage(shard, wider);
    return ASHLAR_OK;
}

/* Leaves the shard as it is where a wider one is not worth having, or does not fit. */
static ashlar_status widen(ash_run *run, ash_store *store, ash_shard *shard, const ashlar_box *need)
{
    ash_shard wider = {shard->device, shard->owned,
                       ash_shard_widen(shard, &store->layout->plan, need)};
    uint64_t owned = ash_cell_count(store->shape.rank, shard->owned.extent);
    uint64_t cells = ash_cell_count(store->shape.rank, wider.stored.extent);
    if (store->foreign || !ash_halo_is_worthwhile(owned, cells) ||
        ash_pool_detaches(store->pool, shard->device, 2 * ash_shard_bytes(shard), NULL))
        return ASHLAR_OK;
    ashlar_status status = move_to(run, store, shard, &wider);
    ash_shard_free(&wider);
    return status == ASHLAR_ERROR_MEMORY ? ASHLAR_OK : status;
}

static ashlar_status find_home(ash_run *run, const ash_task *task, const ash_share *share,
                               const ash_binding *binding, ash_shard **home)
{
    ash_store *store = binding->part.store;
    const ashlar_shape *shape = &binding->part.view.shape;
    *home = NULL;
    /* Writes in place would not be marked as changes. */
    if (ash_store_streams(store) || !ash_cell_count(shape->rank, shape->extent) ||
        binding->role != ASH_ROLE_REAL || binding->changed)
        return ASHLAR_OK;
    if (!is_split(binding)) {
        *home = store->shards->device == share->device ? store->shards : NULL;
        return ASHLAR_OK;
    }
    ash_shard *shard =
        ash_cell_count(task->rank, share->box.extent) ? nearest_shard(task, share, binding) : NULL;
    if (!shard)
        return ASHLAR_OK;
    ashlar_box need = need_of(binding, &share->box, shard);
    /* A later map for reading can overtake this task, and then no halo may move or change. */
    if (store->map_open && !ash_box_contains(store->shape.rank, &shard->fresh, &need))
        return ASHLAR_OK;
    if (!ash_box_contains(store->shape.rank, &shard->stored, &need))
        ASH_TRY(widen(run, store, shard, &need));
    need = need_of(binding, &share->box, shard);
    *home = ash_box_contains(store->shape.rank, &shard->stored, &need) ? shard : NULL;
    return ASHLAR_OK;
}

static bool writes_halo(const ash_binding *binding, const ash_shard *home)
{
    return home && ash_binding_merges(binding) && is_split(binding);
}

ashlar_status ash_find_homes(ash_run *run, const ash_task *task, ash_share *shares, int last)
{
    ash_share *share = &shares[last];
    share->has_windows = false;
    for (int i = 0; i < task->binding_count; i++) {
        ASH_TRY(find_home(run, task, share, &task->bindings[i], &share->homes[i]));
        /* A halo that two shares wrote would be merged twice. */
        for (int k = 0; k < last && writes_halo(&task->bindings[i], share->homes[i]); k++)
            if (shares[k].homes[i] == share->homes[i])
                share->homes[i] = NULL;
        share->has_windows |= !share->homes[i];
    }
    return ASHLAR_OK;
}

static bool has_home_alone(const ash_task *task, const ash_share *share, int slot)
{
    ashlar_box owned;
    return !share->has_windows &&
           ash_view_clip(&task->bindings[slot].part.view, &share->homes[slot]->owned, &owned) &&
           ash_box_contains(task->rank, &share->box, &owned);
}

void ash_settle_homes(const ash_task *task, ash_share *shares, int count)
{
    bool in_place = true;
    for (int i = 0; i < task->binding_count; i++)
        for (int k = 0; k < count && task->bindings[i].redundant; k++)
            in_place &= has_home_alone(task, &shares[k], i);
    for (int i = 0; i < task->binding_count && !in_place; i++)
        for (int k = 0; k < count && task->bindings[i].redundant; k++) {
            shares[k].homes[i] = NULL;
            shares[k].has_windows = true;
        }
}

/* A binding that is written whole, or by an operator, has no cell worth reading. */
static bool lacks_cells(const ash_binding *binding, const ashlar_box *box, const ash_shard *home)
{
    if (!home || binding->access == ASHLAR_WRITE || ash_binding_folds(binding) ||
        !is_split(binding))
        return false;
    ashlar_box need = need_of(binding, box, home);
    return !ash_box_contains(binding->part.view.base_rank, &home->fresh, &need);
}

static void confine_to_fresh(const ash_binding *binding, const ash_shard *home, ashlar_box *box)
{
    const ash_view *view = &binding->part.view;
    ashlar_box fresh;
    ash_view_clip(view, &home->fresh, &fresh);
    ashlar_box need = ash_binding_need(binding, box);
    ashlar_box reach = ash_binding_reach(binding, box);
    for (int axis = 0; axis < view->shape.rank; axis++) {
        if (binding->axes[axis].follows == ASHLAR_WHOLE_AXIS ||
            fresh.extent[axis] == view->shape.extent[axis])
            continue;
        bool low = need.origin[axis] < fresh.origin[axis];
        bool high = ash_box_end(&need, axis) > ash_box_end(&fresh, axis);
        ash_binding_confine(binding, axis, low ? fresh.origin[axis] : reach.origin[axis],
                            ash_box_end(high ? &fresh : &reach, axis), box);
    }
}

void ash_find_interior(const ash_task *task, ash_share *share)
{
    share->interior = share->box;
    for (int i = 0; i < task->binding_count; i++) {
        const ash_binding *binding = &task->bindings[i];
        const ash_shard *home = share->homes[i];
        if (binding->redundant) {
            share->interior = (ashlar_box){0};
            return;
        }
        if (!lacks_cells(binding, &share->box, home) && !writes_halo(binding, home))
            continue;
        confine_to_fresh(binding, home, &share->interior);
        /* A layout's own copies would have to be refreshed both before and after the exchange. */
        if (!ash_cell_count(task->rank, share->interior.extent) || task->indivisible ||
            writes_halo(binding, home) || ash_layout_has_halo(home->layout) ||
            lacks_cells(binding, &share->interior, home)) {
            share->interior = (ashlar_box){0};
            return;
        }
    }
}

typedef struct request {
    ash_store *store;
    ash_shard *shard;
    ash_exchange **exchange;
} request;

static ashlar_status request_box(const ashlar_box *at, const ashlar_box *cells, void *user)
{
    const request *work = user;
    ash_part whole = ash_part_whole(work->store);
    ash_place to =
        ash_part_place(&(ash_part){work->store, ash_view_crop(&whole.view, at)}, work->shard);
    return ash_exchange_add(work->exchange, &to,
                            &(ash_part){work->store, ash_view_crop(&whole.view, cells)});
}

ashlar_status ash_request_halos(const ash_task *task, const ash_share *share,
                                ash_exchange **exchange)
{
    for (int i = 0; i < task->binding_count; i++) {
        const ash_binding *binding = &task->bindings[i];
        request work = {binding->part.store, share->homes[i], exchange};
        if (!lacks_cells(binding, &share->box, work.shard))
            continue;
        const ashlar_shape *shape = &work.store->shape;
        ashlar_box *fresh = &work.shard->fresh;
        ashlar_box hull = need_of(binding, &share->box, work.shard);
        for (int axis = 0; axis < shape->rank; axis++)
            ash_box_set(&hull, axis, ASH_MIN(hull.origin[axis], fresh->origin[axis]),
                        ASH_MAX(ash_box_end(&hull, axis), ash_box_end(fresh, axis)));
        ashlar_box stale[2 * ASHLAR_MAX_RANK];
        int count = ash_box_subtract(shape->rank, &hull, fresh, stale);
        *fresh = hull;
        work.shard->copies_fresh = false;
        for (int box = 0; box < count; box++)
            ASH_TRY(ash_box_unwrap(&stale[box], shape, request_box, &work));
    }
    return ASHLAR_OK;
}

void ash_piece_at_home(const ash_task *task, const ash_share *share, ash_piece *piece)
{
    piece->device = share->device;
    piece->box = piece->turf = share->box;
    for (int i = 0; i < task->binding_count; i++) {
        const ash_binding *binding = &task->bindings[i];
        ash_shard *home = share->homes[i];
        piece->cyclic[i] = 0;
        if (!home)
            continue;
        piece->places[i] = ash_part_place(&binding->part, home);
        if (binding->boundary == ASHLAR_WRAP) {
            ashlar_box need = need_of(binding, &share->box, home);
            piece->cyclic[i] = ash_box_wraps(&need, &binding->part.store->shape);
        }
    }
}

bool ash_halo_copy(const ash_task *task, const ash_share *share, int slot, ash_unmerged *copy)
{
    const ash_binding *binding = &task->bindings[slot];
    if (!writes_halo(binding, share->homes[slot]))
        return false;
    ash_piece piece;
    ash_piece_at_home(task, share, &piece);
    *copy = (ash_unmerged){binding, piece.places[slot], piece.cyclic[slot],
                           ash_binding_need(binding, &share->box)};
    if (!ash_view_clip(&binding->part.view, &share->homes[slot]->owned, &copy->own))
        copy->own = (ashlar_box){0};
    return true;
}
