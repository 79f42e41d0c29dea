/* One select, one where and one aggregate, however the arrays are stored and whatever the device's
 * way of taking cells. */
#include "lib/device/context.h"

#include "tests/query/rig.h"
#include "tests/support/quirks.h"

#include <stdlib.h>

static const struct way {
    ashlar_shape shape;
    const char *layouts[2];
    int devices;
    uint64_t max_alloc_bytes;
    uint64_t budget_bytes;
    bool other_walk; /* a GPU's kernels on a CPU, or the reverse */
} ways[] = {
    {{3, {11, 23, 37}}, {"linear", "linear"}, 1},
    {{3, {11, 23, 37}}, {"overlap:4,halo=1", "linear:order=F"}, 1},
    {{3, {11, 23, 37}}, {"linear", "linear"}, 1, .budget_bytes = 32768},
    {{3, {11, 23, 37}}, {"linear", "linear"}, 4},
    {{3, {11, 23, 37}}, {"linear", "linear"}, 1, .other_walk = true},
    {{3, {16, 16, 32}}, {"morton", "morton"}, 1},
    {{3, {11, 23, 37}}, {"linear", "linear"}, 1, .max_alloc_bytes = 2048},
    {{3, {71, 67, 37}}, {"brick:8", "linear"}, 1, .other_walk = true},
};
#define FIRST_LARGE 4

static ashlar_context *context_for(const struct way *way)
{
    ashlar_context *context = test_devices(
        way->devices, ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = way->max_alloc_bytes,
                                    .budget_bytes = way->budget_bytes));
    test_pose_as_cpu(context, context->devices->quirks.loops_cells != way->other_walk);
    return context;
}

START_TEST(storage_changes_no_result)
{
    const struct way *way = &ways[_i];
    ashlar_context *context = context_for(way);
    size_t count = rig_cells(way->shape), kept = 0;
    uint32_t *cells = test_random_bytes(2 * count * sizeof *cells, 7);
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("a", NULL), ASHLAR_ARRAY_ARG("b", NULL)};
    const ashlar_split grid = {sizeof grid, .parts = {2, 1, 2}};
    for (size_t i = 0; i < 2; i++) {
        ashlar_array_params params = {.shape = way->shape,
                                      .layout = way->layouts[i],
                                      .split = way->devices > 1 ? &grid : NULL};
        OK(ashlar_pool_named(context, way->budget_bytes ? "host" : "device", &params.pool));
        args[i].array = rig_array(context, params, cells + i * count);
    }
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        cells[i] ^= cells[count + i];
    const ashlar_step mix = SELECT("a ^ b", ashlar_type_named("u32"));
    rig_expect_result(RUN(QUERY(context, mix), args[0], args[1]), "u32", count, cells);
    for (size_t i = 0; i < count; i++)
        if (cells[i] % 3)
            sum += cells[kept++] = cells[i];
    rig_expect_result(RUN(QUERY(context, mix, WHERE("it % 3")), args[0], args[1]), "u32", kept,
                      cells);
    rig_expect_result(
        RUN(QUERY(context, mix, WHERE("it % 3"), ASHLAR_STEP(ASHLAR_SUM)), args[0], args[1]), "u64",
        1, &sum);
    ck_assert(!way->budget_bytes || rig_stats(context, 0).peak_bytes <= way->budget_bytes);
    free(cells);
    ashlar_context_release(context);
}
END_TEST

START_TEST(the_first_least_is_found_across_shards_through_a_view)
{
    ashlar_context *context = test_devices(2, NULL);
    uint32_t cells[6][8];
    for (int i = 0; i < 6 * 8; i++)
        cells[i / 8][i % 8] = 5;
    cells[0][0] = 0;
    cells[1][6] = cells[4][2] = 1;
    ashlar_array *view,
        *array = rig_array(
            context,
            (ashlar_array_params){.shape = {2, {6, 8}}, .split = ASHLAR_PARAMS(ashlar_split, NULL)},
            cells);
    OK(ashlar_array_view(
        array, ASHLAR_PARAMS(ashlar_view_params, &(ashlar_box){{1, 0}, {5, 8}}, {1, 2}, 2, {1, 0}),
        &view));
    rig_expect_result(RUN(QUERY(context, ASHLAR_STEP(ASHLAR_ARGMIN)), ASHLAR_ARRAY_ARG("a", view)),
                      "i64", 1, &(int64_t){1 * 5 + 3});
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_where_may_keep_more_segments_than_a_kernel_has_arguments)
{
    enum { CELLS = 600 * 128 };
    static int32_t expected[CELLS];
    for (int i = 0; i < CELLS; i++)
        expected[i] = i + 1;
    ashlar_context *context = context_for(&(struct way){.devices = 1, .max_alloc_bytes = 512});
    ashlar_query *query = QUERY(context, SELECT("(int)it"), WHERE("it > 0"));
    rig_expect_result(rig_run(query, (ashlar_query_run_params){.source = ASHLAR_FROM_RANGE,
                                                               .shape = {1, {CELLS + 1}}}),
                      "i32", CELLS, expected);
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("storage");
    TCase *cases = test_case(suite, "storage");
    tcase_add_loop_test(cases, storage_changes_no_result, 0, FIRST_LARGE);
    tcase_add_test(cases, the_first_least_is_found_across_shards_through_a_view);
    TCase *large = test_case(suite, "large");
    test_add_rows(suite, large, storage_changes_no_result, FIRST_LARGE, COUNT(ways), 4);
    tcase_add_test(large, a_where_may_keep_more_segments_than_a_kernel_has_arguments);
    return suite;
}
