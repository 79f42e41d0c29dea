/* Reaches that Ashlar finds, by a dry run or from a callback, against loops on the host. */
#include "tests/spread/cuts.h"

#include <stdio.h>

enum { EDGE = 160, CELLS = EDGE * EDGE, BYTES = CELLS * 4, BUDGET_BYTES = BYTES / 2 };

#define AUTO .reach = ASHLAR_AROUND(ASHLAR_AUTO)

static const ashlar_array_params square = {.shape = {2, {EDGE, EDGE}}};
static uint32_t cells[CELLS], expected[CELLS];

typedef struct scene {
    ashlar_context *context;
    ashlar_array *src, *dst;
} scene;

static scene scene_of(cut_kind cut)
{
    uint64_t seed = 7;
    for (int i = 0; i < CELLS; i++)
        cells[i] = 1 + (uint32_t)(test_random(&seed) % 1000);
    memset(expected, 0, sizeof expected);
    ashlar_context *context = cut_context(cut, BUDGET_BYTES);
    return (scene){context, cut_array(context, cut, square, cells),
                   cut_array(context, cut, square, NULL)};
}

static uint32_t read_at(int y, int x, ashlar_boundary boundary)
{
    int64_t row = rig_bound(y, EDGE, boundary), column = rig_bound(x, EDGE, boundary);
    return row < 0 || column < 0 ? 0 : cells[row * EDGE + column];
}

static const char shear_source[] = "kernel void k(src_PARAM, dst_PARAM) { dst_FOREACH(y, x)\n"
                                   "dst_SET(y, x, src_READ(y + x / 8 - 49, x - y / 4 + 11)); }";

static void expect_shear(ashlar_array *dst, ashlar_boundary boundary)
{
    for (int y = 0; y < EDGE; y++)
        for (int x = 0; x < EDGE; x++)
            expected[y * EDGE + x] = read_at(y + x / 8 - 49, x - y / 4 + 11, boundary);
    rig_expect(dst, expected);
}

START_TEST(a_dry_run_finds_each_piece_its_box)
{
    cut_kind cut = (cut_kind)(_i % CUT_KINDS);
    ashlar_boundary boundary = (ashlar_boundary)(_i / CUT_KINDS);
    scene s = scene_of(cut);
    ashlar_kernel *kernel = rig_source(s.context, shear_source);
    if (cut == CUT_STREAMED)
        REFUSED(LAUNCH(kernel, READS("src", s.src), WRITES("dst", s.dst)), ASHLAR_ERROR_MEMORY,
                "`auto`");
    OK(LAUNCH(kernel, READS("src", s.src, .boundary = boundary, AUTO), WRITES("dst", s.dst, AUTO)));
    expect_shear(s.dst, boundary);
    ashlar_context_release(s.context);
}
END_TEST

static void shear_touches(void *user, const ashlar_box *of, ashlar_box *touched)
{
    int64_t y = of->origin[0], last_y = y + of->extent[0] - 1;
    int64_t x = of->origin[1], last_x = x + of->extent[1] - 1;
    touched->origin[0] = y + x / 8 - 49 + *(int *)user;
    touched->origin[1] = x - last_y / 4 + 11;
    touched->extent[0] = last_y + last_x / 8 - y - x / 8 + 1;
    touched->extent[1] = last_x - y / 4 - x + last_y / 4 + 1;
}

START_TEST(a_cell_that_is_read_before_the_walk_is_within_reach)
{
    scene s = scene_of(CUT_DEVICES);
    ashlar_kernel *kernel =
        rig_source(s.context, "kernel void k(src_PARAM, dst_PARAM) { uint first = src_GET(0, 0);"
                              " dst_FOREACH(y, x) dst_SET(y, x, src_GET(y, x) - first); }");
    OK(LAUNCH(kernel, READS("src", s.src, AUTO), WRITES("dst", s.dst)));
    for (int i = 0; i < CELLS; i++)
        expected[i] = cells[i] - cells[0];
    rig_expect(s.dst, expected);
    ashlar_context_release(s.context);
}
END_TEST

