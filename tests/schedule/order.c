/* The order in which jobs run and end, and how their failures spread. */
#include "lib/schedule/scheduler.h"
#include "tests/schedule/probe.h"

START_TEST(writers_on_any_queues_take_effect_in_the_order_of_their_calls)
{
    probe_start((probe){.to = &a, .digit = 1}, queues[0], gate);
    probe_start((probe){.to = &a, .digit = 2}, queues[1], NULL);
    probe_start((probe){.to = &a, .digit = 3, .blocks = true}, queues[2], NULL);
    ashlar_fence *last = probe_start((probe){.to = &a, .digit = 4}, NULL, NULL);
    ck_assert(!has_ended(last));
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    long seen = 0;
    OK(probe_submit((probe){&a, &seen}, NULL));
    ck_assert_int_eq(seen, 1234);
}
END_TEST

START_TEST(a_writer_waits_for_every_reader_and_readers_wait_for_none)
{
    long seen[3] = {-1, -1, -1};
    probe_start((probe){&a, &seen[0]}, queues[0], gate);
    OK(wait_for(probe_start((probe){&a, &seen[1]}, queues[1], NULL)));
    OK(probe_submit((probe){&a, &seen[2]}, NULL));
    ashlar_fence *writer = probe_start((probe){.to = &a, .digit = 7}, queues[1], NULL);
    ck_assert(!has_ended(writer));
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    OK(wait_for(writer));
    ck_assert(seen[0] == 0 && seen[1] == 0 && seen[2] == 0 && a.value == 7);
}
END_TEST

START_TEST(a_blocking_call_passes_held_jobs_that_it_shares_nothing_with)
{
    probe_start((probe){.to = &a, .digit = 1}, NULL, gate);
    OK(probe_submit((probe){.to = &b, .digit = 2}, NULL));
    ck_assert(a.value == 0 && b.value == 2);
}
END_TEST

START_TEST(a_job_follows_an_issued_writer_without_waiting_for_the_device)
{
    cl_event command = probe_command();
    probe_start((probe){.to = &a, .digit = 1, .command = command}, queues[0], NULL);
    ashlar_fence *second = probe_start((probe){.to = &a, .digit = 2}, queues[1], NULL);
    ck_assert_int_eq(a.value, 12);
    ck_assert(!has_ended(second));
    probe_end(command, CL_COMPLETE);
    OK(wait_for(second));
}
END_TEST

START_TEST(a_queue_ends_its_fences_in_order_and_a_join_covers_its_waits)
{
    cl_event command = probe_command();
    probe_start((probe){.command = command}, queues[0], NULL);
    ashlar_fence *later = probe_start((probe){0}, queues[0], NULL);
    ashlar_fence *joined = NULL;
    OK(ashlar_join(context,
                   ASYNC(.queue = queues[1], .wait = &later, .wait_count = 1, .fence = &joined)));
    probe_start((probe){.to = &b, .digit = 5}, queues[1], NULL);
    ck_assert(!has_ended(later) && !has_ended(joined) && b.value == 0);
    probe_end(command, CL_COMPLETE);
    OK(ashlar_finish(context, queues[1]));
    ck_assert(has_ended(joined) && b.value == 5);
}
END_TEST

START_TEST(only_a_job_that_blocks_leaves_the_calling_thread)
{
    pthread_t threads[3];
    probe_start((probe){.thread = &threads[0]}, NULL, NULL);
    OK(probe_submit((probe){.thread = &threads[1], .blocks = true}, NULL));
    OK(wait_for(probe_start((probe){.thread = &threads[2], .blocks = true}, NULL, NULL)));
    ck_assert(pthread_equal(threads[0], pthread_self()));
    ck_assert(pthread_equal(threads[1], pthread_self()));
    ck_assert(!pthread_equal(threads[2], pthread_self()));
}
END_TEST

