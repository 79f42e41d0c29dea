/* Moving cells between the host's memory and a place, of one shape and type. */
#ifndef ASH_MOVE_TRANSFER_H
#define ASH_MOVE_TRANSFER_H

#include "lib/move/host_region.h"

typedef enum ash_direction { ASH_UP, ASH_DOWN } ash_direction;

/* Returns when it is done with the region, also after a failure. Like all here, it takes a place
 * that has cells, and leaves ash_store_written() to the caller. */
ashlar_status ash_transfer(ash_run *run, ash_direction direction, const ash_place *place,
                           const ash_host_region *region);

/* The same for each shard's share of a part. */
ashlar_status ash_transfer_part(ash_run *run, ash_direction direction, const ash_part *part,
                                const ash_host_region *region);

/* Copies between any two places that share no cell. */
ashlar_status ash_copy_place(ash_run *run, const ash_place *to, const ash_place *from);

/* The lane for a store's transfers. The main one is where a caller's own commands are. */
static inline ash_lane ash_transfer_lane(const ash_store *store, ash_direction direction)
{
    return store->foreign ? ASH_LANE_MAIN : direction == ASH_UP ? ASH_LANE_UP : ASH_LANE_DOWN;
}

#endif
