/* a_FOREACH, in both its forms on any device. */
#include "lib/base/box.h"
#include "lib/device/context.h"
#include "lib/launch/tuned.h"

#include "tests/launch/volume.h"
#include "tests/support/quirks.h"

#include <stdlib.h>

static ashlar_context *context_that(bool loops)
{
    ashlar_context *context = test_context(NULL);
    test_pose_as_cpu(context, loops);
    return context;
}

static const struct {
    ashlar_shape shape;
    const char *layout;
    ashlar_box box;
    ashlar_traversal traversal;
} walks[] = {
    {{3, {9, 21, 37}}, "brick:4", {{1, 3, 1}, {7, 17, 35}}},
    {{3, {9, 21, 37}}, "brick:4", {{0, 5, 2}, {9, 13, 31}}, {{2, 8, 16}, {3, 1, 2}}},
    {{1, {1000}}, "linear", {{130}, {801}}},
    {{5, {3, 2, 5, 7, 3}}, "linear:order=2x4x0x1x3", {{1, 0, 1, 0, 0}, {2, 2, 4, 7, 3}}},
};

START_TEST(every_cell_of_the_box_is_visited_once)
{
    ashlar_context *context = context_that(_i % 2);
    ashlar_shape shape = walks[_i / 2].shape;
    const ashlar_box *box = &walks[_i / 2].box;
    ashlar_array *array = rig_array(
        context, (ashlar_array_params){.shape = shape, .layout = walks[_i / 2].layout}, NULL);
    OK(rig_launch(rig_kernel(context, "count_visits"), &(ashlar_arg)WRITES("a", array), 1,
                  &(ashlar_launch_params){.box = box, .traversal = walks[_i / 2].traversal}));
    uint32_t *visits = test_allocate(rig_cells(shape) * sizeof *visits);
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    for (size_t i = 0; i < rig_cells(shape); i++, ash_next_cell(shape.rank, shape.extent, cell)) {
        visits[i] = shape.rank != 3 || cell[2] != 2;
        for (int axis = 0; axis < shape.rank; axis++)
            visits[i] &= cell[axis] >= box->origin[axis] && cell[axis] < ash_box_end(box, axis);
    }
    rig_expect(array, visits);
    free(visits);
    ashlar_context_release(context);
}
END_TEST

START_TEST(an_item_of_several_cells_reads_the_right_neighbours)
{
    ashlar_context *context = context_that(false);
    ashlar_array_params params = {.shape = {3, {5, 6, 12}},
                                  .layout = _i ? "brick:2x2x8" : "linear"};
    volume_check_steps(context, params, ASHLAR_WRAP, 1,
                       &(ashlar_launch_params){.traversal = {{2, 4, 4}, {2, 1, 4}}});
    ashlar_context_release(context);
}
END_TEST

START_TEST(items_that_fill_the_lines_of_overlapped_bricks_spoil_no_cell)
{
    static const char *const layouts[] = {"overlap:4,halo=1", "overlap:2x3x4,halo=1x0x3"};
    ashlar_context *context = context_that(false);
    volume_check_steps(
        context, (ashlar_array_params){.shape = {3, {9, 8, 13}}, .layout = layouts[_i]},
        ASHLAR_MIRROR, 3, &(ashlar_launch_params){.traversal = {{2, 4, 4}, {2, 2 - _i, 1}}});
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_large_launch_gives_the_result_of_a_small_one)
{
    ashlar_context *context = context_that(false);
    ashlar_array_params params = {.shape = {3, {67, 131, 124 + _i}}};
    volume_check_steps(context, params, ASHLAR_CONSTANT, 1, NULL);
    ashlar_context_release(context);
}
END_TEST

START_TEST(more_groups_than_a_launch_can_have_are_all_run)
{
    ashlar_context *context = context_that(false);
    ashlar_shape shape = {3, {70001, 1, 2}};
    ashlar_array *array = rig_array(context, (ashlar_array_params){.shape = shape}, NULL);
    OK(rig_launch(rig_kernel(context, "count_visits"), &(ashlar_arg)WRITES("a", array), 1,
                  &(ashlar_launch_params){.traversal.group = {1, 1, 2}}));
    uint32_t *ones = test_allocate(rig_cells(shape) * sizeof *ones);
    for (size_t i = 0; i < rig_cells(shape); i++)
        ones[i] = 1;
    rig_expect(array, ones);
    free(ones);
    ashlar_context_release(context);
}
END_TEST

