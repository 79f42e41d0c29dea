/* What every Check program shares. It has main(), which runs the program's test_suite(). */
#ifndef ASHLAR_TESTS_SUPPORT_H
#define ASHLAR_TESTS_SUPPORT_H

#include <ashlar.h>

#include <check.h>
#include <string.h>

Suite *test_suite(void);

/* Adds a test case with a time-out that allows for compiling kernels on a busy machine. Its name
 * is also its tag, so that CK_EXCLUDE_TAGS=large leaves out the cases named "large". */
TCase *test_case(Suite *suite, const char *name);

/* For a table whose rows each build kernels: adds every `stride`th row to `usual`, and the rest to
 * the case "thorough", which is large too and runs only on request. */
void test_add_rows(Suite *suite, TCase *usual, const TTest *test, int first, int end, int stride);

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define OK(call) test_expect((call), ASHLAR_OK, "", #call, __FILE__, __LINE__)

/* The call fails with this status, and its message holds these words. */
#define REFUSED(call, status, words) test_expect((call), status, words, #call, __FILE__, __LINE__)

void test_expect(ashlar_status got, ashlar_status status, const char *words, const char *call,
                 const char *file, int line);

/* A test that cannot run here says why, and returns. Its program then counts as skipped. */
void test_skip(const char *reason);

/* Leaves a whole OpenCL program as NAME.cl for `.ci/run host`, which checks it with clang. */
void test_keep_program(const char *name, const char *text);

/* A context on the device that ASHLAR_DEVICE selects; `params` may be NULL. */
ashlar_context *test_context(const ashlar_context_params *params);

/* A context with that device several times over, each with a cl_context of its own. */
ashlar_context *test_devices(int count, const ashlar_context_params *params);

/* The same, but all in one cl_context. */
ashlar_context *test_peers(int count, const ashlar_context_params *params);

/* Whether the compiler's messages follow #line, as Oclgrind's do not. */
bool test_compiler_tells_lines(ashlar_context *context);

ashlar_array *test_array(ashlar_context *context, const char *type, ashlar_shape shape,
                         const char *layout);

/* Never NULL; zeroed. */
void *test_allocate(size_t bytes);

/* The next number of a seeded sequence. */
uint64_t test_random(uint64_t *state);

/* Memory full of seeded random bytes. */
void *test_random_bytes(size_t bytes, uint64_t seed);

#endif
