/* A seeded trace of allocations and frees that keeps running into its budget. */
#ifndef ASHLAR_TESTS_POOL_TRACE_H
#define ASHLAR_TESTS_POOL_TRACE_H

#include "tests/support/support.h"

#define TRACE_SLOTS 4096

typedef struct trace {
    uint64_t budget_bytes;
    int steps;
    bool (*take)(void *user, int slot, uint64_t bytes); /* false for a refusal */
    void (*give)(void *user, int slot);
    void *user;
} trace;

/* Sizes run from 4 KiB to 1/16 of the budget, evenly in their logarithm. It frees all at the end,
 * and returns the least share of the budget that live and requested bytes had at a refusal. */
double trace_run(const trace *steps);

#endif
