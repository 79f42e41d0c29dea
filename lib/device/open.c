/* Gives a context its devices, each with a reference to a cl_context. */
#include "lib/device/open.h"

#include "lib/base/number.h"
#include "lib/device/host_pointer.h"
#include "lib/device/machine.h"
#include "lib/device/process.h"

#include <stdlib.h>

typedef struct device_list {
    cl_device_id ids[ASHLAR_MAX_DEVICES];
    int count;
    cl_context context; /* the caller's, or NULL */
} device_list;

static ashlar_status locate_queue(cl_command_queue queue, cl_context *context, cl_device_id *id)
{
    ASH_TRY(ash_opencl(
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), context, NULL),
        "clGetCommandQueueInfo"));
    return ash_opencl(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), id, NULL),
                      "clGetCommandQueueInfo");
}

ashlar_status ash_devices_find_queue(ashlar_context *context, cl_command_queue queue,
                                     ash_device **device, cl_command_queue_properties *properties)
{
    cl_context owner = NULL;
    cl_device_id id = NULL;
    ASH_TRY(locate_queue(queue, &owner, &id));
    ASH_TRY(ash_opencl(
        clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof *properties, properties, NULL),
        "clGetCommandQueueInfo"));
    while (id) {
        for (int i = 0; i < context->device_count; i++) {
            *device = &context->devices[i];
            if ((*device)->info.cl_context == owner && (*device)->info.cl_device == id)
                return ASHLAR_OK;
        }
        /* For a cl_context of sub-devices, PoCL lists the device that they were cut from. */
        cl_device_id parent = NULL;
        ASH_TRY(ash_opencl(
            clGetDeviceInfo(id, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent, NULL),
            "clGetDeviceInfo"));
        id = parent;
    }
    return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                    "cl_queue belongs to another cl_context or device than this context's");
}

static ashlar_status list_context(cl_context context, device_list *list)
{
    size_t bytes = 0;
    ASH_TRY(ash_opencl(clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &bytes),
                       "clGetContextInfo"));
    if (bytes == 0 || bytes > sizeof list->ids)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "cl_context has %zu devices; the limit is %d",
                        bytes / sizeof(cl_device_id), ASHLAR_MAX_DEVICES);
    list->count = (int)(bytes / sizeof(cl_device_id));
    list->context = context;
    return ash_opencl(clGetContextInfo(context, CL_CONTEXT_DEVICES, bytes, list->ids, NULL),
                      "clGetContextInfo");
}

static ashlar_status list_given(const ashlar_context_params *params, device_list *list)
{
    int count = params->cl_device_count;
    if (!params->cl_context || !params->cl_devices || count < 1 || count > ASHLAR_MAX_DEVICES)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "cl_devices needs a cl_context and 1 to %d devices, not %d",
                        ASHLAR_MAX_DEVICES, count);
    list->context = params->cl_context;
    for (list->count = 0; list->count < count; list->count++)
        list->ids[list->count] = params->cl_devices[list->count];
    return ASHLAR_OK;
}

static ashlar_status list_devices(const ashlar_context_params *params, device_list *list)
{
    if (params->devices && (params->cl_context || params->cl_queue))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "give either `devices` or your own cl_context and cl_queue, not both");
    if (params->cl_devices || params->cl_device_count)
        return list_given(params, list);
    if (params->cl_context)
        return list_context(params->cl_context, list);
    if (!params->cl_queue)
        return ash_machine_select(params->devices, list->ids, &list->count);
    list->count = 1;
    return locate_queue(params->cl_queue, &list->context, list->ids);
}

static ashlar_status share(ash_device *device, cl_context context)
{
    ASH_TRY(ash_opencl(clRetainContext(context), "clRetainContext"));
    device->info.cl_context = context;
    return ASHLAR_OK;
}

static bool is_repeat(const device_list *list, int index)
{
    for (int i = 0; i < index; i++)
        if (list->ids[i] == list->ids[index])
            return true;
    return false;
}

/* One cl_context for device `first` and the later ones of its platform. A repeat stays alone. */
static ashlar_status create_context(ashlar_context *context, const device_list *list, int first)
{
    cl_platform_id platform = NULL;
    ASH_TRY(ash_device_platform(list->ids[first], &platform));
    cl_device_id ids[ASHLAR_MAX_DEVICES] = {list->ids[first]};
    int members[ASHLAR_MAX_DEVICES] = {first};
    cl_uint count = 1;
    for (int i = first + 1; i < list->count && !is_repeat(list, first); i++) {
        cl_platform_id other = NULL;
        ASH_TRY(ash_device_platform(list->ids[i], &other));
        if (other == platform && !is_repeat(list, i)) {
            ids[count] = list->ids[i];
            members[count++] = i;
        }
    }
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    cl_int code = CL_SUCCESS;
    cl_context made = clCreateContext(properties, count, ids, NULL, NULL, &code);
    ASH_TRY(ash_opencl(code, "clCreateContext"));
    context->devices[first].info.cl_context = made;
    for (cl_uint i = 1; i < count; i++)
        ASH_TRY(share(&context->devices[members[i]], made));
    return ASHLAR_OK;
}

/* A buffer belongs to a cl_context, so it must suit every device there. */
static void settle_limits(ashlar_context *context, const ashlar_context_params *params, int index)
{
    ashlar_device_info *info = &context->devices[index].info;
    for (int i = 0; i < context->device_count; i++) {
        const ashlar_device_info *other = &context->devices[i].info;
        if (other->cl_context == info->cl_context)
            info->alignment_bytes = ASH_MAX(info->alignment_bytes, other->alignment_bytes);
    }
    info->max_alloc_bytes = ASH_MIN(info->max_alloc_bytes, SIZE_MAX);
    if (params->max_alloc_bytes)
        info->max_alloc_bytes = ASH_MIN(info->max_alloc_bytes, params->max_alloc_bytes);
}

ashlar_status ash_devices_open(ashlar_context *context, const ashlar_context_params *params)
{
    device_list list = {0};
    ASH_TRY(ash_process_start());
    ASH_TRY(list_devices(params, &list));
    context->devices = calloc((size_t)list.count, sizeof *context->devices);
    if (!context->devices)
        return ASH_FAIL_MEMORY();
    context->device_count = list.count;
    for (int i = 0; i < list.count; i++) {
        ash_device *device = &context->devices[i];
        device->context = context;
        device->index = i;
        ASH_TRY(ash_device_probe(list.ids[i], device));
    }
    for (int i = 0; i < list.count; i++) {
        if (list.context)
            ASH_TRY(share(&context->devices[i], list.context));
        else if (!context->devices[i].info.cl_context)
            ASH_TRY(create_context(context, &list, i));
    }
    for (int i = 0; i < list.count; i++) {
        settle_limits(context, params, i);
        ASH_TRY(ash_host_pointer_try(&context->devices[i]));
        ASH_TRY(ashlar_device_set_budget(context, i, params->budget_bytes));
    }
    return ASHLAR_OK;
}

void ash_devices_close(ashlar_context *context)
{
    for (int i = 0; i < context->device_count; i++)
        if (context->devices[i].info.cl_context)
            clReleaseContext(context->devices[i].info.cl_context);
    free(context->devices);
}
