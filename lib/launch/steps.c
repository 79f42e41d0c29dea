/* Running all the steps of a call, several in a pass where that is faster. */
#include "lib/launch/steps.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/levels.h"
#include "lib/launch/run_call.h"
#include "lib/move/copy.h"

/* Enough commands in flight to keep a device busy, and few enough to stop soon when asked to. */
#define COMMANDS_AHEAD 32
#define PASSES_A_WAIT 16
/* The weights of a whole chain add up within 64 bits. */
#define MAX_WEIGHT (UINT64_MAX / (2 * ASHLAR_MAX_DEPTH))

uint64_t ash_tally_weight(const ash_call *call, int64_t steps)
{
    uint64_t cells = ash_cell_count(call->task.rank, call->task.box.extent);
    uint64_t most = MAX_WEIGHT / (uint64_t)call->stepping.count;
    return ASH_MIN(ASH_MAX(cells, 1), most) * (uint64_t)steps;
}

void ash_tally_tell(void *tally, uint64_t done, uint64_t total)
{
    const ash_tally *own = tally;
    uint64_t part = done < total ? (uint64_t)((double)own->current * (double)done / (double)total)
                                 : own->current;
    if (own->progress && own->total)
        own->progress(own->user, own->done + ASH_MIN(part, own->current), own->total);
}

/* A pass on one device swaps the arrays once, whatever its depth, so those of even depth come in
 * pairs. */
static int next_on_device(int depth, int64_t left, bool unpaired)
{
    return unpaired || left >= (depth % 2 ? depth : 2 * depth) ? depth : 1;
}

/* Stands in for the swap that the second pass of a pair would have made. */
static ashlar_status move_over(ash_run *run, ash_step *step)
{
    int slot = 0;
    while (step->bindings[slot].access == ASHLAR_READ)
        slot++;
    const ash_part *to = &step->bindings[slot].part;
    ash_store_written(to->store);
    ASH_TRY(ash_copy(run, to, &step->bindings[step->call.stepping.partner[slot]].part));
    ash_step_swap(step);
    return ASHLAR_OK;
}

ashlar_status ash_steps_run(ash_run *run, ash_step *step, ash_tally *tally)
{
    ash_call *call = &step->call;
    call->task.progress = ash_tally_tell;
    call->task.progress_user = tally;
    int deepest = ash_levels_depth(call);
    bool unpaired = false;
    for (int64_t left = call->stepping.count, passes = 1; left > 0; passes++) {
        int depth = next_on_device(deepest, left, unpaired);
        bool taken = true;
        tally->current = ash_tally_weight(call, depth);
        ASH_TRY(depth > 1 ? ash_levels_launch(run, call, depth, &taken) : ash_call_run(run, call));
        if (!taken) {
            ASH_TRY(unpaired ? move_over(run, step) : ASHLAR_OK);
            deepest = 1;
            continue;
        }
        unpaired ^= depth % 2 == 0;
        ash_step_swap(step);
        ash_step_count(step, depth);
        left -= depth;
        if (passes % PASSES_A_WAIT == 0)
            ASH_TRY(ash_run_catch_up(run, COMMANDS_AHEAD));
        ash_tally_tell(tally, 1, 1);
        tally->done += tally->current;
    }
    return ASHLAR_OK;
}
