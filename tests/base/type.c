/* Element types, and values from text. */
#include "tests/support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct particle {
    uint8_t tag;
    double mass;
    int16_t grid[2][3];
} particle;

static ashlar_type_info describe(const ashlar_type *type)
{
    ashlar_type_info info = {sizeof info};
    OK(ashlar_type_describe(type, &info));
    return info;
}

static ashlar_status create(size_t bytes, const ashlar_field *fields, size_t count,
                            const ashlar_type **type)
{
    return ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .size_bytes = bytes,
                                            .fields = fields, .field_count = count),
                              type);
}

static const ashlar_type *particle_type(void)
{
    ashlar_field fields[] = {{"grid", ashlar_type_named("i16"), offsetof(particle, grid), {2, 3}},
                             ASHLAR_FIELD(particle, tag, "u8"),
                             ASHLAR_FIELD(particle, mass, "f64")};
    const ashlar_type *type = NULL;
    OK(create(sizeof(particle), fields, COUNT(fields), &type));
    return type;
}

START_TEST(vectors_have_the_sizes_of_opencl)
{
    static const char *const scalars[] = {"i8",  "u8",  "i16", "u16", "i32", "u32",
                                          "i64", "u64", "f16", "f32", "f64"};
    static const int widths[][2] = {{2, 2}, {3, 4}, {4, 4}, {8, 8}, {16, 16}};
    for (size_t i = 0; i < COUNT(scalars); i++) {
        size_t bytes = strtoul(scalars[i] + 1, NULL, 10) / 8;
        ck_assert_uint_eq(describe(ashlar_type_named(scalars[i])).size_bytes, bytes);
        for (size_t w = 0; w < COUNT(widths); w++) {
            char name[32];
            snprintf(name, sizeof name, "%sx%d", scalars[i], widths[w][0]);
            ashlar_type_info info = describe(ashlar_type_named(name));
            ck_assert_str_eq(info.name, name);
            ck_assert_int_eq(info.components, widths[w][0]);
            ck_assert_uint_eq(info.size_bytes, bytes * (size_t)widths[w][1]);
        }
    }
}

START_TEST(an_unknown_name_lists_the_known_ones)
{
    ck_assert_ptr_null(ashlar_type_named("f32x5"));
    ck_assert_ptr_nonnull(strstr(ashlar_error_message(), "no type 'f32x5'; the types are i8"));
    REFUSED(ashlar_type_describe(NULL, &(ashlar_type_info){sizeof(ashlar_type_info)}),
            ASHLAR_ERROR_ARGUMENT, "the type is NULL");
}

START_TEST(a_struct_sorts_its_fields_and_keeps_their_types_alive)
{
    const ashlar_type *inner = particle_type();
    const ashlar_type *outer = NULL;
    OK(create(sizeof(particle), &(ashlar_field){"inner", inner}, 1, &outer));
    ashlar_type_release(inner);
    ashlar_type_info info = describe(describe(outer).fields[0].type);
    ck_assert_uint_eq(info.field_count, 3);
    ck_assert_str_eq(info.fields[0].name, "tag");
    ck_assert_uint_eq(info.fields[1].offset_bytes, offsetof(particle, mass));
    ck_assert_uint_eq(info.fields[2].extent[1], 3);
    ashlar_type_release(outer);
}

