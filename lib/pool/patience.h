/* How long a pool waits for what may depend on a signal from the very thread that waits. */
#ifndef ASH_POOL_PATIENCE_H
#define ASH_POOL_PATIENCE_H

#include "lib/device/context.h"
#include "lib/pool/history.h"

/* Whether a wait that began at `since_s` should go on for a fence. */
bool ash_worth_awaiting_fence(double since_s);

/* The same for a block's commands, which in a lane of the user's may lie behind a user event. */
bool ash_worth_awaiting_commands(ashlar_context *context, const ash_history *history,
                                 double since_s);

#endif
