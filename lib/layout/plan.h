/* Asking a layout for its plan, and checking the answer. */
#ifndef ASH_LAYOUT_PLAN_H
#define ASH_LAYOUT_PLAN_H

#include <ashlar/layout.h>

/* `state` is what the table has parsed. It checks what takes no walk over cells. */
ashlar_status ash_plan_make(const ashlar_layout_table *table, void *state,
                            const ashlar_layout_params *params, ashlar_layout_plan *plan);

static inline bool ash_plan_has_halo(const ashlar_layout_plan *plan)
{
    for (int axis = 0; axis < plan->shape.rank; axis++)
        if (plan->halo[axis])
            return true;
    return false;
}

#endif
