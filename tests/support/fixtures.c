/* Contexts and arrays for tests. */
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

ashlar_context *test_context(const ashlar_context_params *params)
{
    ashlar_context *context = NULL;
    OK(ashlar_context_create(params, &context));
    return context;
}

ashlar_context *test_devices(int count, const ashlar_context_params *params)
{
    ashlar_context_params several = params ? *params : (ashlar_context_params){sizeof several};
    const char *device = getenv("ASHLAR_DEVICE");
    char devices[512] = "";
    for (int i = 0; i < count; i++) {
        size_t used = strlen(devices);
        snprintf(devices + used, sizeof devices - used, "%s%s", i ? "," : "",
                 device ? device : "0");
    }
    several.devices = devices;
    return test_context(&several);
}

ashlar_context *test_peers(int count, const ashlar_context_params *params)
{
    ashlar_context *alone = test_context(NULL);
    ashlar_device_info info = {sizeof info};
    OK(ashlar_device_describe(alone, 0, &info));
    struct _cl_device_id *devices[ASHLAR_MAX_DEVICES];
    for (int i = 0; i < count; i++)
        devices[i] = info.cl_device;
    ashlar_context_params peers = params ? *params : (ashlar_context_params){sizeof peers};
    peers.cl_context = info.cl_context;
    peers.cl_devices = devices;
    peers.cl_device_count = count;
    ashlar_context *context = test_context(&peers);
    ashlar_context_release(alone);
    return context;
}

bool test_compiler_tells_lines(ashlar_context *context)
{
    ashlar_device_info info = {sizeof info};
    OK(ashlar_device_describe(context, 0, &info));
    return !strstr(info.platform, "Oclgrind");
}

ashlar_array *test_array(ashlar_context *context, const char *type, ashlar_shape shape,
                         const char *layout)
{
    ashlar_array *array = NULL;
    OK(ashlar_array_create(context,
                           ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named(type),
                                         .shape = shape, .layout = layout),
                           &array));
    return array;
}
