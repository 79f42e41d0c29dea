/* Moving cells between any two places: on one device, across devices, or in host memory.
 * Runs on several threads may use a detached shard at once, for different cells or to read. */
#ifndef ASH_MOVE_COPY_H
#define ASH_MOVE_COPY_H

#include "lib/move/transfer.h"

/* Copies between parts of one shape and type that share no cell. It waits unless all is on one
 * device, and leaves ash_store_written() to the caller. */
ashlar_status ash_copy(ash_run *run, const ash_part *to, const ash_part *from);

/* Sets the cells that a part's shards own to one element, with the same left to the caller. */
ashlar_status ash_fill(ash_run *run, const ash_part *to, const void *value);

/* The same with zeros. */
ashlar_status ash_clear(ash_run *run, const ash_part *to);

/* Refuses parts that differ in context, type or shape. */
ashlar_status ash_copy_check(const ash_part *to, const ash_part *from);

#endif
