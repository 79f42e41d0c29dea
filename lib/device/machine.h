/* The machine's devices: finding, describing and choosing them. */
#ifndef ASH_DEVICE_MACHINE_H
#define ASH_DEVICE_MACHINE_H

#include "lib/device/device.h"

typedef struct ash_machine {
    ashlar_device_info *devices; /* the owner frees it, also after a failure */
    int count;
} ash_machine;

/* Fails, saying what to install, unless there is a device. */
ashlar_status ash_machine_scan(ash_machine *machine);

/* The devices that a list as in ashlar_context_params names; NULL is the default device. */
ashlar_status ash_machine_select(const char *list, cl_device_id chosen[ASHLAR_MAX_DEVICES],
                                 int *count);

/* Fills in a device's limits and quirks. */
ashlar_status ash_device_probe(cl_device_id id, ash_device *device);

#endif
