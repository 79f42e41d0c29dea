/* Pools' counters, maps and leak reports, the caller's own memory, and bad input. */
#include "tests/pool/blocks.h"

#include <stdio.h>
#include <stdlib.h>

#define POOL(...) ASHLAR_PARAMS(ashlar_pool_params, __VA_ARGS__)
#define FLOATS(count, ...) \
    ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("f32"), .shape = {1, {count}}, \
                  __VA_ARGS__)
#define LOG_BYTES 1024

START_TEST(counters_follow_blocks_and_trim)
{
    ashlar_context *context = test_context(NULL);
    ashlar_pool *pool = new_pool(context, POOL(.budget_bytes = 8 * MIB));
    ashlar_block *small = new_block(pool, 4 * KIB);
    ashlar_block *large = new_block(pool, MIB + 1);
    ashlar_pool_stats stats = stats_of(pool);
    ck_assert_uint_eq(stats.live_blocks, 2);
    ck_assert_uint_eq(stats.live_bytes, 4 * KIB + MIB + 1);
    ck_assert_uint_eq(stats.reserved_bytes, stats.live_bytes + stats.largest_free_bytes);
    cl_mem buffer = ashlar_block_get_cl(large);
    OK(ashlar_pool_free_after(pool, large, NULL));
    ck_assert_uint_eq(stats_of(pool).largest_free_bytes, MIB + 1);
    large = new_block(pool, MIB);
    ck_assert_ptr_eq(ashlar_block_get_cl(large), buffer);
    OK(ashlar_pool_free_after(pool, large, NULL));
    OK(ashlar_pool_trim(pool));
    ck_assert_uint_eq(stats_of(pool).reserved_bytes, stats.reserved_bytes - MIB - 1);
    ashlar_pool_release(pool);
    OK(ashlar_pool_free_after(pool, small, NULL));
    ashlar_device_stats device = {sizeof device};
    OK(ashlar_device_get_stats(context, 0, &device));
    ck_assert_uint_eq(device.reserved_bytes, 0);
    ck_assert_uint_eq(device.peak_bytes, stats.peak_bytes);
    ashlar_context_release(context);
}
END_TEST

START_TEST(freed_blocks_serve_their_size_again_until_a_trim)
{
    ashlar_context *context = test_context(NULL);
    ashlar_pool *pool = new_pool(context, NULL);
    ashlar_block *blocks[] = {new_block(pool, KIB), new_block(pool, 2 * KIB)};
    cl_mem buffers[2];
    for (int i = 0; i < 2; i++) {
        buffers[i] = ashlar_block_get_cl(blocks[i]);
        CL_OK(clRetainMemObject(buffers[i])); /* so that no new one can have its address */
        OK(ashlar_pool_free_after(pool, blocks[i], NULL));
    }
    for (int i = 1; i >= 0; i--) {
        blocks[i] = new_block(pool, (uint64_t)(i + 1) * KIB);
        ck_assert_ptr_eq(ashlar_block_get_cl(blocks[i]), buffers[i]);
        CL_OK(clReleaseMemObject(buffers[i]));
        OK(ashlar_pool_free_after(pool, blocks[i], NULL));
    }
    OK(ashlar_pool_trim(pool));
    ck_assert_uint_eq(stats_of(pool).reserved_bytes, 0);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_freed_block_does_not_divide_a_parent)
{
    ashlar_context *context = test_context(NULL);
    ashlar_pool *pool = new_pool(context, POOL(.kind = "subbuffer", .parent_bytes = 64 * KIB));
    OK(ashlar_pool_free_after(pool, new_block(pool, 4 * KIB), NULL));
    for (int i = 0; i < 2; i++)
        new_block(pool, 32 * KIB);
    ck_assert_uint_eq(stats_of(pool).live_bytes, 64 * KIB);
    OK(ashlar_pool_reset(pool));
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_reset_frees_blocks_and_leaves_arrays)
{
    ashlar_context *context = test_context(NULL);
    ashlar_pool *pool = new_pool(context, NULL);
    ashlar_array *array = new_bytes(context, pool, 1000, 1);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 20; i++)
            write_buffer(context, ashlar_block_get_cl(new_block(pool, 500)), 500, 2);
        OK(ashlar_pool_reset(pool));
        ck_assert_uint_eq(stats_of(pool).live_bytes, 1000);
    }
    check_bytes(array, 1000, 1);
    ashlar_context_release(context);
}
END_TEST

