/* Running all the steps of a call, several in a pass where that is faster. */
#include "lib/launch/steps.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/depth.h"
#include "lib/launch/pace.h"
#include "lib/launch/pass.h"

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

typedef struct stepper {
    ash_run *run;
    ash_step *step;
    ash_tally *tally;
    int64_t left;
    int64_t passes;
} stepper;

/* Follows a pass of `depth` steps, in which the arrays changed places `swaps` times. */
static ashlar_status advance(stepper *s, int depth, int swaps)
{
    for (int i = 0; i < swaps; i++)
        ash_step_swap(s->step);
    ash_step_count(s->step, depth);
    s->left -= depth;
    if (++s->passes % PASSES_A_WAIT == 0)
        ASH_TRY(ash_run_catch_up(s->run, COMMANDS_AHEAD));
    ash_tally_tell(s->tally, 1, 1);
    s->tally->done += s->tally->current;
    return s->left ? ash_check_interrupt(s->run->interruptible) : ASHLAR_OK;
}

/* Takes steps in passes over shards or tiles, for as long as that can be done. */
static ashlar_status run_passes(stepper *s, ash_pass_plan *plan)
{
    int deepest = 1;
    ASH_TRY(ash_depth_choose(s->step, plan, &deepest));
    for (int depth; (depth = (int)ASH_MIN(deepest, s->left)) > 1;) {
        bool ran = false;
        s->tally->current = ash_tally_weight(&s->step->call, depth);
        if (ash_pass_plan_make(plan, &s->step, &depth, 1))
            ASH_TRY(ash_pass_run(s->run, plan, &s->step, &ran));
        if (!ran)
            break;
        ASH_TRY(advance(s, depth, depth));
    }
    return ASHLAR_OK;
}

/* Takes steps one by one, or several in a kernel where one device has all the arrays. */
static ashlar_status run_launches(stepper *s)
{
    ash_pace pace = ash_pace_start(&s->step->call);
    while (s->left > 0) {
        int depth = ash_pace_next(&pace, s->left);
        bool taken = false;
        s->tally->current = ash_tally_weight(&s->step->call, depth);
        ASH_TRY(ash_pace_take(s->run, s->step, &pace, depth, &taken));
        if (taken)
            ASH_TRY(advance(s, depth, 1));
    }
    return ASHLAR_OK;
}

ashlar_status ash_steps_run(ash_run *run, ash_step *step, ash_pass_plan *plan, ash_tally *tally)
{
    stepper s = {run, step, tally, step->call.stepping.count};
    if (s.left > 1)
        ASH_TRY(run_passes(&s, plan));
    return run_launches(&s);
}