START_TEST(two_hundred_shapes_take_at_most_four_builds)
{
    static const char *const layouts[] = {"linear", "brick:4", "overlap:4,halo=1"};
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = rig_kernel(context, "stencil");
    uint64_t seed = 200;
    for (int i = 0; i < 200; i++) {
        ashlar_shape shape = {3};
        for (int axis = 0; axis < 3; axis++)
            shape.extent[axis] = (int64_t)(test_random(&seed) % 40) + (i % 50 ? 1 : 110);
        ashlar_array *src = test_array(context, "u32", shape, layouts[_i]);
        ashlar_array *dst = test_array(context, "u32", shape, layouts[_i]);
        OK(volume_step(kernel, src, dst, ASHLAR_CLAMP, NULL));
        ashlar_array_release(src);
        ashlar_array_release(dst);
    }
    ashlar_device_stats stats = rig_stats(context, 0);
    ck_assert_uint_le(stats.programs_built + stats.programs_loaded, 4);
    ashlar_context_release(context);
}
END_TEST

START_TEST(cells_past_two_to_the_32_are_reached)
{
    const int64_t cells = ((int64_t)1 << 32) + 4099, edge = 4096;
    ashlar_context *context = test_context(NULL);
    ashlar_array *array = test_array(context, "u8", (ashlar_shape){1, {cells}}, "linear");
    uint8_t last = 0;
    OK(ashlar_fill(array, &(uint8_t){7}, NULL));
    OK(ashlar_download(array, &last,
                       ASHLAR_PARAMS(ashlar_transfer_params, &(ashlar_box){{cells - 1}, {1}}),
                       NULL));
    ck_assert_int_eq(last, 7);
    OK(LAUNCH(rig_kernel(context, "mark"), WRITES("a", array)));
    const int64_t origins[] = {0, ((int64_t)1 << 31) - 9, ((int64_t)1 << 32) - 9, cells - edge};
    for (size_t i = 0; i < COUNT(origins); i++) {
        uint8_t got[4096];
        ashlar_box box = {{origins[i]}, {edge}};
        OK(ashlar_download(array, got, ASHLAR_PARAMS(ashlar_transfer_params, .box = &box), NULL));
        for (int64_t x = 0; x < edge; x++)
            ck_assert_int_eq(got[x], (uint8_t)((origins[i] + x) % 251 + 8));
    }
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_launch_that_asks_for_it_takes_the_tuned_traversal)
{
    ashlar_context *context = context_that(false);
    ashlar_kernel *kernel = rig_kernel(context, "count_visits");
    ashlar_arg arg = WRITES("a", test_array(context, "u32", (ashlar_shape){1, {977}}, NULL));
    ashlar_launch_params params = {sizeof params, &arg, 1};
    ash_tuned_digest digest = {0};
    ash_tuned_add_arg(&digest, &arg, arg.array, "linear");
    for (int items = 2; items <= 4; items *= 2) {
        ashlar_traversal taken;
        ash_tuned_save(kernel, digest, &(ashlar_traversal){{items}, {1}});
        params.tuned = false;
        OK(ash_launch_traversal(kernel, &params, &taken));
        ck_assert_int_gt(taken.group[0], items);
        params.tuned = true;
        OK(ash_launch_traversal(kernel, &params, &taken));
        ck_assert_int_eq(taken.group[0], items);
    }
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_traversal_that_cannot_be_is_refused)
{
    ashlar_context *context = context_that(false);
    ashlar_kernel *kernel = rig_kernel(context, "count_visits");
    ashlar_arg arg = WRITES("a", test_array(context, "u32", (ashlar_shape){1, {1000}}, NULL));
    REFUSED(rig_launch(kernel, &arg, 1, &(ashlar_launch_params){.traversal.group = {24}}),
            ASHLAR_ERROR_ARGUMENT, "power of two");
    REFUSED(rig_launch(kernel, &arg, 1, &(ashlar_launch_params){.traversal.group = {65536}}),
            ASHLAR_ERROR_UNSUPPORTED, "2^16 items");
    REFUSED(rig_launch(kernel, &arg, 1, &(ashlar_launch_params){.traversal.cells = {256}}),
            ASHLAR_ERROR_UNSUPPORTED, "256 cells");
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("walk");
    TCase *cases = test_case(suite, "walk");
    test_add_rows(suite, cases, every_cell_of_the_box_is_visited_once, 0, 2 * COUNT(walks), 3);
    tcase_add_loop_test(cases, an_item_of_several_cells_reads_the_right_neighbours, 0, 2);
    tcase_add_loop_test(cases, items_that_fill_the_lines_of_overlapped_bricks_spoil_no_cell, 0, 2);
    tcase_add_test(cases, a_launch_that_asks_for_it_takes_the_tuned_traversal);
    tcase_add_test(cases, a_traversal_that_cannot_be_is_refused);
    TCase *large = test_case(suite, "large");
    tcase_add_loop_test(large, a_large_launch_gives_the_result_of_a_small_one, 0, 2);
    tcase_add_test(large, more_groups_than_a_launch_can_have_are_all_run);
    test_add_rows(suite, large, two_hundred_shapes_take_at_most_four_builds, 0, 3, 3);
    tcase_add_test(large, cells_past_two_to_the_32_are_reached);
    return suite;
}
