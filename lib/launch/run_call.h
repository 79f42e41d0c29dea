/* Running a call once. */
#ifndef ASH_LAUNCH_RUN_CALL_H
#define ASH_LAUNCH_RUN_CALL_H

#include "lib/launch/call.h"

/* What its job's `blocks` must be. */
bool ash_call_blocks(const ash_call *call);

/* One step, within a job that uses the call's stores. */
ashlar_status ash_call_run(ash_run *run, const ash_call *call);

/* Makes a handle to the first array that it writes. */
ashlar_status ash_call_result(const ash_call *call, ashlar_array **array);

#endif