/* The loop under an `if` must not draw a warning either. */
START_TEST(a_dry_run_follows_pointers_along_their_runs)
{
    static const char source[] =
        "kernel void k(src_PARAM, dst_PARAM) { src_FOREACH(y, x) if (x == 2)\n"
        "for (int c = x, n; c < src_EXTENT(1); c += n) { n = min(src_RUN(y, c), dst_RUN(y, c));\n"
        "global const uint *from = src_PTR(y, c); global uint *to = dst_PTR(y, c);\n"
        "for (int k = 0; k < n; k++) to[k] = from[k] + 1; } }";
    scene s = scene_of(CUT_DEVICES);
    ashlar_kernel *kernel = NULL;
    OK(ashlar_kernel_create(
        s.context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source, .options = "-Werror"),
        &kernel));
    OK(LAUNCH(kernel, READS("src", s.src, AUTO), WRITES("dst", s.dst, AUTO)));
    for (int i = 0; i < CELLS; i++)
        expected[i] = i % EDGE < 2 ? 0 : cells[i] + 1;
    rig_expect(s.dst, expected);
    ashlar_context_release(s.context);
}
END_TEST

/* The rows are far longer than the record that a refused pointer leads into. */
START_TEST(a_run_from_a_refused_pointer_is_a_clear_error)
{
    static const char source[] =
        "kernel void k(a_PARAM) { a_FOREACH(y, x) if (!x) { int n = a_RUN(y - 2, 0);\n"
        "global uint *to = a_PTR(y - 2, 0); for (int k = 0; k < n; k++) to[k] = -1; } }";
    ashlar_context *context = cut_context((cut_kind)_i, 0);
    ashlar_array *a =
        cut_array(context, (cut_kind)_i, (ashlar_array_params){.shape = {2, {6, 1 << 18}}}, NULL);
    const ashlar_arg arg = ASHLAR_ARRAY_ARG("a", a, .reach = ASHLAR_AROUND(0));
    REFUSED(rig_launch(rig_source(context, source), &arg, 1,
                       &(ashlar_launch_params){.checked = _i == CUT_NONE}),
            ASHLAR_ERROR_ACCESS, "the access to 'a'");
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_callback_is_trusted_only_as_far_as_it_is_right)
{
    scene s = scene_of((cut_kind)_i);
    ashlar_kernel *kernel = rig_source(s.context, shear_source);
    int error = 0;
    const ashlar_arg args[] = {READS("src", s.src, .touches = shear_touches, .user = &error),
                               WRITES("dst", s.dst)};
    OK(rig_launch(kernel, args, 2, NULL));
    expect_shear(s.dst, ASHLAR_CLAMP);
    error = 3;
    REFUSED(rig_launch(kernel, args, 2, NULL), ASHLAR_ERROR_ACCESS,
            "outside the box that `touches` gave");
    ashlar_context_release(s.context);
}
END_TEST

START_TEST(writes_with_no_rule_are_found_and_merged)
{
    scene s = scene_of((cut_kind)_i);
    OK(LAUNCH(rig_source(s.context, "kernel void k(src_PARAM, dst_PARAM) { src_FOREACH(y, x)"
                                    " if (y < 80) dst_SET(159 - 2 * y, x, src_GET(y, x)); }"),
              READS("src", s.src, AUTO),
              ASHLAR_ARRAY_ARG("dst", s.dst, .access = ASHLAR_UPDATE, AUTO)));
    for (int i = 0; i < CELLS / 2; i++)
        expected[(EDGE - 1 - i / EDGE * 2) * EDGE + i % EDGE] = cells[i];
    rig_expect(s.dst, expected);
    ashlar_context_release(s.context);
}
END_TEST

START_TEST(atomics_of_two_pieces_are_never_lost)
{
    scene s = scene_of(CUT_DEVICES);
    ashlar_kernel *kernel =
        rig_source(s.context, "kernel void k(src_PARAM, dst_PARAM) { src_FOREACH(y, x)"
                              " atomic_inc(dst_PTR(52 + src_GET(y, x) % 3, 0)); }");
    /* Those rows lie in the halos of the first two shards, which run at once. */
    ashlar_box two_shards = {{0}, {100, EDGE}};
    const ashlar_arg args[] = {READS("src", s.src),
                               ASHLAR_ARRAY_ARG("dst", s.dst, ASHLAR_UPDATE, AUTO)};
    REFUSED(rig_launch(kernel, args, 2, &(ashlar_launch_params){.box = &two_shards}),
            ASHLAR_ERROR_ACCESS, "use dst_COMBINE");
    ashlar_context_release(s.context);
}
END_TEST

