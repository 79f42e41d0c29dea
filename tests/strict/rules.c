/* Each of the strict layer's checks fires, and the lawful form of the same thing passes. */
#include "tests/strict/rig.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#define ALIGNMENT 4096

static void set_up(void)
{
    rig_up((strict_device){.max_alloc_bytes = RIG_BYTES,
                           .alignment_bytes = ALIGNMENT,
                           .local_bytes = 1024,
                           .group_items = 64,
                           .address_bits = 32});
}

START_TEST(buffers_keep_to_the_limits)
{
    ck_assert(!clCreateBuffer(rig.context, 0, RIG_BYTES + 1, NULL, NULL));
    REPORTED("passes the allocation limit");
    ck_assert(!rig_sub_buffer(rig.buffer, ALIGNMENT / 8, 4));
    REPORTED("not aligned to 4096 bytes");
    cl_mem child = rig_sub_buffer(rig.buffer, ALIGNMENT, ALIGNMENT);
    REPORTED("");
    ck_assert(!rig_sub_buffer(child, 0, 4));
    REPORTED("of a sub-buffer");
    CL(clReleaseMemObject(child));
}
END_TEST

START_TEST(nothing_has_size_zero)
{
    int host;
    ck_assert(!clCreateBuffer(rig.context, 0, 0, NULL, NULL));
    REPORTED("clCreateBuffer of size zero");
    clEnqueueMapBuffer(rig.queue, rig.buffer, CL_TRUE, CL_MAP_READ, 0, 0, 0, NULL, NULL, NULL);
    REPORTED("clEnqueueMapBuffer of size zero");
    clEnqueueReadBuffer(rig.queue, rig.buffer, CL_TRUE, 0, 0, &host, 0, NULL, NULL);
    REPORTED("clEnqueueReadBuffer of size zero");
    rig_set_arguments(rig.buffer, rig.buffer);
    rig_launch(rig.queue, 0, 1);
    REPORTED("clEnqueueNDRangeKernel of size zero");
}
END_TEST

START_TEST(two_queues_need_an_order_unless_both_read)
{
    cl_event filled, refilled;
    CL(rig_fill(rig.queue, rig.buffer, 1, NULL, NULL));
    rig_read(rig.other_queue, rig.buffer);
    REPORTED("clEnqueueReadBuffer and an earlier clEnqueueFillBuffer");

    CL(rig_fill(rig.queue, rig.buffer, 2, NULL, &filled));
    CL(clFlush(rig.queue));
    CL(rig_fill(rig.other_queue, rig.buffer, 3, filled, &refilled));
    CL(clWaitForEvents(1, &refilled));
    int host;
    CL(clEnqueueReadBuffer(rig.queue, rig.buffer, CL_FALSE, 0, sizeof host, &host, 0, NULL, NULL));
    ck_assert_int_eq(rig_read(rig.other_queue, rig.buffer), 3);
    REPORTED("");

    CL(rig_fill(rig.other_queue, rig.buffer, 4, NULL, NULL));
    REPORTED("clEnqueueFillBuffer and an earlier clEnqueueReadBuffer");
    CL(clFinish(rig.queue));
    CL(clReleaseEvent(filled));
    CL(clReleaseEvent(refilled));
}
END_TEST

START_TEST(a_kernel_writes_what_is_not_const)
{
    cl_mem from = rig_sub_buffer(rig.buffer, 0, 4), to = rig_sub_buffer(rig.buffer, ALIGNMENT, 4);
    rig_set_arguments(to, from);
    CL(rig_launch(rig.queue, 1, 1));
    rig_read(rig.other_queue, from);
    REPORTED("");
    rig_read(rig.other_queue, to);
    REPORTED("an earlier clEnqueueNDRangeKernel");

    rig_set_arguments(rig.buffer, from);
    rig_launch(rig.queue, 1, 1);
    REPORTED("two buffers that overlap");
    CL(clReleaseMemObject(from));
    CL(clReleaseMemObject(to));
}
END_TEST

