/* The program cache, in memory and on disk. */
#include "lib/program/program.h"
#include "lib/program/binary.h"
#include "lib/program/cache.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] =
    "kernel void first(global float *to, constant int *table, local uint *room, long count) {}\n"
    "kernel void second(global int *only) { *only = 1; }\n";

static char folder[32];
static char logged[1024];
static atomic_int emitted;

static void make_folder(void)
{
    snprintf(folder, sizeof folder, "/tmp/ashlar-cache-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder));
}

static void set_up(void)
{
    make_folder();
    /* Once the driver has started, it keeps its own cache where it is. */
    ashlar_context_release(test_context(NULL));
    setenv("XDG_CACHE_HOME", folder, 1);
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

static void emit(ashlar_text *text, const void *user)
{
    emitted++;
    ashlar_text_add(text, "%s", (const char *)user);
}

static ashlar_status get(ashlar_context *context, const char *name, const char *key,
                         const char *text, const char *options, ash_kernel **kernel)
{
    return ash_kernel_get(context->devices,
                          &(ash_kernel_request){name, key, strlen(key), options, emit, text},
                          kernel);
}

static void keep_log(void *user, const char *message)
{
    (void)user;
    snprintf(logged, sizeof logged, "%s", message);
}

/* Gets `first` in a new context, and tells whether it came from the disk. */
static bool loads(const char *text, const char *options)
{
    ashlar_context *context = test_context(ASHLAR_PARAMS(ashlar_context_params, .log = keep_log));
    ash_kernel *kernel = NULL;
    OK(get(context, "first", "key", text, options, &kernel));
    ck_assert_uint_eq(kernel->parameter_count, 4);
    const ash_parameter *parameters = kernel->parameters;
    ck_assert_str_eq(parameters[0].name, "to");
    ck_assert_str_eq(parameters[3].name, "count");
    ck_assert_str_eq(parameters[3].type_name, "long");
    ck_assert(parameters[0].space == CL_KERNEL_ARG_ADDRESS_GLOBAL &&
              parameters[1].space == CL_KERNEL_ARG_ADDRESS_CONSTANT &&
              parameters[2].space == CL_KERNEL_ARG_ADDRESS_LOCAL &&
              parameters[3].space == CL_KERNEL_ARG_ADDRESS_PRIVATE);
    ashlar_device_stats stats = {sizeof stats};
    OK(ashlar_device_get_stats(context, 0, &stats));
    ck_assert_uint_eq(stats.programs_built + stats.programs_loaded, 1);
    ashlar_context_release(context);
    return stats.programs_loaded;
}

static void find_only_entry(char path[PATH_MAX])
{
    glob_t found;
    snprintf(path, PATH_MAX, "%s/ashlar/*", folder);
    ck_assert_int_eq(glob(path, 0, NULL, &found), 0);
    ck_assert_uint_eq(found.gl_pathc, 1);
    snprintf(path, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
}

static void flip_byte(const char *path, long offset)
{
    FILE *file = fopen(path, "r+b");
    ck_assert_ptr_nonnull(file);
    fseek(file, offset, offset < 0 ? SEEK_END : SEEK_SET);
    int byte = fgetc(file);
    fseek(file, -1, SEEK_CUR);
    fputc(byte ^ 0x10, file);
    fclose(file);
}

static void *get_second(void *context)
{
    ash_kernel *kernel = NULL;
    OK(get(context, "second", "a key of more than one word", source, NULL, &kernel));
    return kernel;
}

START_TEST(keys_kernels_and_threads_with_one_source_share_one_build)
{
    ashlar_context *context = test_context(NULL);
    pthread_t threads[4];
    void *got[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, get_second, context), 0);
    for (size_t i = 0; i < COUNT(threads); i++) {
        pthread_join(threads[i], &got[i]);
        ck_assert_ptr_eq(got[i], got[0]);
    }
    emitted = 0;
    ck_assert_ptr_eq(get_second(context), got[0]);
    ck_assert_int_eq(emitted, 0);
    ash_kernel *kernel = NULL;
    OK(get(context, "second", "", source, NULL, &kernel));
    ck_assert_ptr_eq(kernel, got[0]);
    OK(get(context, "first", "", source, NULL, &kernel));
    ck_assert_uint_eq(kernel->parameter_count, 4);
    REFUSED(get(context, "third", "", source, NULL, &kernel), ASHLAR_ERROR_BUILD, "\"third\"");
    ck_assert_uint_eq(context->devices->programs_built, 1);
    ashlar_context_release(context);
}
END_TEST

START_TEST(a_failed_build_gives_its_log_each_time)
{
    ashlar_context *context = test_context(NULL);
    ash_kernel *kernel = NULL;
    for (int i = 0; i < 2; i++)
        REFUSED(get(context, "k", "", "kernel void k(void) { misspelt = 1; }", NULL, &kernel),
                ASHLAR_ERROR_BUILD, "misspelt");
    ck_assert_int_eq(ashlar_error_opencl_code(), CL_BUILD_PROGRAM_FAILURE);
    ashlar_context_release(context);
}
END_TEST

START_TEST(the_disk_serves_the_same_source_and_options_unless_damaged)
{
    char path[PATH_MAX];
    ck_assert(!loads(source, NULL));
    ck_assert(loads(source, NULL));
    find_only_entry(path);
    flip_byte(path, -20);
    ck_assert(!loads(source, NULL));
    ck_assert(loads(source, NULL));
    ck_assert(!loads(source, "-DOTHER"));
}
END_TEST

START_TEST(source_that_includes_a_file_is_never_loaded)
{
    char path[PATH_MAX];
    char text[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/kernels.h", folder);
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(source, file) != EOF && fclose(file) == 0);
    snprintf(text, sizeof text, "  #  include \"%s\"\n", path);
    ck_assert(!loads(text, NULL));
    ck_assert(!loads(text, NULL));
}
END_TEST

START_TEST(an_unwritable_folder_is_only_logged)
{
    setenv("XDG_CACHE_HOME", "/dev/null/cache", 1);
    ck_assert(!loads(source, NULL));
    ck_assert_ptr_nonnull(strstr(logged, "cannot write the cache entry /dev/null/cache/ashlar/"));
}
END_TEST

START_TEST(an_entry_with_any_byte_changed_or_missing_is_a_miss)
{
    ashlar_context *context = test_context(NULL);
    char path[PATH_MAX];
    void *data = NULL;
    size_t bytes = 0;
    ash_cache_write(context, "key", "value", 5);
    find_only_entry(path);
    struct stat facts;
    ck_assert_int_eq(stat(path, &facts), 0);
    for (long offset = 0; offset < facts.st_size; offset++) {
        flip_byte(path, offset);
        ck_assert(!ash_cache_read("key", &data, &bytes));
        flip_byte(path, offset);
    }
    ck_assert(ash_cache_read("key", &data, &bytes));
    ck_assert(bytes == 5 && memcmp(data, "value", 5) == 0);
    free(data);
    for (off_t length = facts.st_size - 1; length >= 0; length--)
        ck_assert(truncate(path, length) == 0 && !ash_cache_read("key", &data, &bytes));
    ashlar_context_release(context);
}
END_TEST

static void plant(const char *name, off_t bytes, time_t used)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/ashlar/%s", folder, name);
    int file = open(path, O_WRONLY | O_CREAT, S_IRWXU);
    const struct timespec times[2] = {{used}, {used}};
    ck_assert(file >= 0 && ftruncate(file, bytes) == 0 && futimens(file, times) == 0);
    close(file);
}

static bool is_there(const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/ashlar/%s", folder, name);
    return access(path, F_OK) == 0;
}

START_TEST(a_full_cache_loses_the_programs_that_were_used_longest_ago)
{
    ashlar_context *context = test_context(NULL);
    static char program[10000];
    char path[PATH_MAX];
    void *data = NULL;
    ash_cache_write(context, "old but in use", program, sizeof program);
    find_only_entry(path);
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){{1}, {1}}, 0), 0);
    ck_assert(ash_cache_read("old but in use", &data, &(size_t){0}));
    free(data);
    plant("000000000000000a", 100, 1);
    plant("notes.txt", 300 << 20, 1);
    plant("000000000000000b.x1Y2z3", 10 << 20, 2);
    plant("000000000000000c", 100 << 20, 3);
    plant("000000000000000d", 100 << 20, 4);
    ash_cache_write(context, "within the limit", program, sizeof program);
    ck_assert(is_there("000000000000000b.x1Y2z3"));
    plant("000000000000000e", 60 << 20, 5);
    ash_cache_write(context, "past it", program, sizeof program);
    ck_assert(!is_there("000000000000000b.x1Y2z3") && !is_there("000000000000000c"));
    ck_assert(is_there("000000000000000a") && is_there("000000000000000d") &&
              is_there("000000000000000e") && is_there("notes.txt") && access(path, F_OK) == 0);
    ashlar_context_release(context);
}
END_TEST

