/* Arrays over ranks, against plain loops on the host. It runs on four ranks. */
#include "tests/mpi/ranks.h"

#include <stdio.h>
#include <stdlib.h>

#define KERNELS "tests/mpi/kernels.cl"
#define SHAPE ((ashlar_shape){2, {ROWS, COLUMNS}})
#define PARTS(...) ASHLAR_PARAMS(ashlar_split, .parts = {__VA_ARGS__})

enum { ROWS = 23, COLUMNS = 19 };

static uint32_t input[ROWS][COLUMNS];
static uint32_t expected[ROWS][COLUMNS];

static void draw(void *user, const int64_t *cell, void *value)
{
    (void)user;
    *(uint32_t *)value = input[cell[0]][cell[1]];
}

static ashlar_array *filled(const char *layout, const ashlar_split *split)
{
    ashlar_array *array = ranks_array("u32", SHAPE, layout, split);
    OK(ashlar_fill_with(array, draw, NULL, NULL));
    return array;
}

static ashlar_status launch(const char *name, const ashlar_arg *args, size_t count)
{
    return ashlar_mpi_launch(team, ranks_kernel(KERNELS, name),
                             ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = count));
}

static ashlar_status launch_nine(ashlar_array *src, ashlar_array *dst, int reach, bool wraps)
{
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", src, ASHLAR_READ,
                                          wraps ? ASHLAR_WRAP : ASHLAR_CLAMP, ASHLAR_AROUND(reach)),
                         ASHLAR_ARRAY_ARG("dst", dst, ASHLAR_WRITE),
                         ASHLAR_VALUE_ARG("reach", "i32", &reach)};
    return launch("nine", args, COUNT(args));
}

static int inside(int at, int extent, bool wraps)
{
    return wraps ? (at % extent + extent) % extent : at < 0 ? 0 : at < extent ? at : extent - 1;
}

static void check_nine(ashlar_array *src, ashlar_array *dst, int reach, bool wraps)
{
    memset(expected, 0, sizeof expected);
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            for (int i = 0; i < 9; i++)
                expected[y][x] = expected[y][x] * 31 +
                                 input[inside(y + (i / 3 - 1) * reach, ROWS, wraps)]
                                      [inside(x + (i % 3 - 1) * reach, COLUMNS, wraps)];
    /* The second time, a rank goes by the neighbours that it found the first. */
    for (int time = 0; time < 2; time++) {
        OK(ashlar_fill(dst, NULL, NULL));
        OK(launch_nine(src, dst, reach, wraps));
        ranks_expect(dst, expected, sizeof expected);
    }
}

static ashlar_box owned(ashlar_array *array, int rank)
{
    ashlar_box box;
    OK(ashlar_mpi_get_owned(team, array, rank, &box));
    return box;
}

START_TEST(corners_and_wrapped_borders_arrive_from_any_distance)
{
    for (int across = 1; across <= 2; across++)
        for (int reach = 1; reach < 30; reach += 7)
            check_nine(filled(NULL, PARTS(4 / across, across)),
                       filled(NULL, PARTS(4 / across, across)), reach, _i);
}

START_TEST(combined_writes_go_to_their_owners)
{
    ashlar_array *dst = filled(NULL, PARTS(2, 2));
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("src", filled(NULL, PARTS(4 >> _i, 1 << _i)), ASHLAR_READ),
        ASHLAR_ARRAY_ARG("dst", dst, ASHLAR_UPDATE, ASHLAR_WRAP,
                         ASHLAR_AROUND(_i == 2 ? ASHLAR_AUTO : 2), .combine = ASHLAR_COMBINE_ADD)};
    OK(launch("scatter", args, COUNT(args)));
    memcpy(expected, input, sizeof expected);
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            expected[inside(y + (int)(input[y][x] % 5) - 2, ROWS, true)]
                    [inside(x + (int)(input[y][x] / 5 % 5) - 2, COLUMNS, true)] += input[y][x];
    ranks_expect(dst, expected, sizeof expected);
}