START_TEST(mapped_and_read_only_resources_refuse_jobs)
{
    a.resource.mapped = true;
    b.resource.read_only = true;
    REFUSED(probe_submit((probe){&a}, NULL), ASHLAR_ERROR_STATE, "\"a\" is mapped");
    REFUSED(probe_submit((probe){.to = &a}, ASYNC()), ASHLAR_ERROR_STATE, "\"a\" is mapped");
    REFUSED(probe_submit((probe){.to = &b}, NULL), ASHLAR_ERROR_ARGUMENT, "\"b\" is read-only");
    OK(probe_submit((probe){&b}, NULL));
}
END_TEST

START_TEST(a_wrong_async_is_refused)
{
    ashlar_context *other = test_context(NULL);
    ashlar_queue *foreign = NULL;
    ashlar_fence *none = NULL;
    OK(ashlar_queue_create(other, NULL, &foreign));
    probe job = {.to = &a, .digit = 1};
    REFUSED(probe_submit(job, ASYNC(.queue = foreign)), ASHLAR_ERROR_ARGUMENT, "another context");
    REFUSED(probe_submit(job, ASYNC(.wait = &none, .wait_count = 1)), ASHLAR_ERROR_ARGUMENT,
            "NULL");
    REFUSED(probe_submit(job, ASYNC(.wait_count = 1)), ASHLAR_ERROR_ARGUMENT, "NULL");
    REFUSED(probe_submit(job, ASYNC(.name = "x")), ASHLAR_ERROR_ARGUMENT, "steps of a list");
    REFUSED(probe_submit(job, &(ashlar_async){0}), ASHLAR_ERROR_ARGUMENT, "struct_size");
    REFUSED(ashlar_finish(context, foreign), ASHLAR_ERROR_ARGUMENT, "another context");
    ck_assert_int_eq(a.value, 0);
    ashlar_context_release(other);
}
END_TEST

START_TEST(a_job_that_fails_at_once_fails_its_call_and_nothing_else)
{
    ashlar_fence *fence = gate;
    REFUSED(probe_submit((probe){.to = &a, .fails = true}, ASYNC(.fence = &fence)),
            ASHLAR_ERROR_FILE, "the probe failed");
    ck_assert_ptr_null(fence);
    OK(probe_submit((probe){&a}, NULL));
    OK(ashlar_finish(context, NULL));
}
END_TEST

/* pocl/pocl 1430 */
START_TEST(a_failed_command_reaches_each_waiter_once)
{
    cl_event command = probe_command();
    ashlar_fence *failed = probe_start((probe){.command = command}, NULL, NULL);
    probe_start((probe){.to = &a, .digit = 1}, queues[0], failed);
    probe_start((probe){.to = &b, .digit = 1}, queues[1], failed);
    ashlar_fence *third = probe_start((probe){0}, queues[2], failed);
    probe_end(command, CL_INVALID_VALUE);
    REFUSED(wait_for(third), ASHLAR_ERROR_OPENCL, "CL_INVALID_VALUE");
    ck_assert_int_eq(ashlar_error_opencl_code(), CL_INVALID_VALUE);
    for (int i = 0; i < 2; i++)
        REFUSED(ashlar_finish(context, queues[i]), ASHLAR_ERROR_OPENCL, "CL_INVALID_VALUE");
    OK(ashlar_finish(context, NULL));
    OK(probe_submit((probe){.from = &a, .to = &b}, NULL));
    ck_assert(a.value == 0 && b.value == 0);
}
END_TEST

START_TEST(a_failed_write_fails_readers_until_it_is_reported)
{
    long seen = -1;
    probe_start((probe){.to = &a, .fails = true}, queues[0], gate);
    probe_start((probe){.from = &a, .to = &b, .digit = 1}, queues[1], NULL);
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    REFUSED(probe_submit((probe){&b, &seen}, NULL), ASHLAR_ERROR_FILE, "the probe failed");
    ck_assert_int_eq(seen, -1);
    OK(probe_submit((probe){&b, &seen}, NULL));
    ck_assert_int_eq(seen, 0);
    OK(ashlar_finish(context, NULL));
}
END_TEST

