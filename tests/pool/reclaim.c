/* Budgets, safe reuse, and what happens when memory runs out. */
#include "tests/pool/blocks.h"
#include "tests/pool/trace.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

static ashlar_context *capped(uint64_t budget_bytes)
{
    return test_context(ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = budget_bytes));
}

static ashlar_pool *with_parent(ashlar_context *context, uint64_t bytes)
{
    return new_pool(context,
                    ASHLAR_PARAMS(ashlar_pool_params, .kind = "subbuffer", .parent_bytes = bytes));
}

START_TEST(three_thirds_of_a_budget_fit_and_no_more)
{
    ashlar_context *context = capped(100 * MIB);
    ashlar_array *array = NULL;
    for (int i = 0; i < 3; i++)
        OK(try_bytes(context, NULL, 33 * MIB, &array));
    REFUSED(try_bytes(context, NULL, 2 * MIB, &array), ASHLAR_ERROR_MEMORY,
            "103809024 reserved of a budget of 104857600");
    ashlar_context_release(context);
}
END_TEST

START_TEST(blocks_freed_on_two_queues_make_room_for_one_of_the_whole_budget)
{
    ashlar_context *context = capped(64 * MIB);
    ashlar_pool *pool = new_pool(context, NULL);
    ashlar_queue *queues[2] = {NULL};
    OK(ashlar_queue_create(context, NULL, &queues[1]));
    ashlar_block *blocks[64];
    for (size_t i = 0; i < 64; i++)
        blocks[i] = new_block(pool, MIB);
    for (size_t i = 0; i < 64; i++) {
        CL_OK(clEnqueueFillBuffer(queue_of(context, queues[i % 2]), ashlar_block_get_cl(blocks[i]),
                                  &i, sizeof i, 0, MIB, 0, NULL, NULL));
        OK(ashlar_pool_free(pool, blocks[i]));
    }
    new_block(pool, 64 * MIB);
    ck_assert_uint_eq(stats_of(pool).reserved_bytes, 64 * MIB);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_held_copy_reads_an_array_that_was_released)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *from = new_bytes(context, NULL, 4 * KIB, 1);
    ashlar_array *to = new_bytes(context, NULL, 4 * KIB, 2);
    ashlar_queue *queue = NULL;
    ashlar_fence *gate = NULL;
    OK(ashlar_queue_create(context, NULL, &queue));
    OK(ashlar_fence_create(context, &gate));
    OK(ashlar_copy(to, from,
                   ASHLAR_PARAMS(ashlar_async, .queue = queue, .wait = &gate, .wait_count = 1)));
    ashlar_array_release(from);
    new_bytes(context, NULL, 4 * KIB, 3);
    OK(ashlar_fence_signal(gate, ASHLAR_OK));
    check_bytes(to, 4 * KIB, 1);
    ashlar_context_release(context);
}
END_TEST

START_TEST(arrays_released_behind_running_commands_are_waited_for)
{
    ashlar_context *context = capped(4 * MIB);
    for (int i = 0; i < 50; i++) {
        ashlar_array *array = NULL;
        OK(try_bytes(context, NULL, 3 * MIB, &array));
        OK(ashlar_fill(array, NULL, &(ashlar_async){sizeof(ashlar_async)}));
        ashlar_array_release(array);
    }
    OK(ashlar_finish(context, NULL));
    ashlar_context_release(context);
}
END_TEST

static void *signal_soon(void *fence)
{
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    OK(ashlar_fence_signal(fence, ASHLAR_OK));
    return NULL;
}

START_TEST(a_full_pool_waits_for_a_fence_but_not_for_ever)
{
    ashlar_context *context = capped(MIB);
    ashlar_pool *pool = new_pool(context, NULL);
    ashlar_fence *gate = NULL;
    ashlar_block *block = NULL;
    OK(ashlar_fence_create(context, &gate));
    OK(ashlar_pool_free_after(pool, new_block(pool, MIB), gate));
    REFUSED(try_block(pool, MIB, NULL, &block), ASHLAR_ERROR_MEMORY, "1048576 pending");
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, signal_soon, gate), 0);
    new_block(pool, MIB);
    pthread_join(thread, NULL);
    ashlar_context_release(context);
}
END_TEST

