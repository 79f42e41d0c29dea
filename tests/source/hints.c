/* What following one cell through a kernel's body suggests, with no device. */
#include "lib/source/source.h"

#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

#define UNROLL "_Pragma(\"unroll\") "
#define INLINE "__attribute__((always_inline)) "
#define VARIES (-1)

static ash_source source;
static const ash_array_hints *const src = &source.arrays[0].hints;
static const ash_array_hints *const dst = &source.arrays[1].hints;

static void read_body(const char *above, const char *body)
{
    ashlar_text text = {0};
    ashlar_text_add(&text,
                    "%s\nkernel void k(src_PARAM, dst_PARAM, int n)\n"
                    "{\ndst_FOREACH(y, x) {\nfloat s = 0;\n%s\n}\n}\n",
                    above, body);
    OK(ash_source_read(text.data, NULL, NULL, &source));
}

static void forget(void)
{
    ash_source_free(&source);
}

static int count_in(const ash_source *from, const char *words)
{
    int count = 0;
    for (const char *at = from->hinted.data; at && (at = strstr(at, words)); at++)
        count++;
    return count;
}

/* With its insertions taken out, the hinted text is the source, so lines keep their numbers. */
static void expect_only_insertions(void)
{
    const char *plain = source.text;
    for (const char *at = source.hinted.length ? source.hinted.data : plain; *at || *plain;) {
        if (strncmp(at, plain, strlen(INLINE)) != 0 && !strncmp(at, INLINE, strlen(INLINE)))
            at += strlen(INLINE);
        else if (strncmp(at, plain, strlen(UNROLL)) != 0 && !strncmp(at, UNROLL, strlen(UNROLL)))
            at += strlen(UNROLL);
        else
            ck_assert_int_eq(*at++, *plain++);
    }
}

