/* The workloads of the benchmarks that tune, and running them as a search picked. */
#ifndef ASHLAR_TOOLS_BENCH_TUNED_H
#define ASHLAR_TOOLS_BENCH_TUNED_H

#include "tools/bench/bench.h"

#define TUNED_LAUNCHES 3

/* One to three launches of a kernel, each from the one volume to an output of its own. */
typedef struct tuned_job {
    bench *rig;
    int64_t edge;
    ashlar_kernel *kernel;
    size_t count;
    ashlar_array *arrays[1 + TUNED_LAUNCHES]; /* the volume, then the outputs */
    const ashlar_reach *reach;                /* into the volume */
    ashlar_traversal traversals[TUNED_LAUNCHES];
    /* A cell of a launch's output, by plain C. */
    double (*expected)(const struct tuned_job *job, size_t launch, const int64_t *cell);
    bool casts_rays; /* whether the kernel takes a camera */
    bool texture;    /* whether it may sample the volume in hardware */
} tuned_job;

/* Each makes its arrays in `linear`. Rays go along z, along x and obliquely. */
ashlar_status tuned_rays(bench *rig, int64_t edge, tuned_job *job);
ashlar_status tuned_stencil(bench *rig, int64_t edge, tuned_job *job);
ashlar_status tuned_transpose(bench *rig, int64_t edge, tuned_job *job);

/* Makes a job of rays take its samples by a_SAMPLE, from a texture. */
ashlar_status tuned_use_texture(tuned_job *job);

/* The camera of a launch of rays: across, down, forward and the first pixel's centre. */
cl_float16 tuned_camera(const tuned_job *job, size_t launch);

/* The kernels, for a program that has no macros. */
extern const char tuned_source[];

/* Searches with `params`, whose launches it sets, and makes a job of the pick. */
ashlar_status tuned_search(const tuned_job *job, ashlar_tune_params params, tuned_job *picked);

ashlar_status tuned_launch(const tuned_job *job, size_t launch);

/* Compares a sample of a launch's output with `expected`, within a share of its size. */
ashlar_status tuned_check(const tuned_job *job, size_t launch, double tolerance);

/* What rounding leaves between the device's floats and the host's doubles. */
#define TUNED_TOLERANCE 1e-3

#endif
