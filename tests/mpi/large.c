/* Large arrays over two ranks: the memory that they take, and messages past 2^31 bytes. */
#include "tests/mpi/ranks.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define MIB (INT64_C(1) << 20)
#define PAST_INT_BYTES ((INT64_C(1) << 31) + 4099)
#define MARK_SPACING (64 * MIB + 1)

static int64_t peak_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * INT64_C(1024);
}

/* The first round is small, to count the compiler's memory as the program's and not the array's. */
START_TEST(a_rank_takes_the_memory_of_its_own_piece)
{
    int64_t before_bytes = 0;
    for (int64_t rows = 16; rows <= 16384; rows *= 1024) {
        before_bytes = peak_bytes();
        const ashlar_split *split = ASHLAR_PARAMS(ashlar_split, .parts = {2});
        ashlar_array *src = ranks_array("u32", (ashlar_shape){2, {rows, 10240}}, NULL, split);
        ashlar_array *dst = ranks_array("u32", (ashlar_shape){2, {rows, 10240}}, NULL, split);
        ashlar_arg args[] = {
            ASHLAR_ARRAY_ARG("src", src, ASHLAR_READ, ASHLAR_WRAP, ASHLAR_AROUND(1)),
            ASHLAR_ARRAY_ARG("dst", dst, ASHLAR_WRITE),
            ASHLAR_VALUE_ARG("reach", "i32", &(int){1})};
        OK(ashlar_fill(src, NULL, NULL));
        OK(ashlar_mpi_launch(team, ranks_kernel("tests/mpi/kernels.cl", "nine"),
                             ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = 3)));
        OK(ashlar_mpi_file_save(team, dst, "large.npy", NULL));
        OK(ashlar_mpi_file_read(team, src, "large.npy", NULL));
        ashlar_array_release(src);
        ashlar_array_release(dst);
    }
    EVERYWHERE(peak_bytes() - before_bytes < (2 * 320 + 256) * MIB);
}

static ashlar_array *all_on(int rank)
{
    return ranks_array("u8", (ashlar_shape){1, {PAST_INT_BYTES}}, NULL,
                       ASHLAR_PARAMS(ashlar_split, .weights = (double[]){!rank, rank}));
}

START_TEST(a_parcel_of_more_than_2_to_the_31_bytes_arrives)
{
    if (!ranks_all((int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) > 6 * PAST_INT_BYTES)) {
        test_skip("it needs 12 GiB of memory");
        return;
    }
    ashlar_array *from = all_on(0);
    ashlar_array *to = all_on(1);
    ashlar_box box = {{0}, {1}};
    ashlar_transfer_params cell = {sizeof cell, &box};
    uint8_t mark = 0;
    OK(ashlar_fill(from, NULL, NULL));
    for (box.origin[0] = 4000; own_rank == 0 && box.origin[0] < PAST_INT_BYTES;
         box.origin[0] += MARK_SPACING)
        OK(ashlar_upload(from, &(uint8_t){++mark}, &cell, NULL));
    OK(ashlar_mpi_copy(team, to, from));
    bool marks_arrived = true;
    for (box.origin[0] = 4000; own_rank == 1 && box.origin[0] < PAST_INT_BYTES;
         box.origin[0] += MARK_SPACING) {
        uint8_t found = 0;
        OK(ashlar_download(to, &found, &cell, NULL));
        marks_arrived &= found == ++mark;
    }
    EVERYWHERE(marks_arrived && mark == 33);
}

START_TEST(parcels_that_are_small_one_by_one_need_not_all_be_pinned)
{
    enum { ARRAYS = 3 };
    ashlar_arg args[ARRAYS + 1];
    static const char *const names[] = {"a", "b", "c"};
    for (int i = 0; i < ARRAYS; i++) {
        ashlar_array *array = ranks_array("u8", (ashlar_shape){1, {120 * MIB}}, NULL, NULL);
        OK(ashlar_fill(array, &(uint8_t){(uint8_t)(1 << i)}, NULL));
        args[i] = (ashlar_arg)ASHLAR_ARRAY_ARG(names[i], array, ASHLAR_READ);
    }
    ashlar_array *sums = ranks_array("u8", (ashlar_shape){1, {2}}, NULL, NULL);
    args[ARRAYS] = (ashlar_arg)ASHLAR_ARRAY_ARG("dst", sums, ASHLAR_WRITE);
    OK(ashlar_mpi_launch(
        team, ranks_kernel("tests/mpi/kernels.cl", "far_ends"),
        ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = COUNT(args))));
    ranks_expect(sums, (uint8_t[]){7, 7}, 2);
    for (size_t i = 0; i < COUNT(args); i++)
        ashlar_array_release(args[i].array);
}

Suite *test_suite(void)
{
    Suite *suite = ranks_suite("large");
    TCase *tests = test_case(suite, "large");
    tcase_add_test(tests, a_rank_takes_the_memory_of_its_own_piece);
    tcase_add_test(tests, a_parcel_of_more_than_2_to_the_31_bytes_arrives);
    tcase_add_test(tests, parcels_that_are_small_one_by_one_need_not_all_be_pinned);
    return suite;
}