START_TEST(the_map_lists_blocks_by_state_and_escapes_names)
{
    ashlar_context *context = test_context(NULL);
    ashlar_pool *pool = new_pool(context, POOL(.kind = "subbuffer", .parent_bytes = 64 * KIB));
    ashlar_block *block = NULL;
    ashlar_array *array = NULL;
    ashlar_fence *gate = NULL;
    OK(ashlar_fence_create(context, &gate));
    OK(try_block(pool, 4096, "two\nlines \\ \xc3\xa9", &block));
    OK(ashlar_array_create(context, FLOATS(2048, .pool = pool, .name = "heat"), &array));
    OK(ashlar_pool_free_after(pool, new_block(pool, 5), gate));
    char *text = NULL;
    OK(ashlar_pool_dump(pool, &text));
    ck_assert_str_eq(text, "ashlar-pool 1\n"
                           "pool subbuffer 0\n"
                           "slab 0 65536\n"
                           "block 0 4096 fixed two\\x0alines \\x5c \xc3\xa9\n"
                           "block 4096 8192 live heat\n"
                           "block 12288 5 pending block\n");
    free(text);
    ashlar_context_release(context);
}
END_TEST

static void keep_message(void *log, const char *message)
{
    size_t used = strlen(log);
    snprintf((char *)log + used, LOG_BYTES - used, "%s\n", message);
}

START_TEST(blocks_never_freed_are_reported_by_name)
{
    char log[LOG_BYTES] = "";
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .log = keep_message, .user = log));
    ashlar_pool *pool = new_pool(context, NULL);
    ashlar_block *block = NULL;
    OK(try_block(pool, 123, "forgotten", &block));
    OK(try_block(pool, 456, "tidy", &block));
    OK(ashlar_pool_free(pool, block));
    ashlar_context_release(context);
    ck_assert_ptr_nonnull(strstr(log, "\"forgotten\" of 123 bytes"));
    ck_assert_ptr_null(strstr(log, "tidy"));
}
END_TEST

static ashlar_status give_little(void *user, const ashlar_device_info *device, uint64_t bytes,
                                 ashlar_memory *memory)
{
    if (user)
        memory->cl_buffer = clCreateBuffer(device->cl_context, 0, bytes - 1, NULL, NULL);
    return ASHLAR_OK;
}

START_TEST(bad_pools_are_refused)
{
    ashlar_context *context = test_context(NULL);
    ashlar_pool *pool = NULL;
    ashlar_block *block = NULL;
    ashlar_backend backend = {sizeof backend, "mean"};
    const struct {
        const ashlar_pool_params *params;
        const char *words;
    } bad[] = {
        {POOL(.kind = "gpu"), "no pool \"gpu\""},
        {POOL(.pinned = true), "only a host pool"},
        {POOL(.parent_bytes = 1), "only a subbuffer pool"},
        {POOL(.kind = "subbuffer", .parent_bytes = UINT64_MAX), "allocation limit"},
        {POOL(.kind = "host", .backend = &backend), "not both"},
        {POOL(.backend = &backend), "no `acquire`"},
    };
    for (size_t i = 0; i < COUNT(bad); i++)
        REFUSED(ashlar_pool_create(context, bad[i].params, &pool), ASHLAR_ERROR_ARGUMENT,
                bad[i].words);
    backend.acquire = give_little;
    REFUSED(try_block(new_pool(context, POOL(.backend = &backend)), 9, NULL, &block),
            ASHLAR_ERROR_ARGUMENT, "back end mean: it gave no buffer");
    REFUSED(
        try_block(new_pool(context, POOL(.backend = &backend, .user = &block)), 9, NULL, &block),
        ASHLAR_ERROR_ARGUMENT, "were asked");
    ashlar_context_release(context);
}
END_TEST

