/* Running the shares that need windows, tile by tile, with transfers and kernels overlapped. */
#include "lib/spread/stream.h"

#include "lib/base/box.h"
#include "lib/pool/turn.h"
#include "lib/spread/halo.h"
#include "lib/spread/rims.h"
#include "lib/spread/window.h"

#include <inttypes.h>
#include <stdlib.h>

#define QUIET_EXCESS 20
/* With less than this part of the budget, waiting for another stream beats cutting tiles. */
#define CRAMPED_SHARE 32
#define MAX_THREADS (ASH_TILE_THREADS * ASHLAR_MAX_DEVICES)

typedef struct stream {
    const ash_share *share;
    ash_tiling tiling;
    _Atomic uint64_t next_tile;
    uint64_t visits; /* these two are under the lock */
    ash_rims rims;
} stream;

/* One thread's windows. Those that all tiles read are shared with the stream's other workers. */
typedef struct worker {
    stream *stream;
    ash_store *windows[ASHLAR_MAX_BINDINGS];
} worker;

struct ash_streams {
    const ash_task *task;
    pthread_mutex_t lock;  /* for the blocks that workers share, the visitor and the progress */
    pthread_cond_t turned; /* a tile has been visited, or has failed */
    atomic_bool failed;
    bool ordered; /* tiles are visited in the order of their numbers */
    bool begun;   /* as lib/pool/turn.h counts streams */
    uint64_t cells_done;
    uint64_t cells;
    int stream_count;
    int worker_count;
    stream streams[ASHLAR_MAX_DEVICES];
    worker workers[MAX_THREADS];
};

static uint64_t available_to(const ash_share *share, const ash_share *shares, int count)
{
    uint64_t rivals = 1;
    for (const ash_share *other = shares; other < shares + count; other++)
        rivals += other != share && other->has_windows && other->device == share->device;
    return ash_tiling_room(share->device) / rivals;
}

/* A loop of like launches is told once. */
static void warn_of_excess(const stream *one)
{
    ash_device *device = one->share->device;
    uint64_t tiles = one->tiling.tiles;
    if (one->tiling.excess > QUIET_EXCESS && atomic_exchange(&device->warned_tiles, tiles) != tiles)
        ash_log(device->context,
                "a launch on %s will move about %.0f times its data, in %" PRIu64
                " tiles, since its reach is large for the room: raise the budget, or narrow the "
                "reach to what the kernel touches on each axis",
                device->info.name, one->tiling.excess, tiles);
}

static ashlar_status equip(ash_run *run, const ash_task *task, worker *self, const worker *first)
{
    const ash_share *share = self->stream->share;
    const ash_tiling *tiling = &self->stream->tiling;
    for (int i = 0; i < task->binding_count; i++) {
        const ash_binding *binding = &task->bindings[i];
        if (share->homes[i])
            continue;
        ashlar_box box = ash_tiling_window(tiling, task, share, binding);
        if (!ash_tiling_shares(tiling, share, binding)) {
            ASH_TRY(ash_window_create(binding, share->device, box.extent, &self->windows[i]));
        } else if (self == first) {
            ASH_TRY(ash_window_replicate(run, binding, share->device, &box, &self->windows[i]));
        } else {
            self->windows[i] = first->windows[i];
            ash_resource_retain(&self->windows[i]->resource);
        }
    }
    return ASHLAR_OK;
}

static void release_windows(ash_streams *all)
{
    for (; all->worker_count > 0; all->worker_count--) {
        worker *last = &all->workers[all->worker_count - 1];
        for (int i = 0; i < all->task->binding_count; i++)
            if (last->windows[i])
                ash_resource_release(&last->windows[i]->resource);
        *last = (worker){0};
    }
}

typedef struct preparing {
    ash_run *run;
    ash_streams *all;
    const ash_share *shares;
    int count;
} preparing;

/* What cannot be cut to fit now may need no cut once other streams have ended. */
static ashlar_status plan(const preparing *work, stream *one, bool alone)
{
    const ash_device *device = one->share->device;
    uint64_t bytes = available_to(one->share, work->shares, work->count);
    ashlar_status status = ash_tiling_fit(work->all->task, one->share, bytes, &one->tiling);
    if (!alone && (status != ASHLAR_OK ||
                   (one->tiling.tiles > 1 && bytes < device->budget_bytes / CRAMPED_SHARE)))
        return ASH_FAIL(ASHLAR_ERROR_MEMORY, "other launches hold the memory of %s",
                        device->info.name);
    return status;
}

static ashlar_status plan_and_equip(const preparing *work, bool alone)
{
    ash_streams *all = work->all;
    for (int i = 0; i < all->stream_count; i++)
        ASH_TRY(plan(work, &all->streams[i], alone));
    for (int i = 0; i < all->stream_count; i++) {
        const worker *first = &all->workers[all->worker_count];
        for (int thread = 0; thread < all->streams[i].tiling.threads; thread++) {
            worker *self = &all->workers[all->worker_count++];
            self->stream = &all->streams[i];
            ASH_TRY(equip(work->run, all->task, self, first));
        }
    }
    return ASHLAR_OK;
}

