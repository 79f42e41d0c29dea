/* Aggregates along axes against plain loops, however the array is stored and walked; and arrays of
 * one cell as scalars. */
#include "lib/device/context.h"

#include "tests/query/rig.h"

#include <math.h>
#include <stdlib.h>

#define SMALL \
    { \
        3, \
        { \
            11, 23, 37 \
        } \
    }
#define Z 1U
#define Y 2U
#define X 4U

static const struct way {
    ashlar_operation operation;
    unsigned axes;
    ashlar_shape shape;
    const char *layout;
    int devices;
    uint64_t budget_bytes;
    uint64_t max_alloc_bytes;
    bool other_walk; /* a GPU's kernels on a CPU, or the reverse */
    bool filters;
    bool cropped; /* it is a view, from (1, 2, 3) on */
} ways[] = {
    {ASHLAR_MAX, Z, SMALL},
    {ASHLAR_MAX, Z, {3, {90, 5, 21}}, .budget_bytes = 32768},
    {ASHLAR_MAX, Z, SMALL, .devices = 4},
    {ASHLAR_ARGMIN, Y | X, SMALL, "brick:8", .cropped = true},
    {ASHLAR_MAX, Z, {3, {200, 3, 12}}, .other_walk = true},

    {ASHLAR_MAX, Z, {3, {5, 300, 21}}, .budget_bytes = 32768},
    {ASHLAR_MAX, X, {3, {7, 9, 1100}}, .other_walk = true},
    {ASHLAR_VAR, Y, {3, {5, 3000, 6}}, .other_walk = true, .filters = true},
    {ASHLAR_ARGMIN, Z | X, SMALL, "morton", .other_walk = true, .cropped = true},
    {ASHLAR_SUM, X, {3, {90, 200, 3}}, .filters = true},
    {ASHLAR_VAR, Z | Y, {3, {30, 40, 19}}, "morton"},
    {ASHLAR_COUNT, Y, SMALL, "indexed:4", .filters = true},
    {ASHLAR_MEAN, X, SMALL, "linear:order=F", .max_alloc_bytes = 512},
    {ASHLAR_VAR, Z | Y | X, SMALL, "brick:8", .filters = true, .cropped = true},
    {ASHLAR_ARGMIN, Z | Y | X, SMALL, "morton", .other_walk = true},
};
#define FIRST_LARGE 5

typedef struct expectation {
    double count, sum, squares, least, greatest, first_least;
} expectation;

/* Cells come in row-major order, so positions rise. */
static expectation *expect(const struct way *way, const int32_t *cells, size_t *count)
{
    expectation *all = test_allocate(rig_cells(way->shape) * sizeof *all);
    for (size_t i = 0; i < rig_cells(way->shape); i++) {
        size_t rest = i, place[2] = {0}, stride[2] = {1, 1};
        for (int axis = 2; axis >= 0; rest /= (size_t)way->shape.extent[axis--]) {
            unsigned reduced = way->axes >> axis & 1;
            place[reduced] += rest % (size_t)way->shape.extent[axis] * stride[reduced];
            stride[reduced] *= (size_t)way->shape.extent[axis];
        }
        *count = stride[0];
        expectation *e = &all[place[0]];
        if (way->filters && cells[i] % 3 == 0)
            continue;
        e->first_least = !e->count || cells[i] < e->least ? (double)place[1] : e->first_least;
        e->least = e->count ? fmin(e->least, cells[i]) : cells[i];
        e->greatest = e->count ? fmax(e->greatest, cells[i]) : cells[i];
        e->count++;
        e->sum += cells[i];
        e->squares += (double)cells[i] * cells[i];
    }
    return all;
}

static double answer_of(const expectation *e, ashlar_operation operation)
{
    const double answers[] = {[ASHLAR_COUNT] = e->count,
                              [ASHLAR_SUM] = e->sum,
                              [ASHLAR_MAX] = e->greatest,
                              [ASHLAR_ARGMIN] = e->first_least,
                              [ASHLAR_MEAN] = e->sum / e->count,
                              [ASHLAR_VAR] = e->squares / e->count - pow(e->sum / e->count, 2)};
    return answers[operation];
}

static double cell_of(const ashlar_type *type, const void *cells, size_t i)
{
    return type == ashlar_type_named("i32")   ? ((const int32_t *)cells)[i]
           : type == ashlar_type_named("i64") ? (double)((const int64_t *)cells)[i]
           : type == ashlar_type_named("f32") ? ((const float *)cells)[i]
                                              : ((const double *)cells)[i];
}

