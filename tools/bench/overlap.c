/* `ashlar bench overlap`: uploads, kernels and downloads on three queues, against one. */
#include "tools/bench/bench.h"

#include <stdlib.h>

#define ARRAYS 24
#define STAGES 3
#define TRIAL_ROUNDS 64
#define CHECK_STRIDE 4099

static const char source[] = {
#include "tools/bench/overlap.inc"
};

typedef struct pipeline {
    ashlar_context *context;
    ashlar_kernel *kernel;
    ashlar_queue *queues[STAGES];
    size_t cells;
    uint32_t rounds;
    uint32_t *in; /* every array's, one after another */
    uint32_t *out;
    ashlar_array *arrays[ARRAYS];
    bool pinned; /* the host's side is these, not `in` and `out` */
    ashlar_array *pinned_in[ARRAYS];
    ashlar_array *pinned_out[ARRAYS];
} pipeline;

static ashlar_status send(const pipeline *line, size_t i, const ashlar_async *async)
{
    if (line->pinned)
        return ashlar_copy(line->arrays[i], line->pinned_in[i], async);
    return ashlar_upload(line->arrays[i], line->in + i * line->cells, NULL, async);
}

static ashlar_status compute(const pipeline *line, size_t i, const ashlar_async *async)
{
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("a", line->arrays[i], .reach = ASHLAR_AROUND(0)),
                         ASHLAR_VALUE_ARG("rounds", "u32", &line->rounds)};
    return ashlar_launch(line->kernel,
                         ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = 2), async);
}

static ashlar_status receive(const pipeline *line, size_t i, const ashlar_async *async)
{
    if (line->pinned)
        return ashlar_copy(line->pinned_out[i], line->arrays[i], async);
    return ashlar_download(line->arrays[i], line->out + i * line->cells, NULL, async);
}

static ashlar_status (*const stages[STAGES])(const pipeline *line, size_t i,
                                             const ashlar_async *async) = {send, compute, receive};

/* No waits are written: the arrays carry the order from one stage's queue to the next. */
static ashlar_status run_on(const pipeline *line, int queue_count)
{
    ashlar_status status = ASHLAR_OK;
    for (size_t i = 0; i < ARRAYS; i++)
        for (int stage = 0; stage < STAGES && status == ASHLAR_OK; stage++)
            status = stages[stage](
                line, i, ASHLAR_PARAMS(ashlar_async, .queue = line->queues[stage % queue_count]));
    ashlar_status finished = ashlar_finish(line->context, NULL);
    return status == ASHLAR_OK ? finished : status;
}

static ashlar_status run_on_one(void *line)
{
    return run_on(line, 1);
}

static ashlar_status run_on_three(void *line)
{
    return run_on(line, STAGES);
}

static uint32_t stir(uint32_t value, uint32_t rounds)
{
    for (uint32_t i = 0; i < rounds; i++)
        value = (value ^ value >> 15) * 2654435761U + i;
    return value;
}

/* One queue ran last, so three run again, with a kernel whose results differ from those. */
static ashlar_status check(void *user)
{
    pipeline *line = user;
    line->rounds++;
    BENCH_TRY(run_on_three(line));
    for (size_t i = 0; i < ARRAYS && line->pinned; i++)
        BENCH_TRY(ashlar_download(line->pinned_out[i], line->out + i * line->cells, NULL, NULL));
    for (size_t cell = 0; cell < ARRAYS * line->cells; cell += CHECK_STRIDE)
        if (line->out[cell] != stir(line->in[cell], line->rounds))
            return ashlar_fail(ASHLAR_ERROR_STATE, "cell %zu came back wrong", cell);
    return ASHLAR_OK;
}

static ashlar_status time_stage(const pipeline *line, int stage, ashlar_queue *timer,
                                double *seconds)
{
    *seconds = 1e9;
    for (size_t i = 0; i < 4; i++) {
        ashlar_fence *fence = NULL;
        double taken_s = 0;
        BENCH_TRY(
            stages[stage](line, i, ASHLAR_PARAMS(ashlar_async, .queue = timer, .fence = &fence)));
        ashlar_status status = ashlar_fence_get_time(fence, &taken_s);
        ashlar_fence_release(fence);
        BENCH_TRY(status);
        *seconds = taken_s < *seconds ? taken_s : *seconds;
    }
    return ASHLAR_OK;
}

