/* The 27-point stencil of kernels.cl, on the host and through a launch. */
#ifndef ASHLAR_TESTS_LAUNCH_VOLUME_H
#define ASHLAR_TESTS_LAUNCH_VOLUME_H

#include "tests/launch/rig.h"

/* In place of a boundary mode: the kernel `stencils`, which has them all. */
#define EVERY_BOUNDARY (-1)

/* Runs steps between two new arrays of random cells, and compares the result with the host's.
 * `more` may be NULL. */
void volume_check_steps(ashlar_context *context, ashlar_array_params params, int boundary,
                        int steps, const ashlar_launch_params *more);

ashlar_status volume_step(ashlar_kernel *kernel, ashlar_array *src, ashlar_array *dst, int boundary,
                          const ashlar_launch_params *more);

#endif
