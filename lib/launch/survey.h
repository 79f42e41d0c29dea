/* One kernel of a dry run: the buffers in which it notes what its blocks of cells touch. */
#ifndef ASH_LAUNCH_SURVEY_H
#define ASH_LAUNCH_SURVEY_H

#include "lib/launch/variant.h"

/* Sets the extras of the bindings that are noted. Free them also after a failure. */
ashlar_status ash_survey_open(const ash_variant *variant, const ashlar_box *box,
                              ash_variant_extras *extras);

/* Waits for the kernel, and adds what it noted to the bindings' tables. */
ashlar_status ash_survey_collect(ash_run *run, const ash_variant *variant, const ashlar_box *box,
                                 const ash_variant_extras *extras);

void ash_survey_free(const ash_variant *variant, ash_variant_extras *extras);

#endif
