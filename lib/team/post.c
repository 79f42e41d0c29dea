/* The post: boxes of cells that travel between ranks within one job, through pinned memory. */
#include "lib/team/post.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/exchange.h"
#include "lib/move/staging.h"
#include "lib/spread/merge.h"

#include <stdlib.h>
#include <string.h>

/* MPI counts in int. */
#define MAX_MESSAGE_BYTES ((uint64_t)1 << 30)

typedef struct ash_parcel {
    struct ash_parcel *next;
    ash_store *store;
    int peer;
    bool own;                        /* the cells are this rank's, and the peer uses them */
    bool written;                    /* they go to their owner after the work, not from it before */
    const ash_binding *merged;       /* if set, the owner merges them */
    const struct ash_parcel *before; /* ...by their changes from these, unless by an operator */
    ash_shard ghost;
    ashlar_block *block;
    ash_mark *mark;
} ash_parcel;

static ashlar_status allocate(ash_post *post, ash_parcel *parcel, const ashlar_shape *shape)
{
    const ash_store *store = parcel->store;
    ash_staging *staging = NULL;
    ASH_TRY(ash_staging_get(store->context, &staging));
    ash_block_request request = {.device = store->shards->device,
                                 .bytes = ash_cell_count(shape->rank, shape->extent) *
                                          store->type->size_bytes,
                                 .name = "halo",
                                 .detached = true};
    ashlar_pool *host = NULL;
    ASH_TRY(ash_pool_builtin(store->context, "host", &host));
    bool pins = request.bytes <= ASH_PINNED_PARCEL_BYTES - post->pinned_bytes;
    post->pinned_bytes += pins ? request.bytes : 0;
    request.pool = pins ? staging->pinned : host;
    ashlar_status status = ash_block_create(&request, &parcel->block);
    ash_pool_drop(host);
    return status;
}

static ashlar_status add_parcel(ash_post *post, ash_parcel draft, const ashlar_box *cells)
{
    ash_parcel *parcel = malloc(sizeof *parcel);
    if (!parcel)
        return ASH_FAIL_MEMORY();
    *parcel = draft;
    *(post->last ? &post->last->next : &post->first) = parcel;
    post->last = parcel;
    ash_store *store = parcel->store;
    ash_view whole = ash_view_whole(&store->shape);
    ashlar_shape shape = ash_view_crop(&whole, cells).shape;
    ASH_TRY(allocate(post, parcel, &shape));
    parcel->ghost = (ash_shard){.device = store->shards->device,
                                .owned = *cells,
                                .stored = *cells,
                                .element_bytes = store->type->size_bytes,
                                .segment_shift = ASH_ONE_SEGMENT_SHIFT,
                                .segment_count = 1,
                                .segments = &parcel->block,
                                .ghost = true};
    if (parcel->own)
        return ASHLAR_OK;
    ASH_TRY(ashlar_layout_create(
        ASHLAR_PARAMS(ashlar_layout_params, .type = store->type, .shape = shape),
        &parcel->ghost.layout));
    ash_shard **ghosts = parcel->written ? &store->sinks : &store->sources;
    parcel->ghost.next_ghost = *ghosts;
    *ghosts = &parcel->ghost;
    return ASHLAR_OK;
}

/* What one rank does with a box of a part. */
typedef struct claim {
    const ash_part *part;
    const ashlar_box *box;
    int user;
    bool writes;
    const ash_binding *merged;
} claim;

static ashlar_status add_cells(ash_post *post, const claim *use, int owner)
{
    const ash_part *part = use->part;
    int rank = part->view.shape.rank;
    ashlar_box cells;
    if (!ash_team_piece(part, owner, &cells) || !ash_box_intersect(rank, &cells, use->box, &cells))
        return ASHLAR_OK;
    ashlar_box bounds = ash_view_bounds(&part->view, &cells);
    if (use->writes &&
        ash_cell_count(part->view.base_rank, bounds.extent) != ash_cell_count(rank, cells.extent))
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "rank %d would write cells of '%s' that rank %d owns, which a view with "
                        "steps does not allow; let that view drive the launch",
                        use->user, part->store->name, owner);
    bool own = owner == post->team->rank;
    ash_parcel draft = {NULL, part->store, own ? use->user : owner, own};
    if (use->merged && !ash_binding_folds(use->merged)) {
        ASH_TRY(add_parcel(post, draft, &bounds));
        draft.before = post->last;
    }
    draft.written = use->writes;
    draft.merged = use->merged;
    return add_parcel(post, draft, &bounds);
}

static ashlar_status add_claim(ash_post *post, const claim *use)
{
    if (use->user != post->team->rank)
        return add_cells(post, use, post->team->rank);
    for (int place = 0, owner; (owner = ash_post_next_rank(post, &place)) >= 0;)
        if (owner != use->user)
            ASH_TRY(add_cells(post, use, owner));
    return ASHLAR_OK;
}

ashlar_status ash_post_add(ash_post *post, const ash_part *part, const ashlar_box *box, int user,
                           bool writes)
{
    return add_claim(post, &(claim){part, box, user, writes});
}

ashlar_status ash_post_add_merged(ash_post *post, const ash_binding *binding, const ashlar_box *box,
                                  int user)
{
    return add_claim(post, &(claim){&binding->part, box, user, true, binding});
}

