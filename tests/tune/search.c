/* Searches on a device. Where a winner is expected, the kernel is rigged so that it is certain. */
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>

#define ROWS 8
#define COLUMNS 12

/* Adds 1 to each cell. Where the array is not row-major it adds `error` too, and where it is, it
 * first idles for `delay` turns. */
static const char rigged[] =
    "kernel void add(a_PARAM, float error, int delay) {\n"
    "    a_FOREACH(y, x) {\n"
    "        bool linear = a_INDEX(1, 0) == a_EXTENT(1);\n"
    "        uint noise = x;\n"
    "        for (int i = 0; linear && i < delay; i++)\n"
    "            noise = noise * noise + i;\n"
    "        a_SET(y, x, a_GET(y, x) + 1 + (linear ? 0 : error) + (noise == 0xffffffff));\n"
    "    }\n"
    "}\n";

typedef struct rig {
    ashlar_context *context;
    ashlar_array *array;
    float cells[ROWS * COLUMNS], error;
    int32_t delay;
    ashlar_arg args[3];
    ashlar_launch_params params;
    ashlar_tune_launch launch;
    ashlar_tune_params tune;
    ashlar_tuning *tuning;
    ashlar_tuning_info info;
} rig;

static const char *const column_major[] = {"linear:order=f"};

static rig *make_rig(int devices, const char *layout)
{
    rig *self = test_allocate(sizeof *self);
    self->context = test_devices(devices, NULL);
    OK(ashlar_array_create(
        self->context,
        ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("f32"),
                      .shape = {2, {ROWS, COLUMNS}}, .layout = layout,
                      .split = devices > 1 ? &(ashlar_split){sizeof(ashlar_split)} : NULL),
        &self->array));
    for (int i = 0; i < ROWS * COLUMNS; i++)
        self->cells[i] = (float)i;
    OK(ashlar_upload(self->array, self->cells, NULL, NULL));
    self->args[0] = (ashlar_arg)ASHLAR_ARRAY_ARG("a", self->array);
    self->args[1] = (ashlar_arg)ASHLAR_VALUE_ARG("error", "f32", &self->error);
    self->args[2] = (ashlar_arg)ASHLAR_VALUE_ARG("delay", "i32", &self->delay);
    self->params = (ashlar_launch_params){sizeof self->params, self->args, 3};
    self->launch = (ashlar_tune_launch){sizeof self->launch, NULL, &self->params};
    self->tune = (ashlar_tune_params){
        sizeof self->tune,        &self->launch,   1, .layouts = column_major, .layout_count = 1,
        .time_limit_s = INFINITY, .no_cache = true};
    OK(ashlar_kernel_create(self->context, ASHLAR_PARAMS(ashlar_kernel_params, .source = rigged),
                            &self->launch.kernel));
    return self;
}

static void free_rig(rig *self)
{
    ashlar_tuning_release(self->tuning);
    ashlar_context_release(self->context);
    free(self);
}

/* Every search must leave the array as it was. */
static void search(rig *self)
{
    float after[ROWS * COLUMNS];
    ashlar_tuning_release(self->tuning);
    OK(ashlar_tune(&self->tune, &self->tuning));
    self->info.struct_size = sizeof self->info;
    OK(ashlar_tuning_describe(self->tuning, &self->info));
    OK(ashlar_download(self->array, after, NULL, NULL));
    ck_assert_mem_eq(after, self->cells, sizeof after);
}

static ashlar_candidate_info candidate_at(const rig *self, size_t position)
{
    ashlar_candidate_info row = {sizeof row};
    OK(ashlar_tuning_describe_candidate(self->tuning, position, &row));
    return row;
}

static ashlar_candidate_info candidate_in(const rig *self, const char *layout)
{
    size_t position = 0;
    while (strcmp(candidate_at(self, position).layouts[0], layout) != 0)
        position++;
    return candidate_at(self, position);
}

