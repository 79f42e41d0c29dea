/* Sources, selects, names and refusals. */
#include "tests/query/rig.h"

#include <stdlib.h>
#include <string.h>

static const ashlar_array_params line = {.shape = {1, {5}}};
static const uint32_t five[] = {3, 0, 4, 1, 5};

START_TEST(a_range_goes_through_a_chain_of_selects)
{
    ashlar_context *context = test_context(NULL);
    ashlar_query *query = QUERY(context, SELECT("it * -2 + 3"), SELECT("abs(it) // a comment"),
                                SELECT("ldexp((float)it, 2)", ashlar_type_named("i32")));
    int32_t expected[50];
    for (int i = 0; i < 50; i++)
        expected[i] = 4 * abs((i - 20) * -2 + 3);
    rig_expect_result(rig_run(query, (ashlar_query_run_params){.source = ASHLAR_FROM_RANGE,
                                                               .shape = {1, {50}},
                                                               .first = -20}),
                      "i32", 50, expected);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_value_and_host_memory_are_sources)
{
    ashlar_context *context = test_context(NULL);
    ashlar_query *query = QUERY(context, SELECT("(uint2)(it + index, 10 * c0 + c1)"));
    ashlar_query_run_params params = {.source = ASHLAR_FROM_VALUE,
                                      .shape = {2, {2, 2}},
                                      .type = ashlar_type_named("u32"),
                                      .data = five};
    rig_expect_result(rig_run(query, params), "u32x2", 4, (uint32_t[]){3, 0, 4, 1, 5, 10, 6, 11});
    params.source = ASHLAR_FROM_HOST;
    rig_expect_result(rig_run(query, params), "u32x2", 4, (uint32_t[]){3, 0, 1, 1, 6, 10, 4, 11});
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_changed_parameter_builds_nothing_and_the_result_may_be_an_input)
{
    ashlar_context *context = test_context(NULL);
    ashlar_query *query = QUERY(context, SELECT("a * k", ashlar_type_named("u32")));
    ashlar_array *a = rig_array(context, line, five);
    uint64_t programs[2];
    for (uint32_t k = 2; k <= 3; k++) {
        const ashlar_arg args[] = {ASHLAR_VALUE_ARG("k", "u32", &k), ASHLAR_ARRAY_ARG("a", a)};
        OK(ashlar_query_run(query, ASHLAR_PARAMS(ashlar_query_run_params, args, 2, .into = a), NULL,
                            NULL));
        programs[k - 2] =
            rig_stats(context, 0).programs_built + rig_stats(context, 0).programs_loaded;
    }
    ck_assert_uint_eq(programs[0], programs[1]);
    rig_expect(a, (uint32_t[]){18, 0, 24, 6, 30});
    ashlar_context_release(context);
}
END_TEST

typedef struct pair {
    float part;
    uint32_t whole;
} pair;

START_TEST(a_select_builds_a_struct_and_a_where_keeps_it)
{
    const ashlar_field fields[] = {ASHLAR_FIELD(pair, part, "f32"),
                                   ASHLAR_FIELD(pair, whole, "u32")};
    const ashlar_type *type;
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, "position", sizeof(pair), fields, 2),
                          &type));
    ashlar_context *context = test_context(NULL);
    ashlar_query *query = QUERY(context, WHERE("a"), SELECT("(position){a / 2.0f, 12 / a}", type),
                                WHERE("it.part > 1"), SELECT("it"));
    rig_expect_result(RUN(query, ASHLAR_ARRAY_ARG("a", rig_array(context, line, five))), "position",
                      3, (pair[]){{1.5f, 4}, {2, 3}, {2.5f, 2}});
    ashlar_context_release(context);
    ashlar_type_release(type);
}
END_TEST

START_TEST(later_steps_see_a_select_rounded_to_f16)
{
    ashlar_context *context = test_context(NULL);
    ashlar_query *query =
        QUERY(context, SELECT("2048 + it", ashlar_type_named("f16")), ASHLAR_STEP(ASHLAR_SUM));
    ashlar_query_run_params range = {.source = ASHLAR_FROM_RANGE, .shape = {1, {2}}};
    ck_assert_double_eq(rig_real(rig_run(query, range)), 2048 + 2048);
    ashlar_context_release(context);
}
END_TEST

START_TEST(results_are_fetched_by_the_name_of_a_query_or_a_step)
{
    ashlar_context *context = test_context(NULL);
    ashlar_query *query = rig_query(context, "large", &(ashlar_step)WHERE("it > 3"), 1);
    ashlar_array *a = rig_array(context, line, five), *result;
    const ashlar_query_run_params params = {sizeof params, &(ashlar_arg)ASHLAR_ARRAY_ARG("a", a),
                                            1};
    ashlar_queue *queue;
    ashlar_list *list;
    OK(ashlar_queue_create(context, NULL, &queue));
    OK(ashlar_list_create(context, &list));
    REFUSED(ashlar_query_get_result(context, "large", &result), ASHLAR_ERROR_STATE, "no result");
    REFUSED(ashlar_query_run(query, &params, ASHLAR_PARAMS(ashlar_async, queue), &result),
            ASHLAR_ERROR_ARGUMENT, "fetch it by name");
    OK(ashlar_query_run(query, &params, ASHLAR_PARAMS(ashlar_async, queue), NULL));
    OK(ashlar_query_get_result(context, "large", &result));
    rig_expect_result(result, "u32", 2, (uint32_t[]){4, 5});

    OK(ashlar_query_run(query, &params,
                        ASHLAR_PARAMS(ashlar_async, queue, .list = list, .name = "step"), NULL));
    for (uint32_t value = 3; value <= 4; value++) {
        OK(ashlar_fill(a, &value, NULL));
        OK(ashlar_list_run(list, ASHLAR_PARAMS(ashlar_async, NULL)));
        OK(ashlar_list_get_result(list, "step", &result));
        rig_expect_result(result, "u32", value == 3 ? 0 : 5, (uint32_t[]){4, 4, 4, 4, 4});
    }
    ashlar_query *twin;
    REFUSED(
        ashlar_query_create(context, ASHLAR_PARAMS(ashlar_query_params, .name = "large"), &twin),
        ASHLAR_ERROR_ARGUMENT, "already");
    ashlar_query_release(query);
    REFUSED(ashlar_query_get_result(context, "large", &result), ASHLAR_ERROR_ARGUMENT, "no query");
    ashlar_context_release(context);
}
END_TEST

