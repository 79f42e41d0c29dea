/* What a program may leave out: access, reach and types of arguments, and steps round arrays. */
#include "tests/launch/rig.h"

#include <math.h>
#include <stdio.h>

#define LENGTH 4096

static const char shift_source[] =
    "kernel void shift(src_PARAM, dst_PARAM) { dst_FOREACH(x) dst_SET(x, src_NEAR(x, 1)); }";

static ashlar_array *counting(ashlar_context *context, ashlar_array_params params)
{
    uint32_t cells[LENGTH];
    for (uint32_t i = 0; i < LENGTH; i++)
        cells[i] = i;
    params.struct_size = sizeof params;
    params.type = ashlar_type_named("u32");
    params.shape = (ashlar_shape){1, {LENGTH}};
    ashlar_array *array = NULL;
    OK(ashlar_array_create_from(context, cells, &params, &array));
    return array;
}

static void expect_shifted(ashlar_array *array, uint32_t last)
{
    uint32_t cells[LENGTH];
    for (uint32_t i = 0; i < LENGTH; i++)
        cells[i] = i + 1 < LENGTH ? i + 1 : last;
    rig_expect(array, cells);
}

static ashlar_parameter_info parameter_of(ashlar_kernel *kernel, int number)
{
    ashlar_parameter_info info = {sizeof info};
    OK(ashlar_kernel_describe_parameter(kernel, number, &info));
    return info;
}

static ashlar_array_info info_of(ashlar_array *array)
{
    ashlar_array_info info = {sizeof info};
    OK(ashlar_array_describe(array, &info));
    return info;
}

START_TEST(a_kernel_tells_its_parameters_in_their_order)
{
    static const ashlar_parameter_info expected[] = {
        {0, "k", ASHLAR_PARAMETER_VALUE, "unsigned int"},
        {0, "a", ASHLAR_PARAMETER_ARRAY, ""},
        {0, "p", ASHLAR_PARAMETER_BUFFER, "float*"},
        {0, "room", ASHLAR_PARAMETER_LOCAL, "int*"},
        {0, "s", ASHLAR_PARAMETER_VALUE, "struct pair"},
        {0, "picture", ASHLAR_PARAMETER_BUFFER, "image2d_t"},
        {0, "w", ASHLAR_PARAMETER_VALUE, "a_T"},
    };
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = rig_source(
        context,
        "#define REST read_only image2d_t picture, a_T w __attribute__((unused, unused))\n"
        "kernel __attribute__((vec_type_hint(float))) void f(const unsigned int k, a_PARAM,"
        " global const float *restrict p, local int *room, struct pair s, REST) {}");
    ashlar_kernel_info info = {sizeof info};
    OK(ashlar_kernel_describe(kernel, &info));
    ck_assert_int_eq(info.parameter_count, COUNT(expected));
    for (int i = 0; i < info.parameter_count; i++) {
        ck_assert_str_eq(parameter_of(kernel, i).name, expected[i].name);
        ck_assert_str_eq(parameter_of(kernel, i).type_name, expected[i].type_name);
        ck_assert_int_eq(parameter_of(kernel, i).kind, expected[i].kind);
    }
    REFUSED(ashlar_kernel_describe_parameter(kernel, 7, ASHLAR_PARAMS(ashlar_parameter_info, 0)),
            ASHLAR_ERROR_ARGUMENT, "no parameter 7");
    OK(ashlar_kernel_describe(rig_source(context, "kernel void f(void) {}"), &info));
    ck_assert_int_eq(info.parameter_count, 0);
    ashlar_context_release(context);
}
END_TEST

