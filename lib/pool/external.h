/* Memory of other APIs as OpenCL buffers, through cl_khr_external_memory_opaque_fd. */
#ifndef ASH_POOL_EXTERNAL_H
#define ASH_POOL_EXTERNAL_H

#include "lib/pool/block.h"
#include "lib/schedule/run.h"

#define ASH_UUID_BYTES 16

/* Gives the UUID of a device that can import, and says what any other lacks. */
ashlar_status ash_external_check(const ash_device *device, uint8_t uuid[ASH_UUID_BYTES]);

typedef cl_int CL_API_CALL ash_enqueue_objects(cl_command_queue, cl_uint, const cl_mem *, cl_uint,
                                               const cl_event *, cl_event *);

/* A whole allocation, which commands may use only while it is acquired. */
typedef struct ash_external {
    ash_device *device;
    cl_mem buffer;
    ash_enqueue_objects *acquire, *release;
    bool acquired;
} ash_external;

/* Imports and acquires. It takes over `fd`, also on failure. */
ashlar_status ash_external_import(ash_device *device, int fd, uint64_t bytes,
                                  ash_external *external);

/* Once no command uses it. It leaves the caller the reference to the buffer. */
void ash_external_close(ash_external *external);

/* Releases what is acquired, or acquires it, in order with the commands on a block of it. */
ashlar_status ash_external_toggle(ash_run *run, ash_external *external, ashlar_block *block);

#endif
