/* Converting arrays between layouts, against a plain copy. */
#include "tools/bench/bench.h"

#define MAX_FIELDS 8

typedef struct conversion {
    bench *rig;
    ashlar_array *from;
    ashlar_array *to;
} conversion;

/* Elements and a shape, to convert between layouts. */
typedef struct volume {
    const char *label;
    const ashlar_type *type;
    size_t element_bytes;
    ashlar_shape shape;
} volume;

static ashlar_status convert(void *user)
{
    const conversion *work = user;
    return ashlar_copy(work->to, work->from, NULL);
}

static ashlar_status check(void *user)
{
    const conversion *work = user;
    return bench_check_array(work->rig, work->to);
}

/* The cells that a conversion writes: each cell once, and again for each halo that holds it. */
static ashlar_status count_written(const volume *data, const char *spec, double *cells)
{
    ashlar_layout *layout;
    BENCH_TRY(ashlar_layout_create(
        ASHLAR_PARAMS(ashlar_layout_params, .spec = spec, .type = data->type, .shape = data->shape),
        &layout));
    const ashlar_layout_plan *plan = ashlar_layout_get_plan(layout);
    *cells = 1;
    for (int axis = 0; axis < data->shape.rank; axis++) {
        int64_t extent = data->shape.extent[axis], borders = (extent - 1) / plan->tile[axis];
        *cells *= (double)(extent + 2 * borders * plan->halo[axis]);
    }
    ashlar_layout_release(layout);
    return ASHLAR_OK;
}

static ashlar_status measure(bench *rig, const volume *data, const char *from, const char *to)
{
    char variant[128];
    snprintf(variant, sizeof variant, "%s%s to %s", data->label, from, to);
    if (!bench_wanted(rig, variant))
        return ASHLAR_OK;
    double read, written;
    BENCH_TRY(count_written(data, "linear", &read));
    BENCH_TRY(count_written(data, to, &written));
    conversion work = {rig};
    ashlar_array_params params = {
        .struct_size = sizeof params, .type = data->type, .shape = data->shape, .layout = from};
    BENCH_TRY(bench_array(rig, &params, &work.from));
    params.layout = to;
    BENCH_TRY(ashlar_array_create(rig->context, &params, &work.to));
    /* A pool may hand back memory that already holds the right answer. */
    BENCH_TRY(ashlar_fill(work.to, NULL, NULL));
    const bench_side ours = {"ashlar", convert, &work,
                             (read + written) * (double)data->element_bytes};
    BENCH_TRY(bench_of_copy(rig, variant, &ours, check));
    ashlar_array_release(work.from);
    ashlar_array_release(work.to);
    return ASHLAR_OK;
}

static ashlar_status measure_both_ways(bench *rig, const volume *data, const char *layout)
{
    BENCH_TRY(measure(rig, data, "linear", layout));
    return measure(rig, data, layout, "linear");
}

/* A struct of 32-bit fields. */
static ashlar_status make_struct(volume *data)
{
    static const char *const names[MAX_FIELDS] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    ashlar_field fields[MAX_FIELDS];
    size_t count = data->element_bytes / sizeof(uint32_t);
    for (size_t i = 0; i < count; i++)
        fields[i] = (ashlar_field){names[i], ashlar_type_named("u32"), i * sizeof(uint32_t)};
    return ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .size_bytes = data->element_bytes,
                                            .fields = fields, .field_count = count),
                              &data->type);
}

static ashlar_status run_pairs(bench *rig)
{
    static const char *const layouts[] = {"linear",  "linear:order=F", "morton",
                                          "brick:4", "brick:8",        "overlap:16,halo=1"};
    const volume data = {
        "", ashlar_type_named("f32"), sizeof(float), {3, {rig->edge, rig->edge, rig->edge}}};
    for (size_t from = 0; from < COMMAND_COUNT(layouts); from++)
        for (size_t to = 0; to < COMMAND_COUNT(layouts); to++)
            if (from != to)
                BENCH_TRY(measure(rig, &data, layouts[from], layouts[to]));
    return ASHLAR_OK;
}

static ashlar_status run_odd(bench *rig)
{
    static const char *const layouts[] = {"brick:4", "brick:8", "morton"};
    /* 1001x999x1003 on a GPU. */
    int64_t edge = rig->edge * 1000 / 1024 / 2 * 2;
    const ashlar_shape shape = {3, {edge + 1, edge - 1, edge + 3}};
    volume data[] = {{"1 byte, ", ashlar_type_named("u8"), 1, shape},
                     {"2 bytes, ", ashlar_type_named("u16"), 2, shape},
                     {"4 bytes, ", ashlar_type_named("f32"), 4, shape},
                     {"12 bytes, ", NULL, 12, shape}};
    volume *triples = &data[COMMAND_COUNT(data) - 1];
    ashlar_status status = make_struct(triples);
    for (size_t i = 0; i < COMMAND_COUNT(data); i++)
        for (size_t k = 0; k < COMMAND_COUNT(layouts) && status == ASHLAR_OK; k++)
            status = measure_both_ways(rig, &data[i], layouts[k]);
    ashlar_type_release(triples->type);
    return status;
}

static ashlar_status run_fields(bench *rig)
{
    const ashlar_shape shape = {3, {rig->edge / 4, rig->edge, rig->edge}};
    volume data[] = {{"12 bytes, ", NULL, 12, shape},
                     {"16 bytes, ", NULL, 16, shape},
                     {"32 bytes, ", NULL, 32, shape}};
    for (size_t i = 0; i < COMMAND_COUNT(data); i++) {
        BENCH_TRY(make_struct(&data[i]));
        ashlar_status status = measure_both_ways(rig, &data[i], "linear+soa");
        ashlar_type_release(data[i].type);
        BENCH_TRY(status);
    }
    return ASHLAR_OK;
}

const bench_case bench_convert = {"convert", "f32 between every two of six layouts", run_pairs};
const bench_case bench_convert_odd = {
    "convert-odd", "odd extents and element sizes, to and from bricks and Morton", run_odd};
const bench_case bench_convert_fields = {"convert-fields", "structs to and from +soa", run_fields};