START_TEST(an_array_is_only_written_where_every_cell_is_sure_to_be_set)
{
    static const struct {
        const char *body;
        ashlar_access access;
    } cases[] = {
        {"a_FOREACH(x) a_SET(x, k);", ASHLAR_WRITE},
        {"a_FOREACH(x) if (k) a_SET(x, 1); else a_SET(x, 2);", ASHLAR_WRITE},
        {"a_FOREACH(x) if (k) a_SET(x, 1);", ASHLAR_UPDATE},
        {"if (k) { a_FOREACH(x) a_SET(x, 1); }", ASHLAR_UPDATE},
        {"while (k--) a_FOREACH(x) a_SET(x, 1);", ASHLAR_UPDATE},
        {"if (k) return; a_FOREACH(x) a_SET(x, 1);", ASHLAR_UPDATE},
        {"a_FOREACH(x) { if (k) continue; a_SET(x, 1); }", ASHLAR_UPDATE},
        {"a_FOREACH(x) for (int i = 0; i < k; i++) a_SET(x, 1);", ASHLAR_UPDATE},
        {"a_FOREACH(x) while (k--) a_SET(x, 1);", ASHLAR_UPDATE},
        {"a_FOREACH(x) switch (k) { case 1: a_SET(x, 1); }", ASHLAR_UPDATE},
        {"a_FOREACH(x) k ? a_SET(x, 1) : (void)0;", ASHLAR_UPDATE},
        {"a_FOREACH(x) k && (a_SET(x, 1), 1);", ASHLAR_UPDATE},
        {"a_FOREACH(x) { x /= 2; a_SET(x, 1); }", ASHLAR_UPDATE},
        {"a_FOREACH(x) a_SET(x / 2, 1);", ASHLAR_UPDATE},
        {"a_FOREACH(x) a_SET(x, a_GET(x) + 1);", ASHLAR_UPDATE},
        {"b_FOREACH(x) a_SET(x, 1);", ASHLAR_UPDATE},
        {"b_FOREACH(x) atomic_inc(a_PTR(0));", ASHLAR_UPDATE},
        {"b_FOREACH(x) (a_FIELD(v, x)).s0 += 1;", ASHLAR_UPDATE},
        {"b_FOREACH(x) ++a_ITEM(v, 1, x);", ASHLAR_UPDATE},
        {"b_FOREACH(x) f(&a_FIELD(v, x));", ASHLAR_UPDATE},
        {"b_FOREACH(x) b_SET(x, a_FIELD(v, x).s0 == 1);", ASHLAR_READ},
        {"a_FOREACH(x) b_SET(x, a_GET(x));", ASHLAR_READ},
    };
    ashlar_context *context = test_context(NULL);
    for (size_t i = 0; i < COUNT(cases); i++) {
        char source[256];
        snprintf(source, sizeof source, "kernel void f(a_PARAM, b_PARAM, int k) { %s }",
                 cases[i].body);
        ashlar_access access = parameter_of(rig_source(context, source), 0).access;
        ck_assert_msg(access == cases[i].access, "%d for: %s", access, cases[i].body);
    }
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_split_launch_needs_no_access_or_reach)
{
    ashlar_context *context = test_devices(2, NULL);
    ashlar_kernel *shift = rig_source(context, shift_source);
    ashlar_array *src =
        counting(context, (ashlar_array_params){.split = ASHLAR_PARAMS(ashlar_split, 0)});
    ashlar_array *dst = NULL;
    OK(ashlar_array_create_like(src, NULL, &dst));
    ck_assert_int_eq(info_of(dst).shard_count, 2);
    REFUSED(LAUNCH(shift, ASHLAR_ARRAY_ARG("src", src), ASHLAR_ARRAY_ARG("dst", dst)),
            ASHLAR_ERROR_UNSUPPORTED, "may write any cell of 'src'");
    OK(ASHLAR_LAUNCH(shift, ASHLAR_ARG("src", src), ASHLAR_ARG("dst", dst)));
    expect_shifted(dst, LENGTH - 1);
    ashlar_context_release(context);
}
END_TEST

static ashlar_status state(ashlar_context *context, ashlar_arg arg, ashlar_kernel **kernel)
{
    return ashlar_kernel_create(
        context, ASHLAR_PARAMS(ashlar_kernel_params, shift_source, ASHLAR_ARGS(arg)), kernel);
}

