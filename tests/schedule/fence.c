/* What users do with fences. */
#include "tests/schedule/probe.h"

#include <math.h>
#include <semaphore.h>

#define WAIT(...) ASHLAR_PARAMS(ashlar_wait_params, __VA_ARGS__)

START_TEST(a_host_fence_ends_once)
{
    bool done = true;
    OK(ashlar_fence_poll(gate, &done));
    ck_assert(!done);
    REFUSED(ashlar_fence_wait(&gate, 1, WAIT(.timeout_s = 0.01)), ASHLAR_ERROR_TIMEOUT, "0.01 s");
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    REFUSED(ashlar_fence_signal(gate, ASHLAR_ERROR_FILE), ASHLAR_ERROR_STATE, "already");
    OK(ashlar_fence_poll(gate, &done));
    ck_assert(done);
    OK(wait_for(gate));
}
END_TEST

START_TEST(a_failure_signalled_or_a_release_stops_the_waiters)
{
    ashlar_fence *dropped = NULL;
    OK(ashlar_fence_create(context, &dropped));
    ashlar_fence *fences[] = {probe_start((probe){0}, NULL, NULL),
                              probe_start((probe){.to = &a, .digit = 1}, queues[0], gate),
                              probe_start((probe){.to = &b, .digit = 1}, queues[1], dropped)};
    OK(ashlar_fence_signal(gate, ASHLAR_ERROR_FILE));
    ashlar_fence_release(dropped);
    REFUSED(ashlar_fence_wait(fences, 3, NULL), ASHLAR_ERROR_FILE, "signalled with a failure");
    OK(ashlar_finish(context, NULL));
    bool done = false;
    REFUSED(ashlar_fence_poll(fences[2], &done), ASHLAR_ERROR_CANCELLED, "released before");
    ck_assert(done && a.value == 0 && b.value == 0);
}
END_TEST

START_TEST(a_wait_for_any_names_the_one_that_ended)
{
    ashlar_fence *fences[] = {gate, probe_start((probe){.blocks = true}, queues[0], NULL)};
    size_t first = 9;
    OK(ashlar_fence_wait(fences, 2, WAIT(.first = &first)));
    ck_assert_uint_eq(first, 1);
    REFUSED(ashlar_fence_wait(fences, 1, WAIT(.first = &first, .timeout_s = 0.01)),
            ASHLAR_ERROR_TIMEOUT, "timed out");
    REFUSED(ashlar_fence_wait(fences, 2, WAIT(.timeout_s = 0.01)), ASHLAR_ERROR_TIMEOUT, "");
}
END_TEST

START_TEST(wrong_waits_and_signals_are_refused)
{
    size_t first = 0;
    double seconds = 0;
    ashlar_fence *fence = probe_start((probe){0}, NULL, NULL);
    OK(ashlar_fence_wait(NULL, 0, NULL));
    OK(ashlar_fence_wait(&fence, 1, WAIT(.timeout_s = INFINITY)));
    REFUSED(ashlar_fence_wait(NULL, 0, WAIT(.first = &first)), ASHLAR_ERROR_ARGUMENT, "at least");
    REFUSED(ashlar_fence_wait(NULL, 2, NULL), ASHLAR_ERROR_ARGUMENT, "NULL");
    REFUSED(ashlar_fence_wait(&fence, 1, WAIT(.timeout_s = -1)), ASHLAR_ERROR_ARGUMENT, "is -1");
    REFUSED(ashlar_fence_wait(&fence, 1, WAIT(.timeout_s = NAN)), ASHLAR_ERROR_ARGUMENT, "nan");
    REFUSED(ashlar_fence_signal(fence, ASHLAR_OK), ASHLAR_ERROR_ARGUMENT, "ashlar_fence_create");
    REFUSED(ashlar_fence_get_time(fence, &seconds), ASHLAR_ERROR_STATE, "timing");
}
END_TEST

