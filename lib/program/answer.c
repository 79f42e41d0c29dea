/* Runs a kernel of one item on a queue of its own, and reads what it wrote. */
#include "lib/program/answer.h"

#include <string.h>

static ashlar_status run(ash_kernel *kernel, cl_command_queue queue, cl_mem buffer)
{
    const size_t one = 1;
    cl_event event = NULL;
    pthread_mutex_lock(&kernel->lock);
    cl_int code = clSetKernelArg(kernel->handle, 0, sizeof(cl_mem), &buffer);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(queue, kernel->handle, 1, NULL, &one, &one, 0, NULL, &event);
    pthread_mutex_unlock(&kernel->lock);
    ASH_TRY(ash_opencl(code, "launching the kernel"));
    /* A read can succeed after the kernel before it has failed. */
    code = clWaitForEvents(1, &event);
    clReleaseEvent(event);
    return ash_opencl(code, "clWaitForEvents");
}

static ashlar_status run_and_read(ash_kernel *kernel, cl_command_queue queue, void *answer,
                                  size_t bytes)
{
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(kernel->device->info.cl_context, CL_MEM_COPY_HOST_PTR, bytes,
                                   memset(answer, 0, bytes), &code);
    ASH_TRY(ash_opencl(code, "clCreateBuffer"));
    ashlar_status status = run(kernel, queue, buffer);
    if (status == ASHLAR_OK)
        status =
            ash_opencl(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, answer, 0, NULL, NULL),
                       "clEnqueueReadBuffer");
    clReleaseMemObject(buffer);
    return status;
}

ashlar_status ash_kernel_answer(ash_kernel *kernel, void *answer, size_t bytes)
{
    const ashlar_device_info *info = &kernel->device->info;
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(info->cl_context, info->cl_device, 0, &code);
    ASH_TRY(ash_opencl(code, "clCreateCommandQueue"));
    ashlar_status status = run_and_read(kernel, queue, answer, bytes);
    clReleaseCommandQueue(queue);
    return status;
}
