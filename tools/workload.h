/* Kernels with their arguments, as `run` and `tune` take them from a command line. */
#ifndef ASHLAR_TOOLS_WORKLOAD_H
#define ASHLAR_TOOLS_WORKLOAD_H

#include "tools/chain.h"

typedef struct workload {
    array_set set;
    const char *path, *kernel_name, *compiler_options;
    value_list values;
    per_array boundary, reach, combine;
    ashlar_shape global, local;
    int64_t steps;
    const char *counter;
    bool untuned; /* whether `auto` is linear, whatever tuning found */

    kernel_chain chain;
    ashlar_kernel *kernel;                                     /* the chain's first */
    ashlar_arg args[ASHLAR_MAX_BINDINGS + VALUE_LIST_MAX + 1]; /* the set's arrays, then values */
    ashlar_reach reaches[ASHLAR_MAX_BINDINGS];
    char *tuned[ASHLAR_MAX_BINDINGS]; /* the specs that stand for `auto` */
    ashlar_launch_params launch;      /* one step */
} workload;

/* Parses a command line into a zeroed workload; `more` holds the subcommand's own options. */
ashlar_status workload_parse(workload *work, int argc, char **argv, const char *about,
                             const option_row *more);

/* Makes the context, the kernels and the arrays, and completes `launch`. A single kernel is
 * compiled and its arguments are checked before the inputs, which may be large, are read. */
ashlar_status workload_load(workload *work);

bool workload_is_chain(const workload *work);

/* Makes the first input and the first output change places, as between steps. */
void workload_swap(workload *work);

void workload_release(workload *work);

#endif
