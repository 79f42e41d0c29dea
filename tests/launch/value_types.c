/* A value must have its parameter's type, however the source spells that. */
#include "tests/launch/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define GIVEN(name, type) ASHLAR_VALUE_ARG(name, type, bits)

static const uint32_t bits[4] = {3, 4};

/* `right` and `wrong` name types, with blanks between. */
static const struct spelling {
    const char *name, *right, *wrong, *advice;
} spellings[] = {
    {"count", "u32", "f32 i32 u64", "takes count_t as 'count', but was given f32; give it u32"},
    {"mode", "i32 u32", "f32 u8", "give an enum i32 or u32"},
    {"tag", "i32 u32", "f32", "give an enum i32 or u32"},
    {"pair", "f32x2 c64 f16x2", "i32x2 u64 f32", "give it f32x2"},
    {"own", "u32x2", "u64 u32x4", "give it a struct of 8 bytes"},
    {"flag", "u8 bool", "i8", "give it u8"},
};

static ashlar_status launch_with(ashlar_kernel *kernel, ashlar_array *array, const char *name,
                                 const char *type)
{
    ashlar_arg args[] = {WRITES("a", array),  GIVEN("count", "u32"),  GIVEN("mode", "i32"),
                         GIVEN("tag", "u32"), GIVEN("pair", "f32x2"), GIVEN("own", "u32x2"),
                         GIVEN("flag", "u8"), GIVEN("again", "u32")};
    for (size_t i = 0; i < COUNT(args); i++)
        if (strcmp(args[i].name, name) == 0)
            args[i].type = ashlar_type_named(type);
    return rig_launch(kernel, args, COUNT(args), NULL);
}

START_TEST(a_type_is_checked_through_typedefs_enums_and_conditions)
{
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = rig_source(
        context,
        "typedef unsigned count_t;\n"
        "typedef enum { SLOW = -1, FAST = 3 } mode_t;\n"
        "enum tag { FIRST };\n"
        "#if __OPENCL_VERSION__ >= 100\n"
        "typedef float2 const volatile base_t, *unused_t;\n"
        "#else\n"
        "typedef int2 base_t;\n"
        "#endif\n"
        "typedef base_t pair_t;\n"
        "struct own { uint first, second; };\n"
        "kernel void k(a_PARAM, count_t count, const mode_t mode, enum tag tag, pair_t pair,"
        "              struct own own, unsigned char flag, count_t again)\n"
        "{ a_FOREACH(x) a_SET(x, count + 10 * (mode == FAST) + 100 * own.second); }\n");
    ashlar_array *array = test_array(context, "u32", (ashlar_shape){1, {1}}, NULL);
    char type[16];
    int length = 0;
    for (const struct spelling *s = spellings; s < spellings + COUNT(spellings); s++) {
        for (const char *at = s->right; sscanf(at, "%15s%n", type, &length) == 1; at += length) {
            OK(launch_with(kernel, array, s->name, type));
            rig_expect(array, &(uint32_t){413});
        }
        for (const char *at = s->wrong; sscanf(at, "%15s%n", type, &length) == 1; at += length)
            REFUSED(launch_with(kernel, array, s->name, type), ASHLAR_ERROR_ARGUMENT,
                    at == s->wrong ? s->advice : type);
    }
    ashlar_device_stats stats = rig_stats(context, 0);
    ck_assert_uint_le(stats.programs_built + stats.programs_loaded, 6);
    ashlar_context_release(context);
}
END_TEST

START_TEST(an_included_typedef_of_a_struct_takes_only_that_struct)
{
    char path[] = "/tmp/ashlar-typedef-XXXXXX", text[200];
    int file = mkstemp(path);
    ck_assert_int_gt(dprintf(file, "typedef whole alias_t;\n"), 0);
    snprintf(text, sizeof text,
             "#include \"%s\"\nkernel void k(a_PARAM, alias_t w, real r)"
             "{ a_FOREACH(x) a_SET(x, w.v); }",
             path);
    ashlar_context *context = test_context(NULL);
    ashlar_kernel *kernel = rig_source(context, text);
    ashlar_array *array = test_array(context, "u32", (ashlar_shape){1, {1}}, NULL);
    ashlar_arg w = {sizeof w, "w", .type = rig_wrapper("whole", "u32"), .value = bits};
    ashlar_arg r = {sizeof r, "r", .type = rig_wrapper("real", "f32"), .value = bits};
    OK(LAUNCH(kernel, WRITES("a", array), w, r));
    rig_expect(array, bits);
    w.name = "r";
    r.name = "w";
    REFUSED(LAUNCH(kernel, WRITES("a", array), w, r), ASHLAR_ERROR_ARGUMENT,
            "takes alias_t as 'w', but was given real; give it whole");
    close(file);
    unlink(path);
    ashlar_type_release(w.type);
    ashlar_type_release(r.type);
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("value types");
    TCase *cases = test_case(suite, "value types");
    tcase_add_test(cases, a_type_is_checked_through_typedefs_enums_and_conditions);
    tcase_add_test(cases, an_included_typedef_of_a_struct_takes_only_that_struct);
    return suite;
}
