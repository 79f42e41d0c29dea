/* Choosing how many launches a pass takes, where arrays are streamed or split. */
#ifndef ASH_LAUNCH_DEPTH_H
#define ASH_LAUNCH_DEPTH_H

#include "lib/launch/pass_plan.h"

/* Gives 1 for single steps. All ranks get the same. `plan` is room to work in. */
ashlar_status ash_depth_choose(ash_step *step, ash_pass_plan *plan, int *depth);

/* Whether a chain is better run as this pass than link by link. */
bool ash_depth_suits_chain(const ash_pass_plan *plan);

#endif
