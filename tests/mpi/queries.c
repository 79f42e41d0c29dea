/* Queries over all ranks' cells, against plain loops. It runs on three ranks; one has no cells. */
#include "lib/device/context.h"
#include "tests/mpi/ranks.h"

#include <math.h>

#define SHAPE ((ashlar_shape){2, {ROWS, COLUMNS}})

enum { ROWS = 23, COLUMNS = 19, CELLS = ROWS * COLUMNS, BASE = 1000000, BINS = 5 };

static int32_t input[CELLS];
static ashlar_array *array;

static void spread_input(void)
{
    uint64_t seed = 1;
    for (int i = 0; i < CELLS; i++)
        input[i] = BASE + (int32_t)(test_random(&seed) % 100);
    /* The first of these in row-major order is the later rank's. */
    input[2 * COLUMNS - 1] = input[2 * COLUMNS] = BASE - 1;
    array =
        ranks_array("i32", SHAPE, NULL,
                    ASHLAR_PARAMS(ashlar_split, .parts = {1, 3}, .weights = (double[]){0, 1, 2}));
    OK(ashlar_mpi_scatter(team, array, input, 0));
}

static ashlar_query *create(const ashlar_step *steps, size_t count)
{
    ashlar_query *query = NULL;
    OK(ashlar_query_create(ashlar_mpi_get_context(team),
                           ASHLAR_PARAMS(ashlar_query_params, .steps = steps, .step_count = count),
                           &query));
    return query;
}

static ashlar_status aggregate(const ashlar_step *steps, size_t count, void *value)
{
    ashlar_arg arg = ASHLAR_ARRAY_ARG("a", array);
    ashlar_array *result = NULL;
    ashlar_status status = ashlar_mpi_query_run(
        team, create(steps, count),
        ASHLAR_PARAMS(ashlar_query_run_params, .args = &arg, .arg_count = 1), &result);
    return status == ASHLAR_OK ? ashlar_download(result, value, NULL, NULL) : status;
}

START_TEST(sum_and_variance_count_every_cell_once)
{
    int64_t sum = 0;
    double squares = 0;
    for (int i = 0; i < CELLS; i++)
        sum += input[i];
    for (int i = 0; i < CELLS; i++)
        squares += pow(input[i] - (double)sum / CELLS, 2);
    int64_t found = 0;
    union {
        double f64;
        float f32;
    } variance = {0};
    OK(aggregate(&(ashlar_step)ASHLAR_STEP(ASHLAR_SUM), 1, &found));
    OK(aggregate(&(ashlar_step)ASHLAR_STEP(ASHLAR_VAR), 1, &variance));
    EVERYWHERE(found == sum);
    bool wide = ashlar_mpi_get_context(team)->devices->info.has_f64;
    EVERYWHERE(fabs((wide ? variance.f64 : variance.f32) * CELLS / squares - 1) <
               (wide ? 1e-9 : 1e-4));
}

START_TEST(a_mean_is_refused_where_only_some_ranks_have_f64)
{
    bool *has_f64 = &ashlar_mpi_get_context(team)->devices->info.has_f64, had = *has_f64;
    *has_f64 &= own_rank != 1;
    ashlar_status status = aggregate(&(ashlar_step)ASHLAR_STEP(ASHLAR_MEAN), 1, &(double){0});
    *has_f64 = had;
    REFUSED(status, had ? ASHLAR_ERROR_UNSUPPORTED : ASHLAR_OK, had ? "2 of 3 ranks have it" : "");
}

START_TEST(argmin_is_the_first_in_the_whole_array)
{
    int64_t index = 0;
    OK(aggregate(&(ashlar_step)ASHLAR_STEP(ASHLAR_ARGMIN), 1, &index));
    EVERYWHERE(index == 2 * COLUMNS - 1);
}

START_TEST(a_where_may_leave_some_ranks_or_all_with_nothing)
{
    ashlar_step steps[] = {ASHLAR_STEP(ASHLAR_WHERE, "c0 == 3 && c1 == 18"),
                           ASHLAR_STEP(ASHLAR_MAX)};
    int32_t greatest = 0;
    OK(aggregate(steps, 2, &greatest));
    EVERYWHERE(greatest == input[3 * COLUMNS + 18]);
    steps[0].expression = "it < 0";
    REFUSED(aggregate(steps, 2, &greatest), ASHLAR_ERROR_STATE, "there are no elements");
}

