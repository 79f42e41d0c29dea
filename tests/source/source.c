/* What is learned from a kernel's source, with no device. */
#include "lib/source/source.h"

#include "lib/program/build_log.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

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
                              "#ifdef __X\n"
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
    ck_assert(strstr(source.text, "plain(") && strstr(source.text, "\n#ifdef __X\n"));
    ash_source_free(&source);
    OK(read_source(several, "two", &source));
    ck_assert(strstr(source.text, "c_T helper") && !strstr(source.text, "one"));
    ck_assert_int_eq(source.driver, -1);
    ash_source_free(&source);
}
END_TEST

START_TEST(another_kernels_pragmas_go_with_it)
{
    ash_source source;
    OK(read_source("kernel void other(a_PARAM) {\n"
                   "#pragma OPENCL FP_CONTRACT ON\n"
                   "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                   "#pragma unroll 2\n"
                   "    for (;;) {}\n"
                   "}\n"
                   "#pragma OPENCL FP_CONTRACT OFF\n"
                   "kernel void k(a_PARAM) {\n"
                   "#pragma nounroll\n"
                   "    for (;;) {}\n"
                   "}\n",
                   "k", &source));
    ck_assert(!strstr(source.text, "CONTRACT ON") && !strstr(source.text, "unroll 2"));
    ck_assert(strstr(source.text, "#pragma OPENCL EXTENSION") &&
              strstr(source.text, "#pragma OPENCL FP_CONTRACT OFF") &&
              strstr(source.text, "#pragma nounroll"));
    ash_source_free(&source);
}
END_TEST

static const struct {
    const char *text, *name, *words;
} refusals[] = {
    {several, NULL, "name one: one, two"},
    {several, "old", "no kernel 'old'"},
    {"", NULL, "no kernel"},
    {"kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k(a_PARAM) { a_FOREACH(x) {} }",
     NULL, "chooses the work-groups"},
    {"#define A(x) x x x x x x x x\nA(A(A(A(A(A(A(A(A(A(A(A(1))))))))))))", NULL, "macros expand"},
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

#define PUT "void put(a_PARAM, int i, int j) { "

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
    {"", "(a_FIELD(v, y - 1, x)[2]).m = 0;", false, true},
    {"", "f(a_FIELD(m, y - 1, x));", false, false},
    {"", "x++; a_SET(y, x, 0);", false, true},
    {"", "(x) ^= 1; a_SET(y, x, 0);", false, true},
    {"", "{ int y; g(&y); a_SET(y, x, 0); }", false, true},
    {"", "g((int *)&x); a_SET(y, x, 0);", false, true},
    {"", "p->x = p.y = 1; *g(x) = 1; a_SET(y, x, sizeof x);", true, false},
    {"", "a_PTR(y, x)[1] = 0;", false, false},
    {"#define STEP(c) c += 1\n", "STEP(x); a_SET(y, x, 0);", false, true},
    {"#define PUT(y, x) a_SET(y, x, 0)\n", "PUT(x, y);", false, true},
    {"#define PUT(array, ...) array##_SET(__VA_ARGS__)\n", "PUT(a, y, x, 0);", true, false},
    {"#define BELOW(f, y, x) f(y + 1, x)\n", "f(BELOW(a_READ, y, x));", false, false},
    {"#ifdef cl_khr_fp16\n#define AT y + 1, x\n#else\n#define AT y, x\n#endif\n", "f(a_GET(AT));",
     false, false},
    {"", "\n#if 2 * 3 > 6 || defined(X)\na_SET(x, y, 0);\n#endif\n", true, false},
    {"#include \"more.h\"\n", "a_SET(y, x, 0);", false, false},
    {PUT "a_SET(i, j, i + j); }", "put(a_PASS, y, x);", false, false},
    {PUT "a_SET(i, j, 0); }", "put(a_PASS, y + 1, x);", false, true},
    {PUT "a_SET(i + 1, j, 0); }", "put(a_PASS, y, x);", false, true},
    {PUT "i++; a_SET(i, j, 0); }", "put(a_PASS, y, x);", false, true},
    {PUT "a_GET(i, j); }", "put(a_PASS, y + 1, x);", false, false},
    {PUT "a_SET(i, j, 0); } void f(a_PARAM, int i, int j) { put(a_PASS, i, j); }",
     "f(a_PASS, y, x);", false, false},
    {PUT "a_SET(i, j, 0); } void f(a_PARAM, int i, int j) { put(a_PASS, i, j); }",
     "f(a_PASS, y, x - 1);", false, true},
    {PUT "a_SET(j, i, 0); }", "put(a_PASS, y, x);", false, true},
    {PUT "a_SET(j, i, 0); }", "put(a_PASS, x, y);", false, false},
    {"void put(a_PARAM, int i, int j, int u, int v) { a_SET(i, j, u + v); }",
     "put(a_PASS, y + 1, x, y, x);", false, true},
    {PUT "put(a_PASS, i, j); }", "put(a_PASS, y, x);", false, false},
    {"#define F 6u\n",
     "\n#if F & 1 || (F >> 1 ^ 3) || (F % 4 ? 0 : 1) || 7L / F != 1\na_SET(x, y, 0);\n#endif\n",
     true, false},
    {"", "\n#if -1 > 0u\na_SET(x, y, 0);\n#endif\n", false, true},
};

