/* Allocations whose memory is held behind a signal that only the allocating thread will give. */
#include "tests/support/support.h"

#include <CL/cl.h>

enum { BYTES = 1 << 20 };

static ashlar_context *context;
static ashlar_pool *pool;
static ashlar_block *held;

static ashlar_status allocate(ashlar_block **block)
{
    return ashlar_pool_allocate(pool, ASHLAR_PARAMS(ashlar_block_params, .bytes = BYTES), block);
}

static void set_up(void)
{
    context = test_context(ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = BYTES * 3 / 2));
    OK(ashlar_pool_named(context, "device", &pool));
    OK(allocate(&held));
}

static void free_behind(cl_event event)
{
    cl_command_queue queue = NULL;
    OK(ashlar_queue_get_cl(context, NULL, 0, &queue));
    ck_assert_int_eq(clEnqueueFillBuffer(queue, ashlar_block_get_cl(held), &(char){1}, 1, 0, BYTES,
                                         1, &event, NULL),
                     CL_SUCCESS);
    OK(ashlar_pool_free(pool, held));
}

static void tear_down(void)
{
    OK(allocate(&held));
    OK(ashlar_pool_free(pool, held));
    ashlar_context_release(context);
}

/* Oclgrind runs a queue's commands within clFlush, which would wait for the event. */
static bool skips(void)
{
    bool runs_at_once = !test_compiler_tells_lines(context);
    if (runs_at_once) {
        test_skip("this driver cannot leave a command waiting");
        OK(ashlar_pool_free(pool, held));
    }
    return runs_at_once;
}

START_TEST(a_block_behind_an_unsignalled_fence_gives_an_error_until_the_signal)
{
    if (skips())
        return;
    ashlar_fence *fence = NULL;
    cl_event event = NULL;
    OK(ashlar_fence_create(context, &fence));
    OK(ashlar_fence_to_cl(fence, 0, &event));
    free_behind(event);
    REFUSED(allocate(&held), ASHLAR_ERROR_MEMORY, "1048576 pending");
    OK(ashlar_fence_signal(fence, ASHLAR_OK));
    clReleaseEvent(event);
}
END_TEST

START_TEST(so_does_a_block_behind_the_users_own_event)
{
    if (skips())
        return;
    ashlar_device_info info = {sizeof info};
    OK(ashlar_device_describe(context, 0, &info));
    cl_event event = clCreateUserEvent(info.cl_context, NULL);
    free_behind(event);
    REFUSED(allocate(&held), ASHLAR_ERROR_MEMORY, "1048576 pending");
    ck_assert_int_eq(clSetUserEventStatus(event, CL_COMPLETE), CL_SUCCESS);
    clReleaseEvent(event);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("signals");
    TCase *tests = test_case(suite, "signals");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_block_behind_an_unsignalled_fence_gives_an_error_until_the_signal);
    tests = test_case(suite, "large");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, so_does_a_block_behind_the_users_own_event);
    return suite;
}
