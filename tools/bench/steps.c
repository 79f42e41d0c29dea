/* `steps`: launches that take many steps, against the same steps one by one. */
#include "tools/bench/kernel_rows.h"

#define MOST_ARGS 5
#define STREAMED_STEPS 16
#define SPLIT_STEPS 128
#define DEVICE_STEPS 24
#define KERNEL_STEPS 8

static const char steps_source[] = {
#include "tools/bench/steps.inc"
};

typedef struct trial {
    bench *rig;
    const kernel_element *element;
    ashlar_array_params params; /* of the arrays, but for their type */
    int steps;                  /* an even number */
    int timed_steps;            /* of the baseline, if it is timed on fewer */
    bool launches;              /* the baseline is a launch a step, and not a depth of 1 */
    ashlar_kernel *kernel;
    ashlar_arg args[MOST_ARGS]; /* `src` and any other inputs, `dst`, and any value */
    size_t arg_count;
    int inputs;
} trial;

static ashlar_status make_kernel(const trial *self, const char *source, const char *name,
                                 ashlar_kernel **kernel)
{
    char options[96];
    snprintf(options, sizeof options, "-DWITH_%s -DRANK=%d -DSCALAR=%s", name,
             self->params.shape.rank, self->element->scalar);
    return ashlar_kernel_create(
        self->rig->context,
        ASHLAR_PARAMS(ashlar_kernel_params, .source = source, .options = options), kernel);
}

static ashlar_status run_helper(const trial *self, const char *name, const ashlar_arg *args,
                                size_t arg_count)
{
    ashlar_kernel *kernel;
    BENCH_TRY(make_kernel(self, steps_source, name, &kernel));
    ashlar_status status = ashlar_launch(
        kernel, ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = arg_count), NULL);
    ashlar_kernel_release(kernel);
    return status;
}

static ashlar_status start_input(const trial *self, int input)
{
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("a", self->args[input].array,
                                                .access = ASHLAR_WRITE, .reach = ASHLAR_AROUND(0)),
                               ASHLAR_VALUE_ARG("seed", "i32", &input)};
    return run_helper(self, "start", args, COMMAND_COUNT(args));
}

static ashlar_status take_steps(const trial *self, int steps, int depth)
{
    return ashlar_launch(self->kernel,
                         ASHLAR_PARAMS(ashlar_launch_params, .args = self->args,
                                       .arg_count = self->arg_count, .steps = steps,
                                       .swap = "src:dst", .depth = depth),
                         NULL);
}

static ashlar_status take_single_steps(trial *self, int steps)
{
    if (!self->launches)
        return take_steps(self, steps, 1);
    for (int step = 0; step < steps; step++) {
        BENCH_TRY(ashlar_launch(
            self->kernel,
            ASHLAR_PARAMS(ashlar_launch_params, .args = self->args, .arg_count = self->arg_count),
            ASHLAR_PARAMS(ashlar_async, .queue = NULL)));
        ashlar_array *read = self->args[0].array;
        self->args[0].array = self->args[self->inputs].array;
        self->args[self->inputs].array = read;
    }
    return ashlar_finish(self->rig->context, NULL);
}

static ashlar_status run_ours(void *user)
{
    const trial *self = user;
    return take_steps(self, self->steps, 0);
}

static ashlar_status run_baseline(void *user)
{
    trial *self = user;
    return take_single_steps(self, self->timed_steps);
}

