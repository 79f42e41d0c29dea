/* The ways in which a launch comes to be cut into pieces, and kernels that are read from files. */
#include "tests/launch/ways.h"

#include "lib/device/context.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

ashlar_context *way_context(way how, size_t array_bytes)
{
    return test_devices(how == SPLIT ? 2 : 1,
                        ASHLAR_PARAMS(ashlar_context_params,
                                      .max_alloc_bytes = how == SEGMENTED ? array_bytes / 2 : 0,
                                      .budget_bytes = how == STREAMED ? array_bytes * 7 / 8 : 0));
}

ashlar_array *way_array(ashlar_context *context, way how, ashlar_array_params params,
                        const void *cells)
{
    static const ashlar_split slabs = {sizeof slabs};
    if (how == SPLIT && !params.split)
        params.split = &slabs;
    if (how == STREAMED)
        OK(ashlar_pool_named(context, "host", &params.pool));
    return rig_array(context, params, cells);
}

void way_loop_cells(ashlar_context *context, bool loops)
{
    for (int i = 0; i < context->device_count; i++)
        context->devices[i].quirks.loops_cells = loops;
}

static void find(const char *file, char *path)
{
    const char *top = getenv("srcdir");
    snprintf(path, PATH_MAX, "%s/tests/%s", top ? top : "..", file);
}

ashlar_kernel *way_kernel(ashlar_context *context, const char *file, const char *name,
                          const char *options)
{
    char path[PATH_MAX];
    find(file, path);
    ashlar_kernel *kernel = NULL;
    OK(ashlar_kernel_create(
        context,
        ASHLAR_PARAMS(ashlar_kernel_params, .path = path, .name = name, .options = options),
        &kernel));
    return kernel;
}

int way_line(const char *file, const char *words)
{
    char path[PATH_MAX], text[256];
    find(file, path);
    FILE *stream = fopen(path, "r");
    ck_assert_msg(stream, "cannot read %s", path);
    int line = 0;
    bool found = false;
    for (; !found && fgets(text, sizeof text, stream); line++)
        found = strstr(text, words);
    fclose(stream);
    ck_assert_msg(found, "%s has no '%s'", path, words);
    return line;
}
