/* What the macros give, under a launch and on their own. */
#include "tests/launch/rig.h"

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 5, COLUMNS = 7, CELLS = ROWS * COLUMNS };

static const ashlar_shape plane = {2, {ROWS, COLUMNS}};

START_TEST(boundary_modes_hold_at_any_distance)
{
    static const int offsets[][2] = {{0, 0},  {-1, 1},   {2, -2},          {1, -7},
                                     {-5, 8}, {11, -15}, {-100003, 200001}};
    static const uint32_t fixed = 99;
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = rig_kernel(context, "read_far");
    uint32_t *cells = test_random_bytes(CELLS * sizeof *cells, 1);
    ashlar_array *src = rig_array(
        context,
        (ashlar_array_params){.shape = plane, .layout = _i ? "overlap:4,halo=2" : "linear"}, cells);
    ashlar_array *dst = test_array(context, "u32x8", plane, NULL);
    for (size_t i = 0; i < COUNT(offsets); i++) {
        OK(LAUNCH(kernel, READS("clamp", src), READS("wrap", src, .boundary = ASHLAR_WRAP),
                  READS("mirror", src, .boundary = ASHLAR_MIRROR),
                  READS("fixed", src, .boundary = ASHLAR_CONSTANT, .value = &fixed),
                  ASHLAR_VALUE_ARG("dx", "i32", &offsets[i][1]), WRITES("dst", dst),
                  ASHLAR_VALUE_ARG("dy", "i32", &offsets[i][0])));
        uint32_t expected[CELLS][8];
        for (int k = 0; k < CELLS * 8; k++) {
            ashlar_boundary mode = (ashlar_boundary)(k % 4);
            int64_t y = rig_bound(k / 8 / COLUMNS + offsets[i][0], ROWS, mode);
            int64_t x = rig_bound(k / 8 % COLUMNS + offsets[i][1], COLUMNS, mode);
            expected[k / 8][k % 8] = y < 0 || x < 0 ? fixed : cells[y * COLUMNS + x];
        }
        rig_expect(dst, expected);
    }
    free(cells);
    ashlar_context_release(context);
}
END_TEST

typedef struct particle {
    float speed[3];
    int32_t id;
    float mass;
} particle;

START_TEST(fields_and_items_are_lvalues_however_they_are_stored)
{
    static const char *const layouts[] = {"linear", "linear+soa", "brick:8+aosoa:4"};
    const ashlar_field fields[] = {{"speed", ashlar_type_named("f32"), 0, {3}},
                                   ASHLAR_FIELD(particle, id, "i32"),
                                   ASHLAR_FIELD(particle, mass, "f32")};
    ashlar_array_params params = {.shape = {1, {CELLS}}, .layout = layouts[_i]};
    /* Generated code has variables of this name. */
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, "line", sizeof(particle), fields, 3),
                          &params.type));
    particle before[CELLS], after[CELLS], change = {{0, 0, 0.5f}, 100, 2};
    for (int i = 0; i < CELLS; i++) {
        before[i] = (particle){{1, 2, (float)i}, i, (float)-i};
        after[i] = (particle){{1, 2, (float)i + 0.5f}, i + 100, (float)-i * 2};
    }
    ashlar_context *context = test_context(NULL);
    ashlar_array *p = rig_array(context, params, before), *q = rig_array(context, params, before);
    OK(LAUNCH(rig_kernel(context, "particles"), ASHLAR_ARRAY_ARG("p", p), WRITES("q", q),
              {sizeof(ashlar_arg), "change", .type = params.type, .value = &change}));
    rig_expect(p, after);
    rig_expect(q, after);
    ashlar_context_release(context);
    ashlar_type_release(params.type);
}
END_TEST