static ashlar_status expect_equal(const trial *self, ashlar_array *ours, ashlar_array *theirs)
{
    ashlar_array *wrong;
    BENCH_TRY(ashlar_array_create(
        self->rig->context,
        ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u32"), .shape = {1, {1}}),
        &wrong));
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("a", ours, .access = ASHLAR_READ, .reach = ASHLAR_AROUND(0)),
        ASHLAR_ARRAY_ARG("b", theirs, .access = ASHLAR_READ, .reach = ASHLAR_AROUND(0)),
        ASHLAR_ARRAY_ARG("wrong", wrong, .access = ASHLAR_WRITE, .combine = ASHLAR_COMBINE_MAX)};
    uint32_t any = 0;
    BENCH_TRY(run_helper(self, "compare", args, COMMAND_COUNT(args)));
    BENCH_TRY(ashlar_download(wrong, &any, NULL, NULL));
    ashlar_array_release(wrong);
    return any ? COMMAND_FAIL(ASHLAR_ERROR_STATE, "the result is not that of single steps")
               : ASHLAR_OK;
}

/* Runs both sides from the same cells, and compares every byte. */
static ashlar_status check(void *user)
{
    trial *self = user;
    ashlar_array *ours = self->args[0].array;
    ashlar_array_info info = {.struct_size = sizeof info};
    BENCH_TRY(start_input(self, 0));
    BENCH_TRY(run_ours(self));
    BENCH_TRY(ashlar_array_describe(ours, &info));
    self->params.type = info.type;
    BENCH_TRY(ashlar_array_create(self->rig->context, &self->params, &self->args[0].array));
    BENCH_TRY(start_input(self, 0));
    BENCH_TRY(take_single_steps(self, self->steps));
    BENCH_TRY(expect_equal(self, ours, self->args[0].array));
    ashlar_array_release(ours);
    return ASHLAR_OK;
}

/* For a trial that has its kernel and its arguments, which this releases. */
static ashlar_status measure(trial *self, const char *variant, bool of_copy)
{
    double bytes = 2.0 * (double)self->element->scalar_bytes;
    for (int axis = 0; axis < self->params.shape.rank; axis++)
        bytes *= (double)self->params.shape.extent[axis];
    for (int i = 0; i < self->inputs; i++)
        BENCH_TRY(start_input(self, i));
    self->params.struct_size = sizeof self->params;
    self->timed_steps = self->timed_steps ? self->timed_steps : self->steps;
    const bench_side ours = {"ashlar", run_ours, self, bytes * self->steps};
    const bench_side baseline = {self->launches ? "single launches" : "depth 1", run_baseline, self,
                                 bytes * self->timed_steps};
    BENCH_TRY(of_copy ? bench_of_copy(self->rig, variant, &ours, check)
                      : bench_compare(self->rig, variant, &ours, &baseline, check));
    ashlar_kernel_release(self->kernel);
    while (self->arg_count > 0)
        ashlar_array_release(self->args[--self->arg_count].array);
    return ASHLAR_OK;
}

/* The stencil of seven points, or of five at rank 2. */
static ashlar_status measure_star(trial *self, const char *variant, bool of_copy)
{
    static const ashlar_reach reaches[] = {{1}, {0}};
    const kernel_row *star7 = kernel_rows;
    if (!bench_wanted(self->rig, variant))
        return ASHLAR_OK;
    self->element = star7->element;
    self->params.struct_size = sizeof self->params;
    self->params.type = ashlar_type_named(star7->element->type);
    self->inputs = 1;
    for (int i = 0; i < 2; i++) {
        ashlar_array *array;
        BENCH_TRY(ashlar_array_create(self->rig->context, &self->params, &array));
        self->args[self->arg_count++] = (ashlar_arg)ASHLAR_ARRAY_ARG(
            i ? "dst" : "src", array, .access = i ? ASHLAR_WRITE : ASHLAR_READ,
            .reach = &reaches[i]);
    }
    BENCH_TRY(self->params.shape.rank == 2
                  ? make_kernel(self, steps_source, "star5", &self->kernel)
                  : make_kernel(self, kernel_row_source(star7), star7->kernel, &self->kernel));
    return measure(self, variant, of_copy);
}

