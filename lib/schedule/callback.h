/* Calling something later, on a thread that each context has for that. */
#ifndef ASH_SCHEDULE_CALLBACK_H
#define ASH_SCHEDULE_CALLBACK_H

#include "lib/device/context.h"

/* Something to call later. Its owner supplies the memory, so that asking cannot fail. */
typedef struct ash_callback {
    TAILQ_ENTRY(ash_callback) link;
    bool (*ready)(struct ash_callback *callback); /* polled; must not block */
    void (*call)(struct ash_callback *callback);  /* may free the callback */
} ash_callback;

/* Calls the callback, on the context's own thread with no lock held, once it is ready. */
void ash_when_done(ashlar_context *context, ash_callback *callback);

/* The life of that thread. */
typedef struct ash_callbacks ash_callbacks;

ashlar_status ash_callbacks_start(ash_callbacks **callbacks);

/* Ends the thread, once it has called all that is ready. */
void ash_callbacks_stop(ash_callbacks *callbacks);

/* After that, waits for the rest and calls them on this thread. */
void ash_callbacks_drain(ash_callbacks *callbacks);

void ash_callbacks_destroy(ash_callbacks *callbacks);

#endif
