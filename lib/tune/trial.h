/* Measuring one candidate: climbing to its best traversals, checking its output, and timing it. */
#ifndef ASH_TUNE_TRIAL_H
#define ASH_TUNE_TRIAL_H

#include "lib/tune/tuning.h"

typedef struct ash_trial {
    ash_effort effort;
    double deadline_s;           /* for the climb; the start is always tried */
    const ash_candidate *leader; /* whose traversals are worth a try */
} ash_trial;

/* Goes on from where any earlier trial of the candidate stopped, and adds to its samples. */
ashlar_status ash_trial_run(ash_stage *stage, ash_candidate *candidate, const ash_trial *trial);

#endif
