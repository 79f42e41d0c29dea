/* The walk for GPUs: the box of cells that an item takes, and its routes to them. */
#ifndef ASH_LAUNCH_WALK_ITEMS_H
#define ASH_LAUNCH_WALK_ITEMS_H

#include "lib/launch/walker.h"

ashlar_status ash_items_choose(const ash_walker *walker, ash_walk *walk, ash_route *routes);

#endif
