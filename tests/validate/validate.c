/* The validator, on a layout that has whichever fault its spec names. */
#include "tests/layouts/cases.h"

#include <stdio.h>

/* Row-major on 4x6, as one tile with a border of one cell, so that a row takes 8 places. */
typedef struct faulty {
    char fault[32];
} faulty;

static bool has(const void *state, const char *fault)
{
    return strcmp(((const faulty *)state)->fault, fault) == 0;
}

static ashlar_status parse(void *state, const char *parameters)
{
    snprintf(((faulty *)state)->fault, sizeof(faulty), "%s", parameters);
    return ASHLAR_OK;
}

static ashlar_status make_plan(void *state, ashlar_layout_plan *plan)
{
    plan->cells = has(state, "small") ? 23 : 48;
    plan->tile[0] = has(state, "tile") ? 0 : 4;
    plan->tile[1] = 6;
    plan->halo[0] = plan->halo[1] = 1;
    plan->order[0] = has(state, "order");
    plan->value_count = has(state, "values") ? 65 : 0;
    plan->run = has(state, "run") ? 6 : 1;
    plan->traits = has(state, "ordered")                             ? ASHLAR_LAYOUT_ORDERED
                   : has(state, "separable") || has(state, "corner") ? ASHLAR_LAYOUT_SEPARABLE
                   : has(state, "strided")                           ? ASHLAR_LAYOUT_STRIDED
                   : has(state, "sparse")                            ? ASHLAR_LAYOUT_SPARSE
                                                                     : 0;
    return ASHLAR_OK;
}

static uint64_t index_of(const void *state, const int64_t *cell)
{
    bool moved = has(state, "run") || has(state, "ordered") || has(state, "separable");
    if (cell[0] == 2 && cell[1] == 3 && (moved || has(state, "outside") || has(state, "shared")))
        return moved ? 0 : has(state, "outside") ? 48 : 10;
    return (uint64_t)(8 * cell[0] + cell[1] + 9);
}

static uint64_t near_index(const void *state, const int64_t *cell, const int64_t *offset)
{
    if (has(state, "corner") && cell[0] + offset[0] == -1 && cell[1] + offset[1] == -1)
        return 47;
    if (has(state, "copy") && cell[0] + offset[0] == 4 && cell[1] + offset[1] == 6)
        return 9;
    if (has(state, "near") && cell[0] == 1 && offset[0] == -1 && offset[1] == 1)
        return 0;
    return (uint64_t)(8 * (cell[0] + offset[0]) + cell[1] + offset[1] + 9);
}

static void emit(const void *state, ashlar_text *code)
{
    ashlar_text_add(code, "return 8 * c0 + c1 + 9%s;\n",
                    has(state, "device")   ? " + (c0 == 3 && c1 == 1)"
                    : has(state, "narrow") ? " + (sizeof c0 == 4 && c1 == 5)"
                    : has(state, "syntax") ? " + nonsense"
                                           : "");
}

static void emit_near(const void *state, ashlar_text *code)
{
    ashlar_text_add(code, "return 8 * (c0 + d0) + c1 %c d1 + 9;\n", has(state, "sign") ? '-' : '+');
}

static ashlar_status validate(const char *spec, ashlar_context *context)
{
    static const ashlar_layout_table table = {sizeof table, "faulty",   sizeof(faulty),
                                              parse,        make_plan,  index_of,
                                              emit,         near_index, emit_near};
    ashlar_registry *registry = NULL;
    ashlar_layout *layout = NULL;
    OK(ashlar_registry_create(&registry));
    OK(ashlar_registry_add(registry, &table));
    ashlar_status status =
        ashlar_layout_create(ASHLAR_PARAMS(ashlar_layout_params, .registry = registry, .spec = spec,
                                           .type = ashlar_type_named("u8"), .shape = {2, {4, 6}}),
                             &layout);
    if (status == ASHLAR_OK)
        status = ashlar_layout_validate(layout, context);
    ashlar_layout_release(layout);
    ashlar_registry_release(registry);
    return status;
}

static const char *const host_faults[][2] = {
    {"faulty:small", "23 cells of storage for a shape of 24"},
    {"faulty:tile", "tile is 0x6"},
    {"faulty:order", "does not name each axis"},
    {"faulty:values", "65 values"},
    {"faulty:sparse", "no halo"},
    {"faulty:outside", "cell (2, 3): its index 48 is outside the storage of 48"},
    {"faulty:shared", "cell (2, 3): it shares the index 10 with cell (0, 1)"},
    {"faulty:run", "cell (2, 3): it does not follow"},
    {"faulty:ordered", "cell (2, 3): the plan says ORDERED"},
    {"faulty:separable", "cell (2, 3): the plan says SEPARABLE"},
    {"faulty:strided", "cell (0, 0): the plan says STRIDED"},
    {"faulty:copy", "cell (3, 5) at offset (1, 1): it shares the index 9 with cell (0, 0)"},
    {"faulty:corner", "cell (0, 0) at offset (-1, -1): the plan says SEPARABLE"},
    {"faulty:near", "cell (1, 0) at offset (-1, 1): near_index gives 0"},
};

START_TEST(a_fault_on_the_host_is_named_with_its_cell)
{
    OK(validate("faulty", NULL));
    REFUSED(validate(host_faults[_i][0], NULL), ASHLAR_ERROR_ARGUMENT, host_faults[_i][1]);
}
END_TEST

START_TEST(too_many_places_are_refused_at_once)
{
    ashlar_layout *layout = test_layout("linear", (ashlar_shape){2, {65536, 65537}});
    REFUSED(ashlar_layout_validate(layout, NULL), ASHLAR_ERROR_UNSUPPORTED, "2^32 places");
    ashlar_layout_release(layout);
}
END_TEST

START_TEST(a_fault_on_the_device_is_named_with_its_cell)
{
    ashlar_context *context = test_context(NULL);
    REFUSED(validate("faulty:device", context), ASHLAR_ERROR_ARGUMENT,
            "cell (3, 1) has index 34 on the host, but 35 on the device");
    REFUSED(validate("faulty:narrow", context), ASHLAR_ERROR_ARGUMENT, "32-bit index_t");
    REFUSED(validate("faulty:sign", context), ASHLAR_ERROR_ARGUMENT,
            "cell (0, 0) at offset (-1, -1) has index 0 on the host, but 2");
    REFUSED(validate("faulty:syntax", context), ASHLAR_ERROR_BUILD, "nonsense");
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_sound_layout_with_a_table_passes_over_several_batches)
{
    ashlar_context *context = test_context(NULL);
    ashlar_layout *layout = NULL;
    const uint32_t slots[] = {3, ASHLAR_ABSENT, 0, 1};
    OK(ashlar_layout_create(ASHLAR_PARAMS(ashlar_layout_params, .spec = "indexed:100",
                                          .type = ashlar_type_named("u8"), .shape = {2, {199, 170}},
                                          .placement = slots, .placement_count = 4),
                            &layout));
    OK(ashlar_layout_validate(layout, context));
    ashlar_layout_release(layout);
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("validate");
    TCase *tests = test_case(suite, "host");
    tcase_add_loop_test(tests, a_fault_on_the_host_is_named_with_its_cell, 0, COUNT(host_faults));
    tcase_add_test(tests, too_many_places_are_refused_at_once);
    tests = test_case(suite, "device");
    tcase_add_test(tests, a_fault_on_the_device_is_named_with_its_cell);
    tcase_add_test(tests, a_sound_layout_with_a_table_passes_over_several_batches);
    return suite;
}
