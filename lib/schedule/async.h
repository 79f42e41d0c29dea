/* A caller's `async`: what a command waits for, and the fence that it gives. */
#ifndef ASH_SCHEDULE_ASYNC_H
#define ASH_SCHEDULE_ASYNC_H

#include "lib/schedule/fence.h"

/* Copies a caller's `async`, and refuses what is wrong with it. */
ashlar_status ash_async_read(ashlar_context *context, const ashlar_async *async,
                             ashlar_async *ours);

/* Makes a fence with its waits; the caller drops it, also after a failure. */
ashlar_status ash_async_begin(ashlar_context *context, const ashlar_async *async,
                              ashlar_fence **fence);

/* Gives the caller a handle to the fence, or NULL, if `async` asks for one. */
void ash_async_end(const ashlar_async *async, ashlar_fence *fence);

#endif
