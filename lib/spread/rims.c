/* Rims: cells that a tile has finished, but that other tiles have yet to load as they were. */
#include "lib/spread/rims.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/transfer.h"

#include <stdlib.h>

typedef struct ash_rim {
    SLIST_ENTRY(ash_rim) link;
    uint64_t visits;
    ash_part part;
    _Alignas(max_align_t) char cells[];
} ash_rim;

/* A later tile is further along some axis, so it loads only what is near a high face. Other
 * shares, and tiles that wrap, may load what is near any face of the share. */
ash_rim_plan ash_rims_plan(const ash_tiling *tiling, const ash_task *task, const ash_share *share,
                           const ash_binding *binding, const ashlar_box *tile)
{
    ash_rim_plan plan = {*tile, *tile};
    uint64_t last = 0;
    for (int axis = 0; axis < task->rank; axis++) {
        const ashlar_reach_axis *rule = &binding->axes[axis];
        int64_t first = share->box.origin[axis];
        int64_t extent = share->box.extent[axis];
        int64_t edge = tiling->edge[axis];
        int64_t begin = tile->origin[axis];
        int64_t end = ash_box_end(tile, axis);
        int64_t inner_end = end < first + extent ? end - rule->below : end;
        int64_t count = ash_ceil_divide(extent, edge);
        int64_t reader = (begin - first) / edge + ash_ceil_divide(rule->below, edge);
        last = last * (uint64_t)count + (uint64_t)ASH_MIN(reader, count - 1);
        if (extent < task->box.extent[axis] || (binding->boundary == ASHLAR_WRAP && count > 1)) {
            begin = ASH_MAX(begin, first + rule->above);
            end = ASH_MIN(end, first + extent - rule->below);
        }
        ash_box_set(&plan.core, axis, begin, end);
        ash_box_set(&plan.inner, axis, begin, ASH_MIN(end, inner_end));
    }
    plan.visits = last + 1;
    return plan;
}

static ash_host_region region_of(ash_rim *rim)
{
    return ash_host_region_packed(rim->part.store->type, &rim->part.view.shape, rim->cells);
}

ashlar_status ash_rims_hold(ash_run *run, ash_rims *rims, const ash_binding *binding,
                            const ash_place *window, const ashlar_box *box, const ashlar_box *hole,
                            uint64_t visits)
{
    int rank = window->view.shape.rank;
    ashlar_box boxes[2 * ASHLAR_MAX_RANK] = {*box};
    int count = ash_cell_count(rank, hole->extent) ? ash_box_subtract(rank, box, hole, boxes)
                                                   : ash_cell_count(rank, box->extent) > 0;
    for (const ashlar_box *at = boxes; at < boxes + count; at++) {
        ash_rim *rim = malloc(sizeof *rim + ash_cell_count(rank, at->extent) *
                                                binding->part.store->type->size_bytes);
        if (!rim)
            return ASH_FAIL_MEMORY();
        *rim = (ash_rim){.visits = visits,
                         .part = {binding->part.store, ash_view_crop(&binding->part.view, at)}};
        SLIST_INSERT_HEAD(rims, rim, link);
        ash_place place = ash_place_crop(window, at);
        ash_host_region region = region_of(rim);
        ASH_TRY(ash_transfer(run, ASH_DOWN, &place, &region));
    }
    return ASHLAR_OK;
}

void ash_rims_move(ash_rims *to, ash_rims *from, uint64_t visits)
{
    ash_rims waiting = {0};
    for (ash_rim *rim = NULL; (rim = SLIST_FIRST(from));) {
        ash_rims *list = rim->visits > visits ? &waiting : to;
        SLIST_REMOVE_HEAD(from, link);
        SLIST_INSERT_HEAD(list, rim, link);
    }
    *from = waiting;
}

ashlar_status ash_rims_save(ash_run *run, ash_rims *rims)
{
    ashlar_status status = ASHLAR_OK;
    for (ash_rim *rim = SLIST_FIRST(rims); rim && status == ASHLAR_OK;
         rim = SLIST_NEXT(rim, link)) {
        ash_host_region region = region_of(rim);
        status = ash_transfer_part(run, ASH_UP, &rim->part, &region);
    }
    ash_rims_free(rims);
    return status;
}

void ash_rims_free(ash_rims *rims)
{
    for (ash_rim *rim = NULL; (rim = SLIST_FIRST(rims)); free(rim))
        SLIST_REMOVE_HEAD(rims, link);
}