START_TEST(a_launch_takes_what_it_leaves_out_from_the_kernel)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *shift = NULL;
    uint32_t constant = 77;
    ashlar_arg stated = ASHLAR_ARRAY_ARG("src", NULL, ASHLAR_READ, ASHLAR_CONSTANT,
                                         ASHLAR_AROUND(0), .value = &constant);
    REFUSED(state(context, stated, &shift), ASHLAR_ERROR_ARGUMENT, "needs its type");
    stated.type = ashlar_type_named("u32");
    OK(state(context, stated, &shift));
    constant = 88;
    ashlar_array *src = counting(context, (ashlar_array_params){0});
    ashlar_array *dst = counting(context, (ashlar_array_params){0});
    OK(LAUNCH(shift, ASHLAR_ARRAY_ARG("src", src), ASHLAR_ARG("dst", dst)));
    expect_shifted(dst, 77);
    OK(LAUNCH(shift, ASHLAR_ARRAY_ARG("src", src, .value = &constant), ASHLAR_ARG("dst", dst)));
    expect_shifted(dst, 88);
    OK(ASHLAR_LAUNCH(shift, ASHLAR_ARG("src", src, .overrides = true), ASHLAR_ARG("dst", dst)));
    expect_shifted(dst, LENGTH - 1);
    REFUSED(ashlar_launch(shift,
                          ASHLAR_PARAMS(ashlar_launch_params,
                                        ASHLAR_ARGS(ASHLAR_ARG("src", src), ASHLAR_ARG("dst", dst)),
                                        .checked = true),
                          NULL),
            ASHLAR_ERROR_ACCESS, "reach");
    REFUSED(state(context, (ashlar_arg)ASHLAR_ARG("other", NULL), &shift), ASHLAR_ERROR_ARGUMENT,
            "no other_PARAM");
    REFUSED(state(context, (ashlar_arg)ASHLAR_ARG("src", src), &shift), ASHLAR_ERROR_ARGUMENT,
            "give the array to each launch");
    ashlar_context_release(context);
}
END_TEST

#define NUMBERS(f, small, big, ...) \
    ASHLAR_LAUNCH(kernel, ASHLAR_ARG("out", out), ASHLAR_ARG("f", f), ASHLAR_ARG("small", small), \
                  ASHLAR_ARG("big", big), __VA_ARGS__)

START_TEST(a_plain_number_takes_its_parameters_type_if_it_fits)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = rig_source(
        context, "typedef float real;\n"
                 "kernel void f(out_PARAM, real f, char small, ulong big, int2 pair) {"
                 " out_FOREACH(x) out_SET(x, x == 0 ? as_uint(f) : x == 1 ? (uint)small :"
                 " x == 2 ? (uint)(big >> 32) ^ (uint)big : (uint)(100 * pair.x + pair.y)); }");
    ashlar_array *out = rig_array(context, (ashlar_array_params){.shape = {1, {4}}}, NULL);
    const ashlar_arg seven = ASHLAR_ARG("pair", 7);
    OK(NUMBERS(0.1, -128, UINT64_MAX - 1, seven));
    rig_expect(out, (uint32_t[]){0x3dcccccd, (uint32_t)-128, 1, 707});
    ashlar_arg pair = ASHLAR_VALUE_ARG("pair", "f64x2", ((double[]){3, 4}));
    pair.infer = true;
    OK(NUMBERS(-2, 127.0F, 5U, pair));
    rig_expect(out, (uint32_t[]){0xc0000000, 127, 5, 304});
    OK(NUMBERS(INFINITY, true, 0, ASHLAR_ARG("pair", 2, .compiled = true)));
    rig_expect(out, (uint32_t[]){0x7f800000, 1, 0, 202});
    REFUSED(NUMBERS(0, 128, 0, seven), ASHLAR_ERROR_ARGUMENT,
            "argument 'small' of kernel 'f': 128 is out of the range of i8");
    REFUSED(NUMBERS(0, 0, -1, seven), ASHLAR_ERROR_ARGUMENT, "-1 is out of the range of u64");
    REFUSED(NUMBERS(0, 0, 0x1p64, seven), ASHLAR_ERROR_ARGUMENT, "out of the range of u64");
    REFUSED(NUMBERS(0, 0.5, 0, seven), ASHLAR_ERROR_ARGUMENT, "0.5 is not a whole number");
    REFUSED(NUMBERS(0, NAN, 0, seven), ASHLAR_ERROR_ARGUMENT, "not a whole number");
    REFUSED(NUMBERS(1e39, 0, 0, seven), ASHLAR_ERROR_ARGUMENT, "out of the range of f32");
    pair.type = ashlar_type_named("f32x4");
    REFUSED(NUMBERS(0, 0, 0, pair), ASHLAR_ERROR_ARGUMENT, "4 numbers, but i32x2 takes 2");
    ashlar_context_release(context);
}
END_TEST

