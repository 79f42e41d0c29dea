/* What the harnesses share. Each runs under libFuzzer, or under mutate.c. */
#ifndef ASHLAR_TESTS_FUZZ_H
#define ASHLAR_TESTS_FUZZ_H

#include <ashlar.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A harness counts the inputs that were not refused. Weak, so that each program has one. */
__attribute__((weak)) uint64_t fuzz_accepted;

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition))

static inline void fuzz_fail(const char *condition)
{
    fprintf(stderr, "not true: %s\nlast message: %s\n", condition, ashlar_error_message());
    abort();
}

/* The input as a string, to be freed. `*second` is what follows its first line. */
static inline char *fuzz_text(const uint8_t *data, size_t size, const char **second)
{
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    char *end = text + strcspn(text, "\n");
    *second = *end ? end + 1 : end;
    *end = 0;
    return text;
}

/* Makes an open file hold the input, and nothing else. */
static inline void fuzz_fill(int descriptor, const void *data, size_t size)
{
    REQUIRE(pwrite(descriptor, data, size, 0) == (ssize_t)size);
    REQUIRE(ftruncate(descriptor, (off_t)size) == 0);
}

#endif
