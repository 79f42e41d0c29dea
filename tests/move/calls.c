/* Fills, transfers and copies: their particular promises, and what they refuse. */
#include "tests/move/model.h"

#include <stdlib.h>

static ashlar_context *context;

static void set_up(void)
{
    context = test_context(NULL);
}

static void tear_down(void)
{
    ashlar_context_release(context);
}

static const ashlar_type *bytes_type(size_t bytes)
{
    ashlar_field field = {"bytes", ashlar_type_named("u8"), 0, {bytes}};
    const ashlar_type *type = NULL;
    OK(ashlar_type_create(
        ASHLAR_PARAMS(ashlar_type_params, .size_bytes = bytes, .fields = &field, .field_count = 1),
        &type));
    return type;
}

static model make(const ashlar_type *type, ashlar_shape shape, const char *layout)
{
    return model_create(
        context, ASHLAR_PARAMS(ashlar_array_params, .type = type, .shape = shape, .layout = layout),
        1);
}

START_TEST(a_fill_is_exact_for_elements_of_3_12_and_132_bytes)
{
    const ashlar_type *type = bytes_type((size_t[]){3, 12, 132}[_i]);
    model array = make(type, (ashlar_shape){3, {3, 5, 67}}, NULL);
    char *value = test_random_bytes(132, 2);
    model_fill(&array, value);
    model_check(&array);
    OK(ashlar_fill(array.array, NULL, NULL));
    memset(array.memory, 0, model_bytes(&array));
    model_check(&array);
    free(value);
    model_release(&array);
    ashlar_type_release(type);
}
END_TEST

static void number_cell(void *user, const int64_t *cell, void *value)
{
    int32_t *calls = user;
    int32_t *pair = value;
    pair[0] += (int32_t)(cell[0] * 100 + cell[1]);
    pair[1] += ++*calls;
}

START_TEST(a_callback_gets_zeroed_elements_in_row_major_order)
{
    ashlar_array *array = test_array(context, "i32x2", (ashlar_shape){2, {7, 9}}, "linear:order=F");
    int32_t calls = 0;
    int32_t got[7][9][2];
    OK(ashlar_fill_with(array, number_cell, &calls, NULL));
    OK(ashlar_download(array, got, NULL, NULL));
    for (int y = 0; y < 7; y++)
        for (int x = 0; x < 9; x++)
            ck_assert(got[y][x][0] == y * 100 + x && got[y][x][1] == y * 9 + x + 1);
}
END_TEST

static ashlar_array *tail(ashlar_array *array, int64_t first, int64_t count)
{
    ashlar_array *view = NULL;
    OK(ashlar_array_view(
        array, ASHLAR_PARAMS(ashlar_view_params, .box = &(ashlar_box){{first}, {count}}), &view));
    return view;
}

START_TEST(the_view_of_a_view_starts_where_both_offsets_add_up)
{
    static int32_t numbers[4000];
    for (int32_t i = 0; i < 4000; i++)
        numbers[i] = i;
    ashlar_array *array = test_array(context, "i32", (ashlar_shape){1, {4000}}, NULL);
    OK(ashlar_upload(array, numbers, NULL, NULL));
    OK(ashlar_download(tail(tail(array, 1024, 2976), 1024, 1952), numbers, NULL, NULL));
    ck_assert(numbers[0] == 2048 && numbers[1951] == 3999 && numbers[1952] == 1952);
    OK(ashlar_fill(tail(array, 1, 3999), &(int32_t){7}, NULL));
    OK(ashlar_download(array, numbers, NULL, NULL));
    ck_assert(numbers[0] == 0 && numbers[1] == 7 && numbers[3999] == 7);
}
END_TEST

START_TEST(a_view_that_drops_an_axis_moves_a_slice)
{
    model array = make(ashlar_type_named("u32"), (ashlar_shape){3, {5, 6, 7}}, "morton");
    ashlar_array *slice = NULL;
    OK(ashlar_array_view(array.array,
                         ASHLAR_PARAMS(ashlar_view_params, .rank = 2, .axes = {0, 1},
                                       .box = &(ashlar_box){{0, 0, 3}, {5, 6, 1}}),
                         &slice));
    uint32_t got[5][6];
    OK(ashlar_download(slice, got, NULL, NULL));
    for (int z = 0; z < 5; z++)
        for (int y = 0; y < 6; y++)
            ck_assert_mem_eq(&got[z][y], model_cell(&array, z, y, 3), 4);
    model_release(&array);
}
END_TEST

/* In the second case the budget has no room for a temporary on the device. */
START_TEST(a_copy_between_views_that_overlap_reads_before_it_writes)
{
    model array = make(ashlar_type_named("u32"), (ashlar_shape){3, {6, 20, 30}}, NULL);
    if (_i == 1)
        OK(ashlar_device_set_budget(context, 0, model_stats(context, 0).reserved_bytes));
    model low = model_view(&array, &(window){{{0, 0, 0}, {5, 19, 29}}, {1, 1, 1}, {0, 1, 2}});
    model high = model_view(&array, &(window){{{1, 1, 1}, {5, 19, 29}}, {1, 1, 1}, {0, 1, 2}});
    model flipped = model_view(&array, &(window){{{0}, {6, 20, 30}}, {1, 1, -1}, {0, 1, 2}});
    model_copy(&high, &low);
    model_copy(&array, &flipped);
    model_copy(&array, &array);
    model_check(&array);
    model_release(&array);
}
END_TEST

