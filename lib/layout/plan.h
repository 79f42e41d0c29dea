/* Asking a layout for its plan, and checking the answer. */
#ifndef ASH_LAYOUT_PLAN_H
#define ASH_LAYOUT_PLAN_H

#include "lib/layout/layout.h"

/* Fills in the plan of a layout whose state is parsed. It checks what takes no walk over cells. */
ashlar_status ash_layout_plan(ashlar_layout *layout, const ashlar_layout_params *params);

#endif