START_TEST(a_write_that_fails_on_the_device_fails_a_reader_that_was_already_issued)
{
    cl_event command = probe_command();
    probe_start((probe){.to = &a, .command = command}, queues[0], NULL);
    ashlar_fence *reader = probe_start((probe){&a}, queues[1], NULL);
    probe_end(command, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    REFUSED(wait_for(reader), ASHLAR_ERROR_MEMORY, "out of memory");
}
END_TEST

START_TEST(overwriting_does_not_take_on_a_failure)
{
    probe_start((probe){.to = &a, .fails = true, .blocks = true}, queues[0], NULL);
    OK(probe_submit((probe){.to = &a, .digit = 3, .overwrites = true}, NULL));
    OK(probe_submit((probe){&a}, NULL));
    ashlar_queue_release(queues[0]);
    REFUSED(ashlar_finish(context, NULL), ASHLAR_ERROR_FILE, "the probe failed");
}
END_TEST

START_TEST(a_long_chain_of_failures_is_reported_once)
{
    probe_start((probe){.to = &a, .fails = true}, NULL, gate);
    for (int i = 0; i < 50000; i++)
        OK(probe_submit((probe){.to = &a, .digit = 1}, ASYNC()));
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    REFUSED(probe_submit((probe){&a}, NULL), ASHLAR_ERROR_FILE, "the probe failed");
    OK(ashlar_finish(context, NULL));
    ck_assert_int_eq(a.value, 0);
}
END_TEST

START_TEST(releasing_a_context_runs_what_can_run_and_cancels_the_rest)
{
    ashlar_context *other = test_context(NULL);
    ashlar_fence *foreign = NULL;
    ashlar_fence *imported = NULL;
    cl_event never = probe_command();
    OK(ashlar_fence_create(other, &foreign));
    OK(ashlar_fence_from_cl(context, never, &imported));
    probe_start((probe){.to = &a, .digit = 1}, queues[0], gate);
    probe_start((probe){.to = &a, .digit = 2}, queues[1], foreign);
    probe_start((probe){.to = &a, .digit = 3}, queues[2], imported);
    ashlar_fence *behind = probe_start((probe){.to = &b, .digit = 4}, queues[0], NULL);
    ashlar_fence *waiters[2] = {NULL, NULL};
    OK(ashlar_join(other, ASYNC(.wait = &behind, .wait_count = 1, .fence = &waiters[0])));
    OK(ashlar_join(other, ASYNC(.wait = &gate, .wait_count = 1, .fence = &waiters[1])));
    ashlar_context_release(context);
    context = NULL;
    ck_assert(a.value == 0 && b.value == 4);
    OK(wait_for(waiters[0]));
    REFUSED(wait_for(waiters[1]), ASHLAR_ERROR_CANCELLED, "context was released");
    ashlar_context_release(other);
    probe_end(never, CL_COMPLETE);
}
END_TEST

START_TEST(unwaited_jobs_do_not_pile_up)
{
    int most = 0;
    for (int i = 0; i < 30000; i++) {
        OK(probe_submit((probe){.from = &b, .to = &a, .blocks = _i},
                        ASYNC(.queue = queues[i % 2])));
        int fences = context->scheduler->references;
        most = fences > most ? fences : most;
    }
    ck_assert_int_lt(most, 10000);
    ck_assert_uint_le(b.resource.reader_count, 2);
}
END_TEST

START_TEST(released_queues_are_used_again_once_idle)
{
    ashlar_queue *next = NULL;
    ashlar_fence *held = probe_start((probe){0}, queues[0], gate);
    ashlar_queue_release(queues[0]);
    OK(ashlar_queue_create(context, NULL, &next));
    OK(wait_for(probe_start((probe){0}, next, NULL)));
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    OK(wait_for(held));
    OK(ashlar_queue_create(context, NULL, &next));
    ck_assert_ptr_eq(next, queues[0]);
}
END_TEST

#define THREAD_JOBS 1500

static ashlar_status increment(const ash_job *job, ash_run *run)
{
    (void)run;
    for (size_t i = 0; i < job->use_count; i++)
        ((cell *)job->uses[i].resource)->value++;
    return ASHLAR_OK;
}

static void *increment_often(void *seed)
{
    /* Opposite orders, which would deadlock if jobs locked as they list. */
    static ash_use uses[2][2] = {{{&a.resource}, {&b.resource}}, {{&b.resource}, {&a.resource}}};
    ash_job jobs[2] = {{context, uses[0], 2, .run = increment},
                       {context, uses[1], 2, .blocks = true, .run = increment}};
    for (int i = 0; i < THREAD_JOBS; i++) {
        uint64_t dice = test_random(seed);
        const ashlar_async *async = ASYNC(.queue = queues[dice % 3]);
        OK(ash_submit(&jobs[dice / 3 % 2], dice / 6 % 4 ? async : NULL));
    }
    OK(ashlar_finish(context, NULL));
    return NULL;
}

START_TEST(threads_share_queues_and_resources)
{
    pthread_t threads[4];
    uint64_t seeds[4] = {1, 2, 3, 4};
    for (size_t i = 0; i < COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, increment_often, &seeds[i]), 0);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(a.value, 4L * THREAD_JOBS);
    ck_assert_int_eq(b.value, 4L * THREAD_JOBS);
}
END_TEST

