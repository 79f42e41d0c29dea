/* `kernels`: kernels as users write them, in each layout and beside the same text in plain OpenCL.
 */
#include "tools/bench/plain.h"

#define LBM_ITEMS 19

static const char scalar_source[] = {
#include "tools/bench/kernels.inc"
};

static const char lbm_source[] = {
#include "tools/bench/kernels_lbm.inc"
};

typedef struct element {
    const char *type, *scalar;
    size_t scalar_bytes;
    int items;
} element;

static const element f32 = {"f32", "float", 4, 1}, f64 = {"f64", "double", 8, 1},
                     u16 = {"u16", "ushort", 2, 1}, u8 = {"u8", "uchar", 1, 1},
                     d3q19 = {"f32", "float", 4, LBM_ITEMS};

typedef struct size {
    int rank;
    int gpu_edge, cpu_edge, small_edge;
} size;

static const size volume = {3, 1024, 384, 32}, odd_volume = {3, 1021, 383, 29},
                  wide_volume = {3, 768, 288, 24}, lattice = {3, 384, 144, 16},
                  picture = {2, 32768, 7680, 128}, series = {4, 192, 80, 12};

static const ashlar_reach own = {0}, around_1 = {1}, around_2 = {2}, around_4 = {4},
                          transposed = {.rank = 3, .axes = {{2}, {1}, {0}}};

#define BY_AXIS(z, y, x) \
    (&(const ashlar_reach){.rank = 3, .axes = {{0, z, z}, {1, y, y}, {2, x, x}}})

typedef struct row {
    const char *name;
    const char *kernel;
    const element *element;
    const size *size;
    const ashlar_reach *reach; /* of `src`; with NULL, no array declares one */
    const char *plain;         /* the kernel to run as plain OpenCL, if it is another */
    int more_inputs;           /* which are read cell by cell */
    int radius;                /* an argument, unless 0 */
} row;

/* Rows next to each other share a plain kernel's run, or else its data, where they can. */
static const row rows[] = {
    {"star7", "star7", &f32, &volume, &around_1},
    {"star7-no-reach", "star7", &f32, &volume, NULL},
    {"star7-odd", "star7", &f32, &odd_volume, &around_1},
    {"star7-f64", "star7", &f64, &wide_volume, &around_1},
    {"star7-u16", "star7", &u16, &volume, &around_1},
    {"star7-u8", "star7", &u8, &volume, &around_1},
    {"lbm-item", "lbm_item", &d3q19, &lattice, &around_1},
    {"lbm-near", "lbm_near", &d3q19, &lattice, &around_1, "lbm_item"},
    {"lbm-near-item", "lbm_near_item", &d3q19, &lattice, &around_1, "lbm_item"},
    {"box27", "box27", &f32, &volume, &around_1},
    {"star25", "star25", &f32, &volume, &around_4},
    {"blur17-z", "blur17_z", &f32, &volume, BY_AXIS(8, 0, 0)},
    {"blur17-y", "blur17_y", &f32, &volume, BY_AXIS(0, 8, 0)},
    {"blur17-x", "blur17_x", &f32, &volume, BY_AXIS(0, 0, 8)},
    {"transpose", "transpose", &f32, &volume, &transposed},

    {"more-while", "loop_while", &f32, &volume, BY_AXIS(0, 4, 0)},
    {"more-do", "loop_do", &f32, &volume, BY_AXIS(3, 0, 0)},
    {"more-down", "loop_down", &f32, &volume, BY_AXIS(0, 0, 6)},
    {"more-macro", "loop_macro", &f32, &volume, BY_AXIS(0, 2, 2)},
    {"more-flat", "loop_flat", &f32, &volume, &around_1},
    {"more-argument", "loop_argument", &f32, &volume, BY_AXIS(0, 4, 0), .radius = 4},
    {"more-helper", "helper", &f32, &volume, &around_1},
    {"more-bilateral", "bilateral", &f32, &volume, &around_1},
    {"more-iterate", "iterate", &f32, &volume, &own},
    {"more-inputs", "wave", &f32, &volume, &around_2, .more_inputs = 2},
    {"more-2d", "gauss_2d", &f32, &picture, &around_2},
    {"more-4d", "star_4d", &f32, &series, &around_1},
};

