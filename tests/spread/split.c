/* A stencil on arrays in segments, on several devices and streamed, against the host's. */
#include "tests/launch/volume.h"

#include <CL/cl.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define STEPS 3
#define BUDGET_BYTES 24576

static const char *const layouts[] = {"linear", "overlap:4,halo=1", "brick:4x2x8",
                                      "morton", "indexed:4",        "linear:order=F"};
static const ashlar_shape awkward = {3, {23, 19, 17}};

START_TEST(segments_change_no_result)
{
    ashlar_context *context = test_context(
        ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = _i == 1 ? 32768 : 16384));
    volume_check_steps(context, (ashlar_array_params){.shape = awkward, .layout = layouts[_i]},
                       EVERY_BOUNDARY, STEPS, NULL);
    ashlar_context_release(context);
}
END_TEST

START_TEST(devices_change_no_result)
{
    ashlar_context *context = test_devices(3, NULL);
    for (int count = 2; count <= 3; count++)
        volume_check_steps(
            context,
            (ashlar_array_params){.shape = awkward,
                                  .layout = layouts[_i],
                                  .split = ASHLAR_PARAMS(ashlar_split, .device_count = count)},
            EVERY_BOUNDARY, STEPS, NULL);
    ashlar_context_release(context);
}
END_TEST

static void note_progress(void *user, uint64_t done, uint64_t total)
{
    uint64_t *seen = user;
    seen[0]++;
    seen[1] += done == total;
}

START_TEST(streaming_changes_no_result_and_keeps_the_budget)
{
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = BUDGET_BYTES));
    ashlar_array_params params = {.shape = awkward, .layout = layouts[_i]};
    OK(ashlar_pool_named(context, "host", &params.pool));
    uint64_t seen[2] = {0};
    volume_check_steps(context, params, EVERY_BOUNDARY, 2,
                       &(ashlar_launch_params){.progress = note_progress, .user = seen});
    ck_assert(seen[0] > 2 && seen[1] == 2);
    ck_assert_uint_le(rig_stats(context, 0).peak_bytes, BUDGET_BYTES);
    ashlar_context_release(context);
}
END_TEST

static const struct {
    ashlar_shape shape;
    ashlar_split split;
} splits[] = {
    {{3, {9, 8, 7}}, {.devices = (const int[]){0, 1, 2, 0}, .device_count = 4, .parts = {2, 1, 2}}},
    {{3, {9, 8, 7}}, {.parts = {1, 3}, .weights = (const double[]){1, 5, 2}}},
    {{3, {2, 5, 3}}},
    {{3, {3, 1, 1}}},
    {{3, {3, 70, 70}}},
};

START_TEST(grids_weights_and_thin_shards_change_no_result)
{
    ashlar_context *context = test_devices(3, NULL);
    ashlar_split split = splits[_i].split;
    split.struct_size = sizeof split;
    for (int boundary = ASHLAR_CLAMP; boundary <= ASHLAR_WRAP; boundary++)
        volume_check_steps(context,
                           (ashlar_array_params){.shape = splits[_i].shape, .split = &split},
                           boundary, 2, NULL);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_mapping_that_overtakes_a_held_launch_stays_valid)
{
    ashlar_context *context = test_devices(2, NULL);
    ashlar_array_params params = {.shape = {3, {4, 2, 2}},
                                  .split = ASHLAR_PARAMS(ashlar_split, NULL)};
    ashlar_array *src = rig_array(context, params, (uint32_t[16]){[15] = 9});
    const ashlar_arg args[] = {READS("src", src, .reach = ASHLAR_AROUND(1)),
                               WRITES("dst", rig_array(context, params, NULL))};
    ashlar_fence *gate;
    OK(ashlar_fence_create(context, &gate));
    OK(ashlar_launch(rig_kernel(context, "stencil"), ASHLAR_PARAMS(ashlar_launch_params, args, 2),
                     ASHLAR_PARAMS(ashlar_async, .wait = &gate, .wait_count = 1)));
    OK(ashlar_map(src, ASHLAR_READ, NULL));
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    OK(ashlar_finish(context, NULL));
    uint32_t last = 0;
    OK(ashlar_mapped_get(src, (int64_t[]){3, 1, 1}, &last));
    ck_assert_uint_eq(last, 9);
    ashlar_context_release(context);
}
END_TEST

