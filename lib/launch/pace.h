/* How many of a call's steps each kernel takes, where its arrays stay in place. */
#ifndef ASH_LAUNCH_PACE_H
#define ASH_LAUNCH_PACE_H

#include "lib/launch/stepping.h"

typedef struct ash_pace {
    int deepest;
    bool unpaired; /* the arrays have changed places once too seldom */
    bool judged;   /* the depth is Ashlar's choice, and so is subject to the verdict */
    ash_verdict verdict;
} ash_pace;

ash_pace ash_pace_start(const ash_call *call);

/* The steps that the next kernel should take, of those that are left. */
int ash_pace_next(const ash_pace *pace, int64_t left);

/* Takes those steps, after which the arrays must change places once. If `taken` is false it has
 * taken none, and has slowed the pace. */
ashlar_status ash_pace_take(ash_run *run, ash_step *step, ash_pace *pace, int depth, bool *taken);

#endif
