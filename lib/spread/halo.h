/* Serving bindings in place: choosing their shards, and keeping those shards' halos. */
#ifndef ASH_SPREAD_HALO_H
#define ASH_SPREAD_HALO_H

#include "lib/move/exchange.h"
#include "lib/spread/merge.h"
#include "lib/spread/share.h"

/* Sets the homes of the share `last`, after those before it, and widens halos that are too thin. */
ashlar_status ash_find_homes(ash_run *run, const ash_task *task, ash_share *shares, int last);

/* Follows that for all shares. Pieces may compute a halo in place only where it is theirs alone,
 * and no window is loaded meanwhile; else such bindings get windows too. */
void ash_settle_homes(const ash_task *task, ash_share *shares, int count);

/* Sets a share's interior. Call it for all shares before any ash_request_halos(). */
void ash_find_interior(const ash_task *task, ash_share *share);

/* Adds the stale cells that a share needs to an exchange, and counts them as fresh. */
ashlar_status ash_request_halos(const ash_task *task, const ash_share *share,
                                ash_exchange **exchange);

/* Starts a piece with the share's device and box, and the places of the bindings with homes. */
void ash_piece_at_home(const ash_task *task, const ash_share *share, ash_piece *piece);

/* Whether a share writes to a halo of a binding, which `copy` then is. */
bool ash_halo_copy(const ash_task *task, const ash_share *share, int slot, ash_unmerged *copy);

#endif
