/* first.c: reverses each row of a small array, which is stored in bricks. */
#include <ashlar.h>
#include <stdio.h>
#include <stdlib.h>

static const char code[] = "kernel void flip(in_PARAM, out_PARAM)"
                           "{ out_FOREACH(y, x) out_SET(y, x, in_GET(y, in_EXTENT(1) - 1 - x)); }";

static void check(ashlar_status status)
{
    if (status != ASHLAR_OK) {
        puts(ashlar_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    float cells[2][3] = {{1, 2, 3}, {4, 5, 6}};
    const ashlar_array_params *bricks =
        ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named("f32"), {2, {2, 3}}, "brick:2");
    ashlar_context *context;
    ashlar_kernel *flip;
    ashlar_array *in, *out;
    check(ashlar_context_create(NULL, &context));
    check(ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, code), &flip));
    check(ashlar_array_create_from(context, cells, bricks, &in));
    check(ashlar_array_create_like(in, NULL, &out));
    check(ASHLAR_LAUNCH(flip, ASHLAR_ARG("in", in), ASHLAR_ARG("out", out)));
    check(ashlar_download(out, cells, NULL, NULL));
    printf("%g %g %g\n", cells[0][0], cells[0][1], cells[0][2]);
    ashlar_context_release(context);
}
