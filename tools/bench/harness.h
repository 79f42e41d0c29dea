/* What `ashlar bench` keeps for one case, out of the case's sight. */
#ifndef ASHLAR_TOOLS_BENCH_HARNESS_H
#define ASHLAR_TOOLS_BENCH_HARNESS_H

#include "tools/bench/bench.h"

#include <regex.h>

#define BENCH_MOST_NOTES 4

typedef struct bench_figure {
    const char *key, *label;
    double value;
} bench_figure;

typedef struct bench_harness {
    const char *name;       /* the case's */
    const char *variant;    /* text that wanted variants contain */
    const regex_t *pattern; /* the same text, which they may match instead; NULL if it is none */
    bool json;
    int printed; /* lines so far */

    bench_figure notes[BENCH_MOST_NOTES]; /* for the next line */
    size_t note_count;

    cl_kernel *kernels;
    size_t kernel_count;

    /* The copy baseline, made at its first use. */
    cl_kernel copy;
    cl_mem buffers[2];
    size_t buffer_items;
    size_t copy_items; /* of the current comparison */
} bench_harness;

/* Releases the OpenCL objects. */
void bench_harness_clear(bench_harness *harness);

#endif
