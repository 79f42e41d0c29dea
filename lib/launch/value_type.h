/* Whether a value has its parameter's type, as the compiler understands that type. */
#ifndef ASH_LAUNCH_VALUE_TYPE_H
#define ASH_LAUNCH_VALUE_TYPE_H

#include "lib/launch/call.h"

/* Has the compiler tell what the kernel's typedefs, enums and structs stand for, if a value of the
 * call goes to one. That builds the request's text once more, the first time. Call it after each
 * ash_kernel_get() of a user's kernel. */
ashlar_status ash_value_types_learn(const ash_call *call, const ash_kernel_request *request,
                                    ash_kernel *kernel);

/* The type that stands for another in kernels' parameters: f32 for f16, u8 for bool. */
const ashlar_type *ash_type_as_parameter(const ashlar_type *type);

/* The built-in type that a value must become for a parameter, or NULL if there is none. */
const ashlar_type *ash_number_type(const ash_parameter *parameter, const ash_value *value);

/* Refuses a value of another type than its parameter's. */
ashlar_status ash_value_type_check(const ash_call *call, const ash_parameter *parameter,
                                   const ash_value *value);

#endif
