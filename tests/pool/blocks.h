/* Shorthand for tests of pools, with plain OpenCL as the witness. */
#ifndef ASHLAR_TESTS_POOL_BLOCKS_H
#define ASHLAR_TESTS_POOL_BLOCKS_H

#include "tests/support/support.h"

#include <CL/cl.h>

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)
#define CL_OK(call) ck_assert_int_eq(call, CL_SUCCESS)

ashlar_device_info device_of(ashlar_context *context);
cl_command_queue queue_of(ashlar_context *context, ashlar_queue *queue);
ashlar_pool *new_pool(ashlar_context *context, const ashlar_pool_params *params);
ashlar_pool_stats stats_of(ashlar_pool *pool);
cl_mem new_buffer(ashlar_context *context, cl_mem_flags flags, uint64_t bytes);

ashlar_status try_block(ashlar_pool *pool, uint64_t bytes, const char *name, ashlar_block **block);
ashlar_block *new_block(ashlar_pool *pool, uint64_t bytes);

/* Writes, and checks for, the random bytes of a seed. */
void write_buffer(ashlar_context *context, cl_mem buffer, uint64_t bytes, uint64_t seed);
void check_buffer(ashlar_context *context, cl_mem buffer, uint64_t bytes, uint64_t seed);

/* An array of bytes, and the same for one. */
ashlar_status try_bytes(ashlar_context *context, ashlar_pool *pool, uint64_t bytes,
                        ashlar_array **array);
ashlar_array *new_bytes(ashlar_context *context, ashlar_pool *pool, uint64_t bytes, uint64_t seed);
void write_bytes(ashlar_array *array, uint64_t bytes, uint64_t seed);
void check_bytes(ashlar_array *array, uint64_t bytes, uint64_t seed);

#endif
