/* Dispatching: from the pieces of a launch to the kernels that it enqueues. */
#ifndef ASH_LAUNCH_DISPATCH_H
#define ASH_LAUNCH_DISPATCH_H

#include "lib/launch/call.h"

/* Spreads a call and dispatches its pieces. With a key, one that is a single kernel is memoised. */
ashlar_status ash_dispatch_call(ash_run *run, const ash_call *call, const ash_memo_key *key);

#endif
