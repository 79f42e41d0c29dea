/* Merging what pieces write to cells that they do not own into those cells' owners. */
#include "lib/spread/merge.h"

#include "lib/base/box.h"
#include "lib/move/device_copy.h"
#include "lib/move/transfer.h"

#include <stdlib.h>

static ashlar_status report_collision(const ash_binding *binding, const int64_t *cell)
{
    return ASH_FAIL(ASHLAR_ERROR_ACCESS,
                    "two pieces of the launch write the same item of '%s', in the cell (%s) of its "
                    "storage: gather instead, or give the array an operator and use %s_COMBINE",
                    binding->name, ash_format(binding->part.store->shape.rank, cell, ", ").text,
                    binding->name);
}

static uint64_t number_in(const ashlar_shape *shape, const int64_t *cell)
{
    uint64_t number = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        number = number * (uint64_t)shape->extent[axis] + (uint64_t)cell[axis];
    return number;
}

/* Merges a row of the writes, from the cell `at` on. */
static ashlar_status merge_row(const ash_binding *binding, const ash_writes *writes, int64_t *at,
                               int64_t count, char *row)
{
    const ash_store *store = writes->cells.store;
    const ash_view *view = &writes->cells.view;
    size_t bytes = store->type->size_bytes;
    size_t offset = (size_t)number_in(&view->shape, at) * bytes;
    if (ash_is_operator(binding->combine)) {
        ash_fold(binding->combine, store->type, row, writes->after + offset, (size_t)count);
        return ASHLAR_OK;
    }
    ash_change change = {store->type, writes->before + offset, writes->after + offset,
                         binding->changed};
    for (int64_t cell[ASHLAR_MAX_RANK]; count > 0; count--, at[view->shape.rank - 1]++) {
        if (change.changed) {
            ash_view_map(view, at, cell);
            change.first_bit = number_in(&store->shape, cell) * bytes;
        }
        if (ash_fold_change(&change, row) && binding->wary) {
            ash_view_map(view, at, cell);
            return report_collision(binding, cell);
        }
        change.before += bytes;
        change.after += bytes;
        row += bytes;
    }
    return ASHLAR_OK;
}

static ashlar_status download(ash_run *run, const ash_place *place, char *cells)
{
    ash_host_region region = ash_host_region_packed(place->store->type, &place->view.shape, cells);
    ASH_TRY(ash_transfer(run, ASH_DOWN, place, &region));
    return ash_run_status(run);
}

/* For one holder, whose `place` is the `box` of the writes. */
static ashlar_status merge_place(ash_run *run, const ash_binding *binding, const ash_writes *writes,
                                 const ashlar_box *box, const ash_place *place, char *cells)
{
    const ashlar_type *type = place->store->type;
    ash_host_region region = ash_host_region_packed(type, &place->view.shape, cells);
    ASH_TRY(download(run, place, cells));
    int last = place->view.shape.rank - 1;
    int64_t row[ASHLAR_MAX_RANK] = {0};
    do {
        int64_t at[ASHLAR_MAX_RANK] = {0};
        for (int axis = 0; axis <= last; axis++)
            at[axis] = box->origin[axis] + row[axis];
        ASH_TRY(merge_row(binding, writes, at, box->extent[last], cells));
        cells += (size_t)box->extent[last] * type->size_bytes;
    } while (ash_next_cell(last, box->extent, row));
    return ash_transfer(run, ASH_UP, place, &region);
}

static size_t bytes_of(const ash_binding *binding, const ashlar_box *box)
{
    return (size_t)ash_cell_count(binding->part.view.shape.rank, box->extent) *
           binding->part.store->type->size_bytes;
}