/* Makes the kernel take as long as a transfer, so that the stages weigh the same on any device. */
static ashlar_status balance(pipeline *line)
{
    ashlar_queue *timer = NULL;
    BENCH_TRY(ashlar_queue_create(line->context, ASHLAR_PARAMS(ashlar_queue_params, .timing = true),
                                  &timer));
    line->rounds = TRIAL_ROUNDS;
    for (int pass = 0; pass < 2; pass++) {
        double seconds[STAGES];
        for (int stage = 0; stage < STAGES; stage++)
            BENCH_TRY(time_stage(line, stage, timer, &seconds[stage]));
        double rounds = line->rounds * (seconds[0] + seconds[2]) / 2 / (seconds[1] + 1e-7);
        line->rounds = rounds < 1e5 ? (uint32_t)rounds + 1 : 100000;
    }
    return ASHLAR_OK;
}

static ashlar_status make_array(const pipeline *line, ashlar_pool *pool, ashlar_array **array)
{
    return ashlar_array_create(line->context,
                               ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u32"),
                                             .shape = {1, {(int64_t)line->cells}}, .pool = pool),
                               array);
}

static ashlar_status pin(pipeline *line)
{
    ashlar_pool *pool = NULL;
    BENCH_TRY(ashlar_pool_create(
        line->context, ASHLAR_PARAMS(ashlar_pool_params, .kind = "host", .pinned = true), &pool));
    for (size_t i = 0; i < ARRAYS; i++) {
        BENCH_TRY(make_array(line, pool, &line->pinned_in[i]));
        BENCH_TRY(make_array(line, pool, &line->pinned_out[i]));
        BENCH_TRY(ashlar_upload(line->pinned_in[i], line->in + i * line->cells, NULL, NULL));
    }
    line->pinned = true;
    return ASHLAR_OK;
}

static ashlar_status compare(bench *rig, const char *variant, pipeline *line)
{
    BENCH_TRY(balance(line));
    return bench_compare(rig, variant, &(bench_side){"three queues", run_on_three, line, 1},
                         &(bench_side){"one queue", run_on_one, line, 1}, check);
}

static ashlar_status measure(bench *rig, pipeline *line)
{
    for (size_t cell = 0; cell < ARRAYS * line->cells; cell++)
        line->in[cell] = (uint32_t)(bench_float(cell) * 0x1p31F);
    BENCH_TRY(ashlar_kernel_create(
        rig->context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source), &line->kernel));
    for (int stage = 0; stage < STAGES; stage++)
        BENCH_TRY(ashlar_queue_create(rig->context, NULL, &line->queues[stage]));
    for (size_t i = 0; i < ARRAYS; i++)
        BENCH_TRY(make_array(line, NULL, &line->arrays[i]));
    if (bench_wanted(rig, "ordinary memory"))
        BENCH_TRY(compare(rig, "ordinary memory", line));
    if (!bench_wanted(rig, "pinned memory"))
        return ASHLAR_OK;
    BENCH_TRY(pin(line));
    return compare(rig, "pinned memory", line);
}

static ashlar_status run(bench *rig)
{
    /* Of 32 MiB on a GPU, and 4 MiB on a CPU. */
    pipeline line = {rig->context, .cells = (size_t)(rig->edge * rig->edge * rig->edge / 128)};
    line.in = calloc(ARRAYS * line.cells, sizeof *line.in);
    line.out = calloc(ARRAYS * line.cells, sizeof *line.out);
    ashlar_status status = line.in && line.out
                               ? measure(rig, &line)
                               : ashlar_fail(ASHLAR_ERROR_MEMORY, "out of host memory");
    free(line.in);
    free(line.out);
    return status;
}

const bench_case bench_overlap = {"overlap",
                                  "upload, compute and download on three queues, against one", run};
