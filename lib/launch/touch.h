/* Where a kernel touches its arrays, as far as its text shows. */
#ifndef ASH_LAUNCH_TOUCH_H
#define ASH_LAUNCH_TOUCH_H

#include "lib/launch/units.h"

/* Sets `keeps_to_own`, `has_loops`, and each array's `uses_near` and `strays`. */
void ash_find_touches(const ash_units *units, ash_source *source);

#endif