START_TEST(all_the_machines_devices_together_change_no_result)
{
    ashlar_context *context = test_context(ASHLAR_PARAMS(ashlar_context_params, .devices = "all"));
    ashlar_array_params params = {.shape = awkward,
                                  .split = ASHLAR_PARAMS(ashlar_split, .halo = 1)};
    volume_check_steps(context, params, EVERY_BOUNDARY, STEPS, NULL);
    ashlar_context_release(context);
}
END_TEST

START_TEST(only_stale_halos_travel)
{
    const uint64_t plane_bytes = (uint64_t)256 * 256 * 4;
    ashlar_context *context = test_devices(2, NULL);
    ashlar_kernel *kernel = rig_kernel(context, "stencil");
    ashlar_array_params params = {.shape = {3, {256, 256, 256}},
                                  .split = ASHLAR_PARAMS(ashlar_split, .halo = 1)};
    ashlar_array *arrays[] = {rig_array(context, params, NULL), rig_array(context, params, NULL)};
    static const int sources[] = {0, 0, 1, 0}, planes[] = {1, 0, 1, 1};
    for (size_t step = 0; step < COUNT(sources); step++) {
        ashlar_device_stats before = rig_stats(context, 1);
        OK(volume_step(kernel, arrays[sources[step]], arrays[1 - sources[step]], ASHLAR_CLAMP,
                       NULL));
        ashlar_device_stats after = rig_stats(context, 1);
        uint64_t bytes = (uint64_t)planes[step] * plane_bytes;
        ck_assert_uint_eq(after.uploaded_bytes - before.uploaded_bytes, bytes);
        ck_assert_uint_eq(after.downloaded_bytes - before.downloaded_bytes, bytes);
    }
    ashlar_array_info info = {sizeof info};
    OK(ashlar_array_describe(arrays[0], &info));
    ck_assert_uint_eq(info.storage_bytes, 258 * plane_bytes);
    ashlar_context_release(context);
}
END_TEST

START_TEST(more_segments_than_arguments_need_a_declared_reach)
{
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = 512));
    ashlar_array_params params = {.shape = {3, {1100, 8, 16}}};
    volume_check_steps(context, params, ASHLAR_CLAMP, 1, NULL);
    ashlar_array *src = rig_array(context, params, NULL), *dst = rig_array(context, params, NULL);
    REFUSED(LAUNCH(rig_kernel(context, "stencil"), READS("src", src), WRITES("dst", dst)),
            ASHLAR_ERROR_UNSUPPORTED, "1100 segments of 'src'");
    ashlar_context_release(context);
}
END_TEST

static const char roll_source[] =
    "kernel void k(src_PARAM, dst_PARAM)"
    "{ dst_FOREACH(x) dst_SET(x, src_NEAR(x, -1) - src_NEAR(x, 1)); }";

