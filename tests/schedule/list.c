/* Command lists. */
#include "tests/schedule/probe.h"

static ashlar_list *new_list(void)
{
    ashlar_list *list = NULL;
    OK(ashlar_list_create(context, &list));
    return list;
}

START_TEST(steps_run_only_when_the_list_does_and_again_each_time)
{
    ashlar_list *list = new_list();
    ashlar_fence *none = gate;
    OK(ashlar_list_run(list, NULL));
    for (int i = 0; i < 3; i++)
        OK(probe_submit((probe){.to = &a, .digit = i + 1},
                        ASYNC(.list = list, .queue = queues[i], .fence = &none)));
    ashlar_queue_release(queues[1]);
    OK(ashlar_finish(context, NULL));
    ck_assert(a.value == 0 && !none);
    OK(ashlar_list_run(list, NULL));
    ck_assert_int_eq(a.value, 123);
    OK(ashlar_list_run(list, ASYNC()));
    OK(ashlar_list_run(list, ASYNC()));
    ashlar_list_release(list);
    OK(ashlar_finish(context, NULL));
    ck_assert_int_eq(a.value, 123123123);
}
END_TEST

START_TEST(a_run_begins_after_its_waits_and_ends_with_its_steps)
{
    ashlar_list *list = new_list();
    cl_event command = probe_command();
    ashlar_fence *run = NULL;
    ashlar_fence *quick = NULL;
    OK(probe_submit((probe){.command = command}, ASYNC(.list = list, .queue = queues[0])));
    OK(probe_submit((probe){0}, ASYNC(.list = list, .queue = queues[1], .name = "quick")));
    REFUSED(ashlar_list_get_fence(list, "quick", &quick), ASHLAR_ERROR_STATE, "not been run");
    OK(ashlar_list_run(list, ASYNC(.wait = &gate, .wait_count = 1, .fence = &run)));
    OK(ashlar_list_get_fence(list, "quick", &quick));
    ck_assert(!has_ended(quick));
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    OK(wait_for(quick));
    ck_assert(!has_ended(run));
    probe_end(command, CL_COMPLETE);
    OK(wait_for(run));
}
END_TEST

START_TEST(a_step_waits_for_named_steps_and_for_fences)
{
    ashlar_list *list = new_list();
    ashlar_fence *last = NULL;
    OK(probe_submit((probe){0}, ASYNC(.list = list, .name = "free")));
    OK(probe_submit((probe){0}, ASYNC(.list = list, .queue = queues[0], .name = "held up",
                                      .wait = &gate, .wait_count = 1)));
    OK(ashlar_join(context, ASYNC(.list = list, .queue = queues[1], .name = "last",
                                  .after = "free , held up")));
    OK(ashlar_list_run(list, ASYNC()));
    OK(ashlar_list_get_fence(list, "last", &last));
    ck_assert(!has_ended(last));
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    OK(wait_for(last));
}
END_TEST

START_TEST(a_failed_step_fails_the_run_once_and_spares_independent_steps)
{
    ashlar_list *list = new_list();
    OK(probe_submit((probe){.fails = true}, ASYNC(.list = list, .name = "bad")));
    for (int i = 0; i < 2; i++)
        OK(probe_submit((probe){.to = &a, .digit = 1, .overwrites = true},
                        ASYNC(.list = list, .after = "bad")));
    OK(probe_submit((probe){.to = &b, .digit = 2}, ASYNC(.list = list)));
    REFUSED(ashlar_list_run(list, NULL), ASHLAR_ERROR_FILE, "the probe failed");
    ck_assert(a.value == 0 && b.value == 2);
    OK(ashlar_finish(context, NULL));
}
END_TEST

START_TEST(a_refused_run_does_nothing)
{
    ashlar_list *list = new_list();
    b.resource.mapped = true;
    OK(probe_submit((probe){.to = &a, .digit = 1}, ASYNC(.list = list)));
    OK(probe_submit((probe){.to = &b, .digit = 2}, ASYNC(.list = list)));
    REFUSED(ashlar_list_run(list, NULL), ASHLAR_ERROR_STATE, "\"b\" is mapped");
    OK(ashlar_finish(context, NULL));
    b.resource.mapped = false;
    OK(ashlar_list_run(list, NULL));
    ck_assert(a.value == 1 && b.value == 2);
}
END_TEST

START_TEST(a_refused_run_does_not_hide_an_earlier_failure)
{
    ashlar_list *list = new_list();
    OK(probe_submit((probe){.to = &a, .digit = 1}, ASYNC(.list = list)));
    OK(probe_submit((probe){.to = &b}, ASYNC(.list = list)));
    probe_start((probe){.to = &a, .fails = true, .blocks = true}, NULL, NULL);
    b.resource.mapped = true;
    REFUSED(ashlar_list_run(list, NULL), ASHLAR_ERROR_STATE, "mapped");
    REFUSED(probe_submit((probe){&a}, NULL), ASHLAR_ERROR_FILE, "the probe failed");
}
END_TEST

START_TEST(wrong_names_and_lists_are_refused)
{
    ashlar_list *list = new_list();
    ashlar_array *array = NULL;
    probe job = {.to = &a, .digit = 1};
    OK(probe_submit(job, ASYNC(.list = list, .name = "one")));
    REFUSED(probe_submit(job, ASYNC(.list = list, .name = "one")), ASHLAR_ERROR_ARGUMENT,
            "already");
    REFUSED(probe_submit(job, ASYNC(.list = list, .name = "a,b")), ASHLAR_ERROR_ARGUMENT, "comma");
    REFUSED(probe_submit(job, ASYNC(.list = list, .name = "two", .after = "one,two")),
            ASHLAR_ERROR_ARGUMENT, "no step \"two\"");
    REFUSED(probe_submit(job, ASYNC(.list = list, .after = "one,")), ASHLAR_ERROR_ARGUMENT,
            "no step \"\"");
    REFUSED(ashlar_list_get_result(list, "on", &array), ASHLAR_ERROR_ARGUMENT, "no step \"on\"");
    REFUSED(ashlar_list_get_result(list, "one", &array), ASHLAR_ERROR_ARGUMENT, "writes no array");
    REFUSED(ashlar_list_run(list, ASYNC(.list = list)), ASHLAR_ERROR_UNSUPPORTED,
            "cannot be a step");
    ashlar_context *other = test_context(NULL);
    REFUSED(ashlar_join(other, ASYNC(.list = list)), ASHLAR_ERROR_ARGUMENT, "another context");
    ashlar_context_release(other);
    OK(ashlar_list_run(list, NULL));
    ck_assert_int_eq(a.value, 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("list");
    TCase *tests = probe_case(suite, "list");
    tcase_add_test(tests, steps_run_only_when_the_list_does_and_again_each_time);
    tcase_add_test(tests, a_run_begins_after_its_waits_and_ends_with_its_steps);
    tcase_add_test(tests, a_step_waits_for_named_steps_and_for_fences);
    tcase_add_test(tests, a_failed_step_fails_the_run_once_and_spares_independent_steps);
    tcase_add_test(tests, a_refused_run_does_nothing);
    tcase_add_test(tests, a_refused_run_does_not_hide_an_earlier_failure);
    tcase_add_test(tests, wrong_names_and_lists_are_refused);
    return suite;
}
