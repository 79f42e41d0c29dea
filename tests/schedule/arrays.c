/* Queues, fences, lists and threads with real commands. */
#include "lib/device/context.h"
#include "tests/support/support.h"

#include <CL/cl.h>
#include <pthread.h>
#include <time.h>

#define ASYNC(...) ASHLAR_PARAMS(ashlar_async, __VA_ARGS__)
#define CELLS 1000

/* One program serves every test. Churning only takes time: it never gives 0. */
static const char source[] = "kernel void add(a_PARAM, uint amount, uint rounds)\n"
                             "{\n"
                             "    a_FOREACH(x) {\n"
                             "        uint churn = x + 1;\n"
                             "        for (uint i = 0; i < rounds; i++)\n"
                             "            churn = (churn ^ churn >> 15) * 2654435761u;\n"
                             "        a_SET(x, a_GET(x) + amount + (churn == 0));\n"
                             "    }\n"
                             "}\n";

static ashlar_context *context;
static ashlar_kernel *kernel;
static ashlar_queue *queues[2];

static void set_up(void)
{
    context = test_context(NULL);
    OK(ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source),
                            &kernel));
    OK(ashlar_queue_create(context, NULL, &queues[0]));
    OK(ashlar_queue_create(context, ASHLAR_PARAMS(ashlar_queue_params, .timing = true),
                           &queues[1]));
}

static void tear_down(void)
{
    ashlar_context_release(context);
}

static ashlar_array *filled(uint32_t value, const ashlar_async *async)
{
    ashlar_array *array = test_array(context, "u32", (ashlar_shape){1, {CELLS}}, NULL);
    OK(ashlar_fill(array, &value, async));
    return array;
}

static void add(ashlar_array *array, uint32_t amount, uint32_t rounds, const ashlar_async *async)
{
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("a", array), ASHLAR_VALUE_ARG("amount", "u32", &amount),
                         ASHLAR_VALUE_ARG("rounds", "u32", &rounds)};
    OK(ashlar_launch(kernel, ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = 3),
                     async));
}

static void check_cells(const uint32_t *cells, uint32_t value)
{
    for (int i = 0; i < CELLS; i++)
        if (cells[i] != value)
            ck_abort_msg("cell %d is %u, not %u", i, cells[i], value);
}

static void check_array(ashlar_array *array, uint32_t value)
{
    uint32_t cells[CELLS];
    OK(ashlar_download(array, cells, NULL, NULL));
    check_cells(cells, value);
}

/* inducer/pyopencl 447 */
START_TEST(a_held_copy_keeps_its_source_from_being_reused)
{
    ashlar_array *from = filled(1, NULL);
    ashlar_array *to = filled(2, NULL);
    ashlar_fence *gate = NULL;
    OK(ashlar_fence_create(context, &gate));
    OK(ashlar_copy(to, from, ASYNC(.queue = queues[0], .wait = &gate, .wait_count = 1)));
    ashlar_array_release(from);
    filled(3, ASYNC(.queue = queues[1]));
    OK(ashlar_finish(context, queues[1]));
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    check_array(to, 1);
}
END_TEST

/* CHIP-SPV/chipStar 1538; it bites under the strict layer's discrete mode. */
START_TEST(a_fill_on_one_queue_is_read_on_another_with_no_flush)
{
    uint32_t cells[CELLS];
    ashlar_array *array = filled(5, ASYNC(.queue = queues[0]));
    OK(ashlar_download(array, cells, NULL, ASYNC(.queue = queues[1])));
    OK(ashlar_finish(context, queues[1]));
    check_cells(cells, 5);
}
END_TEST

START_TEST(launches_that_alternate_queues_need_no_waits)
{
    ashlar_array *array = filled(0, NULL);
    for (uint32_t i = 1; i <= 40; i++)
        add(array, i, 0, ASYNC(.queue = queues[i % 2]));
    check_array(array, 820);
}
END_TEST

START_TEST(grouped_launches_keep_their_order_with_fences_queues_and_reuse)
{
    context->devices->quirks.shares_markers = true;
    ashlar_array *array = filled(0, NULL);
    ashlar_array *copy = filled(0, NULL);
    uint32_t sum = 0;
    for (uint32_t round = 0; round < 8; round++) {
        ashlar_array *scratch = filled(0, NULL);
        for (uint32_t i = 0; i < 20 + 21 * round; i++, sum++)
            add(array, 1, 0, ASYNC(.queue = queues[0]));
        add(scratch, 1, 0, ASYNC(.queue = queues[0]));
        ashlar_fence *fence = NULL;
        if (round % 4 == 0) {
            OK(ashlar_join(context, ASYNC(.queue = queues[0], .fence = &fence)));
            OK(ashlar_fence_wait(&fence, 1, ASHLAR_PARAMS(ashlar_wait_params, .sleep = true)));
        }
        if (round % 4 == 1)
            OK(ashlar_finish(context, queues[0]));
        if (round % 4 == 2) {
            ashlar_array_release(scratch);
            check_array(filled(9, NULL), 9);
        }
        OK(ashlar_copy(copy, array, ASYNC(.queue = queues[1])));
        check_array(copy, sum);
    }
    for (int i = 0; i < 20; i++) /* for the context's release to find */
        add(array, 1, 0, ASYNC(.queue = queues[0]));
}
END_TEST