START_TEST(no_element_straddles_two_segments)
{
    ashlar_context *capped =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = 1 << 20));
    const ashlar_type *type = bytes_type(12);
    model array = model_create(
        capped, ASHLAR_PARAMS(ashlar_array_params, .type = type, .shape = {3, {100, 100, 100}}), 1);
    ashlar_shard_info shard = {sizeof shard};
    OK(ashlar_array_describe_shard(array.array, 0, &shard));
    ck_assert_int_ge(shard.segment_count, 12);
    model_check(&array);
    model_release(&array);
    ashlar_type_release(type);
    ashlar_context_release(capped);
}
END_TEST

/* The second case is detached, as its memory is not aligned. */
START_TEST(absent_cells_keep_the_background)
{
    static const uint32_t placement[] = {ASHLAR_ABSENT, 1, 0, ASHLAR_ABSENT};
    static _Alignas(64) int32_t storage[256];
    ashlar_array *array = NULL;
    OK(ashlar_array_create(context,
                           ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("i32"),
                                         .shape = {2, {8, 8}}, .layout = "indexed:4",
                                         .placement = placement, .placement_count = 4,
                                         .background = &(int32_t){-5},
                                         .host = _i ? storage + 1 : NULL, .host_bytes = 1000),
                           &array));
    int32_t cells[64];
    for (int32_t i = 0; i < 64; i++)
        cells[i] = i;
    OK(ashlar_fill(array, &(int32_t){9}, NULL));
    OK(ashlar_map(array, ASHLAR_WRITE, NULL));
    OK(ashlar_mapped_set(array, (int64_t[]){7, 7}, &(int32_t){9}));
    OK(ashlar_unmap(array, NULL));
    OK(ashlar_upload(array, cells, NULL, NULL));
    OK(ashlar_download(array, cells, NULL, NULL));
    for (int32_t i = 0; i < 64; i++)
        ck_assert_int_eq(cells[i], (i / 32 == i % 8 / 4) ? -5 : i);
}
END_TEST

START_TEST(memory_that_starts_16_bytes_into_a_page_can_be_wrapped)
{
    static _Alignas(4096) float page[1100];
    float values[1001];
    for (int i = 0; i < 1100; i++)
        page[i] = (float)i;
    ashlar_array *wrapped = NULL;
    OK(ashlar_array_create(context,
                           ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("f32"),
                                         .shape = {1, {1001}}, .host = page + 4,
                                         .host_bytes = 4004),
                           &wrapped));
    ashlar_array *copy = test_array(context, "f32", (ashlar_shape){1, {1001}}, NULL);
    OK(ashlar_copy(copy, wrapped, NULL));
    OK(ashlar_download(copy, values, NULL, NULL));
    ck_assert(values[0] == 4 && values[1000] == 1004);
    OK(ashlar_fill(wrapped, NULL, NULL));
    OK(ashlar_map(wrapped, ASHLAR_READ, NULL));
    ck_assert(page[3] == 3 && page[4] == 0 && page[1004] == 0 && page[1005] == 1005);
}
END_TEST

START_TEST(commands_that_do_not_block_take_effect_in_order)
{
    ashlar_array *first = test_array(context, "i32", (ashlar_shape){1, {3}}, NULL);
    ashlar_array *second = test_array(context, "i32", (ashlar_shape){1, {3}}, NULL);
    ashlar_fence *gate = NULL;
    OK(ashlar_fence_create(context, &gate));
    const ashlar_async later = {sizeof later, .wait = &gate, .wait_count = 1};
    int32_t sent[3] = {0};
    int32_t got[3] = {0};
    int32_t value = 7;
    OK(ashlar_upload(first, sent, NULL, &later));
    OK(ashlar_fill(tail(first, 2, 1), &value, &later));
    OK(ashlar_copy(second, first, &later));
    OK(ashlar_download(second, got, NULL, &later));
    ashlar_array_release(first);
    sent[0] = sent[1] = value = 5;
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    OK(ashlar_finish(context, NULL));
    ck_assert(got[0] == 5 && got[1] == 5 && got[2] == 7);
}
END_TEST

START_TEST(the_bytes_that_move_are_counted)
{
    model array = make(ashlar_type_named("u32"), (ashlar_shape){3, {5, 6, 7}}, "morton");
    model box = model_view(&array, &(window){{{1, 1, 1}, {2, 3, 4}}, {1, 1, 1}, {0, 1, 2}});
    model_check(&box);
    ck_assert_uint_eq(model_stats(context, 0).uploaded_bytes, 5 * 6 * 7 * 4);
    ck_assert_uint_eq(model_stats(context, 0).downloaded_bytes, 2 * 3 * 4 * 4);
    model_release(&array);
}
END_TEST

