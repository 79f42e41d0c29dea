/* Plain OpenCL objects for the tests of the strict layer. */
#include "tests/strict/rig.h"

struct rig rig;

void rig_up(strict_device device)
{
    ck_assert_msg(strict_start(device), "the OpenCL loader does not honour OPENCL_LAYERS");
    strict_keep_reports();
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &rig.device, NULL));
    rig.context = clCreateContext(NULL, 1, &rig.device, NULL, NULL, NULL);
    rig.queue = clCreateCommandQueue(rig.context, rig.device, 0, NULL);
    rig.other_queue = clCreateCommandQueue(rig.context, rig.device, 0, NULL);
    rig.buffer = clCreateBuffer(rig.context, 0, RIG_BYTES, NULL, NULL);
    ck_assert_ptr_nonnull(rig.buffer);
}

void rig_down(void)
{
    CL(clFinish(rig.queue));
    CL(clFinish(rig.other_queue));
    if (rig.kernel) {
        CL(clReleaseKernel(rig.kernel));
        CL(clReleaseProgram(rig.program));
    }
    CL(clReleaseMemObject(rig.buffer));
    CL(clReleaseCommandQueue(rig.queue));
    CL(clReleaseCommandQueue(rig.other_queue));
    CL(clReleaseContext(rig.context));
    rig = (struct rig){0};
    strict_check_leaks();
    REPORTED("");
}

void rig_expect(const char *words, int line)
{
    const char *report = strict_take_report();
    ck_assert_msg(*words ? strstr(report, words) != NULL : !*report,
                  "line %d: the report is \"%s\", not \"%s\"", line, report, words);
}

cl_mem rig_sub_buffer(cl_mem parent, size_t origin, size_t bytes)
{
    return clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){origin, bytes}, NULL);
}

void rig_set_arguments(cl_mem to, cl_mem from)
{
    const char *source = "kernel void next(global int *to, global const int *from, local int *s)\n"
                         "{ s[0] = from[0]; to[0] = s[0] + 1; }\n";
    if (!rig.kernel) {
        rig.program = clCreateProgramWithSource(rig.context, 1, &source, NULL, NULL);
        CL(clBuildProgram(rig.program, 0, NULL, NULL, NULL, NULL));
        rig.kernel = clCreateKernel(rig.program, "next", NULL);
    }
    CL(clSetKernelArg(rig.kernel, 0, sizeof(cl_mem), &to));
    CL(clSetKernelArg(rig.kernel, 1, sizeof(cl_mem), &from));
    CL(clSetKernelArg(rig.kernel, 2, sizeof(int), NULL));
}

cl_int rig_launch(cl_command_queue queue, size_t global, size_t local)
{
    return clEnqueueNDRangeKernel(queue, rig.kernel, 1, NULL, &global, &local, 0, NULL, NULL);
}

cl_int rig_fill(cl_command_queue queue, cl_mem buffer, int value, cl_event wait, cl_event *event)
{
    return clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, sizeof value, wait != NULL,
                               wait ? &wait : NULL, event);
}

int rig_read(cl_command_queue queue, cl_mem buffer)
{
    int value = 0;
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    return value;
}

int *rig_map(cl_mem buffer, cl_map_flags flags)
{
    return clEnqueueMapBuffer(rig.queue, buffer, CL_TRUE, flags, 0, sizeof(int), 0, NULL, NULL,
                              NULL);
}

void rig_unmap(cl_mem buffer, void *pointer)
{
    CL(clEnqueueUnmapMemObject(rig.queue, buffer, pointer, 0, NULL, NULL));
}

cl_int rig_status(cl_event event)
{
    cl_int status = 0;
    CL(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}
