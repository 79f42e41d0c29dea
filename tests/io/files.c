/* Loading, saving and mapping. */
#include "tests/io/scratch.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define RAW ASHLAR_PARAMS(ashlar_file_params, .raw = true)
#define MAPPED ASHLAR_PARAMS(ashlar_file_params, .map = true)
#define SIX_BYTES "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3), }"
#define HEADER_BYTES 128

static ashlar_context *context;

static void start(void)
{
    context = test_context(NULL);
}

static void stop(void)
{
    ashlar_context_release(context);
}

static ashlar_array *load(const char *path, const char *type, const ashlar_file_params *params)
{
    ashlar_array *array = NULL;
    OK(ashlar_file_load(
        context, path,
        ASHLAR_PARAMS(ashlar_array_params, .type = type ? ashlar_type_named(type) : NULL), params,
        &array));
    return array;
}

static ashlar_array *six_bytes(void)
{
    ashlar_array *array = test_array(context, "u8", (ashlar_shape){2, {2, 3}}, NULL);
    OK(ashlar_upload(array, "abcdef", NULL, NULL));
    return array;
}

static void expect_cells(ashlar_array *array, const void *expected, size_t bytes)
{
    char *cells = test_allocate(bytes);
    OK(ashlar_download(array, cells, NULL, NULL));
    ck_assert_msg(memcmp(cells, expected, bytes) == 0, "the cells differ");
    free(cells);
}

START_TEST(a_3_vector_has_three_components_in_either_order)
{
    scratch_npy("c.npy", 1, SIX_BYTES, "abcdef", 6);
    scratch_npy("f.npy", 1, "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }", "adbecf",
                6);
    expect_cells(load("c.npy", "u8x3", NULL), "abc\0def", 8);
    ashlar_array *array = load("f.npy", "u8x3", NULL);
    expect_cells(array, "abc\0def", 8);
    OK(ashlar_file_save(array, "out.raw", RAW));
    scratch_expect("out.raw", 6, "abcdef", 6);
    OK(ashlar_file_save(array, "out.npy", NULL));
    expect_cells(load("out.npy", NULL, NULL), "abcdef", 6);
    REFUSED(ashlar_file_load(context, "c.npy",
                             ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u8x3")),
                             MAPPED, &array),
            ASHLAR_ERROR_UNSUPPORTED, "three components");
}

START_TEST(a_struct_is_saved_with_zeros_for_padding_and_read_back)
{
    ashlar_field fields[] = {{"tag", ashlar_type_named("u8"), 0},
                             {"at", ashlar_type_named("u8x3"), 4}};
    ashlar_array_params params = {sizeof params, .shape = {1, {2}}};
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .name = "point", .size_bytes = 8,
                                        .fields = fields, .field_count = 2),
                          &params.type));
    ashlar_array *array = NULL;
    OK(ashlar_array_create(context, &params, &array));
    OK(ashlar_upload(array, "a...bcd.e...fgh.", NULL, NULL));
    OK(ashlar_file_save(array, "out.npy", NULL));
    scratch_expect("out.npy", 192 + 16, "a\0\0\0bcd\0e\0\0\0fgh", 16);
    OK(ashlar_file_read(array, "out.npy", NULL));
    expect_cells(array, "a\0\0\0bcd\0e\0\0\0fgh", 16);
    scratch_npy("other.npy", 1,
                "{'descr': [('tag', '|u1'), ('at', '|u1', (3,))], 'fortran_order': False, "
                "'shape': (2,)}",
                "abcdefgh", 8);
    REFUSED(ashlar_file_read(array, "other.npy", NULL), ASHLAR_ERROR_ARGUMENT,
            "not [('tag', '|u1'), ('', '|V3'), ('at', '|u1', (3,)), ('', '|V1')]");
    ashlar_type_release(params.type);
}

START_TEST(a_view_is_read_and_saved_as_an_array)
{
    ashlar_array *array = six_bytes();
    ashlar_array *view = NULL;
    OK(ashlar_array_view(
        array, ASHLAR_PARAMS(ashlar_view_params, .step = {1, -2}, .rank = 2, .axes = {1, 0}),
        &view));
    OK(ashlar_file_save(view, "out.raw", RAW));
    scratch_expect("out.raw", 4, "cfad", 4);
    scratch_write("in.raw", "1234", 4);
    OK(ashlar_file_read(view, "in.raw", RAW));
    expect_cells(array, "3b14e2", 6);
}

