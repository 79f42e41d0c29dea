/* Commands on blocks: transfers, kernels and any other. */
#ifndef ASH_POOL_COMMAND_H
#define ASH_POOL_COMMAND_H

#include "lib/pool/enqueue.h"
#include "lib/program/program.h"

/* Enqueues and flushes. `mark` may be NULL; else the caller releases what it gets. */
ashlar_status ash_enqueue(ash_run *run, const ash_command *command, ash_mark **mark);

/* Non-blocking transfers of a range of a block's buffer, which count as bytes moved. */
ashlar_status ash_block_write(ash_run *run, ash_lane lane, ashlar_block *block,
                              uint64_t offset_bytes, size_t bytes, const void *host,
                              ash_mark **mark);
ashlar_status ash_block_read(ash_run *run, ash_lane lane, ashlar_block *block,
                             uint64_t offset_bytes, size_t bytes, void *host, ash_mark **mark);

/* Counts bytes that reached or left a block in some other way, as through a mapping. */
void ash_block_count_moved(ashlar_block *block, bool upward, uint64_t bytes);

/* Either of those as a blocking call on the main lane, which a driver ends sooner than a wait. */
ashlar_status ash_block_move_now(ash_run *run, ashlar_block *block, bool writes,
                                 uint64_t offset_bytes, size_t bytes, void *host);

#define ASH_MAX_ARGS 512
#define ASH_MAX_ARG_BYTES 8192

/* A kernel's arguments, in order. It is large: clear it with ash_args_init(), not with zeros. */
typedef struct ash_args {
    size_t count;
    size_t use_count;
    size_t data_bytes;
    bool overflowed;
    struct {
        size_t bytes;
        const void *value; /* NULL for local memory */
    } items[ASH_MAX_ARGS];
    ash_block_use uses[ASH_MAX_ARGS];
    _Alignas(16) char data[ASH_MAX_ARG_BYTES];
} ash_args;

void ash_args_init(ash_args *args);
void ash_args_block(ash_args *args, ashlar_block *block, bool writes);
void ash_args_value(ash_args *args, const void *value, size_t bytes); /* copies the value */
void ash_args_local(ash_args *args, size_t bytes);

typedef struct ash_range {
    cl_uint dimensions;
    size_t global[3];
    size_t local[3]; /* zeros leave it to the driver */
    size_t offset[3];
} ash_range;

/* Launches on the main lane of the kernel's device. Arguments past the device's limit are
 * refused, and one that the driver rejects is named. */
ashlar_status ash_enqueue_kernel(ash_run *run, ash_kernel *kernel, const ash_args *args,
                                 const ash_range *range);

#endif
