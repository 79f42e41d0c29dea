/* `index` and `launch`: what the macros and a launch cost, against the same written by hand. */
#include "tools/bench/bench.h"

#include <string.h>

#define SMALL_EDGE 4

static const char by_hand_source[] = {
#include "tools/bench/index.inc"
};
static const char macros_source[] = {
#include "tools/bench/index_macros.inc"
};

typedef struct copying {
    bench *rig;
    int64_t edge;
    int launches;
    bool walks; /* whether Ashlar's side chooses its own range */
    size_t global[3];
    size_t local[3];
    ashlar_queue *queue; /* Ashlar's side has its own, as the other shares the context's */
    ashlar_kernel *kernel;
    cl_kernel by_hand;
    ashlar_array *arrays[2];
    cl_mem buffers[2];
} copying;

static ashlar_status run_ours(void *user)
{
    const copying *work = user;
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", work->arrays[0], .access = ASHLAR_READ),
                               ASHLAR_ARRAY_ARG("dst", work->arrays[1], .access = ASHLAR_WRITE)};
    ashlar_launch_params params = {sizeof params, args, 2, .dimensions = work->walks ? 0 : 3};
    memcpy(params.global, work->global, sizeof params.global);
    memcpy(params.local, work->local, sizeof params.local);
    for (int i = 0; i < work->launches; i++)
        BENCH_TRY(ashlar_launch(work->kernel, &params,
                                ASHLAR_PARAMS(ashlar_async, .queue = work->queue)));
    return ashlar_finish(work->rig->context, NULL);
}

static ashlar_status run_by_hand(void *user)
{
    const copying *work = user;
    cl_uint edge = (cl_uint)work->edge;
    for (int i = 0; i < work->launches; i++) {
        cl_int code = clSetKernelArg(work->by_hand, 0, sizeof(cl_mem), &work->buffers[0]);
        code = code ? code : clSetKernelArg(work->by_hand, 1, sizeof(cl_mem), &work->buffers[1]);
        code = code ? code : clSetKernelArg(work->by_hand, 2, sizeof edge, &edge);
        BENCH_TRY(bench_opencl(code, "clSetKernelArg"));
        BENCH_TRY(bench_opencl(clEnqueueNDRangeKernel(work->rig->queue, work->by_hand, 3, NULL,
                                                      work->global, work->local, 0, NULL, NULL),
                               "clEnqueueNDRangeKernel"));
    }
    return bench_opencl(clFinish(work->rig->queue), "clFinish");
}

/* Each side must make the copy by itself. */
static ashlar_status check(void *user)
{
    const copying *work = user;
    for (int side = 0; side < 2; side++) {
        BENCH_TRY(ashlar_fill(work->arrays[1], NULL, NULL));
        BENCH_TRY(side ? run_by_hand(user) : run_ours(user));
        BENCH_TRY(bench_check_array(work->rig, work->arrays[1]));
    }
    return ASHLAR_OK;
}

static ashlar_status compare(copying *work, const char *layout, const char *variant)
{
    bench *rig = work->rig;
    BENCH_TRY(ashlar_queue_create(rig->context, NULL, &work->queue));
    char name[32];
    snprintf(name, sizeof name, "%.*s_by_hand", (int)strcspn(layout, ":"), layout);
    BENCH_TRY(bench_kernel(rig, by_hand_source, name, &work->by_hand));
    BENCH_TRY(ashlar_kernel_create(rig->context,
                                   ASHLAR_PARAMS(ashlar_kernel_params, .source = macros_source,
                                                 .name = work->walks ? "walk" : "one_cell"),
                                   &work->kernel));
    for (int i = 0; i < 2; i++) {
        BENCH_TRY(bench_array(rig,
                              ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("f32"),
                                            .shape = {3, {work->edge, work->edge, work->edge}},
                                            .layout = layout),
                              &work->arrays[i]));
        BENCH_TRY(ashlar_array_get_cl(work->arrays[i], 0, 0, &work->buffers[i]));
    }
    for (int i = 0; i < 3; i++)
        work->global[i] = (size_t)work->edge;
    const bench_side ours = {"ashlar", run_ours, work, 1};
    const bench_side by_hand = {"by hand", run_by_hand, work, 1};
    BENCH_TRY(bench_compare(rig, variant, &ours, &by_hand, check));
    ashlar_array_release(work->arrays[0]);
    ashlar_array_release(work->arrays[1]);
    return ASHLAR_OK;
}

static ashlar_status run_index(bench *rig)
{
    static const char *const layouts[] = {"overlap:16,halo=1", "brick:8", "morton", "linear"};
    for (size_t i = 0; i < (rig->small ? 1 : COMMAND_COUNT(layouts)); i++) {
        copying work = {rig, rig->edge, 1, .local = {32, 4, 2}};
        bench_fit_group(rig, 3, work.local);
        if (bench_wanted(rig, layouts[i]))
            BENCH_TRY(compare(&work, layouts[i], layouts[i]));
    }
    return ASHLAR_OK;
}

static ashlar_status run_launch(bench *rig)
{
    copying work = {rig, SMALL_EDGE, rig->small ? 10 : 2000, true,
                    .local = {SMALL_EDGE, SMALL_EDGE, SMALL_EDGE}};
    bench_fit_group(rig, 3, work.local);
    return compare(&work, "linear", "two arrays of 64 cells");
}

const bench_case bench_index = {"index", "the macros against indexes written by hand", run_index};
const bench_case bench_launch = {"launch", "small launches against the bare driver", run_launch};
