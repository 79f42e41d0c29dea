/* Taking turns at a context's memory. A stream borrows most of what is free for a while, so that
 * whoever then finds too little waits for it to end. Threads that stream never wait. */
#ifndef ASH_POOL_TURN_H
#define ASH_POOL_TURN_H

#include "lib/device/context.h"

/* Allocates, or leaves all as it was. `alone` if no stream's end will free anything. */
typedef ashlar_status ash_attempt(void *user, bool alone);

/* Makes an attempt at once, and if memory is short, again as streams end. */
ashlar_status ash_turn_allocate(ashlar_context *context, ash_attempt *attempt, void *user);

/* Makes a stream's attempts, while no other stream does. After a success, the same thread must
 * end the stream once it has freed its memory. */
ashlar_status ash_turn_begin_stream(ashlar_context *context, ash_attempt *attempt, void *user);
void ash_turn_end_stream(ashlar_context *context);

/* For the other threads of a stream, around their work. */
void ash_turn_join(void);
void ash_turn_leave(void);

#endif
