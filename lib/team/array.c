/* Spreading an array over a team: the grid of ranks, and each one's piece. */
#include "lib/team/team.h"

#include "lib/array/split.h"
#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/base/params.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct making {
    ash_team *team;
    ashlar_array_params params;
    ashlar_split split;
    ashlar_layout *layout;
    ash_peers *peers;
    ash_store *store;
    uint64_t digest; /* of the type and the pieces */
} making;

/* The cells of the largest piece, with a halo of one on each side that is cut. */
static double cost_of(const ashlar_layout_plan *plan, const int *parts)
{
    double cells = 1;
    for (int axis = 0; axis < plan->shape.rank; axis++) {
        int64_t tiles = ash_ceil_divide(plan->shape.extent[axis], plan->tile[axis]);
        int64_t edge = ash_ceil_divide(tiles, parts[axis]) * plan->tile[axis];
        cells *= (double)(ASH_MIN(edge, plan->shape.extent[axis]) + (parts[axis] > 1 ? 2 : 0));
    }
    return cells;
}

/* Tries balanced grids on the one, two, three... longest axes; of equal ones, the slowest first. */
static void choose_grid(const ash_team *team, const ashlar_layout_plan *plan, int *parts)
{
    int rank = plan->shape.rank;
    int longest[ASHLAR_MAX_RANK];
    for (int i = 0; i < rank; i++) {
        int place = i;
        for (; place && plan->shape.extent[longest[place - 1]] < plan->shape.extent[plan->order[i]];
             place--)
            longest[place] = longest[place - 1];
        longest[place] = plan->order[i];
    }
    for (int axes = 1; axes <= rank; axes++) {
        int factors[ASHLAR_MAX_RANK];
        int trial[ASHLAR_MAX_RANK] = {0};
        team->link->factor(team->size, axes, factors);
        for (int i = 0; i < rank; i++)
            trial[longest[i]] = i < axes ? factors[i] : 1;
        if (axes == 1 || cost_of(plan, trial) < cost_of(plan, parts))
            memcpy(parts, trial, sizeof trial);
    }
}

static ashlar_status read_split(making *work)
{
    const ash_team *team = work->team;
    const ashlar_layout_plan *plan = &work->layout->plan;
    ashlar_split *split = &work->split;
    ASH_TRY(ASH_READ_PARAMS(split, work->params.split));
    if (split->like)
        return ash_split_check_like(split, team->context, plan->shape.rank, true);
    if (split->devices || split->device_count || split->measure)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a split over ranks takes `parts`, `weights` and `halo`, and no devices");
    bool given = false;
    for (int axis = 0; axis < ASHLAR_MAX_RANK; axis++)
        given |= split->parts[axis] != 0;
    if (!given && team->grid_rank == plan->shape.rank)
        memcpy(split->parts, team->grid, sizeof team->grid);
    else if (!given)
        choose_grid(team, plan, split->parts);
    split->device_count = team->size;
    return ash_split_check(plan, split, "ranks");
}

/* The piece and its halo on the axes that are cut, with room for wrapped borders. */
static ashlar_box box_to_store(const making *work)
{
    ashlar_box room = work->peers->own;
    const ashlar_shape *shape = &work->params.shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t halo = ASH_MIN(ASH_MAX(work->split.halo, 1), shape->extent[axis]);
        ash_box_set(&room, axis, room.origin[axis] - halo, ash_box_end(&room, axis) + halo);
    }
    return room;
}

static ashlar_status make(making *work, const ashlar_array_params *given, ashlar_array **array)
{
    const ash_team *team = work->team;
    ashlar_array_params *params = &work->params;
    ASH_NEED(array);
    ASH_TRY(ASH_READ_PARAMS(params, given));
    if (params->host || params->cl_buffer || params->store)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "an array over ranks cannot wrap the caller's memory or a store");
    ASH_TRY(ashlar_layout_create(
        ASHLAR_PARAMS(ashlar_layout_params, .registry = team->context->registry,
                      .spec = params->layout, .type = params->type, .shape = params->shape,
                      .placement = params->placement, .placement_count = params->placement_count),
        &work->layout));
    ASH_TRY(read_split(work));
    size_t piece_bytes = (size_t)team->size * sizeof(ashlar_box);
    if (!(work->peers = malloc(sizeof *work->peers + piece_bytes)))
        return ASH_FAIL_MEMORY();
    const ash_part *like = work->split.like ? &work->split.like->part : NULL;
    for (int rank = 0; rank < team->size; rank++)
        work->peers->pieces[rank] = like ? ash_split_piece_like(&params->shape, &like->view,
                                                                &like->store->peers->pieces[rank])
                                         : ash_split_piece(&work->layout->plan, work->split.parts,
                                                           work->split.weights, rank);
    work->peers->serial = team->arrays_made;
    work->peers->own = work->peers->pieces[team->rank];
    work->digest = ash_digest(params->type->digest, work->peers->pieces, piece_bytes);
    ashlar_box room = box_to_store(work);
    params->split = NULL;
    ASH_TRY(ash_store_create_piece(team->context, params, &work->peers->own, &room, &work->store));
    work->store->peers = work->peers;
    work->peers = NULL;
    ash_part whole = ash_part_whole(work->store);
    return ash_array_from_part(&whole, array);
}

static ashlar_status agree(const making *work, ashlar_status status)
{
    if (status != ASHLAR_OK)
        return ash_team_agree(work->team, status);
    const ashlar_shape *shape = &work->params.shape;
    int64_t parts[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < shape->rank; axis++)
        parts[axis] = work->split.parts[axis];
    return ash_team_agree_on(work->team, status, "an array of %s %s in %s parts (%016" PRIx64 ")",
                             ash_format(shape->rank, shape->extent, "x").text,
                             work->params.type->name, ash_format(shape->rank, parts, "x").text,
                             work->digest);
}

ashlar_status ash_team_create(ash_team *team, const ashlar_array_params *params,
                              ashlar_array **array)
{
    if (array)
        *array = NULL;
    making work = {team};
    ashlar_status status = agree(&work, make(&work, params, array));
    team->arrays_made += status == ASHLAR_OK;
    if (status != ASHLAR_OK && array) {
        ashlar_array_release(*array);
        *array = NULL;
    }
    if (work.store)
        ash_resource_release(&work.store->resource);
    free(work.peers);
    ashlar_layout_release(work.layout);
    return status;
}

uint64_t ash_team_digest(uint64_t digest, const ash_part *part)
{
    const ash_view *view = &part->view;
    size_t rank = (size_t)view->shape.rank;
    digest = ash_digest(digest, view->shape.extent, rank * sizeof *view->shape.extent);
    if (!part->store->peers)
        return digest;
    digest = ash_digest(digest, &part->store->peers->serial, sizeof part->store->peers->serial);
    digest = ash_digest(digest, view->axis, rank * sizeof *view->axis);
    digest = ash_digest(digest, view->step, rank * sizeof *view->step);
    return ash_digest(digest, view->start, (size_t)view->base_rank * sizeof *view->start);
}

bool ash_team_piece(const ash_part *part, int rank, ashlar_box *box)
{
    const ash_peers *peers = part->store->peers;
    if (peers)
        return ash_view_clip(&part->view, &peers->pieces[rank], box);
    *box = ash_box_whole(&part->view.shape);
    return ash_cell_count(part->view.shape.rank, box->extent) > 0;
}