START_TEST(disjoint_writes_go_to_their_owners)
{
    ashlar_array *dst = filled(NULL, PARTS(2, 2));
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("src", filled(NULL, PARTS(4 >> _i, 1 << _i)), ASHLAR_READ),
        ASHLAR_ARRAY_ARG("dst", dst, .reach = ASHLAR_AROUND(2),
                         .combine = ASHLAR_COMBINE_DISJOINT)};
    OK(launch("push", args, COUNT(args)));
    memcpy(expected, input, sizeof expected);
    for (int y = 2; y < ROWS; y++)
        for (int x = 1; x < COLUMNS; x++)
            expected[y - 2][x - 1] ^= input[y][x] >> 1;
    ranks_expect(dst, expected, sizeof expected);
}

START_TEST(a_reach_is_found_by_all_ranks_together)
{
    const ashlar_split *uneven =
        ASHLAR_PARAMS(ashlar_split, .parts = {4}, .weights = (double[]){0, 1, 2, 3});
    ashlar_array *dst = filled(NULL, uneven);
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", filled(NULL, PARTS(2, 2)), ASHLAR_READ,
                                                .reach = ASHLAR_AROUND(ASHLAR_AUTO)),
                               ASHLAR_ARRAY_ARG("dst", dst, ASHLAR_WRITE)};
    OK(launch("halve", args, COUNT(args)));
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            expected[y][x] = input[inside(2 * y - x / 3, ROWS, false)][x / 2];
    ranks_expect(dst, expected, sizeof expected);
}

START_TEST(ranks_with_no_cells_take_part)
{
    const ashlar_split *split =
        ASHLAR_PARAMS(ashlar_split, .parts = {4}, .weights = (double[]){0, 1, 0, 3});
    ashlar_array *src = filled(NULL, split);
    ck_assert(owned(src, 0).extent[0] == 0 && owned(src, 1).extent[0] == 6);
    check_nine(src, filled(NULL, split), 1, true);
    check_nine(src, filled(NULL, PARTS(2, 2)), 1, true);
}

START_TEST(every_pool_serves)
{
    static const char *const names[] = {"host", "shared", "subbuffer"};
    for (size_t i = 0; i < COUNT(names); i++) {
        ashlar_array_params params = {sizeof params, ashlar_type_named("u32"), SHAPE};
        ashlar_array *arrays[2];
        OK(ashlar_pool_named(ashlar_mpi_get_context(team), names[i], &params.pool));
        OK(ashlar_mpi_array_create(team, &params, &arrays[0]));
        OK(ashlar_mpi_array_create(team, &params, &arrays[1]));
        OK(ashlar_mpi_scatter(team, arrays[0], own_rank == 1 ? input : NULL, 1));
        check_nine(arrays[0], arrays[1], 1, true);
    }
}

START_TEST(pieces_larger_than_their_devices_are_streamed)
{
    enum { EDGE = 1500 };
    ashlar_mpi *small = NULL;
    OK(ashlar_mpi_create(MPI_COMM_WORLD,
                         ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = 1 << 20), &small));
    ashlar_mpi *usual = team;
    team = small;
    ashlar_array_params params = {sizeof params, ashlar_type_named("u32"), {2, {EDGE, EDGE}}};
    ashlar_array *arrays[2];
    uint32_t(*cells)[EDGE] = test_random_bytes(sizeof(uint32_t[EDGE][EDGE]), 1);
    uint32_t(*sums)[EDGE] = test_allocate(sizeof(uint32_t[EDGE][EDGE]));
    for (int at = 0; at < EDGE * EDGE; at++)
        for (int i = 0, y = at / EDGE, x = at % EDGE; i < 9; i++)
            sums[y][x] =
                sums[y][x] * 31 +
                cells[inside(y + i / 3 - 1, EDGE, true)][inside(x + i % 3 - 1, EDGE, true)];
    OK(ashlar_pool_named(ashlar_mpi_get_context(team), "host", &params.pool));
    OK(ashlar_mpi_array_create(team, &params, &arrays[0]));
    OK(ashlar_mpi_array_create(team, &params, &arrays[1]));
    OK(ashlar_mpi_scatter(team, arrays[0], cells, 0));
    OK(launch_nine(arrays[0], arrays[1], 1, true));
    ranks_expect(arrays[1], sums, sizeof(uint32_t[EDGE][EDGE]));
    team = usual;
    ashlar_mpi_release(small);
    free(cells);
    free(sums);
}

