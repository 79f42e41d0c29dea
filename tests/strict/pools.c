/* Pools on a device with memory of its own, which the strict layer makes of any device. */
#include "tests/pool/blocks.h"
#include "tests/strict/strict.h"

static ashlar_context *discrete_context(void)
{
    ck_assert(strict_start(STRICT_DISCRETE));
    return test_context(NULL);
}

START_TEST(memory_that_runs_out_at_first_use_is_refused_at_allocation)
{
    ashlar_context *context = discrete_context();
    ashlar_pool *other = new_pool(context, NULL);
    ashlar_array *kept = new_bytes(context, NULL, 4 * KIB, 1);
    ashlar_array *array = NULL;
    OK(ashlar_pool_free_after(other, new_block(other, 32 * MIB), NULL));
    strict_leave_memory(0);
    OK(try_bytes(context, NULL, 24 * MIB, &array));
    REFUSED(try_bytes(context, NULL, 24 * MIB, &array), ASHLAR_ERROR_MEMORY, "25165824 bytes");
    ck_assert_int_eq(ashlar_error_opencl_code(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    check_bytes(kept, 4 * KIB, 1);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_command_that_finds_no_memory_is_tried_again_without_spares)
{
    ashlar_context *context = discrete_context();
    ashlar_pool *pool = new_pool(context, NULL);
    cl_mem untouched = new_buffer(context, CL_MEM_READ_WRITE, 4 * KIB);
    ashlar_array *array = NULL;
    OK(ashlar_array_create(context,
                           ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u8"),
                                         .shape = {1, {4 * KIB}}, .cl_buffer = untouched),
                           &array));
    OK(ashlar_pool_free_after(pool, new_block(pool, MIB), NULL));
    strict_leave_memory(0);
    OK(ashlar_fill(array, NULL, NULL));
    ck_assert_uint_eq(stats_of(pool).reserved_bytes, 0);
    clReleaseMemObject(untouched);
    ashlar_context_release(context);
}
END_TEST

START_TEST(host_arrays_cost_the_device_nothing_and_admit_to_copies)
{
    ashlar_context *context = discrete_context();
    ashlar_pool *pool =
        new_pool(context, ASHLAR_PARAMS(ashlar_pool_params, .kind = "host", .pinned = _i));
    ashlar_array_params params = {sizeof params, ashlar_type_named("u8"), {1, {MIB}}, .pool = pool};
    ashlar_array *array = NULL;
    ashlar_device_stats stats = {sizeof stats};
    OK(ashlar_array_create(context, &params, &array));
    OK(ashlar_device_get_stats(context, 0, &stats));
    ck_assert_uint_eq(stats.reserved_bytes, 0);
    params.zero_copy = true;
    REFUSED(ashlar_array_create(context, &params, &array), ASHLAR_ERROR_UNSUPPORTED, "zero-copy");
    ashlar_context_release(context);
}
END_TEST

START_TEST(bytes_are_counted_each_way)
{
    ashlar_context *context = discrete_context();
    ashlar_pool *pool = new_pool(context, NULL);
    ashlar_array *array = new_bytes(context, pool, 5000, 1);
    check_bytes(array, 5000, 1);
    check_bytes(array, 5000, 1);
    ck_assert_uint_eq(stats_of(pool).uploaded_bytes, 5000);
    ck_assert_uint_eq(stats_of(pool).downloaded_bytes, 10000);
    ashlar_context_release(context);
}
END_TEST

/* Fails the nth call or command of a compaction, or loses the device there; false if none is left.
 */
static bool slide_with_fault(strict_fault fault, long nth)
{
    ashlar_context *context = test_context(NULL);
    ashlar_pool *pool = new_pool(
        context, ASHLAR_PARAMS(ashlar_pool_params, .kind = "subbuffer", .parent_bytes = 64 * KIB));
    ashlar_array *gap = new_bytes(context, pool, 4 * KIB, 1);
    ashlar_array *array = new_bytes(context, pool, 56 * KIB, 2);
    ashlar_array_release(gap);
    strict_fail(fault, nth);
    ashlar_status status = try_bytes(context, pool, 8 * KIB, &gap);
    bool hit = strict_failed_call() != NULL;
    ck_assert(hit || status == ASHLAR_OK);
    strict_fail(fault, 0);
    check_bytes(array, 56 * KIB, 2);
    ashlar_context_release(context);
    return hit;
}

START_TEST(a_compaction_that_fails_loses_no_cell)
{
    ck_assert(strict_start(STRICT_DISCRETE));
    long nth = 1;
    while (slide_with_fault((strict_fault)_i, nth))
        nth++;
    ck_assert_int_gt(nth, 2);
}
END_TEST

Suite *test_suite(void)
{
    strict_skip_without_layers();
    Suite *suite = suite_create("discrete pools");
    TCase *tests = test_case(suite, "discrete");
    tcase_add_test(tests, memory_that_runs_out_at_first_use_is_refused_at_allocation);
    tcase_add_test(tests, a_command_that_finds_no_memory_is_tried_again_without_spares);
    tcase_add_loop_test(tests, host_arrays_cost_the_device_nothing_and_admit_to_copies, 0, 2);
    tcase_add_test(tests, bytes_are_counted_each_way);
    tcase_add_loop_test(tests, a_compaction_that_fails_loses_no_cell, STRICT_CALL,
                        STRICT_DEVICE + 1);
    return suite;
}
