/* `rays` and `rays-image`: ray casting in its slowest direction, in the layout that tuning picks.
 */
#include "tools/bench/tuned.h"

#include <math.h>
#include <stdlib.h>

#define GPU_SEARCH_S 15.0
#define CPU_SEARCH_S 60.0
#define TIMINGS 3
#define FILTER_TOLERANCE 0.01 /* hardware blends with weights of 8 bits */

static const size_t image_groups[][2] = {{8, 8}, {16, 8}, {16, 16}, {32, 4}, {8, 16}, {4, 32}};

/* One direction of a job, cast through its volume or through `image`. */
typedef struct caster {
    tuned_job job;
    size_t launch;
    cl_kernel image_kernel;
    const size_t *group;
} caster;

static ashlar_status cast_rays(void *user)
{
    caster *self = user;
    if (!self->image_kernel)
        return tuned_launch(&self->job, self->launch);
    cl_command_queue queue = self->job.rig->queue;
    cl_float16 camera = tuned_camera(&self->job, self->launch);
    const size_t global[] = {(size_t)self->job.edge, (size_t)self->job.edge};
    size_t group[] = {self->group[0], self->group[1]};
    bench_fit_group(self->job.rig, 2, group);
    cl_mem picture;
    BENCH_TRY(ashlar_array_get_cl(self->job.arrays[1 + self->launch], 0, 0, &picture));
    BENCH_TRY(bench_opencl(clSetKernelArg(self->image_kernel, 1, sizeof(cl_mem), &picture),
                           "clSetKernelArg"));
    BENCH_TRY(bench_opencl(clSetKernelArg(self->image_kernel, 2, sizeof camera, &camera),
                           "clSetKernelArg"));
    BENCH_TRY(bench_opencl(
        clEnqueueNDRangeKernel(queue, self->image_kernel, 2, NULL, global, group, 0, NULL, NULL),
        "clEnqueueNDRangeKernel"));
    return bench_opencl(clFinish(queue), "clFinish");
}

static ashlar_status check_rays(void *user)
{
    const caster *self = user;
    return tuned_check(&self->job, self->launch,
                       self->image_kernel || self->job.texture ? FILTER_TOLERANCE
                                                               : TUNED_TOLERANCE);
}

/* Gives a direction's time; with an image, in the best of its work-groups. */
static ashlar_status time_direction(caster *self, double *best_s)
{
    caster trying = *self;
    size_t groups = self->image_kernel && !self->job.rig->small ? COMMAND_COUNT(image_groups) : 1;
    *best_s = INFINITY;
    for (size_t i = 0; i < TIMINGS * groups; i++) {
        trying.group = image_groups[i % groups];
        double start_s = command_now_s();
        BENCH_TRY(cast_rays(&trying));
        double seconds = command_now_s() - start_s;
        if (seconds < *best_s) {
            *best_s = seconds;
            *self = trying;
        }
    }
    return check_rays(self);
}

static ashlar_status turn_to_slowest(caster *self)
{
    caster trying = *self;
    double worst_s = 0, seconds;
    for (trying.launch = 0; trying.launch < TUNED_LAUNCHES; trying.launch++) {
        BENCH_TRY(time_direction(&trying, &seconds));
        if (seconds > worst_s) {
            worst_s = seconds;
            *self = trying;
        }
    }
    return ASHLAR_OK;
}

static ashlar_status compare(const tuned_job *job, caster *baseline, const char *baseline_name)
{
    bench *rig = job->rig;
    caster ours = {0};
    /* An image is the same in every layout. */
    ashlar_tune_params search = {.fixed = job->arrays,
                                 .fixed_count = job->texture ? 1 + job->count : 0,
                                 .time_limit_s = rig->gpu ? GPU_SEARCH_S : CPU_SEARCH_S};
    BENCH_TRY(tuned_search(job, search, &ours.job));
    BENCH_TRY(turn_to_slowest(&ours));
    BENCH_TRY(turn_to_slowest(baseline));
    ashlar_array_info volume = {.struct_size = sizeof volume};
    BENCH_TRY(ashlar_array_describe(ours.job.arrays[0], &volume));
    char variant[128];
    snprintf(variant, sizeof variant, "worst direction, %s",
             job->texture ? "texture" : volume.layout);
    return bench_compare(rig, variant, &(bench_side){"tuned", cast_rays, &ours, 1},
                         &(bench_side){baseline_name, cast_rays, baseline, 1}, check_rays);
}

/* A CPU takes seconds to cast through a volume of the usual size, too long for a search. */
static ashlar_status make_job(bench *rig, tuned_job *job)
{
    return tuned_rays(rig, rig->gpu || rig->small ? rig->edge : rig->edge / 2, job);
}

static ashlar_status run_rays(bench *rig)
{
    tuned_job job;
    caster linear = {0};
    BENCH_TRY(make_job(rig, &job));
    BENCH_TRY(
        tuned_search(&job,
                     (ashlar_tune_params){.fixed = job.arrays,
                                          .fixed_count = 1 + job.count,
                                          .time_limit_s = rig->gpu ? GPU_SEARCH_S : CPU_SEARCH_S},
                     &linear.job));
    return compare(&job, &linear, "tuned linear");
}

static ashlar_status make_image(const tuned_job *job, cl_mem *image)
{
    size_t edge = (size_t)job->edge;
    float *cells = malloc(edge * edge * edge * sizeof *cells);
    if (!cells)
        return COMMAND_NO_MEMORY();
    cl_int code = CL_SUCCESS;
    ashlar_status status = ashlar_download(job->arrays[0], cells, NULL, NULL);
    if (status == ASHLAR_OK)
        *image =
            clCreateImage(job->rig->device.cl_context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                          &(cl_image_format){CL_R, CL_FLOAT},
                          &(cl_image_desc){CL_MEM_OBJECT_IMAGE3D, edge, edge, edge}, cells, &code);
    free(cells);
    return status == ASHLAR_OK ? bench_opencl(code, "clCreateImage") : status;
}

static ashlar_status run_rays_image(bench *rig)
{
    caster filtered = {0};
    cl_mem image = NULL;
    BENCH_TRY(make_job(rig, &filtered.job));
    BENCH_TRY(bench_kernel(rig, tuned_source, "rays_image", &filtered.image_kernel));
    BENCH_TRY(make_image(&filtered.job, &image));
    tuned_job job = filtered.job;
    ashlar_status status = bench_opencl(
        clSetKernelArg(filtered.image_kernel, 0, sizeof(cl_mem), &image), "clSetKernelArg");
    if (status == ASHLAR_OK)
        status = tuned_use_texture(&job);
    if (status == ASHLAR_OK)
        status = compare(&job, &filtered, "image3d_t");
    clReleaseMemObject(image);
    return status;
}

const bench_case bench_rays = {"rays", "trilinear ray casting: the tuned layout against linear",
                               run_rays};
const bench_case bench_rays_image = {
    "rays-image", "the same by a_SAMPLE on a texture, against a plain image3d_t", run_rays_image};