static void *rewrite_often(void *context)
{
    char value[20000];
    for (int round = 0; round < 50; round++) {
        memset(value, round, sizeof value);
        ash_cache_write(context, "key", value, sizeof value - (size_t)round);
    }
    return NULL;
}

START_TEST(a_reader_always_gets_a_whole_entry_while_others_write_it)
{
    ashlar_context *context = test_context(NULL);
    pthread_t threads[2];
    rewrite_often(context);
    for (size_t i = 0; i < COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, rewrite_often, context), 0);
    for (int round = 0; round < 200; round++) {
        void *data = NULL;
        size_t bytes = 0;
        ck_assert(ash_cache_read("key", &data, &bytes));
        ck_assert_uint_eq(bytes + ((unsigned char *)data)[bytes - 1], 20000);
        free(data);
    }
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    char path[PATH_MAX];
    find_only_entry(path);
    ashlar_context_release(context);
}
END_TEST

/* Stops once its driver has started, and exits with the number of programs that it compiled. */
static _Noreturn void build_in_child(void)
{
    ashlar_context *context = test_context(NULL);
    ash_device *device = context->devices;
    if (!strstr(device->info.platform, "Portable Computing Language"))
        device->quirks.builds_collide = true;
    setenv("XDG_CACHE_HOME", folder, 1);
    raise(SIGSTOP);
    get_second(context);
    _exit((int)device->programs_built);
}

