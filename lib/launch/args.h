/* A launch's arguments, completed by what its kernel states and by what its text shows. */
#ifndef ASH_LAUNCH_ARGS_H
#define ASH_LAUNCH_ARGS_H

#include "lib/launch/kernel.h"

/* What a kernel states of one of its arrays. */
typedef struct ash_statement {
    ashlar_arg arg; /* with no name if nothing is stated; it owns its type and value */
    ashlar_reach reach;
} ash_statement;

/* Checks and copies what a kernel's parameters state. Free that also after a failure. */
ashlar_status ash_statements_read(ashlar_kernel *kernel, const ashlar_kernel_params *params);
void ash_statements_free(ashlar_kernel *kernel);

/* Reads one of a launch's arguments. To read the result in turn would change nothing. */
ashlar_status ash_arg_read(const ashlar_kernel *kernel, const ashlar_arg *args, size_t number,
                           ashlar_arg *arg);

/* The access that an argument with `infer` gets, if it gives none. */
ashlar_access ash_inferred_access(const ashlar_kernel *kernel, int slot);

/* The position of a source's array, or -1. */
int ash_find_array(const ash_source *source, const char *name);

#endif
