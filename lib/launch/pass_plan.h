/* Planning a pass: several launches as one task, whose pieces compute their halos too.
 *
 * Working back from the last launch, each is given the margin that those after it will read. The
 * task has a binding for each array, whose reach is the widest margin at which it is touched. */
#ifndef ASH_LAUNCH_PASS_PLAN_H
#define ASH_LAUNCH_PASS_PLAN_H

#include "lib/launch/stepping.h"

/* Cells around a piece, by the launch's axes. */
typedef struct ash_margin {
    int64_t below[ASHLAR_MAX_RANK];
    int64_t above[ASHLAR_MAX_RANK];
} ash_margin;

/* One launch of a pass. */
typedef struct ash_stage {
    int link;
    uint8_t arrays[ASHLAR_MAX_BINDINGS]; /* for each of the call's bindings, one of the task's */
    ash_margin margin;                   /* that it computes */
} ash_stage;

typedef struct ash_pass_plan {
    ash_task task; /* but for its visitor and its progress */
    ash_binding bindings[ASHLAR_MAX_BINDINGS];
    int stage_count;
    ash_stage stages[ASHLAR_MAX_DEPTH];
} ash_pass_plan;

/* Plans the next `counts[i]` steps of each link. False if it cannot show that the result would be
 * that of single launches. */
bool ash_pass_plan_make(ash_pass_plan *plan, ash_step *const *links, const int *counts,
                        int link_count);

#endif
