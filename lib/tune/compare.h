/* Comparing a candidate's output with the baseline's, on the device. */
#ifndef ASH_TUNE_COMPARE_H
#define ASH_TUNE_COMPARE_H

#include "lib/tune/subject.h"

/* Fails, and names a cell, unless a subject's copy agrees with its reference. */
ashlar_status ash_compare(ash_subject *subject, float tolerance);

#endif
