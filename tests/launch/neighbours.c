/* a_NEAR_FIELD, a_NEAR_ITEM, a_SAMPLE, and values that are compiled in. */
#include "lib/launch/kernel.h"

#include "tests/launch/ways.h"

#include <stdlib.h>

#define KERNELS "launch/neighbours.cl"
#define EACH_CELL for (int i = 0, y = 0, x = 0; i < CELLS; i++, y = i / COLUMNS, x = i % COLUMNS)
#define COMPILED(arg_name, type_name, pointer) \
    { \
        sizeof(ashlar_arg), arg_name, .type = ashlar_type_named(type_name), pointer, \
                                      .compiled = true \
    }

enum { PLANES = 3, ROWS = 10, COLUMNS = 7, CELLS = ROWS * COLUMNS, MODES = 4 };

typedef struct site {
    uint32_t count;
    uint16_t items[3];
    uint16_t tag;
} site;

static const char *const names[MODES] = {"a", "b", "c", "d"};
static const ashlar_shape plane = {2, {ROWS, COLUMNS}};
static site sites[ROWS][COLUMNS], constant = {1000, {2000, 3000, 4000}, 5000};

static const struct {
    const char *layout;
    way how;
} stores[] = {{"linear+soa", WHOLE}, {"brick:4", SPLIT}, {"overlap:4,halo=1+aosoa:4", WHOLE}};

static ashlar_array *make_sites(ashlar_context *context, way how, const char *layout)
{
    const ashlar_field fields[] = {ASHLAR_FIELD(site, count, "u32"),
                                   {"items", ashlar_type_named("u16"), offsetof(site, items), {3}},
                                   ASHLAR_FIELD(site, tag, "u16")};
    ashlar_array_params params = {.shape = plane, layout};
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, NULL, sizeof(site), fields, 3),
                          &params.type));
    void *bytes = test_random_bytes(sizeof sites, 14);
    memcpy(sites, bytes, sizeof sites);
    free(bytes);
    ashlar_array *array = way_array(context, how, params, sites);
    ashlar_type_release(params.type);
    return array;
}

static site *near(int y, int x, ashlar_boundary boundary)
{
    int64_t row = rig_bound(y, ROWS, boundary), column = rig_bound(x, COLUMNS, boundary);
    return row < 0 || column < 0 ? &constant : &sites[row][column];
}

