/* Mapped arrays: their pointers, their state, and what goes on around them. */
#include "tests/move/model.h"

static ashlar_context *context;
static model subject;
static const int64_t corner[3] = {0};

static model make(const char *layout, uint64_t seed)
{
    return model_create(context,
                        ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u32"),
                                      .shape = {3, {4, 5, 6}}, .layout = layout),
                        seed);
}

static void set_up(void)
{
    context = test_context(NULL);
    subject = make("linear:order=F,pitch=32", 1);
}

static void tear_down(void)
{
    model_release(&subject);
    ashlar_context_release(context);
}

START_TEST(a_pointer_and_pitches_reach_the_cells_of_a_view)
{
    model view = model_view(&subject, &(window){{{1, 0, 2}, {3, 5, 4}}, {1, 2, -1}, {1, 0, 2}});
    void *first = NULL;
    int64_t pitch[3];
    OK(ashlar_map(view.array, ASHLAR_UPDATE, NULL));
    OK(ashlar_mapped_pointer(view.array, &first, pitch));
    ck_assert(pitch[0] == 64 && pitch[1] == 4 && pitch[2] == -160);
    char *cell = (char *)first + 2 * pitch[0] + pitch[1] + 3 * pitch[2];
    ck_assert_mem_eq(cell, model_cell(&view, 2, 1, 3), 4);
    cell[0] = ++model_cell(&view, 2, 1, 3)[0];
    OK(ashlar_unmap(view.array, NULL));
    model_check(&subject);
}
END_TEST

START_TEST(storage_with_no_pitches_or_in_pieces_gives_no_pointer)
{
    void *first = NULL;
    ashlar_array *bricks = test_array(context, "u8", (ashlar_shape){2, {8, 8}}, "brick:4");
    OK(ashlar_map(bricks, ASHLAR_WRITE, NULL));
    REFUSED(ashlar_mapped_pointer(bricks, &first, NULL), ASHLAR_ERROR_UNSUPPORTED, "brick:4");
    ashlar_context *capped =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = 65536));
    ashlar_array *pieces = test_array(capped, "u8", (ashlar_shape){1, {70000}}, NULL);
    OK(ashlar_map(pieces, ASHLAR_WRITE, NULL));
    REFUSED(ashlar_mapped_pointer(pieces, &first, NULL), ASHLAR_ERROR_UNSUPPORTED, "segments");
    ashlar_context_release(capped);
}
END_TEST

START_TEST(calls_in_the_wrong_state_are_refused)
{
    ashlar_array *array = subject.array;
    uint32_t value = 0;
    REFUSED(ashlar_mapped_get(array, corner, &value), ASHLAR_ERROR_STATE, "not mapped");
    OK(ashlar_map(array, ASHLAR_READ, NULL));
    REFUSED(ashlar_map(array, ASHLAR_READ, NULL), ASHLAR_ERROR_STATE, "already mapped");
    REFUSED(ashlar_fill(array, NULL, NULL), ASHLAR_ERROR_STATE, "mapped");
    REFUSED(ashlar_mapped_set(array, corner, &value), ASHLAR_ERROR_STATE, "reading only");
    REFUSED(ashlar_mapped_get(array, (int64_t[]){0, 5, 0}, &value), ASHLAR_ERROR_ARGUMENT,
            "(0, 5, 0)");
    OK(ashlar_unmap(array, NULL));
    REFUSED(ashlar_unmap(array, NULL), ASHLAR_ERROR_STATE, "not mapped");
    model_check(&subject);
}
END_TEST

START_TEST(a_refused_map_leaves_the_array_unmapped)
{
    static const uint32_t cells[4] = {1, 2, 3, 4};
    ashlar_array *array = NULL;
    OK(ashlar_array_create(context,
                           ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u32"),
                                         .shape = {1, {4}}, .host = (void *)cells,
                                         .host_bytes = sizeof cells, .read_only = true),
                           &array));
    uint32_t value = 0;
    REFUSED(ashlar_map(array, ASHLAR_UPDATE, NULL), ASHLAR_ERROR_ARGUMENT, "read-only");
    OK(ashlar_map(array, ASHLAR_READ, NULL));
    OK(ashlar_mapped_get(array, (int64_t[]){2}, &value));
    ck_assert_uint_eq(value, 3);
}
END_TEST

