/* Running the shares that need windows, tile by tile, with transfers and kernels overlapped. */
#ifndef ASH_SPREAD_STREAM_H
#define ASH_SPREAD_STREAM_H

#include "lib/spread/share.h"

typedef struct ash_streams ash_streams;

/* Plans and allocates for those of the shares that have windows, and loads what all their tiles
 * read. `*streams` starts as NULL and stays so if there are none; release it also on failure. */
ashlar_status ash_streams_prepare(ash_run *run, const ash_task *task, const ash_share *shares,
                                  int count, ash_streams **streams);

/* Both take NULL. */
ashlar_status ash_streams_run(ash_run *run, ash_streams *streams);
void ash_streams_release(ash_streams *streams);

#endif
