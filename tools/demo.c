/* The program behind `./bootstrap demo`: smooths a volume in each layout, and compares the
 * results with a plain C loop's. */
#include "tools/element.h"

#include <ashlar/formats.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDS 5

static const float k = 0.1F;
static const char *const layouts[] = {"linear",  "linear:order=F", "morton",
                                      "brick:4", "brick:8",        "overlap:16,halo=1"};

typedef struct demo {
    ashlar_context *context;
    ashlar_kernel *kernel;
    ashlar_array *volume;
    ashlar_array_info info;
    ashlar_type_info type;
    size_t cells;
    char *input, *first_result, *result; /* row-major, on the host */
} demo;

/* The reference: smooth.cl for one cell, with the borders clamped. */
static double smooth_cell(const demo *job, size_t i)
{
    const int64_t *extent = job->info.shape.extent;
    const size_t stride[] = {(size_t)(extent[1] * extent[2]), (size_t)extent[2], 1};
    float centre = (float)element_component(&job->type, job->input, i), around = 0;
    for (int axis = 0; axis < 3; axis++) {
        int64_t at = (int64_t)(i / stride[axis]) % extent[axis];
        around += (float)element_component(&job->type, job->input, at > 0 ? i - stride[axis] : i);
        around += (float)element_component(&job->type, job->input,
                                           at + 1 < extent[axis] ? i + stride[axis] : i);
    }
    float value = centre + k * (around - 6 * centre);
    return job->type.kind == ASHLAR_KIND_FLOAT ? value : rintf(value);
}

static size_t count_wrong_cells(const demo *job)
{
    bool is_half = job->type.kind == ASHLAR_KIND_FLOAT && job->type.size_bytes == 2;
    size_t wrong = 0;
    for (size_t i = 0; i < job->cells; i++) {
        double got = element_component(&job->type, job->result, i), expected = smooth_cell(job, i);
        double rounding = is_half ? fmax(0x1p-11 * fabs(expected), 0x1p-25) : 0;
        wrong += !(got == expected || fabs(got - expected) <= rounding ||
                   (isnan(got) && isnan(expected)));
    }
    return wrong;
}

/* The best of several rounds, so the one that compiles does not count. */
static ashlar_status time_smoothing(const demo *job, ashlar_array *src, ashlar_array *dst,
                                    double *best_s)
{
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("src", src, .access = ASHLAR_READ, .reach = ASHLAR_AROUND(1)),
        ASHLAR_ARRAY_ARG("dst", dst, .access = ASHLAR_WRITE, .reach = ASHLAR_AROUND(0)),
        ASHLAR_VALUE_ARG("k", "f32", &k)};
    const ashlar_launch_params launch = {sizeof launch, args, COMMAND_COUNT(args)};
    *best_s = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start_s = command_now_s();
        COMMAND_TRY(ashlar_launch(job->kernel, &launch, NULL));
        *best_s = fmin(*best_s, command_now_s() - start_s);
    }
    return ASHLAR_OK;
}

/* After a failure, the context's release frees the arrays. */
static ashlar_status try_layout(demo *job, const char *layout)
{
    const ashlar_array_params params = {sizeof params, job->info.type, job->info.shape, layout};
    ashlar_array_info info = {.struct_size = sizeof info};
    ashlar_array *src, *dst;
    double time_s;
    COMMAND_TRY(ashlar_array_create(job->context, &params, &src));
    COMMAND_TRY(ashlar_array_create(job->context, &params, &dst));
    COMMAND_TRY(ashlar_array_describe(src, &info));
    COMMAND_TRY(ashlar_copy(src, job->volume, NULL));
    COMMAND_TRY(time_smoothing(job, src, dst, &time_s));
    COMMAND_TRY(ashlar_download(dst, job->result, NULL, NULL));
    ashlar_array_release(src);
    ashlar_array_release(dst);

    size_t bytes = job->cells * job->type.size_bytes;
    bool same = layout != layouts[0] && !memcmp(job->result, job->first_result, bytes);
    size_t wrong = same ? 0 : count_wrong_cells(job);
    printf("%-20s %9.3f ms %11s   %zu of %zu\n", layout, 1e3 * time_s,
           command_size(info.storage_bytes).text, job->cells - wrong, job->cells);
    fflush(stdout);
    if (wrong || (layout != layouts[0] && !same))
        return COMMAND_FAIL(ASHLAR_ERROR_STATE, "the result in %s differs from %s", layout,
                            wrong ? "the reference" : "the first");
    memcpy(job->first_result, job->result, bytes);
    return ASHLAR_OK;
}

static ashlar_status load_volume(demo *job, const char *path)
{
    ashlar_dataset *file;
    COMMAND_TRY(ashlar_dataset_open(path, NULL, &file));
    ashlar_status status = ashlar_dataset_load(
        file, job->context, ASHLAR_PARAMS(ashlar_array_params, .name = "volume"), &job->volume);
    ashlar_dataset_release(file);
    COMMAND_TRY(status);
    COMMAND_TRY(ashlar_array_describe(job->volume, &job->info));
    COMMAND_TRY(ashlar_type_describe(job->info.type, &job->type));
    const int64_t *extent = job->info.shape.extent;
    job->cells = job->info.shape.rank == 3 ? (size_t)(extent[0] * extent[1] * extent[2]) : 0;
    if (!job->cells || job->type.components != 1)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE,
                            "%s holds %s of %s; the demo needs three axes of scalars", path,
                            command_shape(&job->info.shape).text, job->type.name);
    size_t bytes = job->cells * job->type.size_bytes;
    job->input = calloc(3, bytes);
    if (!job->input)
        return COMMAND_NO_MEMORY();
    job->first_result = job->input + bytes;
    job->result = job->first_result + bytes;
    return ashlar_download(job->volume, job->input, NULL, NULL);
}

static ashlar_status run_demo(demo *job, int argc, char **argv)
{
    if (argc != 3)
        return COMMAND_WRONG("usage: %s smooth.cl VOLUME", argv[0]);
    ashlar_device_info device = {.struct_size = sizeof device};
    COMMAND_TRY(ashlar_context_create(NULL, &job->context));
    COMMAND_TRY(ashlar_device_describe(job->context, 0, &device));
    COMMAND_TRY(ashlar_kernel_create(
        job->context, ASHLAR_PARAMS(ashlar_kernel_params, .path = argv[1]), &job->kernel));
    COMMAND_TRY(load_volume(job, argv[2]));
    printf("Smoothing %s, %s of %s, on %s\n\n", argv[2], command_shape(&job->info.shape).text,
           job->type.name, device.name);
    printf("%-20s %12s %11s   %s\n", "layout", "time", "an array", "cells that agree with plain C");
    for (size_t i = 0; i < COMMAND_COUNT(layouts); i++)
        COMMAND_TRY(try_layout(job, layouts[i]));
    puts("\nEvery layout gave the same bytes.");
    return ASHLAR_OK;
}

int main(int argc, char **argv)
{
    demo job = {.info.struct_size = sizeof job.info, .type.struct_size = sizeof job.type};
    int exit_status = command_report(run_demo(&job, argc, argv));
    ashlar_context_release(job.context);
    free(job.input);
    return exit_status;
}
