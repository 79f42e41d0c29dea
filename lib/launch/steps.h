/* Running all the steps of a call, several in a pass where that is faster. */
#ifndef ASH_LAUNCH_STEPS_H
#define ASH_LAUNCH_STEPS_H

#include "lib/launch/pass_plan.h"

/* Turns the progress of each pass into that of a whole job, counted in cells and steps. */
typedef struct ash_tally {
    void (*progress)(void *user, uint64_t done, uint64_t total); /* may be NULL */
    void *user;
    uint64_t total;
    uint64_t done;    /* before the pass that is running */
    uint64_t current; /* that pass's */
} ash_tally;

/* What a tally counts for some steps of a call. */
uint64_t ash_tally_weight(const ash_call *call, int64_t steps);

/* As a task's `progress`, with a tally as its `user`. */
void ash_tally_tell(void *tally, uint64_t done, uint64_t total);

/* `step` is the call's first, and is changed. `plan` is room to work in. */
ashlar_status ash_steps_run(ash_run *run, ash_step *step, ash_pass_plan *plan, ash_tally *tally);

#endif