START_TEST(an_array_like_another_differs_only_as_asked)
{
    ashlar_context *context = test_devices(2, NULL);
    ashlar_pool *host = NULL;
    OK(ashlar_pool_named(context, "host", &host));
    ashlar_array *model = counting(context, (ashlar_array_params){.pool = host, .device = 1});
    ashlar_array *bricks = NULL, *other = NULL;
    OK(ashlar_array_convert(model, ASHLAR_PARAMS(ashlar_array_params, .layout = "brick:8"),
                            &bricks));
    uint32_t cells[LENGTH];
    OK(ashlar_download(model, cells, NULL, NULL));
    ck_assert_uint_eq(cells[LENGTH - 1], LENGTH - 1);
    rig_expect(bricks, cells);
    const ashlar_array_params *wide = ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named("i64"));
    OK(ashlar_array_create_like(bricks, wide, &other));
    ashlar_shard_info shard = {sizeof shard};
    OK(ashlar_array_describe_shard(other, 0, &shard));
    ck_assert_int_eq(shard.device, 1);
    ck_assert_int_eq(shard.owned.extent[0], LENGTH);
    ck_assert_ptr_eq(info_of(other).pool, host);
    ck_assert_ptr_eq(info_of(other).type, wide->type);
    ck_assert_ptr_nonnull(strstr(info_of(other).layout, "brick"));
    OK(ashlar_array_create_like(bricks, ASHLAR_PARAMS(ashlar_array_params, .shape = {2, {3, 3}}),
                                &other));
    ck_assert_str_eq(info_of(other).layout, "linear");
    REFUSED(ashlar_array_convert(model, wide, &other), ASHLAR_ERROR_ARGUMENT, "of type i64");
    ck_assert_ptr_null(other);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_query_for_one_number_is_one_call)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *array = counting(context, (ashlar_array_params){0});
    double number = 0;
    OK(ashlar_query_number(array, ASHLAR_SUM, "-(int)it", &number));
    ck_assert(number == -0.5 * LENGTH * (LENGTH - 1));
    OK(ashlar_query_number(array, ASHLAR_COUNT, "it < 10", &number));
    ck_assert(number == 10);
    REFUSED(ashlar_query_number(array, ASHLAR_WHERE, "it", &number), ASHLAR_ERROR_ARGUMENT,
            "more than one number");
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_plain_number_does_not_widen_a_query_of_floats)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *result = NULL;
    ashlar_array *array = rig_array(
        context, (ashlar_array_params){0, ashlar_type_named("f32"), {1, {2}}}, (float[]){2, 4});
    ashlar_query *query = NULL;
    const ashlar_step step = ASHLAR_STEP(ASHLAR_SELECT, "it * k + n");
    OK(ashlar_query_create(context, ASHLAR_PARAMS(ashlar_query_params, &step, 1), &query));
    OK(ashlar_query_run(query,
                        ASHLAR_PARAMS(ashlar_query_run_params,
                                      ASHLAR_ARGS(ASHLAR_ARG("k", 0.5), ASHLAR_ARG("cells", array),
                                                  ASHLAR_ARG("n", 3))),
                        NULL, &result));
    ck_assert_ptr_eq(info_of(result).type, ashlar_type_named("f32"));
    rig_expect(result, (float[]){4, 5});
    ashlar_context_release(context);
}
END_TEST

static const char count_source[] =
    "kernel void f(a_PARAM, char t) { a_FOREACH(x) a_SET(x, a_GET(x) + t); }";

static ashlar_status count_from(ashlar_kernel *kernel, ashlar_array *a, int first,
                                ashlar_launch_params params)
{
    const ashlar_arg args[] = {ASHLAR_ARG("a", a), ASHLAR_ARG("t", first)};
    params.struct_size = sizeof params;
    params.args = args;
    params.arg_count = COUNT(args);
    params.counter = "t";
    return ashlar_launch(kernel, &params, NULL);
}

START_TEST(a_plain_number_counts_steps_within_its_parameters_type)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = rig_source(context, count_source);
    ashlar_array *a = rig_array(context, (ashlar_array_params){.shape = {1, {1}}}, NULL);
    OK(count_from(kernel, a, -2, (ashlar_launch_params){.steps = 130}));
    const uint32_t sum = 127 * 128 / 2 - 3;
    rig_expect(a, &sum);
    REFUSED(count_from(kernel, a, -2, (ashlar_launch_params){.steps = 131}), ASHLAR_ERROR_ARGUMENT,
            "in the last step: 128 is out of the range of i8");
    rig_expect(a, &sum);
    ashlar_context_release(context);
}
END_TEST

