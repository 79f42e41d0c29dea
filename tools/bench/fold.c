/* `axes` and `dot`: aggregates that cannot take a volume as one long row. */
#include "tools/bench/bench.h"

#include <inttypes.h>
#include <math.h>

#define CHECKED_CELLS 256
#define CACHED_EDGE 64
#define CACHED_RUNS 64

static const char *const layouts[] = {"linear", "brick:8", "morton"};

typedef struct job {
    bench *rig;
    int64_t edge;
    int axis;
    int runs;
    ashlar_query *query;
    ashlar_arg args[2];
    size_t arg_count;
    ashlar_array *result;
} job;

static ashlar_status set_up(job *self, const ashlar_step *step, const char *layout)
{
    const ashlar_array_params params = {
        sizeof params, ashlar_type_named("f32"), {3, {self->edge, self->edge, self->edge}}, layout};
    for (size_t i = 0; i < self->arg_count; i++) {
        self->args[i] = (ashlar_arg)ASHLAR_ARRAY_ARG(i ? "b" : "a", NULL, .access = ASHLAR_READ);
        BENCH_TRY(bench_array(self->rig, &params, &self->args[i].array));
    }
    return ashlar_query_create(self->rig->context, ASHLAR_PARAMS(ashlar_query_params, step, 1),
                               &self->query);
}

static void clear(job *self)
{
    for (size_t i = 0; i < self->arg_count; i++)
        ashlar_array_release(self->args[i].array);
    ashlar_array_release(self->result);
}

static ashlar_status run_query(void *user)
{
    job *self = user;
    for (int run = 0; run < self->runs; run++)
        BENCH_TRY(ashlar_query_run(self->query,
                                   ASHLAR_PARAMS(ashlar_query_run_params, self->args,
                                                 self->arg_count, .into = self->result),
                                   NULL, self->result ? NULL : &self->result));
    return ASHLAR_OK;
}

static ashlar_status check_maxima(void *user)
{
    const job *self = user;
    int64_t edge = self->edge;
    int64_t points[CHECKED_CELLS][2];
    float found[CHECKED_CELLS];
    for (int i = 0; i < CHECKED_CELLS; i++) {
        points[i][0] = (edge - 1) * i / (CHECKED_CELLS - 1);
        points[i][1] = (edge - 1 + 37 * (int64_t)i) % edge;
    }
    BENCH_TRY(ashlar_download_points(self->result, found, *points, CHECKED_CELLS, NULL));
    const int64_t strides[3][3] = {
        {edge, 1, edge * edge}, {edge * edge, 1, edge}, {edge * edge, edge, 1}};
    const int64_t *stride = strides[self->axis];
    for (int i = 0; i < CHECKED_CELLS; i++) {
        float greatest = 0;
        for (int64_t c = 0; c < edge; c++)
            greatest =
                fmaxf(greatest, bench_float((uint64_t)(points[i][0] * stride[0] +
                                                       points[i][1] * stride[1] + c * stride[2])));
        if (found[i] != greatest)
            return COMMAND_FAIL(ASHLAR_ERROR_STATE, "row %" PRId64 " is wrong", points[i][0]);
    }
    return ASHLAR_OK;
}

static ashlar_status run_axes(bench *rig)
{
    for (size_t i = 0; i < 3 * COMMAND_COUNT(layouts); i++) {
        job self = {rig, rig->edge, (int)(i % 3), 1, .arg_count = 1};
        command_text variant;
        snprintf(variant.text, sizeof variant.text, "axis %d %s", self.axis, layouts[i / 3]);
        if (!bench_wanted(rig, variant.text) || (rig->small && i / 3 != i % 3))
            continue;
        BENCH_TRY(set_up(&self, &(ashlar_step)ASHLAR_STEP(ASHLAR_MAX, .axes = 1U << self.axis),
                         layouts[i / 3]));
        const bench_side ours = {"query", run_query, &self,
                                 (pow((double)rig->edge, 3) + pow((double)rig->edge, 2)) *
                                     sizeof(float)};
        BENCH_TRY(bench_of_copy(rig, variant.text, &ours, check_maxima));
        clear(&self);
    }
    return ASHLAR_OK;
}

static ashlar_status check_dot(void *user)
{
    const job *self = user;
    double expected = 0;
    for (int64_t cell = 0; cell < self->edge * self->edge * self->edge; cell++)
        expected += (double)bench_float((uint64_t)cell) * bench_float((uint64_t)cell);
    union {
        double f64;
        float f32;
    } real;
    BENCH_TRY(ashlar_download(self->result, &real, NULL, NULL));
    bool wide = self->rig->device.has_f64;
    double found = wide ? real.f64 : real.f32;
    if (!(fabs(found - expected) <= (wide ? 1e-6 : 1e-4) * expected))
        return COMMAND_FAIL(ASHLAR_ERROR_STATE, "got %.12g, not %.12g", found, expected);
    return ASHLAR_OK;
}

static ashlar_status compare_dots(bench *rig, const char *layout, int64_t edge, int runs)
{
    const ashlar_step dot = ASHLAR_STEP(ASHLAR_DOT, "b");
    job ours = {rig, edge, .runs = runs, .arg_count = 2};
    job linear = ours;
    command_text variant;
    snprintf(variant.text, sizeof variant.text, "%" PRId64 "^3 %s", edge, layout);
    if (!bench_wanted(rig, variant.text))
        return ASHLAR_OK;
    BENCH_TRY(set_up(&ours, &dot, layout));
    BENCH_TRY(set_up(&linear, &dot, "linear"));
    BENCH_TRY(bench_compare(rig, variant.text, &(bench_side){layout, run_query, &ours, 1},
                            &(bench_side){"linear", run_query, &linear, 1}, check_dot));
    clear(&ours);
    clear(&linear);
    return ASHLAR_OK;
}

static ashlar_status run_dot(bench *rig)
{
    for (size_t i = 1; i < COMMAND_COUNT(layouts); i++) {
        if (!rig->small)
            BENCH_TRY(compare_dots(rig, layouts[i], CACHED_EDGE - 1, CACHED_RUNS));
        BENCH_TRY(compare_dots(rig, layouts[i], rig->edge - 1, 1));
    }
    return ASHLAR_OK;
}

const bench_case bench_axes = {"axes", "a query's maximum along each axis; of copy", run_axes};
const bench_case bench_dot = {"dot", "a dot product in padded layouts; of linear", run_dot};