START_TEST(mapping_an_array_leaves_its_neighbour_in_the_slab_free)
{
    model neighbour = make(NULL, 2);
    OK(ashlar_map(subject.array, ASHLAR_UPDATE, NULL));
    model_fill(&neighbour, "abcd");
    memcpy(subject.first, "wxyz", sizeof(uint32_t));
    OK(ashlar_mapped_set(subject.array, corner, subject.first));
    OK(ashlar_unmap(subject.array, NULL));
    model_check(&neighbour);
    model_check(&subject);
    model_release(&neighbour);
}
END_TEST

START_TEST(the_memory_of_an_array_released_while_mapped_is_usable_again)
{
    OK(ashlar_map(subject.array, ASHLAR_UPDATE, NULL));
    model_release(&subject);
    subject = make("linear:order=F,pitch=32", 2);
    model_check(&subject);
}
END_TEST

START_TEST(a_held_map_gives_no_cell_before_its_fence)
{
    ashlar_fence *gate = NULL;
    ashlar_fence *mapped = NULL;
    uint32_t value = 0;
    OK(ashlar_fence_create(context, &gate));
    OK(ashlar_map(subject.array, ASHLAR_READ,
                  ASHLAR_PARAMS(ashlar_async, .wait = &gate, .wait_count = 1, .fence = &mapped)));
    REFUSED(ashlar_mapped_get(subject.array, corner, &value), ASHLAR_ERROR_STATE, "not ready");
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    OK(ashlar_fence_wait(&mapped, 1, NULL));
    OK(ashlar_mapped_get(subject.array, corner, &value));
    ck_assert_mem_eq(&value, subject.first, sizeof value);
}
END_TEST

START_TEST(an_unmap_that_overtakes_its_map_still_ends_it)
{
    ashlar_fence *gate = NULL;
    OK(ashlar_fence_create(context, &gate));
    OK(ashlar_map(subject.array, ASHLAR_READ,
                  ASHLAR_PARAMS(ashlar_async, .wait = &gate, .wait_count = 1)));
    OK(ashlar_unmap(subject.array, NULL));
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    model_upload(&subject, 2);
    OK(ashlar_map(subject.array, ASHLAR_READ, NULL));
    uint32_t value = 0;
    OK(ashlar_mapped_get(subject.array, corner, &value));
    ck_assert_mem_eq(&value, subject.first, sizeof value);
}
END_TEST

START_TEST(a_cancelled_unmap_still_ends_the_mapping)
{
    ashlar_fence *gate = NULL;
    OK(ashlar_fence_create(context, &gate));
    OK(ashlar_map(subject.array, ASHLAR_UPDATE, NULL));
    OK(ashlar_unmap(subject.array, ASHLAR_PARAMS(ashlar_async, .wait = &gate, .wait_count = 1)));
    ashlar_fence_release(gate);
    REFUSED(ashlar_finish(context, NULL), ASHLAR_ERROR_CANCELLED, "");
    model_upload(&subject, 2);
    model_check(&subject);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("mapping");
    TCase *tests = test_case(suite, "mapping");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_pointer_and_pitches_reach_the_cells_of_a_view);
    tcase_add_test(tests, storage_with_no_pitches_or_in_pieces_gives_no_pointer);
    tcase_add_test(tests, calls_in_the_wrong_state_are_refused);
    tcase_add_test(tests, a_refused_map_leaves_the_array_unmapped);
    tcase_add_test(tests, mapping_an_array_leaves_its_neighbour_in_the_slab_free);
    tcase_add_test(tests, the_memory_of_an_array_released_while_mapped_is_usable_again);
    tcase_add_test(tests, a_held_map_gives_no_cell_before_its_fence);
    tcase_add_test(tests, an_unmap_that_overtakes_its_map_still_ends_it);
    tcase_add_test(tests, a_cancelled_unmap_still_ends_the_mapping);

    return suite;
}
