/* Steps of a seven-point stencil between two volumes, and their check on the host. */
#ifndef ASHLAR_TOOLS_BENCH_SMOOTHING_H
#define ASHLAR_TOOLS_BENCH_SMOOTHING_H

#include "tools/bench/bench.h"

typedef struct smoothing {
    bench *rig;
    ashlar_array_params params; /* of both volumes, which hold f32 */
    int steps;                  /* 1 to 10 */
    int rounds;                 /* of extra arithmetic in each cell */
    ashlar_kernel *kernel;
    ashlar_array *arrays[2];
} smoothing;

/* Makes the kernel and the volumes, in place of any earlier ones. */
ashlar_status smoothing_start(smoothing *self);
void smoothing_stop(smoothing *self);

/* A side's `run`, and its `check`, which starts afresh if the steps have changed the input. */
ashlar_status smoothing_run(void *user);
ashlar_status smoothing_check(void *user);

/* The bytes that a run must read plus those that it writes. */
double smoothing_bytes(const smoothing *self);

#endif
