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

#endif
