/* What the tests of launches share. */
#include "tests/launch/rig.h"

#include <stdlib.h>

static const char kernels_source[] = {
#include "tests/launch/kernels.inc"
};

ashlar_status rig_launch(ashlar_kernel *kernel, const ashlar_arg *args, size_t count,
                         const ashlar_launch_params *more)
{
    ashlar_launch_params params = more ? *more : (ashlar_launch_params){0};
    params.struct_size = sizeof params;
    params.args = args;
    params.arg_count = count;
    return ashlar_launch(kernel, &params, NULL);
}

ashlar_kernel *rig_kernel(ashlar_context *context, const char *name)
{
    ashlar_kernel *kernel = NULL;
    OK(ashlar_kernel_create(
        context, ASHLAR_PARAMS(ashlar_kernel_params, .source = kernels_source, .name = name),
        &kernel));
    return kernel;
}

ashlar_kernel *rig_source(ashlar_context *context, const char *source)
{
    ashlar_kernel *kernel = NULL;
    OK(ashlar_kernel_create(
        context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source, .path = "user.cl"),
        &kernel));
    return kernel;
}

const ashlar_type *rig_wrapper(const char *name, const char *number)
{
    const ashlar_type *type = NULL;
    const ashlar_field field = {"v", ashlar_type_named(number)};
    OK(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .name = name, .size_bytes = 4,
                                        .fields = &field, .field_count = 1),
                          &type));
    return type;
}

size_t rig_cells(ashlar_shape shape)
{
    size_t cells = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        cells *= (size_t)shape.extent[axis];
    return cells;
}

ashlar_array *rig_array(ashlar_context *context, ashlar_array_params params, const void *cells)
{
    params.struct_size = sizeof params;
    params.type = params.type ? params.type : ashlar_type_named("u32");
    ashlar_array *array = NULL;
    OK(ashlar_array_create(context, &params, &array));
    OK(cells ? ashlar_upload(array, cells, NULL, NULL) : ashlar_fill(array, NULL, NULL));
    return array;
}

void rig_expect(ashlar_array *array, const void *cells)
{
    ashlar_array_info info = {sizeof info};
    ashlar_type_info type = {sizeof type};
    OK(ashlar_array_describe(array, &info));
    OK(ashlar_type_describe(info.type, &type));
    size_t bytes = rig_cells(info.shape) * type.size_bytes;
    char *got = test_allocate(bytes + 1);
    OK(ashlar_download(array, got, NULL, NULL));
    size_t same = 0;
    while (same < bytes && got[same] == ((const char *)cells)[same])
        same++;
    free(got);
    ck_assert_msg(same == bytes, "cell %zu differs in layout %s", same / type.size_bytes,
                  info.layout);
}

int64_t rig_bound(int64_t c, int64_t extent, ashlar_boundary boundary)
{
    while (c < 0 || c >= extent) {
        if (boundary == ASHLAR_CONSTANT)
            return -1;
        if (boundary == ASHLAR_CLAMP)
            c = c < 0 ? 0 : extent - 1;
        else if (boundary == ASHLAR_WRAP)
            c += c < 0 ? extent : -extent;
        else
            c = c < 0 ? -1 - c : 2 * extent - 1 - c;
    }
    return c;
}

ashlar_device_stats rig_stats(ashlar_context *context, int device)
{
    ashlar_device_stats stats = {sizeof stats};
    OK(ashlar_device_get_stats(context, device, &stats));
    return stats;
}
