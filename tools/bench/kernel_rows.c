/* The table of kernels as users write them, which the cases `kernels` and `steps` share. */
#include "tools/bench/kernel_rows.h"

#define LBM_ITEMS 19

static const char scalar_source[] = {
#include "tools/bench/kernels.inc"
};

static const char lbm_source[] = {
#include "tools/bench/kernels_lbm.inc"
};

static const kernel_element f32 = {"f32", "float", 4, 1}, f64 = {"f64", "double", 8, 1},
                            u16 = {"u16", "ushort", 2, 1}, u8 = {"u8", "uchar", 1, 1},
                            d3q19 = {"f32", "float", 4, LBM_ITEMS};

static const kernel_size volume = {3, 1024, 384, 32}, odd_volume = {3, 1021, 383, 29},
                         wide_volume = {3, 768, 288, 24}, lattice = {3, 384, 144, 16},
                         picture = {2, 32768, 7680, 128}, series = {4, 192, 80, 12};

static const ashlar_reach own = {0}, around_1 = {1}, around_2 = {2}, around_4 = {4},
                          transposed = {.rank = 3, .axes = {{2}, {1}, {0}}};

#define BY_AXIS(z, y, x) \
    (&(const ashlar_reach){.rank = 3, .axes = {{0, z, z}, {1, y, y}, {2, x, x}}})

/* Rows next to each other share a plain kernel's run, or else its data, where they can. */
const kernel_row kernel_rows[] = {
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
    {0},
};

static bool is_lattice(const kernel_row *row)
{
    return row->element == &d3q19;
}

const char *kernel_row_source(const kernel_row *row)
{
    return is_lattice(row) ? lbm_source : scalar_source;
}

int kernel_row_edge(const bench *rig, const kernel_row *row)
{
    return rig->small ? row->size->small_edge
           : rig->gpu ? row->size->gpu_edge
                      : row->size->cpu_edge;
}

bool kernel_row_runs(const bench *rig, const kernel_row *row)
{
    return row->element != &f64 || rig->device.has_f64;
}

const char *kernel_row_layout(const kernel_row *row, int number)
{
    static const char *const layouts[KERNEL_LAYOUTS][2] = {
        {"linear", "linear+soa"}, {"brick:8", "brick:8+soa"}, {"morton", "morton+soa"}};
    return layouts[number][is_lattice(row)];
}

static ashlar_status bind_arrays(bench *rig, const kernel_row *row, ashlar_array_params params,
                                 ashlar_arg *args, size_t *arg_count)
{
    static const char *const input_names[] = {"src", "old", "speed"};
    params.shape.rank = row->size->rank;
    for (int axis = 0; axis < params.shape.rank; axis++)
        params.shape.extent[axis] = kernel_row_edge(rig, row);
    for (int i = 0; i <= row->more_inputs + 1; i++) {
        bool input = i <= row->more_inputs;
        ashlar_array *array;
        BENCH_TRY(ashlar_array_create(rig->context, &params, &array));
        args[(*arg_count)++] = (ashlar_arg)ASHLAR_ARRAY_ARG(
            input ? input_names[i] : "dst", array, .access = input ? ASHLAR_READ : ASHLAR_WRITE,
            .boundary = is_lattice(row) && input ? ASHLAR_WRAP : ASHLAR_CLAMP,
            .reach = i > 0 && row->reach ? &own : row->reach);
    }
    if (row->radius)
        args[(*arg_count)++] = (ashlar_arg)ASHLAR_VALUE_ARG("radius", "i32", &row->radius);
    return ASHLAR_OK;
}

ashlar_status kernel_row_bind(bench *rig, const kernel_row *row, const char *layout,
                              ashlar_arg *args, size_t *arg_count)
{
    const ashlar_field field = {"f", ashlar_type_named("f32"), 0, {LBM_ITEMS}};
    const ashlar_type *site = NULL;
    BENCH_TRY(
        ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .name = "site", .fields = &field,
                                         .field_count = 1, .size_bytes = LBM_ITEMS * sizeof(float)),
                           &site));
    const ashlar_array_params params = {
        sizeof params, is_lattice(row) ? site : ashlar_type_named(row->element->type),
        .layout = layout};
    *arg_count = 0;
    ashlar_status status = bind_arrays(rig, row, params, args, arg_count);
    ashlar_type_release(site);
    return status;
}
