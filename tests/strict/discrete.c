/* The strict layer acts as a discrete GPU, and fails as planned. */
#include "tests/strict/rig.h"

#include <stdatomic.h>
#include <time.h>

static void set_up(void)
{
    rig_up(STRICT_DISCRETE);
}

START_TEST(the_device_is_a_small_gpu)
{
    cl_device_id gpu;
    cl_bool unified;
    cl_uint alignment_bits;
    size_t argument_bytes;
    CL(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_GPU, 1, &gpu, NULL));
    ck_assert_int_eq(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &gpu, NULL), CL_DEVICE_NOT_FOUND);
    CL(clGetDeviceInfo(gpu, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL));
    CL(clGetDeviceInfo(gpu, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof(cl_uint), &alignment_bits, NULL));
    CL(clGetDeviceInfo(gpu, CL_DEVICE_MAX_PARAMETER_SIZE, sizeof(size_t), &argument_bytes, NULL));
    ck_assert(!unified);
    ck_assert_uint_eq(alignment_bits, 32768);
    ck_assert_uint_eq(argument_bytes, 1024);
}
END_TEST

START_TEST(a_host_pointer_is_current_only_while_mapped)
{
    static _Alignas(4096) int host = 1;
    cl_mem buffer = clCreateBuffer(rig.context, CL_MEM_USE_HOST_PTR, sizeof host, &host, NULL);
    host = 100;
    rig_set_arguments(buffer, buffer);
    CL(rig_launch(rig.queue, 1, 1));
    CL(clFinish(rig.queue));
    ck_assert_int_eq(host, 100);
    ck_assert_ptr_eq(rig_map(buffer, CL_MAP_READ | CL_MAP_WRITE), &host);
    ck_assert_int_eq(host++, 2);
    rig_unmap(buffer, &host);
    ck_assert_int_eq(rig_read(rig.queue, buffer), 3);
    CL(clReleaseMemObject(buffer));
}
END_TEST

START_TEST(a_write_through_a_read_mapping_is_lost)
{
    CL(rig_fill(rig.queue, rig.buffer, 7, NULL, NULL));
    int *pointer = rig_map(rig.buffer, CL_MAP_READ);
    ck_assert_int_eq((*pointer)++, 7);
    rig_unmap(rig.buffer, pointer);
    ck_assert_int_eq(rig_read(rig.queue, rig.buffer), 7);
}
END_TEST

static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
}

START_TEST(nothing_starts_until_flushed)
{
    cl_event filled;
    CL(rig_fill(rig.queue, rig.buffer, 1, NULL, &filled));
    nap();
    ck_assert_int_gt(rig_status(filled), CL_RUNNING);
    CL(clFlush(rig.queue));
    while (rig_status(filled) != CL_COMPLETE)
        nap();
    CL(clReleaseEvent(filled));
}
END_TEST

START_TEST(memory_runs_out_at_first_use)
{
    strict_leave_memory(RIG_BYTES);
    cl_mem first = clCreateBuffer(rig.context, 0, 4, NULL, NULL);
    CL(rig_fill(rig.queue, first, 1, NULL, NULL));
    ck_assert_int_eq(rig_fill(rig.queue, rig.buffer, 2, NULL, NULL),
                     CL_MEM_OBJECT_ALLOCATION_FAILURE);
    CL(clReleaseMemObject(first));
    CL(rig_fill(rig.queue, rig.buffer, 2, NULL, NULL));
}
END_TEST

START_TEST(only_the_nth_call_fails)
{
    strict_fail(STRICT_CALL, 2);
    CL(rig_fill(rig.queue, rig.buffer, 1, NULL, NULL));
    ck_assert_ptr_null(strict_failed_call());
    ck_assert_int_eq(rig_fill(rig.queue, rig.buffer, 2, NULL, NULL), CL_OUT_OF_HOST_MEMORY);
    ck_assert_str_eq(strict_failed_call(), "clEnqueueFillBuffer");
    ck_assert_int_eq(rig_read(rig.queue, rig.buffer), 1);
}
END_TEST

static void keep_status(cl_event event, cl_int status, void *kept)
{
    (void)event;
    atomic_store((atomic_int *)kept, status);
}

START_TEST(a_failed_command_fails_its_waiters_but_not_clfinish)
{
    cl_event failed, waiter;
    atomic_int status = CL_QUEUED;
    strict_fail(STRICT_COMMAND, 2);
    CL(rig_fill(rig.queue, rig.buffer, 1, NULL, NULL));
    CL(rig_fill(rig.queue, rig.buffer, 2, NULL, &failed));
    CL(rig_fill(rig.queue, rig.buffer, 3, failed, &waiter));
    CL(clSetEventCallback(waiter, CL_COMPLETE, keep_status, &status));
    CL(clFinish(rig.queue));
    ck_assert_int_lt(rig_status(failed), 0);
    ck_assert_int_eq(clWaitForEvents(1, &waiter), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    while (status == CL_QUEUED)
        nap();
    ck_assert_int_lt(status, 0);
    ck_assert_int_eq(rig_read(rig.queue, rig.buffer), 1);
    CL(clReleaseEvent(failed));
    CL(clReleaseEvent(waiter));
}
END_TEST

START_TEST(a_lost_device_fails_every_command)
{
    strict_fail(STRICT_DEVICE, 1);
    CL(rig_fill(rig.queue, rig.buffer, 1, NULL, NULL));
    CL(clFinish(rig.queue));
    ck_assert_ptr_null(rig_map(rig.buffer, CL_MAP_READ));
    strict_fail(STRICT_DEVICE, 0);
    CL(rig_fill(rig.queue, rig.buffer, 2, NULL, NULL));
    ck_assert_int_eq(rig_read(rig.queue, rig.buffer), 2);
}
END_TEST

START_TEST(unified_memory_may_still_copy_a_host_pointer)
{
    rig_up(STRICT_MOBILE);
    static _Alignas(4096) int host = 1;
    cl_bool unified = CL_FALSE;
    CL(clGetDeviceInfo(rig.device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL));
    ck_assert(unified);
    cl_mem buffer = clCreateBuffer(rig.context, CL_MEM_USE_HOST_PTR, sizeof host, &host, NULL);
    CL(rig_fill(rig.queue, buffer, 2, NULL, NULL));
    ck_assert_int_eq(rig_read(rig.queue, buffer), 2);
    ck_assert_int_eq(host, 1);
    CL(clReleaseMemObject(buffer));
    rig_down();
}
END_TEST

Suite *test_suite(void)
{
    strict_skip_without_layers();
    Suite *suite = suite_create("strict discrete");
    TCase *tests = test_case(suite, "discrete");
    tcase_add_checked_fixture(tests, set_up, rig_down);
    tcase_add_test(tests, the_device_is_a_small_gpu);
    tcase_add_test(tests, a_host_pointer_is_current_only_while_mapped);
    tcase_add_test(tests, a_write_through_a_read_mapping_is_lost);
    tcase_add_test(tests, nothing_starts_until_flushed);
    tcase_add_test(tests, memory_runs_out_at_first_use);
    tcase_add_test(tests, only_the_nth_call_fails);
    tcase_add_test(tests, a_failed_command_fails_its_waiters_but_not_clfinish);
    tcase_add_test(tests, a_lost_device_fails_every_command);
    tcase_add_test(test_case(suite, "mobile"), unified_memory_may_still_copy_a_host_pointer);
    return suite;
}
