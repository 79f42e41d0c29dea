/* Rims: cells that a tile has finished, but that other tiles have yet to load as they were.
 *
 * They wait in host memory until then. Tiles are visited in order, so a stream's count of visits
 * tells which have loaded. */
#ifndef ASH_SPREAD_RIMS_H
#define ASH_SPREAD_RIMS_H

#include "lib/spread/tiling.h"

#include <sys/queue.h>

/* As a count of visits: only once every stream has ended. */
#define ASH_RIMS_LAST UINT64_MAX

/* All zeros is empty. */
typedef SLIST_HEAD(ash_rims, ash_rim) ash_rims;

/* How a tile's cells of a binding divide. Each box lies within the one before, or is empty. */
typedef struct ash_rim_plan {
    ashlar_box core;  /* those that only later tiles of this stream load */
    ashlar_box inner; /* those that none does */
    uint64_t visits;  /* after which the rest of the core is free too */
} ash_rim_plan;

ash_rim_plan ash_rims_plan(const ash_tiling *tiling, const ash_task *task, const ash_share *share,
                           const ash_binding *binding, const ashlar_box *tile);

/* Downloads what `box` has outside `hole`, to be saved after so many visits. */
ashlar_status ash_rims_hold(ash_run *run, ash_rims *rims, const ash_binding *binding,
                            const ash_place *window, const ashlar_box *box, const ashlar_box *hole,
                            uint64_t visits);

/* Moves those that are due after so many visits from one list to another. */
void ash_rims_move(ash_rims *to, ash_rims *from, uint64_t visits);

/* Writes them to their arrays, and frees them, also after a failure. */
ashlar_status ash_rims_save(ash_run *run, ash_rims *rims);
void ash_rims_free(ash_rims *rims);

#endif