START_TEST(one_pool_takes_the_spares_of_another)
{
    ashlar_context *context = capped(MIB);
    ashlar_pool *first = new_pool(context, NULL);
    OK(ashlar_pool_free_after(first, new_block(first, MIB), NULL));
    ck_assert_uint_eq(stats_of(first).reserved_bytes, MIB);
    new_block(new_pool(context, NULL), MIB);
    ck_assert_uint_eq(stats_of(first).reserved_bytes, 0);
    ashlar_context_release(context);
}
END_TEST

/* A back end on a device that has less memory than it says. */
static ashlar_status scarce_acquire(void *user, const ashlar_device_info *device, uint64_t bytes,
                                    ashlar_memory *memory)
{
    uint64_t *left_bytes = user;
    if (bytes > *left_bytes)
        return ashlar_fail(ASHLAR_ERROR_MEMORY, "the card is full");
    *left_bytes -= bytes;
    memory->cl_buffer = clCreateBuffer(device->cl_context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
    return ASHLAR_OK;
}

static void scarce_release(void *user, const ashlar_memory *memory, uint64_t bytes)
{
    ck_assert_ptr_nonnull(memory->cl_buffer);
    *(uint64_t *)user += bytes;
}

START_TEST(a_driver_that_runs_out_gets_the_spares_back)
{
    ashlar_context *context = capped(64 * MIB);
    uint64_t left_bytes = 3 * MIB;
    ashlar_backend scarce = {sizeof scarce, "scarce", scarce_acquire, scarce_release};
    ashlar_pool *pool = new_pool(
        context, ASHLAR_PARAMS(ashlar_pool_params, .backend = &scarce, .user = &left_bytes));
    OK(ashlar_pool_free_after(pool, new_block(pool, 2 * MIB), NULL));
    ashlar_block *block = new_block(pool, 3 * MIB - KIB);
    write_buffer(context, ashlar_block_get_cl(block), 4 * KIB, 1);
    new_block(pool, KIB); /* no whole slab is left for it */
    ashlar_block *extra = NULL;
    REFUSED(try_block(pool, 1, NULL, &extra), ASHLAR_ERROR_MEMORY, "scarce: the card is full");
    check_buffer(context, ashlar_block_get_cl(block), 4 * KIB, 1);
    ashlar_context_release(context);
    ck_assert_uint_eq(left_bytes, 3 * MIB);
}
END_TEST

START_TEST(a_lowered_budget_binds_spares_too)
{
    ashlar_context *context = capped(64 * MIB);
    ashlar_pool *pool = new_pool(context, NULL);
    ashlar_block *block = NULL;
    OK(ashlar_pool_free_after(pool, new_block(pool, MIB), NULL));
    OK(_i ? ashlar_pool_set_budget(pool, KIB) : ashlar_device_set_budget(context, 0, KIB));
    REFUSED(try_block(pool, MIB, NULL, &block), ASHLAR_ERROR_MEMORY, "budget of 1024");
    OK(_i ? ashlar_pool_set_budget(pool, 0) : ashlar_device_set_budget(context, 0, 0));
    new_block(pool, MIB);
    ashlar_context_release(context);
}
END_TEST

START_TEST(tiny_limits_hold_an_array_in_segments)
{
    ashlar_context *context = test_context(
        ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = 10000, .max_alloc_bytes = 2048));
    ashlar_array *array = NULL;
    OK(try_bytes(context, NULL, 9999, &array));
    OK(try_bytes(context, NULL, 1, &array));
    REFUSED(try_bytes(context, NULL, 1, &array), ASHLAR_ERROR_MEMORY, "budget of 10000");
    ashlar_context_release(context);
}
END_TEST

START_TEST(compaction_slides_an_array_over_its_own_place)
{
    ashlar_context *context = test_context(NULL);
    ashlar_pool *pool = with_parent(context, 64 * KIB);
    ashlar_array *gap = new_bytes(context, pool, 4 * KIB, 1);
    ashlar_array *array = new_bytes(context, pool, 56 * KIB, 2);
    ashlar_array_release(gap);
    new_bytes(context, pool, 8 * KIB, 3);
    ck_assert_uint_eq(stats_of(pool).compacted_bytes, 56 * KIB);
    check_bytes(array, 56 * KIB, 2);
    ashlar_context_release(context);
}
END_TEST

