/* Splitting: which box of an array each device gets. */
#ifndef ASH_ARRAY_SPLIT_H
#define ASH_ARRAY_SPLIT_H

#include "lib/array/shard.h"
#include "lib/array/view.h"

/* Sets the device and boxes of each shard that has cells. `shards` has ASHLAR_MAX_DEVICES. */
ashlar_status ash_split_plan(ashlar_context *context, const ashlar_layout_plan *plan,
                             const ashlar_split *given, ash_shard *shards, int *count);

/* Checks all but a split's devices, and completes its parts. `holders` names them in messages. */
ashlar_status ash_split_check(const ashlar_layout_plan *plan, ashlar_split *split,
                              const char *holders);

/* Cuts an array as a grid of `parts`, with a weight for each piece. Boxes may come out empty. */
ashlar_box ash_split_piece(const ashlar_layout_plan *plan, const int *parts, const double *weights,
                           int piece);

/* Checks a split that has `like`, for an array of so many axes. */
ashlar_status ash_split_check_like(const ashlar_split *split, const ashlar_context *context,
                                   int rank, bool over_ranks);

/* The box of a shape that matches one which the base of `like` was cut into. It may be empty. */
ashlar_box ash_split_piece_like(const ashlar_shape *shape, const ash_view *like,
                                const ashlar_box *owned);

#endif
