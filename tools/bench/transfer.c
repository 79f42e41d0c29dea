/* The cases `upload` and `download`: ordinary host memory to and from three layouts. */
#include "tools/bench/bench.h"

#include <stdlib.h>
#include <string.h>

typedef struct transfer {
    bench *rig;
    bool up;
    size_t cells;
    float *host;
    cl_mem buffer;
    ashlar_array *array;
} transfer;

static ashlar_status run_ours(void *user)
{
    const transfer *self = user;
    return self->up ? ashlar_upload(self->array, self->host, NULL, NULL)
                    : ashlar_download(self->array, self->host, NULL, NULL);
}

static ashlar_status call_driver(const transfer *self, bool up)
{
    cl_command_queue queue = self->rig->queue;
    size_t bytes = self->cells * sizeof *self->host;
    if (!up)
        return bench_opencl(
            clEnqueueReadBuffer(queue, self->buffer, CL_TRUE, 0, bytes, self->host, 0, NULL, NULL),
            "clEnqueueReadBuffer");
    BENCH_TRY(bench_opencl(
        clEnqueueWriteBuffer(queue, self->buffer, CL_TRUE, 0, bytes, self->host, 0, NULL, NULL),
        "clEnqueueWriteBuffer"));
    return bench_opencl(clFinish(queue), "clFinish");
}

static ashlar_status run_baseline(void *user)
{
    const transfer *self = user;
    return call_driver(self, self->up);
}

/* The baseline writes the same values to the host, so a download is checked on cleared memory. */
static ashlar_status check(void *user)
{
    const transfer *self = user;
    if (self->up)
        return bench_check_array(self->rig, self->array);
    memset(self->host, 0, self->cells * sizeof *self->host);
    BENCH_TRY(run_ours(user));
    for (size_t cell = 0; cell < self->cells; cell++)
        if (self->host[cell] != bench_float(cell))
            return ashlar_fail(ASHLAR_ERROR_STATE, "the download is wrong at cell %zu", cell);
    return ASHLAR_OK;
}

static ashlar_status compare(transfer *self, const char *layout)
{
    bench *rig = self->rig;
    ashlar_array_params params = {
        sizeof params, ashlar_type_named("f32"), {3, {rig->edge, rig->edge, rig->edge}}, layout};
    BENCH_TRY(self->up ? ashlar_array_create(rig->context, &params, &self->array)
                       : bench_array(rig, &params, &self->array));
    if (self->up)
        BENCH_TRY(ashlar_fill(self->array, NULL, NULL));
    double bytes = (double)(self->cells * sizeof *self->host);
    bench_side ours = {"ashlar", run_ours, self, bytes};
    bench_side baseline = {self->up ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer", run_baseline,
                           self, bytes};
    BENCH_TRY(bench_compare(rig, layout, &ours, &baseline, check));
    ashlar_array_release(self->array);
    return ASHLAR_OK;
}

static ashlar_status compare_layouts(transfer *self)
{
    static const char *const layouts[] = {"linear", "brick:8", "morton"};
    for (size_t cell = 0; cell < self->cells; cell++)
        self->host[cell] = bench_float(cell);
    cl_int code = CL_SUCCESS;
    self->buffer = clCreateBuffer(self->rig->device.cl_context, CL_MEM_READ_WRITE,
                                  self->cells * sizeof *self->host, NULL, &code);
    BENCH_TRY(bench_opencl(code, "clCreateBuffer"));
    BENCH_TRY(call_driver(self, true));
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (bench_wanted(self->rig, layouts[i]))
            BENCH_TRY(compare(self, layouts[i]));
    return ASHLAR_OK;
}

static ashlar_status measure(bench *rig, bool up)
{
    transfer self = {rig, up, (size_t)(rig->edge * rig->edge * rig->edge)};
    self.host = calloc(self.cells, sizeof *self.host);
    if (!self.host)
        return ashlar_fail(ASHLAR_ERROR_MEMORY, "out of host memory for %zu floats", self.cells);
    ashlar_status status = compare_layouts(&self);
    if (self.buffer)
        clReleaseMemObject(self.buffer);
    free(self.host);
    return status;
}

static ashlar_status measure_upload(bench *rig)
{
    return measure(rig, true);
}

static ashlar_status measure_download(bench *rig)
{
    return measure(rig, false);
}

const bench_case bench_upload = {
    "upload", "ordinary host memory into an array, against the driver's write", measure_upload};
const bench_case bench_download = {
    "download", "an array into ordinary host memory, against the driver's read", measure_download};
