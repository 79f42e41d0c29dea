/* How long a pool waits. A driver does not tell what a queued command is waiting for. */
#include "lib/pool/patience.h"

#include "lib/device/clock.h"
#include "lib/schedule/queue.h"

#define FENCE_S 1.0
#define SHARED_LANE_S 10.0

bool ash_worth_awaiting_fence(double since_s)
{
    return ash_now_s() < since_s + FENCE_S;
}

bool ash_worth_awaiting_commands(ashlar_context *context, const ash_history *history,
                                 double since_s)
{
    if (ash_worth_awaiting_fence(since_s) || !ash_queues_are_shared(context))
        return true;
    for (int i = 0; i < ASH_HISTORY_MARKS; i++)
        if (ash_mark_is_running(history->marks[i]))
            return true;
    return ash_now_s() < since_s + SHARED_LANE_S && !ash_queues_may_await_signal(context);
}
