/* Splitting: which box of an array each device gets, and the layout of such a box. */
#ifndef ASH_ARRAY_SPLIT_H
#define ASH_ARRAY_SPLIT_H

#include "lib/array/array.h"

/* Sets the device and boxes of each shard that has cells. `shards` has ASHLAR_MAX_DEVICES. */
ashlar_status ash_split_plan(const ash_store *store, const ashlar_split *given, ash_shard *shards,
                             int *count);

/* Checks all but a split's devices, and completes its parts. `holders` names them in messages. */
ashlar_status ash_split_check(const ashlar_layout_plan *plan, ashlar_split *split,
                              const char *holders);

/* Cuts an array as a grid of `parts`, with a weight for each piece. Boxes may come out empty. */
ashlar_box ash_split_piece(const ashlar_layout_plan *plan, const int *parts, const double *weights,
                           int piece);

/* Plans the store's layout for a box, which may wrap. */
ashlar_status ash_split_layout(const ash_store *store, const ashlar_box *box,
                               ashlar_layout **layout);

#endif
