/* The pool set: a context's pools, their lock, and the way back of freed blocks. */
#ifndef ASH_POOL_POOL_SET_H
#define ASH_POOL_POOL_SET_H

#include "lib/pool/state.h"

ashlar_status ash_pool_set_get(ashlar_context *context, ash_pool_set **pool_set);

void ash_pool_set_lock(ash_pool_set *pool_set);
void ash_pool_set_unlock(ash_pool_set *pool_set);

/* Hands in a freed block, or with NULL the news that a pool is unused. It never waits. */
void ash_pool_set_post(ash_pool_set *pool_set, ash_lease *lease);

/* Makes markers behind all that is now in the main lanes of a device's cl_context, or gives NULL.
 */
ash_barrier *ash_barrier_create(ash_device *device);

/* The rest need the lock. */

/* Takes back every pending block whose commands are done. */
void ash_pool_set_reap(ash_pool_set *pool_set);

/* That, and clears the free lists, so that the heaps show what is really in use. */
void ash_pool_set_tidy(ash_pool_set *pool_set);

/* A wait for the blocks that had been freed when it began, and for those that were expected. */
typedef struct ash_pool_wait {
    uint64_t serial; /* of the last of them */
    double start_s;
    double progress_s; /* when one last came back */
} ash_pool_wait;

ash_pool_wait ash_pool_set_begin_wait(const ash_pool_set *pool_set);

/* Lets go of the lock for a moment, then reaps. False, at once, if no block is worth waiting for.
 */
bool ash_pool_set_await(ash_pool_set *pool_set, ash_pool_wait *wait);

/* Calls `visit`, which must not change the heaps, for each of a pool's blocks that wraps nothing.
 */
void ash_pool_each(ashlar_pool *pool, void (*visit)(ash_lease *lease, void *user), void *user);

#endif