START_TEST(recycled_memory_is_still_in_use)
{
    cl_mem old = rig_sub_buffer(rig.buffer, 0, 2 * ALIGNMENT);
    CL(rig_fill(rig.queue, old, 1, NULL, NULL));
    CL(clReleaseMemObject(old));
    cl_mem recycled = rig_sub_buffer(rig.buffer, ALIGNMENT, 4);
    CL(rig_fill(rig.other_queue, recycled, 2, NULL, NULL));
    REPORTED("on two queues in no order");
    CL(clReleaseMemObject(recycled));
}
END_TEST

START_TEST(polling_does_not_synchronise)
{
    cl_event filled;
    CL(rig_fill(rig.queue, rig.buffer, 1, NULL, &filled));
    CL(clFlush(rig.queue));
    while (rig_status(filled) != CL_COMPLETE)
        sched_yield();
    rig_read(rig.other_queue, rig.buffer);
    REPORTED("polled but never waited for");
    CL(clReleaseEvent(filled));
}
END_TEST

START_TEST(a_mapping_keeps_commands_off_all_but_siblings)
{
    cl_mem child = rig_sub_buffer(rig.buffer, 0, 4);
    cl_mem sibling = rig_sub_buffer(rig.buffer, ALIGNMENT, 4);
    int *pointer = rig_map(child, CL_MAP_WRITE), host;
    CL(rig_fill(rig.queue, sibling, 1, NULL, NULL));
    clEnqueueReadBuffer(rig.queue, rig.buffer, CL_TRUE, 64, sizeof host, &host, 0, NULL, NULL);
    REPORTED("mapped for writing");
    ck_assert(!rig_map(rig.buffer, CL_MAP_READ));
    REPORTED("overlaps a mapping");
    rig_unmap(child, pointer);
    clEnqueueUnmapMemObject(rig.queue, child, pointer, 0, NULL, NULL);
    REPORTED("not mapped");

    pointer = rig_map(rig.buffer, CL_MAP_READ);
    rig_read(rig.queue, child);
    rig_fill(rig.queue, child, 1, NULL, NULL);
    REPORTED("mapped for reading");
    rig_unmap(rig.buffer, pointer);
    CL(clReleaseMemObject(child));
    CL(clReleaseMemObject(sibling));
}
END_TEST

START_TEST(a_buffer_is_unmapped_before_its_release)
{
    rig_up(STRICT_DISCRETE);
    cl_mem child = rig_sub_buffer(rig.buffer, 0, 4);
    rig_map(child, CL_MAP_READ);
    CL(clReleaseMemObject(child));
    REPORTED("released while it is mapped");
    rig_down();
}
END_TEST

START_TEST(a_released_object_is_not_used)
{
    cl_mem gone = rig_sub_buffer(rig.buffer, 0, 4);
    rig_set_arguments(gone, gone);
    CL(clReleaseMemObject(gone));
    rig_launch(rig.queue, 1, 1);
    REPORTED("argument 0 is a buffer that has been released");
    rig_fill(rig.queue, gone, 1, NULL, NULL);
    REPORTED("clEnqueueFillBuffer: the cl_mem is released");
    clReleaseMemObject(gone);
    REPORTED("a release: the cl_mem is released");
    clRetainMemObject(gone);
    REPORTED("a released cl_mem is retained");
}
END_TEST

START_TEST(waits_are_for_flushed_events_of_one_context)
{
    cl_event events[2];
    CL(clEnqueueMarkerWithWaitList(rig.queue, 0, NULL, &events[0]));
    rig_fill(rig.other_queue, rig.buffer, 1, events[0], NULL);
    REPORTED("not flushed");
    clEnqueueMarkerWithWaitList(rig.queue, 0, events, NULL);
    REPORTED("a wait list and its length disagree");

    cl_context stranger = clCreateContext(NULL, 1, &rig.device, NULL, NULL, NULL);
    events[1] = clCreateUserEvent(stranger, NULL);
    CL(clSetUserEventStatus(events[1], CL_COMPLETE));
    rig_fill(rig.queue, rig.buffer, 1, events[1], NULL);
    REPORTED("an event of another context");
    clWaitForEvents(2, events);
    REPORTED("events of two contexts");
    cl_mem foreign = clCreateBuffer(stranger, 0, 4, NULL, NULL);
    rig_fill(rig.queue, foreign, 1, NULL, NULL);
    REPORTED("a buffer of another context");
    CL(clReleaseMemObject(foreign));
    CL(clReleaseEvent(events[0]));
    CL(clReleaseEvent(events[1]));
    CL(clReleaseContext(stranger));
}
END_TEST