START_TEST(knows_when_the_driver_keeps_to_its_own_cell)
{
    char text[512];
    snprintf(text, sizeof text, "%skernel void k(a_PARAM) { a_FOREACH(y, x) { %s } }",
             bodies[_i].before, bodies[_i].body);
    ash_source source;
    OK(read_source(text, NULL, &source));
    ck_assert_msg(source.arrays->hints.away != bodies[_i].own, "%s", text);
    ck_assert_msg(source.arrays->hints.strays == bodies[_i].strays, "%s", text);
    ash_source_free(&source);
}
END_TEST

START_TEST(sees_what_options_define)
{
    static const char text[] = "kernel void k(a_PARAM) { a_FOREACH(y, x) f(VALUE); }";
    ash_source source;
    OK(ash_source_read(strdup(text), NULL, "-w -D VALUE=\"a_GET(y, x)\"", &source));
    ck_assert(!source.arrays->hints.away);
    ash_source_free(&source);
    OK(ash_source_read(strdup(text), NULL, "-DN -DVALUE=a_NEAR(y,x,N,0)", &source));
    ck_assert(source.arrays->hints.away && source.arrays->hints.uses_near);
    ash_source_free(&source);
}
END_TEST

START_TEST(walks_that_share_a_body_in_two_orders_are_in_doubt)
{
    ash_source source;
    OK(read_source("kernel void k(a_PARAM) {\n#if a_RANK\na_FOREACH(x, y)\n#else\n"
                   "a_FOREACH(y, x)\n#endif\nf(a_GET(y, x)); }",
                   NULL, &source));
    ck_assert(source.arrays->hints.away);
    ash_source_free(&source);
}
END_TEST

#define OTHER " kernel void other(z_PARAM) { z_FOREACH(i) {} }"
#define MAKE "#define MAKE(name, a) kernel void name(a##_PARAM) { a##_FOREACH(i) {} }\n"

