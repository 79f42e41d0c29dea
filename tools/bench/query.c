/* `select`, `aggregate` and `where`: queries on a volume of floats, against a plain copy. */
#include "tools/bench/bench.h"

#include <inttypes.h>
#include <math.h>

#define WINDOW_CELLS 4096
#define WINDOWS 16 /* of a select's cells that are checked, spread over the volume */
#define THRESHOLD 0.5F

static const char *const layouts[] = {"linear", "brick:8", "morton"};

typedef struct job {
    bench *rig;
    uint64_t cells;
    ashlar_query *query;
    ashlar_array *input, *into, *result;
    double expected; /* of an aggregate */
} job;

static job make_job(bench *rig)
{
    return (job){rig, (uint64_t)(rig->edge * rig->edge * rig->edge)};
}

static ashlar_array_params volume(const job *self, const char *layout)
{
    int64_t edge = self->rig->edge;
    return (ashlar_array_params){
        sizeof(ashlar_array_params), ashlar_type_named("f32"), {3, {edge, edge, edge}}, layout};
}

static ashlar_status run_query(void *user)
{
    job *self = user;
    const ashlar_arg input = ASHLAR_ARRAY_ARG("a", self->input, .access = ASHLAR_READ);
    ashlar_array_release(self->result);
    self->result = NULL;
    return ashlar_query_run(
        self->query,
        ASHLAR_PARAMS(ashlar_query_run_params, .args = &input, .arg_count = 1, .into = self->into),
        NULL, self->into ? NULL : &self->result);
}

static ashlar_status set_steps(job *self, const ashlar_step *steps, size_t count)
{
    return ashlar_query_create(
        self->rig->context, ASHLAR_PARAMS(ashlar_query_params, .steps = steps, .step_count = count),
        &self->query);
}

/* `moved` is the cells that must be read plus those written. */
static ashlar_status measure(job *self, const char *variant, const char *layout, uint64_t moved,
                             ashlar_status (*check)(void *user))
{
    const ashlar_array_params params = volume(self, layout);
    const bench_side ours = {"query", run_query, self, (double)(moved * sizeof(float))};
    BENCH_TRY(bench_array(self->rig, &params, &self->input));
    BENCH_TRY(bench_of_copy(self->rig, variant, &ours, check));
    ashlar_array_release(self->input);
    return ASHLAR_OK;
}

static ashlar_status check_select(void *user)
{
    const job *self = user;
    int64_t edge = self->rig->edge;
    for (int64_t window = 0; window < WINDOWS; window++) {
        float found[WINDOW_CELLS];
        int64_t at = (edge - 1) * window / (WINDOWS - 1);
        const ashlar_box row = {{at, at, 0}, {1, 1, edge}};
        BENCH_TRY(ashlar_download(self->into, found,
                                  ASHLAR_PARAMS(ashlar_transfer_params, .box = &row), NULL));
        for (int64_t x = 0; x < edge; x++) {
            float value = fabsf(bench_float((uint64_t)((at * edge + at) * edge + x)) * -2 + 1);
            if (found[x] != fminf(value * value, 0.75F))
                return COMMAND_FAIL(ASHLAR_ERROR_STATE, "slice %" PRId64 " is wrong", at);
        }
    }
    return ASHLAR_OK;
}

static ashlar_status run_select(bench *rig)
{
    const ashlar_step steps[] = {
        ASHLAR_STEP(ASHLAR_SELECT, "it * -2"), ASHLAR_STEP(ASHLAR_SELECT, "it + 1"),
        ASHLAR_STEP(ASHLAR_SELECT, "fabs(it)"), ASHLAR_STEP(ASHLAR_SELECT, "it * it"),
        ASHLAR_STEP(ASHLAR_SELECT, "fmin(it, 0.75f)")};
    job self = make_job(rig);
    BENCH_TRY(set_steps(&self, steps, COMMAND_COUNT(steps)));
    for (size_t i = 0; i < COMMAND_COUNT(layouts); i++) {
        if (!bench_wanted(rig, layouts[i]))
            continue;
        const ashlar_array_params params = volume(&self, layouts[i]);
        BENCH_TRY(ashlar_array_create(rig->context, &params, &self.into));
        BENCH_TRY(measure(&self, layouts[i], layouts[i], 2 * self.cells, check_select));
        ashlar_array_release(self.into);
    }
    return ASHLAR_OK;
}