START_TEST(an_awaited_user_event_is_completed_before_any_release)
{
    cl_event signal = clCreateUserEvent(rig.context, NULL);
    CL(rig_fill(rig.queue, rig.buffer, 1, signal, NULL));
    CL(clReleaseMemObject(rig_sub_buffer(rig.buffer, 0, 4)));
    REPORTED("while commands wait for an unset user event");
    clSetUserEventStatus(signal, -1);
    REPORTED("is failed");
    CL(clSetUserEventStatus(signal, CL_COMPLETE));
    CL(clReleaseEvent(signal));
}
END_TEST

static void finish_in_callback(cl_event event, cl_int status, void *called)
{
    (void)event, (void)status;
    clFinish(rig.other_queue);
    atomic_store((atomic_bool *)called, true);
}

static void build_in_callback(cl_mem buffer, void *called)
{
    (void)buffer;
    clBuildProgram(rig.program, 0, NULL, NULL, NULL, NULL);
    atomic_store((atomic_bool *)called, true);
}

START_TEST(callbacks_neither_block_nor_build)
{
    atomic_bool finished = false, built = false;
    cl_event signal = clCreateUserEvent(rig.context, NULL);
    CL(clSetEventCallback(signal, CL_COMPLETE, finish_in_callback, &finished));
    CL(clSetUserEventStatus(signal, CL_COMPLETE));
    while (!finished)
        sched_yield();
    REPORTED("clFinish is called from a callback");
    CL(clReleaseEvent(signal));

    cl_mem buffer = clCreateBuffer(rig.context, 0, 4, NULL, NULL);
    CL(clSetMemObjectDestructorCallback(buffer, build_in_callback, &built));
    CL(clReleaseMemObject(buffer));
    while (!built)
        sched_yield();
    REPORTED("clBuildProgram is called from a callback");
}
END_TEST

static void *launch_too(void *unused)
{
    rig_set_arguments(rig.buffer, rig.buffer);
    CL(rig_launch(rig.queue, 1, 1));
    return unused;
}

START_TEST(threads_do_not_mix_their_arguments)
{
    pthread_t thread;
    rig_set_arguments(rig.buffer, rig.buffer);
    ck_assert_int_eq(pthread_create(&thread, NULL, launch_too, NULL), 0);
    pthread_join(thread, NULL);
    rig_launch(rig.queue, 1, 1);
    REPORTED("another thread has set argument 0");
    launch_too(NULL);
}
END_TEST

START_TEST(pitches_and_patterns_are_lawful)
{
    char host[256] = {0};
    const size_t zero[3] = {0}, origin[3] = {0, 1, 0}, region[3] = {4, 2, 2};
    clEnqueueReadBufferRect(rig.queue, rig.buffer, CL_TRUE, origin, zero, region, 0, 0, 0, 0, host,
                            0, NULL, NULL);
    REPORTED("whose pitch is zero");
    clEnqueueWriteBufferRect(rig.queue, rig.buffer, CL_TRUE, origin, zero, region, 8, 20, 0, 0,
                             host, 0, NULL, NULL);
    REPORTED("pitches of 8 and 20");
    CL(clEnqueueReadBufferRect(rig.queue, rig.buffer, CL_TRUE, origin, zero, region, 8, 24, 0, 0,
                               host, 0, NULL, NULL));
    clEnqueueFillBuffer(rig.queue, rig.buffer, host, 12, 0, 24, 0, NULL, NULL);
    REPORTED("a pattern of 12 bytes");
    clEnqueueFillBuffer(rig.queue, rig.buffer, host, 256, 0, 256, 0, NULL, NULL);
    REPORTED("a pattern of 256 bytes");
}
END_TEST

