/* Prepared calls: a kernel keeps its latest, so that a launch that differs from one of them only in
 * its values is not checked and copied again. */
#ifndef ASH_LAUNCH_PREPARED_H
#define ASH_LAUNCH_PREPARED_H

#include "lib/launch/call.h"

/* ash_call_create() for one process. The call is the caller's until ash_prepared_return(). */
ashlar_status ash_prepared_take(ashlar_kernel *kernel, const ashlar_launch_params *params,
                                ash_call **call);

/* Frees any call, unless its kernel keeps it. */
void ash_prepared_return(ash_call *call);

#endif