static void *add_own_number(void *user)
{
    uint32_t number = *(const uint32_t *)user;
    ashlar_array *array = filled(0, NULL);
    const ashlar_async *ways[] = {NULL, ASYNC(), ASYNC(.queue = queues[number % 2])};
    for (int i = 0; i < 15; i++)
        add(array, number, 0, ways[i % 3]);
    check_array(array, 15 * number);
    ashlar_array_release(array);
    return NULL;
}

/* clMathLibraries/clFFT 146 */
START_TEST(eight_threads_launch_one_kernel_without_mixing_arguments)
{
    pthread_t threads[8];
    uint32_t numbers[8] = {2, 3, 5, 7, 11, 13, 17, 19};
    for (size_t i = 0; i < COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, add_own_number, &numbers[i]), 0);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
}
END_TEST

START_TEST(a_list_reads_host_memory_at_each_run_and_names_its_results)
{
    uint32_t in[CELLS];
    uint32_t out[CELLS];
    ashlar_list *list = NULL;
    ashlar_array *array = filled(0, NULL);
    OK(ashlar_list_create(context, &list));
    OK(ashlar_upload(array, in, NULL, ASYNC(.list = list, .queue = queues[0])));
    add(array, 100, 0, ASYNC(.list = list, .name = "sum"));
    OK(ashlar_download(array, out, NULL, ASYNC(.list = list, .queue = queues[1])));
    ashlar_array_release(array);
    for (uint32_t run = 1; run <= 3; run++) {
        for (int i = 0; i < CELLS; i++)
            in[i] = run;
        OK(ashlar_list_run(list, NULL));
        check_cells(out, 100 + run);
    }
    OK(ashlar_list_get_result(list, "sum", &array));
    ashlar_list_release(list);
    check_array(array, 103);
}
END_TEST

START_TEST(the_callers_own_command_follows_a_fence_and_leads_one)
{
    ashlar_array *array = filled(1, NULL);
    ashlar_fence *fence = NULL;
    cl_command_queue theirs = NULL;
    cl_mem buffer = NULL;
    cl_event events[2];
    uint32_t cells[CELLS];
    OK(ashlar_array_get_cl(array, 0, 0, &buffer));
    OK(ashlar_queue_get_cl(context, queues[1], 0, &theirs));
    add(array, 1, 10, ASYNC(.queue = queues[0], .fence = &fence));
    OK(ashlar_fence_to_cl(fence, 0, &events[0]));
    ck_assert_int_eq(clEnqueueReadBuffer(theirs, buffer, CL_FALSE, 0, sizeof cells, cells, 1,
                                         &events[0], &events[1]),
                     CL_SUCCESS);
    OK(ashlar_fence_from_cl(context, events[1], &fence));
    add(array, 1, 0, ASYNC(.wait = &fence, .wait_count = 1));
    check_array(array, 3);
    check_cells(cells, 2);
    clReleaseEvent(events[0]);
    clReleaseEvent(events[1]);
}
END_TEST

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* openmm/openmm 1541. Both bounds are on shares of the wait, so load cannot break them. */
START_TEST(a_sleeping_wait_leaves_the_processor_free_and_the_fence_tells_the_time)
{
    ashlar_array *array = filled(0, NULL);
    double kernel_s = 0;
    double wall_s = 0;
    double busy_s = 0;
    for (uint32_t rounds = 1000; kernel_s < 0.25; rounds *= 4) {
        ashlar_fence *fence = NULL;
        ck_assert_uint_lt(rounds, UINT32_MAX / 4);
        wall_s = -seconds_on(CLOCK_MONOTONIC);
        add(array, 0, rounds, ASYNC(.queue = queues[1], .fence = &fence));
        busy_s = -seconds_on(CLOCK_THREAD_CPUTIME_ID);
        OK(ashlar_fence_wait(&fence, 1, ASHLAR_PARAMS(ashlar_wait_params, .sleep = true)));
        busy_s += seconds_on(CLOCK_THREAD_CPUTIME_ID);
        wall_s += seconds_on(CLOCK_MONOTONIC);
        OK(ashlar_fence_get_time(fence, &kernel_s));
    }
    ck_assert_double_lt(kernel_s, 1.05 * wall_s);
    ck_assert_double_lt(busy_s, 0.1 * wall_s);
    check_array(array, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("arrays");
    TCase *tests = test_case(suite, "arrays");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_held_copy_keeps_its_source_from_being_reused);
    tcase_add_test(tests, a_fill_on_one_queue_is_read_on_another_with_no_flush);
    tcase_add_test(tests, launches_that_alternate_queues_need_no_waits);
    tcase_add_test(tests, grouped_launches_keep_their_order_with_fences_queues_and_reuse);
    tcase_add_test(tests, eight_threads_launch_one_kernel_without_mixing_arguments);
    tcase_add_test(tests, a_list_reads_host_memory_at_each_run_and_names_its_results);
    tcase_add_test(tests, the_callers_own_command_follows_a_fence_and_leads_one);
    TCase *large = test_case(suite, "large");
    tcase_add_checked_fixture(large, set_up, tear_down);
    tcase_add_test(large, a_sleeping_wait_leaves_the_processor_free_and_the_fence_tells_the_time);
    return suite;
}