static ashlar_status attempt(void *user, bool alone)
{
    const preparing *work = user;
    ashlar_status status = plan_and_equip(work, alone);
    if (status != ASHLAR_OK)
        release_windows(work->all);
    return status;
}

ashlar_status ash_streams_prepare(ash_run *run, const ash_task *task, const ash_share *shares,
                                  int count, ash_streams **streams)
{
    for (const ash_share *share = shares; share < shares + count; share++) {
        if (!share->has_windows)
            continue;
        if (!*streams) {
            if (!(*streams = calloc(1, sizeof **streams)))
                return ASH_FAIL_MEMORY();
            (*streams)->task = task;
            pthread_mutex_init(&(*streams)->lock, NULL);
            pthread_cond_init(&(*streams)->turned, NULL);
        }
        (*streams)->streams[(*streams)->stream_count++].share = share;
        (*streams)->cells += ash_cell_count(task->rank, share->box.extent);
    }
    ash_streams *all = *streams;
    if (!all)
        return ASHLAR_OK;
    all->ordered = task->ordered;
    for (int i = 0; i < task->binding_count; i++)
        all->ordered |= ash_binding_feeds_back(&task->bindings[i]);
    ASH_TRY(ash_turn_begin_stream(task->context, attempt, &(preparing){run, all, shares, count}));
    all->begun = true;
    for (int i = 0; i < all->stream_count; i++)
        warn_of_excess(&all->streams[i]);
    return ASHLAR_OK;
}

static bool is_in_host_memory(const ash_store *store)
{
    for (int i = 0; i < store->shard_count; i++)
        if (!ash_shard_detached(&store->shards[i]))
            return false;
    return true;
}

/* Loads a worker's own window for a tile, or saves the cells of `saved`. */
static ashlar_status move_window(ash_run *run, ash_streams *all, const worker *self, int i,
                                 const ashlar_box *tile, const ashlar_box *saved)
{
    const ash_binding *binding = &all->task->bindings[i];
    ashlar_box held = ash_binding_need(binding, tile);
    bool locks = ash_binding_merges(binding) || !is_in_host_memory(binding->part.store);
    if (locks)
        pthread_mutex_lock(&all->lock);
    ashlar_status status = saved ? ash_window_save(run, binding, self->windows[i], &held, saved)
                                 : ash_window_load(run, binding, self->windows[i], &held);
    if (locks)
        pthread_mutex_unlock(&all->lock);
    return status;
}

static bool has_own_window(const ash_streams *all, const worker *self, int i,
                           const ashlar_box *tile)
{
    const stream *one = self->stream;
    return self->windows[i] && ash_cell_count(all->task->rank, tile->extent) &&
           !ash_tiling_shares(&one->tiling, one->share, &all->task->bindings[i]);
}

static ashlar_status load(ash_run *run, ash_streams *all, const worker *self, int i,
                          const ashlar_box *tile)
{
    const ash_binding *binding = &all->task->bindings[i];
    bool loads = has_own_window(all, self, i, tile) && binding->access != ASHLAR_WRITE &&
                 !ash_binding_folds(binding);
    return loads ? move_window(run, all, self, i, tile, NULL) : ASHLAR_OK;
}

/* It waits only for tiles that other threads have taken, since those wait for no later one. */
static bool await_visits(ash_streams *all, stream *one, uint64_t visits)
{
    pthread_mutex_lock(&all->lock);
    while (one->visits < visits && one->next_tile >= visits && !all->failed)
        pthread_cond_wait(&all->turned, &all->lock);
    bool reached = one->visits >= visits;
    pthread_mutex_unlock(&all->lock);
    return reached;
}

/* Saves the cells that no tile has yet to load, and the rims that have become free. */
static ashlar_status save_with_rims(ash_run *run, ash_streams *all, const worker *self, int i,
                                    const ash_piece *piece)
{
    const ash_binding *binding = &all->task->bindings[i];
    stream *one = self->stream;
    ash_rim_plan plan = ash_rims_plan(&one->tiling, all->task, one->share, binding, &piece->box);
    if (await_visits(all, one, plan.visits))
        plan.inner = plan.core;
    ASH_TRY(move_window(run, all, self, i, &piece->box, &plan.inner));
    ash_rims rims = {0};
    const ash_place *window = &piece->places[i];
    ashlar_status status =
        ash_rims_hold(run, &rims, binding, window, &piece->box, &plan.core, ASH_RIMS_LAST);
    if (status == ASHLAR_OK)
        status = ash_rims_hold(run, &rims, binding, window, &plan.core, &plan.inner, plan.visits);
    pthread_mutex_lock(&all->lock);
    if (status == ASHLAR_OK) {
        ash_rims_move(&one->rims, &rims, ASH_RIMS_LAST);
        ash_rims_move(&rims, &one->rims, all->failed ? 0 : one->visits);
        status = ash_rims_save(run, &rims);
    }
    pthread_mutex_unlock(&all->lock);
    ash_rims_free(&rims);
    return status;
}

