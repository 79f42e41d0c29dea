/* Arrays that CUDA or OpenGL uses too. It is a program of its own, so that the command needs no
 * OpenGL: `sharing [--small] [CASE]`, on the device that ASHLAR_DEVICE selects. */
#include "tools/bench/sharing.h"

#include "tools/bench/harness.h"
#include "tools/bench/smoothing.h"

#include <stdlib.h>
#include <string.h>

#define WORDS 256

static const char source[] = {
#include "tools/bench/zero_copy.inc"
};

typedef struct cycling {
    bench *rig;
    const other_side *side;
    ashlar_kernel *kernel;
    ashlar_array *shared, *plain;
    void *host;
    int cycles;
    uint32_t value;
    int stale;            /* reads that missed what the kernel wrote */
    uint64_t moved_bytes; /* by our side */
} cycling;

static ashlar_status stamp(cycling *c, ashlar_array *array)
{
    c->value++;
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("words", array),
                               ASHLAR_VALUE_ARG("value", "u32", &c->value)};
    return ashlar_launch(
        c->kernel, ASHLAR_PARAMS(ashlar_launch_params, args, 2, .dimensions = 1, .global = {WORDS}),
        ASHLAR_PARAMS(ashlar_async, 0));
}

static ashlar_status look(cycling *c, bool shared)
{
    uint32_t word = 0;
    BENCH_TRY(c->side->read(shared, (WORDS - 1) * sizeof word, &word));
    c->stale += word != c->value;
    return ASHLAR_OK;
}

static ashlar_status run_ours(void *user)
{
    cycling *c = user;
    ashlar_device_stats before = {sizeof before}, after = {sizeof after};
    BENCH_TRY(ashlar_device_get_stats(c->rig->context, 0, &before));
    for (int i = 0; i < c->cycles; i++) {
        BENCH_TRY(stamp(c, c->shared));
        BENCH_TRY(c->side->hand_over(c->shared));
        BENCH_TRY(look(c, true));
        BENCH_TRY(c->side->take_back(c->shared));
    }
    BENCH_TRY(ashlar_device_get_stats(c->rig->context, 0, &after));
    c->moved_bytes += after.uploaded_bytes - before.uploaded_bytes + after.downloaded_bytes -
                      before.downloaded_bytes;
    return ASHLAR_OK;
}

static ashlar_status run_baseline(void *user)
{
    cycling *c = user;
    BENCH_TRY(stamp(c, c->plain));
    BENCH_TRY(ashlar_download(c->plain, c->host, NULL, NULL));
    BENCH_TRY(c->side->upload(c->host));
    return look(c, false);
}

static ashlar_status check(void *user)
{
    const cycling *c = user;
    if (c->stale)
        return COMMAND_FAIL(ASHLAR_ERROR_STATE, "%d reads missed the kernel's writes", c->stale);
    bench_note(c->rig, "cycles", "cycles a run", c->cycles);
    bench_note(c->rig, "host_bytes", "bytes through the host", (double)c->moved_bytes);
    return ASHLAR_OK;
}

static ashlar_status compare(cycling *c, size_t bytes)
{
    bench *rig = c->rig;
    const ashlar_array_params like = {
        sizeof like, ashlar_type_named("u32"), {1, {(int64_t)bytes / 4}}};
    const char *route = "";
    BENCH_TRY(c->side->open(rig->context, &like, bytes, &c->shared, &route));
    BENCH_TRY(ashlar_array_create(rig->context, &like, &c->plain));
    BENCH_TRY(ashlar_kernel_create(rig->context, ASHLAR_PARAMS(ashlar_kernel_params, source),
                                   &c->kernel));
    char variant[64];
    snprintf(variant, sizeof variant, "%g MiB, by %s", (double)bytes / (1 << 20), route);
    return bench_compare(rig, variant, &(bench_side){"ashlar", run_ours, c, c->cycles},
                         &(bench_side){"download and upload", run_baseline, c, 1}, check);
}

