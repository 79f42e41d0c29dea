/* Finding room for a block: wait for frees, release spares, compact, or fail with the numbers. */
#ifndef ASH_POOL_ROOM_H
#define ASH_POOL_ROOM_H

#include "lib/pool/state.h"

/* Gives a lease its memory. It needs the bank's lock, and may let go of that for a while. */
ashlar_status ash_room_find(ash_lease *lease);

/* For a driver that ran out at a command: releases what is spare now. Not under the lock. */
void ash_room_make(ash_device *device);

#endif
