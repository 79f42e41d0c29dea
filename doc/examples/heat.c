/* heat.c: diffuses a hot ball in four ways, with one kernel, and shows that they all agree.
 * Usage: heat [heat.cl] */
#include <ashlar.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EDGE = 48, STEPS = 10, BYTES = EDGE * EDGE * EDGE * sizeof(float) };

static void check(ashlar_status status)
{
    if (status != ASHLAR_OK) {
        fprintf(stderr, "heat: %s\n", ashlar_error_message());
        exit(1);
    }
}

static void hot_ball(void *user, const int64_t *cell, void *value)
{
    int64_t z = cell[0] - EDGE / 2, y = cell[1] - EDGE / 3, x = cell[2] - 4;
    *(float *)value = z * z + y * y + x * x < 100 ? 100 : 0;
    (void)user;
}

/* Nothing here knows how the arrays are stored. */
static void diffuse(ashlar_kernel *kernel, ashlar_array **grids, void *result)
{
    check(ashlar_fill_with(grids[0], hot_ball, NULL, NULL));
    check(ashlar_launch(
        kernel,
        ASHLAR_PARAMS(ashlar_launch_params,
                      ASHLAR_ARGS(ASHLAR_ARG("now", grids[0]), ASHLAR_ARG("next", grids[1]),
                                  ASHLAR_ARG("rate", 0.125)),
                      .steps = STEPS, .swap = "now:next"),
        NULL));
    check(ashlar_download(grids[STEPS % 2], result, NULL, NULL));
}

typedef struct way {
    const char *name;
    const char *pool;
    uint64_t max_alloc_bytes;
    uint64_t budget_bytes;
    bool split;
} way;

static void run(const way *how, const char *path, void *result)
{
    /* A list that names a device more often than the machine has it gets it again. */
    const char *device = getenv("ASHLAR_DEVICE");
    char two[256];
    snprintf(two, sizeof two, "%s,%s", device ? device : "0", device ? device : "0");
    ashlar_context *context;
    check(ashlar_context_create(
        ASHLAR_PARAMS(ashlar_context_params, .devices = how->split ? two : NULL,
                      .max_alloc_bytes = how->max_alloc_bytes, .budget_bytes = how->budget_bytes),
        &context));
    ashlar_array_params params = {sizeof params, ashlar_type_named("f32"), {3, {EDGE, EDGE, EDGE}}};
    const ashlar_split evenly = {sizeof evenly};
    params.split = how->split ? &evenly : NULL;
    check(ashlar_pool_named(context, how->pool, &params.pool));
    ashlar_kernel *kernel;
    ashlar_array *grids[2];
    check(ashlar_kernel_create(
        context,
        ASHLAR_PARAMS(ashlar_kernel_params, .path = path,
                      ASHLAR_ARGS(ASHLAR_ARG("now", NULL, .boundary = ASHLAR_WRAP))),
        &kernel));
    check(ashlar_array_create(context, &params, &grids[0]));
    check(ashlar_array_create_like(grids[0], NULL, &grids[1]));
    diffuse(kernel, grids, result);
    ashlar_context_release(context);
}

int main(int argc, char **argv)
{
    static const way ways[] = {{"in one buffer", "device"},
                               {"in segments", "device", .max_alloc_bytes = BYTES / 3},
                               {"on two devices", "device", .split = true},
                               {"streamed", "host", .budget_bytes = BYTES / 2}};
    static unsigned char results[2][BYTES];
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        run(&ways[i], argc > 1 ? argv[1] : "heat.cl", results[i > 0]);
        bool same = memcmp(results[0], results[i > 0], BYTES) == 0;
        printf("%s%s\n", ways[i].name, !i ? "" : same ? ": the same bytes" : ": DIFFERENT");
        if (!same)
            return 1;
    }
    return 0;
}
