/* What is made of a file's header, with no device. */
#include "tests/io/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape ", }"

static const char zeros[4096];
static ashlar_file_info info = {sizeof info};

static ashlar_status describe_as(const char *type, ashlar_shape shape, bool raw)
{
    return ashlar_file_describe("a.npy",
                                ASHLAR_PARAMS(ashlar_array_params, .shape = shape,
                                              .type = type ? ashlar_type_named(type) : NULL),
                                ASHLAR_PARAMS(ashlar_file_params, .raw = raw), &info);
}

static ashlar_status describe(void)
{
    return ashlar_file_describe("a.npy", NULL, NULL, &info);
}

START_TEST(other_writers_spellings_are_read)
{
    static const char *const texts[] = {
        HEADER("'<u2'", "(2, 3)"),
        HEADER("u'<u2'", "(2L, 3L)"),
        "{\"shape\":(2,3,),\"fortran_order\":False,\"descr\":\"=u2\"}",
        " { 'descr' : 'u2' ,\n\t'fortran_order' : False , 'shape' : ( 2 , 3 ) }",
    };
    for (size_t i = 0; i < 3 * COUNT(texts); i++) {
        scratch_npy("a.npy", 1 + (int)(i % 3), texts[i / 3], zeros, 12);
        OK(describe());
        ck_assert_ptr_eq(info.type, ashlar_type_named("u16"));
        ck_assert(info.shape.rank == 2 && info.shape.extent[0] == 2 && info.shape.extent[1] == 3);
        ck_assert_str_eq(info.layout, "linear");
    }
}

