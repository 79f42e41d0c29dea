/* What the cases of `ashlar bench` share. */
#ifndef ASHLAR_TOOLS_BENCH_H
#define ASHLAR_TOOLS_BENCH_H

#include "tools/command.h"

#include <CL/cl.h>

#define BENCH_TRY COMMAND_TRY

/* Each case gets a new context, whose release frees the arrays and kernels that it made. */
typedef struct bench {
    ashlar_context *context;
    ashlar_device_info device;
    cl_command_queue queue; /* the context's own */
    bool gpu;
    bool small;                /* tiny sizes, to test that a case runs and checks its result */
    int64_t edge;              /* of a volume: 1024 on a GPU, 512 on a CPU, 32 if small */
    size_t max_item_sizes[16]; /* of a work-group, along each dimension */
    struct bench_harness *harness;
} bench;

/* A case is defined as `bench_NAME`, where NAME is listed in the build's BENCH_CASES. */
typedef struct bench_case {
    const char *name;
    const char *summary;
    ashlar_status (*run)(bench *rig);
} bench_case;

/* One side of a comparison. `run` returns when the device has finished. */
typedef struct bench_side {
    const char *name;
    ashlar_status (*run)(void *user);
    void *user;
    double work; /* what one run does, in the unit of the other side: bytes, launches... */
} bench_side;

/* Halves a work-group's extents, which are powers of two, until the device takes it. */
void bench_fit_group(const bench *rig, int dimensions, size_t *group);

/* Whether the user asked for a variant. Comparisons skip the others; ask to skip their set-up. */
bool bench_wanted(const bench *rig, const char *variant);

/* Warms both sides up, runs them in turn, calls `check` with ours' `user`, and prints a line
 * with the ratio of their median speeds. */
ashlar_status bench_compare(bench *rig, const char *variant, const bench_side *ours,
                            const bench_side *baseline, ashlar_status (*check)(void *user));

/* The same against a plain copy kernel, where `work` is the bytes read plus those written. */
ashlar_status bench_of_copy(bench *rig, const char *variant, const bench_side *ours,
                            ashlar_status (*check)(void *user));

/* Gives the ratio that bench_of_copy() would print, for a side that is only there to compare with.
 */
ashlar_status bench_share_of_copy(bench *rig, const bench_side *side, double *ratio);

/* Adds a figure to the next line: under `key` in JSON, else after `label`. Up to four fit. */
void bench_note(bench *rig, const char *key, const char *label, double value);

/* The random byte that bench_array() puts at an offset of the row-major data. */
unsigned char bench_byte(uint64_t offset_bytes);

/* The float in [0, 1) that it puts in a row-major cell of an f32 array instead. */
float bench_float(uint64_t cell);

/* Makes an array, and fills it with that data on the device. */
ashlar_status bench_array(bench *rig, const ashlar_array_params *params, ashlar_array **array);

/* Fails unless an array on the first device holds that data; it compares there. Like
 * bench_array(), it is not for f16, 3-vectors or padded structs, whose bytes kernels alter. */
ashlar_status bench_check_array(bench *rig, ashlar_array *array);

/* Builds a hand-written kernel, which lives until the case ends. */
ashlar_status bench_kernel(bench *rig, const char *source, const char *name, cl_kernel *kernel);

/* Releases a context that a case made itself, and passes on `status` with its message. */
ashlar_status bench_release_context(ashlar_context *context, ashlar_status status);

/* Calls `run` with a context of two one-core parts of the device, or says that there are none. */
ashlar_status bench_on_two_cores(const bench *rig, ashlar_status (*run)(bench *pair));

/* Turns an OpenCL result into a status. */
ashlar_status bench_opencl(cl_int code, const char *call);

#endif
