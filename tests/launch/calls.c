/* A launch's arguments and ranges, and launches from several threads. */
#include "tests/launch/rig.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CELLS = 1000, THREADS = 8, LAUNCHES = 20 };

static const ashlar_array_params line = {.shape = {1, {CELLS}}};
static const uint32_t zeros[CELLS];
static const uint32_t one = 1;

static ashlar_array *view_of(ashlar_array *array, int64_t origin, int64_t extent, int64_t step)
{
    ashlar_array *view = NULL;
    OK(ashlar_array_view(
        array, ASHLAR_PARAMS(ashlar_view_params, &(ashlar_box){{origin}, {extent}}, {step}),
        &view));
    return view;
}

START_TEST(wrong_arguments_are_named_and_change_nothing)
{
    ashlar_context *context = test_context(NULL), *other = test_context(NULL);
    ashlar_kernel *add = rig_kernel(context, "add");
    ashlar_array *array = rig_array(context, line, NULL);
    const ashlar_arg a = ASHLAR_ARRAY_ARG("a", array),
                     amount = ASHLAR_VALUE_ARG("amount", "u32", &one);
    const ashlar_status wrong = ASHLAR_ERROR_ARGUMENT;
    REFUSED(LAUNCH(add, a), wrong, "missing its argument 'amount'");
    REFUSED(LAUNCH(add, amount), wrong, "missing its array 'a'");
    REFUSED(LAUNCH(add, a, amount, amount), wrong, "'amount' is given twice");
    REFUSED(LAUNCH(add, a, amount, READS("b", array)), wrong, "no b_PARAM");
    REFUSED(LAUNCH(add, a, amount, ASHLAR_VALUE_ARG("k", "u32", &one)), wrong, "no parameter 'k'");
    REFUSED(LAUNCH(add, a, ASHLAR_VALUE_ARG("amount", "f32", &one)), wrong, "was given f32");
    REFUSED(LAUNCH(add, a, ASHLAR_VALUE_ARG("amount", "u16", &one)), wrong, "was given u16");
    REFUSED(LAUNCH(add, a, {sizeof a, "amount", .local_bytes = 4}), wrong, "given local memory");
    REFUSED(LAUNCH(add, a, ASHLAR_VALUE_ARG("2nd", "u32", &one)), wrong, "2nd");
    REFUSED(LAUNCH(add, WRITES("a", rig_array(other, line, NULL)), amount), wrong,
            "another context");
    REFUSED(LAUNCH(add, WRITES("a", array, .reach = ASHLAR_AROUND(-1)), amount), wrong, "negative");
    REFUSED(LAUNCH(add, WRITES("a", array, .reach = &(ashlar_reach){0, 1, {{1}}}), amount), wrong,
            "follows axis 1");
    const ashlar_arg both[] = {a, amount};
    REFUSED(rig_launch(add, both, 2, &(ashlar_launch_params){.box = &(ashlar_box){{1}, {CELLS}}}),
            wrong, "1000");
    REFUSED(rig_launch(add, both, 2, &(ashlar_launch_params){.dimensions = 1}), wrong,
            "no global size");
    REFUSED(rig_launch(add, both, 2, &(ashlar_launch_params){.shard = &(int){1}}), wrong,
            "no shard 1");
    rig_expect(array, zeros);
    ashlar_context_release(other);
    ashlar_context_release(context);
}
END_TEST

