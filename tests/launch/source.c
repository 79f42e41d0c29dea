/* What is learned from a kernel's source, with no device. */
#include "lib/launch/source.h"

#include "tests/support/support.h"

#include <stdio.h>

static ashlar_status read_source(const char *text, const char *name, ash_source *source)
{
    return ash_source_read(strdup(text), name, NULL, source);
}

static const char several[] = "// kernel void old(z_PARAM) { z_FOREACH(x) {} }\n"
                              "#define BOTH a_PARAM, b_PARAM\n"
                              "#define SIZE_PARAM int n\n"
                              "float plain(float v) { return v; }\n"
                              "c_T helper(c_PARAM) { return c_GET(0); }\n"
                              "__kernel __attribute__((vec_type_hint(int))) void one(BOTH,\n"
                              "    SIZE_PARAM) { b_FOREACH(x) { printf(\"} c_PARAM\"); } }\n"
                              "kernel void two(c_PARAM) {\n"
                              "#ifdef X\n"
                              "    helper(c_PASS);\n"
                              "#endif\n"
                              "}\n";

START_TEST(finds_a_kernel_and_its_arrays_through_macros)
{
    ash_source source;
    OK(read_source(several, "one", &source));
    ck_assert_int_eq(source.array_count, 2);
    ck_assert_str_eq(source.arrays[0].name, "a");
    ck_assert_str_eq(source.arrays[source.driver].name, "b");
    ash_source_free(&source);
}
END_TEST

START_TEST(blanks_only_what_needs_other_kernels_arrays)
{
    ash_source source;
    OK(read_source(several, "one", &source));
    ck_assert_uint_eq(strlen(source.text), strlen(several));
    ck_assert(!strstr(source.text, "helper") && !strstr(source.text, "two"));
    ck_assert(strstr(source.text, "plain(") && strstr(source.text, "\n#ifdef X\n"));
    ash_source_free(&source);
    OK(read_source(several, "two", &source));
    ck_assert(strstr(source.text, "c_T helper") && !strstr(source.text, "one"));
    ck_assert_int_eq(source.driver, -1);
    ash_source_free(&source);
}
END_TEST

static const struct {
    const char *text, *name, *words;
} refusals[] = {
    {several, NULL, "name one: one, two"},
    {several, "old", "no kernel 'old'"},
    {"", NULL, "no kernel"},
    {"kernel void k(a_PARAM) { b_FOREACH(x) {} }", NULL, "has no b_PARAM"},
    {"kernel void k(a_PARAM) { a_FOREACH(x) {} a_FOREACH(x) {} }", NULL, "more than one"},
    {"void f(a_PARAM) { a_FOREACH(x) {} } kernel void k(a_PARAM) { f(a_PASS); }", NULL,
     "not in 'f'"},
};

START_TEST(refuses_a_source_that_breaks_the_rules)
{
    ash_source source;
    ck_assert_int_ne(read_source(refusals[_i].text, refusals[_i].name, &source), ASHLAR_OK);
    ck_assert_msg(strstr(ashlar_error_message(), refusals[_i].words), "%s", ashlar_error_message());
    ash_source_free(&source);
}
END_TEST

static const struct {
    const char *before, *body;
    bool own, strays;
} bodies[] = {
    {"", "a_SET(y, x, a_GET(y, x) + (y == x) + (x & y));", true, false},
    {"", "a_FIELD(m, y, x) += a_ITEM(v, f(1, 2), y, x);", true, false},
    {"", "a_SET(y, x, a_GET(x, y));", false, false},
    {"", "a_SET(y, x, a_NEAR(y, x, 0, 1));", false, false},
    {"", "a_SET(x, y, 0);", false, true},
    {"", "a_SET(y, x + 1, 0);", false, true},
    {"", "a_FIELD(m, y - 1, x)++;", false, true},
    {"", "x++; a_SET(y, x, 0);", false, false},
    {"", "(x) ^= 1; a_SET(y, x, 0);", false, false},
    {"", "{ int y; g(&y); a_SET(y, x, 0); }", false, false},
    {"", "g(&x); a_SET(y, x, 0);", false, false},
    {"", "a_PTR(y, x)[1] = 0;", false, false},
    {"#define STEP(c) c += 1\n", "STEP(x); a_SET(y, x, 0);", false, false},
    {"#define PUT(y, x) a_SET(y, x, 0)\n", "PUT(x, y);", false, false},
    {"#include \"more.h\"\n", "a_SET(y, x, 0);", false, false},
    {"void put(a_PARAM, int i, int j) { a_SET(i, j, i + j); }", "put(a_PASS, y, x);", false, false},
    {"void put(a_PARAM, int i, int j) { a_SET(i + 1, j, 0); }", "put(a_PASS, y, x);", false, true},
};

START_TEST(knows_when_the_driver_keeps_to_its_own_cell)
{
    char text[512];
    snprintf(text, sizeof text, "%skernel void k(a_PARAM) { a_FOREACH(y, x) { %s } }",
             bodies[_i].before, bodies[_i].body);
    ash_source source;
    OK(read_source(text, NULL, &source));
    ck_assert_msg(source.keeps_to_own == bodies[_i].own, "%s", text);
    ck_assert_msg(source.arrays->strays == bodies[_i].strays, "%s", text);
    ash_source_free(&source);
}
END_TEST

START_TEST(survives_a_source_cut_off_anywhere)
{
    static const char text[] = "#define A(x) x\nkernel void k(a_PARAM) { /* c */ a_FOREACH(y, x) "
                               "{ a_ITEM(v, 'c', y, (x)) = \"\\\"\"; a_SET(y, x, A(1)); } }";
    for (size_t length = 0; length < sizeof text; length++) {
        ash_source source;
        ashlar_status status = ash_source_read(strndup(text, length), NULL, NULL, &source);
        ck_assert_int_eq(status == ASHLAR_OK, length > (size_t)(strchr(text, '{') - text));
        ash_source_free(&source);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("source");
    TCase *cases = test_case(suite, "source");
    tcase_add_test(cases, finds_a_kernel_and_its_arrays_through_macros);
    tcase_add_test(cases, blanks_only_what_needs_other_kernels_arrays);
    tcase_add_loop_test(cases, refuses_a_source_that_breaks_the_rules, 0, COUNT(refusals));
    tcase_add_loop_test(cases, knows_when_the_driver_keeps_to_its_own_cell, 0, COUNT(bodies));
    tcase_add_test(cases, survives_a_source_cut_off_anywhere);
    return suite;
}