START_TEST(bad_blocks_are_refused_and_others_stay)
{
    ashlar_context *context = test_context(NULL);
    ashlar_pool *pool = new_pool(context, NULL);
    ashlar_block *block = new_block(pool, 100);
    ashlar_block *other = NULL;
    char name[ASHLAR_MAX_NAME + 2] = "";
    memset(name, 'x', ASHLAR_MAX_NAME + 1);
    write_buffer(context, ashlar_block_get_cl(block), 100, 1);
    REFUSED(try_block(pool, 0, NULL, &other), ASHLAR_ERROR_ARGUMENT, "at least 1 byte");
    REFUSED(try_block(pool, UINT64_MAX, NULL, &other), ASHLAR_ERROR_MEMORY, "allocation limit");
    REFUSED(try_block(pool, 1, name, &other), ASHLAR_ERROR_ARGUMENT, "longer than 63");
    REFUSED(ashlar_pool_allocate(pool, ASHLAR_PARAMS(ashlar_block_params, .bytes = 1, .device = 9),
                                 &other),
            ASHLAR_ERROR_ARGUMENT, "9");
    REFUSED(ashlar_pool_free(new_pool(context, NULL), block), ASHLAR_ERROR_ARGUMENT,
            "another pool");
    check_buffer(context, ashlar_block_get_cl(block), 100, 1);
    OK(ashlar_pool_free(pool, block));
    ashlar_context_release(context);
}
END_TEST

START_TEST(host_memory_is_wrapped_once_for_writing)
{
    ashlar_context *context = test_context(NULL);
    float *cells = aligned_alloc(4096, 8192);
    ashlar_array *first = NULL;
    ashlar_array *second = NULL;
    OK(ashlar_array_create(
        context, FLOATS(1024, .host = cells, .host_bytes = 4096, .name = "first"), &first));
    REFUSED(
        ashlar_array_create(context, FLOATS(8, .host = cells + 1023, .host_bytes = 32), &second),
        ASHLAR_ERROR_ARGUMENT, "that \"first\" wraps");
    REFUSED(ashlar_array_create(context, FLOATS(8, .host = (char *)cells + 4097, .host_bytes = 32),
                                &second),
            ASHLAR_ERROR_ARGUMENT, "align");
    REFUSED(ashlar_array_create(
                context,
                FLOATS(8, .host = cells + 1024, .host_bytes = 32, .pool = new_pool(context, NULL)),
                &second),
            ASHLAR_ERROR_ARGUMENT, "only in a host pool");
    OK(ashlar_array_create(context, FLOATS(8, .host = cells + 1024, .host_bytes = 32), &second));
    ashlar_array_release(first);
    for (int i = 0; i < 2; i++)
        OK(ashlar_array_create(
            context, FLOATS(1024, .host = cells, .host_bytes = 4096, .read_only = true), &first));
    ashlar_context_release(context);
    free(cells);
}
END_TEST

