/* Shorthand for tests of pools, with plain OpenCL as the witness. */
#include "tests/pool/blocks.h"

#include <stdlib.h>

ashlar_device_info device_of(ashlar_context *context)
{
    ashlar_device_info info = {sizeof info};
    OK(ashlar_device_describe(context, 0, &info));
    return info;
}

cl_command_queue queue_of(ashlar_context *context, ashlar_queue *queue)
{
    cl_command_queue lane = NULL;
    OK(ashlar_queue_get_cl(context, queue, 0, &lane));
    return lane;
}

ashlar_pool *new_pool(ashlar_context *context, const ashlar_pool_params *params)
{
    ashlar_pool *pool = NULL;
    OK(ashlar_pool_create(context, params, &pool));
    return pool;
}

ashlar_pool_stats stats_of(ashlar_pool *pool)
{
    ashlar_pool_stats stats = {sizeof stats};
    OK(ashlar_pool_get_stats(pool, &stats));
    return stats;
}

cl_mem new_buffer(ashlar_context *context, cl_mem_flags flags, uint64_t bytes)
{
    cl_mem buffer = clCreateBuffer(device_of(context).cl_context, flags, bytes, NULL, NULL);
    ck_assert_ptr_nonnull(buffer);
    return buffer;
}

ashlar_status try_block(ashlar_pool *pool, uint64_t bytes, const char *name, ashlar_block **block)
{
    return ashlar_pool_allocate(
        pool, ASHLAR_PARAMS(ashlar_block_params, .bytes = bytes, .name = name), block);
}

ashlar_block *new_block(ashlar_pool *pool, uint64_t bytes)
{
    ashlar_block *block = NULL;
    OK(try_block(pool, bytes, NULL, &block));
    return block;
}

void write_buffer(ashlar_context *context, cl_mem buffer, uint64_t bytes, uint64_t seed)
{
    void *data = test_random_bytes(bytes, seed);
    CL_OK(clEnqueueWriteBuffer(queue_of(context, NULL), buffer, CL_TRUE, 0, bytes, data, 0, NULL,
                               NULL));
    free(data);
}

static void check_and_free(void *got, uint64_t bytes, uint64_t seed)
{
    void *expected = test_random_bytes(bytes, seed);
    ck_assert_msg(memcmp(got, expected, bytes) == 0, "the bytes of seed %d differ", (int)seed);
    free(expected);
    free(got);
}

void check_buffer(ashlar_context *context, cl_mem buffer, uint64_t bytes, uint64_t seed)
{
    void *got = test_allocate(bytes);
    CL_OK(clEnqueueReadBuffer(queue_of(context, NULL), buffer, CL_TRUE, 0, bytes, got, 0, NULL,
                              NULL));
    check_and_free(got, bytes, seed);
}

ashlar_status try_bytes(ashlar_context *context, ashlar_pool *pool, uint64_t bytes,
                        ashlar_array **array)
{
    return ashlar_array_create(context,
                               ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u8"),
                                             .shape = {1, {(int64_t)bytes}}, .pool = pool),
                               array);
}

void write_bytes(ashlar_array *array, uint64_t bytes, uint64_t seed)
{
    void *data = test_random_bytes(bytes, seed);
    OK(ashlar_upload(array, data, NULL, NULL));
    free(data);
}

ashlar_array *new_bytes(ashlar_context *context, ashlar_pool *pool, uint64_t bytes, uint64_t seed)
{
    ashlar_array *array = NULL;
    OK(try_bytes(context, pool, bytes, &array));
    write_bytes(array, bytes, seed);
    return array;
}

void check_bytes(ashlar_array *array, uint64_t bytes, uint64_t seed)
{
    void *got = test_allocate(bytes);
    OK(ashlar_download(array, got, NULL, NULL));
    check_and_free(got, bytes, seed);
}
