/* The ways in which a launch comes to be cut into pieces, and kernels that are read from files. */
#ifndef ASHLAR_TESTS_LAUNCH_WAYS_H
#define ASHLAR_TESTS_LAUNCH_WAYS_H

#include "tests/launch/rig.h"

typedef enum way { WHOLE, SPLIT, STREAMED, SEGMENTED, WAYS } way;

/* A context in which arrays of about `array_bytes` are cut that way: in two, if they are split. */
ashlar_context *way_context(way how, size_t array_bytes);

/* As rig_array(), with the split or the pool that the way needs. */
ashlar_array *way_array(ashlar_context *context, way how, ashlar_array_params params,
                        const void *cells);

/* Has every device take a CPU's walk, or a GPU's. */
void way_loop_cells(ashlar_context *context, bool loops);

/* A kernel of a file under tests/ in the source tree, which `srcdir` names. */
ashlar_kernel *way_kernel(ashlar_context *context, const char *file, const char *name,
                          const char *options);

/* The number of the first line of such a file that has these words. */
int way_line(const char *file, const char *words);

#endif