/* A handle may be made where a released one was, and a name may change where it stands. */
START_TEST(a_launch_like_an_earlier_one_takes_what_has_changed)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = rig_source(context, count_source);
    char name[] = "t";
    for (uint32_t cells = 1; cells <= 8; cells++) {
        ashlar_array *a = rig_array(context, (ashlar_array_params){.shape = {1, {cells}}}, NULL);
        uint32_t expected[8];
        for (int t = 1; t <= 4; t++)
            OK(ASHLAR_LAUNCH(kernel, ASHLAR_ARG("a", a), ASHLAR_ARG(name, t >> 1)));
        OK(ASHLAR_LAUNCH(kernel, ASHLAR_ARG("a", a), ASHLAR_ARG(name, 3.0)));
        REFUSED(ASHLAR_LAUNCH(kernel, ASHLAR_ARG("a", a), ASHLAR_ARG(name, 200)),
                ASHLAR_ERROR_ARGUMENT, "out of the range");
        *name = 'u';
        REFUSED(ASHLAR_LAUNCH(kernel, ASHLAR_ARG("a", a), ASHLAR_ARG(name, 1)),
                ASHLAR_ERROR_ARGUMENT, "argument 't'");
        *name = 't';
        for (uint32_t i = 0; i < cells; i++)
            expected[i] = 7;
        rig_expect(a, expected);
        ashlar_array_release(a);
    }
    ashlar_context_release(context);
}
END_TEST

static void interrupt(void *context, uint64_t done, uint64_t total)
{
    ck_assert_uint_lt(done, total);
    ashlar_context_interrupt(context, true);
}

static void interrupt_tuning(void *context, const char *layouts)
{
    ashlar_context_interrupt(context, strstr(layouts, "brick"));
}

START_TEST(an_interrupt_ends_a_stream_and_leaves_the_context_usable)
{
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = 2 * LENGTH));
    ashlar_pool *host = NULL;
    OK(ashlar_pool_named(context, "host", &host));
    ashlar_kernel *shift = rig_source(context, shift_source);
    ashlar_array *src = counting(context, (ashlar_array_params){.pool = host});
    ashlar_array *dst = counting(context, (ashlar_array_params){.pool = host});
    const ashlar_launch_params *launch = ASHLAR_PARAMS(
        ashlar_launch_params, ASHLAR_ARGS(ASHLAR_ARG("src", src), ASHLAR_ARG("dst", dst)),
        .progress = interrupt, .user = context);
    REFUSED(ashlar_launch(shift, launch, NULL), ASHLAR_ERROR_CANCELLED, "interrupted");
    REFUSED(ashlar_fill(dst, NULL, NULL), ASHLAR_ERROR_CANCELLED, "interrupted");
    OK(ashlar_map(src, ASHLAR_UPDATE, NULL));
    OK(ashlar_unmap(src, NULL));
    ashlar_context_interrupt(context, false);
    OK(ASHLAR_LAUNCH(shift, ASHLAR_ARG("src", src), ASHLAR_ARG("dst", dst)));
    expect_shifted(dst, LENGTH - 1);
    ashlar_context_release(context);
}
END_TEST

START_TEST(an_interrupt_ends_a_launch_between_its_steps)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *a = rig_array(context, (ashlar_array_params){.shape = {1, {1}}}, NULL);
    REFUSED(
        count_from(rig_source(context, count_source), a, 0,
                   (ashlar_launch_params){.progress = interrupt, .user = context, .steps = 100}),
        ASHLAR_ERROR_CANCELLED, "interrupted");
    ashlar_context_release(context);
}
END_TEST

typedef struct watcher {
    int calls;
    uint64_t done, total;
} watcher;

static void watch(void *user, uint64_t done, uint64_t total)
{
    watcher *seen = user;
    ck_assert(done > seen->done && done <= total && (!seen->calls || total == seen->total));
    *seen = (watcher){seen->calls + 1, done, total};
}

