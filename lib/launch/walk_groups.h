/* The walk for GPUs: shaping its work-groups for one box. */
#ifndef ASH_LAUNCH_WALK_GROUPS_H
#define ASH_LAUNCH_WALK_GROUPS_H

#include "lib/launch/walker.h"

ashlar_status ash_items_plan(const ash_walker *walker, const ash_walk *walk,
                             const ash_kernel *kernel, ash_walk_launch *launch);

#endif
