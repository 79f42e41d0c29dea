/* Making arrays, views and splits. */
#include "lib/array/view.h"
#include "lib/base/box.h"

#include "tests/support/support.h"

#include <math.h>

enum { EDGE = 7 };

static ashlar_view_params random_params(uint64_t *seed, const ashlar_shape *shape, ashlar_box *box)
{
    ashlar_view_params params = {sizeof params, box, .rank = 2};
    params.axes[0] = (int)(test_random(seed) % 2);
    params.axes[1] = 1 - params.axes[0];
    for (int axis = 0; axis < 2; axis++) {
        box->origin[axis] = (int64_t)(test_random(seed) % (uint64_t)shape->extent[axis]);
        box->extent[axis] =
            1 + (int64_t)(test_random(seed) % (uint64_t)(shape->extent[axis] - box->origin[axis]));
        params.step[axis] = (int64_t)(test_random(seed) % 7) - 3;
    }
    return params;
}

/* A bit for each cell of the base that a view shows. */
static uint64_t cells_of(const ash_view *view)
{
    uint64_t bits = 0;
    int64_t cell[ASHLAR_MAX_RANK] = {0}, base[ASHLAR_MAX_RANK];
    do {
        ash_view_map(view, cell, base);
        bits |= UINT64_C(1) << (base[0] * EDGE + base[1]);
    } while (ash_next_cell(2, view->shape.extent, cell));
    return bits;
}

START_TEST(views_overlap_just_when_they_share_a_cell)
{
    uint64_t seed = 4;
    const ash_view whole = ash_view_whole(&(ashlar_shape){2, {EDGE, EDGE}});
    for (int round = 0; round < 20000; round++) {
        ash_view views[2];
        for (int i = 0; i < 2; i++) {
            ashlar_box box;
            ashlar_view_params params = random_params(&seed, &whole.shape, &box);
            if (ash_view_derive(&whole, &params, &views[i]) != ASHLAR_OK)
                ck_abort_msg("%s", ashlar_error_message());
        }
        if (ash_view_overlap(views, views + 1) != !!(cells_of(views) & cells_of(views + 1)))
            ck_abort_msg("round %d", round);
    }
}
END_TEST

static ashlar_status create(ashlar_context *context, ashlar_array_params params,
                            ashlar_array **array)
{
    params.struct_size = sizeof params;
    params.type = ashlar_type_named("f32");
    return ashlar_array_create(context, &params, array);
}

START_TEST(wrong_shapes_views_and_splits_are_refused)
{
    const ashlar_status wrong = ASHLAR_ERROR_ARGUMENT;
    const ashlar_shape shape = {2, {4, 6}};
    ashlar_context *context = test_devices(2, NULL);
    ashlar_array *array, *view;
    REFUSED(create(context, (ashlar_array_params){.shape = {17}}, &array), wrong, "17");
    REFUSED(create(context, (ashlar_array_params){.shape = {2, {3, -1}}}, &array), wrong, "-1");
    REFUSED(create(context, (ashlar_array_params){.shape = {2, {INT64_MAX, 2}}}, &array), wrong,
            "2^60");
    REFUSED(create(context, (ashlar_array_params){.shape = shape, .device = 2}, &array), wrong,
            "device 2");
    ashlar_split split = {sizeof split, .parts = {3}};
    const ashlar_array_params parted = {.shape = shape, .split = &split};
    REFUSED(create(context, parted, &array), wrong, "3 parts for 2 devices");
    split = (ashlar_split){sizeof split, .weights = (double[]){1, NAN}};
    REFUSED(create(context, parted, &array), wrong, "weight 1");
    OK(create(context, (ashlar_array_params){.shape = shape}, &array));
    REFUSED(ashlar_array_view(array, ASHLAR_PARAMS(ashlar_view_params, .rank = 1), &view), wrong,
            "leaves out axis 1");
    REFUSED(ashlar_array_view(array, ASHLAR_PARAMS(ashlar_view_params, .rank = 2), &view), wrong,
            "distinct");
    ashlar_context_release(context);
}
END_TEST

static const struct {
    const char *layout;
    int64_t rows;
    double weights[3];
    int shards;
    int64_t ends[3];
} cuts[] = {
    {"linear", 30, {1, 1, 1}, 3, {10, 20, 30}},
    {"linear", 30, {1, 0, 2}, 2, {10, 30}},
    {"brick:8", 45, {1, 2, 3}, 3, {8, 24, 45}},
    {"linear", 2, {1, 1, 1}, 2, {1, 2}},
};

START_TEST(cuts_follow_the_weights_on_tile_borders)
{
    ashlar_context *context = test_devices(3, NULL);
    ashlar_array *array;
    OK(create(
        context,
        (ashlar_array_params){.shape = {2, {cuts[_i].rows, 5}},
                              .layout = cuts[_i].layout,
                              .split = ASHLAR_PARAMS(ashlar_split, .weights = cuts[_i].weights)},
        &array));
    ashlar_array_info info = {sizeof info};
    OK(ashlar_array_describe(array, &info));
    ck_assert_int_eq(info.shard_count, cuts[_i].shards);
    for (int i = 0; i < info.shard_count; i++) {
        ashlar_shard_info shard = {sizeof shard};
        OK(ashlar_array_describe_shard(array, i, &shard));
        ck_assert_int_eq(shard.owned.origin[0], i ? cuts[_i].ends[i - 1] : 0);
        ck_assert_int_eq(ash_box_end(&shard.owned, 0), cuts[_i].ends[i]);
    }
    ashlar_context_release(context);
}
END_TEST

START_TEST(segments_can_be_listed_and_taken)
{
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = 5000));
    ashlar_array *array = test_array(context, "f32", (ashlar_shape){1, {2500}}, NULL);
    ashlar_shard_info shard = {sizeof shard};
    OK(ashlar_array_describe_shard(array, 0, &shard));
    ck_assert(shard.segment_count == 3 && shard.segment_cells == 1024);
    struct _cl_mem *first, *last;
    OK(ashlar_array_get_cl(array, 0, 0, &first));
    OK(ashlar_array_get_cl(array, 0, 2, &last));
    ck_assert(first && last && first != last);
    REFUSED(ashlar_array_get_cl(array, 0, 3, &last), ASHLAR_ERROR_ARGUMENT, "no segment 3");
    ashlar_context_release(context);
}
END_TEST

static void count_call(void *user)
{
    ++*(int *)user;
}

START_TEST(the_release_callback_waits_for_the_last_view)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *array = test_array(context, "f32", (ashlar_shape){1, {8}}, NULL), *view;
    int calls = 0;
    OK(ashlar_array_on_release(array, count_call, &calls));
    OK(ashlar_array_view(array, NULL, &view));
    ashlar_array_release(array);
    ck_assert_int_eq(calls, 0);
    ashlar_context_release(context);
    ck_assert_int_eq(calls, 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("arrays");
    TCase *cases = test_case(suite, "arrays");
    tcase_add_test(cases, views_overlap_just_when_they_share_a_cell);
    tcase_add_test(cases, wrong_shapes_views_and_splits_are_refused);
    tcase_add_loop_test(cases, cuts_follow_the_weights_on_tile_borders, 0, COUNT(cuts));
    tcase_add_test(cases, segments_can_be_listed_and_taken);
    tcase_add_test(cases, the_release_callback_waits_for_the_last_view);
    return suite;
}
