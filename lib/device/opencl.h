/* OpenCL's results as statuses, and its answers about a device. */
#ifndef ASH_DEVICE_OPENCL_H
#define ASH_DEVICE_OPENCL_H

#include "lib/base/error.h"

#include <CL/cl.h>

/* Turns an OpenCL result into a status, with a message that names `call` and the code. */
ashlar_status ash_opencl(cl_int code, const char *call);

ashlar_status ash_device_platform(cl_device_id id, cl_platform_id *platform);

/* The caller frees the text, also after a failure. */
ashlar_status ash_device_text(cl_device_id id, cl_device_info what, char **text);

#endif