START_TEST(a_streamed_query_tells_its_progress_and_can_be_interrupted)
{
    const ashlar_step steps[] = {ASHLAR_STEP(ASHLAR_SUM), ASHLAR_STEP(ASHLAR_WHERE, "!it")};
    enum { CELLS = 1 << 20 };
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = 2 * (uint64_t)CELLS));
    ashlar_array_params params = {.shape = {1, {CELLS}}};
    OK(ashlar_pool_named(context, "host", &params.pool));
    ashlar_query *query = NULL;
    OK(ashlar_query_create(context, ASHLAR_PARAMS(ashlar_query_params, &steps[_i], 1), &query));
    watcher seen = {0};
    ashlar_query_run_params run = {sizeof run,
                                   ASHLAR_ARGS(ASHLAR_ARG("a", rig_array(context, params, NULL))),
                                   .progress = watch, .user = &seen};
    OK(ashlar_query_run(query, &run, NULL, NULL));
    ck_assert_int_gt(seen.calls, 2);
    ck_assert_uint_eq(seen.done, seen.total);
    run.progress = interrupt;
    run.user = context;
    REFUSED(ashlar_query_run(query, &run, NULL, NULL), ASHLAR_ERROR_CANCELLED, "interrupted");
    ashlar_context_release(context);
}
END_TEST

typedef struct reader {
    ashlar_context *context;
    int chunks;
} reader;

static ashlar_status read_and_interrupt(void *user, const ashlar_box *box, void *cells)
{
    reader *self = user;
    memset(cells, 0, (size_t)box->extent[0]);
    self->chunks++;
    ashlar_context_interrupt(self->context, true);
    return ASHLAR_OK;
}

START_TEST(an_interrupt_ends_a_copy_at_the_next_chunk)
{
    reader self = {test_context(NULL)};
    ashlar_store *store = NULL;
    ashlar_array *array = NULL, *copy = NULL;
    OK(ashlar_store_create(ASHLAR_PARAMS(ashlar_store_params, ashlar_type_named("u8"),
                                         {1, {LENGTH}}, {64}, .read = read_and_interrupt,
                                         .user = &self),
                           &store));
    OK(ashlar_array_create(self.context, ASHLAR_PARAMS(ashlar_array_params, .store = store),
                           &array));
    REFUSED(ashlar_array_convert(array, NULL, &copy), ASHLAR_ERROR_CANCELLED, "interrupted");
    ck_assert_int_eq(self.chunks, 1);
    ashlar_store_release(store);
    ashlar_context_release(self.context);
}
END_TEST

START_TEST(an_interrupt_ends_a_search)
{
    ashlar_context *context = test_context(NULL);
    const ashlar_tune_launch launch = {
        sizeof launch, rig_source(context, shift_source),
        ASHLAR_PARAMS(ashlar_launch_params,
                      ASHLAR_ARGS(ASHLAR_ARG("src", counting(context, (ashlar_array_params){0})),
                                  ASHLAR_ARG("dst", counting(context, (ashlar_array_params){0}))),
                      .traversal.group = {16})};
    ashlar_tuning *tuning = NULL;
    REFUSED(ashlar_tune(ASHLAR_PARAMS(ashlar_tune_params, &launch, 1,
                                      .layouts = (const char *[]){"brick:8"}, 1, 1000,
                                      .no_cache = true, interrupt_tuning, context),
                        &tuning),
            ASHLAR_ERROR_CANCELLED, "interrupted");
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("short forms");
    TCase *arguments = test_case(suite, "arguments");
    tcase_add_test(arguments, a_kernel_tells_its_parameters_in_their_order);
    tcase_add_test(arguments, an_array_is_only_written_where_every_cell_is_sure_to_be_set);
    tcase_add_test(arguments, a_launch_takes_what_it_leaves_out_from_the_kernel);
    tcase_add_test(arguments, a_plain_number_counts_steps_within_its_parameters_type);
    tcase_add_test(arguments, a_launch_like_an_earlier_one_takes_what_has_changed);
    TCase *interrupts = test_case(suite, "interrupts");
    tcase_add_test(interrupts, an_interrupt_ends_a_stream_and_leaves_the_context_usable);
    tcase_add_test(interrupts, an_interrupt_ends_a_copy_at_the_next_chunk);
    tcase_add_test(interrupts, an_interrupt_ends_a_launch_between_its_steps);
    TCase *large = test_case(suite, "large");
    tcase_add_test(large, a_split_launch_needs_no_access_or_reach);
    tcase_add_test(large, a_plain_number_takes_its_parameters_type_if_it_fits);
    tcase_add_test(large, an_array_like_another_differs_only_as_asked);
    tcase_add_test(large, a_query_for_one_number_is_one_call);
    tcase_add_test(large, a_plain_number_does_not_widen_a_query_of_floats);
    tcase_add_test(large, an_interrupt_ends_a_search);
    tcase_add_loop_test(large, a_streamed_query_tells_its_progress_and_can_be_interrupted, 0, 2);
    return suite;
}
