/* Splitting: which box of an array each device gets. */
#ifndef ASH_ARRAY_SPLIT_H
#define ASH_ARRAY_SPLIT_H

#include "lib/array/shard.h"

/* Sets the device and boxes of each shard that has cells. `shards` has ASHLAR_MAX_DEVICES. */
ashlar_status ash_split_plan(ashlar_context *context, const ashlar_layout_plan *plan,
                             const ashlar_split *given, ash_shard *shards, int *count);

/* Checks all but a split's devices, and completes its parts. `holders` names them in messages. */
ashlar_status ash_split_check(const ashlar_layout_plan *plan, ashlar_split *split,
                              const char *holders);

/* Cuts an array as a grid of `parts`, with a weight for each piece. Boxes may come out empty. */
ashlar_box ash_split_piece(const ashlar_layout_plan *plan, const int *parts, const double *weights,
                           int piece);

#endif