START_TEST(an_array_with_no_cells_takes_every_call)
{
    ashlar_array *empty = test_array(context, "f32", (ashlar_shape){2, {5, 0}}, "brick:4");
    int32_t calls = 0;
    OK(ashlar_fill(empty, NULL, NULL));
    OK(ashlar_fill_with(empty, number_cell, &calls, NULL));
    OK(ashlar_upload(empty, NULL, NULL, NULL));
    OK(ashlar_download(empty, NULL, NULL, NULL));
    OK(ashlar_copy(empty, empty, NULL));
    OK(ashlar_map(empty, ASHLAR_UPDATE, NULL));
    OK(ashlar_unmap(empty, NULL));
    ck_assert_int_eq(calls, 0);
}
END_TEST

START_TEST(a_bad_transfer_is_refused_and_changes_nothing)
{
    model array = make(ashlar_type_named("u32"), (ashlar_shape){3, {2, 3, 4}}, NULL);
    const struct {
        ashlar_transfer_params params;
        const char *words;
    } cases[] = {
        {{.box = &(ashlar_box){{0, 1, 0}, {2, 3, 4}}}, "box"},
        {{.pitch_bytes = {12, 4, 1}}, "axis 2 is 1 bytes"},
        {{.pitch_bytes = {0, 12}}, "overlap"},
        {{.pitch_bytes = {INT64_MAX}}, "past all memory"},
        {{.pitch_bytes = {0, INT64_MIN}}, "past all memory"},
    };
    uint32_t host[24] = {0};
    for (size_t i = 0; i < COUNT(cases); i++) {
        ashlar_transfer_params params = cases[i].params;
        params.struct_size = sizeof params;
        REFUSED(ashlar_upload(array.array, host, &params, NULL), ASHLAR_ERROR_ARGUMENT,
                cases[i].words);
        REFUSED(ashlar_download(array.array, host, &params, NULL), ASHLAR_ERROR_ARGUMENT,
                cases[i].words);
    }
    REFUSED(ashlar_upload(array.array, NULL, NULL, NULL), ASHLAR_ERROR_ARGUMENT, "NULL");
    model_check(&array);
    model_release(&array);
}
END_TEST

START_TEST(a_copy_needs_one_type_shape_and_context)
{
    ashlar_context *other = test_context(NULL);
    ashlar_shape shape = {2, {2, 3}};
    ashlar_array *array = test_array(context, "f32", shape, NULL);
    REFUSED(ashlar_copy(array, test_array(context, "i32", shape, NULL), NULL),
            ASHLAR_ERROR_ARGUMENT, "type i32");
    REFUSED(ashlar_copy(array, test_array(context, "f32", (ashlar_shape){2, {3, 2}}, NULL), NULL),
            ASHLAR_ERROR_ARGUMENT, "shape 3x2");
    REFUSED(ashlar_copy(array, test_array(other, "f32", shape, NULL), NULL), ASHLAR_ERROR_ARGUMENT,
            "another context");
    ashlar_context_release(other);
}
END_TEST

static void give_twice_the_coordinate(void *user, const int64_t *cell, void *value)
{
    (void)user;
    *(uint8_t *)value = (uint8_t)(2 * *cell);
}

START_TEST(a_fill_stores_any_true_bool_as_one)
{
    ashlar_array *array = test_array(context, "bool", (ashlar_shape){1, {3}}, NULL);
    uint8_t found[3];
    OK(ashlar_fill(array, &(uint8_t){255}, NULL));
    OK(ashlar_download(array, found, NULL, NULL));
    ck_assert_mem_eq(found, "\1\1\1", sizeof found);
    OK(ashlar_fill_with(array, give_twice_the_coordinate, NULL, NULL));
    OK(ashlar_download(array, found, NULL, NULL));
    ck_assert_mem_eq(found, "\0\1\1", sizeof found);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("calls");
    TCase *tests = test_case(suite, "calls");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_fill_is_exact_for_elements_of_3_12_and_132_bytes, 0, 3);
    tcase_add_test(tests, a_callback_gets_zeroed_elements_in_row_major_order);
    tcase_add_test(tests, the_view_of_a_view_starts_where_both_offsets_add_up);
    tcase_add_test(tests, a_view_that_drops_an_axis_moves_a_slice);
    tcase_add_loop_test(tests, a_copy_between_views_that_overlap_reads_before_it_writes, 0, 2);
    tcase_add_test(tests, no_element_straddles_two_segments);
    tcase_add_loop_test(tests, absent_cells_keep_the_background, 0, 2);
    tcase_add_test(tests, memory_that_starts_16_bytes_into_a_page_can_be_wrapped);
    tcase_add_test(tests, commands_that_do_not_block_take_effect_in_order);
    tcase_add_test(tests, the_bytes_that_move_are_counted);
    tcase_add_test(tests, an_array_with_no_cells_takes_every_call);
    tcase_add_test(tests, a_bad_transfer_is_refused_and_changes_nothing);
    tcase_add_test(tests, a_copy_needs_one_type_shape_and_context);
    tcase_add_test(tests, a_fill_stores_any_true_bool_as_one);
    return suite;
}
