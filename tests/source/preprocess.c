/* The steps before a kernel is looked for: tokens, options, conditions and macros. */
#include "lib/source/condition.h"
#include "lib/source/expand.h"
#include "tests/support/support.h"

#include <stdlib.h>

typedef struct example {
    const char *given, *expected;
} example;

/* `expected` has a space between tokens. */
static void expect_tokens(const ash_tokens *tokens, const char *expected)
{
    ashlar_text text = {0};
    ashlar_text_add(&text, "%s", "");
    for (size_t i = 0; i < tokens->count; i++)
        ashlar_text_add(&text, "%s%.*s", i ? " " : "", (int)tokens->items[i].length,
                        tokens->items[i].text);
    ck_assert_str_eq(text.data, expected);
    free(text.data);
}

static const example texts[] = {
    {"", ""},
    {"a_GET(z,y)", "a_GET ( z , y )"},
    {"i++<=j<<=2&&k!=-l", "i ++ <= j <<= 2 && k != - l"},
    {"a/* b\n c */d // e\nf", "a d f"},
    {"a // b \\\n c\nd", "a d"},
    {"a /* never closed", "a"},
    {"\"a \\\" /* b\"'\\''c", "\"a \\\" /* b\" '\\'' c"},
    {"don't\nstop", "don 't stop"},
    {"a\t\v\f\r\n \\\n b", "a b"},
};

START_TEST(text_becomes_tokens_without_comments)
{
    ash_tokens tokens = {0};
    OK(ash_tokens_read(texts[_i].given, &tokens));
    expect_tokens(&tokens, texts[_i].expected);
    ck_assert(!tokens.items[-1].length && !tokens.items[tokens.count].length);
    ash_tokens_free(&tokens);
}
END_TEST

START_TEST(a_directive_runs_to_a_line_end_that_is_not_escaped)
{
    static const uint32_t expected[] = {0, 0, 1, 1, 1, 1, 2, 2, 0};
    ash_tokens tokens = {0};
    OK(ash_tokens_read("a #\n  # b \\\n c /* \n */ d\n/* */ #e\nf", &tokens));
    ck_assert_uint_eq(tokens.count, COUNT(expected));
    for (size_t i = 0; i < tokens.count; i++)
        ck_assert_uint_eq(tokens.items[i].directive, expected[i]);
    ash_tokens_free(&tokens);
}
END_TEST

START_TEST(an_arrays_name_is_what_precedes_the_macro)
{
    static const size_t expected[] = {1, 7, 0, 0, 0, 0};
    ash_tokens tokens = {0};
    OK(ash_tokens_read("a_GET my_grid_SET _GET a_GETS a_PTR 1_GET", &tokens));
    for (size_t i = 0; i < COUNT(expected); i++)
        ck_assert_uint_eq(ash_token_array(&tokens.items[i], "GET SET"), expected[i]);
    ash_tokens_free(&tokens);
}
END_TEST

START_TEST(a_bracket_closes_past_nested_ones_or_at_the_end)
{
    ash_tokens tokens = {0};
    OK(ash_tokens_read("( a [ ')' ] { } ) ( b", &tokens));
    ck_assert_ptr_eq(ash_token_close(tokens.items), tokens.items + 7);
    ck_assert_ptr_eq(ash_token_close(tokens.items + 8), tokens.items + tokens.count);
    ash_tokens_free(&tokens);
}
END_TEST

static const struct {
    const char *given, *defines, *rest;
} option_lists[] = {
    {NULL, "\n", ""},
    {"-DA -D B=2 -UC", "\n#define A 1\n#define B 2\n#undef C\n", ""},
    {" -w\t-DA=x==y\n-I inc", "\n#define A x==y\n", " -w -I inc"},
    {"-D\"F(x)=x + 1\" -I \"my inc\"", "\n#define F(x) x + 1\n", " -I \"my inc\""},
    {"-DS=\\\"s\\\"", "\n#define S \"s\"\n", ""},
};

START_TEST(options_that_define_macros_become_directives)
{
    ash_build_options options = {0};
    OK(ash_build_options_read(option_lists[_i].given, &options));
    ck_assert_str_eq(options.defines.data, option_lists[_i].defines);
    ck_assert_str_eq(options.rest.data, option_lists[_i].rest);
    ash_build_options_free(&options);
}
END_TEST

/* The C compiler gives the expected value, so the precedence must be left to it. */
#pragma GCC diagnostic ignored "-Wparentheses"
#define AS_IN_C(expression) \
    { \
#expression, (expression) ? ASH_TRUE : ASH_FALSE \
    }

static const struct {
    const char *text;
    ash_truth truth;
} conditions[] = {
    AS_IN_C(1 + 2 * 3 == 7),
    AS_IN_C(10 - 4 - 6),
    AS_IN_C(-7 / 2 == -3 && -7 % 2 == -1),
    AS_IN_C(1 << 2 + 1 == 8),
    AS_IN_C(4 & 4 == 4),
    AS_IN_C((1 | 2 ^ 3 & 2) == 1),
    AS_IN_C(1 || 0 && 0),
    AS_IN_C(2 <= 1 != 3 >= 4),
    AS_IN_C(!5 + ~0 + 1),
    AS_IN_C(1   ? 0
            : 0 ? 2
                : 3),
    AS_IN_C(0x10 + 010 == 24L),
    {"0 && word", ASH_FALSE},
    {"word || 1", ASH_TRUE},
    {"word && 1", ASH_UNKNOWN},
    {"word ? 1 : 0", ASH_UNKNOWN},
    {"1 / 0", ASH_UNKNOWN},
    {"1 << 64", ASH_UNKNOWN},
    {"-1 < 0u", ASH_UNKNOWN},
    {"9223372036854775807 + 1", ASH_UNKNOWN},
    {"(1", ASH_UNKNOWN},
    {"1 1", ASH_UNKNOWN},
    {"", ASH_UNKNOWN},
};