/* The launch is large enough to be cut into boxes that take few segments. */
START_TEST(a_view_of_segments_wraps_round_its_own_ends)
{
    enum { CELLS = 1 << 20 };
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = 1 << 20));
    uint32_t *cells = test_random_bytes((CELLS + 2) * sizeof *cells, 3);
    uint32_t *expected = test_allocate(CELLS * sizeof *cells);
    ashlar_array *inner, *dst = test_array(context, "u32", (ashlar_shape){1, {CELLS}}, NULL);
    OK(ashlar_array_view(
        rig_array(context, (ashlar_array_params){.shape = {1, {CELLS + 2}}}, cells),
        ASHLAR_PARAMS(ashlar_view_params, &(ashlar_box){{1}, {CELLS}}), &inner));
    OK(LAUNCH(rig_source(context, roll_source), WRITES("dst", dst),
              READS("src", inner, .boundary = ASHLAR_WRAP, .reach = ASHLAR_AROUND(1))));
    for (int i = 0; i < CELLS; i++)
        expected[i] = cells[1 + (i + CELLS - 1) % CELLS] - cells[1 + (i + 1) % CELLS];
    rig_expect(dst, expected);
    free(expected);
    free(cells);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_wrapped_halo_leaves_an_absent_last_brick_absent)
{
    ashlar_context *context = test_devices(2, NULL);
    ashlar_array_params params = {
        .shape = {1, {20}}, .layout = "indexed:8", .split = ASHLAR_PARAMS(ashlar_split, 0)};
    ashlar_array *dst = rig_array(context, params, NULL);
    params.placement = (uint32_t[]){0, 1, ASHLAR_ABSENT};
    params.placement_count = 3;
    ashlar_array *src = rig_array(context, params, NULL);
    for (uint32_t value = 1; value <= 2; value++) {
        OK(ashlar_fill(src, &value, NULL));
        OK(LAUNCH(rig_source(context, roll_source), WRITES("dst", dst),
                  READS("src", src, .boundary = ASHLAR_WRAP, .reach = ASHLAR_AROUND(1))));
        rig_expect(dst, (uint32_t[20]){[0] = -value, [15] = value, [16] = value, [19] = -value});
    }
    ashlar_context_release(context);
}
END_TEST

static void *complete_soon(void *event)
{
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    clSetUserEventStatus(event, CL_COMPLETE);
    return NULL;
}

START_TEST(every_tile_follows_the_callers_own_commands)
{
    enum { CELLS = 1 << 16 };
    static uint32_t expected[CELLS];
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = CELLS));
    ashlar_array_params params = {.shape = {1, {CELLS}}};
    OK(ashlar_pool_named(context, "host", &params.pool));
    ashlar_array *dst = rig_array(context, params, NULL);
    ashlar_array *src = rig_array(context, (ashlar_array_params){.shape = {1, {1}}}, NULL);
    ashlar_kernel *kernel = rig_source(
        context, "kernel void k(src_PARAM, dst_PARAM) { dst_FOREACH(x) dst_SET(x, src_GET(0)); }");
    OK(LAUNCH(kernel, READS("src", src), WRITES("dst", dst)));
    ashlar_device_info device = {sizeof device};
    cl_command_queue queue;
    cl_mem buffer;
    OK(ashlar_device_describe(context, 0, &device));
    OK(ashlar_queue_get_cl(context, NULL, 0, &queue));
    OK(ashlar_array_get_cl(src, 0, 0, &buffer));
    cl_event gate = clCreateUserEvent(device.cl_context, NULL);
    for (int i = 0; i < CELLS; i++)
        expected[i] = 7;
    ck_assert_int_eq(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof *expected, expected, 1,
                                          &gate, NULL),
                     CL_SUCCESS);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, complete_soon, gate), 0);
    OK(LAUNCH(kernel, READS("src", src), WRITES("dst", dst)));
    pthread_join(thread, NULL);
    rig_expect(dst, expected);
    clReleaseEvent(gate);
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("split");
    TCase *cases = test_case(suite, "split");
    TCase *large = test_case(suite, "large");
    test_add_rows(suite, large, segments_change_no_result, 0, COUNT(layouts), 5);
    test_add_rows(suite, large, devices_change_no_result, 0, COUNT(layouts), 4);
    test_add_rows(suite, large, streaming_changes_no_result_and_keeps_the_budget, 0, COUNT(layouts),
                  3);
    const int last = COUNT(splits) - 1;
    tcase_add_loop_test(cases, grids_weights_and_thin_shards_change_no_result, 0, last);
    tcase_add_loop_test(large, grids_weights_and_thin_shards_change_no_result, last, last + 1);
    tcase_add_test(cases, a_mapping_that_overtakes_a_held_launch_stays_valid);
    tcase_add_test(large, all_the_machines_devices_together_change_no_result);
    tcase_add_test(large, only_stale_halos_travel);
    tcase_add_test(large, more_segments_than_arguments_need_a_declared_reach);
    tcase_add_test(large, a_view_of_segments_wraps_round_its_own_ends);
    tcase_add_test(large, a_wrapped_halo_leaves_an_absent_last_brick_absent);
    tcase_add_test(large, every_tile_follows_the_callers_own_commands);
    return suite;
}
