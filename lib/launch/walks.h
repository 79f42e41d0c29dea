/* The table of walks, and the one place that asks which of them suits a device. */
#ifndef ASH_LAUNCH_WALKS_H
#define ASH_LAUNCH_WALKS_H

#include "lib/launch/walker.h"

const ash_walk_table *ash_walk_for(const ash_device *device);

/* Refuses a traversal that no device could take. */
ashlar_status ash_traversal_check(const ashlar_traversal *traversal, int rank);

/* Makes the walk, and a route for each array. With no driver, the walk is ASH_WALK_NONE. */
ashlar_status ash_walk_choose(const ash_walker *walker, ash_walk *walk, ash_route *routes);

/* The cells of a box that one launch of a walk can take, which may be none. */
ashlar_box ash_walk_core(const ash_walk *walk, const ashlar_box *box);

#endif
