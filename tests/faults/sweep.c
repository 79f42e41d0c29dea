/* Whichever allocation, OpenCL call or command fails, a scene ends in the right result or a clean
 * error, leaks nothing, and leaves earlier data intact. */
#include "lib/device/clock.h"
#include "tests/faults/heap.h"
#include "tests/faults/scenes.h"
#include "tests/strict/strict.h"
#include "tests/support/support.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HEAP (-1) /* a fault beside those of strict_fault */

static stage s;
static char place[160]; /* of the sweep, for messages */
static atomic_bool warned;

#define EXPECT(condition, what) \
    ((condition) ? (void)0 \
                 : ck_abort_msg("%s: %s; the last error was \"%.600s\"", place, what, \
                                ashlar_error_message()))

/* A cache entry that cannot be written is worth a warning; anything else tells of a leak. */
static void note_warning(void *user, const char *message)
{
    (void)user;
    if (!strstr(message, "cache")) {
        fprintf(stderr, "%s\n", message);
        warned = true;
    }
}

static void plan(int fault, long nth)
{
    if (fault == HEAP)
        heap_fail(nth);
    else
        strict_fail((strict_fault)fault, nth);
}

static void set_stage(const scene *of)
{
    s.context = (of->peers ? test_peers : test_devices)(
        of->device_count,
        ASHLAR_PARAMS(ashlar_context_params, .log = note_warning,
                      .max_alloc_bytes = of->max_alloc_bytes, .budget_bytes = of->budget_bytes));
    s.kept = test_array(s.context, "u32", (ashlar_shape){2, {ROWS, COLUMNS}}, "linear");
    OK(ashlar_upload(s.kept, &s.original, NULL, NULL));
}

static void strike_stage(void)
{
    ashlar_array_release(s.kept);
    ashlar_context_release(s.context);
    EXPECT(!warned, "the library warned");
    strict_check_leaks();
}

/* Plays a scene once, and tells whether the fault happened. */
static bool play(const scene *one, int fault, long nth)
{
    s.expected = s.original;
    memset(&s.result, 0, sizeof s.result);
    ashlar_fail(ASHLAR_ERROR_STATE, "%s", "");
    plan(fault, nth);
    ashlar_status status = one->play(&s);
    bool explained = *ashlar_error_message();
    const char *call = fault == HEAP ? heap_failed_call() : strict_failed_call();
    snprintf(place, sizeof place, "%s, fault %ld of kind %d in %s", one->name, nth, fault,
             call ? call : "no call");
    if (status == ASHLAR_OK) {
        EXPECT(!memcmp(&s.result, &s.expected, sizeof s.result), "the result is wrong");
    } else {
        EXPECT(call, "it failed with no fault");
        EXPECT(explained, "the error has no message");
        EXPECT(status == ASHLAR_ERROR_MEMORY || status == ASHLAR_ERROR_OPENCL,
               "the status blames something else");
    }
    stage_clear(&s);
    ashlar_finish(s.context, NULL);
    call = fault == HEAP ? heap_failed_call() : strict_failed_call();
    plan(fault, 0);
    for (int reports = 0; ashlar_finish(s.context, NULL) != ASHLAR_OK; reports++)
        EXPECT(reports < 8, "failures are reported without end");
    EXPECT(ashlar_download(s.kept, &s.result, NULL, NULL) == ASHLAR_OK, "earlier data is stuck");
    EXPECT(!memcmp(&s.result, &s.original, sizeof s.result), "earlier data has changed");
    return call;
}

/* A driver may call a buffer's destructor, which frees its host memory, later and on its own
 * thread. */
static void check_leaks(size_t live_count)
{
    strike_stage();
    for (int waits = 0; heap_live_count() != live_count && waits < 10000; waits++)
        ash_sleep_s(0.001);
    EXPECT(heap_live_count() == live_count, "memory has leaked");
}

/* Unless each run has a `fresh` context, what one sets up moves the calls of the next, so a second
 * pass finds them in place. */
static void sweep(const scene *one, int fault, bool fresh)
{
    size_t live_count = heap_live_count();
    long hits = 0;
    set_stage(one);
    for (int pass = fresh; pass < 2; pass++)
        for (long nth = 1; play(one, fault, nth); nth++, hits++)
            if (fresh) {
                check_leaks(live_count);
                set_stage(one);
            }
    check_leaks(live_count);
    EXPECT(hits > 0, "no fault happened");
    printf("%s: %ld faults\n", one->name, hits);
}

static void sweep_every_fault(const scene *one, strict_device device, bool fresh)
{
    const int faults[] = {HEAP, STRICT_CALL, STRICT_COMMAND, STRICT_DEVICE};
    ck_assert(strict_start(device));
    uint64_t random = 1;
    for (int i = 0; i < ROWS * COLUMNS; i++)
        s.original.cell[i / COLUMNS][i % COLUMNS] = (uint32_t)test_random(&random);
    snprintf(s.path, sizeof s.path, "faults-%ld.npy", (long)getpid());
    for (size_t i = 0; i < COUNT(faults); i++)
        sweep(one, faults[i], fresh);
    remove(s.path);
}

START_TEST(any_fault_is_survived_on_the_real_device)
{
    sweep_every_fault(&scenes[_i], (strict_device){0}, false);
}
END_TEST

START_TEST(any_fault_is_survived_on_a_discrete_device)
{
    sweep_every_fault(&scenes[_i], STRICT_DISCRETE, false);
}
END_TEST

START_TEST(any_fault_is_survived_in_a_new_context)
{
    sweep_every_fault(&scenes[_i], STRICT_DISCRETE, true);
}
END_TEST

Suite *test_suite(void)
{
    strict_skip_without_layers();
    Suite *suite = suite_create("faults");
    TCase *warm = test_case(suite, "warm"), *large = test_case(suite, "large");
    TCase *thorough = test_case(suite, "thorough");
    for (int i = 0; i < scene_count; i++) {
        if (!scenes[i].slow) {
            tcase_add_loop_test(large, any_fault_is_survived_on_the_real_device, i, i + 1);
            tcase_add_loop_test(warm, any_fault_is_survived_on_a_discrete_device, i, i + 1);
        }
        tcase_add_loop_test(i ? thorough : large, any_fault_is_survived_in_a_new_context, i, i + 1);
    }
    return suite;
}