START_TEST(one_ranks_write_reaches_its_neighbours)
{
    ashlar_array *src = filled(NULL, PARTS(2, 2));
    ashlar_array *dst = filled(NULL, PARTS(2, 2));
    check_nine(src, dst, 1, false);
    ashlar_box corner = owned(src, 3);
    corner.extent[0] = corner.extent[1] = 1;
    uint32_t *cell = &input[corner.origin[0]][corner.origin[1]];
    ++*cell;
    if (own_rank == 3)
        OK(ashlar_upload(src, cell, ASHLAR_PARAMS(ashlar_transfer_params, .box = &corner), NULL));
    check_nine(src, dst, 1, false);
}

START_TEST(an_undeclared_reach_gets_every_cell)
{
    uint32_t turned[COLUMNS][ROWS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        turned[i % COLUMNS][i / COLUMNS] = input[i / COLUMNS][i % COLUMNS];
    ashlar_array *dst = ranks_array("u32", (ashlar_shape){2, {COLUMNS, ROWS}}, NULL, NULL);
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", filled(NULL, NULL), ASHLAR_READ),
                         ASHLAR_ARRAY_ARG("dst", dst, ASHLAR_WRITE)};
    OK(launch("transpose", args, COUNT(args)));
    ranks_expect(dst, turned, sizeof turned);
}

START_TEST(views_of_spread_arrays_bind_as_arrays)
{
    ashlar_array *dst = filled(NULL, PARTS(2, 2));
    ashlar_box inner = {{5, 3}, {12, 10}};
    ashlar_array *views[2];
    OK(ashlar_array_view(filled(NULL, PARTS(4, 1)),
                         ASHLAR_PARAMS(ashlar_view_params, .step = {-2, 2}), &views[0]));
    OK(ashlar_array_view(dst, ASHLAR_PARAMS(ashlar_view_params, .box = &inner), &views[1]));
    memcpy(expected, input, sizeof input);
    for (int y = 0; y < 12; y++)
        for (int x = 0; x < 10; x++)
            expected[5 + y][3 + x] += input[ROWS - 1 - 2 * y][2 * x];
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", views[0], ASHLAR_READ),
                         ASHLAR_ARRAY_ARG("dst", views[1], .reach = ASHLAR_AROUND(0))};
    OK(launch("add_to", args, COUNT(args)));
    ranks_expect(dst, expected, sizeof expected);
    args[0].array = views[1];
    args[1].array = views[0];
    REFUSED(launch("add_to", args, COUNT(args)), ASHLAR_ERROR_UNSUPPORTED, "a view with steps");
}

START_TEST(cells_written_for_another_rank_go_to_it)
{
    for (int i = 0; i < ROWS * COLUMNS; i++)
        expected[i / COLUMNS][i % COLUMNS] = 2 * input[i / COLUMNS][i % COLUMNS];
    ashlar_array *dst = filled(NULL, PARTS(1, 4));
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", filled(NULL, PARTS(4, 1)), ASHLAR_READ),
                         ASHLAR_ARRAY_ARG("dst", dst, .reach = ASHLAR_AROUND(0))};
    OK(launch("add_to", args, COUNT(args)));
    ranks_expect(dst, expected, sizeof expected);
}