static ashlar_array *input_for(ashlar_context *context, const struct way *way, const int32_t *cells)
{
    const ashlar_split grid = {sizeof grid, .parts = {2, 1, 2}};
    ashlar_array_params params = {.type = ashlar_type_named("i32"),
                                  .shape = way->shape,
                                  .layout = way->layout,
                                  .split = way->devices ? &grid : NULL};
    ashlar_box box = {0};
    for (int axis = 0; axis < 3; axis++) {
        box.origin[axis] = way->cropped ? axis + 1 : 0;
        box.extent[axis] = way->shape.extent[axis];
        params.shape.extent[axis] += 2 * box.origin[axis];
    }
    OK(ashlar_pool_named(context, way->budget_bytes ? "host" : "device", &params.pool));
    ashlar_array *view, *array = rig_array(context, params, NULL);
    OK(ashlar_array_view(array, ASHLAR_PARAMS(ashlar_view_params, &box), &view));
    OK(ashlar_upload(view, cells, NULL, NULL));
    return view;
}

START_TEST(an_aggregate_along_axes_agrees_with_plain_loops)
{
    const struct way *way = &ways[_i];
    ashlar_context *context =
        test_devices(way->devices ? way->devices : 1,
                     ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = way->max_alloc_bytes,
                                   .budget_bytes = way->budget_bytes));
    context->devices->quirks.loops_cells ^= way->other_walk;
    int32_t *cells = test_random_bytes(rig_cells(way->shape) * sizeof *cells, 9);
    for (size_t i = 0; i < rig_cells(way->shape); i++)
        cells[i] = cells[i] % 300 - 310;
    const ashlar_step steps[] = {WHERE("it % 3"), ASHLAR_STEP(way->operation, .axes = way->axes)};
    ashlar_array *result = RUN(rig_query(context, NULL, steps + !way->filters, 1U + way->filters),
                               ASHLAR_ARRAY_ARG("a", input_for(context, way, cells)));
    size_t count = 0;
    expectation *expected = expect(way, cells, &count);
    ashlar_array_info info = {sizeof info};
    OK(ashlar_array_describe(result, &info));
    ck_assert_uint_eq(rig_cells(info.shape), count);
    for (int axis = 0, kept = 0; axis < 3; axis++)
        ck_assert(way->axes >> axis & 1 || info.shape.extent[kept++] == way->shape.extent[axis]);
    void *found = test_allocate(count * sizeof(double));
    OK(ashlar_download(result, found, NULL, NULL));
    double tolerance = info.type == ashlar_type_named("f32") ? 1e-4 : 1e-10;
    for (size_t i = 0; i < count; i++) {
        double wanted = answer_of(&expected[i], way->operation), got = cell_of(info.type, found, i);
        if (!(fabs(got - wanted) <= tolerance * fabs(wanted)))
            ck_abort_msg("cell %zu is %.12g, not %.12g", i, got, wanted);
    }
    ck_assert(!way->budget_bytes || rig_stats(context, 0).peak_bytes <= way->budget_bytes);
    free(found);
    free(expected);
    free(cells);
    ashlar_context_release(context);
}
END_TEST