static ashlar_status hand_overs(bench *rig, const other_side *side)
{
    size_t bytes = (size_t)1 << (rig->small ? 16 : 30);
    while (bytes > rig->device.max_alloc_bytes)
        bytes /= 2;
    cycling c = {rig, side, .host = malloc(bytes), .cycles = rig->small ? 2 : 100};
    ashlar_status status = c.host ? compare(&c, bytes) : COMMAND_NO_MEMORY();
    if (status == ASHLAR_OK)
        side->close();
    free(c.host);
    return status;
}

static ashlar_status with_cuda(bench *rig)
{
    return hand_overs(rig, &cuda_side);
}

static ashlar_status with_opengl(bench *rig)
{
    return hand_overs(rig, &opengl_side);
}

static ashlar_status stencils(bench *rig)
{
    static const char *const layouts[] = {"linear", "brick:8"};
    for (size_t i = 0; i < COMMAND_COUNT(layouts); i++) {
        const ashlar_shape shape = {3, {rig->edge / 2, rig->edge / 2, rig->edge}};
        smoothing plain = {rig, {.shape = shape, .layout = layouts[i]}, .steps = 10}, ours = plain;
        BENCH_TRY(ashlar_pool_named(rig->context, "exportable", &ours.params.pool));
        BENCH_TRY(smoothing_start(&ours));
        BENCH_TRY(smoothing_start(&plain));
        for (int j = 0; j < 2; j++)
            BENCH_TRY(ashlar_array_export(ours.arrays[j], 0, 0,
                                          ASHLAR_PARAMS(ashlar_external_memory, 0)));
        BENCH_TRY(bench_compare(rig, layouts[i], &(bench_side){"ashlar", smoothing_run, &ours, 1},
                                &(bench_side){"the device pool", smoothing_run, &plain, 1},
                                smoothing_check));
        smoothing_stop(&ours);
        smoothing_stop(&plain);
    }
    return ASHLAR_OK;
}

static const bench_case cases[] = {
    {"opengl", "a small kernel, a hand-over, a read in OpenGL and a take-back", with_opengl},
    {"cuda", "the same with CUDA", with_cuda},
    {"exportable", "a seven-point stencil on exported arrays", stencils}};

static ashlar_status run_in_context(const bench_case *chosen, bench *rig)
{
    BENCH_TRY(chosen->run == with_opengl ? opengl_context_create(&rig->context)
                                         : ashlar_context_create(NULL, &rig->context));
    BENCH_TRY(ashlar_device_describe(rig->context, 0, &rig->device));
    rig->gpu = rig->device.kind == ASHLAR_DEVICE_GPU;
    rig->edge = rig->small ? 64 : 1024;
    return chosen->run(rig);
}

static bool run_case(const bench_case *chosen, bool small)
{
    bench_harness harness = {.name = chosen->name, .variant = ""};
    bench rig = {.device.struct_size = sizeof rig.device, .small = small, .harness = &harness};
    ashlar_status status = run_in_context(chosen, &rig);
    if (status != ASHLAR_OK)
        printf("%s %s: %s\n", chosen->name,
               status == ASHLAR_ERROR_UNSUPPORTED ? "is skipped" : "failed",
               ashlar_error_message());
    bench_harness_clear(&harness);
    ashlar_context_release(rig.context);
    return status == ASHLAR_OK || status == ASHLAR_ERROR_UNSUPPORTED;
}

int main(int argc, char **argv)
{
    bool small = argc > 1 && strcmp(argv[1], "--small") == 0, passed = true;
    const char *wanted = argv[1 + small];
    int found = 0;
    for (size_t i = 0; i < COMMAND_COUNT(cases) && argc <= 2 + small; i++)
        if (!wanted || strcmp(wanted, cases[i].name) == 0) {
            passed &= run_case(&cases[i], small);
            found++;
        }
    if (found)
        return !passed;
    fprintf(stderr, "Usage: %s [--small] [CASE]\n", argv[0]);
    for (size_t i = 0; i < COMMAND_COUNT(cases); i++)
        fprintf(stderr, "  %-12s %s\n", cases[i].name, cases[i].summary);
    return 2;
}
