/* The fault sweep's scenes of launches that specialise, guard and merge. */
#ifndef ASHLAR_TESTS_FAULTS_LAUNCH_SCENES_H
#define ASHLAR_TESTS_FAULTS_LAUNCH_SCENES_H

#include "tests/faults/scenes.h"

ashlar_status compiled_value(stage *s);
ashlar_status short_forms(stage *s);
ashlar_status caught_access(stage *s);
ashlar_status loans(stage *s);
ashlar_status merged_halos(stage *s);
ashlar_status merged_windows(stage *s);
ashlar_status split_steps(stage *s);
ashlar_status streamed_steps(stage *s);
ashlar_status chains(stage *s);

#endif
