/* Dispatching: from the pieces of a launch to the kernels that it enqueues. */
#ifndef ASH_LAUNCH_DISPATCH_H
#define ASH_LAUNCH_DISPATCH_H

#include "lib/launch/call.h"

/* One run of a call. Its address stands for that run in faults.h. */
typedef struct ash_launch {
    const ash_call *call;
    const ash_memo_key *key;
} ash_launch;

/* Enqueues the kernels of one piece. */
ashlar_status ash_dispatch_piece(ash_run *run, const ash_launch *launch, const ash_piece *piece);

/* Spreads a call and dispatches its pieces. With a key, one that is a single kernel is memoised. */
ashlar_status ash_dispatch_call(ash_run *run, const ash_call *call, const ash_memo_key *key);

#endif