START_TEST(a_rank_writes_its_own_array_freely)
{
    enum { BINS = 7 };
    ashlar_context *context = ashlar_mpi_get_context(team);
    ashlar_array *src = filled(NULL, PARTS(4, 1));
    ashlar_array *counts = test_array(context, "u32", (ashlar_shape){1, {BINS}}, NULL);
    ashlar_array *dst = test_array(context, "u32", (ashlar_shape){2, {ROWS + 1, COLUMNS}}, NULL);
    OK(ashlar_fill(counts, NULL, NULL));
    OK(ashlar_fill(dst, NULL, NULL));
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", src, ASHLAR_READ),
                         ASHLAR_ARRAY_ARG("counts", counts)};
    OK(launch("count_remainders", args, COUNT(args)));
    args[1] = (ashlar_arg)ASHLAR_ARRAY_ARG("dst", dst, ASHLAR_WRITE, .reach = ASHLAR_AROUND(1));
    OK(ashlar_mpi_launch(team, ranks_kernel(KERNELS, "shift_down"),
                         ASHLAR_PARAMS(ashlar_launch_params, args, COUNT(args), .checked = true)));
    uint32_t bins[2][BINS] = {{0}}, shifted[2][ROWS + 1][COLUMNS] = {{{0}}};
    ashlar_box box = owned(src, own_rank);
    for (int64_t y = box.origin[0]; y < box.origin[0] + box.extent[0]; y++)
        for (int x = 0; x < COLUMNS; x++)
            bins[0][(shifted[0][y + 1][x] = input[y][x]) % BINS]++;
    OK(ashlar_download(counts, bins[1], NULL, NULL));
    OK(ashlar_download(dst, shifted[1], NULL, NULL));
    EVERYWHERE(memcmp(bins[0], bins[1], sizeof *bins) == 0);
    EVERYWHERE(memcmp(shifted[0], shifted[1], sizeof *shifted) == 0);
}

START_TEST(a_kernel_with_its_own_range_gets_its_halo)
{
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            expected[y][x] = input[inside(y - 1, ROWS, false)][inside(x + 1, COLUMNS, false)];
    ashlar_array *dst = filled(NULL, NULL);
    ashlar_box box = owned(dst, own_rank);
    ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("src", filled(NULL, NULL), ASHLAR_READ, .reach = ASHLAR_AROUND(1)),
        ASHLAR_ARRAY_ARG("dst", dst, ASHLAR_WRITE, .reach = ASHLAR_AROUND(0))};
    OK(ashlar_mpi_launch(team, ranks_kernel(KERNELS, "by_item"),
                         ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = COUNT(args),
                                       .dimensions = 2,
                                       .global = {(size_t)box.extent[1], (size_t)box.extent[0]},
                                       .offset = {(size_t)box.origin[1], (size_t)box.origin[0]})));
    ranks_expect(dst, expected, sizeof expected);
}

START_TEST(a_copy_changes_layout_and_grid_or_gives_every_rank_all)
{
    ashlar_array *bricks = ranks_array("u32", SHAPE, "brick:4", PARTS(1, 4));
    OK(ashlar_mpi_copy(team, bricks, filled(NULL, PARTS(4, 1))));
    ashlar_array *whole = test_array(ashlar_mpi_get_context(team), "u32", SHAPE, NULL);
    OK(ashlar_mpi_copy(team, whole, bricks));
    OK(ashlar_download(whole, expected, NULL, NULL));
    EVERYWHERE(memcmp(expected, input, sizeof input) == 0);
}

START_TEST(a_cartesian_communicator_gives_the_grid)
{
    MPI_Comm grid;
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){1, 4}, (int[]){0, 0}, 0, &grid);
    ashlar_mpi *other = NULL;
    ashlar_array *array = NULL;
    ashlar_box box;
    OK(ashlar_mpi_create(grid, NULL, &other));
    MPI_Comm_free(&grid);
    OK(ashlar_mpi_array_create(
        other, ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u8"), {2, {100, 8}}),
        &array));
    OK(ashlar_mpi_get_owned(other, array, 3, &box));
    ck_assert(box.extent[0] == 100 && box.origin[1] == 6);
    REFUSED(ashlar_mpi_gather(team, array, expected, 0), ASHLAR_ERROR_ARGUMENT,
            "not spread over this");
    ashlar_mpi_release(other);
    ck_assert_int_eq(owned(ranks_array("u8", (ashlar_shape){2, {3, 100}}, NULL, NULL), 3).origin[1],
                     75);
    ck_assert_int_eq(owned(ranks_array("u8", (ashlar_shape){2, {90, 90}}, NULL, NULL), 3).origin[1],
                     45);
}