START_TEST(bindings_may_share_cells_only_to_read)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *copy = rig_source(
        context, "kernel void k(src_PARAM, dst_PARAM) { dst_FOREACH(x) dst_SET(x, src_GET(x)); }");
    ashlar_array *array = rig_array(context, (ashlar_array_params){.shape = {1, {6}}},
                                    (uint32_t[]){1, 2, 3, 4, 5, 6});
    ashlar_array *odd = view_of(array, 1, 5, 2);
    REFUSED(LAUNCH(copy, READS("src", array), WRITES("dst", odd)), ASHLAR_ERROR_ARGUMENT,
            "share cells");
    OK(LAUNCH(copy, READS("src", view_of(array, 0, 6, 2)), WRITES("dst", odd)));
    rig_expect(array, (uint32_t[]){1, 1, 3, 3, 5, 5});
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_view_that_starts_at_one_leaves_the_first_cell)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *array = rig_array(context, line, NULL);
    OK(LAUNCH(rig_kernel(context, "add"), ASHLAR_ARRAY_ARG("a", view_of(array, 1, CELLS - 1, 1)),
              ASHLAR_VALUE_ARG("amount", "u32", &one)));
    uint32_t expected[CELLS];
    for (int i = 0; i < CELLS; i++)
        expected[i] = i > 0;
    rig_expect(array, expected);
    ashlar_context_release(context);
}
END_TEST

enum { SHORT = 12 };

/* What a launch of `shift` may differ in. */
typedef struct shifting {
    int from;      /* which of two arrays is read */
    int64_t start; /* of the view that is read */
    ashlar_box box;
    uint32_t outside;
    uint32_t amount;
} shifting;

static void shift(ashlar_kernel *kernel, ashlar_array **arrays, uint32_t (*cells)[SHORT],
                  shifting s)
{
    const ashlar_arg args[] = {READS("src", view_of(arrays[s.from], s.start, SHORT - 2, 1),
                                     .boundary = ASHLAR_CONSTANT, .value = &s.outside),
                               ASHLAR_ARRAY_ARG("dst", arrays[!s.from]),
                               ASHLAR_VALUE_ARG("amount", "u32", &s.amount)};
    OK(rig_launch(kernel, args, COUNT(args), &(ashlar_launch_params){.box = &s.box}));
    for (int64_t x = s.box.origin[0]; x < s.box.origin[0] + s.box.extent[0]; x++)
        cells[!s.from][x] += (x < SHORT - 2 ? cells[s.from][s.start + x] : s.outside) + s.amount;
    rig_expect(arrays[!s.from], cells[!s.from]);
}

