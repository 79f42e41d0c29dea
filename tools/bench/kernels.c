/* `kernels`: kernels as users write them, in each layout and beside the same text in plain OpenCL.
 */
#include "tools/bench/kernel_rows.h"
#include "tools/bench/plain.h"

typedef struct trial {
    plain plain;
    ashlar_kernel *kernel;
    ashlar_arg args[PLAIN_MOST_INPUTS + 2]; /* the inputs, the output, and any radius */
    size_t arg_count;
} trial;

static ashlar_status launch(void *user)
{
    const trial *self = user;
    return ashlar_launch(
        self->kernel,
        ASHLAR_PARAMS(ashlar_launch_params, .args = self->args, .arg_count = self->arg_count),
        NULL);
}

static ashlar_status check(void *user)
{
    trial *self = user;
    return plain_check(&self->plain, self->args[self->plain.job.inputs].array);
}

static plain_job job_of(const bench *rig, const kernel_row *chosen)
{
    return (plain_job){.source = kernel_row_source(chosen),
                       .kernel = chosen->plain ? chosen->plain : chosen->kernel,
                       .scalar = chosen->element->scalar,
                       .scalar_bytes = chosen->element->scalar_bytes,
                       .items = chosen->element->items,
                       .rank = chosen->size->rank,
                       .edge = kernel_row_edge(rig, chosen),
                       .inputs = 1 + chosen->more_inputs,
                       .radius = chosen->radius};
}

/* The output starts as the first input, since recycled memory may hold the right result. */
static ashlar_status bind_arguments(trial *self, const kernel_row *chosen, const char *layout)
{
    int inputs = self->plain.job.inputs;
    BENCH_TRY(kernel_row_bind(self->plain.rig, chosen, layout, self->args, &self->arg_count));
    for (int i = 0; i <= inputs; i++)
        BENCH_TRY(plain_give_input(&self->plain, i < inputs ? i : 0, self->args[i].array));
    return ASHLAR_OK;
}

/* Reads the kernel and launches it, and notes how long that took and if it meant compiling. */
static ashlar_status launch_first(trial *self, const kernel_row *chosen)
{
    bench *rig = self->plain.rig;
    char options[64];
    snprintf(options, sizeof options, "-DWITH_%s", chosen->kernel);
    ashlar_device_stats before = {sizeof before}, after = before;
    BENCH_TRY(ashlar_device_get_stats(rig->context, 0, &before));
    double start_s = command_now_s();
    BENCH_TRY(ashlar_kernel_create(
        rig->context,
        ASHLAR_PARAMS(ashlar_kernel_params, .source = self->plain.job.source, .options = options),
        &self->kernel));
    BENCH_TRY(launch(self));
    double seconds = command_now_s() - start_s;
    BENCH_TRY(ashlar_device_get_stats(rig->context, 0, &after));
    if (after.programs_built > before.programs_built)
        bench_note(rig, "first_seconds", "first launch, s:", seconds);
    else
        bench_note(rig, "cached_first_seconds", "first launch (cached), s:", seconds);
    return ASHLAR_OK;
}

static ashlar_status measure(trial *self, const kernel_row *chosen, const char *layout,
                             const char *variant)
{
    bench *rig = self->plain.rig;
    const plain_job job = job_of(rig, chosen);
    BENCH_TRY(plain_measure(&self->plain, &job));
    BENCH_TRY(bind_arguments(self, chosen, layout));
    bench_note(rig, "plain_ratio", "plain", self->plain.ratio);
    BENCH_TRY(launch_first(self, chosen));
    const bench_side ours = {"ashlar", launch, self, plain_bytes(&self->plain)};
    BENCH_TRY(bench_of_copy(rig, variant, &ours, check));
    ashlar_kernel_release(self->kernel);
    while (self->arg_count > 0)
        ashlar_array_release(self->args[--self->arg_count].array);
    return ASHLAR_OK;
}

static ashlar_status measure_all(trial *self)
{
    const bench *rig = self->plain.rig;
    bool just_one = rig->small && bench_wanted(rig, ""); /* unless variants were asked for */
    for (const kernel_row *at = kernel_rows; at->name; at++)
        for (int i = 0; i < KERNEL_LAYOUTS; i++) {
            const char *layout = kernel_row_layout(at, i);
            char variant[64];
            snprintf(variant, sizeof variant, "%s %s", at->name, layout);
            if (bench_wanted(rig, variant) && kernel_row_runs(rig, at))
                BENCH_TRY(measure(self, at, layout, variant));
            if (just_one)
                return ASHLAR_OK;
        }
    return ASHLAR_OK;
}

static ashlar_status run(bench *rig)
{
    trial work = {.plain.rig = rig};
    ashlar_status status = measure_all(&work);
    char message[4096];
    snprintf(message, sizeof message, "%s", ashlar_error_message());
    plain_clear(&work.plain);
    return status == ASHLAR_OK ? status : ashlar_fail(status, "%s", message);
}

const bench_case bench_kernels = {"kernels",
                                  "kernels as users write them, and in plain OpenCL, of copy", run};