void ash_post_recall(ash_post *post, uint64_t digest)
{
    for (int i = 0; i < ASH_KEPT_NEIGHBOURHOODS; i++)
        if (post->team->kept[i].count && post->team->kept[i].digest == digest)
            post->known = &post->team->kept[i];
}

void ash_post_keep(const ash_post *post, uint64_t digest)
{
    ash_team *team = post->team;
    ash_neighbourhood found = {digest, 1, {team->rank}};
    for (const ash_parcel *parcel = post->first; parcel; parcel = parcel->next) {
        int place = 0;
        while (place < found.count && found.ranks[place] < parcel->peer)
            place++;
        if (place < found.count && found.ranks[place] == parcel->peer)
            continue;
        if (found.count == ASH_MAX_NEIGHBOURS)
            return;
        for (int later = found.count++; later > place; later--)
            found.ranks[later] = found.ranks[later - 1];
        found.ranks[place] = parcel->peer;
    }
    team->kept[team->kept_count++ % ASH_KEPT_NEIGHBOURHOODS] = found;
}

static uint64_t bytes_of(const ash_parcel *parcel)
{
    return ash_cell_count(parcel->store->shape.rank, parcel->ghost.owned.extent) *
           parcel->ghost.element_bytes;
}

ashlar_status ash_post_prepare(ash_post *post)
{
    size_t count = 0;
    for (const ash_parcel *parcel = post->first; parcel; parcel = parcel->next)
        count += (size_t)((bytes_of(parcel) - 1) / MAX_MESSAGE_BYTES + 1);
    if (count && !(post->requests = calloc(count, post->team->link->request_bytes)))
        return ASH_FAIL_MEMORY();
    return ASHLAR_OK;
}

static void post_all(ash_post *post, bool own, bool written)
{
    const ash_link *link = post->team->link;
    for (ash_parcel *parcel = post->first; parcel; parcel = parcel->next) {
        if (parcel->own != own || parcel->written != written)
            continue;
        ash_error_keep(&post->error, ash_mark_wait(parcel->mark));
        for (uint64_t done = 0; done < bytes_of(parcel); done += MAX_MESSAGE_BYTES) {
            ashlar_status status =
                link->post(post->team, own != written, parcel->peer, parcel->block->host + done,
                           (size_t)ASH_MIN(bytes_of(parcel) - done, MAX_MESSAGE_BYTES),
                           post->requests + post->posted * link->request_bytes);
            post->posted += status == ASHLAR_OK;
            ash_error_keep(&post->error, status);
        }
    }
}

static void wait_all(ash_post *post)
{
    if (post->posted)
        ash_error_keep(&post->error, post->team->link->wait(post->requests, post->posted));
    post->posted = 0;
}

/* Packs the own cells that others read, or unpacks those that they wrote. */
static void move_all(ash_post *post, ash_run *run, bool written)
{
    for (ash_parcel *parcel = post->first; parcel && !post->error.status; parcel = parcel->next) {
        if (!parcel->own || parcel->written != written)
            continue;
        ash_part cells = ash_part_whole(parcel->store);
        cells.view = ash_view_crop(&cells.view, &parcel->ghost.owned);
        ash_place place = ash_part_place(&cells, parcel->store->shards);
        ash_writes writes = {cells, parcel->block->host,
                             parcel->before ? parcel->before->block->host : NULL};
        ash_error_keep(&post->error,
                       parcel->merged ? ash_merge(run, parcel->merged, &writes)
                                      : ash_exchange_move(run, written ? ASH_UP : ASH_DOWN, &place,
                                                          parcel->block->host, &parcel->mark));
    }
}

/* The ghosts that writes are merged into start as if none had been made. */
static void start_merged(const ash_post *post)
{
    for (const ash_parcel *parcel = post->first; parcel; parcel = parcel->next) {
        if (parcel->own || !parcel->merged)
            continue;
        size_t bytes = (size_t)bytes_of(parcel);
        if (parcel->before)
            memcpy(parcel->block->host, parcel->before->block->host, bytes);
        else
            ash_fold_identity(parcel->merged->combine, parcel->store->type, parcel->block->host,
                              bytes / parcel->ghost.element_bytes);
    }
}

ashlar_status ash_post_start(ash_post *post, ash_run *run)
{
    post->started = true;
    post_all(post, false, false);
    move_all(post, run, false);
    return ash_error_raise(&post->error);
}

ashlar_status ash_post_arrive(ash_post *post)
{
    if (!post->arrived) {
        post->arrived = true;
        post_all(post, true, false);
        wait_all(post);
        start_merged(post);
    }
    return ash_error_raise(&post->error);
}

ashlar_status ash_post_finish(ash_post *post, ash_run *run, ashlar_status status)
{
    ash_error_keep(&post->error, status);
    if (post->started) {
        ash_post_arrive(post);
        post_all(post, true, true);
        post_all(post, false, true);
        wait_all(post);
        move_all(post, run, true);
    }
    while (post->first) {
        ash_parcel *parcel = post->first;
        post->first = parcel->next;
        parcel->store->sources = parcel->store->sinks = NULL;
        ash_error_keep(&post->error, ash_mark_wait(parcel->mark));
        ash_mark_release(parcel->mark);
        if (parcel->block)
            ash_block_release(parcel->block);
        ashlar_layout_release(parcel->ghost.layout);
        free(parcel);
    }
    free(post->requests);
    status = ash_error_take(&post->error);
    *post = (ash_post){post->team};
    return status;
}
