/* first.c: reverses each row of a small array, which is stored in bricks. */
#include <ashlar.h>
#include <stdio.h>

int main(void)
{
    const char *code = "kernel void flip(in_PARAM, out_PARAM)"
                       "{ out_FOREACH(y, x) out_SET(y, x, in_GET(y, in_EXTENT(1) - 1 - x)); }";
    float cells[2][3] = {{1, 2, 3}, {4, 5, 6}};
    ashlar_array_params like = {sizeof like, ashlar_type_named("f32"), {2, {2, 3}}, "brick:2"};
    ashlar_arg args[] = {{sizeof *args, "in", .access = ASHLAR_READ}, {sizeof *args, "out"}};
    ashlar_context *context = NULL;
    ashlar_kernel *flip;
    bool failed =
        ashlar_context_create(NULL, &context) ||
        ashlar_kernel_create(context, ASHLAR_PARAMS(ashlar_kernel_params, .source = code), &flip) ||
        ashlar_array_create(context, &like, &args[0].array) ||
        ashlar_array_create(context, &like, &args[1].array) ||
        ashlar_upload(args[0].array, cells, NULL, NULL) ||
        ashlar_launch(flip, ASHLAR_PARAMS(ashlar_launch_params, args, 2), NULL) ||
        ashlar_download(args[1].array, cells, NULL, NULL);
    failed ? puts(ashlar_error_message()) : printf("%g %g %g\n", **cells, cells[0][1], cells[0][2]);
    ashlar_context_release(context);
    return failed;
}
