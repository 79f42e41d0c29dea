/* Running a call whose reaches are still to be found, by a callback or by a dry run. */
#ifndef ASH_LAUNCH_FIND_REACH_H
#define ASH_LAUNCH_FIND_REACH_H

#include "lib/launch/call.h"

/* Whether a call is cut, and has such a reach or else writes to check for collisions. */
bool ash_reach_is_to_find(const ash_call *call);

/* Spreads copies of the call that have those reaches. */
ashlar_status ash_reach_find_and_launch(ash_run *run, const ash_call *call);

#endif
