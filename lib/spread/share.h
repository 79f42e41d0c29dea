/* A share: the cells of a task that one shard of its anchor owns. */
#ifndef ASH_SPREAD_SHARE_H
#define ASH_SPREAD_SHARE_H

#include "lib/spread/task.h"

typedef struct ash_share {
    ash_device *device;
    ashlar_box box;
    ashlar_box interior; /* the cells that need no halo that is still to arrive */
    /* For each binding, the shard that serves it in place, or NULL if it needs a window. */
    ash_shard *homes[ASHLAR_MAX_BINDINGS];
    bool has_windows;
} ash_share;

/* A halo may add half of a shard's cells and a few more. Past that, a window serves. */
static inline bool ash_halo_is_worthwhile(uint64_t owned_cells, uint64_t stored_cells)
{
    const uint64_t few_cells = 4096;
    return stored_cells <= owned_cells + owned_cells / 2 + few_cells;
}

#endif
