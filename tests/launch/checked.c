/* Checked mode. */
#include "tests/launch/volume.h"

#include <stdlib.h>

static const char probe_source[] = "kernel void probe(src_PARAM, dst_PARAM, int what, int dy)\n"
                                   "{\n"
                                   "    dst_FOREACH(y, x) {\n"
                                   "        if (y != 3 || x != 1)\n"
                                   "            continue;\n"
                                   "        int to = y + dy;\n"
                                   "        if (what == 0) dst_SET(y, x, src_GET(to, x));\n"
                                   "        if (what == 1) dst_SET(y, x, src_READ(to, x));\n"
                                   "        if (what == 2) dst_SET(to, x, 7);\n"
                                   "        if (what == 3) *dst_PTR(to, x) = 7;\n"
                                   "        if (what == 4) dst_SET(y, x, src_NEAR(to, x, 0, 1));\n"
                                   "    }\n"
                                   "}\n";

static const ashlar_array_params plane = {.shape = {2, {8, 4}}};
static const uint32_t zeros[8 * 4];

static ashlar_status probe(ashlar_kernel *kernel, ashlar_array *src, ashlar_array *dst, int what,
                           int dy, const ashlar_reach *reach)
{
    const ashlar_arg args[] = {READS("src", src, .reach = reach), ASHLAR_ARRAY_ARG("dst", dst),
                               ASHLAR_VALUE_ARG("what", "i32", &what),
                               ASHLAR_VALUE_ARG("dy", "i32", &dy)};
    return rig_launch(kernel, args, COUNT(args), &(ashlar_launch_params){.checked = true});
}

START_TEST(a_wrong_access_touches_nothing_and_is_named)
{
    const ashlar_status caught = ASHLAR_ERROR_ACCESS;
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = rig_source(context, probe_source);
    ashlar_array *src = rig_array(context, plane, NULL), *dst = rig_array(context, plane, NULL);
    OK(probe(kernel, src, dst, 0, 4, NULL));
    REFUSED(probe(kernel, src, dst, 0, 5, NULL), caught,
            "user.cl:7: the access to 'src' at (8, 1) is out of bounds");
    OK(probe(kernel, src, dst, 1, -1000, NULL));
    OK(probe(kernel, src, dst, 1, -2, ASHLAR_AROUND(2)));
    REFUSED(probe(kernel, src, dst, 1, -3, ASHLAR_AROUND(2)), caught,
            "user.cl:8: the access to 'src' at (0, 1) is past the declared reach");
    REFUSED(probe(kernel, src, dst, 2, -4, NULL), caught,
            "user.cl:9: the access to 'dst' at (-1, 1)");
    REFUSED(probe(kernel, src, dst, 3, 1 << 29, NULL), caught, "user.cl:10: the access to 'dst'");
    OK(probe(kernel, src, dst, 4, 4, NULL));
    REFUSED(probe(kernel, src, dst, 4, 5, NULL), caught,
            "user.cl:11: the access to 'src' at (8, 1)");
    rig_expect(dst, zeros);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_write_past_a_view_spares_the_array_around_it)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *whole = rig_array(context, plane, NULL), *top;
    OK(ashlar_array_view(whole, ASHLAR_PARAMS(ashlar_view_params, &(ashlar_box){{0}, {4, 4}}),
                         &top));
    REFUSED(
        probe(rig_source(context, probe_source), rig_array(context, plane, NULL), top, 2, 1, NULL),
        ASHLAR_ERROR_ACCESS, "(4, 1) is out of bounds; its shape is 4x4");
    rig_expect(whole, zeros);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_write_to_an_absent_brick_is_reported)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array_params sparse = plane;
    sparse.layout = "indexed:4";
    sparse.placement = (uint32_t[]){0, ASHLAR_ABSENT};
    sparse.placement_count = 2;
    const ashlar_arg args[] = {READS("src", rig_array(context, plane, NULL)),
                               ASHLAR_ARRAY_ARG("dst", rig_array(context, sparse, NULL)),
                               ASHLAR_VALUE_ARG("dy", "i32", &(int){0})};
    REFUSED(rig_launch(rig_kernel(context, "scatter"), args, 3,
                       &(ashlar_launch_params){.checked = true}),
            ASHLAR_ERROR_ACCESS, "absent brick");
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_write_to_another_shard_is_reported)
{
    ashlar_context *context =
        test_devices(2, ASHLAR_PARAMS(ashlar_context_params, .checked = true));
    ashlar_kernel *kernel = rig_source(context, "kernel void k(a_PARAM) { a_SET(3, 3, 7); }");
    ashlar_array_params params = plane;
    params.split = ASHLAR_PARAMS(ashlar_split, .halo = 0);
    ashlar_array *array = rig_array(context, params, NULL);
    const ashlar_arg a = ASHLAR_ARRAY_ARG("a", array, .reach = ASHLAR_AROUND(1));
    REFUSED(rig_launch(kernel, &a, 1,
                       &(ashlar_launch_params){.shard = &(int){1}, .dimensions = 1, .global = {1}}),
            ASHLAR_ERROR_ACCESS,
            "(3, 3) is a write to a cell that this shard or tile does not own");
    rig_expect(array, zeros);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_right_kernel_passes_on_a_split_array)
{
    ashlar_context *context =
        test_devices(2, ASHLAR_PARAMS(ashlar_context_params, .checked = true));
    ashlar_array_params params = {.shape = {3, {6, 3, 5}},
                                  .split = ASHLAR_PARAMS(ashlar_split, .halo = 0)};
    volume_check_steps(context, params, ASHLAR_WRAP, 2, NULL);
    ashlar_context_release(context);
}
END_TEST

START_TEST(an_array_that_every_cell_needs_and_some_miss_is_named_unasked)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel =
        rig_source(context, "kernel void k(src_PARAM, dst_PARAM)"
                            "{ dst_FOREACH(y, x) dst_SET(y, x, src_NEAR(x, y, 0, 1)); }");
    ashlar_array *src = rig_array(context, plane, NULL), *dst = rig_array(context, plane, NULL);
    REFUSED(LAUNCH(kernel, READS("src", src), ASHLAR_ARRAY_ARG("dst", dst)), ASHLAR_ERROR_ACCESS,
            "is out of bounds; its shape is 8x4");
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("checked");
    TCase *cases = test_case(suite, "checked");
    tcase_add_test(cases, a_wrong_access_touches_nothing_and_is_named);
    tcase_add_test(cases, a_write_past_a_view_spares_the_array_around_it);
    tcase_add_test(cases, a_write_to_an_absent_brick_is_reported);
    tcase_add_test(cases, a_write_to_another_shard_is_reported);
    tcase_add_test(cases, a_right_kernel_passes_on_a_split_array);
    tcase_add_test(cases, an_array_that_every_cell_needs_and_some_miss_is_named_unasked);
    return suite;
}