START_TEST(a_neighbours_field_or_item_follows_the_boundary_mode_at_any_distance)
{
    static const int offsets[][2] = {{0, 0}, {1, -1}, {-1, 1}, {-3, 9}, {47, -100}};
    way how = stores[_i].how;
    ashlar_context *context = way_context(how, 0);
    ashlar_kernel *kernel = way_kernel(context, KERNELS, "gather", NULL);
    ashlar_array *src = make_sites(context, how, stores[_i].layout);
    int dy = 0, dx = 0;
    ashlar_array_params sums = {.type = ashlar_type_named("u32x4"), plane};
    ashlar_arg args[] = {[MODES] = WRITES("dst", way_array(context, how, sums, NULL)),
                         ASHLAR_VALUE_ARG("dy", "i32", &dy),
                         ASHLAR_VALUE_ARG("dx", "i32", &dx)};
    const ashlar_reach *reach = how == SPLIT ? ASHLAR_AROUND(1) : NULL;
    for (int mode = 0; mode < MODES; mode++)
        args[mode] = (ashlar_arg)READS(names[mode], src, .boundary = (ashlar_boundary)mode, reach,
                                       .value = mode == ASHLAR_CONSTANT ? &constant : NULL);
    for (size_t k = 0; k < (reach ? 3 : COUNT(offsets)); k++) {
        dy = offsets[k][0], dx = offsets[k][1];
        OK(rig_launch(kernel, args, COUNT(args), NULL));
        uint32_t expected[CELLS][MODES];
        for (ashlar_boundary mode = 0; mode <= ASHLAR_CONSTANT; mode++)
            EACH_CELL expected[i][mode] =
                near(y + dy, x + dx, mode)->tag + 3U * near(y + dy, x + dx, mode)->items[x % 3] +
                5 * near(y - 1, x + 1, mode)->count + 7U * near(y + 1, x - 1, mode)->items[2];
        rig_expect(args[MODES].array, expected);
    }
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_neighbours_field_or_item_can_be_written_round_a_wrapped_array)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = way_kernel(context, KERNELS, "push", NULL);
    ashlar_array *array = make_sites(context, WHOLE, stores[_i].layout);
    OK(LAUNCH(kernel, ASHLAR_ARRAY_ARG("a", array, .boundary = ASHLAR_WRAP)));
    EACH_CELL
    {
        near(y + 1, x - 2, ASHLAR_WRAP)->items[1] = sites[y][x].tag;
        near(y - 1, x, ASHLAR_WRAP)->count += (uint32_t)x;
    }
    rig_expect(array, sites);
    if (!_i)
        REFUSED(LAUNCH(kernel, READS("a", array, .boundary = ASHLAR_WRAP)), ASHLAR_ERROR_BUILD,
                "does not compile");
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_written_binding_reads_each_launchs_own_constant)
{
    ashlar_context *context = way_context(stores[_i].how, 0);
    ashlar_kernel *kernel = way_kernel(context, KERNELS, "pull", NULL);
    ashlar_array *array = make_sites(context, stores[_i].how, stores[_i].layout);
    for (int time = 0; time < 3; time++) {
        constant.tag = (uint16_t)(5000 + time / 2);
        OK(LAUNCH(kernel, ASHLAR_ARRAY_ARG("a", array, .boundary = ASHLAR_CONSTANT,
                                           ASHLAR_AROUND(1), .value = &constant)));
        EACH_CELL sites[y][x].count = near(y + 1, x, ASHLAR_CONSTANT)->tag +
                                      3U * near(y - 1, x - 1, ASHLAR_CONSTANT)->items[2];
        rig_expect(array, sites);
    }
    ashlar_context_release(context);
}
END_TEST

static const float outside = 77;
static float volume[PLANES][ROWS][COLUMNS];

/* Each of the eight cells round a point, weighted by the volume that is opposite it. */
static double interpolate(const double *point, ashlar_boundary boundary)
{
    static const int extents[] = {PLANES, ROWS, COLUMNS};
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        int64_t at[3];
        for (int axis = 0; axis < 3; axis++) {
            int64_t low = (int64_t)(point[axis] + 1024) - 1024, up = corner >> axis & 1;
            weight *= up ? point[axis] - (double)low : (double)low + 1 - point[axis];
            at[axis] = rig_bound(low + up, extents[axis], boundary);
        }
        sum +=
            weight * (at[0] < 0 || at[1] < 0 || at[2] < 0 ? outside : volume[at[0]][at[1]][at[2]]);
    }
    return sum;
}

/* The caller frees the four samples of each cell, one for each boundary mode. */
static float *resample(ashlar_context *context, const char *layout, const float *shift)
{
    ashlar_array_params params = {
        .type = ashlar_type_named("f32"), {3, {PLANES, ROWS, COLUMNS}}, layout};
    ashlar_array *src = rig_array(context, params, volume);
    ashlar_arg args[] = {[MODES] = WRITES("dst", test_array(context, "f32x4", params.shape, NULL)),
                         ASHLAR_VALUE_ARG("shift", "f32x4", shift)};
    for (int mode = 0; mode < MODES; mode++)
        args[mode] = (ashlar_arg)READS(names[mode], src, .boundary = (ashlar_boundary)mode,
                                       .value = mode == ASHLAR_CONSTANT ? &outside : NULL);
    OK(rig_launch(way_kernel(context, KERNELS, "resample", NULL), args, COUNT(args), NULL));
    float *samples = test_allocate(MODES * sizeof volume);
    OK(ashlar_download(args[MODES].array, samples, NULL, NULL));
    return samples;
}