START_TEST(halves_read_as_floats_and_round_to_even)
{
    /* 1, 1 + 1/1024 and 1 + 2/1024, times 1, plus 1/2048, are all ties. */
    const uint16_t cells[] = {0x3c00, 0x3c01, 0x3c02}, one = 0x3c00, tie = 0x1000;
    ashlar_context *context = test_context(NULL);
    ashlar_array *array = rig_array(
        context, (ashlar_array_params){.type = ashlar_type_named("f16"), .shape = {1, {3}}}, cells);
    const ashlar_arg args[] = {
        ASHLAR_VALUE_ARG("factor", "f16", &one),
        ASHLAR_ARRAY_ARG("a", array, .boundary = ASHLAR_CONSTANT, .value = &tie)};
    /* One item: a read outside loads a cell and drops it, which race detectors would report. */
    OK(rig_launch(rig_kernel(context, "halves"), args, 2,
                  &(ashlar_launch_params){.traversal = {{1}, {4}}}));
    rig_expect(array, (uint16_t[]){0x3c00, 0x3c02, 0x3c02});
    ashlar_context_release(context);
}
END_TEST

START_TEST(index_run_and_extent_describe_the_storage)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *a =
        rig_array(context, (ashlar_array_params){.shape = plane, .layout = "brick:2x4"}, NULL);
    ashlar_array *dst = test_array(context, "u32x4", plane, NULL);
    OK(LAUNCH(rig_kernel(context, "describe"), READS("a", a), WRITES("dst", dst)));
    uint32_t expected[CELLS][4];
    for (uint32_t i = 0; i < CELLS; i++) {
        uint32_t y = i / COLUMNS, x = i % COLUMNS;
        const uint32_t cell[] = {(y / 2 * 2 + x / 4) * 8 + y % 2 * 4 + x % 4,
                                 (x < 4 ? 4 : COLUMNS) - x, 200 + COLUMNS, 2};
        memcpy(expected[i], cell, sizeof cell);
    }
    rig_expect(dst, expected);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_bound_view_has_its_own_coordinates_and_borders)
{
    ashlar_context *context = test_context(NULL);
    uint32_t cells[20][9], expected[4][6];
    for (uint32_t i = 0; i < 20 * 9; i++)
        cells[i / 9][i % 9] = i;
    ashlar_array *whole = rig_array(
        context, (ashlar_array_params){.shape = {2, {20, 9}}, .layout = "brick:4"}, cells);
    ashlar_array *view, *dst = test_array(context, "u32", (ashlar_shape){2, {4, 6}}, NULL);
    OK(ashlar_array_view(
        whole,
        ASHLAR_PARAMS(ashlar_view_params, &(ashlar_box){{2, 1}, {16, 8}}, {3, -2}, 2, {1, 0}),
        &view));
    OK(LAUNCH(rig_kernel(context, "blur"), READS("src", view, .boundary = ASHLAR_MIRROR),
              WRITES("dst", dst)));
    memset(expected, 0, sizeof expected);
    for (int i = 0; i < 4 * 6; i++)
        for (int dy = -5; dy <= 3; dy++)
            expected[i / 6][i % 6] =
                3 * expected[i / 6][i % 6] +
                cells[2 + 3 * (i % 6)][8 - 2 * rig_bound(i / 6 + dy, 4, ASHLAR_MIRROR)];
    rig_expect(dst, expected);
    ashlar_context_release(context);
}
END_TEST

static const struct {
    const char *type, *body, *words;
    ashlar_access access;
} wrong_uses[] = {
    {"u32", "a_SET(x, 1);", "a_is_bound_for_reading_only", ASHLAR_READ},
    {"u32", "*a_PTR(x) = 1;", "", ASHLAR_READ},
    {"u32", "atomic_inc(a_PTR(x));", "", ASHLAR_READ},
    {"f16", "*a_PTR(x) = 1;", "a_holds_f16_so_its_cells_have_no_address", ASHLAR_UPDATE},
    {"u32", "a_SET(x, misspelt);", "misspelt", ASHLAR_UPDATE},
};

