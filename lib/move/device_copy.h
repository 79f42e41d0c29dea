/* Moving cells within one device, by kernels and driver copies. None of these waits, takes a
 * detached shard or calls ash_store_written(). They run within a job, on the main lane. */
#ifndef ASH_MOVE_DEVICE_COPY_H
#define ASH_MOVE_DEVICE_COPY_H

#include "lib/array/array.h"

/* Copies between places of one shape and element size that share no cell. */
ashlar_status ash_device_copy(ash_run *run, const ash_place *to, const ash_place *from);

/* Sets a place's cells to one element. */
ashlar_status ash_device_fill(ash_run *run, const ash_place *to, const void *value);

/* Brings the layout's copies of a shard's cells up to date, unless `copies_fresh` says they are. */
ashlar_status ash_refresh_copies(ash_run *run, ash_store *store, ash_shard *shard);

#endif
