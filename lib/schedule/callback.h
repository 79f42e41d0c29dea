/* The life of the thread behind ash_when_done(). */
#ifndef ASH_SCHEDULE_CALLBACK_H
#define ASH_SCHEDULE_CALLBACK_H

#include "lib/schedule/job.h"

typedef struct ash_callbacks ash_callbacks;

ashlar_status ash_callbacks_start(ash_callbacks **callbacks);

/* Ends the thread, once it has called all that is ready. */
void ash_callbacks_stop(ash_callbacks *callbacks);

/* After that, waits for the rest and calls them on this thread. */
void ash_callbacks_drain(ash_callbacks *callbacks);

void ash_callbacks_destroy(ash_callbacks *callbacks);

#endif
