/* The 27-point stencil of kernels.cl, on the host and through a launch. */
#include "tests/launch/volume.h"

#include <stdlib.h>

static const uint32_t outside = 0xabcdef;

static uint32_t stencil_at(const uint32_t *src, const int64_t *extent, int64_t cell, int boundary)
{
    uint32_t sum = 0;
    ashlar_boundary mode = (ashlar_boundary)boundary;
    for (int k = 0; k < 27; k++) {
        int64_t z = rig_bound(cell / extent[2] / extent[1] + k / 9 - 1, extent[0], mode);
        int64_t y = rig_bound(cell / extent[2] % extent[1] + k / 3 % 3 - 1, extent[1], mode);
        int64_t x = rig_bound(cell % extent[2] + k % 3 - 1, extent[2], mode);
        bool absent = z < 0 || y < 0 || x < 0;
        sum = 3 * sum + (absent ? outside : src[(z * extent[1] + y) * extent[2] + x]);
    }
    return sum;
}

static uint32_t *step_on_host(uint32_t *src, ashlar_shape shape, int boundary)
{
    uint32_t *dst = test_allocate(rig_cells(shape) * sizeof *dst);
    for (size_t cell = 0; cell < rig_cells(shape); cell++)
        for (int mode = 0; mode < 4; mode++)
            if (boundary == EVERY_BOUNDARY || boundary == mode)
                dst[cell] += (boundary == mode ? 1 : 2 * (uint32_t)mode + 1) *
                             stencil_at(src, shape.extent, (int64_t)cell, mode);
    free(src);
    return dst;
}

ashlar_status volume_step(ashlar_kernel *kernel, ashlar_array *src, ashlar_array *dst, int boundary,
                          const ashlar_launch_params *more)
{
    static const char *const names[] = {"clamp", "wrap", "mirror", "fixed"};
    static const ashlar_reach one = {.around = 1};
    ashlar_arg args[5] = {WRITES("dst", dst)};
    size_t count = 1;
    for (int mode = 0; mode < 4; mode++)
        if (boundary == EVERY_BOUNDARY || boundary == mode)
            args[count++] = (ashlar_arg)READS(boundary == mode ? "src" : names[mode], src,
                                              .boundary = (ashlar_boundary)mode, .reach = &one,
                                              .value = &outside);
    return rig_launch(kernel, args, count, more);
}

void volume_check_steps(ashlar_context *context, ashlar_array_params params, int boundary,
                        int steps, const ashlar_launch_params *more)
{
    ashlar_kernel *kernel =
        rig_kernel(context, boundary == EVERY_BOUNDARY ? "stencils" : "stencil");
    uint32_t *cells = test_random_bytes(rig_cells(params.shape) * sizeof *cells, 27);
    ashlar_array *arrays[] = {rig_array(context, params, cells), rig_array(context, params, NULL)};
    for (int step = 0; step < steps; step++) {
        OK(volume_step(kernel, arrays[step % 2], arrays[1 - step % 2], boundary, more));
        cells = step_on_host(cells, params.shape, boundary);
    }
    rig_expect(arrays[steps % 2], cells);
    free(cells);
    ashlar_array_release(arrays[0]);
    ashlar_array_release(arrays[1]);
    ashlar_kernel_release(kernel);
}
