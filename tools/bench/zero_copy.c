/* A small kernel, a map and an unmap of a large array in the "shared" pool. */
#include "tools/bench/bench.h"

#define WORDS 256

static const char baseline_source[] = {
#include "tools/bench/alloc.inc"
};

static const char source[] = {
#include "tools/bench/zero_copy.inc"
};

typedef struct cycling {
    bench *rig;
    size_t bytes;
    ashlar_array *array;
    ashlar_kernel *kernel;
    cl_mem buffer;
    cl_kernel baseline_kernel;
    int cycles;
    int baseline_cycles;
    cl_uint value;
    int stale; /* maps that did not show what the kernel wrote */
} cycling;

static ashlar_status run_ours(void *user)
{
    cycling *c = user;
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("words", c->array),
                               ASHLAR_VALUE_ARG("value", "u32", &c->value)};
    const ashlar_launch_params launch = {sizeof launch, args, COMMAND_COUNT(args), .dimensions = 1,
                                         .global = {WORDS}};
    const ashlar_async async = {sizeof async};
    for (int i = 0; i < c->cycles; i++) {
        void *words = NULL;
        c->value++;
        BENCH_TRY(ashlar_launch(c->kernel, &launch, &async));
        BENCH_TRY(ashlar_map(c->array, ASHLAR_UPDATE, NULL));
        BENCH_TRY(ashlar_mapped_pointer(c->array, &words, NULL));
        c->stale += ((const cl_uint *)words)[WORDS - 1] != c->value;
        BENCH_TRY(ashlar_unmap(c->array, NULL));
    }
    return ASHLAR_OK;
}

static ashlar_status run_baseline(void *user)
{
    cycling *c = user;
    cl_command_queue queue = c->rig->queue;
    cl_kernel kernel = c->baseline_kernel;
    const size_t items = WORDS;
    for (int i = 0; i < c->baseline_cycles; i++) {
        c->value++;
        BENCH_TRY(
            bench_opencl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &c->buffer), "clSetKernelArg"));
        BENCH_TRY(
            bench_opencl(clSetKernelArg(kernel, 1, sizeof c->value, &c->value), "clSetKernelArg"));
        BENCH_TRY(bench_opencl(
            clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL),
            "clEnqueueNDRangeKernel"));
        cl_int code = CL_SUCCESS;
        cl_uint *words = clEnqueueMapBuffer(queue, c->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                            0, c->bytes, 0, NULL, NULL, &code);
        BENCH_TRY(bench_opencl(code, "clEnqueueMapBuffer"));
        c->stale += words[WORDS - 1] != c->value;
        BENCH_TRY(bench_opencl(clEnqueueUnmapMemObject(queue, c->buffer, words, 0, NULL, NULL),
                               "clEnqueueUnmapMemObject"));
        BENCH_TRY(bench_opencl(clFinish(queue), "clFinish"));
    }
    return ASHLAR_OK;
}

static ashlar_status check(void *user)
{
    const cycling *c = user;
    if (c->stale)
        return COMMAND_FAIL(ASHLAR_ERROR_STATE, "%d maps missed the kernel's writes", c->stale);
    return ASHLAR_OK;
}

static ashlar_status run(bench *rig)
{
    cycling c = {.rig = rig, .bytes = (size_t)1 << (rig->small ? 16 : 30)};
    while (c.bytes > rig->device.max_alloc_bytes)
        c.bytes /= 2;
    c.cycles = rig->small ? 2 : 300;
    c.baseline_cycles = rig->device.unified ? c.cycles : 2;
    ashlar_pool *pool = NULL;
    BENCH_TRY(ashlar_pool_named(rig->context, "shared", &pool));
    BENCH_TRY(ashlar_array_create(
        rig->context,
        ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u32"),
                      .shape = {1, {(int64_t)(c.bytes / sizeof(cl_uint))}}, .pool = pool),
        &c.array));
    BENCH_TRY(ashlar_kernel_create(
        rig->context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source), &c.kernel));
    BENCH_TRY(bench_kernel(rig, baseline_source, "stamp", &c.baseline_kernel));
    cl_int code = CL_SUCCESS;
    c.buffer = clCreateBuffer(rig->device.cl_context, CL_MEM_ALLOC_HOST_PTR, c.bytes, NULL, &code);
    BENCH_TRY(bench_opencl(code, "clCreateBuffer"));
    char variant[32];
    snprintf(variant, sizeof variant, "shared, %g MiB", (double)c.bytes / (1 << 20));
    ashlar_status status =
        bench_compare(rig, variant, &(bench_side){"ashlar", run_ours, &c, c.cycles},
                      &(bench_side){"ALLOC_HOST_PTR", run_baseline, &c, c.baseline_cycles}, check);
    clReleaseMemObject(c.buffer);
    return status;
}

const bench_case bench_zero_copy = {
    "zero-copy", "a small kernel, map and unmap of shared memory, against ALLOC_HOST_PTR", run};