START_TEST(compaction_leaves_what_is_mapped_or_given_out)
{
    ashlar_context *context = test_context(NULL);
    ashlar_pool *pool = with_parent(context, 12 * KIB);
    ashlar_array *gap = new_bytes(context, pool, 4 * KIB, 1);
    ashlar_array *array = new_bytes(context, pool, 4 * KIB, 2);
    ashlar_array_release(gap);
    cl_mem buffer = NULL;
    OK(_i ? ashlar_array_get_cl(array, 0, 0, &buffer) : ashlar_map(array, ASHLAR_READ, NULL));
    REFUSED(try_bytes(context, pool, 8 * KIB, &gap), ASHLAR_ERROR_MEMORY,
            "largest free block is 4096");
    if (_i) {
        check_buffer(context, buffer, 4 * KIB, 2);
    } else {
        OK(ashlar_unmap(array, NULL));
        new_bytes(context, pool, 8 * KIB, 3);
    }
    check_bytes(array, 4 * KIB, 2);
    ashlar_context_release(context);
}
END_TEST

START_TEST(compaction_leaves_what_is_kept_in_place)
{
    ashlar_context *context = test_context(NULL);
    ashlar_pool *pool = with_parent(context, 12 * KIB);
    ashlar_array *gap = new_bytes(context, pool, 4 * KIB, 1);
    ashlar_array *array = new_bytes(context, pool, 4 * KIB, 2);
    ashlar_array_release(gap);
    OK(ashlar_array_keep_in_place(array));
    REFUSED(try_bytes(context, pool, 8 * KIB, &gap), ASHLAR_ERROR_MEMORY,
            "largest free block is 4096");
    check_bytes(array, 4 * KIB, 2);
    ashlar_context_release(context);
}
END_TEST

typedef struct worker {
    pthread_t thread;
    ashlar_context *context;
    ashlar_pool *pool;
    uint64_t seed;
} worker;

/* Other workers' blocks cannot move, and two of them may fill the parent for a moment. */
static ashlar_array *array_once_it_fits(worker *w, uint64_t bytes)
{
    ashlar_array *array = NULL;
    ashlar_status status;
    while ((status = try_bytes(w->context, w->pool, bytes, &array)) == ASHLAR_ERROR_MEMORY)
        sched_yield();
    OK(status);
    return array;
}

static void *churn(void *user)
{
    worker *w = user;
    for (int i = 0; i < 150; i++) {
        uint64_t seed = test_random(&w->seed);
        uint64_t bytes = 1 + seed % (16 * KIB);
        ashlar_array *array = array_once_it_fits(w, bytes);
        write_bytes(array, bytes, seed);
        ashlar_block *block = NULL;
        /* As large as can be: it is there to set off compaction, and may well be refused. */
        ashlar_status status = try_block(w->pool, 112 * KIB - seed % (64 * KIB), NULL, &block);
        ck_assert(status == ASHLAR_OK || status == ASHLAR_ERROR_MEMORY);
        OK(ashlar_pool_free_after(w->pool, block, NULL));
        check_bytes(array, bytes, seed);
        ashlar_array_release(array);
    }
    return NULL;
}

START_TEST(threads_share_a_pool_that_keeps_compacting)
{
    ashlar_context *context = test_context(NULL);
    ashlar_pool *pool = with_parent(context, 256 * KIB);
    worker workers[4];
    for (size_t i = 0; i < COUNT(workers); i++) {
        workers[i] = (worker){.context = context, .pool = pool, .seed = i};
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, churn, &workers[i]), 0);
    }
    for (size_t i = 0; i < COUNT(workers); i++)
        pthread_join(workers[i].thread, NULL);
    ck_assert_uint_eq(stats_of(pool).live_blocks, 0);
    ashlar_context_release(context);
}
END_TEST

typedef struct holdings {
    ashlar_context *context;
    ashlar_pool *pool; /* NULL for arrays, which can move */
    ashlar_block *blocks[TRACE_SLOTS];
    ashlar_array *arrays[TRACE_SLOTS];
} holdings;

static bool take(void *user, int slot, uint64_t bytes)
{
    holdings *h = user;
    return (h->pool ? try_block(h->pool, bytes, NULL, &h->blocks[slot])
                    : try_bytes(h->context, NULL, bytes, &h->arrays[slot])) == ASHLAR_OK;
}

static void give(void *user, int slot)
{
    holdings *h = user;
    if (h->pool)
        OK(ashlar_pool_free_after(h->pool, h->blocks[slot], NULL));
    else
        ashlar_array_release(h->arrays[slot]);
}