static ashlar_status check_aggregate(void *user)
{
    const job *self = user;
    union {
        double f64;
        float f32;
    } real;
    BENCH_TRY(ashlar_download(self->result, &real, NULL, NULL));
    bool wide = self->rig->device.has_f64;
    double found = wide ? real.f64 : real.f32;
    if (!(fabs(found - self->expected) <= (wide ? 1e-6 : 1e-4) * self->expected))
        return COMMAND_FAIL(ASHLAR_ERROR_STATE, "got %.12g, not %.12g", found, self->expected);
    return ASHLAR_OK;
}

static ashlar_status measure_aggregate(job *self, const char *name, ashlar_operation operation,
                                       double expected)
{
    BENCH_TRY(set_steps(self, &(ashlar_step)ASHLAR_STEP(operation), 1));
    self->expected = expected;
    for (size_t i = 0; i < COMMAND_COUNT(layouts); i++) {
        command_text variant;
        snprintf(variant.text, sizeof variant.text, "%s %s", name, layouts[i]);
        if (bench_wanted(self->rig, variant.text))
            BENCH_TRY(measure(self, variant.text, layouts[i], self->cells, check_aggregate));
    }
    return ASHLAR_OK;
}

static ashlar_status run_aggregate(bench *rig)
{
    job self = make_job(rig);
    double sum = 0, squares = 0, count = (double)self.cells;
    for (uint64_t cell = 0; cell < self.cells; cell++) {
        double value = bench_float(cell);
        sum += value;
        squares += value * value;
    }
    BENCH_TRY(measure_aggregate(&self, "sum", ASHLAR_SUM, sum));
    return measure_aggregate(&self, "var", ASHLAR_VAR, (squares - sum * sum / count) / count);
}

/* The first cell from `cell` on that the where keeps, or the number of cells. */
static uint64_t next_kept(const job *self, uint64_t cell)
{
    while (cell < self->cells && bench_float(cell) >= THRESHOLD)
        cell++;
    return cell;
}

/* Compares the kept cells from `first` on, as far as one window goes. */
static ashlar_status check_window(const job *self, int64_t first, int64_t kept, uint64_t *cell)
{
    float found[WINDOW_CELLS];
    const ashlar_box box = {{first}, {kept - first < WINDOW_CELLS ? kept - first : WINDOW_CELLS}};
    BENCH_TRY(ashlar_download(self->result, found,
                              ASHLAR_PARAMS(ashlar_transfer_params, .box = &box), NULL));
    for (int64_t i = 0; i < box.extent[0]; i++, ++*cell) {
        *cell = next_kept(self, *cell);
        if (found[i] != bench_float(*cell))
            return COMMAND_FAIL(ASHLAR_ERROR_STATE, "element %" PRId64 " is wrong", first + i);
    }
    return ASHLAR_OK;
}

/* A miscount anywhere would shift the last window or change the length. */
static ashlar_status check_where(void *user)
{
    const job *self = user;
    ashlar_array_info info = {.struct_size = sizeof info};
    BENCH_TRY(ashlar_array_describe(self->result, &info));
    int64_t kept = info.shape.extent[0], seen = 0;
    uint64_t cell = 0;
    for (int64_t window = 0; window < WINDOWS && seen < kept; window++) {
        int64_t first = (kept - WINDOW_CELLS) * window / (WINDOWS - 1);
        for (; seen < first && cell < self->cells; cell++)
            seen += bench_float(cell) < THRESHOLD;
        BENCH_TRY(check_window(self, seen, kept, &cell));
        seen += WINDOW_CELLS;
    }
    if (cell > self->cells || next_kept(self, cell) != self->cells)
        return COMMAND_FAIL(ASHLAR_ERROR_STATE, "%" PRId64 " is the wrong length", kept);
    return ASHLAR_OK;
}

static ashlar_status run_where(bench *rig)
{
    job self = make_job(rig);
    BENCH_TRY(set_steps(&self, &(ashlar_step)ASHLAR_STEP(ASHLAR_WHERE, "it < 0.5f"), 1));
    return measure(&self, "linear", "linear", self.cells + self.cells / 2, check_where);
}

const bench_case bench_select = {"select", "a query of five chained selects; of copy", run_select};
const bench_case bench_aggregate = {"aggregate", "a query's sum and variance; of copy",
                                    run_aggregate};
const bench_case bench_where = {"where", "a query that keeps a random half; of copy", run_where};