/* The dry run must read what the kernel has just written, and leave no trace of it. */
START_TEST(addresses_may_come_from_an_array_that_is_updated)
{
    scene s = scene_of((cut_kind)_i);
    OK(LAUNCH(rig_source(s.context, "kernel void k(src_PARAM, dst_PARAM) { src_FOREACH(y, x) {"
                                    " src_SET(y, x, src_GET(y, x) % 7 + 1);"
                                    " dst_COMBINE(y + (int)src_GET(y, x), x, 1); } }"),
              ASHLAR_ARRAY_ARG("src", s.src, .access = ASHLAR_UPDATE),
              WRITES("dst", s.dst, .boundary = ASHLAR_WRAP, .combine = ASHLAR_COMBINE_ADD, AUTO)));
    for (uint32_t i = 0; i < CELLS; i++) {
        cells[i] = cells[i] % 7 + 1;
        expected[(i + cells[i] * EDGE) % CELLS]++;
    }
    rig_expect(s.src, cells);
    rig_expect(s.dst, expected);
    ashlar_context_release(s.context);
}
END_TEST

/* On zeros the first two never end, and the last goes nowhere. */
static const char *const marches[] = {
    "int n = y; while (src_READ(n, x) < 500) n++;",
    "int n = y; for (;; n++) if (src_READ(n, x) >= 500) break;",
    "int n = y; while (src_READ(n, x) && src_READ(n, x) < 500) n++;",
};

START_TEST(loops_that_end_on_data_give_the_bytes_or_an_error)
{
    cut_kind cut = _i % 2 ? CUT_STREAMED : CUT_DEVICES;
    scene s = scene_of(cut);
    char source[256];
    snprintf(source, sizeof source,
             "kernel void k(src_PARAM, dst_PARAM) { dst_FOREACH(y, x) { %s dst_SET(y, x, n); } }",
             marches[_i / 2]);
    ashlar_kernel *kernel = rig_source(s.context, source);
    for (int i = 0; i < CELLS; i++)
        for (expected[i] = (uint32_t)i / EDGE;
             read_at((int)expected[i], i % EDGE, ASHLAR_WRAP) < 500;)
            expected[i]++;
    REFUSED(LAUNCH(kernel, READS("src", s.src, .boundary = ASHLAR_WRAP, .reach = ASHLAR_AROUND(1)),
                   WRITES("dst", s.dst)),
            ASHLAR_ERROR_ACCESS, "past the declared reach");
    ashlar_status status =
        LAUNCH(kernel, READS("src", s.src, .boundary = ASHLAR_WRAP, AUTO), WRITES("dst", s.dst));
    if (cut == CUT_STREAMED) {
        REFUSED(status, _i / 2 < 2 ? ASHLAR_ERROR_MEMORY : ASHLAR_ERROR_ACCESS, "dry run");
    } else {
        OK(status);
        rig_expect(s.dst, expected);
    }
    ashlar_context_release(s.context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("finding");
    TCase *all = test_case(suite, "finding");
    test_add_rows(suite, all, a_dry_run_finds_each_piece_its_box, 0, 4 * CUT_KINDS, 5);
    tcase_add_loop_test(all, a_callback_is_trusted_only_as_far_as_it_is_right, CUT_DEVICES,
                        CUT_KINDS);
    test_add_rows(suite, all, writes_with_no_rule_are_found_and_merged, 0, CUT_KINDS, 3);
    tcase_add_test(all, a_cell_that_is_read_before_the_walk_is_within_reach);
    tcase_add_test(all, a_dry_run_follows_pointers_along_their_runs);
    tcase_add_loop_test(all, a_run_from_a_refused_pointer_is_a_clear_error, CUT_NONE, CUT_STREAMED);
    tcase_add_test(all, atomics_of_two_pieces_are_never_lost);
    test_add_rows(suite, all, addresses_may_come_from_an_array_that_is_updated, 0, CUT_KINDS, 3);
    test_add_rows(suite, all, loops_that_end_on_data_give_the_bytes_or_an_error, 0,
                  2 * COUNT(marches), 3);
    return suite;
}
