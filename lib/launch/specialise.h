/* Kernels with some of their values compiled in. */
#ifndef ASH_LAUNCH_SPECIALISE_H
#define ASH_LAUNCH_SPECIALISE_H

#include "lib/launch/kernel.h"

/* Gives the kernel for a launch's `compiled` values, which lasts as long as `general` does. */
ashlar_status ash_user_kernel_specialise(ashlar_kernel *general, const ashlar_launch_params *params,
                                         ashlar_kernel **special);

#endif
