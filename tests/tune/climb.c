/* The climb and the ranking, on made-up times. */
#include "lib/tune/tuning.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>

static const ashlar_traversal rows = {{1, 2, 128}, {1, 1, 1}};

/* A bowl whose bottom is at `best`. */
static double distance(const ashlar_traversal *at, const ashlar_traversal *best)
{
    double sum = 1;
    for (int axis = 0; axis < 3; axis++)
        sum += fabs(log2((double)at->group[axis] / best->group[axis])) +
               fabs(log2((double)at->cells[axis] / best->cells[axis]));
    return sum;
}

/* A plain with one pit at `best`, which no slope leads to. */
static double pit(const ashlar_traversal *at, const ashlar_traversal *best)
{
    return memcmp(at, best, sizeof *at) ? 2 : 1;
}

static ashlar_traversal climb_on(double (*time)(const ashlar_traversal *, const ashlar_traversal *),
                                 const ashlar_traversal *best, int64_t depth, ash_effort effort)
{
    ash_climb climb = ash_climb_begin(&rows, &(ashlar_shape){3, {depth, 512, 512}}, false);
    ashlar_traversal next;
    while (ash_climb_next(&climb, effort, NULL, &next)) {
        ck_assert_int_le(next.group[0] * next.group[1] * next.group[2], 256);
        ck_assert(effort > ASH_EFFORT_GROUPS || !memcmp(next.cells, rows.cells, sizeof rows.cells));
        OK(ash_climb_record(&climb, &next, time(&next, best)));
    }
    ck_assert_uint_lt(climb.count, effort == ASH_EFFORT_ALL ? 1000 : 100);
    free(climb.attempts);
    return next;
}

START_TEST(a_climb_finds_the_bottom_of_a_bowl)
{
    const ashlar_traversal best = {{4, 8, 2}, {2, 1, 4}};
    ashlar_traversal found = climb_on(distance, &best, 512, ASH_EFFORT_CELLS);
    ck_assert_mem_eq(&found, &best, sizeof best);
    found = climb_on(distance, &best, 512, ASH_EFFORT_GROUPS);
    ck_assert_mem_eq(found.group, best.group, sizeof best.group);
    ck_assert_int_eq(climb_on(distance, &best, 2, ASH_EFFORT_GROUPS).group[0], 2);
}
END_TEST

START_TEST(only_an_exhaustive_climb_finds_a_pit)
{
    const ashlar_traversal best = {{16, 1, 8}, {2, 2, 1}};
    ashlar_traversal found = climb_on(pit, &best, 512, ASH_EFFORT_CELLS);
    ck_assert_mem_eq(&found, &rows, sizeof rows);
    found = climb_on(pit, &best, 512, ASH_EFFORT_ALL);
    ck_assert_mem_eq(&found, &best, sizeof best);
}
END_TEST

/* Linear takes 100 s, give or take 1. */
static const struct {
    double samples[3];
    ashlar_verdict verdict;
    double payback;
} rivals[] = {
    {{49, 50, 51}, ASHLAR_OTHER_WINS, 3},
    {{98, 98, 98}, ASHLAR_WITHIN_NOISE, 60},
    {{60, 80, 100}, ASHLAR_WITHIN_NOISE, 6},
    {{90, 101, 102}, ASHLAR_BASELINE_WINS, INFINITY},
};

START_TEST(a_layout_is_picked_only_if_it_leads_by_more_than_the_noise)
{
    ashlar_tuning *tuning = test_allocate(sizeof *tuning);
    ash_candidate *rival = NULL;
    tuning->array_count = 1;
    OK(ash_tuning_add(tuning, (const char *[]){"linear"}, &tuning->baseline));
    OK(ash_tuning_add(tuning, (const char *[]){"morton"}, &rival));
    rival->convert_s = 120;
    for (int i = 0; i < 3; i++) {
        ash_candidate_sample(tuning->baseline, 101 - i);
        ash_candidate_sample(rival, rivals[_i].samples[i]);
    }
    ash_tuning_rank(tuning);
    ashlar_tuning_info info = {sizeof info};
    ashlar_candidate_info row = {sizeof row};
    OK(ashlar_tuning_describe(tuning, &info));
    ck_assert_int_eq(info.verdict, rivals[_i].verdict);
    ck_assert_int_eq(info.pick == info.baseline, info.verdict != ASHLAR_OTHER_WINS);
    OK(ashlar_tuning_describe_candidate(tuning, 1 - info.baseline, &row));
    ck_assert(row.round_s == rivals[_i].samples[1] && row.payback_rounds == rivals[_i].payback);
    REFUSED(ashlar_tuning_describe_candidate(tuning, 2, &row), ASHLAR_ERROR_ARGUMENT, "has 2");
    ashlar_tuning_release(tuning);
}
END_TEST

START_TEST(a_staged_tile_is_tried_beside_one_in_place)
{
    const ashlar_shape shape = {3, {256, 256, 256}};
    const ashlar_traversal starts[] = {{.group = {32, 16, 256}}, {.cells = {16, 16, 128}}};
    ash_climb climb = ash_climb_begin(&starts[_i], &shape, true);
    ashlar_traversal next;
    while (ash_climb_next(&climb, ASH_EFFORT_CELLS, NULL, &next)) {
        bool staged = next.cells[2] > 1 && next.group[0] * next.group[1] * next.group[2] == 1;
        OK(ash_climb_record(&climb, &next, staged == _i ? 2 : 1));
    }
    ck_assert_int_eq(ash_climb_best(&climb)->cells[2] > 1, !_i);
    free(climb.attempts);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("climb");
    TCase *tests = test_case(suite, "climb");
    tcase_add_test(tests, a_climb_finds_the_bottom_of_a_bowl);
    tcase_add_test(tests, only_an_exhaustive_climb_finds_a_pit);
    tcase_add_loop_test(tests, a_layout_is_picked_only_if_it_leads_by_more_than_the_noise, 0,
                        COUNT(rivals));
    tcase_add_loop_test(tests, a_staged_tile_is_tried_beside_one_in_place, 0, 2);
    return suite;
}
