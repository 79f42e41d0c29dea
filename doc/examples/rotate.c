/* rotate.c: turns a volume about its diagonal, on a device with room for a quarter of it.
 * With a mapped file or a dataset as the array, the volume may be of any size. */
#include <ashlar.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { EDGE = 96, CELLS = EDGE * EDGE * EDGE };

/* A sixth of a turn. */
static const char source[] = "kernel void turn(src_PARAM, dst_PARAM)\n"
                             "{\n"
                             "    dst_FOREACH(z, y, x) {\n"
                             "        const float middle = (dst_EXTENT(0) - 1) / 2.0f;\n"
                             "        const float3 p = (float3)(x, y, z) - middle;\n"
                             "        const float3 q = (2 * p + 2 * p.yzx - p.zxy) / 3 + middle;\n"
                             "        dst_SET(z, y, x, src_SAMPLE(q.z, q.y, q.x));\n"
                             "    }\n"
                             "}\n";

static void check(ashlar_status status)
{
    if (status != ASHLAR_OK) {
        fprintf(stderr, "rotate: %s\n", ashlar_error_message());
        exit(EXIT_FAILURE);
    }
}

/* Interpolation reproduces this exactly, so the result is known in closed form. */
static double field(double z, double y, double x)
{
    return z * y / EDGE + 2 * y - x;
}

static void fill_cell(void *user, const int64_t *cell, void *value)
{
    *(float *)value = (float)field((double)cell[0], (double)cell[1], (double)cell[2]);
    (void)user;
}

/* Where a cell's value comes from along one axis, under `clamp`. */
static double turned(int own, int next, int last)
{
    return fmin(fmax((2 * own + 2 * next - last) / 3.0, 0), EDGE - 1);
}

int main(void)
{
    static float result[CELLS];
    ashlar_context *context;
    ashlar_kernel *kernel;
    ashlar_array *src, *dst;
    check(ashlar_context_create(
        ASHLAR_PARAMS(ashlar_context_params, .budget_bytes = sizeof result / 4), &context));
    ashlar_array_params params = {sizeof params, ashlar_type_named("f32"), {3, {EDGE, EDGE, EDGE}}};
    check(ashlar_pool_named(context, "host", &params.pool));
    check(ashlar_array_create(context, &params, &src));
    check(ashlar_array_create_like(src, NULL, &dst));
    check(ashlar_fill_with(src, fill_cell, NULL, NULL));
    check(ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source),
                               &kernel));

    check(ASHLAR_LAUNCH(kernel, ASHLAR_ARG("src", src), ASHLAR_ARG("dst", dst)));

    ashlar_device_stats stats = {sizeof stats};
    check(ashlar_device_get_stats(context, 0, &stats));
    check(ashlar_download(dst, result, NULL, NULL));
    ashlar_context_release(context);
    int wrong = 0;
    for (int n = 0; n < CELLS; n++) {
        int z = n / EDGE / EDGE, y = n / EDGE % EDGE, x = n % EDGE;
        wrong +=
            !(fabs(result[n] - field(turned(z, x, y), turned(y, z, x), turned(x, y, z))) < 1e-3);
    }
    printf("%d cells are wrong; the device held at most %.0f%% of one volume\n", wrong,
           100.0 * (double)stats.peak_bytes / sizeof result);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