/* clang-format off */
static const struct {
    const char *above, *body;
    int taps, below, above_cells, unrolled; /* `below` and the next are along the row */
} stencils[] = {
    {"", "s = src_GET(y, x - 2) + src_READ(y, 1 + x) + src_NEAR(y, x, 0, 3);", 3, 2, 3},
    {"", "for (int d = -2; d <= 2; d++) s += src_NEAR(y, x, 0, d);", 5, 2, 2, 1},
    {"", "for (int d = 4; d > -3; d -= 2) s += src_READ(y, x + d);", 4, 2, 4, 1},
    {"", "for (int d = 1; d != 16; d <<= 1) s += src_READ(y, x - d);", 4, 8, 0, 1},
    {"", "int d = 0; while (d < 3) s += src_READ(y, x + d++);", 3, 0, 2, 1},
    {"", "int d = 0; do { s += src_READ(y, x + d); } while (--d > -4);", 4, 3, 0, 1},
    {"", "for (int d = 0;; d++) { if (d == 3) break; s += src_READ(y, x + d); }", 3, 0, 2, 1},
    {"", "for (int d = -1; d < 2; d++) { if (!d) continue; s += src_READ(y, x + d); }", 2, 1, 1, 1},
    {"", "for (int i = 0; i < 9; i++) s += src_NEAR(y, x, i / 3 - 1, i % 3 - 1);", 9, 1, 1, 1},
    {"", "for (int i = 0; i < 3; i++) for (int j = -i; j <= i; j++) s += src_NEAR(y, x, i, j);",
     9, 2, 2, 2},
    {"#define R 3\nenum { WIDTH = 2 * R + 1 };",
     "for (int i = 0; i < WIDTH; i++) s += src_READ(y, x + i - R);", 7, 3, 3, 1},
    {"#define TAPS(d) for (int d = -1; d <= 1; d++)",
     "TAPS(i) TAPS(j) s += src_NEAR(y, x, i, j);", 9, 1, 1, 1},
    {"constant int dx[] = {0, -4, 1};", "for (int i = 0; i < 3; i++) s += src_READ(y, x + dx[i]);",
     3, 4, 1, 1},
    {"constant int c[2][2] = {{9, -1}, {-9, 2}};",
     "for (int i = 0; i < 2; i++) s += src_NEAR(y, x, c[i][0], c[i][1]);", 2, 1, 2, 1},
    {"constant int2 c[] = {(int2)(1, 0), (int2)(-3, 5)};",
     "for (int i = 0; i < 2; i++) s += src_NEAR(y, x, c[i].y, c[i].x);", 2, 3, 1, 1},
    {"constant int2 c[] = {{1, 0}, {-3, 5}};",
     "for (int i = 0; i < 2; i++) s += src_NEAR(y, x, c[i].y, c[i].x);", 2, 3, 1, 1},
    {"int first(const int *d) { return 1; }",
     "const int d[] = {-2}; first(d); s = src_READ(y, x + d[0]);", 1, 2, 0},
    {"float at(src_PARAM, int y, int x, int d) { return src_READ(y, x + d); }",
     "s = at(src_PASS, y, x, -1) + at(src_PASS, y, x + 1, 4);", 2, 1, 5},
    {"int twice(int d) { return 2 * d; }", "s = src_READ(y, x - twice(twice(1)));", 1, 4, 0},
    {"", "s = n ? src_READ(y, x - 1) : 0 ? src_READ(y, x - 9) : src_READ(y, x + 2);", 2, 1, 2},
    {"", "\n#ifdef __X\ns = src_READ(y, x - 1);\n#else\ns = src_READ(y, x + 2);\n#endif", 2, 1, 2},

    {"", "for (int d = -n; d <= n; d++) s += src_READ(y, x + d);", 1, VARIES},
    {"", "for (int d = 0; d < 1000; d++) s += src_READ(y, x + d % 2);", 1, VARIES},
    {"", "s = src_READ(y, x + 65);", 1, VARIES},
    {"", "s = src_GET(y, 2 * x);", 1, VARIES},
    {"", "s = src_SAMPLE(y, x);", 1, VARIES},
    {"", "int c = x; if (n) c++; s = src_READ(y, c);", 1, VARIES},
    {"void bump(int *c) { ++*c; }", "int c = x; bump(&c); s = src_READ(y, c);", 1, VARIES},
    {"void bump(int *d) { ++*d; }", "int d[] = {0}; bump(d); s = src_READ(y, x + d[0]);", 1, VARIES},
    {"constant struct { int y, x; } d = {0, 2};", "s = src_READ(y, x + d.x);", 1, VARIES},

    /* A user's own word on a loop stands. */
    {"", "\n#pragma unroll 2\nfor (int d = 0; d < 4; d++) s += src_READ(y, x + d);", 4, 0, 3},
    {"", "_Pragma(\"nounroll\") for (int d = 0; d < 4; d++) s += src_READ(y, x + d);", 4, 0, 3},
    {"", "__attribute__((opencl_unroll_hint(1))) for (int d = 0; d < 4; d++) s += src_READ(y, x + d);",
     4, 0, 3},
};
/* clang-format on */

START_TEST(taps_at_constant_offsets_are_found_and_their_loops_unrolled)
{
    read_body(stencils[_i].above, stencils[_i].body);
    const ash_axis_hints *row = &src->axes[1];
    ck_assert_int_eq(src->taps, stencils[_i].taps);
    ck_assert_int_eq(row->varies, stencils[_i].below == VARIES);
    if (!row->varies) {
        ck_assert_int_eq(row->follows, 1);
        ck_assert_int_eq(row->below, stencils[_i].below);
        ck_assert_int_eq(row->above, stencils[_i].above_cells);
    }
    int own = strstr(source.text, UNROLL) != NULL;
    ck_assert_int_eq(count_in(&source, UNROLL) - own, stencils[_i].unrolled);
    expect_only_insertions();
}
END_TEST

START_TEST(an_axis_follows_the_coordinate_that_it_is_given)
{
    read_body("", "dst_SET(y, x, src_GET(x + 1, y));");
    ck_assert(src->axes[0].follows == 1 && src->axes[0].above == 1 && src->axes[1].follows == 0);
    ck_assert(src->away && src->reads && !src->anywhere && !src->sets && !src->strays);
    ck_assert(!dst->away && dst->sets && !dst->reads);
    ck_assert_uint_eq(src->ranks, 1 << 2);
}
END_TEST

START_TEST(only_helpers_that_the_body_calls_are_inlined)
{
    read_body("float used(float v) { return v; }\nfloat unused(float v) { return v; }",
              "dst_SET(y, x, used(1) + used(2));");
    ck_assert_int_eq(count_in(&source, INLINE), 1);
    ck_assert_int_eq(count_in(&source, INLINE "float used"), 1);
}
END_TEST