typedef struct meeting {
    pthread_barrier_t barrier;
    cl_command_queue lanes[3];
} meeting;

static ashlar_status meet(ash_run *run, int part, void *user)
{
    meeting *own = user;
    pthread_barrier_wait(&own->barrier);
    ASH_TRY(ash_run_lane(run, context->devices, ASH_LANE_MAIN, &own->lanes[part]));
    return part > 0 ? ashlar_fail(ASHLAR_ERROR_FILE, "part %d failed", part) : ASHLAR_OK;
}

static ashlar_status hold_meeting(ash_run *run, void *user)
{
    return ash_run_parallel(run, 3, meet, user);
}

START_TEST(parts_run_at_once_on_lanes_of_their_own)
{
    meeting own;
    pthread_barrier_init(&own.barrier, NULL, 3);
    REFUSED(ash_run_now(context, hold_meeting, &own), ASHLAR_ERROR_FILE, "part 1 failed");
    for (int i = 0; i < 3; i++)
        ck_assert_ptr_ne(own.lanes[i], own.lanes[(i + 1) % 3]);
    pthread_barrier_destroy(&own.barrier);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("order");
    TCase *tests = probe_case(suite, "order");
    tcase_add_test(tests, writers_on_any_queues_take_effect_in_the_order_of_their_calls);
    tcase_add_test(tests, a_writer_waits_for_every_reader_and_readers_wait_for_none);
    tcase_add_test(tests, a_blocking_call_passes_held_jobs_that_it_shares_nothing_with);
    tcase_add_test(tests, a_job_follows_an_issued_writer_without_waiting_for_the_device);
    tcase_add_test(tests, a_queue_ends_its_fences_in_order_and_a_join_covers_its_waits);
    tcase_add_test(tests, only_a_job_that_blocks_leaves_the_calling_thread);
    tcase_add_test(tests, mapped_and_read_only_resources_refuse_jobs);
    tcase_add_test(tests, a_wrong_async_is_refused);
    tcase_add_test(tests, a_job_that_fails_at_once_fails_its_call_and_nothing_else);
    tcase_add_test(tests, a_failed_command_reaches_each_waiter_once);
    tcase_add_test(tests, a_failed_write_fails_readers_until_it_is_reported);
    tcase_add_test(tests, a_write_that_fails_on_the_device_fails_a_reader_that_was_already_issued);
    tcase_add_test(tests, overwriting_does_not_take_on_a_failure);
    tcase_add_test(tests, a_long_chain_of_failures_is_reported_once);
    tcase_add_test(tests, releasing_a_context_runs_what_can_run_and_cancels_the_rest);
    tcase_add_loop_test(tests, unwaited_jobs_do_not_pile_up, 0, 2);
    tcase_add_test(tests, released_queues_are_used_again_once_idle);
    tcase_add_test(tests, threads_share_queues_and_resources);
    tcase_add_test(tests, parts_run_at_once_on_lanes_of_their_own);
    return suite;
}
