/* The bank: a context's pools, their lock, and the way back of freed blocks. */
#ifndef ASH_POOL_BANK_H
#define ASH_POOL_BANK_H

#include "lib/pool/state.h"

ashlar_status ash_bank_get(ashlar_context *context, ash_bank **bank);

void ash_bank_lock(ash_bank *bank);
void ash_bank_unlock(ash_bank *bank);

/* Hands in a freed block, or with NULL the news that a pool is unused. It never waits. */
void ash_bank_post(ash_bank *bank, ash_lease *lease);

/* Makes markers behind all that is now in the main lanes of a device's cl_context, or gives NULL.
 */
ash_barrier *ash_barrier_create(ash_device *device);

/* The rest need the lock. */

/* Takes back every pending block whose commands are done. */
void ash_bank_reap(ash_bank *bank);

/* That, and clears the shelves, so that the heaps show what is really in use. */
void ash_bank_tidy(ash_bank *bank);

/* Lets go of the lock for a moment, then reaps. False, at once, if none of the blocks up to
 * `serial` is worth waiting for. Expected blocks move `serial` on. `naps` starts at 0. */
bool ash_bank_await(ash_bank *bank, uint64_t *serial, int *naps);

/* Calls `visit`, which must not change the heaps, for each of a pool's blocks that wraps nothing.
 */
void ash_pool_each(ashlar_pool *pool, void (*visit)(ash_lease *lease, void *user), void *user);

#endif
