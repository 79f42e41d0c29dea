/* Several steps in one kernel, on a device that has all of a call's arrays. */
#ifndef ASH_LAUNCH_LEVELS_H
#define ASH_LAUNCH_LEVELS_H

#include "lib/launch/call.h"

/* The passes that fit in some steps. A pass swaps the arrays once, whatever its depth, so those of
 * even depth come in pairs. */
static inline int64_t ash_levels_passes(int depth, int64_t steps)
{
    return depth % 2 ? steps / depth : steps / depth / 2 * 2;
}

/* The steps that one pass should take: 1 unless more give the same bytes, and are asked for or
 * expected to be faster. */
int ash_levels_depth(const ash_call *call);

/* Leaves the result of `depth` steps in the written binding, and waits for it. If the kernel turns
 * out to do what its text did not suggest, `taken` is false and that binding's cells are spoilt. */
ashlar_status ash_levels_launch(ash_run *run, const ash_call *call, int depth, bool *taken);

#endif