static void expect_tuned(const rig *self, const char *type, int64_t rows, const char *expected)
{
    char *spec = NULL;
    OK(ashlar_tuned_layout(self->launch.kernel, "a",
                           ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named(type),
                                         .shape = {2, {rows, COLUMNS}}),
                           &spec));
    ck_assert_str_eq(spec, expected);
    free(spec);
}

START_TEST(the_winner_is_picked_and_cached_for_its_type_and_shape)
{
    rig *self = make_rig(1, NULL);
    self->delay = 200000;
    self->tune.no_cache = false;
    search(self);
    ashlar_candidate_info pick = candidate_at(self, self->info.pick);
    ck_assert(self->info.verdict == ASHLAR_OTHER_WINS && self->info.complete);
    ck_assert_str_eq(pick.layouts[0], column_major[0]);
    ck_assert(pick.convert_s > 0 && isfinite(pick.payback_rounds));
    ck_assert_uint_eq(pick.storage_bytes, sizeof self->cells);
    expect_tuned(self, "f32", ROWS, column_major[0]);
    expect_tuned(self, "f32", ROWS + 1, "linear");
    expect_tuned(self, "i32", ROWS, "linear");

    ashlar_traversal found, none = {0};
    self->args[0].array =
        test_array(self->context, "f32", (ashlar_shape){2, {ROWS, COLUMNS}}, column_major[0]);
    self->delay = 1;
    OK(ashlar_tuned_traversal(self->launch.kernel, &self->params, &found));
    ck_assert_mem_eq(&found, pick.traversals, sizeof found);
    self->args[0].array = test_array(self->context, "f32", (ashlar_shape){2, {ROWS, 1}}, NULL);
    OK(ashlar_tuned_traversal(self->launch.kernel, &self->params, &found));
    ck_assert_mem_eq(&found, &none, sizeof found);
    free_rig(self);
}
END_TEST

START_TEST(another_output_is_skipped_unless_it_is_within_the_tolerance)
{
    const struct {
        float error, tolerance;
        bool skipped;
    } cases[] = {{0, 0, false},    {1e-3f, 0, true}, {1e-3f, 1e-2f, false},
                 {1, 1e-2f, true}, {NAN, 1, true},   {INFINITY, 1, true}};
    rig *self = make_rig(1, NULL);
    for (size_t i = 0; i < COUNT(cases); i++) {
        self->error = cases[i].error;
        self->tune.tolerance = cases[i].tolerance;
        search(self);
        const char *why = candidate_in(self, column_major[0]).skipped;
        ck_assert_int_eq(why && strstr(why, "'a' differs from the baseline's at cell ("),
                         cases[i].skipped);
        ck_assert(cases[i].skipped || !why);
        ck_assert_ptr_null(candidate_at(self, self->info.pick).skipped);
    }
    free_rig(self);
}
END_TEST

START_TEST(a_layout_over_the_storage_cap_is_skipped)
{
    rig *self = make_rig(1, NULL);
    self->tune.layouts = (const char *[]){"linear:pitch=96"};
    search(self);
    ck_assert_str_eq(candidate_in(self, "linear:pitch=96").skipped,
                     "'a' would take 2 times its storage; the cap is 1.5");
    free_rig(self);
}
END_TEST

START_TEST(a_fixed_array_keeps_its_layout_and_a_given_traversal_is_kept)
{
    rig *self = make_rig(1, column_major[0]);
    ashlar_launch_params given = self->params;
    given.traversal.group[1] = 4;
    const ashlar_tune_launch launches[] = {self->launch,
                                           {sizeof *launches, self->launch.kernel, &given, 3}};
    self->tune =
        (ashlar_tune_params){sizeof self->tune, launches, 2, &self->array, 1, .no_cache = true};
    search(self);
    ck_assert_int_eq(self->info.verdict, ASHLAR_BASELINE_WINS);
    for (size_t i = 0; i < self->info.candidate_count; i++) {
        ashlar_candidate_info row = candidate_at(self, i);
        ck_assert_str_eq(row.layouts[0], column_major[0]);
        ck_assert_mem_eq(&row.traversals[1], &given.traversal, sizeof given.traversal);
    }
    free_rig(self);
}
END_TEST

