/* `devices`: a compute-bound stencil on two one-core sub-devices, against one. */
#include "tools/bench/smoothing.h"

#define STEPS 4
#define ROUNDS 10

/* Each step sends one plane each way, down from one device and up to the other. */
static ashlar_status check(void *user)
{
    smoothing *work = user;
    ashlar_device_stats before = {sizeof before}, after = {sizeof after};
    BENCH_TRY(ashlar_device_get_stats(work->rig->context, 0, &before));
    BENCH_TRY(smoothing_run(work));
    BENCH_TRY(ashlar_device_get_stats(work->rig->context, 0, &after));
    const int64_t *extent = work->params.shape.extent;
    uint64_t halo_bytes = (uint64_t)(extent[1] * extent[2]) * sizeof(float) * STEPS;
    if (after.uploaded_bytes - before.uploaded_bytes > halo_bytes ||
        after.downloaded_bytes - before.downloaded_bytes > halo_bytes)
        return COMMAND_FAIL(ASHLAR_ERROR_STATE, "more than the halos moved");
    return smoothing_check(user);
}

static ashlar_status compare(bench *rig)
{
    int64_t edge = rig->small ? rig->edge : rig->edge * 3 / 8;
    smoothing one = {rig, {.shape = {3, {edge, edge, edge}}}, STEPS, ROUNDS};
    smoothing two = one;
    two.params.split = ASHLAR_PARAMS(ashlar_split, .device_count = 2, .halo = 1);
    BENCH_TRY(smoothing_start(&one));
    BENCH_TRY(smoothing_start(&two));
    const bench_side ours = {"ashlar", smoothing_run, &two, 1};
    const bench_side baseline = {"one device", smoothing_run, &one, 1};
    return bench_compare(rig, "two devices", &ours, &baseline, check);
}

static ashlar_status run(bench *rig)
{
    return bench_on_two_cores(rig, compare);
}

const bench_case bench_devices = {"devices", "a stencil on two devices against one", run};
