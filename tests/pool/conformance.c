/* What every back end must do. To try another, add it to `candidates`. */
#include "doc/examples/file_backend.h"
#include "tests/pool/blocks.h"
#include "tests/share/cuda.h"

#include <stdlib.h>

#define BUDGET_BYTES (4 * MIB)

static const struct {
    ashlar_pool_params params;
    bool callers_parent;
} candidates[] = {
    {{.kind = "device"}},
    {{.kind = "host"}},
    {{.kind = "host", .pinned = true}},
    {{.kind = "shared"}},
    {{.kind = "subbuffer"}},
    {{.kind = "subbuffer", .parent_bytes = BUDGET_BYTES}},
    {{.kind = "subbuffer"}, true},
    {{.backend = &file_backend}},
    {{.kind = "exportable"}}, /* last, since few devices have it */
};

typedef struct rig {
    ashlar_context *context;
    ashlar_pool *pool;
} rig;

static rig open_rig(int candidate)
{
    rig r = {test_context(NULL)};
    ashlar_pool_params params = candidates[candidate].params;
    params.struct_size = sizeof params;
    params.budget_bytes = BUDGET_BYTES;
    if (candidates[candidate].callers_parent)
        params.parent = new_buffer(r.context, CL_MEM_READ_WRITE, BUDGET_BYTES);
    r.pool = new_pool(r.context, &params);
    if (params.parent)
        clReleaseMemObject(params.parent);
    return r;
}

static const uint64_t sizes[] = {1, 3, 127, 128, 129, 513, 4096, 5000, 8 * KIB + 1, 70001, MIB};

START_TEST(blocks_are_buffers_that_share_no_byte)
{
    rig r = open_rig(_i);
    ashlar_block *blocks[COUNT(sizes)] = {0};
    for (size_t round = 0; round < 3; round++) {
        for (size_t i = 0; i < COUNT(sizes); i++) {
            if (blocks[i] && i % 2 != round % 2)
                continue;
            OK(ashlar_pool_free(r.pool, blocks[i]));
            blocks[i] = new_block(r.pool, sizes[i]);
            write_buffer(r.context, ashlar_block_get_cl(blocks[i]), sizes[i], i);
        }
        for (size_t i = 0; i < COUNT(sizes); i++)
            check_buffer(r.context, ashlar_block_get_cl(blocks[i]), sizes[i], i);
    }
    ck_assert_uint_eq(stats_of(r.pool).live_blocks, COUNT(sizes));
    ashlar_context_release(r.context);
}
END_TEST

START_TEST(the_whole_budget_comes_back_after_small_blocks)
{
    rig r = open_rig(_i);
    ashlar_block *extra = NULL;
    for (uint64_t i = 0; i < BUDGET_BYTES / (8 * KIB); i++)
        new_block(r.pool, 8 * KIB);
    REFUSED(try_block(r.pool, 1, "extra", &extra), ASHLAR_ERROR_MEMORY, "4194304 bytes live");
    OK(ashlar_pool_reset(r.pool));
    new_block(r.pool, BUDGET_BYTES);
    ck_assert_uint_eq(stats_of(r.pool).peak_bytes, BUDGET_BYTES);
    ashlar_context_release(r.context);
}
END_TEST

START_TEST(a_freed_block_is_not_reused_while_a_command_needs_it)
{
    rig r = open_rig(_i);
    ashlar_queue *other = NULL;
    OK(ashlar_queue_create(r.context, NULL, &other));
    cl_command_queue lane = queue_of(r.context, other);
    ashlar_block *from = new_block(r.pool, KIB);
    cl_mem to = new_buffer(r.context, CL_MEM_READ_WRITE, KIB);
    write_buffer(r.context, ashlar_block_get_cl(from), KIB, 1);
    cl_event gate = clCreateUserEvent(device_of(r.context).cl_context, NULL);
    CL_OK(clEnqueueCopyBuffer(lane, ashlar_block_get_cl(from), to, 0, 0, KIB, 1, &gate, NULL));

    OK(ashlar_pool_free(r.pool, from));
    ashlar_block *next = new_block(r.pool, KIB);
    ck_assert_uint_eq(stats_of(r.pool).pending_bytes, KIB);
    write_buffer(r.context, ashlar_block_get_cl(next), KIB, 2);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(lane));
    check_buffer(r.context, to, KIB, 1);
    clReleaseEvent(gate);
    clReleaseMemObject(to);
    ashlar_context_release(r.context);
}
END_TEST

