/* Several kernels of a file in a row, and the arrays that pass between them. */
#ifndef ASHLAR_TOOLS_CHAIN_H
#define ASHLAR_TOOLS_CHAIN_H

#include "tools/arrays.h"

/* A kernel's result that goes on to the next in place of the first input. */
typedef struct chain_pipe {
    const file_array *written; /* what the kernel calls it; NULL if there is none */
    const file_array *between;
} chain_pipe;

/* All zeros is empty. */
typedef struct kernel_chain {
    int count;
    ashlar_kernel *kernels[ASHLAR_MAX_DEPTH];
    chain_pipe pipes[ASHLAR_MAX_DEPTH];
} kernel_chain;

/* Reads the kernels that `params.name` lists with commas, or with NULL the file's only one. */
ashlar_status chain_read(kernel_chain *chain, ashlar_context *context, ashlar_kernel_params params);

/* False if the kernel has none of that name. */
bool chain_find_parameter(ashlar_kernel *kernel, const char *name,
                          ashlar_parameter_info *parameter);

/* Adds the arrays that have no file to a set that is not yet described. */
ashlar_status chain_add_arrays(kernel_chain *chain, array_set *set);

/* Runs the kernels. Each takes the arguments that it names from `all`, which start with the set's
 * arrays. */
ashlar_status chain_launch(const kernel_chain *chain, const array_set *set,
                           const ashlar_launch_params *all);

void chain_release(kernel_chain *chain);

#endif
