/* Remembering what tuning picked, across processes. */
#ifndef ASH_TUNE_CACHE_H
#define ASH_TUNE_CACHE_H

#include "lib/tune/tuning.h"

/* Stores the pick's layouts and traversals, for ashlar_tuned_layout() and its kin. */
void ash_cache_tuning(const ash_stage *stage, const ashlar_tuning *tuning);

#endif
