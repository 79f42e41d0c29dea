/* What the layer's two extensions for sharing memory have in common. */
#ifndef ASHLAR_TESTS_STRICT_SHARING_H
#define ASHLAR_TESTS_STRICT_SHARING_H

#include "tests/strict/layer.h"

/* Acquires or releases one buffer by `enqueue`, which also runs if the command is to fail. */
cl_int turn_over(command *c, cl_uint count, const cl_mem *buffers, bool acquires,
                 cl_int (*enqueue)(command *c, cl_mem buffer));

void install_gl(cl_icd_dispatch *table);

#endif