START_TEST(a_launch_like_the_last_still_heeds_what_differs)
{
    static const shifting launches[] = {{0, 1, {{0}, {SHORT}}, 5, 1}, {0, 1, {{0}, {SHORT}}, 5, 2},
                                        {0, 1, {{0}, {SHORT}}, 6, 2}, {0, 2, {{0}, {SHORT}}, 6, 2},
                                        {1, 2, {{0}, {SHORT}}, 6, 2}, {1, 2, {{0}, {7}}, 6, 2},
                                        {1, 2, {{3}, {7}}, 6, 2},     {0, 1, {{0}, {SHORT}}, 5, 3}};
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel =
        rig_source(context, "kernel void shift(src_PARAM, uint amount, dst_PARAM)"
                            "{ dst_FOREACH(x) dst_SET(x, dst_GET(x) + src_READ(x) + amount); }");
    uint32_t cells[2][SHORT] = {{1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233}};
    ashlar_array *arrays[2];
    for (int i = 0; i < 2; i++)
        arrays[i] = rig_array(context, (ashlar_array_params){.shape = {1, {SHORT}}}, cells[i]);
    for (size_t i = 0; i < 2 * COUNT(launches); i++)
        shift(kernel, arrays, cells, launches[i / 2]);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_new_array_in_an_old_ones_place_is_launched_as_itself)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *number =
        rig_source(context, "kernel void k(a_PARAM) { a_FOREACH(y, x) a_SET(y, x, 3 * y + x); }");
    for (int i = 0; i < 4; i++) {
        ashlar_array *array = test_array(context, "u32", (ashlar_shape){2, {2, 3}},
                                         i % 2 ? "linear:order=F" : "linear");
        OK(LAUNCH(number, WRITES("a", array)));
        rig_expect(array, (uint32_t[]){0, 1, 2, 3, 4, 5});
        ashlar_array_release(array);
    }
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_launch_like_the_last_still_has_its_values_checked)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *add = rig_kernel(context, "add");
    const ashlar_arg a = ASHLAR_ARRAY_ARG("a", rig_array(context, line, NULL));
    const ashlar_status wrong = ASHLAR_ERROR_ARGUMENT;
    OK(LAUNCH(add, a, ASHLAR_VALUE_ARG("amount", "u32", zeros)));
    REFUSED(LAUNCH(add, a, ASHLAR_VALUE_ARG("k", "u32", &one)), wrong, "'amount'");
    REFUSED(LAUNCH(add, a, ASHLAR_VALUE_ARG("amount", "f32", &one)), wrong, "was given f32");
    rig_expect(a.array, zeros);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_launch_with_no_cells_only_checks_its_arguments)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *add = rig_kernel(context, "add");
    ashlar_array *empty = test_array(context, "u32", (ashlar_shape){1, {0}}, NULL);
    OK(LAUNCH(add, WRITES("a", empty), ASHLAR_VALUE_ARG("amount", "u32", &one)));
    REFUSED(LAUNCH(add, WRITES("a", empty)), ASHLAR_ERROR_ARGUMENT, "amount");
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_kernel_with_barriers_takes_its_own_range)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = rig_kernel(context, "reverse_groups");
    ashlar_array *array = rig_array(context, (ashlar_array_params){.shape = {1, {10}}},
                                    (uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("a", array),
                               {sizeof *args, "shared", .local_bytes = 16}};
    ashlar_launch_params range = {.dimensions = 1, .global = {8}, .local = {4}, .offset = {1}};
    OK(rig_launch(kernel, args, 2, &range));
    range.global[0] = 0;
    OK(rig_launch(kernel, args, 2, &range));
    range.global[0] = 7;
    REFUSED(rig_launch(kernel, args, 2, &range), ASHLAR_ERROR_ARGUMENT, "7 is no multiple");
    REFUSED(rig_launch(kernel, args, 2, NULL), ASHLAR_ERROR_ARGUMENT, "takes a global size");
    rig_expect(array, (uint32_t[]){0, 4, 3, 2, 1, 8, 7, 6, 5, 9});
    ashlar_context_release(context);
}
END_TEST

typedef struct adder {
    ashlar_kernel *kernel;
    ashlar_array *array;
    uint32_t amount;
    ashlar_status status;
} adder;

static void *add_often(void *user)
{
    adder *self = user;
    for (int i = 0; i < LAUNCHES && self->status == ASHLAR_OK; i++)
        self->status = LAUNCH(self->kernel, ASHLAR_ARRAY_ARG("a", self->array),
                              ASHLAR_VALUE_ARG("amount", "u32", &self->amount));
    return NULL;
}

START_TEST(threads_that_share_a_kernel_keep_their_own_arguments)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = rig_kernel(context, "add");
    adder adders[THREADS];
    pthread_t threads[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        adders[i] = (adder){kernel, rig_array(context, line, NULL), i + 1};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, add_often, &adders[i]), 0);
    }
    for (uint32_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        OK(adders[i].status);
        uint32_t expected[CELLS];
        for (int cell = 0; cell < CELLS; cell++)
            expected[cell] = LAUNCHES * (i + 1);
        rig_expect(adders[i].array, expected);
    }
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_new_kernel_sees_an_included_file_as_it_is_now)
{
    char path[] = "/tmp/ashlar-include-XXXXXX", text[200];
    int file = mkstemp(path);
    snprintf(text, sizeof text,
             "kernel void k(a_PARAM) { int n = 0\n#include \"%s\"\n; a_FOREACH(x) a_SET(x, n); }",
             path);
    ashlar_context *context = test_context(NULL);
    ashlar_array *array = rig_array(context, (ashlar_array_params){.shape = {1, {1}}}, NULL);
    for (uint32_t ones = 1; ones <= 2; ones++) {
        ck_assert_int_eq(write(file, "+ 1\n", 4), 4);
        OK(LAUNCH(rig_source(context, text), WRITES("a", array)));
        rig_expect(array, &ones);
    }
    close(file);
    unlink(path);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_file_that_is_no_kernel_is_named)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel;
    ashlar_kernel_params params = {sizeof params, .path = "no such file.cl"};
    REFUSED(ashlar_kernel_create(context, &params, &kernel), ASHLAR_ERROR_FILE, "no such file.cl");
    params.path = "/dev/zero";
    REFUSED(ashlar_kernel_create(context, &params, &kernel), ASHLAR_ERROR_FILE, "zero bytes");
    params.path = ".";
    REFUSED(ashlar_kernel_create(context, &params, &kernel), ASHLAR_ERROR_FILE, "cannot read");
    ashlar_context_release(context);
}
END_TEST

