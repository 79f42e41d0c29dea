/* Transfers in pieces, so that the host's copying, the link and the device's conversion overlap. */
#ifndef ASH_MOVE_PIPELINE_H
#define ASH_MOVE_PIPELINE_H

#include "lib/move/transfer.h"

/* A transfer of less is faster from ordinary memory than pinning could ever repay. */
#define ASH_SMALL_TRANSFER_BYTES ((uint64_t)2 << 20)

/* ash_transfer() for a place that is not detached. If it needs scratch memory that the device has
 * no room for, it moves nothing and leaves `*done` false. */
ashlar_status ash_pipeline_transfer(ash_run *run, ash_direction direction, const ash_place *place,
                                    const ash_host_region *region, bool *done);

/*
 * Starts moving a place from or to packed host memory: directly if the place is packed too, and
 * `scratch` is NULL; else through that. `*mark`, which starts as NULL, ends when the host memory
 * is free. After a failure it is free already.
 */
ashlar_status ash_send_packed(ash_run *run, ash_lane lane, ash_direction direction,
                              const ash_place *place, const ash_place *scratch, char *host,
                              ash_mark **mark);

#endif
