/* What the ways of moving cells share. */
#include "lib/move/kernels/paths.h"

ashlar_status ash_constant_buffer(ash_device *device, const void *data, size_t bytes,
                                  cl_mem *buffer)
{
    cl_int code = CL_SUCCESS;
    *buffer = clCreateBuffer(device->info.cl_context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                             bytes, (void *)data, &code);
    return ash_opencl(code, "clCreateBuffer");
}