START_TEST(samples_are_the_hosts_and_the_same_in_every_layout)
{
    /* Eighths of small whole numbers leave nothing to round. */
    static const float shifts[][4] = {{0, 0, 0, 1},
                                      {0.5F, -1.25F, 0.875F, 1},
                                      {-7.125F, -20, 30.5F, 4.5F},
                                      {0.3F, -0.7F, 1.1F, 1.25F}};
    static const char *const layouts[] = {"morton", "overlap:4,halo=1"};
    ashlar_context *context = test_context(NULL);
    uint64_t seed = 8;
    for (int i = 0; i < PLANES * CELLS; i++)
        volume[i / CELLS][i / COLUMNS % ROWS][i % COLUMNS] = (float)(test_random(&seed) % 256);
    for (size_t k = 0; k < COUNT(shifts); k++) {
        const float *shift = shifts[k];
        float *linear = resample(context, "linear", shift);
        for (int i = 0; i < PLANES * CELLS * MODES; i++) {
            int z = i / MODES / CELLS, y = i / MODES / COLUMNS % ROWS, x = i / MODES % COLUMNS;
            const double point[] = {(float)z + shift[0], (float)y * shift[3] + shift[1],
                                    (float)x + shift[2]};
            ck_assert_double_eq_tol(linear[i], interpolate(point, (ashlar_boundary)(i % MODES)),
                                    k < 3 ? 1e-12 : 1e-3);
        }
        for (size_t other = 0; other < COUNT(layouts); other++) {
            float *samples = resample(context, layouts[other], shift);
            ck_assert(!memcmp((char *)samples, (char *)linear, MODES * sizeof volume));
            free(samples);
        }
        free(linear);
    }
    ashlar_context_release(context);
}
END_TEST

START_TEST(integers_and_halves_are_sampled_as_floats_across_shards)
{
    static const uint8_t bytes[4][2] = {{0, 255}, {4, 251}, {2, 0}, {8, 1}};
    static const uint16_t halves[4][2] = {
        {0, 0x5bf8}, {0x4400, 0x5bd8}, {0x4000, 0}, {0x4800, 0x3c00}};
    ashlar_context *context = way_context(SPLIT, 0);
    ashlar_array_params from = {.type = ashlar_type_named(_i ? "f16x2" : "u8x2"), {1, {4}}};
    ashlar_array_params to = {.type = ashlar_type_named("f32x2"), {1, {16}}};
    ashlar_array *src = way_array(context, SPLIT, from, _i ? (const void *)halves : bytes);
    ashlar_array *dst = way_array(context, SPLIT, to, NULL);
    ashlar_kernel *kernel = way_kernel(context, KERNELS, "stretch", NULL);
    ashlar_reach reach = {.rank = 1, .axes = {{0, .divisor = 4}}};
    REFUSED(LAUNCH(kernel, READS("src", src, .reach = &reach), WRITES("dst", dst)),
            ASHLAR_ERROR_ACCESS, "'src' at (2) is past the declared reach");
    reach.axes->above = 1;
    OK(LAUNCH(kernel, READS("src", src, .reach = &reach), WRITES("dst", dst)));
    float expected[16][2];
    for (int x = 0; x < 16; x++)
        for (int k = 0; k < 2; k++) {
            int quarters = bytes[x / 4][k] * (4 - x % 4) + bytes[x / 4 + (x < 12)][k] * (x % 4);
            expected[x][k] = (float)quarters / 4;
        }
    rig_expect(dst, expected);
    ashlar_context_release(context);
}
END_TEST

static uint64_t programs(ashlar_context *context)
{
    ashlar_device_stats stats = rig_stats(context, 0);
    return stats.programs_built + stats.programs_loaded;
}

/* A kernel that does not compile with its values in it falls back to passing them, in silence. */
static bool has_fallen_back(const ashlar_kernel *kernel)
{
    ck_assert_ptr_nonnull(kernel->specials);
    return kernel->specials->hints_fail;
}

