/* A context's devices, from their opening to their closing. */
#ifndef ASH_DEVICE_OPEN_H
#define ASH_DEVICE_OPEN_H

#include "lib/device/context.h"

/* Close them also if opening failed. */
ashlar_status ash_devices_open(ashlar_context *context, const ashlar_context_params *params);
void ash_devices_close(ashlar_context *context);

/* The device of the context that a caller's queue is on, and the queue's properties. */
ashlar_status ash_devices_find_queue(ashlar_context *context, cl_command_queue queue,
                                     ash_device **device, cl_command_queue_properties *properties);

#endif