START_TEST(a_bad_field_is_refused_by_name)
{
    const ashlar_type *f32 = ashlar_type_named("f32");
    const struct {
        ashlar_field fields[2];
        const char *words;
    } cases[] = {
        {{{"at", ashlar_type_named("f32x3"), 0}, {"id", f32, 12}},
         "'at' takes bytes 0 to 15 and overlaps 'id' at 12; a 3-vector takes four"},
        {{{"a", f32, 0}, {"a", f32, 4}}, "two fields are named 'a'"},
        {{{"a", f32, 0}, {"b", f32, 13}}, "'b' takes 4 bytes from offset 13"},
        {{{"a", f32, 0}, {"b", NULL, 4}}, "'b' has no type"},
        {{{"a", f32, 0}, {"float4", f32, 4}}, "'float4' of a field is reserved"},
        {{{"a", f32, 0}, {"x y", f32, 4}}, "x y"},
        {{{"a", f32, 0}, {"b", f32, 4, {SIZE_MAX / 2, 4}}}, "'b' overflows"},
        {{{"a", f32, 0}, {"b", f32, 4, {0, 2}}}, "'b' has an extent of 0"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const ashlar_type *type = f32;
        REFUSED(create(16, cases[i].fields, 2, &type), ASHLAR_ERROR_ARGUMENT, cases[i].words);
        ck_assert_ptr_null(type);
    }
}

START_TEST(a_struct_may_reach_its_limits_but_not_pass_them)
{
    const ashlar_type *type = ashlar_type_named("u8");
    const ashlar_type *next = NULL;
    REFUSED(create(65537, &(ashlar_field){"a", type}, 1, &next), ASHLAR_ERROR_ARGUMENT, "65536");
    for (int level = 0; level < 8; level++) {
        OK(create(65536, &(ashlar_field){"a", type}, 1, &next));
        ashlar_type_release(type);
        type = next;
    }
    REFUSED(create(65536, &(ashlar_field){"a", type}, 1, &next), ASHLAR_ERROR_ARGUMENT, "8 deep");
    ashlar_type_release(type);

    static char names[1025][8];
    static ashlar_field fields[1025];
    for (int i = 0; i < 1025; i++) {
        snprintf(names[i], sizeof names[i], "f%d", i);
        fields[i] = (ashlar_field){names[i], ashlar_type_named("u8"), (size_t)i};
    }
    REFUSED(create(1025, fields, 1025, &next), ASHLAR_ERROR_ARGUMENT, "1024 fields");
    OK(create(1025, fields, 1024, &next));
    ashlar_type_release(next);
}

START_TEST(integers_are_read_to_the_ends_of_their_range)
{
    int64_t wide = 0;
    OK(ashlar_type_parse_value(ashlar_type_named("i64"), "-9223372036854775808", &wide));
    ck_assert(wide == INT64_MIN);
    uint8_t narrow[4] = {9, 9, 9, 9};
    OK(ashlar_type_parse_value(ashlar_type_named("u8x3"), " 255, 0x10 ,010", narrow));
    ck_assert_mem_eq(narrow, ((uint8_t[]){255, 16, 10, 0}), 4);
}

START_TEST(a_number_that_does_not_fit_changes_nothing)
{
    static const char *const cases[][3] = {
        {"u8", "256", "out of the range"},
        {"u8", "-1", "out of the range"},
        {"i8", "128", "out of the range"},
        {"u64", "18446744073709551616", "out of the range"},
        {"bool", "2", "out of the range"},
        {"f32", "1e39", "out of the range"},
        {"f16", "65520", "out of the range"},
        {"i32", "1.5", "not a whole number"},
        {"f32", "", "not a number"},
        {"f32", "1,5", "has 2 numbers"},
        {"f32x2", "1,x", "'x' is not a number"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        uint64_t value = 7;
        REFUSED(ashlar_type_parse_value(ashlar_type_named(cases[i][0]), cases[i][1], &value),
                ASHLAR_ERROR_ARGUMENT, cases[i][2]);
        ck_assert_uint_eq(value, 7);
    }
}

static double half_value(unsigned bits)
{
    unsigned exponent = bits >> 10;
    return exponent ? ldexp(1024 + (bits & 1023), (int)exponent - 25) : ldexp(bits, -24);
}

static unsigned read_half(double value)
{
    char text[64];
    uint16_t bits = 0;
    snprintf(text, sizeof text, "%a", value);
    OK(ashlar_type_parse_value(ashlar_type_named("f16"), text, &bits));
    return bits;
}

START_TEST(every_half_rounds_to_nearest_even)
{
    unsigned wrong = 0;
    for (unsigned bits = 0; bits < 0x7bff; bits++) {
        double middle = (half_value(bits) + half_value(bits + 1)) / 2;
        wrong += read_half(-half_value(bits)) != (bits | 0x8000) ||
                 read_half(middle) != bits + bits % 2 || read_half(nextafter(middle, 0)) != bits ||
                 read_half(nextafter(middle, INFINITY)) != bits + 1;
    }
    ck_assert_uint_eq(wrong, 0);
}

START_TEST(a_struct_takes_a_number_for_each_component_or_one_for_all)
{
    const ashlar_type *type = particle_type();
    particle value;
    memset(&value, 0xff, sizeof value);
    OK(ashlar_type_parse_value(type, "1,2.5,3,4,5,6,7,-8", &value));
    ck_assert(value.tag == 1 && value.mass == 2.5 && value.grid[0][0] == 3 &&
              value.grid[1][2] == -8);
    ck_assert_uint_eq(((unsigned char *)&value)[1], 0);
    OK(ashlar_type_parse_value(type, "9", &value));
    ck_assert(value.tag == 9 && value.mass == 9 && value.grid[1][1] == 9);
    ashlar_type_release(type);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("type");
    TCase *tests = test_case(suite, "type");
    tcase_add_test(tests, vectors_have_the_sizes_of_opencl);
    tcase_add_test(tests, an_unknown_name_lists_the_known_ones);
    tcase_add_test(tests, a_struct_sorts_its_fields_and_keeps_their_types_alive);
    tcase_add_test(tests, a_bad_field_is_refused_by_name);
    tcase_add_test(tests, a_struct_may_reach_its_limits_but_not_pass_them);
    tcase_add_test(tests, integers_are_read_to_the_ends_of_their_range);
    tcase_add_test(tests, a_number_that_does_not_fit_changes_nothing);
    tcase_add_test(tests, every_half_rounds_to_nearest_even);
    tcase_add_test(tests, a_struct_takes_a_number_for_each_component_or_one_for_all);
    return suite;
}
