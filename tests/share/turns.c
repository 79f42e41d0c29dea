/* Handing an array over and taking it back, on any device. */
#include "tests/share/cuda.h"

#define CELLS 100
#define ON(...) ASHLAR_PARAMS(ashlar_async, __VA_ARGS__)

static ashlar_context *context;
static ashlar_array *array;
static ashlar_fence *gate, *fence;

static void set_up(void)
{
    context = test_context(NULL);
    array = test_array(context, "u32", (ashlar_shape){1, {CELLS}}, "linear");
    OK(ashlar_fill(array, &(uint32_t){1}, NULL));
    OK(ashlar_fence_create(context, &gate));
}

static void tear_down(void)
{
    ashlar_context_release(context);
}

static uint32_t last_cell(void)
{
    uint32_t cells[CELLS] = {0};
    OK(ashlar_download(array, cells, NULL, NULL));
    return cells[CELLS - 1];
}

static bool has_ended(ashlar_fence *which)
{
    bool done = false;
    OK(ashlar_fence_poll(which, &done));
    return done;
}

START_TEST(an_array_that_is_handed_over_refuses_every_command)
{
    ashlar_array *view = NULL;
    ashlar_kernel *kernel = NULL;
    uint32_t cells[CELLS];
    const char *source = "kernel void k(a_PARAM) { a_FOREACH(x) a_SET(x, 0); }";
    OK(ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, source), &kernel));
    OK(ashlar_array_view(array, ASHLAR_PARAMS(ashlar_view_params, .step = {2}), &view));
    const ashlar_arg arg = ASHLAR_ARRAY_ARG("a", view);
    OK(ashlar_hand_over(array, (ashlar_access)_i, NULL));
    REFUSED(ashlar_launch(kernel, ASHLAR_PARAMS(ashlar_launch_params, &arg, 1), NULL),
            ASHLAR_ERROR_STATE, "handed over; take it back");
    REFUSED(ashlar_download(array, cells, NULL, NULL), ASHLAR_ERROR_STATE, "handed over");
    REFUSED(ashlar_hand_over(view, ASHLAR_READ, NULL), ASHLAR_ERROR_STATE, "already handed over");
    REFUSED(ashlar_map(array, ASHLAR_READ, NULL), ASHLAR_ERROR_STATE, "already handed over");
    REFUSED(ashlar_unmap(array, NULL), ASHLAR_ERROR_STATE, "not mapped, but handed over");
    REFUSED(ashlar_mapped_get(array, &(int64_t){0}, cells), ASHLAR_ERROR_STATE, "not mapped");
    OK(ashlar_take_back(view, NULL));
    REFUSED(ashlar_take_back(array, NULL), ASHLAR_ERROR_STATE, "not handed over");
    OK(ashlar_map(array, ASHLAR_READ, NULL));
    REFUSED(ashlar_take_back(array, NULL), ASHLAR_ERROR_STATE, "not handed over, but mapped");
    REFUSED(ashlar_fill(array, NULL, NULL), ASHLAR_ERROR_STATE, "mapped; unmap it");
    OK(ashlar_unmap(array, NULL));
    ck_assert_uint_eq(last_cell(), 1);
}
END_TEST

START_TEST(a_hand_over_ends_after_earlier_readers_on_other_queues)
{
    ashlar_queue *other = NULL;
    uint32_t cells[CELLS] = {0};
    OK(ashlar_queue_create(context, NULL, &other));
    OK(ashlar_download(array, cells, NULL, ON(other, &gate, 1)));
    OK(ashlar_hand_over(array, ASHLAR_UPDATE, ON(.fence = &fence)));
    ck_assert(!has_ended(fence));
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    OK(ashlar_fence_wait(&fence, 1, NULL));
    ck_assert_uint_eq(cells[CELLS - 1], 1);
}
END_TEST

START_TEST(later_commands_wait_for_the_fence_of_a_take_back)
{
    ashlar_queue *other = NULL;
    OK(ashlar_queue_create(context, NULL, &other));
    OK(ashlar_hand_over(array, (ashlar_access)_i, NULL));
    OK(ashlar_take_back(array, ON(other, &gate, 1)));
    OK(ashlar_fill(array, &(uint32_t){2}, ON(.fence = &fence)));
    ck_assert(!has_ended(fence));
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    ck_assert_uint_eq(last_cell(), 2);
}
END_TEST

START_TEST(a_hand_over_fails_with_the_command_that_was_to_write_the_cells)
{
    OK(ashlar_fill(array, &(uint32_t){2}, ON(NULL, &gate, 1)));
    OK(ashlar_fence_signal(gate, ASHLAR_ERROR_FILE));
    REFUSED(ashlar_hand_over(array, ASHLAR_READ, NULL), ASHLAR_ERROR_FILE, "");
    ck_assert_uint_eq(last_cell(), 1);
}
END_TEST

START_TEST(a_list_cannot_hand_over)
{
    ashlar_list *list = NULL;
    OK(ashlar_list_create(context, &list));
    OK(ashlar_fill(array, NULL, ON(.list = list)));
    REFUSED(ashlar_hand_over(array, ASHLAR_READ, ON(.list = list)), ASHLAR_ERROR_ARGUMENT, "list");
    OK(ashlar_hand_over(array, ASHLAR_READ, NULL));
    REFUSED(ashlar_list_run(list, NULL), ASHLAR_ERROR_STATE, "handed over");
}
END_TEST

START_TEST(only_the_exportable_pool_exports)
{
    ashlar_external_memory memory = {sizeof memory};
    REFUSED(ashlar_array_export(array, 0, 0, &memory), ASHLAR_ERROR_UNSUPPORTED,
            "not in an exportable pool");
}
END_TEST

START_TEST(a_device_that_cannot_share_memory_says_what_it_lacks)
{
    ashlar_array_params params = {sizeof params, ashlar_type_named("u8"), {1, {CELLS}}};
    ashlar_array *made = NULL;
    REFUSED(ashlar_array_import(context, ASHLAR_PARAMS(ashlar_external_memory, 0, CELLS), &params,
                                &made),
            ASHLAR_ERROR_UNSUPPORTED, "lacks cl_khr_");
    OK(ashlar_pool_named(context, "exportable", &params.pool));
    REFUSED(ashlar_array_create(context, &params, &made), ASHLAR_ERROR_UNSUPPORTED,
            "lacks cl_khr_");
    ck_assert_ptr_nonnull(strstr(ashlar_error_message(), "needs an NVIDIA GPU"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("turns");
    TCase *tests = test_case(suite, "turns");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, an_array_that_is_handed_over_refuses_every_command, 0, 3);
    tcase_add_test(tests, a_hand_over_ends_after_earlier_readers_on_other_queues);
    tcase_add_loop_test(tests, later_commands_wait_for_the_fence_of_a_take_back, 0, 3);
    tcase_add_test(tests, a_hand_over_fails_with_the_command_that_was_to_write_the_cells);
    tcase_add_test(tests, a_list_cannot_hand_over);
    tcase_add_test(tests, only_the_exportable_pool_exports);
    if (!cuda_is_there())
        tcase_add_test(tests, a_device_that_cannot_share_memory_says_what_it_lacks);
    return suite;
}
