/* Copies between devices in two halves, so that kernels enqueued in between overlap them. */
#ifndef ASH_MOVE_EXCHANGE_H
#define ASH_MOVE_EXCHANGE_H

#include "lib/move/transfer.h"

typedef struct ash_exchange ash_exchange;

/* Adds a copy of a part's cells, from whichever shards own them, to a place that is not detached.
 * `*exchange` starts as NULL. */
ashlar_status ash_exchange_add(ash_exchange **exchange, const ash_place *to, const ash_part *from);

/* Packs on the main lanes and starts the downloads, without waiting. NULL is allowed. */
ashlar_status ash_exchange_start(ash_run *run, ash_exchange *exchange);

/* Waits for the downloads, uploads, and enqueues the unpacking on the main lanes. Between devices
 * of one cl_context there is neither transfer, and no wait. NULL is allowed. */
ashlar_status ash_exchange_finish(ash_run *run, ash_exchange *exchange);

/* Starts one half for a single place, from or to row-major host memory. `*mark` starts as NULL,
 * and stays so if the move is done already. */
ashlar_status ash_exchange_move(ash_run *run, ash_direction direction, const ash_place *place,
                                char *host, ash_mark **mark);

/* Frees it at any stage, after waiting for transfers that use its host memory. NULL is allowed. */
void ash_exchange_release(ash_exchange *exchange);

#endif
