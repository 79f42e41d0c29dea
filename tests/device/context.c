/* Choosing devices, wrapping the caller's objects, and the end of a context. */
#include "lib/program/speed.h"
#include "lib/schedule/callback.h"
#include "tests/support/support.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_PARTS 1024
#define CONTEXT(...) ASHLAR_PARAMS(ashlar_context_params, __VA_ARGS__)

static ashlar_device_info describe(ashlar_context *context, int device)
{
    ashlar_device_info info = {sizeof info};
    OK(ashlar_device_describe(context, device, &info));
    return info;
}

static cl_device_id default_device(void)
{
    ashlar_context *context = test_context(NULL);
    cl_device_id id = describe(context, 0).cl_device;
    ashlar_context_release(context);
    return id;
}

static int count_of(ashlar_context *context)
{
    int count = 0;
    OK(ashlar_device_count(context, &count));
    return count;
}

START_TEST(limits_are_the_drivers_own_under_the_callers_caps)
{
    ashlar_device_info info = describe(NULL, 0);
    cl_ulong max_alloc_bytes = 0;
    cl_uint alignment_bits = 0;
    clGetDeviceInfo(info.cl_device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof max_alloc_bytes,
                    &max_alloc_bytes, NULL);
    clGetDeviceInfo(info.cl_device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof alignment_bits,
                    &alignment_bits, NULL);
    ck_assert_uint_eq(info.max_alloc_bytes, max_alloc_bytes);
    ck_assert_uint_eq(info.alignment_bytes * 8, alignment_bits);

    ashlar_context *context = test_context(CONTEXT(.max_alloc_bytes = 4096, .budget_bytes = 9000));
    ashlar_device_stats stats = {sizeof stats};
    ck_assert_uint_eq(describe(context, 0).max_alloc_bytes, 4096);
    OK(ashlar_device_get_stats(context, 0, &stats));
    ck_assert_uint_eq(stats.budget_bytes, 9000);
    OK(ashlar_device_set_budget(context, 0, 0));
    OK(ashlar_device_get_stats(context, 0, &stats));
    ck_assert_uint_eq(stats.budget_bytes, describe(context, 0).memory_bytes);
    REFUSED(ashlar_device_describe(context, 1, &info), ASHLAR_ERROR_ARGUMENT, "context has 1");
    REFUSED(ashlar_device_describe(NULL, -1, &info), ASHLAR_ERROR_ARGUMENT, "no device -1");
    ashlar_context_release(context);
}
END_TEST

