/* `stream` and `stream-pageable`: a stencil on volumes that are eight times the device's budget. */
#include "tools/bench/smoothing.h"

#include <stdlib.h>
#include <string.h>

#define SLABS 4 /* in a run of a baseline, whose rate is what counts */

static const char slab_source[] = {
#include "tools/bench/stream.inc"
};

/* What the baselines work with, outside Ashlar. Index 0 goes up and index 1 comes down. */
typedef struct by_hand {
    bench *rig;
    size_t plane_bytes;
    size_t slab_planes;
    cl_kernel kernel;
    cl_command_queue queues[2];
    cl_mem device[2];
    cl_mem pinned[2];
    char *host[2];
} by_hand;

static ashlar_status both_ways(void *user)
{
    const by_hand *hand = user;
    size_t bytes = hand->slab_planes * hand->plane_bytes;
    cl_int code = CL_SUCCESS;
    for (int i = 0; i < SLABS && !code; i++) {
        code = clEnqueueWriteBuffer(hand->queues[0], hand->device[0], CL_FALSE, 0, bytes,
                                    hand->host[0], 0, NULL, NULL);
        code = code ? code
                    : clEnqueueReadBuffer(hand->queues[1], hand->device[1], CL_FALSE, 0, bytes,
                                          hand->host[1], 0, NULL, NULL);
    }
    for (int i = 0; i < 4; i++) {
        cl_int ended = i < 2 ? clFlush(hand->queues[i]) : clFinish(hand->queues[i - 2]);
        code = code ? code : ended;
    }
    return bench_opencl(code, "a transfer");
}

static ashlar_status write_run_read(void *user)
{
    const by_hand *hand = user;
    cl_command_queue queue = hand->queues[0];
    size_t bytes = hand->slab_planes * hand->plane_bytes;
    size_t global[] = {(size_t)hand->rig->edge, (size_t)hand->rig->edge, hand->slab_planes};
    cl_int code = clSetKernelArg(hand->kernel, 0, sizeof(cl_mem), &hand->device[0]);
    code = code ? code : clSetKernelArg(hand->kernel, 1, sizeof(cl_mem), &hand->device[1]);
    for (size_t at = 0; at < SLABS * bytes && !code; at += bytes) {
        code =
            clEnqueueWriteBuffer(queue, hand->device[0], CL_TRUE, 0, bytes + 2 * hand->plane_bytes,
                                 hand->host[0] + at, 0, NULL, NULL);
        code = code ? code
                    : clEnqueueNDRangeKernel(queue, hand->kernel, 3, NULL, global, NULL, 0, NULL,
                                             NULL);
        code = code ? code
                    : clEnqueueReadBuffer(queue, hand->device[1], CL_TRUE, 0, bytes,
                                          hand->host[1] + at, 0, NULL, NULL);
    }
    return bench_opencl(code, "a write, run or read");
}

static ashlar_status equip(by_hand *hand, int i, bool pinned)
{
    cl_context context = hand->rig->device.cl_context;
    size_t bytes = (hand->slab_planes + 2) * hand->plane_bytes;
    cl_int code;
    hand->queues[i] = clCreateCommandQueue(context, hand->rig->device.cl_device, 0, &code);
    BENCH_TRY(bench_opencl(code, "clCreateCommandQueue"));
    hand->device[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    BENCH_TRY(bench_opencl(code, "clCreateBuffer"));
    if (pinned) {
        hand->pinned[i] = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
        BENCH_TRY(bench_opencl(code, "clCreateBuffer"));
        hand->host[i] =
            clEnqueueMapBuffer(hand->queues[i], hand->pinned[i], CL_TRUE,
                               CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
        BENCH_TRY(bench_opencl(code, "clEnqueueMapBuffer"));
    } else if (!(hand->host[i] = malloc(bytes *= SLABS))) {
        return COMMAND_NO_MEMORY();
    }
    for (size_t cell = 0; cell < bytes / sizeof(float); cell++)
        memcpy(hand->host[i] + cell * sizeof(float), &(float){bench_float(cell)}, sizeof(float));
    return ASHLAR_OK;
}

static void unequip(const by_hand *hand, int i)
{
    if (!hand->pinned[i])
        free(hand->host[i]);
    else if (hand->host[i])
        clEnqueueUnmapMemObject(hand->queues[i], hand->pinned[i], hand->host[i], 0, NULL, NULL);
    if (hand->queues[i]) {
        clFinish(hand->queues[i]);
        clReleaseCommandQueue(hand->queues[i]);
    }
    if (hand->pinned[i])
        clReleaseMemObject(hand->pinned[i]);
    if (hand->device[i])
        clReleaseMemObject(hand->device[i]);
}

static ashlar_status check(void *user)
{
    const smoothing *work = user;
    ashlar_device_stats stats = {sizeof stats};
    BENCH_TRY(ashlar_device_get_stats(work->rig->context, 0, &stats));
    if (stats.peak_bytes > stats.budget_bytes)
        return COMMAND_FAIL(ASHLAR_ERROR_STATE, "%s were used, which passes the budget",
                            command_size(stats.peak_bytes).text);
    return smoothing_check(user);
}

static ashlar_status compare(by_hand *hand, bool pinned)
{
    bench *rig = hand->rig;
    int64_t planes = 2 * rig->edge;
    uint64_t bytes = (uint64_t)planes * hand->plane_bytes;
    BENCH_TRY(ashlar_device_set_budget(rig->context, 0, bytes / (rig->small ? 2 : 8)));
    smoothing work = {rig, {.shape = {3, {planes, rig->edge, rig->edge}}}, .steps = 1};
    BENCH_TRY(ashlar_pool_create(
        rig->context, ASHLAR_PARAMS(ashlar_pool_params, .kind = "host", .pinned = pinned),
        &work.params.pool));
    BENCH_TRY(smoothing_start(&work));
    BENCH_TRY(equip(hand, 0, pinned));
    BENCH_TRY(equip(hand, 1, pinned));
    BENCH_TRY(pinned ? ASHLAR_OK : bench_kernel(rig, slab_source, "slab", &hand->kernel));
    const bench_side ours = {"ashlar", smoothing_run, &work, (double)planes};
    const bench_side baseline = {pinned ? "the link, both ways" : "write, run, read",
                                 pinned ? both_ways : write_run_read, hand,
                                 (double)(SLABS * hand->slab_planes)};
    return bench_compare(rig, command_size(bytes).text, &ours, &baseline, check);
}

static ashlar_status run(bench *rig, bool pinned)
{
    by_hand hand = {rig, (size_t)(rig->edge * rig->edge) * sizeof(float),
                    (size_t)rig->edge / 8 - 2};
    ashlar_status status = compare(&hand, pinned);
    unequip(&hand, 0);
    unequip(&hand, 1);
    return status;
}

static ashlar_status run_pinned(bench *rig)
{
    return run(rig, true);
}

static ashlar_status run_pageable(bench *rig)
{
    return run(rig, false);
}

const bench_case bench_stream = {"stream", "a stencil streamed from pinned memory", run_pinned};
const bench_case bench_stream_pageable = {"stream-pageable", "the same from ordinary memory",
                                          run_pageable};
