/* The main() of every Check program, and the helpers that they share. */
#include "tests/support/support.h"

#include <stdlib.h>

#define TIMEOUT_S 600

TCase *test_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, TIMEOUT_S);
    tcase_set_tags(tests, name);
    suite_add_tcase(suite, tests);
    return tests;
}

void test_expect(ashlar_status got, ashlar_status status, const char *words, const char *call,
                 const char *file, int line)
{
    const char *message = got == ASHLAR_OK ? "" : ashlar_error_message();
    if (got != status || !strstr(message, words))
        ck_abort_msg("%s:%d: %.200s gave %d, \"%.1500s\"; expected %d, \"%s\"", file, line, call,
                     got, message, status, words);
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
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