START_TEST(every_rank_gets_the_aggregates_along_an_axis)
{
    int64_t columns[COLUMNS] = {0}, rows[ROWS] = {0}, found[ROWS];
    for (int i = 0; i < CELLS; i++) {
        columns[i % COLUMNS] += input[i];
        if (input[i] < input[i - i % COLUMNS + rows[i / COLUMNS]])
            rows[i / COLUMNS] = i % COLUMNS;
    }
    OK(aggregate(&(ashlar_step)ASHLAR_STEP(ASHLAR_SUM, .axes = 1), 1, found));
    EVERYWHERE(memcmp(found, columns, sizeof columns) == 0);
    /* One rank's little room makes all take the result in several chunks. */
    ashlar_context *context = ashlar_mpi_get_context(team);
    for (int round = 0; round < 2; round++) {
        OK(ashlar_device_set_budget(context, 0, round && own_rank == 0 ? 8192 : 0));
        OK(aggregate(&(ashlar_step)ASHLAR_STEP(ASHLAR_ARGMIN, .axes = 2), 1, found));
        EVERYWHERE(memcmp(found, rows, sizeof rows) == 0);
    }
    OK(ashlar_device_set_budget(context, 0, 0));
}

START_TEST(a_histogram_adds_up_all_ranks_bins)
{
    int64_t expected[BINS] = {0};
    int64_t found[BINS];
    for (int i = 0; i < CELLS; i++)
        expected[(input[i] - BASE) / 20] += input[i] >= BASE;
    OK(aggregate(&(ashlar_step)ASHLAR_STEP(ASHLAR_HISTOGRAM, .bins = BINS, .low = BASE - 0.5,
                                           .high = BASE + 99.5),
                 1, found));
    EVERYWHERE(memcmp(found, expected, sizeof found) == 0);
}

START_TEST(a_select_fills_an_array_that_is_spread_otherwise)
{
    int32_t expected[CELLS];
    for (int i = 0; i < CELLS; i++)
        expected[i] = input[i] + i;
    ashlar_query *query = create(&(ashlar_step)ASHLAR_STEP(ASHLAR_SELECT, "it + (int)index"), 1);
    ashlar_arg arg = ASHLAR_ARRAY_ARG("a", array);
    ashlar_query_run_params params = {sizeof params, &arg, 1};
    REFUSED(ashlar_mpi_query_run(team, query, &params, NULL), ASHLAR_ERROR_ARGUMENT, "`into`");
    REFUSED(ashlar_query_run(query, &params, NULL, NULL), ASHLAR_ERROR_ARGUMENT, "other ranks own");
    params.into = ranks_array("i32", SHAPE, NULL, NULL);
    OK(ashlar_mpi_query_run(team, query, &params, NULL));
    ranks_expect(params.into, expected, sizeof expected);
}

START_TEST(ranks_with_different_queries_all_fail)
{
    int64_t found = 0;
    REFUSED(aggregate(&(ashlar_step)ASHLAR_STEP(own_rank ? ASHLAR_SUM : ASHLAR_COUNT), 1, &found),
            ASHLAR_ERROR_ARGUMENT, "ranks differ");
}

Suite *test_suite(void)
{
    Suite *suite = ranks_suite("queries");
    TCase *tests = test_case(suite, "queries");
    tcase_add_checked_fixture(tests, spread_input, NULL);
    tcase_add_test(tests, every_rank_gets_the_aggregates_along_an_axis);
    tcase_add_test(tests, sum_and_variance_count_every_cell_once);
    tcase_add_test(tests, a_mean_is_refused_where_only_some_ranks_have_f64);
    tcase_add_test(tests, argmin_is_the_first_in_the_whole_array);
    tcase_add_test(tests, a_where_may_leave_some_ranks_or_all_with_nothing);
    tcase_add_test(tests, a_histogram_adds_up_all_ranks_bins);
    tcase_add_test(tests, a_select_fills_an_array_that_is_spread_otherwise);
    tcase_add_test(tests, ranks_with_different_queries_all_fail);
    return suite;
}
