/* What the tests of launches share. */
#ifndef ASHLAR_TESTS_LAUNCH_RIG_H
#define ASHLAR_TESTS_LAUNCH_RIG_H

#include "tests/support/support.h"

/* Launches with these arguments and no other parameter. */
#define LAUNCH(kernel, ...) \
    rig_launch(kernel, (ashlar_arg[]){__VA_ARGS__}, COUNT(((ashlar_arg[]){__VA_ARGS__})), NULL)

#define READS(name, ...) ASHLAR_ARRAY_ARG(name, __VA_ARGS__, .access = ASHLAR_READ)
#define WRITES(name, ...) ASHLAR_ARRAY_ARG(name, __VA_ARGS__, .access = ASHLAR_WRITE)

/* `more` has the other parameters, or is NULL. */
ashlar_status rig_launch(ashlar_kernel *kernel, const ashlar_arg *args, size_t count,
                         const ashlar_launch_params *more);

/* One of the kernels of kernels.cl. */
ashlar_kernel *rig_kernel(ashlar_context *context, const char *name);

ashlar_kernel *rig_source(ashlar_context *context, const char *source);

/* A struct whose one field, `v`, is a number of 4 bytes. */
const ashlar_type *rig_wrapper(const char *name, const char *number);

size_t rig_cells(ashlar_shape shape);

/* An array of u32, unless `params` has a type, that holds `cells`, or with NULL zeros. */
ashlar_array *rig_array(ashlar_context *context, ashlar_array_params params, const void *cells);

/* Fails unless an array holds these bytes. */
void rig_expect(ashlar_array *array, const void *cells);

/* The cell that stands for a coordinate, by stepping towards it; -1 for the constant. */
int64_t rig_bound(int64_t c, int64_t extent, ashlar_boundary boundary);

ashlar_device_stats rig_stats(ashlar_context *context, int device);

#endif