static const struct {
    const char *body;
    int unrolled;
} long_bodies[] = {
    {"for (int i = 0; i < 129; i++) s += i;"},
    {"for (int i = 0; i < 20; i++) for (int j = 0; j < 20; j++) s += src_NEAR(y, x, i, j);", 1},
    {"for (int i = 0; i < 50; i++) { s = s * s + 1; if (s > 4) break; }"},
    {"for (;;) s++;"},
};

START_TEST(a_loop_past_the_budget_stays_one)
{
    read_body("", long_bodies[_i].body);
    ck_assert(source.body.rolled && source.body.has_loops);
    ck_assert_int_eq(count_in(&source, UNROLL), long_bodies[_i].unrolled);
}
END_TEST

START_TEST(a_loop_in_a_macro_is_unrolled_only_if_every_use_can_be)
{
    read_body("#define UP_TO(i, end) for (int i = 0; i < (end); i++)",
              "UP_TO(i, 3) s += src_READ(y, x + i); UP_TO(i, n) s++;");
    ck_assert_int_eq(count_in(&source, UNROLL), 0);
}
END_TEST

START_TEST(what_cannot_be_followed_is_hidden)
{
    static const char *const aboves[] = {
        "float f(src_PARAM, int d);",
        "#include \"f.h\"",
        "float f(src_PARAM, int d) { return f(src_PASS, d) + f(src_PASS, d + 1); }",
        "#ifdef __X\nfloat f(src_PARAM, int d) { return 1; }\n#else\n"
        "float f(src_PARAM, int d) { return 2; }\n#endif",
    };
    read_body(aboves[_i], "dst_SET(y, x, f(src_PASS, 0));");
    ck_assert(src->hidden && src->away && src->passed);
}
END_TEST

START_TEST(only_a_goto_that_makes_a_loop_hides_the_offsets)
{
    read_body("", _i ? "int d = 0; again: s += src_READ(y, x + d); if (++d < 3) goto again;"
                     : "if (n) goto done; s = src_READ(y, x + 1); done:;");
    ck_assert_int_eq(src->hidden, _i);
}
END_TEST

static const struct {
    const char *body;
    bool always_set, strays;
} writes[] = {
    {"dst_SET(y, x, 1);", true},
    {"if (n) dst_SET(y, x, 1); else dst_SET(y, x, 2);", true},
    {"if (n) { dst_SET(y, x, 1); continue; } dst_SET(y, x, 2);", true},
    {"for (int i = 0; i < 2; i++) dst_SET(y, x, i);", true},
    {"dst_SET(y, x, 1); if (n) return;", true},
    {"if (n) dst_SET(y, x, 1);"},
    {"if (n) continue; dst_SET(y, x, 1);"},
    {"if (n) return; dst_SET(y, x, 1);"},
    {"if (n) break; dst_SET(y, x, 1);"},
    {"if (n) goto end; dst_SET(y, x, 1); end:;"},
    {"for (int i = 0; i < n; i++) dst_SET(y, x, 1);"},
    {"for (int i = 0; i < 0; i++) dst_SET(y, x, 1);"},
    {"switch (n) { case 1: dst_SET(y, x, 1); }"},
    {"n ? dst_SET(y, x, 1) : (void)0;"},
    {"n && (dst_SET(y, x, 1), 1);"},
    {"\n#ifdef __X\ndst_SET(y, x, 1);\n#endif"},
    {"dst_SET(y, x + 1, 1);", true, true},
    {"atomic_inc(dst_PTR(y - 1, x));", false, true},
    {"dst_ITEM(f, 2, y, x + 1) += 1;", false, true},
    {"dst_NEAR_FIELD(v, y, x, 1, 0).x++;", false, true},
    {"dst_FIELD(v, y, x) = dst_NEAR_FIELD(w, y, x, 1, 0);"},
};

START_TEST(a_set_on_every_way_and_a_write_beside_the_cell_are_told)
{
    read_body("", writes[_i].body);
    ck_assert_int_eq(dst->always_set, writes[_i].always_set);
    ck_assert_int_eq(dst->strays, writes[_i].strays);
}
END_TEST

