/* `stream` and `stream-pageable`: a stencil on volumes that are eight times the device's budget. */
#include "tools/bench/link.h"
#include "tools/bench/smoothing.h"

static const char slab_source[] = {
#include "tools/bench/stream.inc"
};

/* What the baselines work with, outside Ashlar. */
typedef struct by_hand {
    link_by_hand link;
    size_t plane_bytes;
    size_t slab_planes;
    cl_kernel kernel;
} by_hand;

static ashlar_status write_run_read(void *user)
{
    const by_hand *hand = user;
    const link_by_hand *link = &hand->link;
    cl_command_queue queue = link->queues[0];
    size_t bytes = link->slab_bytes;
    size_t global[] = {(size_t)link->rig->edge, (size_t)link->rig->edge, hand->slab_planes};
    cl_int code = clSetKernelArg(hand->kernel, 0, sizeof(cl_mem), &link->device[0]);
    code = code ? code : clSetKernelArg(hand->kernel, 1, sizeof(cl_mem), &link->device[1]);
    for (size_t at = 0; at < LINK_SLABS * bytes && !code; at += bytes) {
        code =
            clEnqueueWriteBuffer(queue, link->device[0], CL_TRUE, 0, bytes + 2 * hand->plane_bytes,
                                 link->host[0] + at, 0, NULL, NULL);
        code = code ? code
                    : clEnqueueNDRangeKernel(queue, hand->kernel, 3, NULL, global, NULL, 0, NULL,
                                             NULL);
        code = code ? code
                    : clEnqueueReadBuffer(queue, link->device[1], CL_TRUE, 0, bytes,
                                          link->host[1] + at, 0, NULL, NULL);
    }
    return bench_opencl(code, "a write, run or read");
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
    bench *rig = hand->link.rig;
    int64_t planes = 2 * rig->edge;
    uint64_t bytes = (uint64_t)planes * hand->plane_bytes;
    BENCH_TRY(ashlar_device_set_budget(rig->context, 0, bytes / (rig->small ? 2 : 8)));
    smoothing work = {rig, {.shape = {3, {planes, rig->edge, rig->edge}}}, .steps = 1};
    BENCH_TRY(ashlar_pool_create(
        rig->context, ASHLAR_PARAMS(ashlar_pool_params, .kind = "host", .pinned = pinned),
        &work.params.pool));
    BENCH_TRY(smoothing_start(&work));
    BENCH_TRY(link_open(&hand->link, pinned));
    BENCH_TRY(pinned ? ASHLAR_OK : bench_kernel(rig, slab_source, "slab", &hand->kernel));
    const bench_side ours = {"ashlar", smoothing_run, &work, (double)planes};
    const bench_side baseline = {pinned ? "the link, both ways" : "write, run, read",
                                 pinned ? link_both_ways : write_run_read,
                                 pinned ? (void *)&hand->link : hand,
                                 (double)(LINK_SLABS * hand->slab_planes)};
    return bench_compare(rig, command_size(bytes).text, &ours, &baseline, check);
}

static ashlar_status run(bench *rig, bool pinned)
{
    size_t plane_bytes = (size_t)(rig->edge * rig->edge) * sizeof(float);
    size_t planes = (size_t)rig->edge / 8 - 2;
    by_hand hand = {
        {rig, (planes + 2) * plane_bytes, planes * plane_bytes, {LINK_SLABS, LINK_SLABS}},
        plane_bytes,
        planes};
    ashlar_status status = compare(&hand, pinned);
    link_close(&hand.link);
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
