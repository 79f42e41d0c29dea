/* Measuring a device's memory speed. */
#ifndef ASH_PROGRAM_SPEED_H
#define ASH_PROGRAM_SPEED_H

#include "lib/device/device.h"

/* The bytes a second that a plain copy kernel moves, measured at the first call. */
ashlar_status ash_device_speed(ash_device *device, double *bytes_per_s);

#endif
