/* What passes through the host for staggered grids, lists of points and devices that are peers. */
#include "tests/launch/rig.h"

#include <stdlib.h>

enum { ROWS = 65, COLUMNS = 48, ROW_BYTES = 4 * COLUMNS };

static uint64_t moved_bytes(ashlar_context *context)
{
    int count = 0;
    uint64_t bytes = 0;
    OK(ashlar_device_count(context, &count));
    for (int i = 0; i < count; i++)
        bytes += rig_stats(context, i).uploaded_bytes + rig_stats(context, i).downloaded_bytes;
    return bytes;
}

/* Steps cells between faces, and gives the bytes that a step moves once the halos have room. */
static uint64_t step_staggered(ashlar_context *context, const char *layout)
{
    uint32_t(*cells)[COLUMNS] = test_random_bytes(sizeof *cells * ROWS, 3);
    uint32_t(*faces)[COLUMNS] = test_allocate(sizeof *faces * (ROWS + 1));
    ashlar_array_params params = {.shape = {2, {ROWS, COLUMNS}},
                                  .split =
                                      ASHLAR_PARAMS(ashlar_split, .weights = (double[]){1, 2, 4})};
    ashlar_array *p = rig_array(context, params, cells);
    params.shape.extent[0]++;
    params.layout = layout;
    params.split = ASHLAR_PARAMS(ashlar_split, .like = p);
    ashlar_array *v = rig_array(context, params, faces);
    ashlar_kernel *kernel =
        rig_source(context, "kernel void k(a_PARAM, b_PARAM, int dy) { a_FOREACH(y, x)"
                            " a_SET(y, x, a_GET(y, x) + b_READ(y, x) - 3 * b_READ(y + dy, x)); }");
    uint64_t before = 0;
    for (int step = 0; step < 3; step++) {
        before = moved_bytes(context);
        for (int dy = -1; dy <= 1; dy += 2)
            OK(LAUNCH(kernel, ASHLAR_ARRAY_ARG("a", dy < 0 ? v : p),
                      ASHLAR_VALUE_ARG("dy", "i32", &dy),
                      READS("b", dy < 0 ? p : v,
                            .reach = &(ashlar_reach){0, 2, {{0, dy<0, dy> 0}, {1}}})));
        for (int y = 0; y <= ROWS; y++)
            for (int x = 0; x < COLUMNS; x++)
                faces[y][x] += cells[y < ROWS ? y : y - 1][x] - 3 * cells[y ? y - 1 : 0][x];
        for (int y = 0; y < ROWS; y++)
            for (int x = 0; x < COLUMNS; x++)
                cells[y][x] += faces[y][x] - 3 * faces[y + 1][x];
    }
    uint64_t moved = moved_bytes(context) - before;
    rig_expect(p, cells);
    rig_expect(v, faces);
    free(cells);
    free(faces);
    ashlar_context_release(context);
    return moved;
}

START_TEST(staggered_grids_that_are_split_alike_move_a_row_for_each_cut)
{
    enum { CUTS = 2, LAUNCHES = 2, DOWN_AND_UP = 2 };
    ck_assert_uint_eq(step_staggered(test_devices(3, NULL), _i ? "indexed:8" : "linear"),
                      (uint64_t)CUTS * LAUNCHES * DOWN_AND_UP * ROW_BYTES);
}
END_TEST

START_TEST(halos_between_devices_of_one_cl_context_pass_the_host_by)
{
    ck_assert_uint_eq(step_staggered(test_peers(3, NULL), _i ? "indexed:8" : "linear"), 0);
}
END_TEST

