/* Specs, placements, the registry, and what a plan may say. */
#include "lib/layout/layout.h"
#include "tests/layouts/cases.h"

static const ashlar_shape volume = {3, {9, 10, 11}};

static const char *const bad_specs[][2] = {
    {"", "unknown layout ''"},
    {"bricks:8", "the layouts are linear, morton, brick, overlap, indexed, hilbert"},
    {"brick", "needs its bricks' edges"},
    {"brick:", "needs its bricks' edges"},
    {"brick:0", "'0' is not made of whole numbers from 1"},
    {"brick:-4", "'-4'"},
    {"brick:4.5", "'4.5'"},
    {"brick:4x", "'4x'"},
    {"brick:x4", "'x4'"},
    {"brick:4 4", "a blank between two numbers"},
    {"brick:4,4,4", "'4' is not a parameter"},
    {"brick:4x4", "2 numbers for its edges, but the shape has rank 3"},
    {"brick:1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1", "more than 16 numbers"},
    {"brick:257", "more than 2^24 cells"},
    {"brick:99999999999999999999", "whole numbers from 1 to 16777216"},
    {"brick:8,", "'' is not a parameter"},
    {"brick:8,halo=1", "it takes edges and order="},
    {"brick:8,order=hilbert", "linear or morton, not 'hilbert'"},
    {"brick:8,order=morton,order=morton", "order twice"},
    {"overlap:255,halo=1", "more than 2^24 cells"},
    {"overlap:8,halo=", "for its halo"},
    {"overlap:8,halo=-1", "'-1'"},
    {"overlap:8,halo=1x1", "2 numbers for its halo"},
    {"morton:8", "it takes none"},
    {"linear:order=Z", "C, F or the axes"},
    {"linear:order=0x0x1", "each axis from 0 to 2 once"},
    {"linear:order=0x1", "each axis from 0 to 2 once"},
    {"linear:order=0x1x40", "each axis from 0 to 2 once"},
    {"linear:pitch=0", "for its pitch"},
    {"linear:pitch=4x4", "one number of bytes"},
    {"linear+aos", "neither +soa nor +aosoa:N"},
    {"linear+aosoa", "neither"},
    {"linear+aosoa:0", "neither"},
    {"linear+aosoa:4294967297", "neither"},
    {"linear+soa+soa", "neither"},
    {"hilbert:12", "a power of two"},
    {"hilbert:1024", "more than 2^24 cells"},
};

START_TEST(a_bad_spec_is_refused_with_its_cause)
{
    ashlar_layout *layout = NULL;
    REFUSED(test_try_layout(bad_specs[_i][0], volume, &layout), ASHLAR_ERROR_ARGUMENT,
            bad_specs[_i][1]);
    ck_assert_ptr_null(layout);
}
END_TEST

START_TEST(case_and_blanks_do_not_matter)
{
    ashlar_layout *layout = test_layout(" Brick: 2 X 3 x 4, Order = Morton +SoA\r\n", volume);
    ck_assert_str_eq(layout->spec, "brick:2x3x4,order=morton+soa");
    ck_assert_int_eq(layout->plan.tile[1], 3);
    ashlar_layout_release(layout);
}
END_TEST

START_TEST(padding_that_overflows_is_refused)
{
    const ashlar_shape thin = {3, {INT64_C(1) << 57, 1, 1}};
    const char *specs[] = {"brick:256", "overlap:8", "linear:pitch=4096", "hilbert",
                           "brick:64,order=morton"};
    ashlar_layout *layout = NULL;
    for (size_t i = 0; i < COUNT(specs); i++)
        REFUSED(test_try_layout(specs[i], thin, &layout), ASHLAR_ERROR_ARGUMENT, "overflows");
}
END_TEST

