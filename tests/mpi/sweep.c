/* Each allocation of one rank fails in turn: all ranks must end alike, and none may hang or leak.
 */
#include "tests/mpi/ranks.h"

#include "lib/base/error.h"
#include "tests/faults/heap.h"

enum { ROWS = 8, COLUMNS = 6 };

static ashlar_kernel *kernel;
static ashlar_query *query;

/* Adds an array three times to a copy of it that is spread otherwise, by way of a file. */
static ashlar_status play(ashlar_array **arrays, uint32_t *cells)
{
    ashlar_array_params params = {sizeof params, ashlar_type_named("u32"), {2, {ROWS, COLUMNS}}};
    ASH_TRY(ashlar_mpi_array_create(team, &params, &arrays[0]));
    ASH_TRY(ashlar_mpi_scatter(team, arrays[0], cells, 1));
    ASH_TRY(ashlar_mpi_file_save(team, arrays[0], "sweep.npy", NULL));
    params.split = ASHLAR_PARAMS(ashlar_split, .parts = {1, rank_count});
    ASH_TRY(ashlar_mpi_file_load(team, "sweep.npy", &params, NULL, &arrays[1]));
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", arrays[0], ASHLAR_READ),
                         ASHLAR_ARRAY_ARG("dst", arrays[1], .reach = ASHLAR_AROUND(0))};
    ASH_TRY(ashlar_mpi_launch(
        team, kernel, ASHLAR_PARAMS(ashlar_launch_params, args, 2, .steps = 3, .depth = 2)));
    ASH_TRY(ashlar_mpi_query_run(
        team, query, ASHLAR_PARAMS(ashlar_query_run_params, .args = args, .arg_count = 2), NULL));
    ASH_TRY(ashlar_mpi_copy(team, arrays[0], arrays[1]));
    return ashlar_mpi_gather(team, arrays[0], cells, 0);
}

/* Returns whether the failure happened. */
static bool play_failing(int victim, long nth)
{
    uint32_t cells[ROWS * COLUMNS];
    for (uint32_t i = 0; i < COUNT(cells); i++)
        cells[i] = i;
    ashlar_array *arrays[2] = {0};
    heap_fail(own_rank == victim ? nth : 0);
    ashlar_status status = play(arrays, cells);
    bool failed = !ranks_all(!heap_failed_call());
    heap_fail(0);
    ashlar_array_release(arrays[0]);
    ashlar_array_release(arrays[1]);
    bool added = true;
    for (uint32_t i = 0; own_rank == 0 && i < COUNT(cells); i++)
        added &= cells[i] == 4 * i;
    bool all_right = ranks_all(status == ASHLAR_OK && added);
    bool all_refused = ranks_all(failed && status == ASHLAR_ERROR_MEMORY);
    ck_assert_msg(all_right || all_refused, "allocation %ld of rank %d: status %d, %s", nth, victim,
                  status, ashlar_error_message());
    return failed;
}

START_TEST(any_allocation_may_fail_on_one_rank)
{
    ashlar_mpi_release(team);
    size_t live_count = heap_live_count();
    OK(ashlar_mpi_create(MPI_COMM_WORLD, NULL, &team));
    kernel = ranks_kernel("tests/mpi/kernels.cl", "add_to");
    ashlar_step sum = ASHLAR_STEP(ASHLAR_SUM);
    OK(ashlar_query_create(ashlar_mpi_get_context(team),
                           ASHLAR_PARAMS(ashlar_query_params, .steps = &sum, .step_count = 1),
                           &query));
    play_failing(0, 0);
    for (int victim = 0; victim < rank_count; victim++) {
        long nth = 1;
        while (play_failing(victim, nth))
            nth++;
        ck_assert_int_gt(nth, 20);
    }
    ashlar_mpi_release(team);
    team = NULL;
    ck_assert_uint_eq(heap_live_count(), live_count);
}

Suite *test_suite(void)
{
    Suite *suite = ranks_suite("sweep");
    tcase_add_test(test_case(suite, "large"), any_allocation_may_fail_on_one_rank);
    return suite;
}
