/* A kernel's text run as plain OpenCL. Its data is made and compared on the device. */
#include "tools/bench/plain.h"

#include <stdlib.h>
#include <string.h>

#define GROUP_ITEMS 256
#define EXCHANGE_GROUP_ITEMS 64

static const char plain_macros[] = {
#include "tools/bench/plain.inc"
};

static const char data_source[] = {
#include "tools/bench/plain_data.inc"
};

/* Items along the third dimension, which takes all axes but the last two. */
static size_t planes(const plain_job *job)
{
    size_t count = 1;
    for (int axis = 2; axis < job->rank; axis++)
        count *= (size_t)job->edge;
    return count;
}

static size_t scalars(const plain_job *job)
{
    return planes(job) * (size_t)job->edge * (size_t)job->edge * (size_t)job->items;
}

static size_t round_up(size_t count, size_t multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

/* A GPU's work-groups are this wide. A CPU's driver picks its own. */
static size_t group_width(const plain *self)
{
    return !self->rig->gpu ? 1 : self->job.edge < GROUP_ITEMS ? 64 : 128;
}

double plain_bytes(const plain *self)
{
    return (double)(scalars(&self->job) * self->job.scalar_bytes) * (self->job.inputs + 1);
}

static ashlar_status set_arg(cl_kernel kernel, int index, size_t bytes, const void *value)
{
    return bench_opencl(clSetKernelArg(kernel, (cl_uint)index, bytes, value), "clSetKernelArg");
}

static ashlar_status launch(bench *rig, cl_kernel kernel, const size_t *global, size_t *local)
{
    if (local)
        bench_fit_group(rig, 3, local);
    BENCH_TRY(bench_opencl(
        clEnqueueNDRangeKernel(rig->queue, kernel, 3, NULL, global, local, 0, NULL, NULL),
        "clEnqueueNDRangeKernel"));
    return bench_opencl(clFinish(rig->queue), "clFinish");
}

static ashlar_status run_plain(void *user)
{
    const plain *self = user;
    size_t edge = (size_t)self->job.edge, width = group_width(self);
    if (!self->rig->gpu)
        return launch(self->rig, self->kernel, (size_t[]){edge, edge, planes(&self->job)}, NULL);
    size_t local[] = {width, GROUP_ITEMS / width, 1};
    const size_t global[] = {round_up(edge, local[0]), round_up(edge, local[1]),
                             planes(&self->job)};
    return launch(self->rig, self->kernel, global, local);
}

static ashlar_status build_job(plain *self)
{
    const plain_job *job = &self->job;
    size_t bytes = sizeof plain_macros + strlen(job->source) + 256;
    char *text = malloc(bytes);
    if (!text)
        return COMMAND_NO_MEMORY();
    snprintf(text, bytes,
             "#define WITH_%s\n#define SCALAR %s\n#define RANK %d\n#define EDGE %d\n"
             "#define RAGGED %d\n%s%s",
             job->kernel, job->scalar, job->rank, job->edge,
             (size_t)job->edge % group_width(self) != 0, plain_macros, job->source);
    ashlar_status status = bench_kernel(self->rig, text, job->kernel, &self->kernel);
    free(text);
    BENCH_TRY(status);
    for (int i = 0; i <= job->inputs; i++)
        BENCH_TRY(set_arg(self->kernel, i, sizeof(cl_mem), &self->buffers[i]));
    return job->radius ? set_arg(self->kernel, job->inputs + 1, sizeof(int), &job->radius)
                       : ASHLAR_OK;
}

static ashlar_status make_buffer(plain *self, size_t bytes, cl_mem *buffer)
{
    cl_int code;
    *buffer = clCreateBuffer(self->rig->device.cl_context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    return bench_opencl(code, "clCreateBuffer");
}

static ashlar_status make_data(plain *self)
{
    const plain_job *job = &self->job;
    const cl_ulong count = scalars(job);
    BENCH_TRY(make_buffer(self, sizeof(cl_uint), &self->wrong));
    for (int i = 0; i <= job->inputs; i++)
        BENCH_TRY(make_buffer(self, count * job->scalar_bytes, &self->buffers[i]));

    char text[sizeof data_source + 128];
    snprintf(text, sizeof text, "#define WITH_scramble\n#define SCALAR %s\n%s", job->scalar,
             data_source);
    cl_kernel scramble;
    BENCH_TRY(bench_kernel(self->rig, text, "scramble", &scramble));
    for (int i = 0; i < job->inputs; i++) {
        BENCH_TRY(set_arg(scramble, 0, sizeof(cl_mem), &self->buffers[i]));
        BENCH_TRY(set_arg(scramble, 1, sizeof count, &count));
        BENCH_TRY(set_arg(scramble, 2, sizeof count, &(cl_ulong){(cl_ulong)i}));
        BENCH_TRY(launch(self->rig, scramble, (size_t[]){round_up(count, GROUP_ITEMS), 1, 1},
                         (size_t[]){GROUP_ITEMS, 1, 1}));
    }
    char options[64];
    snprintf(options, sizeof options, "-DSCALAR=%s -DRANK=%d -DITEMS=%d", job->scalar, job->rank,
             job->items);
    return ashlar_kernel_create(self->rig->context,
                                ASHLAR_PARAMS(ashlar_kernel_params, .source = data_source,
                                              .name = "exchange", .options = options),
                                &self->exchange);
}

void plain_clear(plain *self)
{
    for (int i = 0; i <= PLAIN_MOST_INPUTS; i++)
        if (self->buffers[i])
            clReleaseMemObject(self->buffers[i]);
    if (self->wrong)
        clReleaseMemObject(self->wrong);
    if (self->exchange)
        ashlar_kernel_release(self->exchange);
    *self = (plain){self->rig};
}

static bool same_data(const plain_job *a, const plain_job *b)
{
    return a->rank == b->rank && a->edge == b->edge && a->items == b->items &&
           a->inputs == b->inputs && !strcmp(a->scalar, b->scalar);
}

ashlar_status plain_measure(plain *self, const plain_job *job)
{
    bool keep_data = same_data(&self->job, job);
    if (keep_data && self->job.radius == job->radius && !strcmp(self->job.kernel, job->kernel))
        return ASHLAR_OK;
    if (!keep_data)
        plain_clear(self);
    self->job = *job;
    if (!keep_data)
        BENCH_TRY(make_data(self));
    BENCH_TRY(build_job(self));
    const bench_side side = {"plain", run_plain, self, plain_bytes(self)};
    return bench_share_of_copy(self->rig, &side, &self->ratio);
}

static ashlar_status exchange(plain *self, ashlar_array *array, cl_mem data, int store)
{
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("a", array),
        {.struct_size = sizeof *args, .name = "data", .cl_buffer = data},
        ASHLAR_VALUE_ARG("store", "i32", &store),
        {.struct_size = sizeof *args, .name = "wrong", .cl_buffer = self->wrong}};
    size_t edge = (size_t)self->job.edge;
    const ashlar_launch_params params = {
        .struct_size = sizeof params,
        .args = args,
        .arg_count = COMMAND_COUNT(args),
        .dimensions = 3,
        .global = {round_up(edge, EXCHANGE_GROUP_ITEMS), edge, planes(&self->job)},
        .local = {EXCHANGE_GROUP_ITEMS, 1, 1}};
    return ashlar_launch(self->exchange, &params, NULL);
}

ashlar_status plain_give_input(plain *self, int input, ashlar_array *array)
{
    return exchange(self, array, self->buffers[input], true);
}

ashlar_status plain_check(plain *self, ashlar_array *array)
{
    cl_command_queue queue = self->rig->queue;
    cl_uint count = 0;
    BENCH_TRY(bench_opencl(
        clEnqueueWriteBuffer(queue, self->wrong, CL_TRUE, 0, sizeof count, &count, 0, NULL, NULL),
        "clEnqueueWriteBuffer"));
    BENCH_TRY(exchange(self, array, self->buffers[self->job.inputs], false));
    BENCH_TRY(bench_opencl(
        clEnqueueReadBuffer(queue, self->wrong, CL_TRUE, 0, sizeof count, &count, 0, NULL, NULL),
        "clEnqueueReadBuffer"));
    if (count)
        return COMMAND_FAIL(ASHLAR_ERROR_STATE, "%u of %zu values differ from the plain kernel's",
                            count, scalars(&self->job));
    return ASHLAR_OK;
}
