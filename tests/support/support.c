/* The main() of every Check program, and the helpers that they share. */
#include "tests/support/support.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TIMEOUT_S 600
#define EXIT_SKIPPED 77

static FILE *skips; /* a byte for each, since tests run in child processes */

TCase *test_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, TIMEOUT_S);
    tcase_set_tags(tests, strcmp(name, "thorough") == 0 ? "large thorough" : name);
    suite_add_tcase(suite, tests);
    return tests;
}

void test_add_rows(Suite *suite, TCase *usual, const TTest *test, int first, int end, int stride)
{
    TCase *thorough = test_case(suite, "thorough");
    for (int row = first; row < end; row++)
        tcase_add_loop_test((row - first) % stride ? thorough : usual, test, row, row + 1);
}

void test_expect(ashlar_status got, ashlar_status status, const char *words, const char *call,
                 const char *file, int line)
{
    const char *message = got == ASHLAR_OK ? "" : ashlar_error_message();
    if (got != status || !strstr(message, words))
        ck_abort_msg("%s:%d: %.200s gave %d, \"%.1500s\"; expected %d, \"%s\"", file, line, call,
                     got, message, status, words);
}

void test_skip(const char *reason)
{
    printf("Skipped: %s: %s\n", tcase_name(), reason);
    fflush(stdout);
    ck_assert_int_eq(write(fileno(skips), "", 1), 1);
}

void test_keep_program(const char *name, const char *text)
{
    const char *folder = getenv("ASHLAR_GENERATED");
    if (!folder)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.cl", folder, name);
    FILE *file = fopen(path, "w");
    ck_assert_msg(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
}

void *test_allocate(size_t bytes)
{
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!memory)
        abort();
    return memory;
}

/* SplitMix64. */
uint64_t test_random(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

void *test_random_bytes(size_t bytes, uint64_t seed)
{
    unsigned char *memory = test_allocate(bytes);
    for (size_t i = 0; i < bytes; i++)
        memory[i] = (unsigned char)test_random(&seed);
    return memory;
}

int main(void)
{
    skips = tmpfile();
    if (!skips) {
        perror("tmpfile");
        return EXIT_FAILURE;
    }
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    bool skipped = lseek(fileno(skips), 0, SEEK_END) > 0;
    if (srunner_ntests_run(runner) == 0) {
        puts("Skipped: no test was selected");
        skipped = true;
    }
    srunner_free(runner);
    fclose(skips);
    return failed ? EXIT_FAILURE : skipped ? EXIT_SKIPPED : EXIT_SUCCESS;
}
