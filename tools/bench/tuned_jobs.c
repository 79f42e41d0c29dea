/* The workloads of the benchmarks that tune, with their results in plain C. */
#include "tools/bench/tuned.h"

#include <math.h>

#define MARGIN 0.125 /* between the samples and the volume's faces, as in the kernel */

const char tuned_source[] = {
#include "tools/bench/tuned.inc"
};

/* Across, down and forward, each as x, y, z. */
static const double views[TUNED_LAUNCHES][3][3] = {
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}},
    {{0.8, -0.6, 0}, {0.36, 0.48, -0.8}, {0.48, 0.64, 0.6}},
};

/* The picture's centre is a quarter of a cell off the volume's, so that every sample blends. */
cl_float16 tuned_camera(const tuned_job *job, size_t launch)
{
    const double(*view)[3] = views[launch];
    double half = (double)(job->edge - 1) / 2;
    cl_float16 camera = {0};
    for (int axis = 0; axis < 3; axis++) {
        for (int vector = 0; vector < 3; vector++)
            camera.s[4 * vector + axis] = (float)view[vector][axis];
        camera.s[12 + axis] = (float)(half + 0.25 - half * (view[0][axis] + view[1][axis]));
    }
    return camera;
}

static double volume_at(const tuned_job *job, int64_t z, int64_t y, int64_t x)
{
    const int64_t cell[] = {z, y, x};
    int64_t index = 0;
    for (int axis = 0; axis < 3; axis++)
        index = index * job->edge + (cell[axis] < 0           ? 0
                                     : cell[axis] < job->edge ? cell[axis]
                                                              : job->edge - 1);
    return bench_float((uint64_t)index);
}

static double trilinear(const tuned_job *job, const double *at)
{
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        int64_t cell[3];
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            cell[axis] = (int64_t)at[axis] + (corner >> axis & 1);
            weight *= 1 - fabs(at[axis] - (double)cell[axis]);
        }
        sum += weight * volume_at(job, cell[2], cell[1], cell[0]);
    }
    return sum;
}

/* NaN where a sample is so near a face that rounding decides whether it is taken. */
static double expected_ray(const tuned_job *job, size_t launch, const int64_t *pixel)
{
    cl_float16 camera = tuned_camera(job, launch);
    double sum = 0;
    for (int64_t i = -job->edge; i < job->edge; i++) {
        double at[3], depth = INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = camera.s[12 + axis] + (double)pixel[1] * camera.s[axis] +
                       (double)pixel[0] * camera.s[4 + axis] + (double)i * camera.s[8 + axis];
            depth = fmin(depth, fmin(at[axis], (double)job->edge - 1 - at[axis]) - MARGIN);
        }
        sum += fabs(depth) < TUNED_TOLERANCE ? NAN : depth > 0 ? trilinear(job, at) : 0;
    }
    return sum;
}

static double expected_stencil(const tuned_job *job, size_t launch, const int64_t *cell)
{
    (void)launch;
    int64_t z = cell[0], y = cell[1], x = cell[2];
    double around = 0;
    for (int step = -1; step <= 1; step += 2)
        around += volume_at(job, z + step, y, x) + volume_at(job, z, y + step, x) +
                  volume_at(job, z, y, x + step);
    return volume_at(job, z, y, x) + around / 8;
}

static double expected_transpose(const tuned_job *job, size_t launch, const int64_t *cell)
{
    (void)launch;
    return volume_at(job, cell[2], cell[1], cell[0]);
}

static ashlar_status make_job(tuned_job *job, const char *kernel)
{
    ashlar_array_params params = {
        sizeof params, ashlar_type_named("f32"), {3, {job->edge, job->edge, job->edge}}};
    BENCH_TRY(bench_array(job->rig, &params, &job->arrays[0]));
    params.shape.rank = job->casts_rays ? 2 : 3;
    for (size_t i = 1; i <= job->count; i++)
        BENCH_TRY(bench_array(job->rig, &params, &job->arrays[i]));
    return ashlar_kernel_create(
        job->rig->context,
        ASHLAR_PARAMS(ashlar_kernel_params, .source = tuned_source, .name = kernel), &job->kernel);
}

ashlar_status tuned_rays(bench *rig, int64_t edge, tuned_job *job)
{
    *job = (tuned_job){rig, edge, .count = TUNED_LAUNCHES, .expected = expected_ray,
                       .casts_rays = true};
    return make_job(job, "rays");
}

ashlar_status tuned_use_texture(tuned_job *job)
{
    job->texture = true;
    return ashlar_kernel_create(
        job->rig->context,
        ASHLAR_PARAMS(ashlar_kernel_params, .source = tuned_source, .name = "rays_sampled"),
        &job->kernel);
}

ashlar_status tuned_stencil(bench *rig, int64_t edge, tuned_job *job)
{
    static const ashlar_reach one = {.around = 1};
    *job = (tuned_job){rig, edge, .count = 1, .reach = &one, .expected = expected_stencil};
    return make_job(job, "stencil");
}

ashlar_status tuned_transpose(bench *rig, int64_t edge, tuned_job *job)
{
    static const ashlar_reach swapped = {.rank = 3, .axes = {{2}, {1}, {0}}};
    *job = (tuned_job){rig, edge, .count = 1, .reach = &swapped, .expected = expected_transpose};
    return make_job(job, "transpose");
}