START_TEST(a_truncated_file_leaves_the_array_as_it_was)
{
    ashlar_array *array = six_bytes();
    scratch_npy("in.npy", 1, SIX_BYTES, "12345", 5);
    REFUSED(ashlar_file_read(array, "in.npy", NULL), ASHLAR_ERROR_FILE, "truncated");
    expect_cells(array, "abcdef", 6);
}

START_TEST(a_save_that_has_no_room_leaves_the_former_file_and_nothing_else)
{
    ashlar_array *array = six_bytes();
    scratch_write("out.npy", "former", 6);
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){HEADER_BYTES + 3, limit.rlim_max});
    ashlar_status status = ashlar_file_save(array, "out.npy", NULL);
    setrlimit(RLIMIT_FSIZE, &limit);
    REFUSED(status, ASHLAR_ERROR_FILE, "out.npy: cannot get 134 bytes of disk space");
    scratch_expect("out.npy", 6, "former", 6);
    ck_assert_int_eq(scratch_count(), 1);
    REFUSED(ashlar_file_save(array, "none/out.npy", NULL), ASHLAR_ERROR_FILE, "its folder");
    REFUSED(ashlar_file_save(array, ".", NULL), ASHLAR_ERROR_FILE, "directory");
}

START_TEST(a_save_keeps_a_link_a_mode_and_a_pipe)
{
    ashlar_array *array = six_bytes();
    struct stat facts;
    ck_assert_int_eq(symlink("real.raw", "link.raw"), 0);
    OK(ashlar_file_save(array, "link.raw", RAW));
    ck_assert_int_eq(chmod("real.raw", 0604), 0);
    OK(ashlar_file_save(array, "link.raw", RAW));
    scratch_expect("real.raw", 6, "abcdef", 6);
    ck_assert(lstat("link.raw", &facts) == 0 && S_ISLNK(facts.st_mode));
    ck_assert(stat("real.raw", &facts) == 0 && (facts.st_mode & 0777) == 0604);

    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    OK(ashlar_file_save(array, "pipe", RAW));
    char piped[8] = "";
    ck_assert_int_eq(read(reader, piped, 7), 6);
    ck_assert_str_eq(piped, "abcdef");
    close(reader);
}

START_TEST(a_mapped_file_takes_writes_and_stays_the_same_file)
{
    scratch_npy("a.npy", 1, "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }", "adbecf",
                6);
    ashlar_array *array = load("a.npy", NULL, MAPPED);
    expect_cells(array, "abcdef", 6);
    for (int round = 0; round < 2; round++) {
        OK(ashlar_upload(array, round ? "123456" : "ABCDEF", NULL, NULL));
        OK(ashlar_file_save(array, "./a.npy", NULL));
        scratch_expect("a.npy", HEADER_BYTES + 6, round ? "142536" : "ADBECF", 6);
    }
    OK(ashlar_file_save(array, "b.npy", NULL));
    scratch_expect("b.npy", HEADER_BYTES + 6, "123456", 6);
}

START_TEST(a_read_only_mapping_refuses_writes)
{
    scratch_npy("a.npy", 1, SIX_BYTES, "abcdef", 6);
    ashlar_array *array = NULL;
    OK(ashlar_file_load(context, "a.npy", ASHLAR_PARAMS(ashlar_array_params, .read_only = true),
                        MAPPED, &array));
    ck_assert_int_ne(ashlar_fill(array, NULL, NULL), ASHLAR_OK);
    expect_cells(array, "abcdef", 6);
    REFUSED(ashlar_file_load(context, "a.npy",
                             ASHLAR_PARAMS(ashlar_array_params, .layout = "morton"), MAPPED,
                             &array),
            ASHLAR_ERROR_ARGUMENT, "layout linear, not morton");
}

static ashlar_status create_draft(ashlar_shape shape, ashlar_array **array)
{
    return ashlar_file_create(
        context, "out.npy",
        ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u8"), .shape = shape), NULL,
        array);
}

START_TEST(a_draft_replaces_the_file_only_when_saved)
{
    scratch_write("out.npy", "former", 6);
    ashlar_array *dropped = NULL;
    ashlar_array *kept = NULL;
    OK(create_draft((ashlar_shape){2, {2, 3}}, &dropped));
    OK(create_draft((ashlar_shape){2, {2, 3}}, &kept));
    expect_cells(kept, "\0\0\0\0\0", 6);
    OK(ashlar_upload(kept, "abcdef", NULL, NULL));
    scratch_expect("out.npy", 6, "former", 6);
    OK(ashlar_file_save(kept, "out.npy", NULL));
    expect_cells(load("out.npy", NULL, NULL), "abcdef", 6);
    REFUSED(create_draft((ashlar_shape){1, {INT64_C(1) << 56}}, &kept), ASHLAR_ERROR_FILE,
            "disk space");
    stop();
    start();
    ck_assert_int_eq(scratch_count(), 1);
}

