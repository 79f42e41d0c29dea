/* Checking a launch's parameters, and copying them into a call. */
#ifndef ASH_LAUNCH_READ_CALL_H
#define ASH_LAUNCH_READ_CALL_H

#include "lib/launch/call.h"

/* Sets all but the job's functions and the task's visitor. */
ashlar_status ash_call_create(ashlar_kernel *kernel, const ashlar_launch_params *params,
                              ash_remote *remote, ash_call **made);
void ash_call_free(ash_call *call);

/* The reach that the kernel's text suggests. False unless it is a constant one on every axis; any
 * other axis is whole. */
bool ash_hinted_reach(const ash_source *source, const ash_task *task, int slot,
                      ashlar_reach *reach);

#endif
