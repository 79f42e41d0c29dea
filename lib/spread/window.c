/* Windows: copies, on a device, of a box of a binding that the device cannot use in place. */
#include "lib/spread/window.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/copy.h"

#include <stdlib.h>

static ashlar_status create(const ash_binding *binding, ash_device *device, const int64_t *extent,
                            const char *layout, ash_store **window)
{
    ashlar_array_params params = {.struct_size = sizeof params,
                                  .type = binding->part.store->type,
                                  .shape.rank = binding->part.view.shape.rank,
                                  .layout = layout,
                                  .device = device->index,
                                  .name = binding->name};
    /* Even an empty array needs a buffer to pass. */
    for (int axis = 0; axis < params.shape.rank; axis++)
        params.shape.extent[axis] = ASH_MAX(extent[axis], 1);
    return ash_store_create_immovable(device->context, &params, window);
}

ashlar_status ash_window_create(const ash_binding *binding, ash_device *device,
                                const int64_t *extent, ash_store **window)
{
    return create(binding, device, extent, NULL, window);
}

/* The window, by the binding's coordinates. */
static ash_part part_of(const ash_binding *binding, ash_store *window, const ashlar_box *held)
{
    ash_part part = {window, ash_view_whole(&binding->part.view.shape)};
    for (int axis = 0; axis < part.view.base_rank; axis++)
        part.view.start[axis] = -held->origin[axis];
    return part;
}

static ash_part crop(const ash_part *part, const ashlar_box *box)
{
    return (ash_part){part->store, ash_view_crop(&part->view, box)};
}

typedef struct loading {
    ash_run *run;
    ash_part window;
    const ash_part *from;
} loading;

static ashlar_status load_box(const ashlar_box *at, const ashlar_box *cells, void *user)
{
    const loading *work = user;
    ash_part to = crop(&work->window, at);
    ash_part from = crop(work->from, cells);
    return ash_copy(work->run, &to, &from);
}

ashlar_status ash_window_load(ash_run *run, const ash_binding *binding, ash_store *window,
                              const ashlar_box *held)
{
    if (binding->part.store->resource.transient)
        return ash_clear(run, (ash_part[]){ash_part_whole(window)});
    loading work = {run, part_of(binding, window, held), &binding->part};
    return ash_box_unwrap(held, &binding->part.view.shape, load_box, &work);
}

ashlar_status ash_window_save(ash_run *run, const ash_binding *binding, ash_store *window,
                              const ashlar_box *held, const ashlar_box *box)
{
    if (!ash_cell_count(binding->part.view.shape.rank, box->extent))
        return ASHLAR_OK;
    ash_part whole = part_of(binding, window, held);
    ash_part to = crop(&binding->part, box);
    ash_part from = crop(&whole, box);
    return ash_copy(run, &to, &from);
}

void ash_window_place(const ash_task *task, int binding, ash_store *window, const ashlar_box *held,
                      ash_piece *piece)
{
    ash_part part = part_of(&task->bindings[binding], window, held);
    piece->places[binding] = ash_part_place(&part, window->shards);
    piece->cyclic[binding] = ash_box_wraps(held, &part.view.shape);
}

/* A new reference, or NULL. */
static ash_store *kept_replica(const ash_binding *binding, const ash_device *device,
                               const ashlar_box *held)
{
    const ash_store *store = binding->part.store;
    ash_replica *kept = store->replicas ? &store->replicas[device->index] : NULL;
    int rank = binding->part.view.shape.rank;
    bool serves = kept && ash_view_equal(&kept->view, &binding->part.view) &&
                  ash_box_contains(rank, &kept->box, held) &&
                  ash_box_contains(rank, held, &kept->box);
    return serves ? (ash_store *)ash_kept_get(&kept->kept) : NULL;
}

/* A copy of a whole array has the layout that the user chose for it. */
static bool keeps_layout(const ash_binding *binding, const ashlar_box *held)
{
    const ash_store *store = binding->part.store;
    return store->shard_count && ash_view_is_box(&binding->part.view) &&
           !(store->layout->plan.traits & ASHLAR_LAYOUT_SPARSE) &&
           ash_cell_count(store->shape.rank, held->extent) ==
               ash_cell_count(store->shape.rank, store->shape.extent);
}

uint64_t ash_replica_bytes(const ash_binding *binding, const ashlar_box *held)
{
    const ash_store *store = binding->part.store;
    uint64_t cells = keeps_layout(binding, held)
                         ? store->layout->plan.cells
                         : ash_cell_count(binding->part.view.shape.rank, held->extent);
    return cells * store->type->size_bytes;
}

/* A replica is not kept where host memory is the home, or the user may write unseen. */
static void keep(const ash_binding *binding, ash_device *device, const ashlar_box *held,
                 ash_store *window)
{
    ash_store *store = binding->part.store;
    if (ash_store_streams(store) || store->foreign)
        return;
    if (!store->replicas)
        store->replicas = calloc((size_t)store->context->device_count, sizeof *store->replicas);
    if (!store->replicas)
        return;
    ash_replica *kept = &store->replicas[device->index];
    kept->view = binding->part.view;
    kept->box = *held;
    ash_kept_put(&kept->kept, device, &window->resource, ash_shard_bytes(window->shards));
}

ashlar_status ash_window_replicate(ash_run *run, const ash_binding *binding, ash_device *device,
                                   const ashlar_box *held, ash_store **window)
{
    *window = kept_replica(binding, device, held);
    if (*window)
        return ASHLAR_OK;
    const char *layout = keeps_layout(binding, held) ? binding->part.store->layout->spec : NULL;
    ASH_TRY(create(binding, device, held->extent, layout, window));
    ASH_TRY(ash_window_load(run, binding, *window, held));
    keep(binding, device, held, *window);
    return ASHLAR_OK;
}
