/* The link between the host and a device, used by hand: the baseline of what streams. */
#ifndef ASHLAR_TOOLS_BENCH_LINK_H
#define ASHLAR_TOOLS_BENCH_LINK_H

#include "tools/bench/bench.h"

#define LINK_SLABS 4 /* in ordinary host memory */

/* Index 0 goes up and index 1 comes down. */
typedef struct link_by_hand {
    bench *rig;
    size_t room_bytes; /* of each buffer */
    size_t slab_bytes;
    int slabs[2]; /* in one run */
    cl_command_queue queues[2];
    cl_mem device[2];
    cl_mem pinned[2];
    char *host[2];
} link_by_hand;

/* Makes the queues and buffers. Close it also after a failure. */
ashlar_status link_open(link_by_hand *hand, bool pinned);
void link_close(const link_by_hand *hand);

/* A side's `run`, which moves the slabs of both directions at once. */
ashlar_status link_both_ways(void *user);

#endif
