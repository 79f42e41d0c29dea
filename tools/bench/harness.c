/* Timing one side against another, and the copy kernel that is the usual other side. */
#include "tools/bench/harness.h"

#include <stdlib.h>
#include <string.h>

#define FEWEST_TURNS 5
#define MOST_TURNS 9
#define ENOUGH_S 0.5 /* of timing, after which the fewest turns will do */
#define ITEM_BYTES 16
#define GROUP_ITEMS 256

static const char copy_source[] = {
#include "tools/bench/baseline.inc"
};

ashlar_status bench_opencl(cl_int code, const char *call)
{
    if (code == CL_SUCCESS)
        return ASHLAR_OK;
    return COMMAND_FAIL(ASHLAR_ERROR_OPENCL, "%s failed with OpenCL error %d", call, code);
}

ashlar_status bench_release_context(ashlar_context *context, ashlar_status status)
{
    char message[4096];
    snprintf(message, sizeof message, "%s", ashlar_error_message());
    ashlar_context_release(context);
    return status == ASHLAR_OK ? status : ashlar_fail(status, "%s", message);
}

static ashlar_status run_on_cores(const bench *rig, const cl_device_id *cores,
                                  ashlar_status (*run)(bench *pair))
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
        status = bench_release_context(pair.context, run(&pair));
    clReleaseContext(context);
    return status;
}

