/* Whether a value has its parameter's type, as the compiler understands that type. */
#ifndef ASH_LAUNCH_VALUE_TYPE_H
#define ASH_LAUNCH_VALUE_TYPE_H

#include "lib/launch/call.h"

/* Has the compiler tell what the kernel's typedefs, enums and structs stand for, if a value of the
 * call goes to one. That builds the request's text once more, the first time. Call it after each
 * ash_kernel_get() of a user's kernel. */
ashlar_status ash_value_types_learn(const ash_call *call, const ash_kernel_request *request,
                                    ash_kernel *kernel);

/* Refuses a value of another type than its parameter's. */
ashlar_status ash_value_type_check(const ash_call *call, const ash_parameter *parameter,
                                   const ash_value *value);

#endif
