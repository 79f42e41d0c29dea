/* A launch's arguments, completed by what its kernel states and by what its text shows. */
#ifndef ASH_LAUNCH_ARGS_H
#define ASH_LAUNCH_ARGS_H

#include "lib/launch/kernel.h"

/* Reads one of a launch's arguments. To read the result in turn would change nothing. */
ashlar_status ash_arg_read(const ashlar_kernel *kernel, const ashlar_arg *args, size_t number,
                           ashlar_arg *arg);

#endif
