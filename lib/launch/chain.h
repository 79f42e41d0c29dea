/* A chain: one job for several calls in a row, each with all its steps. */
#ifndef ASH_LAUNCH_CHAIN_H
#define ASH_LAUNCH_CHAIN_H

#include "lib/launch/call.h"

/* Takes over the calls, also on failure. Without `transients`, it refuses such arrays. */
ashlar_status ash_chain_submit(ash_call *const *links, int count, bool transients,
                               const ashlar_async *async);

#endif