static ashlar_status save(ash_run *run, ash_streams *all, const worker *self, int i,
                          const ash_piece *piece)
{
    const ash_binding *binding = &all->task->bindings[i];
    if (!has_own_window(all, self, i, &piece->box) || binding->access == ASHLAR_READ ||
        binding->unsaved)
        return ASHLAR_OK;
    if (ash_binding_feeds_back(binding))
        return save_with_rims(run, all, self, i, piece);
    ashlar_box owned = ash_binding_owned(binding, &piece->box, &all->task->box);
    return move_window(run, all, self, i, &piece->box, &owned);
}

static ashlar_status visit(ash_run *run, ash_streams *all, stream *one, uint64_t number,
                           const ash_piece *piece)
{
    pthread_mutex_lock(&all->lock);
    while (all->ordered && one->visits < number && !all->failed)
        pthread_cond_wait(&all->turned, &all->lock);
    ashlar_status status = all->task->visit(run, piece, all->task->user);
    one->visits++;
    pthread_cond_broadcast(&all->turned);
    pthread_mutex_unlock(&all->lock);
    return status;
}

/* `copies` start as zeros, and are the caller's to free. */
static ashlar_status run_piece(ash_run *run, ash_streams *all, const worker *self, uint64_t number,
                               const ashlar_box *tile, ash_unmerged *copies)
{
    const ash_task *task = all->task;
    ash_piece piece;
    ash_piece_at_home(task, self->stream->share, &piece);
    piece.box = piece.turf = *tile;
    for (int i = 0; i < task->binding_count; i++) {
        if (!self->windows[i])
            continue;
        ashlar_box held = ash_tile_need(task, &task->bindings[i], tile);
        ash_window_place(task, i, self->windows[i], &held, &piece);
        ASH_TRY(load(run, all, self, i, tile));
        if (ash_binding_merges(&task->bindings[i])) {
            copies[i] = (ash_unmerged){&task->bindings[i], piece.places[i], piece.cyclic[i], held};
            ASH_TRY(ash_unmerged_open(run, &copies[i]));
        }
    }
    ASH_TRY(visit(run, all, self->stream, number, &piece));
    if (task->confirm)
        ASH_TRY(task->confirm(run, piece.device, task->user));
    for (int i = 0; i < task->binding_count; i++)
        ASH_TRY(copies[i].binding ? ash_unmerged_merge(run, &copies[i], &all->lock)
                                  : save(run, all, self, i, &piece));
    return ASHLAR_OK;
}

static ashlar_status run_tile(ash_run *run, ash_streams *all, const worker *self, uint64_t number,
                              const ashlar_box *tile)
{
    const ash_task *task = all->task;
    ASH_TRY(ash_check_interrupt(task->context));
    ash_unmerged copies[ASHLAR_MAX_BINDINGS] = {0};
    ashlar_status status = run_piece(run, all, self, number, tile, copies);
    for (int i = 0; i < task->binding_count; i++)
        ash_unmerged_free(&copies[i]);
    ASH_TRY(status);
    self->stream->share->device->tiles++;
    pthread_mutex_lock(&all->lock);
    all->cells_done += ash_cell_count(task->rank, tile->extent);
    if (task->progress && all->cells)
        task->progress(task->progress_user, all->cells_done, all->cells);
    pthread_mutex_unlock(&all->lock);
    return ASHLAR_OK;
}

static ashlar_status work(ash_run *run, int part, void *user)
{
    ash_streams *all = user;
    const worker *self = &all->workers[part];
    stream *one = self->stream;
    ashlar_status status = ASHLAR_OK;
    ash_turn_join();
    for (uint64_t number; !all->failed && (number = one->next_tile++) < one->tiling.tiles;) {
        ashlar_box tile = ash_tiling_tile(&one->tiling, all->task, one->share, number);
        status = run_tile(run, all, self, number, &tile);
        if (status != ASHLAR_OK) {
            pthread_mutex_lock(&all->lock);
            all->failed = true;
            pthread_cond_broadcast(&all->turned);
            pthread_mutex_unlock(&all->lock);
        }
    }
    ash_turn_leave();
    return status;
}

ashlar_status ash_streams_run(ash_run *run, ash_streams *streams)
{
    if (!streams)
        return ASHLAR_OK;
    ASH_TRY(ash_run_parallel(run, streams->worker_count, work, streams));
    for (int i = 0; i < streams->stream_count; i++)
        ASH_TRY(ash_rims_save(run, &streams->streams[i].rims));
    return ASHLAR_OK;
}

void ash_streams_release(ash_streams *streams)
{
    if (!streams)
        return;
    release_windows(streams);
    for (int i = 0; i < streams->stream_count; i++)
        ash_rims_free(&streams->streams[i].rims);
    if (streams->begun)
        ash_turn_end_stream(streams->task->context);
    pthread_mutex_destroy(&streams->lock);
    pthread_cond_destroy(&streams->turned);
    free(streams);
}