START_TEST(a_call_of_one_rank_refuses_the_cells_of_others)
{
    ashlar_array *array = filled(NULL, NULL);
    ashlar_array *whole = test_array(ashlar_mpi_get_context(team), "u32", SHAPE, NULL);
    const char *words = "other ranks own some";
    REFUSED(ashlar_download(array, expected, NULL, NULL), ASHLAR_ERROR_ARGUMENT, words);
    REFUSED(ashlar_copy(whole, array, NULL), ASHLAR_ERROR_ARGUMENT, words);
    REFUSED(ashlar_map(array, ASHLAR_READ, NULL), ASHLAR_ERROR_ARGUMENT, words);
    REFUSED(ashlar_file_save(array, "never.npy", NULL), ASHLAR_ERROR_ARGUMENT, words);
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", array, ASHLAR_READ),
                         ASHLAR_ARRAY_ARG("dst", whole)};
    REFUSED(ashlar_launch(ranks_kernel(KERNELS, "add_to"),
                          ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = 2), NULL),
            ASHLAR_ERROR_ARGUMENT, words);
}

START_TEST(a_longer_array_is_cut_like_another_and_takes_its_own_points)
{
    ashlar_array *model =
        filled(NULL, ASHLAR_PARAMS(ashlar_split, .parts = {4}, .weights = (double[]){3, 1, 1, 2}));
    ashlar_array *faces = ranks_array("u32", (ashlar_shape){2, {ROWS + 1, COLUMNS}}, NULL,
                                      ASHLAR_PARAMS(ashlar_split, .like = model));
    ashlar_box wanted = owned(model, own_rank), found = owned(faces, own_rank);
    wanted.extent[0] += own_rank == rank_count - 1;
    EVERYWHERE(memcmp(&wanted, &found, sizeof found) == 0);
    uint32_t value = 0;
    OK(ashlar_download_points(model, &value, found.origin, 1, NULL));
    EVERYWHERE(value == input[found.origin[0]][0]);
    REFUSED(ashlar_download_points(model, &value, (int64_t[]){own_rank ? 0 : ROWS - 1, 0}, 1, NULL),
            ASHLAR_ERROR_ARGUMENT, "outside this rank's cells");
}

START_TEST(ranks_that_differ_all_fail)
{
    ashlar_array *array = NULL;
    REFUSED(
        ashlar_mpi_array_create(team,
                                ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u8"),
                                              {1, {own_rank == 2 ? 41 : 40}}),
                                &array),
        ASHLAR_ERROR_ARGUMENT, "rank 2: the ranks differ: this one asks for an array of 41 u8");
    ck_assert_ptr_null(array);
    ashlar_array *pair[] = {filled(NULL, NULL), filled(NULL, NULL)};
    bool odd = own_rank == 3;
    REFUSED(launch_nine(pair[0], pair[1], 1 + odd, false), ASHLAR_ERROR_ARGUMENT, "ranks differ");
    REFUSED(launch_nine(pair[odd], pair[!odd], 1, false), ASHLAR_ERROR_ARGUMENT, "ranks differ");
    REFUSED(launch_nine(pair[0], pair[!odd], 1, false), ASHLAR_ERROR_ARGUMENT, "rank 3: 'src' and");
    REFUSED(odd ? ashlar_mpi_copy(team, pair[0], pair[1])
                : ashlar_mpi_gather(team, pair[0], expected, 0),
            ASHLAR_ERROR_ARGUMENT, "asks for a copy");
    check_nine(pair[0], pair[1], 1, false);
}

START_TEST(one_ranks_lack_of_memory_is_that_of_all)
{
    ashlar_array *array = NULL;
    OK(ashlar_device_set_budget(ashlar_mpi_get_context(team), 0, own_rank == 1 ? 1 << 20 : 0));
    ashlar_status status = ashlar_mpi_array_create(
        team, ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u8"), {1, {256 << 20}}),
        &array);
    ashlar_device_set_budget(ashlar_mpi_get_context(team), 0, 0);
    REFUSED(status, ASHLAR_ERROR_MEMORY, "rank 1: ");
}

