/* Running one kind of device's code on the other kind. */
#ifndef ASHLAR_TESTS_SUPPORT_QUIRKS_H
#define ASHLAR_TESTS_SUPPORT_QUIRKS_H

#include "lib/device/context.h"

/* Has the first device take the walks, moves and indexes of a CPU, or else those of a GPU. */
static inline void test_pose_as_cpu(ashlar_context *context, bool cpu)
{
    ash_quirks *quirks = &context->devices->quirks;
    quirks->loops_cells = quirks->moves_in_loops = cpu;
    quirks->transfers_on_cores = quirks->prefers_wide_indexes = cpu;
}

#endif