START_TEST(of_processes_whose_builds_would_collide_one_compiles_and_the_rest_load)
{
    pid_t children[3];
    int ending = 0;
    for (size_t i = 0; i < COUNT(children); i++) {
        children[i] = fork();
        if (children[i] == 0)
            build_in_child();
        ck_assert(children[i] > 0 && waitpid(children[i], &ending, WUNTRACED) == children[i] &&
                  WIFSTOPPED(ending));
    }
    for (size_t i = 0; i < COUNT(children); i++)
        kill(children[i], SIGCONT);
    int built = 0;
    for (size_t i = 0; i < COUNT(children); i++) {
        ck_assert(waitpid(children[i], &ending, 0) == children[i] && WIFEXITED(ending));
        built += WEXITSTATUS(ending);
    }
    ck_assert_int_eq(built, 1);
    char path[PATH_MAX];
    find_only_entry(path);
}
END_TEST

START_TEST(a_binary_that_is_cut_short_or_malformed_is_refused)
{
    char data[] = "k\0x\0int\0p\0\0empty\0\0\0BIN";
    ash_binary binary;
    OK(ash_binary_parse(data, sizeof data - 1, &binary));
    ck_assert(binary.kernel_count == 2 && binary.code_bytes == 3 && *binary.code == 'B');
    ck_assert(binary.kernels[0].parameter_count == 1 && binary.kernels[1].parameter_count == 0);
    ash_binary_clear(&binary);
    for (size_t bytes = 0; bytes < sizeof data - 4; bytes++)
        REFUSED(ash_binary_parse(data, bytes, &binary), ASHLAR_ERROR_FILE, "cut short");
    data[8] = 'q';
    REFUSED(ash_binary_parse(data, sizeof data - 1, &binary), ASHLAR_ERROR_FILE, "address space");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("program");
    TCase *tests = test_case(suite, "program");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, keys_kernels_and_threads_with_one_source_share_one_build);
    tcase_add_test(tests, a_failed_build_gives_its_log_each_time);
    tcase_add_test(tests, the_disk_serves_the_same_source_and_options_unless_damaged);
    tcase_add_test(tests, source_that_includes_a_file_is_never_loaded);
    tcase_add_test(tests, an_unwritable_folder_is_only_logged);
    tcase_add_test(tests, an_entry_with_any_byte_changed_or_missing_is_a_miss);
    tcase_add_test(tests, a_full_cache_loses_the_programs_that_were_used_longest_ago);
    tcase_add_test(tests, a_reader_always_gets_a_whole_entry_while_others_write_it);
    tcase_add_test(tests, a_binary_that_is_cut_short_or_malformed_is_refused);
    /* A driver that has started does not survive a fork. */
    tests = test_case(suite, "processes");
    tcase_add_checked_fixture(tests, make_folder, tear_down);
    tcase_add_test(tests, of_processes_whose_builds_would_collide_one_compiles_and_the_rest_load);
    return suite;
}