START_TEST(launches_keep_to_the_limits)
{
    rig_set_arguments(rig.buffer, rig.buffer);
    rig_launch(rig.queue, 10, 4);
    REPORTED("10 is no multiple of 4");
    rig_launch(rig.queue, 128, 128);
    REPORTED("a work-group of 128 items");
    rig_launch(rig.queue, (size_t)UINT32_MAX + 1, 1);
    REPORTED("32-bit size_t");
    CL(clSetKernelArg(rig.kernel, 2, 2048, NULL));
    rig_launch(rig.queue, 1, 1);
    REPORTED("bytes of local memory");
}
END_TEST

START_TEST(arguments_keep_to_the_limit)
{
    rig_up((strict_device){.argument_bytes = 16});
    rig_set_arguments(rig.buffer, rig.buffer);
    rig_launch(rig.queue, 1, 1);
    REPORTED("24 bytes of arguments, past 16");
    rig_down();
}
END_TEST

START_TEST(a_work_group_keeps_to_the_limit_of_each_dimension)
{
    rig_up(STRICT_MOBILE);
    rig_set_arguments(rig.buffer, rig.buffer);
    rig_launch(rig.queue, 128, 128);
    REPORTED("128 items along dimension 0 of a work-group, past 64");
    CL(rig_launch(rig.queue, 1, 1));
    rig_down();
}
END_TEST

static cl_int build(const char *source, const char *options)
{
    cl_program program = clCreateProgramWithSource(rig.context, 1, &source, NULL, NULL);
    cl_int code = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    CL(clReleaseProgram(program));
    return code;
}

#define INFERS "kernel void k(global int *a) { __auto_type b = 1; *a = b; }\n"

START_TEST(a_source_tests_for_clang_before_it_uses_its_extensions)
{
    build(INFERS, NULL);
    REPORTED("uses __auto_type");
    build("/* __clang__ */ int __attribute__((overloadable)) f(int a) { return a; }", NULL);
    REPORTED("uses overloadable");
    CL(build("// overloadable\n#ifdef __clang__\n" INFERS "#endif\n", NULL));
}
END_TEST

START_TEST(only_packing_lowers_an_alignment)
{
    build("typedef uint4 __attribute__((aligned(1), may_alias)) anywhere;", NULL);
    REPORTED("lowers a type's alignment");
    CL(build("typedef uint __attribute__((aligned(1))) member;\n"
             "struct __attribute__((packed)) odd { uchar a; member b; }; kernel void k(void) {}",
             NULL));
}
END_TEST

START_TEST(what_a_device_lacks_does_not_compile)
{
    rig_up((strict_device){.lacks_f64 = true, .lacks_clang = true});
    cl_device_fp_config f64 = 1;
    CL(clGetDeviceInfo(rig.device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof f64, &f64, NULL));
    ck_assert_uint_eq(f64, 0);
    ck_assert_int_eq(build("kernel void k(global double2 *a) {}", NULL), CL_BUILD_PROGRAM_FAILURE);
    ck_assert_int_eq(build("#ifdef __clang__\n#endif\n" INFERS, NULL), CL_BUILD_PROGRAM_FAILURE);
    CL(build("#if defined cl_khr_fp64 || defined __clang__\n#error\n#endif\nkernel void k(void) {}",
             NULL));
    rig_down();
}
END_TEST

START_TEST(rusticl_is_not_asked_to_inline)
{
    rig_up((strict_device){.is_rusticl = true});
    const char *source = "__attribute__((always_inline)) void f(void) {} kernel void k(void) {}";
    build(source, NULL);
    REPORTED("uses always_inline");
    CL(build(source, "-Dalways_inline="));
    rig_down();
}
END_TEST

static bool is_intels(void)
{
    cl_platform_id platform = NULL;
    char name[256] = "";
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    return strstr(name, "Intel") != NULL;
}