typedef struct trial {
    plain plain;
    const ashlar_type *lbm_type;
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

static plain_job job_of(const bench *rig, const row *chosen)
{
    const size *edges = chosen->size;
    return (plain_job){.source = chosen->element == &d3q19 ? lbm_source : scalar_source,
                       .kernel = chosen->plain ? chosen->plain : chosen->kernel,
                       .scalar = chosen->element->scalar,
                       .scalar_bytes = chosen->element->scalar_bytes,
                       .items = chosen->element->items,
                       .rank = edges->rank,
                       .edge = rig->small ? edges->small_edge
                               : rig->gpu ? edges->gpu_edge
                                          : edges->cpu_edge,
                       .inputs = 1 + chosen->more_inputs,
                       .radius = chosen->radius};
}

/* The output starts as the first input, since recycled memory may hold the right result. */
static ashlar_status bind_arguments(trial *self, const row *chosen, const char *layout)
{
    static const char *const input_names[PLAIN_MOST_INPUTS] = {"src", "old", "speed"};
    const plain_job *job = &self->plain.job;
    bool lbm = chosen->element == &d3q19;
    ashlar_array_params params = {sizeof params,
                                  lbm ? self->lbm_type : ashlar_type_named(chosen->element->type),
                                  {job->rank},
                                  layout};
    for (int axis = 0; axis < job->rank; axis++)
        params.shape.extent[axis] = job->edge;
    for (int i = 0; i <= job->inputs; i++) {
        bool input = i < job->inputs;
        ashlar_array *array;
        BENCH_TRY(ashlar_array_create(self->plain.rig->context, &params, &array));
        self->args[self->arg_count++] = (ashlar_arg)ASHLAR_ARRAY_ARG(
            input ? input_names[i] : "dst", array, .access = input ? ASHLAR_READ : ASHLAR_WRITE,
            .boundary = lbm && input ? ASHLAR_WRAP : ASHLAR_CLAMP,
            .reach = i > 0 && chosen->reach ? &own : chosen->reach);
        BENCH_TRY(plain_give_input(&self->plain, input ? i : 0, array));
    }
    if (chosen->radius)
        self->args[self->arg_count++] =
            (ashlar_arg)ASHLAR_VALUE_ARG("radius", "i32", &chosen->radius);
    return ASHLAR_OK;
}

/* Reads the kernel and launches it, and notes how long that took and if it meant compiling. */
static ashlar_status launch_first(trial *self, const row *chosen)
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

static ashlar_status measure(trial *self, const row *chosen, const char *layout,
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
    static const char *const layouts[] = {"linear", "brick:8", "morton"};
    const bench *rig = self->plain.rig;
    bool just_one = rig->small && bench_wanted(rig, ""); /* unless variants were asked for */
    for (const row *at = rows; at < rows + COMMAND_COUNT(rows); at++)
        for (size_t i = 0; i < COMMAND_COUNT(layouts); i++) {
            char layout[32], variant[64];
            snprintf(layout, sizeof layout, "%s%s", layouts[i],
                     at->element == &d3q19 ? "+soa" : "");
            snprintf(variant, sizeof variant, "%s %s", at->name, layout);
            if (bench_wanted(rig, variant) && (at->element != &f64 || rig->device.has_f64))
                BENCH_TRY(measure(self, at, layout, variant));
            if (just_one)
                return ASHLAR_OK;
        }
    return ASHLAR_OK;
}

static ashlar_status run(bench *rig)
{
    trial work = {.plain.rig = rig};
    const ashlar_field field = {"f", ashlar_type_named("f32"), 0, {LBM_ITEMS}};
    BENCH_TRY(
        ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .name = "site", .fields = &field,
                                         .field_count = 1, .size_bytes = LBM_ITEMS * sizeof(float)),
                           &work.lbm_type));
    ashlar_status status = measure_all(&work);
    char message[4096];
    snprintf(message, sizeof message, "%s", ashlar_error_message());
    plain_clear(&work.plain);
    ashlar_type_release(work.lbm_type);
    return status == ASHLAR_OK ? status : ashlar_fail(status, "%s", message);
}

const bench_case bench_kernels = {"kernels",
                                  "kernels as users write them, and in plain OpenCL, of copy", run};
