/* A seeded trace of allocations and frees that keeps running into its budget. */
#include "tests/pool/trace.h"

#include <math.h>
#include <stdlib.h>

#define SMALLEST_BYTES 4096.0

typedef struct live_set {
    int count;
    uint64_t total_bytes;
    int slots[TRACE_SLOTS]; /* the live ones first */
    uint64_t bytes[TRACE_SLOTS];
} live_set;

static void free_one(const trace *steps, live_set *live, int position)
{
    int slot = live->slots[position];
    steps->give(steps->user, slot);
    live->total_bytes -= live->bytes[slot];
    live->slots[position] = live->slots[--live->count];
    live->slots[live->count] = slot;
}

double trace_run(const trace *steps)
{
    live_set *live = test_allocate(sizeof *live);
    for (int slot = 0; slot < TRACE_SLOTS; slot++)
        live->slots[slot] = slot;
    uint64_t seed = 2024;
    double budget_bytes = (double)steps->budget_bytes;
    double worst = INFINITY;
    int refusals = 0;
    for (int step = 0; step < steps->steps; step++) {
        if (live->count == TRACE_SLOTS || (live->count && test_random(&seed) % 100 < 47)) {
            free_one(steps, live, (int)(test_random(&seed) % (uint64_t)live->count));
            continue;
        }
        double share = (double)(test_random(&seed) >> 11) * 0x1p-53;
        uint64_t bytes =
            (uint64_t)(SMALLEST_BYTES * pow(budget_bytes / 16 / SMALLEST_BYTES, share));
        int slot = live->slots[live->count];
        if (steps->take(steps->user, slot, bytes)) {
            live->total_bytes += live->bytes[slot] = bytes;
            live->count++;
            if (live->total_bytes > steps->budget_bytes)
                ck_abort_msg("step %d passed the budget", step);
        } else {
            worst = fmin(worst, (double)(live->total_bytes + bytes) / budget_bytes);
            refusals++;
        }
    }
    while (live->count)
        free_one(steps, live, 0);
    free(live);
    ck_assert_int_gt(refusals, steps->steps / 100);
    return worst;
}
