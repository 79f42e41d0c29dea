/* Copies that a team makes together: between arrays, and from or to one rank's memory. */
#include "lib/move/copy.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/host_copy.h"
#include "lib/team/post.h"

#include <inttypes.h>
#include <stdlib.h>

#define DEAL_BYTES ((size_t)16 << 20)

typedef struct copy_job {
    ash_job job;
    ash_team *team;
    const ash_part *to;
    const ash_part *from;
    bool *refused; /* by all ranks together, so that nothing is left to agree on */
} copy_job;

static ashlar_status plan_copy(ash_post *post, const copy_job *copy)
{
    for (int user = 0; copy->from->store->peers && user < copy->team->size; user++) {
        ashlar_box box;
        if (ash_team_piece(copy->to, user, &box))
            ASH_TRY(ash_post_add(post, copy->from, &box, user, false));
    }
    return ash_post_prepare(post);
}

static ashlar_status copy_cells(ash_post *post, ash_run *run, const copy_job *copy)
{
    uint64_t digest = ash_team_digest(ash_team_digest(ASH_DIGEST_START, copy->to), copy->from);
    const ashlar_shape *shape = &copy->to->view.shape;
    *copy->refused = true;
    ASH_TRY(ash_team_agree_on(copy->team, plan_copy(post, copy),
                              "a copy of %s cells (%016" PRIx64 ")",
                              ash_format(shape->rank, shape->extent, "x").text, digest));
    *copy->refused = false;
    ASH_TRY(ash_post_start(post, run));
    ASH_TRY(ash_post_arrive(post));
    ash_store_written(copy->to->store);
    return ash_copy(run, copy->to, copy->from);
}

static ashlar_status run_copy(const ash_job *job, ash_run *run)
{
    const copy_job *copy = (const copy_job *)job;
    ash_post post = {copy->team};
    return ash_post_finish(&post, run, copy_cells(&post, run, copy));
}

static ashlar_status submit_copy(ash_team *team, ashlar_array *to, ashlar_array *from,
                                 bool *refused)
{
    ASH_NEED(to);
    ASH_NEED(from);
    ASH_TRY(ash_team_check(team, to->part.store->peers ? to : from));
    ASH_TRY(ash_copy_check(&to->part, &from->part));
    if (to->part.store == from->part.store && ash_view_overlap(&to->part.view, &from->part.view))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a team cannot copy between views that share cells");
    ash_use uses[] = {{&to->part.store->resource, ASHLAR_UPDATE},
                      {&from->part.store->resource, ASHLAR_READ}};
    copy_job copy = {{team->context, uses, ASH_COUNT(uses), .blocks = true, .run = run_copy},
                     team,
                     &to->part,
                     &from->part,
                     refused};
    return ash_submit(&copy.job, NULL);
}

ashlar_status ash_team_copy(ash_team *team, ashlar_array *to, ashlar_array *from)
{
    bool refused = false;
    ashlar_status status = submit_copy(team, to, from, &refused);
    return refused ? status : ash_team_agree(team, status);
}

/* A scatter or a gather. */
typedef struct dealing {
    ash_team *team;
    ashlar_array *array;
    void *host;
    int root;
    bool gathers;
    char *buffer;
    ash_error error;
} dealing;

static ashlar_status prepare_deal(dealing *work)
{
    ASH_TRY(ash_team_check(work->team, work->array));
    const ashlar_shape *shape = &work->array->part.view.shape;
    if (work->root < 0 || work->root >= work->team->size)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "there is no rank %d to be the root: the team has %d", work->root,
                        work->team->size);
    if (work->root == work->team->rank && !work->host && ash_cell_count(shape->rank, shape->extent))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the root's host pointer is NULL");
    if (!(work->buffer = malloc(DEAL_BYTES)))
        return ASH_FAIL_MEMORY();
    return ASHLAR_OK;
}

/* Moves a box into or out of the buffer, at the root's end or at its owner's. */
static ashlar_status stage(const dealing *work, const ashlar_box *box, bool at_root)
{
    const ash_part *part = &work->array->part;
    ashlar_transfer_params params = {sizeof params, box};
    if (!at_root)
        return work->gathers ? ashlar_download(work->array, work->buffer, &params, NULL)
                             : ashlar_upload(work->array, work->buffer, &params, NULL);
    ash_host_region all = ash_host_region_packed(part->store->type, &part->view.shape, work->host);
    ash_host_region cells = ash_host_region_crop(&all, box);
    ash_host_region packed = ash_host_region_packed(cells.type, &cells.view.shape, work->buffer);
    return ash_host_copy_now(work->team->context, work->gathers ? &cells : &packed,
                             work->gathers ? &packed : &cells);
}

static void deal_piece(dealing *work, int owner, const ashlar_box *piece)
{
    ash_team *team = work->team;
    const ash_part *part = &work->array->part;
    size_t element_bytes = part->store->type->size_bytes;
    int from = work->gathers ? owner : work->root;
    int to = work->gathers ? work->root : owner;
    ashlar_shape shape = ash_view_crop(&part->view, piece).shape;
    ash_cut cut = ash_cut_shape(&shape, DEAL_BYTES / element_bytes);
    for (uint64_t chunk = 0; chunk < cut.count; chunk++) {
        ashlar_box box = ash_cut_piece(&cut, chunk);
        for (int axis = 0; axis < shape.rank; axis++)
            box.origin[axis] += piece->origin[axis];
        size_t bytes = (size_t)ash_cell_count(shape.rank, box.extent) * element_bytes;
        if (team->rank == from)
            ash_error_keep(&work->error, stage(work, &box, !work->gathers));
        if (from != to)
            ash_error_keep(&work->error,
                           team->link->post(team, team->rank == from, from + to - team->rank,
                                            work->buffer, bytes, NULL));
        if (team->rank == to)
            ash_error_keep(&work->error, stage(work, &box, work->gathers));
    }
}

ashlar_status ash_team_deal(ash_team *team, ashlar_array *array, void *host, int root, bool gathers)
{
    dealing work = {team, array, host, root, gathers};
    ashlar_status status = prepare_deal(&work);
    if (status != ASHLAR_OK)
        return ash_team_agree(team, status);
    status = ash_team_agree_on(team, status, "a %s with root %d (%016" PRIx64 ")",
                               gathers ? "gather" : "scatter", root,
                               ash_team_digest(ASH_DIGEST_START, &array->part));
    for (int owner = 0; status == ASHLAR_OK && owner < team->size; owner++) {
        ashlar_box piece;
        if ((team->rank == root || team->rank == owner) &&
            ash_team_piece(&array->part, owner, &piece))
            deal_piece(&work, owner, &piece);
    }
    free(work.buffer);
    return status == ASHLAR_OK ? ash_team_conclude(team, &work.error) : status;
}