START_TEST(with_no_time_only_the_baseline_is_measured)
{
    rig *self = make_rig(1, NULL);
    self->tune.time_limit_s = 1e-9;
    search(self);
    ck_assert(self->info.candidate_count == 1 && !self->info.complete);
    free_rig(self);
}
END_TEST

START_TEST(a_split_array_is_compared_on_every_shard)
{
    rig *self = make_rig(2, NULL);
    self->tune.layouts = (const char *[]){"brick:4"};
    search(self);
    ck_assert_ptr_null(candidate_in(self, "brick:4").skipped);
    /* Now only what the second shard writes depends on the layout. */
    self->params.box = &(ashlar_box){{ROWS - 1, 0}, {1, COLUMNS}};
    OK(ashlar_kernel_create(
        self->context,
        ASHLAR_PARAMS(ashlar_kernel_params,
                      .source = "kernel void place(a_PARAM, float error, int delay) {\n"
                                "    a_FOREACH(y, x) { a_SET(y, x, a_INDEX(y, x)); }\n}\n"),
        &self->launch.kernel));
    search(self);
    ck_assert(strstr(candidate_in(self, "brick:4").skipped, "at cell (7, "));
    free_rig(self);
}
END_TEST

START_TEST(field_storage_that_the_kernel_cannot_use_is_skipped)
{
    const ashlar_field fields[] = {{"mass", ashlar_type_named("f32"), 0},
                                   {"tag", ashlar_type_named("u8"), 4}};
    const ashlar_type *type = NULL;
    OK(ashlar_type_create(
        ASHLAR_PARAMS(ashlar_type_params, .size_bytes = 8, .fields = fields, .field_count = 2),
        &type));
    rig *self = make_rig(1, NULL);
    OK(ashlar_array_create(self->context,
                           ASHLAR_PARAMS(ashlar_array_params, .type = type, .shape = {1, {64}}),
                           &self->args[0].array));
    OK(ashlar_fill(self->args[0].array, NULL, NULL));
    OK(ashlar_kernel_create(
        self->context,
        ASHLAR_PARAMS(ashlar_kernel_params,
                      .source = "kernel void weigh(a_PARAM) { a_FOREACH(i) a_PTR(i)->mass = i; }"),
        &self->launch.kernel));
    self->params.arg_count = 1;
    self->tune.layout_count = 0;
    search(self);
    ck_assert_ptr_nonnull(candidate_in(self, "linear+soa").skipped);
    ck_assert_ptr_nonnull(candidate_in(self, "linear+aosoa:32").skipped);
    ck_assert_str_eq(candidate_at(self, self->info.pick).layouts[0], "linear");
    ashlar_type_release(type);
    free_rig(self);
}
END_TEST

START_TEST(a_kernel_whose_output_varies_is_refused)
{
    rig *self = make_rig(1, NULL);
    ashlar_array *counter = test_array(self->context, "i32", (ashlar_shape){1, {1}}, NULL);
    self->args[1] = (ashlar_arg){sizeof(ashlar_arg), "counter"};
    self->params.arg_count = 2;
    OK(ashlar_fill(counter, NULL, NULL));
    OK(ashlar_array_get_cl(counter, 0, 0, &self->args[1].cl_buffer));
    OK(ashlar_kernel_create(
        self->context,
        ASHLAR_PARAMS(ashlar_kernel_params,
                      .source = "kernel void draw(a_PARAM, global int *counter) {\n"
                                "    a_FOREACH(y, x) { a_SET(y, x, atomic_inc(counter)); }\n}\n"),
        &self->launch.kernel));
    REFUSED(ashlar_tune(&self->tune, &self->tuning), ASHLAR_ERROR_UNSUPPORTED,
            "changes from run to run");
    free_rig(self);
}
END_TEST

