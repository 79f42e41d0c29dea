/* Mapping the segments of a shard that is not detached. */
#ifndef ASH_MOVE_SEGMENT_MAP_H
#define ASH_MOVE_SEGMENT_MAP_H

#include "lib/array/array.h"

/*
 * Maps the segments from `first` to `last`, and waits. `addresses` has a NULL for each of the
 * shard's segments. With ASHLAR_WRITE their bytes are lost. Unmap after a failure too.
 */
ashlar_status ash_segments_map(ash_run *run, ash_lane lane, const ash_shard *shard, int first,
                               int last, ashlar_access access, char **addresses);

/* Unmaps each segment that has an address, without waiting, and clears that. */
ashlar_status ash_segments_unmap(ash_run *run, ash_lane lane, const ash_shard *shard,
                                 ashlar_access access, char **addresses);

#endif