START_TEST(a_bad_header_names_its_fault)
{
    static const char *const cases[][2] = {
        {HEADER("'<f4'", "(1025,)"), "1025 cells of f32 take 4100 bytes, but it holds 4096"},
        {HEADER("'<f4'", "(1000000, 1000000)"), "truncated"},
        {HEADER("'<f4'", "(4294967296, 4294967296)"), "4294967296x4294967296"},
        {HEADER("'<f4'", "(18446744073709551617,)"), "18446744073709551617 overflows"},
        {HEADER("'<f4'", "(-1,)"), "expected an extent of 0 or more"},
        {HEADER("'<f4'", "(2.5,)"), "expected a comma"},
        {HEADER("'<f4'", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)"), "it has 20 axes"},
        {HEADER("'|O'", "(1,)"), "pickled Python objects"},
        {HEADER("'<U5'", "(1,)"), "holds text"},
        {HEADER("'<M8[ns]'", "(1,)"), "holds dates"},
        {HEADER("'<f16'", "(1,)"), "no type for the dtype '<f16'"},
        {HEADER("''", "(1,)"), "no type for the dtype ''"},
        {HEADER("[]", "(1,)"), "a struct takes 1 to"},
        {HEADER("[('a', '<f4', (16385,))]", "(0,)"), "limit of 65536 bytes"},
        {HEADER("[('a', '<f4', (0,))]", "(1,)"), "'a' has no bytes"},
        {HEADER("[('a', '<f4', (1,1,1,1,1))]", "(1,)"), "'a' has more than 4 axes"},
        {"{'descr': '<f4', 'shape': (1,)}", "lacks the key 'fortran_order'"},
        {"{'descr': '<f4', 'descr': '<f8'}", "repeated key 'descr'"},
        {"{'strides': (4,)}", "unknown key 'strides'"},
        {"{'fortran_order': 0}", "True or False"},
        {"{'descr", "closing quote"},
        {HEADER("'<f4'", "(1,)") "\r", "only spaces and a line feed"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        scratch_npy("a.npy", 1, cases[i][0], zeros, sizeof zeros);
        REFUSED(describe(), ASHLAR_ERROR_FILE, cases[i][1]);
        ck_assert_msg(strncmp(ashlar_error_message(), "a.npy: ", 7) == 0, "the file is not named");
    }
}

START_TEST(a_file_cut_anywhere_is_refused)
{
    scratch_npy("a.npy", 2, HEADER("'<f4'", "(3,)"), zeros, 12);
    for (off_t bytes = 128 + 11; bytes >= 0; bytes--) {
        ck_assert_int_eq(truncate("a.npy", bytes), 0);
        REFUSED(describe(), ASHLAR_ERROR_FILE, bytes >= 6 ? "truncated" : "not a .npy file");
    }
}

static void write_repeated(const char *start, const char *item, size_t count)
{
    char *text = test_allocate(strlen(start) + count * strlen(item) + 1);
    char *end = stpcpy(text, start);
    while (count--)
        end = stpcpy(end, item);
    scratch_npy("a.npy", 2, text, NULL, 0);
    free(text);
}

START_TEST(headers_past_the_limits_are_refused)
{
    scratch_write("a.npy", "\x93NUMPY\2\0\xff\xff\xff\xff{", 13);
    REFUSED(describe(), ASHLAR_ERROR_FILE, "claims 4294967307 bytes; the limit is 1048576");
    scratch_write("a.npy", "\x93NUMPY\4\0\1\0\0\0{", 13);
    REFUSED(describe(), ASHLAR_ERROR_FILE, "version 4.0");
    write_repeated("{'descr': ", "[('a', ", 100000);
    REFUSED(describe(), ASHLAR_ERROR_FILE, "more than 8 deep");
    write_repeated("{'descr': [", "('a', '|u1'), ", 50000);
    REFUSED(describe(), ASHLAR_ERROR_FILE, "limit of 1024 fields");
}

START_TEST(what_is_no_npy_file_is_named)
{
    REFUSED(describe(), ASHLAR_ERROR_FILE, "a.npy: cannot open it: No such file");
    ck_assert_int_eq(mkfifo("a.npy", 0600), 0);
    REFUSED(describe(), ASHLAR_ERROR_FILE, "a pipe");
    remove("a.npy");
    REFUSED(ashlar_file_describe(".", NULL, NULL, &info), ASHLAR_ERROR_FILE, "a folder");
    static const char *const cases[][2] = {{"", "it is empty"},
                                           {"PK\3\4\x14", ".npz"},
                                           {"\x1f\x8b\x08", "gzip"},
                                           {"1,2\n3,4\n", "it is text"},
                                           {"version https://git-lfs.github.com/spec/v1\n", "LFS"},
                                           {"\1\2\3\4", "give a type and a shape"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        scratch_write("a.npy", cases[i][0], strlen(cases[i][0]));
        REFUSED(describe(), ASHLAR_ERROR_FILE, cases[i][1]);
    }
}

START_TEST(a_given_type_and_shape_must_match)
{
    scratch_npy("a.npy", 1, HEADER("'|u1'", "(5, 3)"), zeros, 15);
    REFUSED(describe_as("i8", (ashlar_shape){0}, false), ASHLAR_ERROR_ARGUMENT, "holds u8, not i8");
    REFUSED(describe_as(NULL, (ashlar_shape){2, {3, 5}}, false), ASHLAR_ERROR_ARGUMENT,
            "its shape is 5x3, not 3x5");
    REFUSED(describe_as("u8x4", (ashlar_shape){0}, false), ASHLAR_ERROR_ARGUMENT,
            "last axis has 3");
    OK(describe_as("u8x3", (ashlar_shape){1, {5}}, false));
    ck_assert(!info.mappable);
}

START_TEST(a_raw_file_must_have_exactly_its_size)
{
    scratch_write("a.npy", zeros, 24);
    OK(describe_as("f32x3", (ashlar_shape){1, {2}}, true));
    REFUSED(describe_as("f32", (ashlar_shape){1, {5}}, true), ASHLAR_ERROR_FILE,
            "take 20 bytes, but it holds 24");
    REFUSED(describe_as("f32", (ashlar_shape){1, {7}}, true), ASHLAR_ERROR_FILE, "take 28 bytes");
    REFUSED(describe_as("f32", (ashlar_shape){0}, true), ASHLAR_ERROR_ARGUMENT, "both a type and");
}

START_TEST(fields_get_names_that_kernels_can_use)
{
    scratch_npy("a.npy", 3,
                HEADER("[('x pos', '|u1'), ('x_pos', '|u1'), ('', '|V2'), ('float', '|u1'), "
                       "('2nd', '|u1'), (('Title', 'caf\xc3\xa9'), '|S3')]",
                       "()"),
                zeros, 9);
    OK(describe());
    ashlar_type_info type = {sizeof type};
    OK(ashlar_type_describe(info.type, &type));
    static const char *const names[] = {"x_pos", "x_pos_1", "f_float", "f_2nd", "caf_"};
    ck_assert_uint_eq(type.field_count, COUNT(names));
    for (size_t i = 0; i < COUNT(names); i++)
        ck_assert_str_eq(type.fields[i].name, names[i]);
    ck_assert(type.fields[2].offset_bytes == 4 && type.fields[4].extent[0] == 3);
    ck_assert(info.shape.rank == 1 && info.shape.extent[0] == 1);
    ashlar_type_release(info.type);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("headers");
    TCase *tests = scratch_case(suite, "headers");
    tcase_add_test(tests, other_writers_spellings_are_read);
    tcase_add_test(tests, a_bad_header_names_its_fault);
    tcase_add_test(tests, a_file_cut_anywhere_is_refused);
    tcase_add_test(tests, headers_past_the_limits_are_refused);
    tcase_add_test(tests, what_is_no_npy_file_is_named);
    tcase_add_test(tests, a_given_type_and_shape_must_match);
    tcase_add_test(tests, a_raw_file_must_have_exactly_its_size);
    tcase_add_test(tests, fields_get_names_that_kernels_can_use);
    return suite;
}
