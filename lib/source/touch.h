/* Where a kernel touches its arrays, as far as its text shows. */
#ifndef ASH_SOURCE_TOUCH_H
#define ASH_SOURCE_TOUCH_H

#include "lib/source/definitions.h"

/* Sets `keeps_to_own`, `has_loops`, and each array's `uses_near` and `strays`. */
void ash_find_touches(const ash_definitions *definitions, ash_source *source);

#endif
