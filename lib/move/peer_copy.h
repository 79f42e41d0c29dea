/* Copies between two devices of one cl_context, which the host neither carries nor waits for. */
#ifndef ASH_MOVE_PEER_COPY_H
#define ASH_MOVE_PEER_COPY_H

#include "lib/move/transfer.h"

/* Cells on their way. All zeros is none. A driver may move all of a buffer, or of its parent, to
 * the device that uses it, so they have a buffer of their own and no pool's block. */
typedef struct ash_peer_copy {
    cl_mem buffer;
    ash_mark *packed;
} ash_peer_copy;

/* Packs a place on its main lane. The copy stays none if the device has no room for that. */
ashlar_status ash_peer_copy_start(ash_run *run, const ash_place *from, ash_peer_copy *copy);

/* Fetches the cells in a lane and unpacks them on the main one, if the device has room to. */
ashlar_status ash_peer_copy_finish(ash_run *run, const ash_peer_copy *copy, ash_lane lane,
                                   const ash_place *to, bool *done);

/* At any stage, without waiting. */
void ash_peer_copy_release(ash_peer_copy *copy);

#endif
