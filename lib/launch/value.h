/* Arguments that are no arrays. */
#ifndef ASH_LAUNCH_VALUE_H
#define ASH_LAUNCH_VALUE_H

#include "lib/launch/call.h"

/* The size of an element as an argument, where f16 has become float. */
size_t ash_argument_bytes(const ashlar_type *type);

/* Writes an element, or with NULL zeros, in that form. */
void ash_argument_write(const ashlar_type *type, const void *element, void *argument);

/* The room that ash_value_read() needs for an argument's data. */
size_t ash_value_max_bytes(const ashlar_arg *arg);

/* Checks and copies an argument. On success, release it. */
ashlar_status ash_value_read(const ashlar_arg *arg, void *room, ash_value *value);
void ash_value_release(ash_value *value);

/* Appends the call's argument for a parameter, if it has one that fits. */
ashlar_status ash_value_pass(const ash_call *call, const ash_parameter *parameter, ash_args *args);

#endif