static const struct {
    const char *body;
    bool plain;
} sets[] = {
    {"dst_SET(y, x, 1 ? 2 : 3);", true},
    {"if (n) dst_SET(y, x, 1); else dst_SET(y, x, 2);", true},
    {"for (int i = 0; i < 3; i++) if (i) s += src_NEAR(y, x, i, 0); dst_SET(y, x, s);", true},
    {"uint most = ~0u; if (most < 256 || n) dst_SET(y, x, 1);"},
    {"uint none = -1; none < 0 ? (void)dst_SET(y, x, 1) : (void)0;"},
    {"uint none = -1; none < 0 && (dst_SET(y, x, 1), 1);"},
    {"for (uint i = -1; i < 0; i++) dst_SET(y, x, 1);"},
    {"uint none = -1; dst_SET(y, x + (none > 0), 1);"},
    {"uint none = -1; int column = x + (none > 0); dst_SET(y, column, 1);"},
};

START_TEST(a_set_is_plain_only_if_no_value_decides_it)
{
    read_body("", sets[_i].body);
    ck_assert_int_eq(ash_source_plainly_sets(&source, 1), sets[_i].plain);
}
END_TEST

START_TEST(a_compiled_value_makes_a_loop_constant)
{
    read_body("", "for (int d = -n; d <= n; d++) s += src_READ(y, x + d);");
    const ash_constant radius = {"n", "int n = 3; ", true, 3};
    ash_source special;
    OK(ash_source_specialise(&source, &(ash_constants){&radius, 1}, &special));
    const ash_array_hints *hints = &special.arrays[0].hints;
    ck_assert(hints->taps == 7 && hints->axes[1].below == 3 && !special.body.rolled);
    ck_assert_int_eq(count_in(&special, UNROLL), 1);
    ck_assert_int_eq(count_in(&special, "{ int n = 3; {"), 1);
    ash_source_free(&special);
}
END_TEST

static const struct {
    const char *body;
    uint32_t spans[2];
} needs[] = {
    {"s = src_GET(y, x);", {1, 2}},
    {"s = src_NEAR(x, y, -1, 0);", {2, 1}},
    {"for (int i = 0; i < 2; i++) s += src_GET(y, x / 2);", {1, 0}},
    {"s = src_READ(y, x);"},
    {"s = x < n ? src_GET(y, x) : 0;"},
    {"if (x < n) s = src_GET(y, x);"},
    {"if (x >= n) continue; s = src_GET(y, x);"},
    {"s = src_GET(min(y, n), x - 1);"},
};

START_TEST(an_axis_spans_the_walk_only_if_every_cell_needs_it)
{
    read_body("", needs[_i].body);
    ck_assert_uint_eq(src->axes[0].spans, needs[_i].spans[0]);
    ck_assert_uint_eq(src->axes[1].spans, needs[_i].spans[1]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("hints");
    TCase *cases = test_case(suite, "hints");
    tcase_add_checked_fixture(cases, NULL, forget);
    tcase_add_loop_test(cases, taps_at_constant_offsets_are_found_and_their_loops_unrolled, 0,
                        COUNT(stencils));
    tcase_add_test(cases, an_axis_follows_the_coordinate_that_it_is_given);
    tcase_add_test(cases, only_helpers_that_the_body_calls_are_inlined);
    tcase_add_loop_test(cases, a_loop_past_the_budget_stays_one, 0, COUNT(long_bodies));
    tcase_add_test(cases, a_loop_in_a_macro_is_unrolled_only_if_every_use_can_be);
    tcase_add_loop_test(cases, what_cannot_be_followed_is_hidden, 0, 4);
    tcase_add_loop_test(cases, only_a_goto_that_makes_a_loop_hides_the_offsets, 0, 2);
    tcase_add_loop_test(cases, a_set_on_every_way_and_a_write_beside_the_cell_are_told, 0,
                        COUNT(writes));
    tcase_add_loop_test(cases, a_set_is_plain_only_if_no_value_decides_it, 0, COUNT(sets));
    tcase_add_test(cases, a_compiled_value_makes_a_loop_constant);
    tcase_add_loop_test(cases, an_axis_spans_the_walk_only_if_every_cell_needs_it, 0, COUNT(needs));
    return suite;
}