START_TEST(a_binary_needs_building_and_has_no_argument_names)
{
    rig_set_arguments(rig.buffer, rig.buffer);
    size_t bytes = 0;
    CL(clGetProgramInfo(rig.program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
    unsigned char *binary = test_allocate(bytes);
    CL(clGetProgramInfo(rig.program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program loaded = clCreateProgramWithBinary(rig.context, 1, &rig.device, &bytes,
                                                  (const unsigned char **)&binary, NULL, NULL);
    ck_assert(!clCreateKernel(loaded, "next", NULL));
    REPORTED("before clBuildProgram");
    CL(clBuildProgram(loaded, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    cl_kernel kernel = clCreateKernel(loaded, "next", NULL);
    ck_assert_int_eq(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, &bytes),
                     CL_KERNEL_ARG_INFO_NOT_AVAILABLE);

    cl_mem to = clCreateBuffer(rig.context, 0, 4, NULL, NULL);
    CL(clReleaseKernel(rig.kernel));
    rig.kernel = kernel;
    rig_set_arguments(to, rig.buffer);
    CL(rig_launch(rig.queue, 1, 1));
    rig_read(rig.other_queue, rig.buffer);
    REPORTED("");
    rig_read(rig.other_queue, to);
    if (is_intels())
        test_skip("the driver does not tell the layer which arguments a binary may write");
    else
        REPORTED("an earlier clEnqueueNDRangeKernel");
    CL(clReleaseMemObject(to));
    CL(clReleaseProgram(loaded));
    free(binary);
}
END_TEST

START_TEST(leaks_are_counted_by_kind)
{
    strict_check_leaks();
    REPORTED("1 contexts, 2 queues, 1 buffers, 0 programs");
}
END_TEST

START_TEST(a_leak_at_exit_ends_the_process)
{
    ck_assert(strict_start((strict_device){0}));
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, NULL));
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    ck_assert(clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL));
    exit(EXIT_SUCCESS);
}
END_TEST

Suite *test_suite(void)
{
    strict_skip_without_layers();
    Suite *suite = suite_create("strict rules");
    TCase *tests = test_case(suite, "rules");
    tcase_add_checked_fixture(tests, set_up, rig_down);
    tcase_add_test(tests, buffers_keep_to_the_limits);
    tcase_add_test(tests, nothing_has_size_zero);
    tcase_add_test(tests, two_queues_need_an_order_unless_both_read);
    tcase_add_test(tests, a_kernel_writes_what_is_not_const);
    tcase_add_test(tests, recycled_memory_is_still_in_use);
    tcase_add_test(tests, polling_does_not_synchronise);
    tcase_add_test(tests, a_mapping_keeps_commands_off_all_but_siblings);
    tcase_add_test(tests, a_released_object_is_not_used);
    tcase_add_test(tests, waits_are_for_flushed_events_of_one_context);
    tcase_add_test(tests, an_awaited_user_event_is_completed_before_any_release);
    tcase_add_test(tests, callbacks_neither_block_nor_build);
    tcase_add_test(tests, threads_do_not_mix_their_arguments);
    tcase_add_test(tests, pitches_and_patterns_are_lawful);
    tcase_add_test(tests, launches_keep_to_the_limits);
    tcase_add_test(tests, a_binary_needs_building_and_has_no_argument_names);
    tcase_add_test(tests, a_source_tests_for_clang_before_it_uses_its_extensions);
    tcase_add_test(tests, only_packing_lowers_an_alignment);
    tcase_add_test(tests, leaks_are_counted_by_kind);
    tests = test_case(suite, "other devices");
    tcase_add_test(tests, a_buffer_is_unmapped_before_its_release);
    tcase_add_test(tests, arguments_keep_to_the_limit);
    tcase_add_test(tests, a_work_group_keeps_to_the_limit_of_each_dimension);
    tcase_add_test(tests, what_a_device_lacks_does_not_compile);
    tcase_add_test(tests, rusticl_is_not_asked_to_inline);
    tcase_add_test_raise_signal(tests, a_leak_at_exit_ends_the_process, SIGABRT);
    return suite;
}
