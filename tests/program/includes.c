/* Included files: in folders of any name, and at no cost to caches. */
#include "tests/launch/rig.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN "my \"kernels\" o'\\"

static char folder[32];
static long long counted_bytes;

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) != EOF && fclose(file) == 0);
}

static void set_up(void)
{
    snprintf(folder, sizeof folder, "/tmp/ashlar-includes-XXXXXX");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    ck_assert(mkdir(OWN, S_IRWXU) == 0 && mkdir(OWN "/deep", S_IRWXU) == 0 &&
              mkdir("more headers", S_IRWXU) == 0);
    write_file(OWN "/k.cl", "#define HEADER \"deep/first.h\"\n#include HEADER\n#include <third.h>\n"
                            "kernel void k(a_PARAM) { a_FOREACH(x) a_SET(x, TENS + ONES); }\n");
    write_file(OWN "/deep/first.h", "#include \"second.h\"\n");
    write_file(OWN "/second.h", "#define TENS 40\n");
    write_file("more headers/third.h", "#define ONES 2\n");
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

static void tear_down(void)
{
    nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

/* The kernel is launched from another working folder than it was made in. */
static ashlar_status run(ashlar_context *context, uint32_t expected)
{
    char options[64];
    snprintf(options, sizeof options, "-I\"%s/more headers\"", folder);
    ashlar_kernel *kernel = NULL;
    ck_assert_int_eq(chdir(folder), 0);
    OK(ashlar_kernel_create(
        context, ASHLAR_PARAMS(ashlar_kernel_params, .path = OWN "/k.cl", .options = options),
        &kernel));
    ck_assert_int_eq(chdir("more headers"), 0);
    ashlar_array *array = test_array(context, "u32", (ashlar_shape){1, {1}}, NULL);
    ashlar_status status = LAUNCH(kernel, WRITES("a", array));
    if (status == ASHLAR_OK)
        rig_expect(array, &expected);
    ck_assert_int_eq(chdir(folder), 0);
    return status;
}

START_TEST(a_folder_may_have_blanks_and_quotes_in_its_name)
{
    ashlar_context *context = test_context(NULL);
    OK(run(context, 42));
    write_file(OWN "/second.h", "\n#error wrong\n");
    REFUSED(run(context, 0), ASHLAR_ERROR_BUILD, OWN "/second.h:2");
    ashlar_context_release(context);
}
END_TEST

static int count_one(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)path, (void)walk;
    counted_bytes += kind == FTW_F ? facts->st_size : 0;
    return 0;
}

static long long bytes_after_run(uint32_t expected)
{
    ashlar_context *context = test_context(NULL);
    OK(run(context, expected));
    ashlar_context_release(context);
    counted_bytes = 0;
    nftw("cache", count_one, 8, FTW_PHYS);
    return counted_bytes;
}

START_TEST(caches_grow_only_when_an_included_file_changes)
{
    char cache[64];
    snprintf(cache, sizeof cache, "%s/cache", folder);
    setenv("XDG_CACHE_HOME", cache, 1);
    setenv("POCL_CACHE_DIR", cache, 1);
    long long bytes = bytes_after_run(42);
    ck_assert_int_eq(bytes_after_run(42), bytes);
    write_file(OWN "/second.h", "#define TENS 50\n");
    bytes_after_run(52);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("includes");
    TCase *tests = test_case(suite, "includes");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_folder_may_have_blanks_and_quotes_in_its_name);
    tcase_add_test(tests, caches_grow_only_when_an_included_file_changes);
    return suite;
}
