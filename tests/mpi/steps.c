/* Steps over ranks, against plain loops on the host. It runs on four ranks. */
#include "tests/mpi/ranks.h"

#include <stdlib.h>

enum { ROWS = 90, COLUMNS = 70, STEPS = 8 };

static int messages;

/* MPI's profiling interface lets a program stand in for a call. */
int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    messages++;
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

static int inside(int at, int extent, bool wraps)
{
    return wraps ? (at + extent) % extent : at < 0 ? 0 : at < extent ? at : extent - 1;
}

static void nine_on_host(uint32_t (*cells)[COLUMNS], bool wraps)
{
    uint32_t sums[ROWS][COLUMNS] = {{0}};
    for (int at = 0; at < ROWS * COLUMNS; at++)
        for (int i = 0, y = at / COLUMNS, x = at % COLUMNS; i < 9; i++)
            sums[y][x] =
                sums[y][x] * 31 +
                cells[inside(y + i / 3 - 1, ROWS, wraps)][inside(x + i % 3 - 1, COLUMNS, wraps)];
    memcpy(cells, sums, sizeof sums);
}

/* Gives the number of messages that this rank sent. */
static int take_steps(const ashlar_split *split, bool wraps, int steps, int depth)
{
    uint32_t(*cells)[COLUMNS] = test_random_bytes(sizeof(uint32_t[ROWS][COLUMNS]), 1);
    ashlar_array *arrays[2];
    for (int i = 0; i < 2; i++)
        arrays[i] = ranks_array("u32", (ashlar_shape){2, {ROWS, COLUMNS}}, NULL, split);
    OK(ashlar_mpi_scatter(team, arrays[0], cells, 0));
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", arrays[0], ASHLAR_READ,
                                                wraps ? ASHLAR_WRAP : ASHLAR_CLAMP,
                                                ASHLAR_AROUND(1)),
                               ASHLAR_ARRAY_ARG("dst", arrays[1], ASHLAR_WRITE),
                               ASHLAR_VALUE_ARG("reach", "i32", &(int){1})};
    messages = 0;
    OK(ashlar_mpi_launch(team, ranks_kernel("tests/mpi/kernels.cl", "nine"),
                         ASHLAR_PARAMS(ashlar_launch_params, args, COUNT(args), .steps = steps,
                                       .swap = "src:dst", .depth = depth)));
    int sent = messages;
    for (int step = 0; step < steps; step++)
        nine_on_host(cells, wraps);
    ranks_expect(arrays[steps % 2], cells, sizeof(uint32_t[ROWS][COLUMNS]));
    free(cells);
    return sent;
}

START_TEST(halos_k_deep_take_k_times_fewer_messages)
{
    const ashlar_split *split = ASHLAR_PARAMS(ashlar_split, .parts = {4 >> _i, 1 << _i});
    int single = take_steps(split, _i, STEPS, 1);
    ck_assert_int_gt(single, 0);
    for (int depth = 2; depth <= STEPS; depth *= 2)
        ck_assert_int_eq(take_steps(split, _i, STEPS, depth), single / depth);
    ck_assert_int_lt(take_steps(split, _i, STEPS, 0), single);
}

START_TEST(thin_and_empty_pieces_take_any_count_of_steps)
{
    const ashlar_split *uneven =
        ASHLAR_PARAMS(ashlar_split, .parts = {4}, .weights = (double[]){0, 30, 1, 20});
    for (int depth = 0; depth <= 5; depth++)
        take_steps(uneven, _i, 7, depth);
}

Suite *test_suite(void)
{
    Suite *suite = ranks_suite("steps");
    TCase *tests = test_case(suite, "steps");
    tcase_add_loop_test(tests, halos_k_deep_take_k_times_fewer_messages, 0, 2);
    tcase_add_loop_test(tests, thin_and_empty_pieces_take_any_count_of_steps, 0, 2);
    return suite;
}