START_TEST(unfit_buffers_are_not_wrapped)
{
    ashlar_context *context = test_context(NULL);
    ashlar_context *stranger = test_context(NULL);
    cl_mem whole = new_buffer(context, CL_MEM_READ_WRITE, 8192);
    const struct {
        cl_mem buffer;
        const char *words;
    } bad[] = {
        {clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){4096, 4096},
                           NULL),
         "overlap"},
        {new_buffer(stranger, CL_MEM_READ_WRITE, 4096), "another cl_context"},
        {new_buffer(context, CL_MEM_READ_ONLY, 4096), "CL_MEM_READ_ONLY"},
        {new_buffer(context, CL_MEM_WRITE_ONLY, 4096), "CL_MEM_WRITE_ONLY"},
        {new_buffer(context, CL_MEM_READ_WRITE, 4095), "has 4095 bytes"},
    };
    ashlar_array *array = NULL;
    ashlar_pool *pool = NULL;
    OK(ashlar_array_create(context, FLOATS(1025, .cl_buffer = whole), &array));
    REFUSED(ashlar_pool_create(context, POOL(.kind = "subbuffer", .parent = whole), &pool),
            ASHLAR_ERROR_ARGUMENT, "overlap");
    REFUSED(ashlar_pool_create(context, POOL(.kind = "subbuffer", .parent = bad[0].buffer), &pool),
            ASHLAR_ERROR_ARGUMENT, "itself a sub-buffer");
    for (size_t i = 0; i < COUNT(bad); i++) {
        REFUSED(ashlar_array_create(context, FLOATS(1024, .cl_buffer = bad[i].buffer), &array),
                ASHLAR_ERROR_ARGUMENT, bad[i].words);
        clReleaseMemObject(bad[i].buffer);
    }
    clReleaseMemObject(whole);
    ashlar_context_release(stranger);
    ashlar_context_release(context);
}
END_TEST

/* The caller's cl_context, on up to two devices of the tested one's platform. */
static cl_context shared_cl_context(void)
{
    ashlar_context *context = test_context(NULL);
    cl_platform_id platform = NULL;
    cl_device_id devices[2];
    cl_uint count = 0;
    CL_OK(clGetDeviceInfo(device_of(context).cl_device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                          &platform, NULL));
    CL_OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count));
    cl_context made = clCreateContext(NULL, count < 2 ? 1 : 2, devices, NULL, NULL, NULL);
    ashlar_context_release(context);
    return made;
}

START_TEST(devices_fill_their_shares_of_the_callers_buffer)
{
    setenv("POCL_DEVICES", "pthread pthread", 0);
    cl_context theirs = shared_cl_context();
    ashlar_context *context =
        test_context(ASHLAR_PARAMS(ashlar_context_params, .cl_context = theirs));
    cl_mem parent = new_buffer(context, CL_MEM_READ_WRITE, 8192);
    ashlar_pool *pool = new_pool(context, POOL(.kind = "subbuffer", .parent = parent));
    ashlar_array *halves[2];
    int count = 0;
    OK(ashlar_device_count(context, &count));
    for (int i = 0; i < 2; i++)
        OK(ashlar_array_create(context, FLOATS(1024, .pool = pool, .device = i % count),
                               &halves[i]));
    for (int i = 0; i < 2; i++)
        OK(ashlar_fill(halves[i], &(float){(float)i + 1}, &(ashlar_async){sizeof(ashlar_async)}));
    OK(ashlar_finish(context, NULL));
    float cells[2048];
    CL_OK(clEnqueueReadBuffer(queue_of(context, NULL), parent, CL_TRUE, 0, sizeof cells, cells, 0,
                              NULL, NULL));
    for (size_t i = 0; i < COUNT(cells); i++)
        ck_assert_float_eq(cells[i], i < 1024 ? 1 : 2);
    ashlar_context_release(context);
    clReleaseMemObject(parent);
    clReleaseContext(theirs);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("control");
    TCase *tests = test_case(suite, "blocks");
    tcase_add_test(tests, counters_follow_blocks_and_trim);
    tcase_add_test(tests, freed_blocks_serve_their_size_again_until_a_trim);
    tcase_add_test(tests, a_freed_block_does_not_divide_a_parent);
    tcase_add_test(tests, the_map_lists_blocks_by_state_and_escapes_names);
    tcase_add_test(tests, blocks_never_freed_are_reported_by_name);
    tcase_add_test(tests, bad_pools_are_refused);
    tcase_add_test(tests, bad_blocks_are_refused_and_others_stay);
    tests = test_case(suite, "arrays");
    tcase_add_test(tests, a_reset_frees_blocks_and_leaves_arrays);
    tcase_add_test(tests, host_memory_is_wrapped_once_for_writing);
    tcase_add_test(tests, unfit_buffers_are_not_wrapped);
    tcase_add_test(tests, devices_fill_their_shares_of_the_callers_buffer);
    return suite;
}
