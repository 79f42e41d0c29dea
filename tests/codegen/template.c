/* The template engine, with no device. */
#include "lib/codegen/template.h"

#include "tests/support/support.h"

#include <stdlib.h>

static void add_terms(ash_template *terms)
{
    terms->rank = 3;
    ash_template_set(terms, "a", "src");
    ash_template_set(terms, "index", "uint");
    ash_template_set(terms, "nothing", NULL);
    ash_template_flag(terms, "yes", true);
    ash_template_flag(terms, "no", false);
    ash_template_number(terms, "zero", 0);
    ash_template_number(terms, "least", INT64_MIN);
    ash_template_count(terms, "none", 0);
    ash_template_count(terms, "some", 4);
    ash_template_axes(terms, "edge", (int64_t[]){8, -16, INT64_MIN});
    ash_template_list(terms, "c", "c$i");
    ash_template_join(terms, "sum", "$a[$i] * $edge", " + ", 2);
}

static const char *const fillings[][2] = {
    {"$a_GET ${a}x $index$nothing;\n", "src_GET srcx uint;\n"},
    {"$zero $least [$none] $some\n", "0 -9223372036854775808 [] 4\n"},
    {"f($c) = $sum\n", "f(c0, c1, c2) = src[0] * 8 + src[1] * -16\n"},
    {"e$i = $edge;\n{$edge}\n",
     "e0 = 8;\ne1 = -16;\ne2 = -9223372036854775808;\n{8, -16, -9223372036854775808}\n"},
    {"$index once;\n", "uint once;\n"},
    {"// $a\n    // $i\n/* $a */ // stays\n", "/* src */ // stays\n"},
    {"#if $yes\nA\n#else\nB\n#endif\n#if !$yes\nC\n#else\nD\n#endif\n", "A\nD\n"},
    {"#if $zero\nA\n#endif\n#if $none\nB\n#endif\n#if $unknown\nC\n#endif\n", "A\n"},
    {"#if $no\n#if $yes\nA\n#else\nB\n#endif\nC\n#else\n#if "
     "$no\nD\n#else\nE\n#endif\nF\n#endif\nG\n",
     "E\nF\nG\n"},
    {"#define $a_T \\\n#if $no\n    long \\\n#endif\n    int\n", "#define src_T \\\n    int\n"},
};

START_TEST(a_template_is_filled_in)
{
    ash_template terms = {0};
    ashlar_text text = {0};
    add_terms(&terms);
    ash_template_emit(&terms, fillings[_i][0], &text);
    ck_assert_str_eq(text.data, fillings[_i][1]);
    ash_template_clear(&terms);
    free(text.data);
}
END_TEST

START_TEST(a_terms_value_is_not_filled_in_again)
{
    ash_template terms = {.rank = 2};
    ashlar_text text = {0};
    ash_template_set(&terms, "a", "$b $i %s\n#if $b");
    ash_template_set(&terms, "b", "wrong");
    ash_template_emit(&terms, "$a\n", &text);
    ck_assert_str_eq(text.data, "$b $i %s\n#if $b\n");
    ash_template_clear(&terms);
    free(text.data);
}
END_TEST

START_TEST(a_part_is_written_again_with_other_terms)
{
    ash_template terms = {.rank = 2};
    ashlar_text text = {0};
    ash_template_set(&terms, "a", "kept");
    ash_template_axes(&terms, "b", (int64_t[]){1, 2});
    ash_template_emit(&terms, "$a $i $b\n", &text);
    ash_template_keep(&terms, 1);
    ash_template_set(&terms, "b", "3, 4");
    ash_template_emit(&terms, "$a $i $b\n", &text);
    ck_assert_str_eq(text.data, "kept 0 1\nkept 1 2\nkept 0 3, 4\nkept 1 3, 4\n");
    ash_template_clear(&terms);
    free(text.data);
}
END_TEST

START_TEST(a_term_that_ran_out_of_memory_fails_the_text)
{
    ash_template terms = {0};
    ashlar_text text = {0};
    ash_template_term(&terms, "a")->failed = true;
    ash_template_emit(&terms, "#if $a\nA\n#endif\n", &text);
    ck_assert(text.failed);
    ash_template_clear(&terms);
    free(text.data);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("template");
    TCase *cases = test_case(suite, "template");
    tcase_add_loop_test(cases, a_template_is_filled_in, 0, COUNT(fillings));
    tcase_add_test(cases, a_terms_value_is_not_filled_in_again);
    tcase_add_test(cases, a_part_is_written_again_with_other_terms);
    tcase_add_test(cases, a_term_that_ran_out_of_memory_fails_the_text);
    return suite;
}