ashlar_status bench_on_two_cores(const bench *rig, ashlar_status (*run)(bench *pair))
{
    const cl_device_partition_property one_each[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1,
                                                     CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id cores[2];
    if (clCreateSubDevices(rig->device.cl_device, one_each, 2, cores, NULL) != CL_SUCCESS) {
        fprintf(stderr, "devices: left out, since %s cannot be divided\n", rig->device.name);
        return ASHLAR_OK;
    }
    ashlar_status status = run_on_cores(rig, cores, run);
    clReleaseDevice(cores[0]);
    clReleaseDevice(cores[1]);
    return status;
}

static ashlar_status build_kernel(cl_program program, cl_device_id device, const char *name,
                                  cl_kernel *kernel)
{
    cl_int code = clBuildProgram(program, 1, &device, "", NULL, NULL);
    if (code != CL_SUCCESS) {
        char log[8192] = "";
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        return COMMAND_FAIL(ASHLAR_ERROR_BUILD, "%s does not build (%d):\n%s", name, code, log);
    }
    *kernel = clCreateKernel(program, name, &code);
    return bench_opencl(code, "clCreateKernel");
}

ashlar_status bench_kernel(bench *rig, const char *source, const char *name, cl_kernel *kernel)
{
    bench_harness *harness = rig->harness;
    cl_kernel *kernels = realloc(harness->kernels, (harness->kernel_count + 1) * sizeof(cl_kernel));
    if (!kernels)
        return COMMAND_NO_MEMORY();
    harness->kernels = kernels;
    cl_int code;
    cl_program program = clCreateProgramWithSource(rig->device.cl_context, 1, &source, NULL, &code);
    BENCH_TRY(bench_opencl(code, "clCreateProgramWithSource"));
    ashlar_status status = build_kernel(program, rig->device.cl_device, name, kernel);
    clReleaseProgram(program);
    if (status == ASHLAR_OK)
        kernels[harness->kernel_count++] = *kernel;
    return status;
}

void bench_harness_clear(bench_harness *harness)
{
    for (size_t i = 0; i < harness->kernel_count; i++)
        clReleaseKernel(harness->kernels[i]);
    free(harness->kernels);
    for (size_t i = 0; i < 2; i++)
        if (harness->buffers[i])
            clReleaseMemObject(harness->buffers[i]);
}

bool bench_wanted(const bench *rig, const char *variant)
{
    const bench_harness *harness = rig->harness;
    return strstr(variant, harness->variant) ||
           (harness->pattern && regexec(harness->pattern, variant, 0, NULL, 0) == 0);
}

void bench_note(bench *rig, const char *key, const char *label, double value)
{
    bench_harness *harness = rig->harness;
    if (harness->note_count < BENCH_MOST_NOTES)
        harness->notes[harness->note_count++] = (bench_figure){key, label, value};
}

static ashlar_status time_side(const bench_side *side, double *seconds)
{
    double start_s = command_now_s();
    BENCH_TRY(side->run(side->user));
    *seconds = command_now_s() - start_s;
    return ASHLAR_OK;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

typedef struct timing {
    double ours_s, baseline_s; /* medians */
    double ratio;              /* of the speeds */
} timing;

static void print_result(bench *rig, const char *variant, const char *baseline, timing result)
{
    bench_harness *harness = rig->harness;
    if (harness->json) {
        const char *const texts[][2] = {{"case", harness->name},
                                        {"variant", variant},
                                        {"device", rig->device.name},
                                        {"baseline", baseline}};
        for (size_t i = 0; i < COMMAND_COUNT(texts); i++) {
            printf("%s\"%s\": ", i ? ", " : "{", texts[i][0]);
            command_print_json(stdout, texts[i][1]);
        }
        printf(", \"ratio\": %.4g, \"seconds\": %.4g, \"baseline_seconds\": %.4g", result.ratio,
               result.ours_s, result.baseline_s);
        for (size_t i = 0; i < harness->note_count; i++)
            printf(", \"%s\": %.4g", harness->notes[i].key, harness->notes[i].value);
        puts("}");
    } else {
        if (!harness->printed)
            printf("%s, on %s\n", harness->name, rig->device.name);
        printf("  %-44s %10.3f ms %8.3f of %s (%.3f ms)", variant, 1e3 * result.ours_s,
               result.ratio, baseline, 1e3 * result.baseline_s);
        for (size_t i = 0; i < harness->note_count; i++)
            printf("; %s %.3f", harness->notes[i].label, harness->notes[i].value);
        putchar('\n');
    }
    harness->note_count = 0;
    harness->printed++;
    fflush(stdout);
}

static ashlar_status take_turns(const bench_side *ours, const bench_side *baseline, timing *result)
{
    BENCH_TRY(baseline->run(baseline->user));
    BENCH_TRY(ours->run(ours->user));

    double ours_s[MOST_TURNS], baseline_s[MOST_TURNS], end_s = command_now_s() + ENOUGH_S;
    size_t turns = 0;
    for (; turns < FEWEST_TURNS || (turns < MOST_TURNS && command_now_s() < end_s); turns++) {
        BENCH_TRY(time_side(baseline, &baseline_s[turns]));
        BENCH_TRY(time_side(ours, &ours_s[turns]));
    }
    result->ours_s = median(ours_s, turns);
    result->baseline_s = median(baseline_s, turns);
    result->ratio = (ours->work / result->ours_s) / (baseline->work / result->baseline_s);
    return ASHLAR_OK;
}

ashlar_status bench_compare(bench *rig, const char *variant, const bench_side *ours,
                            const bench_side *baseline, ashlar_status (*check)(void *user))
{
    if (!bench_wanted(rig, variant))
        return ASHLAR_OK;
    timing result;
    BENCH_TRY(take_turns(ours, baseline, &result));
    ashlar_status status = check(ours->user);
    if (status != ASHLAR_OK)
        return ashlar_fail(status, "%s: %s", variant, ashlar_error_message());
    print_result(rig, variant, baseline->name, result);
    return ASHLAR_OK;
}

void bench_fit_group(const bench *rig, int dimensions, size_t *group)
{
    size_t left = rig->device.max_group_items;
    for (int i = 0; i < dimensions; i++) {
        while (group[i] > rig->max_item_sizes[i] || group[i] > left)
            group[i] /= 2;
        left /= group[i];
    }
}

static ashlar_status run_on_buffers(bench *rig, cl_kernel kernel, size_t items)
{
    for (cl_uint i = 0; i < 2; i++)
        BENCH_TRY(bench_opencl(clSetKernelArg(kernel, i, sizeof(cl_mem), &rig->harness->buffers[i]),
                               "clSetKernelArg"));
    size_t group = GROUP_ITEMS; /* a CPU's driver picks a better one itself */
    bench_fit_group(rig, 1, &group);
    BENCH_TRY(bench_opencl(clEnqueueNDRangeKernel(rig->queue, kernel, 1, NULL, &items,
                                                  rig->gpu ? &group : NULL, 0, NULL, NULL),
                           "clEnqueueNDRangeKernel"));
    return bench_opencl(clFinish(rig->queue), "clFinish");
}

static ashlar_status run_copy(void *user)
{
    bench *rig = user;
    return run_on_buffers(rig, rig->harness->copy, rig->harness->copy_items);
}

/* Rounds down to whole groups of any size that a driver may pick, but not to none. */
static size_t whole_items(double bytes)
{
    const size_t multiple = 16 * GROUP_ITEMS;
    size_t items = (size_t)(bytes / ITEM_BYTES) / multiple * multiple;
    return items ? items : multiple;
}

/* Buffers the size of an f32 volume serve every comparison, since it is rates that count. */
static ashlar_status prepare_copy(bench *rig)
{
    bench_harness *harness = rig->harness;
    uint64_t bytes = (uint64_t)(rig->edge * rig->edge * rig->edge) * sizeof(float);
    if (bytes > rig->device.max_alloc_bytes)
        bytes = rig->device.max_alloc_bytes;
    harness->buffer_items = whole_items((double)bytes);
    for (size_t i = 0; i < 2; i++) {
        cl_int code;
        harness->buffers[i] = clCreateBuffer(rig->device.cl_context, CL_MEM_READ_WRITE,
                                             harness->buffer_items * ITEM_BYTES, NULL, &code);
        BENCH_TRY(bench_opencl(code, "clCreateBuffer"));
    }
    cl_kernel scramble;
    BENCH_TRY(bench_kernel(rig, copy_source, "scramble", &scramble));
    BENCH_TRY(run_on_buffers(rig, scramble, harness->buffer_items));
    return bench_kernel(rig, copy_source, "copy", &harness->copy);
}

/* The copy that moves as many bytes as `ours` does. */
static ashlar_status copy_side(bench *rig, const bench_side *ours, bench_side *copy)
{
    bench_harness *harness = rig->harness;
    if (!harness->copy)
        BENCH_TRY(prepare_copy(rig));
    size_t items = whole_items(ours->work / 2);
    harness->copy_items = items < harness->buffer_items ? items : harness->buffer_items;
    *copy = (bench_side){"copy", run_copy, rig, 2.0 * ITEM_BYTES * (double)harness->copy_items};
    return ASHLAR_OK;
}

ashlar_status bench_of_copy(bench *rig, const char *variant, const bench_side *ours,
                            ashlar_status (*check)(void *user))
{
    if (!bench_wanted(rig, variant))
        return ASHLAR_OK;
    bench_side copy;
    BENCH_TRY(copy_side(rig, ours, &copy));
    return bench_compare(rig, variant, ours, &copy, check);
}

ashlar_status bench_share_of_copy(bench *rig, const bench_side *side, double *ratio)
{
    bench_side copy;
    timing result;
    BENCH_TRY(copy_side(rig, side, &copy));
    BENCH_TRY(take_turns(side, &copy, &result));
    *ratio = result.ratio;
    return ASHLAR_OK;
}
