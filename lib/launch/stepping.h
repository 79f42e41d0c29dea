/* Stepping: reading how a call repeats, and following it from step to step. */
#ifndef ASH_LAUNCH_STEPPING_H
#define ASH_LAUNCH_STEPPING_H

#include "lib/launch/call.h"

/* Sets `call->stepping`, once the arguments have been read. */
ashlar_status ash_stepping_read(const ashlar_launch_params *params, ash_call *call);

/* Gives each binding's part to the binding that has it after a step. */
void ash_stepping_swap(const ash_stepping *stepping, int binding_count, ash_part *parts);

/* A copy of a call that can change. It borrows all that the call has retained. */
typedef struct ash_step {
    ash_call call;
    ash_binding bindings[ASHLAR_MAX_BINDINGS];
    uint64_t counter; /* the bytes of that value */
    ash_value values[];
} ash_step;

/* NULL if memory ran out. Release it with free(). */
ash_step *ash_step_create(const ash_call *call);

/* Makes the arrays change places once. */
void ash_step_swap(ash_step *step);

/* Adds to the counter, if there is one. */
void ash_step_count(ash_step *step, int64_t steps);

#endif
