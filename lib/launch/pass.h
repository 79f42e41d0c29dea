/* Running a pass: each piece takes all its stages, on boxes that shrink to its own cells. */
#ifndef ASH_LAUNCH_PASS_H
#define ASH_LAUNCH_PASS_H

#include "lib/launch/pass_plan.h"

/* `links` are those that were planned, and the first has the progress. If there is no room for the
 * margins, it writes nothing, and leaves `*ran` false. */
ashlar_status ash_pass_run(ash_run *run, const ash_pass_plan *plan, ash_step *const *links,
                           bool *ran);

#endif