START_TEST(a_real_pool_is_refused_only_near_its_budget)
{
    holdings *h = test_allocate(sizeof *h);
    h->context = capped(64 * MIB);
    h->pool = _i ? NULL : new_pool(h->context, NULL);
    ck_assert_double_gt(trace_run(&(trace){64 * MIB, 20000, take, give, h}), _i ? 0.97 : 0.85);
    ashlar_context_release(h->context);
    free(h);
}
END_TEST

START_TEST(one_array_takes_nine_tenths_of_a_card)
{
    ashlar_context *context = test_context(NULL);
    ashlar_device_info info = device_of(context);
    /* Memory that the host shares is not the device's to fill. */
    uint64_t bytes = info.kind == ASHLAR_DEVICE_GPU && !info.unified ? info.memory_bytes : 64 * MIB;
    ashlar_array *array = NULL;
    OK(ashlar_device_set_budget(context, 0, bytes));
    OK(try_bytes(context, NULL, bytes / 10 * 9, &array));
    REFUSED(try_bytes(context, NULL, bytes / 5, &array), ASHLAR_ERROR_MEMORY, "no room");
    ashlar_context_release(context);
}
END_TEST

START_TEST(an_array_that_only_a_held_command_keeps_is_waited_for)
{
    ashlar_context *context = capped(4 * MIB);
    ashlar_array *array = NULL;
    ashlar_fence *gate = NULL;
    OK(ashlar_fence_create(context, &gate));
    OK(try_bytes(context, NULL, 3 * MIB, &array));
    OK(ashlar_fill(array, NULL, ASHLAR_PARAMS(ashlar_async, .wait = &gate, .wait_count = 1)));
    ashlar_array_release(array);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, signal_soon, gate), 0);
    OK(try_bytes(context, NULL, 3 * MIB, &array));
    pthread_join(thread, NULL);
    ashlar_context_release(context);
}
END_TEST

static void raise_flag(void *flag)
{
    atomic_store((atomic_bool *)flag, true);
}

START_TEST(the_release_callback_waits_for_the_callers_own_commands)
{
    ashlar_context *context = test_context(NULL);
    ashlar_array *array = new_bytes(context, NULL, KIB, 1);
    atomic_bool released = false;
    cl_mem buffer = NULL;
    OK(ashlar_array_on_release(array, raise_flag, &released));
    OK(ashlar_array_get_cl(array, 0, 0, &buffer));
    cl_event gate = clCreateUserEvent(device_of(context).cl_context, NULL);
    CL_OK(clEnqueueFillBuffer(queue_of(context, NULL), buffer, "", 1, 0, KIB, 1, &gate, NULL));
    ashlar_array_release(array);
    ck_assert(!released);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    clReleaseEvent(gate);
    ashlar_context_release(context);
    ck_assert(released);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reclaim");
    TCase *tests = test_case(suite, "budgets");
    tcase_add_test(tests, three_thirds_of_a_budget_fit_and_no_more);
    tcase_add_test(tests, blocks_freed_on_two_queues_make_room_for_one_of_the_whole_budget);
    tcase_add_test(tests, a_full_pool_waits_for_a_fence_but_not_for_ever);
    tcase_add_test(tests, one_pool_takes_the_spares_of_another);
    tcase_add_test(tests, a_driver_that_runs_out_gets_the_spares_back);
    tcase_add_loop_test(tests, a_lowered_budget_binds_spares_too, 0, 2);
    tcase_add_test(tests, tiny_limits_hold_an_array_in_segments);
    tests = test_case(suite, "arrays");
    tcase_add_test(tests, a_held_copy_reads_an_array_that_was_released);
    tcase_add_test(tests, arrays_released_behind_running_commands_are_waited_for);
    tcase_add_test(tests, compaction_slides_an_array_over_its_own_place);
    tcase_add_loop_test(tests, compaction_leaves_what_is_mapped_or_given_out, 0, 2);
    tcase_add_test(tests, compaction_leaves_what_is_kept_in_place);
    tcase_add_test(tests, threads_share_a_pool_that_keeps_compacting);
    tests = test_case(suite, "large");
    tcase_add_loop_test(tests, a_real_pool_is_refused_only_near_its_budget, 0, 2);
    tcase_add_test(tests, one_array_takes_nine_tenths_of_a_card);
    tcase_add_test(tests, an_array_that_only_a_held_command_keeps_is_waited_for);
    tcase_add_test(tests, the_release_callback_waits_for_the_callers_own_commands);
    return suite;
}
