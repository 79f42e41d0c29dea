/* Tries whether a driver and the host see each other's writes to a page that is not mapped. */
#include "lib/device/host_pointer.h"

#include <pthread.h>

#define PAGE_BYTES 4096

/* A driver may use it until some time after its buffer is released. */
static _Alignas(PAGE_BYTES) cl_uint page[PAGE_BYTES / sizeof(cl_uint)];
static pthread_mutex_t page_lock = PTHREAD_MUTEX_INITIALIZER;

static ashlar_status copy_first_to_second(cl_command_queue queue, cl_mem buffer)
{
    cl_event event = NULL;
    ASH_TRY(ash_opencl(
        clEnqueueCopyBuffer(queue, buffer, buffer, 0, sizeof *page, sizeof *page, 0, NULL, &event),
        "clEnqueueCopyBuffer"));
    cl_int code = clWaitForEvents(1, &event);
    if (code != CL_SUCCESS)
        clFinish(queue);
    clReleaseEvent(event);
    return ash_opencl(code, "clWaitForEvents");
}

/* Twice, since a driver may make its copy at the buffer's first use. */
static ashlar_status try_page(cl_context context, cl_command_queue queue, bool *in_place)
{
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof page, page, &code);
    ASH_TRY(ash_opencl(code, "clCreateBuffer"));
    ashlar_status status = ASHLAR_OK;
    for (int round = 0; round < 2 && status == ASHLAR_OK && *in_place; round++) {
        page[0] = page[1] + 1;
        status = copy_first_to_second(queue, buffer);
        *in_place = page[1] == page[0];
    }
    clReleaseMemObject(buffer);
    return status;
}

ashlar_status ash_host_pointer_try(ash_device *device)
{
    const ashlar_device_info *info = &device->info;
    bool in_place = device->quirks.host_alignment_bytes != 0;
    if (!in_place)
        return ASHLAR_OK;
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(info->cl_context, info->cl_device, 0, &code);
    ASH_TRY(ash_opencl(code, "clCreateCommandQueue"));
    pthread_mutex_lock(&page_lock);
    ashlar_status status = try_page(info->cl_context, queue, &in_place);
    pthread_mutex_unlock(&page_lock);
    clReleaseCommandQueue(queue);
    if (!in_place)
        device->quirks.host_alignment_bytes = 0;
    return status;
}