START_TEST(a_condition_has_its_value_in_c_or_is_unknown)
{
    ash_tokens tokens = {0};
    OK(ash_tokens_read(conditions[_i].text, &tokens));
    ck_assert_msg(ash_condition(&tokens) == conditions[_i].truth, "%s", conditions[_i].text);
    ash_tokens_free(&tokens);
}
END_TEST

static ashlar_status expand(const char *text, const char *expected)
{
    ash_build_options options = {0};
    ash_expansion expansion = {0};
    OK(ash_build_options_read("-DGIVEN=3", &options));
    ashlar_status status = ash_expand(text, &options, &expansion);
    if (status == ASHLAR_OK)
        expect_tokens(&expansion.tokens, expected);
    ash_expansion_free(&expansion);
    ash_build_options_free(&options);
    return status;
}

/* As `cpp -P -DGIVEN=3` expands them. */
static const example certain[] = {
    {"#define A B + GIVEN\n#define B 2\nA\n#undef B\nA", "2 + 3 B + 3"},
    {"#define F(a, b) b a\nF((1, 2), F(3, 4)) F + F\n(5, )", "4 3 ( 1 , 2 ) F + 5"},
    {"#define F (a) a\nF(1)", "( a ) a ( 1 )"},
    {"#define A A B\n#define B A\nA B", "A A A B"},
    {"#define F(a) a * G\n#define G(a) F(a)\nF(2)(9)", "2 * 9 * G"},
    {"#define J(a, b) a##b\n#define K(a, b) J(a, b)\nJ(x, GIVEN) K(x, GIVEN) J(, y) J(GIV, EN)",
     "xGIVEN x3 y 3"},
    {"#define V(a, ...) a(__VA_ARGS__)\nV(f, 1, (2, 3)) V(g)", "f ( 1 , ( 2 , 3 ) ) g ( )"},
    {"#if GIVEN < 3\na\n#elif defined(GIVEN) && !defined NONE\nb\n#elif 1\nc\n#else\nd\n#endif",
     "b"},
    {"#if NONE\n#if 1\n#define A 1\n#else\nb\n#endif\n#endif\n#ifndef A\nA\n#endif", "A"},
};

START_TEST(macros_expand_as_in_c)
{
    OK(expand(certain[_i].given, certain[_i].expected));
}
END_TEST

static const example uncertain[] = {
    {"#ifdef cl_khr_fp64\na\n#else\nb\n#endif", "#if a #else b #endif"},
    {"#if a_RANK == 2\na\n#elif 0\nb\n#elif 1\nc\n#else\nd\n#endif", "#if a #else c #endif"},
    {"#include \"more.h\"\n#ifdef MAYBE\na\n#endif", "#if a #endif"},
    {"#if 0 && a_RANK\na\n#endif\nb", "b"},
};

START_TEST(what_only_the_compiler_can_decide_keeps_each_branch)
{
    OK(expand(uncertain[_i].given, uncertain[_i].expected));
}
END_TEST

static ashlar_status expand_nested(const char *open, const char *close, int depth)
{
    ashlar_text text = {0};
    ashlar_text_add(&text, "#define F(x) x\n");
    for (int i = 0; i <= 2 * depth; i++)
        ashlar_text_add(&text, "%s", i < depth ? open : i == depth ? "a\n" : close);
    ashlar_status status = expand(text.data, "a");
    free(text.data);
    return status;
}

START_TEST(nesting_is_refused_only_past_its_limit)
{
    OK(expand_nested("F(", ")", 256));
    REFUSED(expand_nested("F(", ")", 257), ASHLAR_ERROR_ARGUMENT, "256 levels");
    OK(expand_nested("#ifdef F\n", "#endif\n", 256));
    REFUSED(expand_nested("#ifdef F\n", "#endif\n", 257), ASHLAR_ERROR_ARGUMENT, "256 levels");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("preprocess");
    TCase *cases = test_case(suite, "preprocess");
    tcase_add_loop_test(cases, text_becomes_tokens_without_comments, 0, COUNT(texts));
    tcase_add_test(cases, a_directive_runs_to_a_line_end_that_is_not_escaped);
    tcase_add_test(cases, an_arrays_name_is_what_precedes_the_macro);
    tcase_add_test(cases, a_bracket_closes_past_nested_ones_or_at_the_end);
    tcase_add_loop_test(cases, options_that_define_macros_become_directives, 0,
                        COUNT(option_lists));
    tcase_add_loop_test(cases, a_condition_has_its_value_in_c_or_is_unknown, 0, COUNT(conditions));
    tcase_add_loop_test(cases, macros_expand_as_in_c, 0, COUNT(certain));
    tcase_add_loop_test(cases, what_only_the_compiler_can_decide_keeps_each_branch, 0,
                        COUNT(uncertain));
    tcase_add_test(cases, nesting_is_refused_only_past_its_limit);
    return suite;
}
