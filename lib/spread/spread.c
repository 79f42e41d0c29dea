/* Spreading work over shards and devices: interiors run while halos travel, then borders. */
#include "lib/spread/spread.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/spread/halo.h"
#include "lib/spread/stream.h"
#include "lib/spread/tiling.h"

#include <stdlib.h>

typedef struct spreading {
    const ash_task *task;
    ash_share *shares;
    int count;
    ash_exchange *exchange;
    ash_streams *streams;
    ash_unmerged *copies; /* of the halos that are written */
    int copy_count;
} spreading;

ash_device *ash_task_device(const ash_task *task)
{
    const ash_binding *chosen = NULL;
    for (const ash_binding *at = task->bindings; at < task->bindings + task->binding_count; at++)
        if (at->part.store->shard_count &&
            (!chosen || (chosen->access == ASHLAR_READ && at->access != ASHLAR_READ)))
            chosen = at;
    return chosen ? chosen->part.store->shards->device : task->context->devices;
}

bool ash_task_blocks(const ash_task *task)
{
    const ash_device *device = ash_task_device(task);
    for (int i = 0; i < task->binding_count; i++) {
        const ash_store *store = task->bindings[i].part.store;
        if (store->shard_count != 1 || ash_store_streams(store) || store->shards->device != device)
            return true;
    }
    return false;
}

/* A task with no cells still has one share, so that its kernel and arguments are checked. */
static ashlar_status find_shares(spreading *s)
{
    const ash_task *task = s->task;
    const ash_part *anchor = task->anchor >= 0 ? &task->bindings[task->anchor].part : NULL;
    int shards = anchor ? anchor->store->shard_count : 0;
    if (!(s->shares = malloc((size_t)ASH_MAX(shards, 1) * sizeof *s->shares)))
        return ASH_FAIL_MEMORY();
    for (int i = 0; i < shards; i++) {
        ash_share *share = &s->shares[s->count];
        share->device = anchor->store->shards[i].device;
        s->count += (task->shard < 0 || task->shard == i) &&
                    ash_view_clip(&anchor->view, &anchor->store->shards[i].owned, &share->box) &&
                    ash_box_intersect(task->rank, &share->box, &task->box, &share->box);
    }
    if (s->count == 0) {
        s->shares[s->count++] = (ash_share){.device = ash_task_device(task)};
        s->shares->box = anchor ? s->shares->box : task->box;
        return ASHLAR_OK;
    }
    for (int axis = 0; axis < task->rank; axis++)
        for (int i = 0; i < task->binding_count; i++)
            if (s->shares->box.extent[axis] < task->box.extent[axis] &&
                !task->bindings[i].spread_driver)
                ASH_TRY(ash_binding_check_cut(&task->bindings[i], axis));
    return ASHLAR_OK;
}

/* Visits a share's interior, or else what is left of it. */
static ashlar_status visit_at_home(ash_run *run, const ash_task *task, const ash_share *share,
                                   bool interior)
{
    ashlar_box boxes[2 * ASHLAR_MAX_RANK];
    bool has_interior = task->rank && ash_cell_count(task->rank, share->interior.extent);
    int count = interior == has_interior;
    boxes[0] = interior ? share->interior : share->box;
    if (has_interior && !interior)
        count = ash_box_subtract(task->rank, &share->box, &share->interior, boxes);
    if (count == 0 || share->has_windows)
        return ASHLAR_OK;
    ash_piece piece;
    ash_piece_at_home(task, share, &piece);
    for (int i = 0; i < count; i++) {
        piece.box = boxes[i];
        ASH_TRY(task->visit(run, &piece, task->user));
    }
    return ASHLAR_OK;
}

static ashlar_status open_halos(ash_run *run, spreading *s)
{
    int most = s->count * s->task->binding_count;
    for (int i = 0; i < most; i++) {
        ash_unmerged copy;
        if (!ash_halo_copy(s->task, &s->shares[i % s->count], i / s->count, &copy))
            continue;
        if (!s->copies && !(s->copies = malloc((size_t)most * sizeof copy)))
            return ASH_FAIL_MEMORY();
        s->copies[s->copy_count] = copy;
        ASH_TRY(ash_unmerged_open(run, &s->copies[s->copy_count++]));
    }
    return ASHLAR_OK;
}

static ashlar_status prepare(ash_run *run, spreading *s)
{
    const ash_task *task = s->task;
    ASH_TRY(find_shares(s));
    for (int i = 0; i < s->count; i++)
        ASH_TRY(ash_find_homes(run, task, s->shares, i));
    ash_settle_homes(task, s->shares, s->count);
    if (task->remote && s->shares->has_windows)
        ASH_TRY(task->remote->arrive(task->remote));
    ASH_TRY(ash_streams_prepare(run, task, s->shares, s->count, &s->streams));
    for (int i = 0; i < s->count; i++)
        ash_find_interior(task, &s->shares[i]);
    for (int i = 0; i < s->count; i++)
        ASH_TRY(ash_request_halos(task, &s->shares[i], &s->exchange));
    return ASHLAR_OK;
}

static ashlar_status spread(ash_run *run, spreading *s)
{
    const ash_task *task = s->task;
    ASH_TRY(prepare(run, s));
    ASH_TRY(ash_exchange_start(run, s->exchange));
    for (int i = 0; i < s->count; i++)
        ASH_TRY(visit_at_home(run, task, &s->shares[i], true));
    if (task->remote)
        ASH_TRY(task->remote->arrive(task->remote));
    ASH_TRY(ash_exchange_finish(run, s->exchange));
    ASH_TRY(open_halos(run, s));
    for (int i = 0; i < s->count; i++)
        ASH_TRY(visit_at_home(run, task, &s->shares[i], false));
    for (int i = 0; i < s->count && task->confirm; i++)
        ASH_TRY(task->confirm(run, s->shares[i].device, task->user));
    ASH_TRY(ash_streams_run(run, s->streams));
    for (int i = 0; i < s->copy_count; i++)
        ASH_TRY(ash_unmerged_merge(run, &s->copies[i], NULL));
    return ASHLAR_OK;
}

void ash_task_done(const ash_task *task, ashlar_status status)
{
    /* After a failure, halos that were counted as fresh may never have arrived. */
    for (int i = 0; i < task->binding_count; i++)
        if (task->bindings[i].access != ASHLAR_READ || status != ASHLAR_OK)
            ash_store_written(task->bindings[i].part.store);
}

ashlar_status ash_spread(ash_run *run, const ash_task *task)
{
    for (int i = 0; i < task->binding_count && !task->remote; i++)
        ASH_TRY(ash_part_check_held(&task->bindings[i].part));
    /* The caller may have changed storage that it can reach, and other processes theirs. */
    for (int i = 0; i < task->binding_count; i++)
        if (task->bindings[i].part.store->foreign || task->bindings[i].part.store->peers)
            ash_store_written(task->bindings[i].part.store);
    spreading s = {task};
    ashlar_status status = task->remote ? task->remote->start(task->remote, run, task) : ASHLAR_OK;
    if (status == ASHLAR_OK)
        status = spread(run, &s);
    ash_exchange_release(s.exchange);
    ash_streams_release(s.streams);
    while (s.copy_count > 0)
        ash_unmerged_free(&s.copies[--s.copy_count]);
    free(s.copies);
    free(s.shares);
    if (task->remote)
        status = task->remote->finish(task->remote, run, status);
    ash_task_done(task, status);
    return status;
}
