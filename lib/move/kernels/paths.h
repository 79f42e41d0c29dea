/* The ways of moving cells on a device, among which device_copy.c chooses. */
#ifndef ASH_MOVE_KERNELS_PATHS_H
#define ASH_MOVE_KERNELS_PATHS_H

#include "lib/array/array.h"
#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/pool/command.h"

/* Keeps a launch within 32-bit ids and within every driver's limit on work-groups. */
#define ASH_MAX_ITEMS ((uint64_t)1 << 30)

/* A copy or a fill of at least one cell. */
typedef struct ash_move {
    const ash_place *to;
    const ash_place *from; /* NULL for a fill */
    cl_mem value;          /* a fill's element, for the paths that use kernels */
} ash_move;

/* These set `*done` only if the move is one that they can make. */
ashlar_status ash_driver_copy(ash_run *run, const ash_place *to, const ash_place *from, bool *done);
ashlar_status ash_driver_fill(ash_run *run, const ash_place *to, const void *value, bool *done);
ashlar_status ash_move_tiles(ash_run *run, const ash_move *move, bool *done);

/* Makes any move, with a kernel that is compiled for the two places. */
ashlar_status ash_move_cells(ash_run *run, const ash_move *move);

/* A small buffer for kernels to read. Like their code, it is outside the pools and the budget. */
ashlar_status ash_constant_buffer(ash_device *device, const void *data, size_t bytes,
                                  cl_mem *buffer);

/* At least so many items, in groups of one size: a driver may compile again for each new size. */
static inline ash_range ash_range_of_items(const ash_kernel *kernel, size_t items)
{
    size_t group = ASH_MIN(kernel->max_line_items, 256);
    return (ash_range){1, {(size_t)ash_round_up(items, group)}, {group}};
}

static inline uint64_t ash_place_cells(const ash_place *place)
{
    return ash_cell_count(place->view.shape.rank, place->view.shape.extent);
}

/* Whether a place is all of its shard, in the shard's own coordinates. */
static inline bool ash_place_is_whole(const ash_place *place)
{
    return ash_view_is_box(&place->view) &&
           ash_shape_equal(&place->view.shape, &place->shard->layout->plan.shape);
}

/* Whether a copy is to leave the destination's copies of cells up to date as well. */
static inline bool ash_move_writes_halos(const ash_move *move)
{
    return move->to->shard->layout->near_code && ash_place_is_whole(move->to);
}

#endif