START_TEST(a_split_like_a_view_follows_its_axes_and_ends_with_the_array)
{
    ashlar_context *context = test_devices(4, NULL);
    ashlar_array *view,
        *model = rig_array(
            context,
            (ashlar_array_params){.shape = {2, {40, 6}}, .split = ASHLAR_PARAMS(ashlar_split, 0)},
            NULL);
    OK(ashlar_array_view(model,
                         ASHLAR_PARAMS(ashlar_view_params, &(ashlar_box){{12, 0}, {28, 6}},
                                       .rank = 2, .axes = {1, 0}),
                         &view));
    ashlar_split split = {sizeof split, .like = view};
    ashlar_array_params params = {
        sizeof params, ashlar_type_named("u8"), {2, {9, 11}}, .split = &split};
    ashlar_array *array = rig_array(context, params, NULL);
    ashlar_array_info info = {sizeof info};
    OK(ashlar_array_describe(array, &info));
    ck_assert_int_eq(info.shard_count, 2);
    for (int i = 0; i < 2; i++) {
        ashlar_shard_info shard = {sizeof shard};
        OK(ashlar_array_describe_shard(array, i, &shard));
        ck_assert_int_eq(shard.device, 1 + i);
        ck_assert_mem_eq(&shard.owned, (&(ashlar_box){{0, i ? 8 : 0}, {9, i ? 3 : 8}}),
                         sizeof shard.owned);
    }
    params.shape.rank = 1;
    REFUSED(ashlar_array_create(context, &params, &array), ASHLAR_ERROR_ARGUMENT, "shape 6x28");
    split.parts[0] = 2;
    REFUSED(ashlar_array_create(context, &params, &array), ASHLAR_ERROR_ARGUMENT, "nothing else");
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_list_of_points_moves_only_those_points)
{
    enum { POINTS = 4, PLACE_BYTES = 8 };
    ashlar_context *context =
        test_devices(2, ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = 2048));
    uint32_t(*cells)[COLUMNS] = test_random_bytes(sizeof *cells * ROWS, 4);
    ashlar_array *array = rig_array(context,
                                    (ashlar_array_params){.shape = {2, {ROWS, COLUMNS}},
                                                          .split = ASHLAR_PARAMS(ashlar_split, 0)},
                                    cells);
    int64_t points[POINTS][2] = {{ROWS - 1, 7}, {0, 0}, {20, COLUMNS - 1}, {0, 0}};
    uint32_t values[POINTS];
    uint64_t before = moved_bytes(context);
    OK(ashlar_download_points(array, values, *points, POINTS, NULL));
    for (int i = 0; i < POINTS; i++)
        ck_assert_uint_eq(values[i], cells[points[i][0]][points[i][1]]);
    for (uint32_t i = 0; i < POINTS; i++)
        cells[points[i][0]][points[i][1]] = values[i] = i;
    OK(ashlar_upload_points(array, values, *points, POINTS, NULL));
    ck_assert_uint_le(moved_bytes(context) - before,
                      2 * (sizeof values + (size_t)POINTS * PLACE_BYTES));
    OK(ashlar_upload_points(array, NULL, NULL, 0, NULL));
    points[2][1]++;
    values[0]++;
    REFUSED(ashlar_upload_points(array, values, *points, POINTS, NULL), ASHLAR_ERROR_ARGUMENT,
            "point 2, (20, 48), lies outside the shape 65x48");
    REFUSED(ashlar_download_points(array, values, *points, SIZE_MAX, NULL), ASHLAR_ERROR_ARGUMENT,
            "all memory");
    rig_expect(array, cells);
    free(cells);
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("traffic");
    TCase *cases = test_case(suite, "traffic");
    tcase_add_loop_test(cases, staggered_grids_that_are_split_alike_move_a_row_for_each_cut, 0, 1);
    tcase_add_loop_test(cases, halos_between_devices_of_one_cl_context_pass_the_host_by, 0, 1);
    tcase_add_test(cases, a_split_like_a_view_follows_its_axes_and_ends_with_the_array);
    tcase_add_test(cases, a_list_of_points_moves_only_those_points);
    TCase *large = test_case(suite, "large");
    tcase_add_loop_test(large, staggered_grids_that_are_split_alike_move_a_row_for_each_cut, 1, 2);
    tcase_add_loop_test(large, halos_between_devices_of_one_cl_context_pass_the_host_by, 1, 2);
    return suite;
}