START_TEST(axes_that_cannot_be_had_are_refused)
{
    ashlar_context *context = test_context(NULL);
    ashlar_query *query = NULL;
    REFUSED(ashlar_query_create(
                context,
                ASHLAR_PARAMS(ashlar_query_params, &(ashlar_step)SELECT("it", .axes = 1), 1),
                &query),
            ASHLAR_ERROR_ARGUMENT, "select takes no axes");
    ashlar_array_params params = {.type = ashlar_type_named("i32"), .shape = SMALL};
    ashlar_arg a = ASHLAR_ARRAY_ARG("a", rig_array(context, params, NULL));
    ashlar_query_run_params on = {sizeof on, &a, 1};
    REFUSED(ashlar_query_run(QUERY(context, ASHLAR_STEP(ASHLAR_MAX, .axes = 9)), &on, NULL, NULL),
            ASHLAR_ERROR_ARGUMENT, "along axis 3, but the shape 11x23x37 has 3 axes");
    query = QUERY(context, ASHLAR_STEP(ASHLAR_MAX, .axes = Z));
    OK(ashlar_array_view(a.array,
                         ASHLAR_PARAMS(ashlar_view_params, &(ashlar_box){{0}, {1, 23, 37}},
                                       .rank = 2, .axes = {1, 2}),
                         &on.into));
    REFUSED(ashlar_query_run(query, &on, NULL, NULL), ASHLAR_ERROR_ARGUMENT, "has cells of 'a'");
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_cell_with_no_elements_has_no_maximum_and_a_sum_of_zero)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array_params params = {.shape = {2, {2, 3}}};
    ashlar_arg a =
        ASHLAR_ARRAY_ARG("a", rig_array(context, params, (uint32_t[]){1, 0, 5, 4, 0, 0}));
    ashlar_query_run_params on = {sizeof on, &a, 1};
    rig_expect_result(RUN(QUERY(context, WHERE("it"), ASHLAR_STEP(ASHLAR_MAX, .axes = 2)), a),
                      "u32", 2, (uint32_t[]){5, 4});
    REFUSED(ashlar_query_run(QUERY(context, WHERE("it"), ASHLAR_STEP(ASHLAR_MAX, .axes = 1)), &on,
                             NULL, NULL),
            ASHLAR_ERROR_STATE, "no elements for some cell");
    ashlar_query *sum = QUERY(context, ASHLAR_STEP(ASHLAR_SUM, .axes = 1));
    a.array = test_array(context, "u32", (ashlar_shape){2, {0, 3}}, NULL);
    rig_expect_result(RUN(sum, a), "u64", 3, (uint64_t[3]){0});
    a.array = test_array(context, "u32", (ashlar_shape){2, {3, 0}}, NULL);
    rig_expect_result(RUN(sum, a), "u64", 0, "");
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_streamed_sum_of_floats_repeats_bit_for_bit)
{
    enum { ROWS = 4000, COLUMNS = 8 };
    static float cells[ROWS * COLUMNS];
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT(cells); i++)
        cells[i] = ldexpf((float)(test_random(&seed) % 1000) - 500, (int)(test_random(&seed) % 80));
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = 16384));
    ashlar_array_params params = {.type = ashlar_type_named("f32"), .shape = {2, {ROWS, COLUMNS}}};
    OK(ashlar_pool_named(context, "host", &params.pool));
    ashlar_arg a = ASHLAR_ARRAY_ARG("a", rig_array(context, params, cells));
    ashlar_query *query = QUERY(context, ASHLAR_STEP(ASHLAR_SUM, .axes = 1));
    double first[COLUMNS];
    ashlar_array *result = RUN(query, a);
    OK(ashlar_download(result, first, NULL, NULL));
    for (int round = 0; round < 5; round++) {
        ashlar_array_release(result);
        rig_expect(result = RUN(query, a), first);
    }
    ashlar_context_release(context);
}
END_TEST

START_TEST(an_array_of_one_cell_is_a_scalar_on_every_device)
{
    ashlar_context *context = test_devices(2, NULL);
    const ashlar_type *u32 = ashlar_type_named("u32");
    ashlar_array_params params = {.shape = {2, {2, 3}}, .split = ASHLAR_PARAMS(ashlar_split, 0)};
    ashlar_arg a =
        ASHLAR_ARRAY_ARG("a", rig_array(context, params, (uint32_t[]){1, 2, 3, 4, 5, 6}));
    ashlar_arg k = ASHLAR_ARRAY_ARG(
        "k",
        rig_array(context, (ashlar_array_params){.shape = {1, {1}}, .device = 1}, &(uint32_t){10}));
    ashlar_query *scale = QUERY(context, SELECT("it * k", u32));
    ashlar_query *greatest = QUERY(context, SELECT("it + k", u32), ASHLAR_STEP(ASHLAR_MAX));
    rig_expect_result(RUN(scale, a, k), "u32", 6, (uint32_t[]){10, 20, 30, 40, 50, 60});
    rig_run(greatest, (ashlar_query_run_params){
                          .args = (ashlar_arg[]){a, k}, .arg_count = 2, .into = k.array});
    rig_expect_result(RUN(scale, a, k), "u32", 6, (uint32_t[]){16, 32, 48, 64, 80, 96});
    rig_expect_result(rig_run(greatest, (ashlar_query_run_params){.args = &k,
                                                                  .arg_count = 1,
                                                                  .source = ASHLAR_FROM_RANGE,
                                                                  .shape = {1, {5}}}),
                      "u32", 1, &(uint32_t){4 + 16});
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("axes");
    TCase *cases = test_case(suite, "axes");
    tcase_add_loop_test(cases, an_aggregate_along_axes_agrees_with_plain_loops, 0, FIRST_LARGE);
    tcase_add_test(cases, axes_that_cannot_be_had_are_refused);
    TCase *large = test_case(suite, "large");
    test_add_rows(suite, large, an_aggregate_along_axes_agrees_with_plain_loops, FIRST_LARGE,
                  COUNT(ways), 4);
    tcase_add_test(large, a_cell_with_no_elements_has_no_maximum_and_a_sum_of_zero);
    tcase_add_test(large, a_streamed_sum_of_floats_repeats_bit_for_bit);
    tcase_add_test(large, an_array_of_one_cell_is_a_scalar_on_every_device);
    return suite;
}