/* In each, `k` has just the array `a`, and of the text `stays` is kept and `goes` is not. */
static const struct {
    const char *text, *stays, *goes;
} unusual[] = {
    {MAKE "MAKE(k, a) MAKE(other, z)", "MAKE(k, a)", "other"},
    {"#define KERNEL __kernel\n#define ID(x) x\nKERNEL void ID(k)(a_PARAM) {}" OTHER, "ID(k)",
     "z_"},
    {"#define N 2\nkernel void k(\n#if N == 2 && !defined MASK\na_PARAM\n#elif N\nb_PARAM\n#else\n"
     "c_PARAM\n#endif\n) {}" OTHER,
     "b_PARAM", "other"},
    {"#if 0\nkernel void k(b_PARAM) { don't }\n#endif\nkernel void k(a_PARAM) {}" OTHER, "a_",
     "z_"},
    {"kernel void k(a_PARAM) {\n#if a_RANK == 1\na_FOREACH(x) {\n#else\na_FOREACH(y, x) {\n#endif\n"
     "} }" OTHER,
     "a_FOREACH(y, x)", "other"},
    {"typedef enum { MODE_READ } mode; kernel void k(a_PARAM) { f(MODE_READ); }" OTHER, "enum",
     "z_"},
    {"struct s { int other; }; kernel void k(a_PARAM, float other) {}" OTHER, "struct s", "z_"},
    {"#define GET(T) T f(a_PARAM) { return a_GET(0); }\nGET(int); kernel void k(a_PARAM) "
     "{ f(a_PASS); }" OTHER,
     "GET(int)", "other"},
    {"#define CALL(n) op_##n(a_PASS)\nvoid op_1(a_PARAM) {} void op_2(a_PARAM) {}"
     "kernel void k(a_PARAM) { CALL(1); }",
     "op_1", "op_2"},
    {"#ifdef cl_khr_fp64\n#define f(p) 0\n#else\nint f(a_PARAM) {}\n#endif\n"
     "kernel void k(a_PARAM) { f(a_PASS); }" OTHER,
     "int f", "other"},
    {"float twice(float v) { return 2 * v; } float energy(const particle *p);\n"
     "float energy(const particle *p) { return twice(p->m); } kernel void k(a_PARAM) {}" OTHER,
     "twice(float", "energy"},
    {"#define k k\nconstant z_T zero = 0; kernel void k(a_PARAM) {}" OTHER, "void k", "zero"},
};

START_TEST(reads_a_source_as_the_compiler_will)
{
    ash_source source;
    OK(read_source(unusual[_i].text, "k", &source));
    ck_assert_int_eq(source.array_count, 1);
    ck_assert_str_eq(source.arrays->name, "a");
    ck_assert_msg(strstr(source.text, unusual[_i].stays) && !strstr(source.text, unusual[_i].goes),
                  "%s", source.text);
    ash_source_free(&source);
}
END_TEST

START_TEST(survives_unusual_sources_cut_off_anywhere)
{
    const char *text = unusual[_i].text;
    for (size_t length = 0; text[length]; length++) {
        ash_source source;
        if (ash_source_read(strndup(text, length), "k", "-D", &source) == ASHLAR_OK)
            ck_assert_uint_eq(strlen(source.text), length);
        ash_source_free(&source);
    }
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

START_TEST(a_log_that_ignores_line_directives_is_renumbered)
{
    ashlar_text text = {0};
    ash_build_log_renumber(&text, "<kernel>:5:2: error\n<kernel>:1:9: note\n<kernel>:7:1",
                           "macros\n\n#line 1 \"my file.cl\"\none\ntwo\n#line 40\nforty\n");
    ck_assert_str_eq(text.data, "my file.cl:2:2: error\n<kernel>:1:9: note\nmy file.cl:40:1");
    free(text.data);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("source");
    TCase *cases = test_case(suite, "source");
    tcase_add_test(cases, finds_a_kernel_and_its_arrays_through_macros);
    tcase_add_test(cases, blanks_only_what_needs_other_kernels_arrays);
    tcase_add_test(cases, another_kernels_pragmas_go_with_it);
    tcase_add_loop_test(cases, refuses_a_source_that_breaks_the_rules, 0, COUNT(refusals));
    tcase_add_loop_test(cases, knows_when_the_driver_keeps_to_its_own_cell, 0, COUNT(bodies));
    tcase_add_test(cases, sees_what_options_define);
    tcase_add_test(cases, walks_that_share_a_body_in_two_orders_are_in_doubt);
    tcase_add_loop_test(cases, reads_a_source_as_the_compiler_will, 0, COUNT(unusual));
    tcase_add_loop_test(cases, survives_unusual_sources_cut_off_anywhere, 0, COUNT(unusual));
    tcase_add_test(cases, survives_a_source_cut_off_anywhere);
    tcase_add_test(cases, a_log_that_ignores_line_directives_is_renumbered);
    return suite;
}
