/* The benchmarks' random data, which host and device both compute from a position alone. */
#include "tools/bench/bench.h"

#include <stdlib.h>
#include <string.h>

static const char data_source[] = {
#include "tools/bench/data.inc"
};

static uint32_t random_word(uint64_t position)
{
    uint64_t bits = (position + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)((bits ^ (bits >> 32)) * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}

unsigned char bench_byte(uint64_t offset_bytes)
{
    return (unsigned char)(random_word(offset_bytes / 4) >> (offset_bytes % 4 * 8));
}

float bench_float(uint64_t cell)
{
    return (float)(random_word(cell) >> 8) * 0x1p-24f;
}

static void write_source(FILE *source, int rank)
{
    for (const char *at = data_source; *at; at++) {
        if (*at != '$') {
            fputc(*at, source);
            continue;
        }
        bool names = !strncmp(at, "$axes", strlen("$axes"));
        fputs(names ? "c0" : "(ulong)", source);
        if (!names)
            fprintf(source, "%.*sc0", rank - 1, "(((((((((((((((");
        for (int axis = 1; axis < rank; axis++)
            fprintf(source, names ? ", c%d" : " * (ulong)a_EXTENT(%d) + c%d)", axis, axis);
        at += strlen("axes");
    }
}

/* Runs a kernel of data.cl; `wrong_cells` is NULL for the one that makes the data. */
static ashlar_status run_data_kernel(bench *rig, ashlar_array *array, cl_mem wrong_cells)
{
    ashlar_array_info info = {.struct_size = sizeof info};
    BENCH_TRY(ashlar_array_describe(array, &info));
    char text[sizeof data_source + 2048] = "";
    FILE *source = fmemopen(text, sizeof text, "w");
    if (!source)
        return COMMAND_NO_MEMORY();
    write_source(source, info.shape.rank);
    fclose(source);

    const ashlar_kernel_params params = {
        .struct_size = sizeof params,
        .source = text,
        .name = wrong_cells ? "check_data" : "make_data",
        .options = info.type == ashlar_type_named("f32") ? "-DFLOATS=1" : "-DFLOATS=0"};
    ashlar_kernel *kernel;
    BENCH_TRY(ashlar_kernel_create(rig->context, &params, &kernel));
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("a", array, .access = wrong_cells ? ASHLAR_READ : ASHLAR_WRITE,
                         .reach = ASHLAR_AROUND(0)),
        {.struct_size = sizeof *args, .name = "wrong_cells", .cl_buffer = wrong_cells}};
    ashlar_status status = ashlar_launch(
        kernel, ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = wrong_cells ? 2 : 1),
        NULL);
    ashlar_kernel_release(kernel);
    return status;
}

ashlar_status bench_array(bench *rig, const ashlar_array_params *params, ashlar_array **array)
{
    BENCH_TRY(ashlar_array_create(rig->context, params, array));
    return run_data_kernel(rig, *array, NULL);
}

static ashlar_status count_wrong(bench *rig, ashlar_array *array, cl_mem counter, cl_uint *count)
{
    BENCH_TRY(run_data_kernel(rig, array, counter));
    return bench_opencl(
        clEnqueueReadBuffer(rig->queue, counter, CL_TRUE, 0, sizeof *count, count, 0, NULL, NULL),
        "clEnqueueReadBuffer");
}

ashlar_status bench_check_array(bench *rig, ashlar_array *array)
{
    cl_uint count = 0;
    cl_int code;
    cl_mem counter =
        clCreateBuffer(rig->device.cl_context, CL_MEM_COPY_HOST_PTR, sizeof count, &count, &code);
    BENCH_TRY(bench_opencl(code, "clCreateBuffer"));
    ashlar_status status = count_wrong(rig, array, counter, &count);
    clReleaseMemObject(counter);
    if (status == ASHLAR_OK && count)
        return COMMAND_FAIL(ASHLAR_ERROR_STATE, "%u cells of the result are wrong", count);
    return status;
}
