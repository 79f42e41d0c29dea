/* Transfers of a box of short rows, straight between pinned memory and a device. */
#ifndef ASH_MOVE_RECTANGLE_H
#define ASH_MOVE_RECTANGLE_H

#include "lib/move/transfer.h"

/* As ash_transfer(), if both sides have rows at pitches that one command can describe. */
ashlar_status ash_rectangle_transfer(ash_run *run, ash_direction direction, const ash_place *place,
                                     const ash_host_region *region, bool *done);

#endif
