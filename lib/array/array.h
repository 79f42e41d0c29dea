/* Arrays: a store of shards, and a view of it. */
#ifndef ASH_ARRAY_ARRAY_H
#define ASH_ARRAY_ARRAY_H

#include "lib/array/shard.h"
#include "lib/array/view.h"
#include "lib/pool/kept.h"
#include "lib/pool/pool.h"
#include "lib/pool/reclaim.h"
#include "lib/schedule/callback.h"
#include "lib/schedule/submit.h"

/* Its shards and all below them change only under the resource's lock, as within a job. */
typedef struct ash_store {
    ash_resource resource;
    ashlar_context *context;
    const ashlar_type *type;
    ashlar_shape shape;
    ashlar_layout *layout; /* planned for the whole shape */
    ashlar_pool *pool;
    char name[ASHLAR_MAX_NAME + 1];
    int shard_count; /* 0 if the shape has no cells */
    ash_shard *shards;
    ashlar_store *backing; /* if set, it has the cells, and the shards are detached and empty */
    bool detached;         /* whether any shard is */
    bool foreign;          /* the storage is the caller's, or the caller has its handle */
    atomic_int handles;    /* the user's arrays and views of it */
    atomic_bool leaving;   /* see ash_store_leave() */
    struct ash_external *external;               /* the imported memory that it wraps, or NULL */
    const struct ash_borrower *_Atomic borrower; /* of the latest map or hand-over */
    ashlar_access map_access;
    _Atomic uint64_t map_calls; /* maps and unmaps so far, which is odd while it is mapped */
    _Atomic uint64_t map_open;  /* the call that the shards' `mapped` addresses serve, or 0 */
    uint64_t map_closed;        /* the last call whose mapping has ended */
    void (*unmap)(struct ash_store *store); /* if set, is called before the store is freed */
    bool zero_copy;                         /* demanded of every block */
    void *background;                       /* an element, for a sparse layout */
    struct ash_replica *replicas;           /* one for each device, or NULL */
    SLIST_HEAD(, ash_farewell) farewells;   /* callbacks for its release, newest first */
    ash_callback idle;                      /* waits for its commands before those are called */
    /* Set if other processes own the rest of its cells. It then has one shard, or none. */
    struct ash_peers *peers;
    ash_shard *sources; /* ghosts to read */
    ash_shard *sinks;   /* ghosts to write */
} ash_store;

/* How a store is spread over processes. It is one allocation, which the store frees. */
typedef struct ash_peers {
    uint64_t serial;     /* the same in each of them */
    ashlar_box own;      /* this one's piece */
    ashlar_box pieces[]; /* what each owns, by rank */
} ash_peers;

/* A copy of some cells for a device that lacks them, kept until the store is next written or
 * the room is needed. */
typedef struct ash_replica {
    ash_kept kept; /* a store */
    ash_view view;
    ashlar_box box; /* of the view; it may wrap */
} ash_replica;

typedef struct ash_farewell {
    SLIST_ENTRY(ash_farewell) link;
    void (*callback)(void *user);
    void *user;
} ash_farewell;

/* Cells of a store. */
typedef struct ash_part {
    ash_store *store;
    ash_view view;
} ash_part;

struct ashlar_array {
    ash_owned owned;
    ash_part part;
    uint64_t serial; /* which no other handle ever has; 0 for one that is no user's */
};

/* Cells of one shard: the view's base is the shard's `stored` box, from its origin. */
typedef struct ash_place {
    ash_store *store;
    ash_shard *shard;
    ash_view view;
} ash_place;

/* Makes a store with no handle, also from within a job. Release it through its resource. */
ashlar_status ash_store_create(ashlar_context *context, const ashlar_array_params *params,
                               ash_store **store);

/* The same for a store that is used with no lock held, which compaction therefore leaves alone. */
ashlar_status ash_store_create_immovable(ashlar_context *context, const ashlar_array_params *params,
                                         ash_store **store);

/* A store with only the cells of `owned`, and room for those of `room`, which may wrap. */
ashlar_status ash_store_create_piece(ashlar_context *context, const ashlar_array_params *params,
                                     const ashlar_box *owned, const ashlar_box *room,
                                     ash_store **store);

/* Whether it is in a pool whose arrays stream when they are too large for their device. */
bool ash_store_may_stream(const ash_store *store);

/* Whether kernels get its cells in tiles. They do not use the host's memory in place past their
 * device's budget, also where that has been lowered since. */
bool ash_store_streams(const ash_store *store);

/* Tells the pools that only work in progress keeps a store from being freed. */
void ash_store_leave(ash_store *store);

/* Steps from NULL through a store's shards and then through some of its ghosts, to NULL. */
static inline ash_shard *ash_next_holder(const ash_store *store, ash_shard *shard,
                                         ash_shard *ghosts)
{
    if (shard && shard->ghost)
        return shard->next_ghost;
    shard = shard ? shard + 1 : store->shards;
    return shard < store->shards + store->shard_count ? shard : ghosts;
}

/* Gives a shard whose device and boxes are set its layout and blocks. `wrap` may be NULL. */
ashlar_status ash_shard_allocate(ash_store *store, ash_shard *shard, const ash_wrap *wrap);

/* Waits for a store's commands, before the caller takes its buffers, which then never move. */
ashlar_status ash_store_export(ash_store *store);

/* To be called by whatever writes owned cells: halos, copies and replicas are stale. */
void ash_store_written(ash_store *store);

/* Makes a new handle. */
ashlar_status ash_array_from_part(const ash_part *part, ashlar_array **made);

static inline ash_part ash_part_whole(ash_store *store)
{
    return (ash_part){store, ash_view_whole(&store->shape)};
}

/* The box of a part that this process holds: all of it, unless its store has peers. */
ashlar_box ash_part_held(const ash_part *part);

/* Refuses a part that other processes hold some of. Every call that one process makes alone, and
 * that could give a wrong answer without them, must ask. */
ashlar_status ash_part_check_held(const ash_part *part);

/* The storage index of a cell of a view of a shard. */
static inline uint64_t ash_view_index(const ash_view *view, const ash_shard *shard,
                                      const int64_t *cell)
{
    int64_t stored[ASHLAR_MAX_RANK];
    ash_view_map(view, cell, stored);
    return ashlar_layout_index(shard->layout, stored);
}

static inline uint64_t ash_place_index(const ash_place *place, const int64_t *cell)
{
    return ash_view_index(&place->view, place->shard, cell);
}

/* The same cells, by the shard's storage coordinates. */
ash_place ash_part_place(const ash_part *part, ash_shard *shard);

/* Finds the part's cells that a shard owns, as a box of the part and as a place; false if none. */
bool ash_part_owned(const ash_part *part, ash_shard *shard, ashlar_box *box, ash_place *place);

#endif
