/* Guards and checked mode on the host: the rules that a kernel runs under, and the fault that it
 * reports. `launch` is any address that stands for one run of the call. */
#ifndef ASH_LAUNCH_FAULTS_H
#define ASH_LAUNCH_FAULTS_H

#include "lib/launch/variant.h"

/* Gives the record for a variant that reports. */
ashlar_status ash_faults_prepare(ash_run *run, const void *launch, const ash_variant *variant,
                                 cl_mem *record);

/* Waits for the kernels with records that a run has on a device, and fails if one of them made a
 * fault. `lent_line` may be NULL. */
ashlar_status ash_faults_collect(ash_run *run, const void *launch, const ash_call *call,
                                 ash_device *device, int *lent_line);

/* The error for a fault. */
ashlar_status ash_fault_raise(const ash_call *call, const ash_fault *fault);

#endif
