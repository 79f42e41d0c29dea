/* Each aggregate, with the values that NumPy gives at the edges. */
#include "tests/query/rig.h"

#include <math.h>
#include <stdlib.h>

static ashlar_arg line_of(ashlar_context *context, const char *type, size_t count,
                          const void *cells)
{
    ashlar_array_params params = {.type = ashlar_type_named(type), .shape = {1, {(int64_t)count}}};
    return (ashlar_arg)ASHLAR_ARRAY_ARG("a", rig_array(context, params, count ? cells : NULL));
}

START_TEST(small_integers_add_up_in_64_bits)
{
    ashlar_context *context = test_context(NULL);
    ashlar_arg a = line_of(context, "i32", 3, (int32_t[]){INT32_MIN, INT32_MIN, 7});
    rig_expect_result(RUN(QUERY(context, ASHLAR_STEP(ASHLAR_SUM)), a), "i64", 1,
                      &(int64_t){2 * (int64_t)INT32_MIN + 7});
    ashlar_arg b = line_of(context, "u8", 3, (uint8_t[]){255, 1, 2});
    b.name = "b";
    rig_expect_result(RUN(QUERY(context, ASHLAR_STEP(ASHLAR_DOT, "b")), a, b), "i64", 1,
                      &(int64_t){256 * (int64_t)INT32_MIN + 14});
    ashlar_context_release(context);
}
END_TEST

START_TEST(the_variance_keeps_its_digits_beside_a_large_mean)
{
    enum { CELLS = 3 * 1111 };
    static double cells[CELLS];
    static float narrow[CELLS];
    for (int i = 0; i < CELLS; i++) {
        cells[i] = 1e12 + i % 3;
        narrow[i] = 1e7f + (float)(i % 3);
    }
    ashlar_context *context = test_context(NULL);
    ashlar_query *query = QUERY(context, ASHLAR_STEP(ASHLAR_VAR));
    bool wide = rig_has_f64(context);
    ashlar_arg a =
        wide ? line_of(context, "f64", CELLS, cells) : line_of(context, "f32", CELLS, narrow);
    double variance = rig_real(RUN(query, a));
    ck_assert_double_eq_tol(variance, 2.0 / 3, wide ? 1e-9 : 1e-5);
    ck_assert(rig_real(RUN(query, a)) == variance);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_nan_spreads_and_the_first_of_equals_wins)
{
    enum { CELLS = 5000 };
    static float cells[CELLS];
    cells[4100] = cells[77] = cells[78] = 9;
    ashlar_context *context = test_context(NULL);
    ashlar_query *argmax = QUERY(context, ASHLAR_STEP(ASHLAR_ARGMAX));
    ashlar_query *min = QUERY(context, ASHLAR_STEP(ASHLAR_MIN));
    cells[4999] = -1;
    ashlar_arg a = line_of(context, "f32", CELLS, cells);
    rig_expect_result(RUN(argmax, a), "i64", 1, &(int64_t){77});
    rig_expect_result(RUN(min, a), "f32", 1, &(float){-1});
    cells[4500] = cells[1234] = NAN;
    a = line_of(context, "f32", CELLS, cells);
    rig_expect_result(RUN(argmax, a), "i64", 1, &(int64_t){1234});
    rig_expect_result(RUN(min, a), "f32", 1, &(float){NAN});
    ashlar_context_release(context);
}
END_TEST