START_TEST(a_wrong_use_does_not_compile_and_names_the_users_line)
{
    char source[256];
    snprintf(source, sizeof source,
             "\xef\xbb\xbfkernel void k(a_PARAM)\r\n{\r\n a_FOREACH(x) {\r\n %s\r\n }\r\n}",
             wrong_uses[_i].body);
    ashlar_context *context = test_context(NULL);
    ashlar_array *a = test_array(context, wrong_uses[_i].type, (ashlar_shape){1, {4}}, NULL);
    REFUSED(LAUNCH(rig_source(context, source),
                   ASHLAR_ARRAY_ARG("a", a, .access = wrong_uses[_i].access)),
            ASHLAR_ERROR_BUILD, wrong_uses[_i].words);
    const char *log = ashlar_error_message();
    ck_assert_msg(strstr(log, "user.cl:4:") || !test_compiler_tells_lines(context), "%s", log);
    ashlar_context_release(context);
}
END_TEST

START_TEST(the_macros_work_in_a_program_that_the_caller_builds)
{
    static const uint32_t fixed = 1000;
    ashlar_context *context = test_context(NULL);
    uint32_t *cells = test_random_bytes(CELLS * sizeof *cells, 2), expected[CELLS];
    ashlar_array *src =
        rig_array(context, (ashlar_array_params){.shape = plane, .layout = "morton"}, cells);
    ashlar_array *dst = test_array(context, "u32", plane, "brick:2");
    const ashlar_arg args[] = {READS("src", src, .boundary = ASHLAR_CONSTANT, .value = &fixed),
                               WRITES("dst", dst)};
    char *texts[] = {NULL, NULL,
                     "kernel void k(src_PARAM, dst_PARAM, uint more)"
                     "{ dst_FOREACH(y, x) dst_SET(y, x, src_NEAR(y, x, 0, 1) + more); }"};
    OK(ashlar_macros(&args[0], &texts[0]));
    OK(ashlar_macros_preview(
        &args[1], ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named("u32"), plane, "brick:2"),
        NULL, &texts[1]));
    ashlar_device_info device = {sizeof device};
    cl_command_queue queue;
    OK(ashlar_device_describe(context, 0, &device));
    OK(ashlar_queue_get_cl(context, NULL, 0, &queue));
    cl_program program =
        clCreateProgramWithSource(device.cl_context, 3, (const char **)texts, NULL, NULL);
    ck_assert_int_eq(clBuildProgram(program, 1, &device.cl_device, "", NULL, NULL), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    unsigned index = 0;
    OK(ashlar_macros_set_args(&args[0], kernel, &index));
    OK(ashlar_macros_set_args(&args[1], kernel, &index));
    ck_assert_int_eq(clSetKernelArg(kernel, index, sizeof(cl_uint), &(cl_uint){5}), CL_SUCCESS);
    ck_assert_int_eq(
        clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){4, 3}, NULL, 0, NULL, NULL),
        CL_SUCCESS);
    for (int i = 0; i < CELLS; i++)
        expected[i] = (i % COLUMNS == COLUMNS - 1 ? fixed : cells[i + 1]) + 5;
    rig_expect(dst, expected);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    free(texts[0]);
    free(texts[1]);
    free(cells);
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("macros");
    TCase *cases = test_case(suite, "macros");
    tcase_add_loop_test(cases, boundary_modes_hold_at_any_distance, 0, 2);
    tcase_add_loop_test(cases, fields_and_items_are_lvalues_however_they_are_stored, 0, 3);
    tcase_add_test(cases, halves_read_as_floats_and_round_to_even);
    tcase_add_test(cases, index_run_and_extent_describe_the_storage);
    tcase_add_test(cases, a_bound_view_has_its_own_coordinates_and_borders);
    tcase_add_loop_test(cases, a_wrong_use_does_not_compile_and_names_the_users_line, 0,
                        COUNT(wrong_uses));
    tcase_add_test(cases, the_macros_work_in_a_program_that_the_caller_builds);
    return suite;
}