/* Only the first of the four ranks misses a cell. */
START_TEST(one_ranks_stray_access_fails_all)
{
    ashlar_array *src = filled(NULL, PARTS(4, 1));
    ashlar_array *dst = filled(NULL, PARTS(4, 1));
    ashlar_box first = owned(dst, 0);
    int row = (int)first.extent[0] - 1;
    for (int writes = 0; writes < 2; writes++) {
        ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", src, ASHLAR_READ, .reach = ASHLAR_AROUND(1)),
                             ASHLAR_ARRAY_ARG("dst", dst, .reach = ASHLAR_AROUND(0)),
                             ASHLAR_VALUE_ARG("row", "i32", &row),
                             ASHLAR_VALUE_ARG("writes", "i32", &writes)};
        char words[64];
        snprintf(words, sizeof words, "the access to '%s' at (%d, 3)", writes ? "dst" : "src",
                 row + 2 - writes);
        ashlar_status status = launch("stray", args, COUNT(args));
        REFUSED(status, ASHLAR_ERROR_ACCESS, words);
        REFUSED(status, ASHLAR_ERROR_ACCESS, "rank 0: ");
    }
    check_nine(src, dst, 1, false);
}

START_TEST(one_ranks_build_log_reaches_all)
{
    ashlar_array *src = filled(NULL, NULL);
    ashlar_array *dst = filled(NULL, NULL);
    const char *source = own_rank == 2
                             ? "kernel void k(a_PARAM, b_PARAM) { b_FOREACH(y, x) { oops; } }"
                             : "kernel void k(a_PARAM, b_PARAM) { b_FOREACH(y, x) { } }";
    ashlar_kernel *kernel = NULL;
    OK(ashlar_kernel_create(ashlar_mpi_get_context(team),
                            ASHLAR_PARAMS(ashlar_kernel_params, .source = source), &kernel));
    ashlar_arg args[] = {ASHLAR_ARRAY_ARG("a", src, ASHLAR_READ, .reach = ASHLAR_AROUND(1)),
                         ASHLAR_ARRAY_ARG("b", dst)};
    REFUSED(ashlar_mpi_launch(team, kernel,
                              ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = 2)),
            ASHLAR_ERROR_BUILD, "oops");
    check_nine(src, dst, 1, false);
}

Suite *test_suite(void)
{
    Suite *suite = ranks_suite("team");
    uint64_t seed = 1;
    for (int i = 0; i < ROWS * COLUMNS; i++)
        input[i / COLUMNS][i % COLUMNS] = (uint32_t)test_random(&seed);

    TCase *tests = test_case(suite, "launches");
    tcase_add_loop_test(tests, corners_and_wrapped_borders_arrive_from_any_distance, 0, 2);
    tcase_add_loop_test(tests, combined_writes_go_to_their_owners, 0, 3);
    tcase_add_loop_test(tests, disjoint_writes_go_to_their_owners, 0, 2);
    tcase_add_test(tests, a_reach_is_found_by_all_ranks_together);
    tcase_add_test(tests, ranks_with_no_cells_take_part);
    tcase_add_test(tests, every_pool_serves);
    tcase_add_test(tests, one_ranks_write_reaches_its_neighbours);
    tcase_add_test(tests, an_undeclared_reach_gets_every_cell);
    tcase_add_test(tests, views_of_spread_arrays_bind_as_arrays);
    tcase_add_test(tests, cells_written_for_another_rank_go_to_it);
    tcase_add_test(test_case(suite, "own"), a_rank_writes_its_own_array_freely);
    tcase_add_test(tests, a_kernel_with_its_own_range_gets_its_halo);
    tcase_add_test(test_case(suite, "large"), pieces_larger_than_their_devices_are_streamed);

    tests = test_case(suite, "arrays");
    tcase_add_test(tests, a_copy_changes_layout_and_grid_or_gives_every_rank_all);
    tcase_add_test(tests, a_cartesian_communicator_gives_the_grid);

    tests = test_case(suite, "failures");
    tcase_add_test(tests, a_call_of_one_rank_refuses_the_cells_of_others);
    tcase_add_test(tests, a_longer_array_is_cut_like_another_and_takes_its_own_points);
    tcase_add_test(tests, ranks_that_differ_all_fail);
    tcase_add_test(tests, one_ranks_lack_of_memory_is_that_of_all);
    tcase_add_test(tests, one_ranks_stray_access_fails_all);
    tcase_add_test(tests, one_ranks_build_log_reaches_all);
    return suite;
}