START_TEST(nothing_has_a_sum_but_no_mean_and_no_greatest)
{
    ashlar_context *context = test_context(NULL);
    ashlar_arg a = line_of(context, "f32", (size_t)_i, (float[]){1});
    ck_assert(rig_real(RUN(QUERY(context, WHERE("it > 1"), ASHLAR_STEP(ASHLAR_SUM)), a)) == 0);
    ck_assert(isnan(rig_real(RUN(QUERY(context, WHERE("it > 1"), ASHLAR_STEP(ASHLAR_MEAN)), a))));
    REFUSED(ashlar_query_run(QUERY(context, WHERE("it > 1"), ASHLAR_STEP(ASHLAR_MAX)),
                             ASHLAR_PARAMS(ashlar_query_run_params, &a, 1), NULL, NULL),
            ASHLAR_ERROR_STATE, "no elements");
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_histogram_closes_its_last_bin_and_skips_what_is_outside)
{
    /* numpy.histogram(cells, 10, (0, 1)): 0.3 lies below the edge 0.30000000000000004. */
    static const double cells[] = {0, 0.1, 0.3, 0.6, 0.7, 0.95, 1, 1.5, -0.1, NAN, INFINITY};
    ashlar_context *context = test_context(NULL);
    float narrow[COUNT(cells)];
    for (size_t i = 0; i < COUNT(cells); i++)
        narrow[i] = (float)cells[i];
    bool wide = rig_has_f64(context);
    ashlar_arg a =
        line_of(context, wide ? "f64" : "f32", COUNT(cells), wide ? (const void *)cells : narrow);
    rig_expect_result(RUN(QUERY(context, ASHLAR_STEP(ASHLAR_HISTOGRAM, .bins = 10, .high = 1)), a),
                      "i64", 10,
                      wide ? (int64_t[]){1, 1, 1, 0, 0, 1, 1, 0, 0, 2}
                           : (int64_t[]){1, 1, 0, 1, 0, 0, 1, 1, 0, 2});
    static const int64_t many[8192] = {
        [0] = 1, [409] = 1, [1228] = 1, [2457] = 1, [2867] = 1, [3891] = 1, [4096] = 1, [6144] = 1};
    rig_expect_result(
        RUN(QUERY(context, ASHLAR_STEP(ASHLAR_HISTOGRAM, .bins = 8192, .high = 2)), a), "i64", 8192,
        many);
    /* For floats NumPy rounds the edges too, so 0.7f and 0.9f lie on theirs. */
    a = line_of(context, "f32", 3, (float[]){0.1f, 0.7f, 0.9f});
    rig_expect_result(RUN(QUERY(context, ASHLAR_STEP(ASHLAR_HISTOGRAM, .bins = 10, .high = 1)), a),
                      "i64", 10, (int64_t[]){0, 1, 0, 0, 0, 0, 0, 1, 0, 1});
    ashlar_context_release(context);
}
END_TEST

START_TEST(the_callers_own_expression_reduces_any_type)
{
    ashlar_context *context = test_context(NULL);
    ashlar_query *query = QUERY(context, SELECT("(int2)(it, -it)", ashlar_type_named("i32x2")),
                                ASHLAR_STEP(ASHLAR_REDUCE, "max(a, b)"));
    rig_expect_result(rig_run(query, (ashlar_query_run_params){.source = ASHLAR_FROM_RANGE,
                                                               .shape = {1, {3000}},
                                                               .first = 5}),
                      "i32x2", 1, (int32_t[]){3004, -5});
    ashlar_context_release(context);
}
END_TEST

START_TEST(any_byte_of_a_bool_but_zero_counts_as_one)
{
    ashlar_context *context = test_context(NULL);
    ashlar_arg a = line_of(context, "bool", 4, (uint8_t[]){0, 1, 2, 255});
    ashlar_arg k = ASHLAR_VALUE_ARG("k", "bool", &(uint8_t){7});
    rig_expect_result(RUN(QUERY(context, SELECT("it + 10 * a + 100 * k", ashlar_type_named("i32")),
                                ASHLAR_STEP(ASHLAR_SUM)),
                          a, k),
                      "i64", 1, &(int64_t){433});
    rig_expect_result(RUN(QUERY(context, ASHLAR_STEP(ASHLAR_REDUCE, "256 * (a + b)")), a), "bool",
                      1, &(uint8_t){1});
    a = line_of(context, "f32", 4, (float[]){1.5f, 256, 0.5f, 0});
    rig_expect_result(RUN(QUERY(context, SELECT("it", ashlar_type_named("bool"))), a), "bool", 4,
                      (uint8_t[]){1, 1, 1, 0});
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("aggregates");
    TCase *cases = test_case(suite, "aggregates");
    tcase_add_test(cases, small_integers_add_up_in_64_bits);
    tcase_add_test(cases, the_variance_keeps_its_digits_beside_a_large_mean);
    tcase_add_test(cases, a_nan_spreads_and_the_first_of_equals_wins);
    tcase_add_loop_test(cases, nothing_has_a_sum_but_no_mean_and_no_greatest, 0, 2);
    tcase_add_test(cases, a_histogram_closes_its_last_bin_and_skips_what_is_outside);
    tcase_add_test(cases, the_callers_own_expression_reduces_any_type);
    tcase_add_test(cases, any_byte_of_a_bool_but_zero_counts_as_one);
    return suite;
}
