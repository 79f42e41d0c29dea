/* Enqueueing one command, after the commands that it conflicts with. */
#ifndef ASH_POOL_ENQUEUE_H
#define ASH_POOL_ENQUEUE_H

#include "lib/pool/block.h"
#include "lib/schedule/run.h"

typedef struct ash_block_use {
    ashlar_block *block;
    bool writes;
} ash_block_use;

/* What to pass to a clEnqueue function. */
typedef struct ash_slot {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *waits; /* NULL if there are none */
    cl_event *event;
} ash_slot;

typedef struct ash_command {
    const char *call; /* for messages */
    ash_device *device;
    ash_lane lane;
    const ash_block_use *uses;
    size_t use_count;
    /* Makes one call that enqueues. If memory runs out, it is called again after a trim. */
    cl_int (*enqueue)(const ash_slot *slot, void *user);
    void *user;
    bool launches; /* it is a kernel, which may be given no event to fill in */
} ash_command;

/* ash_enqueue(), where `reclaim`, which may be NULL, is called if the driver runs out of memory. */
ashlar_status ash_enqueue_with(ash_run *run, const ash_command *command,
                               void (*reclaim)(ash_device *device), ash_mark **wanted);

/* Runs a command to its end. It reclaims nothing, and so is safe under the pool set's lock. */
ashlar_status ash_enqueue_now(ash_command *command);

#endif