START_TEST(each_compiled_value_is_one_build_and_gives_what_a_passed_one_does)
{
    static const struct {
        int radius;
        bool compiled, builds;
    } launches[] = {{2, false, true}, {2, true, true},   {3, true, true},
                    {2, true, false}, {3, false, false}, {3, true, false}};
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = way_kernel(context, KERNELS, "blur", NULL);
    uint32_t *cells = test_random_bytes(CELLS * sizeof *cells, 2), expected[CELLS];
    ashlar_array_params line = {.shape = {1, {CELLS}}};
    ashlar_arg args[] = {READS("src", rig_array(context, line, cells)),
                         WRITES("dst", rig_array(context, line, NULL)),
                         ASHLAR_VALUE_ARG("radius", "i32", NULL)};
    for (size_t k = 0; k < COUNT(launches); k++) {
        uint64_t before = programs(context);
        args[2].value = &launches[k].radius;
        args[2].compiled = launches[k].compiled;
        OK(rig_launch(kernel, args, COUNT(args), NULL));
        ck_assert_uint_eq(programs(context) - before, launches[k].builds);
        memset(expected, 0, sizeof expected);
        for (int x = 0; x < CELLS; x++)
            for (int d = -launches[k].radius; d <= launches[k].radius; d++)
                expected[x] = 3 * expected[x] + cells[rig_bound(x + d, CELLS, ASHLAR_CLAMP)];
        rig_expect(args[1].array, expected);
    }
    ck_assert(!has_fallen_back(kernel));
    free(cells);
    ashlar_context_release(context);
}
END_TEST

START_TEST(compiled_values_keep_their_bits)
{
    const uint32_t vector[4] = {0x80000000, 0, 0xff800000}, real = 0x3dcccccd;
    const uint64_t large = UINT64_C(1) << 63;
    ashlar_context *context = test_context(NULL);
    ashlar_array *dst = test_array(context, "u64", (ashlar_shape){1, {6}}, NULL);
    ashlar_kernel *kernel = way_kernel(context, KERNELS, "tell", NULL);
    OK(LAUNCH(kernel, WRITES("dst", dst), COMPILED("small", "i8", &(int8_t){-128}),
              COMPILED("wide", "u16", &(uint16_t){65000}), COMPILED("large", "u64", &large),
              COMPILED("vector", "f32x3", vector), COMPILED("real", "f32", &real)));
    rig_expect(dst, (uint64_t[]){(uint64_t)-128, 65001, large, vector[0], vector[2], real});
    ck_assert(!has_fallen_back(kernel));
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_value_that_cannot_be_compiled_in_is_passed_or_refused)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = way_kernel(context, KERNELS, "reverse", NULL);
    ashlar_arg args[] = {WRITES("dst", test_array(context, "u32", (ashlar_shape){1, {4}}, NULL)),
                         COMPILED("last", "u32", &(uint32_t){3})};
    const ashlar_launch_params range = {.dimensions = 1, .global = {4}, .local = {4}};
    OK(rig_launch(kernel, args, 2, &range));
    rig_expect(args[0].array, (uint32_t[]){3, 2, 1, 0});
    ck_assert(has_fallen_back(kernel));
    args[1].type = ashlar_type_named("f32");
    REFUSED(rig_launch(kernel, args, 2, &range), ASHLAR_ERROR_ARGUMENT, "'last'");
    args[0].compiled = true;
    REFUSED(rig_launch(kernel, args, 2, &range), ASHLAR_ERROR_ARGUMENT,
            "'dst' cannot be compiled in");
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("neighbours");
    TCase *cases = test_case(suite, "neighbours");
    TCase *large = test_case(suite, "large");
    const TTest *by_store[] = {a_neighbours_field_or_item_follows_the_boundary_mode_at_any_distance,
                               a_neighbours_field_or_item_can_be_written_round_a_wrapped_array,
                               a_written_binding_reads_each_launchs_own_constant, NULL};
    for (int i = 0; by_store[i]; i++) {
        tcase_add_loop_test(cases, by_store[i], 0, 1);
        test_add_rows(suite, large, by_store[i], 1, COUNT(stores), 4);
    }
    tcase_add_loop_test(cases, integers_and_halves_are_sampled_as_floats_across_shards, 0, 1);
    tcase_add_loop_test(large, integers_and_halves_are_sampled_as_floats_across_shards, 1, 2);
    tcase_add_test(cases, compiled_values_keep_their_bits);
    tcase_add_test(large, samples_are_the_hosts_and_the_same_in_every_layout);
    tcase_add_test(large, each_compiled_value_is_one_build_and_gives_what_a_passed_one_does);
    tcase_add_test(large, a_value_that_cannot_be_compiled_in_is_passed_or_refused);
    return suite;
}