typedef struct report {
    sem_t called;
    int calls;
    ashlar_status status;
    bool has_message;
    ashlar_fence *to_release;
} report;

static void record(void *user, ashlar_status status)
{
    report *own = user;
    own->calls++;
    own->status = status;
    own->has_message = strstr(ashlar_error_message(), "the probe failed");
    ashlar_fence_release(own->to_release);
    sem_post(&own->called);
}

START_TEST(a_callback_comes_once_with_the_failure_though_nobody_waits)
{
    report got = {0};
    sem_init(&got.called, 0, 0);
    got.to_release = probe_start((probe){.fails = true}, NULL, gate);
    OK(ashlar_fence_on_done(got.to_release, record, &got));
    ck_assert_int_ne(sem_trywait(&got.called), 0);
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    sem_wait(&got.called);
    ashlar_context_release(context);
    context = NULL;
    ck_assert(got.calls == 1 && got.status == ASHLAR_ERROR_FILE && got.has_message);
}
END_TEST

START_TEST(releasing_the_context_calls_outstanding_callbacks)
{
    report got = {.to_release = gate};
    sem_init(&got.called, 0, 0);
    OK(ashlar_fence_on_done(gate, record, &got));
    ashlar_context_release(context);
    context = NULL;
    ck_assert(got.calls == 1 && got.status == ASHLAR_ERROR_CANCELLED);
}
END_TEST

START_TEST(an_imported_event_holds_a_job_and_passes_on_its_failure)
{
    cl_event events[] = {probe_command(), probe_command()};
    ashlar_fence *jobs[2];
    for (int i = 0; i < 2; i++) {
        ashlar_fence *imported = NULL;
        OK(ashlar_fence_from_cl(context, events[i], &imported));
        jobs[i] = probe_start((probe){.to = &a, .digit = i + 1}, NULL, imported);
        ashlar_fence_release(imported);
    }
    ck_assert(!has_ended(jobs[0]));
    probe_end(events[0], CL_COMPLETE);
    probe_end(events[1], CL_INVALID_VALUE);
    OK(wait_for(jobs[0]));
    REFUSED(wait_for(jobs[1]), ASHLAR_ERROR_OPENCL, "CL_INVALID_VALUE");
    ck_assert_int_eq(a.value, 1);
}
END_TEST

START_TEST(an_exported_event_completes_with_its_fence_even_if_that_fails)
{
    cl_event event = NULL;
    cl_int state = CL_COMPLETE;
    ashlar_fence *fence = probe_start((probe){.to = &a, .digit = 1}, NULL, gate);
    REFUSED(ashlar_fence_to_cl(fence, 1, &event), ASHLAR_ERROR_ARGUMENT, "no device 1");
    OK(ashlar_fence_to_cl(fence, 0, &event));
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    ck_assert_int_gt(state, CL_COMPLETE);
    OK(ashlar_fence_signal(gate, _i ? ASHLAR_ERROR_FILE : ASHLAR_OK));
    ck_assert_int_eq(clWaitForEvents(1, &event), CL_SUCCESS);
    clReleaseEvent(event);
    ck_assert_int_eq(wait_for(fence), _i ? ASHLAR_ERROR_FILE : ASHLAR_OK);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fence");
    TCase *tests = probe_case(suite, "fence");
    tcase_add_test(tests, a_host_fence_ends_once);
    tcase_add_test(tests, a_failure_signalled_or_a_release_stops_the_waiters);
    tcase_add_test(tests, a_wait_for_any_names_the_one_that_ended);
    tcase_add_test(tests, wrong_waits_and_signals_are_refused);
    tcase_add_test(tests, a_callback_comes_once_with_the_failure_though_nobody_waits);
    tcase_add_test(tests, releasing_the_context_calls_outstanding_callbacks);
    tcase_add_test(tests, an_imported_event_holds_a_job_and_passes_on_its_failure);
    tcase_add_loop_test(tests, an_exported_event_completes_with_its_fence_even_if_that_fails, 0, 2);
    return suite;
}