START_TEST(mangled_specs_are_refused_or_give_sound_layouts)
{
    const char *seeds[] = {"overlap:2x3x4,halo=1+aosoa:4", "linear:order=2x0x1,pitch=16",
                           "brick:3,order=morton"};
    const char marks[] = "0123x,=:+- ";
    uint64_t seed = 7;
    int accepted = 0;
    for (int i = 0; i < 1000; i++) {
        char spec[64] = "";
        size_t length = strlen(seeds[i % 3]);
        memcpy(spec, seeds[i % 3], length);
        spec[test_random(&seed) % (length + 1)] = marks[test_random(&seed) % sizeof marks];
        ashlar_layout *layout = NULL;
        ashlar_status status = test_try_layout(spec, (ashlar_shape){3, {3, 4, 5}}, &layout);
        if (status == ASHLAR_OK)
            OK(ashlar_layout_validate(layout, NULL));
        else
            REFUSED(status, ASHLAR_ERROR_ARGUMENT, spec);
        accepted += status == ASHLAR_OK;
        ashlar_layout_release(layout);
    }
    ck_assert_int_gt(accepted, 30);
}
END_TEST

static ashlar_status place(const char *spec, const uint32_t *slots, size_t count,
                           ashlar_layout **layout)
{
    return ashlar_layout_create(ASHLAR_PARAMS(ashlar_layout_params, .spec = spec,
                                              .type = ashlar_type_named("u8"), .shape = {2, {4, 3}},
                                              .placement = slots, .placement_count = count),
                                layout);
}

START_TEST(a_placement_puts_bricks_in_its_slots)
{
    ashlar_layout *layout = NULL;
    OK(place("indexed:2", (uint32_t[]){2, ASHLAR_ABSENT, 0, 1}, 4, &layout));
    const uint64_t expected[4][3] = {{8, 9, 12}, {10, 11, 12}, {0, 1, 4}, {2, 3, 6}};
    for (int64_t i = 0; i < 12; i++)
        ck_assert_uint_eq(ashlar_layout_index(layout, (int64_t[]){i / 3, i % 3}),
                          expected[i / 3][i % 3]);
    ck_assert_uint_eq(layout->plan.cells, 13);
    ashlar_layout_release(layout);
}
END_TEST

START_TEST(a_bad_placement_is_refused)
{
    ashlar_layout *layout = NULL;
    const uint32_t slots[] = {0, 1, 2, 1};
    REFUSED(place("indexed:2", slots, 4, &layout), ASHLAR_ERROR_ARGUMENT,
            "slot 1 to both brick 1 and brick 3");
    REFUSED(place("indexed:2", slots, 3, &layout), ASHLAR_ERROR_ARGUMENT,
            "3 entries, but there are 4 bricks");
    REFUSED(place("indexed:2", NULL, 4, &layout), ASHLAR_ERROR_ARGUMENT, "placement is NULL");
    REFUSED(place("brick:2", slots, 4, &layout), ASHLAR_ERROR_ARGUMENT, "takes no placement");
}
END_TEST

START_TEST(the_registry_refuses_taken_names_and_partial_tables)
{
    ashlar_registry *registry = test_registry();
    ashlar_layout *layout = test_layout("hilbert", volume);
    const char *names[][2] = {{"hilbert", "taken"}, {"brick", "taken"},       {"auto", "taken"},
                              {"Mine", "lower"},    {"a:b", "no identifier"}, {NULL, "no name"}};
    ashlar_layout_table table = layout->table;
    for (size_t i = 0; i < COUNT(names); i++) {
        table.name = names[i][0];
        REFUSED(ashlar_registry_add(registry, &table), ASHLAR_ERROR_ARGUMENT, names[i][1]);
    }
    table.name = "mine";
    table.emit_near = table.emit;
    REFUSED(ashlar_registry_add(registry, &table), ASHLAR_ERROR_ARGUMENT, "or neither");
    table.index = NULL;
    REFUSED(ashlar_registry_add(registry, &table), ASHLAR_ERROR_ARGUMENT, "no index function");
    ashlar_layout_release(layout);
    ashlar_registry_release(registry);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("spec");
    TCase *tests = test_case(suite, "spec");
    tcase_add_loop_test(tests, a_bad_spec_is_refused_with_its_cause, 0, COUNT(bad_specs));
    tcase_add_test(tests, case_and_blanks_do_not_matter);
    tcase_add_test(tests, padding_that_overflows_is_refused);
    tcase_add_test(tests, mangled_specs_are_refused_or_give_sound_layouts);
    tcase_add_test(tests, a_placement_puts_bricks_in_its_slots);
    tcase_add_test(tests, a_bad_placement_is_refused);
    tcase_add_test(tests, the_registry_refuses_taken_names_and_partial_tables);
    return suite;
}
