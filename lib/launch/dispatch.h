/* Dispatching: from one piece of a launch to the kernels that it enqueues. */
#ifndef ASH_LAUNCH_DISPATCH_H
#define ASH_LAUNCH_DISPATCH_H

#include "lib/launch/call.h"

/* One run of a call. */
typedef struct ash_launch {
    const ash_call *call;
    const ash_memo_key *key;
} ash_launch;

/* A task's `visit` and `confirm`, for an ash_launch. */
ashlar_status ash_dispatch(ash_run *run, const ash_piece *piece, void *launch);
ashlar_status ash_dispatch_confirm(ash_run *run, ash_device *device, void *launch);

#endif