static void expect_refusal(rig *self, ashlar_tune_params params, const char *words)
{
    params.struct_size = sizeof params;
    params.launches = &self->launch;
    REFUSED(ashlar_tune(&params, &self->tuning), ASHLAR_ERROR_ARGUMENT, words);
    ck_assert_ptr_null(self->tuning);
}

START_TEST(steps_leave_the_array_that_they_start_from)
{
    static const char source[] = "kernel void k(a_PARAM, b_PARAM) {"
                                 " b_FOREACH(y, x) b_SET(y, x, a_GET(y, x) + 1); }";
    rig *self = make_rig(1, NULL);
    OK(ashlar_kernel_create(self->context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source),
                            &self->launch.kernel));
    ashlar_array *other =
        test_array(self->context, "f32", (ashlar_shape){2, {ROWS, COLUMNS}}, NULL);
    self->args[0].access = ASHLAR_READ;
    self->args[1] = (ashlar_arg)ASHLAR_ARRAY_ARG("b", other, .access = ASHLAR_WRITE);
    self->params =
        (ashlar_launch_params){sizeof self->params, self->args, 2, .steps = 4, .swap = "a:b"};
    self->tune.time_limit_s = 1e-9;
    search(self);
    free_rig(self);
}
END_TEST

START_TEST(bad_requests_are_refused)
{
    rig *self = make_rig(1, NULL);
    ashlar_array *other = test_array(self->context, "u8", (ashlar_shape){1, {1}}, NULL);
    expect_refusal(self, (ashlar_tune_params){0}, "1 to 64 launches, not 0");
    expect_refusal(self, (ashlar_tune_params){.time_limit_s = NAN}, "time limit");
    expect_refusal(self, (ashlar_tune_params){.max_storage_ratio = 0.5}, "the least is 1");
    expect_refusal(self, (ashlar_tune_params){.tolerance = -1}, "tolerance is -1");
    expect_refusal(self, (ashlar_tune_params){.launch_count = 1, .fixed = &other, .fixed_count = 1},
                   "no launch binds fixed array 0");
    self->tune.layouts = (const char *[]){"bricks"};
    expect_refusal(self, self->tune, "unknown layout 'bricks'");
    self->params.arg_count = 2;
    expect_refusal(self, (ashlar_tune_params){.launch_count = 1}, "delay");
    self->args[1] = (ashlar_arg)ASHLAR_ARRAY_ARG("b", NULL, .access = ASHLAR_READ);
    OK(ashlar_array_view(self->array, NULL, &self->args[1].array));
    self->tune.layout_count = 0;
    REFUSED(ashlar_tune(&self->tune, &self->tuning), ASHLAR_ERROR_UNSUPPORTED, "share cells");
    self->launch.weight = -1;
    expect_refusal(self, self->tune, "weight is -1");
    free_rig(self);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("search");
    TCase *tests = test_case(suite, "search");
    tcase_add_test(tests, another_output_is_skipped_unless_it_is_within_the_tolerance);
    tcase_add_test(tests, a_layout_over_the_storage_cap_is_skipped);
    tcase_add_test(tests, a_fixed_array_keeps_its_layout_and_a_given_traversal_is_kept);
    tcase_add_test(tests, with_no_time_only_the_baseline_is_measured);
    tcase_add_test(tests, a_split_array_is_compared_on_every_shard);
    tcase_add_test(tests, field_storage_that_the_kernel_cannot_use_is_skipped);
    tcase_add_test(tests, a_kernel_whose_output_varies_is_refused);
    tcase_add_test(tests, steps_leave_the_array_that_they_start_from);
    tcase_add_test(tests, bad_requests_are_refused);
    tcase_add_test(test_case(suite, "large"),
                   the_winner_is_picked_and_cached_for_its_type_and_shape);
    return suite;
}