static ashlar_status try_steps(ashlar_context *context, ashlar_step first, ashlar_step second,
                               ashlar_query_run_params params)
{
    ashlar_query *query = NULL;
    params.struct_size = sizeof params;
    ashlar_status status = ashlar_query_create(
        context, ASHLAR_PARAMS(ashlar_query_params, (ashlar_step[]){first, second}, 2), &query);
    return status == ASHLAR_OK ? ashlar_query_run(query, &params, NULL, NULL) : status;
}

START_TEST(what_is_wrong_is_named)
{
    const ashlar_status wrong = ASHLAR_ERROR_ARGUMENT;
    ashlar_context *context = test_context(NULL);
    ashlar_array *other = rig_array(context, (ashlar_array_params){.shape = {2, {5, 1}}}, five);
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("a", rig_array(context, line, five)),
                               ASHLAR_ARRAY_ARG("b", other)};
    const ashlar_query_run_params one = {.args = args, .arg_count = 1};
    const ashlar_step same = SELECT("it", ashlar_type_named("u32")), sum = ASHLAR_STEP(ASHLAR_SUM);
    bool named = test_compiler_tells_lines(context);
    REFUSED(try_steps(context, same, (ashlar_step)SELECT("it + misspelt"), one), ASHLAR_ERROR_BUILD,
            named ? "step 2, select it + misspelt" : "misspelt");
    REFUSED(try_steps(context, (ashlar_step)WHERE("it >"), sum, one), ASHLAR_ERROR_BUILD,
            named ? "step 1, where it >" : "expected expression");
    REFUSED(try_steps(context, same, same, (ashlar_query_run_params){.args = args, .arg_count = 2}),
            wrong, "'b' has the shape 5x1, but 'a' has 5");
    REFUSED(try_steps(context, same, same,
                      (ashlar_query_run_params){.args = args, .arg_count = 1, .into = other}),
            wrong, "the result is 5 of u32, but `into` is 5x1 of u32");
    REFUSED(try_steps(context, sum, same, one), wrong, "step 1: sum is an aggregate");
    REFUSED(try_steps(context, same, (ashlar_step)WHERE(" "), one), wrong, "takes an expression");
    REFUSED(try_steps(context, same, (ashlar_step)ASHLAR_STEP(ASHLAR_HISTOGRAM), one), wrong,
            "bins");
    REFUSED(try_steps(context, (ashlar_step)SELECT("it", ashlar_type_named("u32x2")), sum, one),
            wrong, "`it` is u32x2");
    REFUSED(try_steps(context, same, same, (ashlar_query_run_params){0}), wrong, "needs an array");
    REFUSED(try_steps(context, same, same,
                      (ashlar_query_run_params){
                          .source = ASHLAR_FROM_RANGE, .shape = {1, {2}}, .first = INT32_MAX}),
            wrong, "does not fit in i32");
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_mistyped_type_is_refused_where_needed_and_else_the_default)
{
    const ashlar_type *mistyped = ashlar_type_named("f33");
    ck_assert_ptr_null(mistyped);
    ck_assert_ptr_nonnull(strstr(ashlar_error_message(), "no type 'f33'"));
    ashlar_context *context = test_context(NULL);
    ashlar_query *query = QUERY(context, SELECT("it", mistyped));
    ashlar_query_run_params params = {sizeof params, .source = ASHLAR_FROM_HOST, .shape = {1, {5}},
                                      .type = mistyped, .data = five};
    REFUSED(ashlar_query_run(query, &params, NULL, NULL), ASHLAR_ERROR_ARGUMENT, "type");
    params.type = ashlar_type_named("u32");
    rig_expect_result(rig_run(query, params), "u32", 5, five);
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("steps");
    TCase *cases = test_case(suite, "steps");
    tcase_add_test(cases, a_range_goes_through_a_chain_of_selects);
    tcase_add_test(cases, a_value_and_host_memory_are_sources);
    tcase_add_test(cases, a_changed_parameter_builds_nothing_and_the_result_may_be_an_input);
    tcase_add_test(cases, a_select_builds_a_struct_and_a_where_keeps_it);
    tcase_add_test(cases, later_steps_see_a_select_rounded_to_f16);
    tcase_add_test(cases, results_are_fetched_by_the_name_of_a_query_or_a_step);
    tcase_add_test(cases, what_is_wrong_is_named);
    tcase_add_test(cases, a_mistyped_type_is_refused_where_needed_and_else_the_default);
    return suite;
}
