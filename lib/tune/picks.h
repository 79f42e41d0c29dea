/* Remembering what tuning picked, across processes. */
#ifndef ASH_TUNE_PICKS_H
#define ASH_TUNE_PICKS_H

#include "lib/tune/tuning.h"

/* Stores the pick's layouts and traversals, for ashlar_tuned_layout() and its kin. */
void ash_picks_save(const ash_stage *stage, const ashlar_tuning *tuning);

#endif
