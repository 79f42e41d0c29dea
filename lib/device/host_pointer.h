/* Whether a driver really works in the host's memory that it is given. */
#ifndef ASH_DEVICE_HOST_POINTER_H
#define ASH_DEVICE_HOST_POINTER_H

#include "lib/device/device.h"

/* Zeroes the device's `host_alignment_bytes` if its driver is seen to copy a host pointer, which
 * it may do even where it reports unified memory. It needs the device's cl_context. */
ashlar_status ash_host_pointer_try(ash_device *device);

#endif
