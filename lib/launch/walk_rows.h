/* The walk for CPUs: an item's tile, and which arrays are staged for it. */
#ifndef ASH_LAUNCH_WALK_ROWS_H
#define ASH_LAUNCH_WALK_ROWS_H

#include "lib/launch/walker.h"

ashlar_status ash_rows_choose(const ash_walker *walker, ash_walk *walk, ash_route *routes);
ashlar_status ash_rows_plan(const ash_walker *walker, const ash_walk *walk,
                            const ash_kernel *kernel, ash_walk_launch *launch);

#endif
