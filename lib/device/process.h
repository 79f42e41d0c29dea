/* The process that drivers run in: whether it is a fork's child, and its address space. */
#ifndef ASH_DEVICE_PROCESS_H
#define ASH_DEVICE_PROCESS_H

#include "lib/device/device.h"

/* To be called before a driver is asked for anything. */
ashlar_status ash_process_start(void);

/* Whether this is a child of a process that has called that. It has none of the threads that
 * drivers and contexts wait for, and what they hold is still the parent's. */
bool ash_process_is_forked(void);

#define ASH_FAIL_FORKED() \
    ASH_FAIL(ASHLAR_ERROR_STATE, \
             "this process was forked from one that had started OpenCL, whose drivers do not " \
             "survive a fork: fork before the first use of a device, or exec a new program")

/* Refuses such a child. */
ashlar_status ash_process_check(void);

/* Refuses to take `bytes`, maybe 0, where the process's limits would then leave a driver that
 * aborts too little to compile with. */
ashlar_status ash_process_check_memory(const ash_device *device, uint64_t bytes);

#endif
