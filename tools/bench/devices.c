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

static ashlar_status run_on(const bench *rig, const cl_device_id *cores)
{
    cl_int code;
    cl_context context = clCreateContext(NULL, 2, cores, NULL, NULL, &code);
    BENCH_TRY(bench_opencl(code, "clCreateContext"));
    bench pair = *rig;
    ashlar_status status =
        ashlar_context_create(ASHLAR_PARAMS(ashlar_context_params, .cl_context = context,
                                            .cl_devices = cores, .cl_device_count = 2),
                              &pair.context);
    if (status == ASHLAR_OK)
        status = bench_release_context(pair.context, compare(&pair));
    clReleaseContext(context);
    return status;
}

static ashlar_status run(bench *rig)
{
    const cl_device_partition_property one_each[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1,
                                                     CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id cores[2];
    if (clCreateSubDevices(rig->device.cl_device, one_each, 2, cores, NULL) != CL_SUCCESS) {
        fprintf(stderr, "devices: left out, since %s cannot be divided\n", rig->device.name);
        return ASHLAR_OK;
    }
    ashlar_status status = run_on(rig, cores);
    clReleaseDevice(cores[0]);
    clReleaseDevice(cores[1]);
    return status;
}

const bench_case bench_devices = {"devices", "a stencil on two devices against one", run};