START_TEST(arrays_keep_their_cells_beside_one_another)
{
    rig r = open_rig(_i);
    ashlar_array *arrays[COUNT(sizes)];
    for (size_t i = 0; i < COUNT(sizes); i++)
        arrays[i] = new_bytes(r.context, r.pool, sizes[i], i);
    ashlar_pool_release(r.pool);
    for (size_t i = 0; i < COUNT(sizes); i++)
        check_bytes(arrays[i], sizes[i], i);
    ashlar_context_release(r.context);
}
END_TEST

START_TEST(kernels_and_the_host_take_turns_while_a_neighbour_is_mapped)
{
    rig r = open_rig(_i);
    ashlar_kernel *add = NULL;
    const char *source = "kernel void add(a_PARAM) { a_FOREACH(x) { a_SET(x, a_GET(x) + 1); } }";
    OK(ashlar_kernel_create(r.context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source),
                            &add));
    ashlar_array *neighbour = new_bytes(r.context, r.pool, 1000, 1);
    ashlar_array *array = new_bytes(r.context, r.pool, 1000, 2);
    ashlar_arg arg = ASHLAR_ARRAY_ARG("a", array);
    ashlar_launch_params launch = {sizeof launch, &arg, 1};
    uint8_t cells[1000];
    memset(cells, 1, sizeof cells);
    OK(ashlar_map(neighbour, ASHLAR_UPDATE, NULL));
    OK(ashlar_upload(array, cells, NULL, NULL));
    OK(ashlar_launch(add, &launch, NULL));
    void *mapped = NULL;
    OK(ashlar_map(array, ASHLAR_UPDATE, NULL));
    OK(ashlar_mapped_pointer(array, &mapped, NULL));
    for (size_t i = 0; i < COUNT(cells); i++)
        ((uint8_t *)mapped)[i]++;
    OK(ashlar_unmap(array, NULL));
    OK(ashlar_launch(add, &launch, NULL));
    OK(ashlar_unmap(neighbour, NULL));
    OK(ashlar_download(array, cells, NULL, NULL));
    for (size_t i = 0; i < COUNT(cells); i++)
        ck_assert_int_eq(cells[i], 4);
    check_bytes(neighbour, 1000, 1);
    ashlar_context_release(r.context);
}
END_TEST

START_TEST(compaction_makes_room_and_keeps_every_cell)
{
    rig r = open_rig(_i);
    enum { ARRAYS = 512, BYTES = 8192 };
    ashlar_array *arrays[ARRAYS];
    for (size_t i = 0; i < ARRAYS; i++)
        arrays[i] = new_bytes(r.context, r.pool, BYTES, i);
    for (size_t i = 0; i < ARRAYS; i += 2)
        ashlar_array_release(arrays[i]);
    ashlar_array *large = new_bytes(r.context, r.pool, BUDGET_BYTES * 47 / 100, ARRAYS);
    ck_assert_uint_gt(stats_of(r.pool).compacted_bytes, 0);
    for (size_t i = 1; i < ARRAYS; i += 2)
        check_bytes(arrays[i], BYTES, i);
    check_bytes(large, BUDGET_BYTES * 47 / 100, ARRAYS);
    ashlar_context_release(r.context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("conformance");
    const int count = (int)COUNT(candidates) - !cuda_is_there();
    TCase *tests = test_case(suite, "blocks");
    tcase_add_loop_test(tests, blocks_are_buffers_that_share_no_byte, 0, count);
    tcase_add_loop_test(tests, the_whole_budget_comes_back_after_small_blocks, 0, count);
    /* Not for Oclgrind, whose clFlush() waits, and so for ever behind a user event. */
    tcase_add_loop_test(test_case(suite, "large"),
                        a_freed_block_is_not_reused_while_a_command_needs_it, 0, count);
    tests = test_case(suite, "arrays");
    tcase_add_loop_test(tests, arrays_keep_their_cells_beside_one_another, 0, count);
    tcase_add_loop_test(tests, compaction_makes_room_and_keeps_every_cell, 0, count);
    tcase_add_loop_test(test_case(suite, "kernels"),
                        kernels_and_the_host_take_turns_while_a_neighbour_is_mapped, 0, count);
    return suite;
}
