/* Launches and queries that a team runs together: what each rank's share needs of the others. */
#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/call.h"
#include "lib/query/request.h"
#include "lib/team/post.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct launching {
    ash_remote remote;
    ash_post post;
    const char *name;
    uint64_t digest; /* of a query's steps */
    bool refused;    /* by all ranks together, so that nothing is left to agree on */
} launching;

typedef struct needing {
    ash_post *post;
    const ash_binding *binding;
    int user;
} needing;

static ashlar_status add_need(const ashlar_box *at, const ashlar_box *cells, void *user)
{
    (void)at;
    const needing *work = user;
    return ash_binding_merges(work->binding)
               ? ash_post_add_merged(work->post, work->binding, cells, work->user)
               : ash_post_add(work->post, &work->binding->part, cells, work->user, false);
}

static ashlar_status add_share(ash_post *post, const ash_task *task, const ashlar_box *share,
                               int user)
{
    for (int i = 0; i < task->binding_count; i++) {
        const ash_binding *binding = &task->bindings[i];
        const ashlar_shape *shape = &binding->part.view.shape;
        if (!binding->part.store->peers || !ash_cell_count(shape->rank, shape->extent))
            continue;
        if (binding->access != ASHLAR_WRITE) {
            ashlar_box need = ash_binding_need(binding, share);
            ASH_TRY(ash_box_unwrap(&need, shape, add_need, &(needing){post, binding, user}));
        }
        if (binding->access == ASHLAR_READ)
            continue;
        if (!task->bindings[task->anchor].part.store->peers)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "'%s' is spread over ranks and written, so the driving array '%s' must "
                            "be spread too",
                            binding->name, task->bindings[task->anchor].name);
        if (ash_binding_merges(binding))
            continue;
        ashlar_box written = ash_binding_owned(binding, share, &task->box);
        ASH_TRY(ash_post_add(post, &binding->part, &written, user, true));
    }
    return ASHLAR_OK;
}

static ashlar_status plan(ash_post *post, const ash_task *task, uint64_t digest)
{
    if (task->context != post->team->context)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the kernel or query is not of this team's context");
    if (task->shard >= 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a team's launch names no shard: each rank has one");
    ash_post_recall(post, digest);
    for (int place = 0, user;
         task->anchor >= 0 && (user = ash_post_next_rank(post, &place)) >= 0;) {
        ashlar_box share;
        if (ash_team_piece(&task->bindings[task->anchor].part, user, &share) &&
            ash_box_intersect(task->rank, &share, &task->box, &share))
            ASH_TRY(add_share(post, task, &share, user));
    }
    if (!post->known)
        ash_post_keep(post, digest);
    return ash_post_prepare(post);
}

static uint64_t fold(uint64_t digest, const int64_t *terms, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t term = terms[i];
        digest = ash_digest(digest, &term, sizeof term);
    }
    return digest;
}

/* All that decides which cells travel. */
static uint64_t digest_of(const ash_task *task, uint64_t digest)
{
    digest = fold(fold(digest, task->box.origin, (size_t)task->rank), task->box.extent,
                  (size_t)task->rank);
    for (int i = 0; i < task->binding_count; i++) {
        const ash_binding *binding = &task->bindings[i];
        if (!binding->part.store->peers)
            continue;
        int64_t modes[] = {
            i, task->anchor, binding->access, binding->boundary, binding->combine, binding->role};
        digest = fold(ash_team_digest(digest, &binding->part), modes, ASH_COUNT(modes));
        if (binding->table && binding->role != ASH_ROLE_NOTED)
            digest = ash_digest(digest, binding->table->spans,
                                binding->table->span_count * sizeof(ash_interval));
        for (int axis = 0; axis < binding->part.view.shape.rank; axis++) {
            const ashlar_reach_axis *reach = &binding->axes[axis];
            int64_t terms[] = {reach->follows, reach->below, reach->above, reach->scale,
                               reach->divisor};
            digest = fold(digest, terms, ASH_COUNT(terms));
        }
    }
    return digest;
}

static ashlar_status start(ash_remote *remote, ash_run *run, const ash_task *task)
{
    launching *work = (launching *)remote;
    uint64_t digest = digest_of(task, work->digest);
    ashlar_status status =
        ash_team_agree_on(work->post.team, plan(&work->post, task, digest),
                          "a launch of '%s' on %s cells from (%s), with arrays, modes and reaches "
                          "of digest %016" PRIx64,
                          work->name, ash_format(task->rank, task->box.extent, "x").text,
                          ash_format(task->rank, task->box.origin, ", ").text, digest);
    work->refused = status != ASHLAR_OK;
    return work->refused ? status : ash_post_start(&work->post, run);
}

static ashlar_status arrive(ash_remote *remote)
{
    return ash_post_arrive(&((launching *)remote)->post);
}

static ashlar_status finish(ash_remote *remote, ash_run *run, ashlar_status status)
{
    return ash_post_finish(&((launching *)remote)->post, run, status);
}

static ashlar_status agree_to_merge(launching *work, ashlar_status status, size_t bytes)
{
    status = ash_team_agree_on(work->post.team, status, "a result of %zu bytes", bytes);
    work->refused = status != ASHLAR_OK;
    return status;
}

static ashlar_status gather(ash_remote *remote, const void *own, size_t bytes, char **all,
                            int *count)
{
    launching *work = (launching *)remote;
    ash_team *team = work->post.team;
    ashlar_status status = ASHLAR_OK;
    if (!(*all = calloc((size_t)team->size, bytes)))
        status = ASH_FAIL_MEMORY();
    *count = team->size;
    ASH_TRY(agree_to_merge(work, status, bytes));
    return team->link->gather_all(team, own, bytes, *all);
}

static ashlar_status add(ash_remote *remote, int64_t *counts, int count)
{
    launching *work = (launching *)remote;
    ASH_TRY(agree_to_merge(work, ASHLAR_OK, (size_t)count * sizeof *counts));
    return work->post.team->link->sum(work->post.team, counts, count);
}

static const ash_remote hooks = {start, arrive, finish, gather, add};

/* For a rank that failed early, this stands in for the agreement that the others are waiting at. */
static ashlar_status conclude(const launching *work, ashlar_status status)
{
    return work->refused ? status : ash_team_agree(work->post.team, status);
}

ashlar_status ash_team_launch(ash_team *team, ashlar_kernel *kernel,
                              const ashlar_launch_params *params)
{
    if (!kernel)
        return ash_team_agree(team, ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the kernel is NULL"));
    launching work = {hooks, {team}, kernel->source.name, ASH_DIGEST_START};
    return conclude(&work, ash_launch_with(kernel, params, &work.remote));
}

ashlar_status ash_team_query(ash_team *team, ashlar_query *query,
                             const ashlar_query_run_params *params, ashlar_array **result)
{
    launching work = {hooks, {team}, "a query", query ? query->digest : 0};
    ashlar_status status = conclude(&work, ash_query_run_with(query, params, &work.remote, result));
    if (status != ASHLAR_OK && result) {
        ashlar_array_release(*result);
        *result = NULL;
    }
    return status;
}