START_TEST(an_array_with_no_cells_is_a_header)
{
    ashlar_array *array = NULL;
    OK(create_draft((ashlar_shape){2, {0, 3}}, &array));
    OK(ashlar_file_save(array, "out.npy", NULL));
    OK(ashlar_file_save(load("out.npy", NULL, MAPPED), "again.npy", NULL));
    OK(ashlar_file_save(load("again.npy", NULL, NULL), "again.raw", RAW));
    scratch_expect("again.npy", HEADER_BYTES, " \n", 2);
    scratch_expect("again.raw", 0, "", 0);
}

/* The child makes its own context, since a driver's threads do not survive a fork. */
START_TEST(a_kill_while_saving_leaves_the_former_file)
{
    scratch_write("out.npy", "former", 6);
    pid_t child = fork();
    if (child == 0) {
        start();
        ashlar_array *array = NULL;
        if (create_draft((ashlar_shape){2, {2, 3}}, &array) == ASHLAR_OK &&
            ashlar_upload(array, "abcdef", NULL, NULL) == ASHLAR_OK)
            raise(SIGKILL);
        _exit(1);
    }
    int ending = 0;
    ck_assert(waitpid(child, &ending, 0) == child && WIFSIGNALED(ending));
    scratch_expect("out.npy", 6, "former", 6);
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

START_TEST(a_large_file_takes_little_memory_beyond_its_array)
{
    ashlar_array *array = test_array(context, "u8", (ashlar_shape){2, {3, 100 << 20}}, NULL);
    OK(ashlar_fill(array, "x", NULL));
    long before_kib = peak_kib();
    OK(ashlar_file_save(array, "out.npy", NULL));
    OK(ashlar_file_read(array, "out.npy", NULL));
    ck_assert_int_lt(peak_kib() - before_kib, 256 << 10);
}

START_TEST(chunks_meet_exactly_in_either_order)
{
    enum { ROWS = 3, COLUMNS = 5000003 };
    size_t bytes = sizeof(uint64_t[ROWS][COLUMNS]);
    uint64_t(*cells)[COLUMNS] = test_random_bytes(bytes, 1);
    uint64_t(*columns)[ROWS] = test_allocate(bytes);
    for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++)
        columns[i / ROWS][i % ROWS] = cells[i % ROWS][i / ROWS];
    scratch_npy("f.npy", 1, "{'descr': '=u8', 'fortran_order': True, 'shape': (3, 5000003)}",
                columns, bytes);
    free(columns);
    OK(ashlar_file_save(load("f.npy", NULL, NULL), "c.npy", NULL));
    scratch_expect("c.npy", HEADER_BYTES + bytes, cells, bytes);
    expect_cells(load("c.npy", NULL, NULL), cells, bytes);
    free(cells);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("files");
    tcase_add_test(scratch_case(suite, "kill"), a_kill_while_saving_leaves_the_former_file);

    TCase *tests = scratch_case(suite, "files");
    tcase_add_checked_fixture(tests, start, stop);
    tcase_add_test(tests, a_3_vector_has_three_components_in_either_order);
    tcase_add_test(tests, a_struct_is_saved_with_zeros_for_padding_and_read_back);
    tcase_add_test(tests, a_view_is_read_and_saved_as_an_array);
    tcase_add_test(tests, a_truncated_file_leaves_the_array_as_it_was);
    tcase_add_test(tests, a_save_that_has_no_room_leaves_the_former_file_and_nothing_else);
    tcase_add_test(tests, a_save_keeps_a_link_a_mode_and_a_pipe);
    tcase_add_test(tests, a_mapped_file_takes_writes_and_stays_the_same_file);
    tcase_add_test(tests, a_read_only_mapping_refuses_writes);
    tcase_add_test(tests, a_draft_replaces_the_file_only_when_saved);
    tcase_add_test(tests, an_array_with_no_cells_is_a_header);

    TCase *large = scratch_case(suite, "large");
    tcase_add_checked_fixture(large, start, stop);
    tcase_add_test(large, a_large_file_takes_little_memory_beyond_its_array);
    tcase_add_test(large, chunks_meet_exactly_in_either_order);
    return suite;
}