ashlar_status ash_merge(ash_run *run, const ash_binding *binding, const ash_writes *writes)
{
    const ash_store *store = writes->cells.store;
    for (ash_shard *shard = NULL; (shard = ash_next_holder(store, shard, store->sinks));) {
        ashlar_box box;
        ash_place place;
        if (!ash_part_owned(&writes->cells, shard, &box, &place))
            continue;
        char *cells = malloc((size_t)ash_cell_count(place.view.shape.rank, box.extent) *
                             store->type->size_bytes);
        if (!cells)
            return ASH_FAIL_MEMORY();
        ashlar_status status = merge_place(run, binding, writes, &box, &place, cells);
        free(cells);
        ASH_TRY(status);
    }
    return ASHLAR_OK;
}

/* One pass over the boxes of a copy, which come in the same order in each. */
typedef struct pass {
    ash_run *run;
    const ash_unmerged *copy;
    ashlar_status (*visit)(struct pass *self, const ash_place *place, const ashlar_box *cells);
    pthread_mutex_t *lock;
    size_t bytes; /* of the boxes so far */
} pass;

static ashlar_status visit_unwrapped(const ashlar_box *at, const ashlar_box *cells, void *user)
{
    pass *self = user;
    const ash_unmerged *copy = self->copy;
    const ash_view *view = &copy->place.view;
    ashlar_box boxes[2 * ASHLAR_MAX_RANK];
    int count = ash_box_subtract(view->shape.rank, cells, &copy->own, boxes);
    for (int i = 0; i < count; i++) {
        ashlar_box where = boxes[i];
        for (int axis = 0; axis < view->shape.rank; axis++)
            if (copy->cyclic >> view->axis[axis] & 1)
                where.origin[axis] += at->origin[axis] - cells->origin[axis];
        ash_place place = ash_place_crop(&copy->place, &where);
        ASH_TRY(self->visit ? self->visit(self, &place, &boxes[i]) : ASHLAR_OK);
        self->bytes += bytes_of(copy->binding, &boxes[i]);
    }
    return ASHLAR_OK;
}

static ashlar_status run_pass(pass *self)
{
    const ash_unmerged *copy = self->copy;
    return bytes_of(copy->binding, &copy->held)
               ? ash_box_unwrap(&copy->held, &copy->place.view.shape, visit_unwrapped, self)
               : ASHLAR_OK;
}

static ashlar_status open_box(pass *self, const ash_place *place, const ashlar_box *cells)
{
    (void)cells;
    if (self->copy->before)
        return download(self->run, place, self->copy->before + self->bytes);
    char identity[ASH_MAX_FOLDED_BYTES];
    ash_fold_identity(self->copy->binding->combine, place->store->type, identity, 1);
    return ash_device_fill(self->run, place, identity);
}

ashlar_status ash_unmerged_open(ash_run *run, ash_unmerged *copy)
{
    pass measuring = {run, copy};
    ASH_TRY(run_pass(&measuring));
    if (!ash_is_operator(copy->binding->combine) && !(copy->before = malloc(measuring.bytes + 1)))
        return ASH_FAIL_MEMORY();
    return run_pass(&(pass){run, copy, open_box});
}

static ashlar_status merge_box(pass *self, const ash_place *place, const ashlar_box *cells)
{
    const ash_unmerged *copy = self->copy;
    const ash_part *part = &copy->binding->part;
    char *after = malloc(bytes_of(copy->binding, cells));
    if (!after)
        return ASH_FAIL_MEMORY();
    ashlar_status status = download(self->run, place, after);
    ash_writes writes = {{part->store, ash_view_crop(&part->view, cells)},
                         after,
                         copy->before ? copy->before + self->bytes : NULL};
    if (self->lock)
        pthread_mutex_lock(self->lock);
    if (status == ASHLAR_OK)
        status = ash_merge(self->run, copy->binding, &writes);
    if (self->lock)
        pthread_mutex_unlock(self->lock);
    free(after);
    return status;
}

ashlar_status ash_unmerged_merge(ash_run *run, const ash_unmerged *copy, pthread_mutex_t *lock)
{
    return run_pass(&(pass){run, copy, merge_box, lock});
}

void ash_unmerged_free(ash_unmerged *copy)
{
    free(copy->before);
    copy->before = NULL;
}
