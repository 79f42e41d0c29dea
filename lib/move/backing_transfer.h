/* Moving cells between a view of a backing store and host memory. */
#ifndef ASH_MOVE_BACKING_TRANSFER_H
#define ASH_MOVE_BACKING_TRANSFER_H

#include "lib/array/backing.h"
#include "lib/move/transfer.h"

/* For a view with cells. Up is into the store. Several threads may call at once, for different
 * cells or to read. */
ashlar_status ash_backing_transfer(ash_direction direction, ashlar_store *store,
                                   const ash_view *view, const ash_host_region *region,
                                   const ashlar_context *interruptible);

#endif