START_TEST(devices_are_chosen_by_index_kind_or_part_of_a_name)
{
    static const char *const kinds[] = {"other", "cpu", "GPU"};
    ashlar_device_info first = describe(NULL, 0);
    char list[256];
    snprintf(list, sizeof list, "0, %s ,%.*s", kinds[first.kind], (int)strcspn(first.name + 1, ","),
             first.name + 1);
    for (char *c = list; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    ashlar_context *context = test_context(CONTEXT(.devices = list));
    ck_assert_int_eq(count_of(context), 3);
    ck_assert_ptr_eq(describe(context, 0).cl_device, first.cl_device);
    ck_assert_int_eq(describe(context, 1).kind, first.kind);
    ck_assert_str_eq(describe(context, 2).name, first.name);
    ashlar_context_release(context);
    context = test_context(CONTEXT(.devices = "all"));
    ck_assert_int_eq(count_of(context), count_of(NULL));
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_platforms_devices_share_a_cl_context_and_a_repeat_has_its_own)
{
    /* Each version of PoCL ignores the other's name. */
    setenv("POCL_DEVICES", "pthread pthread cpu cpu", 1);
    ashlar_context *context = test_context(CONTEXT(.devices = "all,0"));
    int last = count_of(context) - 1;
    for (int i = 0; i < last; i++) {
        ashlar_device_info info = describe(context, i);
        ashlar_device_info first = describe(context, 0);
        ck_assert_int_eq(info.cl_context == first.cl_context,
                         strcmp(info.platform, first.platform) == 0);
        ck_assert_ptr_ne(info.cl_context, describe(context, last).cl_context);
    }
    ck_assert_ptr_eq(describe(context, last).cl_device, describe(context, 0).cl_device);
    ashlar_context_release(context);

    char twice[2 * sizeof describe(NULL, 0).platform + 1];
    snprintf(twice, sizeof twice, "%s,%s", describe(NULL, 0).platform, describe(NULL, 0).platform);
    context = test_context(CONTEXT(.devices = twice));
    bool several = last > 1 && strcmp(describe(NULL, 0).platform, describe(NULL, 1).platform) == 0;
    ck_assert_int_eq(describe(context, 0).cl_device != describe(context, 1).cl_device, several);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_missing_device_is_refused_with_what_was_found)
{
    ashlar_context *context = NULL;
    ashlar_device_info first = describe(NULL, 0);
    REFUSED(ashlar_context_create(CONTEXT(.devices = "abacus"), &context), ASHLAR_ERROR_NO_DEVICE,
            first.name);
    REFUSED(ashlar_context_create(CONTEXT(.devices = "99"), &context), ASHLAR_ERROR_NO_DEVICE,
            "matches \"99\"");
    REFUSED(ashlar_context_create(CONTEXT(.devices = "0,,0"), &context), ASHLAR_ERROR_ARGUMENT,
            "empty entry");
    char many[2 * (ASHLAR_MAX_DEVICES + 1)];
    for (size_t i = 0; i < sizeof many; i++)
        many[i] = "0,"[i % 2];
    many[sizeof many - 1] = '\0';
    REFUSED(ashlar_context_create(CONTEXT(.devices = many), &context), ASHLAR_ERROR_ARGUMENT,
            "at most 64");
    setenv("ASHLAR_DEVICE", "abacus", 1);
    REFUSED(ashlar_context_create(NULL, &context), ASHLAR_ERROR_NO_DEVICE, "ASHLAR_DEVICE: ");
    ck_assert_ptr_null(context);
}
END_TEST

START_TEST(with_no_driver_the_message_says_what_to_install)
{
    ashlar_context *context = NULL;
    setenv("OCL_ICD_VENDORS", "/dev/null/no.icd", 1);
    unsetenv("OCL_ICD_FILENAMES");
    REFUSED(ashlar_context_create(NULL, &context), ASHLAR_ERROR_NO_DEVICE, "pocl-opencl-icd");
}
END_TEST

START_TEST(the_callers_context_and_queue_are_used_and_outlive_ours)
{
    cl_device_id id = default_device();
    cl_context theirs = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(theirs, id, 0, NULL);
    ashlar_context *context =
        test_context(CONTEXT(.cl_context = _i ? theirs : NULL, .cl_queue = queue));
    cl_command_queue lane = NULL;
    ck_assert_ptr_eq(describe(context, 0).cl_context, theirs);
    OK(ashlar_queue_get_cl(context, NULL, 0, &lane));
    ck_assert_ptr_eq(lane, queue);
    ashlar_queue *refused = NULL;
    REFUSED(ashlar_queue_create(
                context, ASHLAR_PARAMS(ashlar_queue_params, .timing = true, .cl_queue = queue),
                &refused),
            ASHLAR_ERROR_ARGUMENT, "CL_QUEUE_PROFILING_ENABLE");
    ashlar_context_release(context);

    REFUSED(ashlar_context_create(CONTEXT(.devices = "0", .cl_queue = queue), &context),
            ASHLAR_ERROR_ARGUMENT, "not both");
    context = test_context(NULL);
    REFUSED(ashlar_queue_create(context, ASHLAR_PARAMS(ashlar_queue_params, .cl_queue = queue),
                                &refused),
            ASHLAR_ERROR_ARGUMENT, "another cl_context");
    ashlar_context_release(context);
    ck_assert_int_eq(clFinish(queue), CL_SUCCESS);
    ck_assert_int_eq(clReleaseCommandQueue(queue), CL_SUCCESS);
    ck_assert_int_eq(clReleaseContext(theirs), CL_SUCCESS);
}
END_TEST

START_TEST(a_context_of_sub_devices_runs_kernels)
{
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_device_id parts[MAX_PARTS];
    cl_uint count = 0;
    if (clCreateSubDevices(default_device(), equally, MAX_PARTS, parts, &count) || count < 2) {
        test_skip("the device cannot be divided");
        return;
    }
    cl_context theirs = clCreateContext(NULL, 2, parts, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(theirs, parts[1], 0, NULL);
    const ashlar_context_params ways[] = {
        *CONTEXT(.cl_context = theirs, .budget_bytes = 1 << 20),
        *CONTEXT(.cl_queue = queue, .budget_bytes = 1 << 20),
        *CONTEXT(.cl_context = theirs, .cl_queue = queue, .budget_bytes = 1 << 20)};
    for (size_t way = 0; way < COUNT(ways); way++) {
        ashlar_context *context = test_context(&ways[way]);
        for (int i = 0; i < context->device_count; i++) {
            double bytes_per_s = 0;
            OK(ash_device_speed(&context->devices[i], &bytes_per_s));
            ck_assert(bytes_per_s > 0);
        }
        ashlar_context_release(context);
    }
    clReleaseCommandQueue(queue);
    clReleaseContext(theirs);
    while (count > 0)
        clReleaseDevice(parts[--count]);
}
END_TEST

static char story[16];

typedef struct teller {
    ash_owned owned;
    char letter;
} teller;

static void tell(void *letter)
{
    story[strlen(story)] = *(const char *)letter;
}

static void tell_owned(ash_owned *owned)
{
    tell(&((teller *)owned)->letter);
}

static bool oldest_has_gone(ash_callback *callback)
{
    (void)callback;
    return strchr(story, '1');
}

static void tell_callback(ash_callback *callback)
{
    (void)callback;
    tell("n");
}

static ashlar_status create_first(ashlar_context *context, void **state)
{
    (void)context;
    *state = "p";
    return ASHLAR_OK;
}

static ashlar_status create_second(ashlar_context *context, void **state)
{
    ASH_TRY(ash_context_service(context, ASH_SERVICE_POOLS, create_first, tell, state));
    *state = "s";
    return ASHLAR_OK;
}

START_TEST(a_context_frees_handles_then_callbacks_then_services)
{
    ashlar_context *context = test_context(NULL);
    teller tellers[] = {{.letter = '1'}, {.letter = '2'}, {.letter = '3'}};
    for (size_t i = 0; i < COUNT(tellers); i++)
        ash_own(context, &tellers[i].owned, tell_owned);
    ash_disown(context, &tellers[1].owned);
    ash_disown(context, &tellers[1].owned);
    ash_callback callback = {.ready = oldest_has_gone, .call = tell_callback};
    ash_when_done(context, &callback);
    void *state = NULL;
    OK(ash_context_service(context, ASH_SERVICE_STAGING, create_second, tell, &state));
    OK(ash_context_service(context, ASH_SERVICE_STAGING, create_first, tell, &state));
    ashlar_context_release(context);
    ck_assert_str_eq(story, "31nsp");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("context");
    TCase *tests = test_case(suite, "context");
    tcase_add_test(tests, limits_are_the_drivers_own_under_the_callers_caps);
    tcase_add_test(tests, devices_are_chosen_by_index_kind_or_part_of_a_name);
    tcase_add_test(tests, a_platforms_devices_share_a_cl_context_and_a_repeat_has_its_own);
    tcase_add_test(tests, a_missing_device_is_refused_with_what_was_found);
    tcase_add_test(tests, with_no_driver_the_message_says_what_to_install);
    tcase_add_loop_test(tests, the_callers_context_and_queue_are_used_and_outlive_ours, 0, 2);
    tcase_add_test(tests, a_context_of_sub_devices_runs_kernels);
    tcase_add_test(tests, a_context_frees_handles_then_callbacks_then_services);
    return suite;
}