START_TEST(options_define_macros_for_the_users_source_alone)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = NULL;
    OK(ashlar_kernel_create(
        context,
        ASHLAR_PARAMS(
            ashlar_kernel_params,
            .source =
                "kernel void k(a_PARAM) { a_FOREACH(x) a_SET(x, c0 * value + index + text[1]); }",
            .options = "-Dc0=10 -w -D value=\"(x + 1)\" -Dindex=9 -Uindex -Dindex "
                       "-Dtext=\\\"\\1\\2\\\""),
        &kernel));
    ashlar_array *array = test_array(context, "u32", (ashlar_shape){1, {2}}, NULL);
    OK(LAUNCH(kernel, WRITES("a", array)));
    rig_expect(array, (uint32_t[]){13, 23});
    ashlar_context_release(context);
}
END_TEST

START_TEST(structs_of_one_size_are_told_apart)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = rig_source(
        context, "kernel void k(a_PARAM, whole w, real r) { a_FOREACH(x) a_SET(x, w.v + r.v); }");
    ashlar_array *array = test_array(context, "u32", (ashlar_shape){1, {1}}, NULL);
    ashlar_arg w = {sizeof w, "r", .type = rig_wrapper("whole", "u32"), .value = &one};
    ashlar_arg r = {sizeof r, "w", .type = rig_wrapper("real", "f32"), .value = &(float){2}};
    REFUSED(LAUNCH(kernel, WRITES("a", array), w, r), ASHLAR_ERROR_ARGUMENT, "takes whole as 'w'");
    w.name = "w";
    r.name = "r";
    OK(LAUNCH(kernel, WRITES("a", array), w, r));
    rig_expect(array, &(uint32_t){3});
    ashlar_type_release(w.type);
    ashlar_type_release(r.type);
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("calls");
    TCase *cases = test_case(suite, "calls");
    tcase_add_test(cases, wrong_arguments_are_named_and_change_nothing);
    tcase_add_test(cases, bindings_may_share_cells_only_to_read);
    tcase_add_test(cases, a_view_that_starts_at_one_leaves_the_first_cell);
    tcase_add_test(cases, a_launch_like_the_last_still_heeds_what_differs);
    tcase_add_test(cases, a_new_array_in_an_old_ones_place_is_launched_as_itself);
    tcase_add_test(cases, a_launch_like_the_last_still_has_its_values_checked);
    tcase_add_test(cases, a_launch_with_no_cells_only_checks_its_arguments);
    tcase_add_test(cases, a_kernel_with_barriers_takes_its_own_range);
    tcase_add_test(cases, threads_that_share_a_kernel_keep_their_own_arguments);
    tcase_add_test(cases, a_new_kernel_sees_an_included_file_as_it_is_now);
    tcase_add_test(cases, a_file_that_is_no_kernel_is_named);
    tcase_add_test(cases, options_define_macros_for_the_users_source_alone);
    tcase_add_test(cases, structs_of_one_size_are_told_apart);
    return suite;
}
