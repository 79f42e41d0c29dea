/* A fork's child, and a process whose address space is limited. */
#include "tests/launch/rig.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((int64_t)1 << 20)
#define HANG_S 60

static const ashlar_array_params line = {sizeof line, .shape = {1, {4}}};
static const uint32_t cells[] = {1, 2, 3, 4};

static bool is_refused(ashlar_status status)
{
    return status == ASHLAR_ERROR_STATE && strstr(ashlar_error_message(), "was forked");
}

/* Exits with the number of the first call that was not refused. */
static _Noreturn void act_as_child(ashlar_context *context, ashlar_array *array,
                                   ashlar_fence *fence)
{
    signal(SIGALRM, SIG_DFL);
    alarm(HANG_S);
    ashlar_array_params params = line;
    params.type = ashlar_type_named("u32");
    const bool refused[] = {
        is_refused(ashlar_context_create(NULL, &(ashlar_context *){NULL})),
        is_refused(ashlar_array_create(context, &params, &(ashlar_array *){NULL})),
        is_refused(ashlar_fill(array, NULL, NULL)),
        is_refused(ashlar_download(array, (uint32_t[4]){0}, NULL, ASHLAR_PARAMS(ashlar_async, 0))),
        is_refused(ashlar_fence_wait(&fence, 1, NULL)),
        is_refused(ashlar_finish(context, NULL))};
    ashlar_array_release(array);
    ashlar_context_release(context);
    for (size_t i = 0; i < COUNT(refused); i++)
        if (!refused[i])
            _exit((int)i + 1);
    _exit(0);
}

START_TEST(a_child_of_fork_gets_errors_and_leaves_its_parent_alone)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *array = rig_array(context, line, cells);
    ashlar_fence *fence = NULL;
    OK(ashlar_fence_create(context, &fence));
    pid_t child = fork();
    if (child == 0)
        act_as_child(context, array, fence);
    int ending = -1;
    ck_assert(child > 0 && waitpid(child, &ending, 0) == child);
    ck_assert_int_eq(ending, 0);
    rig_expect(array, cells);
    ashlar_context_release(context);
    ashlar_context_release(test_context(NULL));
}
END_TEST

static void leave_address_space(int64_t bytes)
{
    char text[32] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fgets(text, sizeof text, file));
    fclose(file);
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_AS, &limit), 0);
    limit.rlim_cur =
        bytes ? (rlim_t)(strtol(text, NULL, 10) * sysconf(_SC_PAGESIZE) + bytes) : limit.rlim_max;
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &limit), 0);
}

START_TEST(pocl_is_not_led_past_the_limit_on_address_space)
{
    ashlar_context *context = test_context(NULL);
    ashlar_device_info info = {sizeof info};
    OK(ashlar_device_describe(context, 0, &info));
    if (!strstr(info.platform, "Portable Computing Language")) {
        test_skip("the driver is not PoCL");
        ashlar_context_release(context);
        return;
    }
    ashlar_array *array = rig_array(context, line, cells);
    ashlar_kernel *kernel = rig_kernel(context, "add");
    const ashlar_arg amount = ASHLAR_VALUE_ARG("amount", "u32", cells);
    ashlar_array_params large = {sizeof large, ashlar_type_named("u8"), {1, {100 * MIB}}};
    setenv("XDG_CACHE_HOME", "/dev/null/cache", 1);
    leave_address_space(24 * MIB);
    ashlar_status made = ashlar_array_create(context, &large, &(ashlar_array *){NULL});
    ashlar_status launched = LAUNCH(kernel, ASHLAR_ARRAY_ARG("a", array), amount);
    leave_address_space(0);
    ck_assert_int_eq(made, ASHLAR_ERROR_MEMORY);
    REFUSED(launched, ASHLAR_ERROR_MEMORY, "ulimit -v");
    /* Enough to compile, and too little to ask PoCL for the binary. */
    leave_address_space(400 * MIB);
    launched = LAUNCH(kernel, ASHLAR_ARRAY_ARG("a", array), amount);
    leave_address_space(0);
    OK(launched);
    rig_expect(array, (uint32_t[]){2, 3, 4, 5});
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("process");
    TCase *tests = test_case(suite, "process");
    tcase_add_test(tests, a_child_of_fork_gets_errors_and_leaves_its_parent_alone);
    /* Sanitizers need address space of their own. */
    tcase_add_test(test_case(suite, "large"), pocl_is_not_led_past_the_limit_on_address_space);
    return suite;
}
