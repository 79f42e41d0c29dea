/* The scheduler: the lock and the state that a context's fences and queues share. */
#ifndef ASH_SCHEDULE_SCHEDULER_H
#define ASH_SCHEDULE_SCHEDULER_H

#include "lib/device/context.h"

#include <ashlar/queue.h>

/* One for each context. Its fences keep it alive, as another context may still wait for them. */
typedef struct ash_scheduler {
    atomic_int references;
    ashlar_context *context;
    /* Guards fences, queues and who last used each resource. Nobody waits or runs under it. */
    pthread_mutex_t lock;
    pthread_cond_t changed;       /* a fence has left the pending state */
    ashlar_queue *_Atomic queues; /* only ever added to, so it is read without the lock */
    ashlar_queue *own_queue;
    LIST_HEAD(, ashlar_fence) handles; /* fences that the user has yet to release */
    bool closing;                      /* the context is being released */
    atomic_bool gave_user_event;       /* for a fence */
    _Atomic double give_up_s;          /* when to stop waiting for what is outside the context */
} ash_scheduler;

/* Gives it with one reference and no queue. */
ashlar_status ash_scheduler_create(ashlar_context *context, ash_scheduler **made);
void ash_scheduler_drop(ash_scheduler *scheduler);

#endif
