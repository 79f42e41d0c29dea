/* Cutting a share into tiles whose windows fit a device. */
#ifndef ASH_SPREAD_TILING_H
#define ASH_SPREAD_TILING_H

#include "lib/spread/share.h"

/* One uploads, one computes and one downloads; the fourth keeps both directions busy. */
#define ASH_TILE_THREADS 4

typedef struct ash_tiling {
    int64_t edge[ASHLAR_MAX_RANK];
    uint64_t tiles;
    int threads;   /* each has windows of its own, and takes one tile at a time */
    double excess; /* about how many times its data the tiles move; 0 if there was no choice */
} ash_tiling;

/* Whether any array's cells must travel to the device, as a transient one's never do. */
bool ash_task_streams(const ash_task *task);

/* What a device has for windows. */
uint64_t ash_tiling_room(ash_device *device);

/* Chooses the tiles that move the least within `available_bytes`. Where none fit, it refuses with
 * what to change. */
ashlar_status ash_tiling_fit(const ash_task *task, const ash_share *share, uint64_t available_bytes,
                             ash_tiling *tiling);

/* What they move, in bytes at full speed. */
double ash_tiling_effort(const ash_tiling *tiling, const ash_task *task, const ash_share *share);

/* Whether all tiles read the same cells of a binding, so that one window serves them. */
bool ash_tiling_shares(const ash_tiling *tiling, const ash_share *share,
                       const ash_binding *binding);

/* The cells of a binding that a box of a share needs; none if the box has none. */
ashlar_box ash_tile_need(const ash_task *task, const ash_binding *binding, const ashlar_box *box);

/* A box whose extents hold what any one tile needs of a binding. */
ashlar_box ash_tiling_window(const ash_tiling *tiling, const ash_task *task, const ash_share *share,
                             const ash_binding *binding);

ashlar_box ash_tiling_tile(const ash_tiling *tiling, const ash_task *task, const ash_share *share,
                           uint64_t number);

/* Refuses to cut a task along an axis if that could change its result. */
ashlar_status ash_task_check_cut(const ash_task *task, int axis);

#endif
