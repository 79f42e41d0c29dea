/* Checked mode on the host: the rules that a piece runs under, and the fault that it reports. */
#ifndef ASH_LAUNCH_FAULT_H
#define ASH_LAUNCH_FAULT_H

#include "lib/codegen/words.h"
#include "lib/launch/call.h"

/* The buffer is outside the pools and the budget, so that checking changes no plan. */
ashlar_status ash_fault_buffer(const ash_call *call, const ash_piece *piece, cl_mem *buffer);

/* The `limits` argument of a binding: what code outside a_FOREACH may name. */
void ash_fault_limits(const ash_binding *binding, const ashlar_box *box, bool wide,
                      ash_words *words);

/* Waits for the piece's kernels, and fails if one of them made a fault. */
ashlar_status ash_fault_collect(ash_run *run, const ash_call *call, ash_device *device,
                                cl_mem buffer);

#endif
