/* The host's copies by runs, and the large ones that fetch ahead and stream. */
#include "lib/move/host_runs.h"
#include "tests/support/support.h"

#include <stdlib.h>

#define ROWS 5
#define ROW_BYTES 8192
#define MAX_RUNS 70

static const size_t run_bytes[] = {1, 2, 4, 8, 12, 16, 24, 32, 64, 100};

/* Runs that follow one another in the destination, and lie backwards in the source. */
static void make_runs(ash_runs *runs, size_t bytes, uint64_t *seed)
{
    runs->count = test_random(seed) % 2 ? MAX_RUNS : 1 + test_random(seed) % 4;
    runs->group = test_random(seed) % 2 ? ASH_MAX_RUNS : 16;
    int64_t at = (int64_t)(test_random(seed) % 8);
    for (size_t i = 0; i < runs->count; i++) {
        bool at_border = i == 0 || i == runs->count - 1;
        size_t own = test_random(seed) % (at_border ? 2 : 200) ? bytes : (bytes + 1) / 2;
        runs->items[i] = (ash_byte_run){{at, (int64_t)(ROW_BYTES - (i + 1) * (bytes + 3))}, own};
        at += (int64_t)own;
    }
}

START_TEST(runs_move_their_bytes_and_no_others)
{
    const size_t bytes = (size_t)ROWS * ROW_BYTES;
    uint64_t seed = (uint64_t)_i;
    char *from = test_random_bytes(bytes, seed);
    char *to = test_allocate(bytes), *expected = test_allocate(bytes);
    static ash_runs runs;
    static ash_lines next;
    bool streamed = false;
    for (int round = 0; round < 40; round++) {
        make_runs(&runs, run_bytes[_i], &seed);
        memset(to, 0, bytes);
        memset(expected, 0, bytes);
        ash_rows rows = {ROWS};
        for (size_t row = 0; row < ROWS; row++) {
            rows.to[row] = to + row * ROW_BYTES;
            rows.from[row] = from + row * ROW_BYTES;
            for (const ash_byte_run *run = runs.items; run < runs.items + runs.count; run++)
                memcpy(expected + row * ROW_BYTES + run->offset_bytes[0],
                       rows.from[row] + run->offset_bytes[1], run->bytes);
        }
        ash_runs_settle(&runs, true);
        streamed |= runs.streams;
        next.count = 0;
        if (round % 2)
            ash_lines_find(&next, &runs, &rows, 1, from);
        ash_runs_copy(&runs, &rows, &next);
        ck_assert(memcmp(to, expected, bytes) == 0);
    }
    ck_assert(streamed == (run_bytes[_i] % 8 == 0 && run_bytes[_i] <= 64));
    free(expected);
    free(to);
    free(from);
}
END_TEST

static const char *const layouts[] = {"morton", "brick:8"};

/* The box passes 32 MiB, and cuts a run at each end of its rows. */
START_TEST(a_large_box_lies_where_the_layout_says_and_comes_back)
{
    const ashlar_shape shape = {3, {64, 256, 576}};
    const ashlar_box box = {{1, 3, 5}, {62, 250, 566}};
    const size_t cells = (size_t)62 * 250 * 566;
    const ashlar_type *type = ashlar_type_named("u32");
    ashlar_layout *layout = NULL;
    OK(ashlar_layout_create(
        ASHLAR_PARAMS(ashlar_layout_params, .spec = layouts[_i], .type = type, .shape = shape),
        &layout));
    size_t stored_bytes = (size_t)ashlar_layout_get_plan(layout)->cells * sizeof(uint32_t);
    uint32_t *stored = test_allocate(stored_bytes), *expected = test_allocate(stored_bytes);
    uint32_t *given = test_allocate(cells * sizeof *given);
    uint32_t *back = test_allocate(cells * sizeof *back);
    uint32_t number = 0;
    for (int64_t z = 1; z < 63; z++)
        for (int64_t y = 3; y < 253; y++)
            for (int64_t x = 5; x < 571; x++, number++)
                expected[ashlar_layout_index(layout, (int64_t[]){z, y, x})] = given[number] =
                    number + 1;
    ashlar_context *context = test_context(NULL);
    ashlar_array *array = NULL;
    OK(ashlar_array_create(context,
                           ASHLAR_PARAMS(ashlar_array_params, .type = type, .shape = shape,
                                         .layout = layouts[_i], .host = stored,
                                         .host_bytes = stored_bytes),
                           &array));
    OK(ashlar_upload(array, given, ASHLAR_PARAMS(ashlar_transfer_params, .box = &box), NULL));
    OK(ashlar_download(array, back, ASHLAR_PARAMS(ashlar_transfer_params, .box = &box), NULL));
    ashlar_context_release(context);
    ck_assert(memcmp(stored, expected, stored_bytes) == 0);
    ck_assert(memcmp(back, given, cells * sizeof *back) == 0);
    ashlar_layout_release(layout);
    free(back);
    free(given);
    free(expected);
    free(stored);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("host_runs");
    tcase_add_loop_test(test_case(suite, "host_runs"), runs_move_their_bytes_and_no_others, 0,
                        COUNT(run_bytes));
    tcase_add_loop_test(test_case(suite, "large"),
                        a_large_box_lies_where_the_layout_says_and_comes_back, 0, COUNT(layouts));
    return suite;
}
