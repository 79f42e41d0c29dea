/* The life of the thread behind ash_when_done(). */
#ifndef ASH_DEVICE_NOTICE_H
#define ASH_DEVICE_NOTICE_H

#include "lib/device/job.h"

typedef struct ash_notices ash_notices;

ashlar_status ash_notices_start(ash_notices **notices);

/* Ends the thread, once it has called all that is ready. */
void ash_notices_stop(ash_notices *notices);

/* After that, waits for the rest and calls them on this thread. */
void ash_notices_drain(ash_notices *notices);

void ash_notices_destroy(ash_notices *notices);

#endif