/* A single step takes so long that a quarter of them give its rate. */
static ashlar_status run_streamed(bench *rig)
{
    if (!bench_wanted(rig, "streamed"))
        return ASHLAR_OK;
    int64_t edge = rig->edge;
    trial work = {rig, .params.shape = {3, {2 * edge, edge, edge}}, .steps = STREAMED_STEPS,
                  .timed_steps = STREAMED_STEPS / 4};
    uint64_t bytes = (uint64_t)(2 * edge * edge * edge) * sizeof(float);
    ashlar_device_stats stats = {sizeof stats};
    BENCH_TRY(ashlar_device_get_stats(rig->context, 0, &stats));
    BENCH_TRY(ashlar_device_set_budget(rig->context, 0, rig->small ? bytes : bytes / 4));
    BENCH_TRY(ashlar_pool_create(rig->context,
                                 ASHLAR_PARAMS(ashlar_pool_params, .kind = "host", .pinned = true),
                                 &work.params.pool));
    BENCH_TRY(measure_star(&work, "streamed", false));
    ashlar_pool_release(work.params.pool);
    return ashlar_device_set_budget(rig->context, 0, stats.budget_bytes);
}

static const char *const split_variants[] = {"devices 64^2", "devices 64^3"};

static ashlar_status run_split(bench *pair)
{
    int64_t edge = pair->small ? 16 : 64;
    for (int rank = 2; rank <= 3; rank++) {
        trial work = {pair, .params.shape = {rank, {2 * edge, edge, rank == 3 ? edge : 0}},
                      .steps = pair->small ? KERNEL_STEPS : SPLIT_STEPS};
        work.params.split = ASHLAR_PARAMS(ashlar_split, .device_count = 2, .halo = 1);
        BENCH_TRY(measure_star(&work, split_variants[rank - 2], false));
    }
    return ASHLAR_OK;
}

static ashlar_status run_on_one_device(bench *rig)
{
    int64_t edge = rig->edge;
    trial volume = {rig, .params.shape = {3, {edge, edge, edge}}, .steps = DEVICE_STEPS};
    trial picture = {rig, .params.shape = {2, {16 * edge, 16 * edge}}, .steps = DEVICE_STEPS};
    BENCH_TRY(measure_star(&volume, "one-device star7", rig->gpu));
    return measure_star(&picture, "one-device star5", rig->gpu);
}

static ashlar_status run_row(bench *rig, const kernel_row *row, const char *layout)
{
    char variant[64];
    snprintf(variant, sizeof variant, "kernel %s %s", row->name, layout);
    if (!bench_wanted(rig, variant) || !kernel_row_runs(rig, row))
        return ASHLAR_OK;
    trial work = {rig,
                  row->element,
                  {.shape.rank = row->size->rank, .layout = layout},
                  .steps = KERNEL_STEPS,
                  .launches = true,
                  .inputs = 1 + row->more_inputs};
    for (int axis = 0; axis < row->size->rank; axis++)
        work.params.shape.extent[axis] = kernel_row_edge(rig, row);
    BENCH_TRY(kernel_row_bind(rig, row, layout, work.args, &work.arg_count));
    BENCH_TRY(make_kernel(&work, kernel_row_source(row), row->kernel, &work.kernel));
    return measure(&work, variant, false);
}

static ashlar_status run(bench *rig)
{
    if (rig->small && bench_wanted(rig, "")) /* one row, unless variants were asked for */
        return run_row(rig, kernel_rows, "linear");
    BENCH_TRY(run_streamed(rig));
    if (bench_wanted(rig, split_variants[0]) || bench_wanted(rig, split_variants[1]))
        BENCH_TRY(bench_on_two_cores(rig, run_split));
    BENCH_TRY(run_on_one_device(rig));
    for (const kernel_row *at = kernel_rows; at->name; at++)
        for (int i = 0; i < KERNEL_LAYOUTS; i++)
            BENCH_TRY(run_row(rig, at, kernel_row_layout(at, i)));
    return ASHLAR_OK;
}

const bench_case bench_steps = {"steps", "many steps in one launch, against single steps", run};
