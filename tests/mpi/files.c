/* Files that ranks read and write together, against those of one process. It runs on four ranks. */
#include "tests/mpi/ranks.h"

#include "tests/io/scratch.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define HEADER_BYTES 128

static ashlar_array *load(const char *path, const char *type, const ashlar_split *split)
{
    ashlar_array *array = NULL;
    OK(ashlar_mpi_file_load(
        team, path,
        ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named(type), .split = split), NULL,
        &array));
    return array;
}

START_TEST(every_grid_saves_and_loads_the_same_file)
{
    enum { GRIDS = 4 };
    const ashlar_split *splits[GRIDS] = {
        ASHLAR_PARAMS(ashlar_split, .parts = {4}), ASHLAR_PARAMS(ashlar_split, .parts = {1, 2, 2}),
        ASHLAR_PARAMS(ashlar_split, .parts = {2, 1, 2}),
        ASHLAR_PARAMS(ashlar_split, .parts = {1, 4}, .weights = (double[]){0, 1, 0, 1})};
    size_t bytes = sizeof(uint16_t[5][7][9]);
    for (size_t i = 0; i < GRIDS; i++) {
        void *cells = test_random_bytes(bytes, i);
        ashlar_array *array = ranks_array("u16", (ashlar_shape){3, {5, 7, 9}}, NULL, splits[i]);
        OK(ashlar_mpi_scatter(team, array, cells, 0));
        OK(ashlar_mpi_file_save(team, array, "grid.npy", NULL));
        scratch_expect("grid.npy", HEADER_BYTES + bytes, cells, bytes);
        ranks_expect(load("grid.npy", "u16", splits[(i + 1) % GRIDS]), cells, bytes);
        free(cells);
    }
}

START_TEST(a_column_major_big_endian_file_of_vectors_reads_as_in_one_process)
{
    size_t bytes = sizeof(uint16_t[5][7][3]);
    void *data = test_random_bytes(bytes, 1);
    if (own_rank == 0)
        scratch_npy("f.npy", 1, "{'descr': '>u2', 'fortran_order': True, 'shape': (5, 7, 3)}", data,
                    bytes);
    free(data);
    MPI_Barrier(MPI_COMM_WORLD);
    ashlar_array *alone =
        test_array(ashlar_mpi_get_context(team), "u16x3", (ashlar_shape){2, {5, 7}}, NULL);
    uint16_t cells[5][7][4];
    OK(ashlar_file_read(alone, "f.npy", NULL));
    OK(ashlar_download(alone, cells, NULL, NULL));
    ranks_expect(load("f.npy", "u16x3", ASHLAR_PARAMS(ashlar_split, .parts = {2, 2})), cells,
                 sizeof cells);
}

START_TEST(a_save_that_fails_on_one_rank_leaves_the_former_file)
{
    ashlar_array *array = ranks_array("u8", (ashlar_shape){1, {8}}, NULL, NULL);
    OK(ashlar_mpi_scatter(team, array, "abcdefgh", 0));
    OK(ashlar_mpi_file_save(team, array, "kept.npy", NULL));
    int files = scratch_count();
    OK(ashlar_fill(array, NULL, NULL));
    ashlar_box box;
    ashlar_array *view = NULL;
    OK(ashlar_mpi_get_owned(team, array, own_rank, &box));
    OK(ashlar_array_view(array, ASHLAR_PARAMS(ashlar_view_params, .box = &box), &view));
    if (own_rank == 2)
        OK(ashlar_map(view, ASHLAR_READ, NULL));
    REFUSED(ashlar_mpi_file_save(team, array, "kept.npy", NULL), ASHLAR_ERROR_STATE, "rank 2: ");
    if (own_rank == 2)
        OK(ashlar_unmap(view, NULL));

    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){HEADER_BYTES, limit.rlim_max});
    ashlar_status status = ashlar_mpi_file_save(team, array, "kept.npy", NULL);
    setrlimit(RLIMIT_FSIZE, &limit);
    REFUSED(status, ASHLAR_ERROR_FILE, "disk space");
    OK(ashlar_mpi_file_read(team, array, "kept.npy", NULL));
    ranks_expect(array, "abcdefgh", 8);
    EVERYWHERE(scratch_count() <= files);
}

START_TEST(a_file_that_one_rank_lacks_fails_all)
{
    ashlar_array *array = ranks_array("u8", (ashlar_shape){1, {0}}, NULL, NULL);
    OK(ashlar_mpi_file_save(team, array, "empty.npy", NULL));
    OK(ashlar_mpi_file_read(team, array, "empty.npy", NULL));
    REFUSED(
        ashlar_mpi_file_load(team, own_rank == 1 ? "none.npy" : "empty.npy", NULL, NULL, &array),
        ASHLAR_ERROR_FILE, "rank 1: none.npy: cannot open it");
    ck_assert_ptr_null(array);
}

START_TEST(a_colon_is_part_of_a_name)
{
    ashlar_array *array = ranks_array("u8", (ashlar_shape){1, {8}}, NULL, NULL);
    mkdir("run-12:30", 0777);
    static const char *const paths[] = {"run-12:30/a.npy", "ufs:a.npy"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        OK(ashlar_mpi_scatter(team, array, "abcdefgh", 0));
        OK(ashlar_mpi_file_save(team, array, paths[i], NULL));
        scratch_expect(paths[i], HEADER_BYTES + 8, "abcdefgh", 8);
        OK(ashlar_fill(array, NULL, NULL));
        OK(ashlar_mpi_file_read(team, array, paths[i], NULL));
        ranks_expect(array, "abcdefgh", 8);
    }
}

START_TEST(ranks_may_have_different_numbers_of_chunks)
{
    size_t bytes = (size_t)9 * 9000001;
    void *cells = test_random_bytes(bytes, 2);
    ashlar_array *array = ranks_array(
        "u8", (ashlar_shape){2, {9, 9000001}}, NULL,
        ASHLAR_PARAMS(ashlar_split, .parts = {1, 4}, .weights = (double[]){1, 20, 0, 2}));
    OK(ashlar_mpi_scatter(team, array, cells, 0));
    OK(ashlar_mpi_file_save(team, array, "large.npy", NULL));
    scratch_expect("large.npy", HEADER_BYTES + bytes, cells, bytes);
    OK(ashlar_fill(array, NULL, NULL));
    OK(ashlar_mpi_file_read(team, array, "large.npy", NULL));
    ranks_expect(array, cells, bytes);
    free(cells);
}

Suite *test_suite(void)
{
    Suite *suite = ranks_suite("files");
    TCase *tests = test_case(suite, "files");
    tcase_add_test(tests, every_grid_saves_and_loads_the_same_file);
    tcase_add_test(tests, a_column_major_big_endian_file_of_vectors_reads_as_in_one_process);
    tcase_add_test(tests, a_save_that_fails_on_one_rank_leaves_the_former_file);
    tcase_add_test(tests, a_file_that_one_rank_lacks_fails_all);
    tcase_add_test(test_case(suite, "names"), a_colon_is_part_of_a_name);
    tcase_add_test(test_case(suite, "large"), ranks_may_have_different_numbers_of_chunks);
    return suite;
}
