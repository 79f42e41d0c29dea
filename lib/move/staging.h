/* Memory that cells pass through: a context's pinned chunks, and scratch arrays on its devices. */
#ifndef ASH_MOVE_STAGING_H
#define ASH_MOVE_STAGING_H

#include "lib/array/array.h"
#include "lib/move/crew.h"

#define ASH_CHUNK_BYTES ((size_t)8 << 20)
#define ASH_MAX_CHUNKS 20

/* Pinned memory: a buffer that stays mapped. It is empty until it is first taken. */
typedef struct ash_chunk {
    bool taken;
    cl_context context;
    cl_command_queue queue; /* that mapped it */
    cl_mem buffer;
    char *host;
} ash_chunk;

typedef struct ash_staging {
    ash_crew crew;
    pthread_mutex_t lock;
    pthread_cond_t returned;
    ash_chunk chunks[ASH_MAX_CHUNKS];
} ash_staging;

ashlar_status ash_staging_get(ashlar_context *context, ash_staging **staging);

/* Takes from one to `wanted` chunks for a device, and waits for the first if all are in use.
 * The caller, who must have none yet, gives back `*count` of them, also after a failure. */
ashlar_status ash_chunks_take(ash_staging *staging, const ash_device *device, int wanted,
                              ash_chunk **chunks, int *count);
void ash_chunks_give(ash_staging *staging, ash_chunk *const *chunks, int count);

/* The most bytes that each of `count` scratch arrays should take on a device just now. */
uint64_t ash_scratch_room(ash_device *device, int count);

/* Makes a linear array within the device's budget, for one thread to use, and gives all of it. */
ashlar_status ash_scratch_create(ash_device *device, const ashlar_type *type,
                                 const ashlar_shape *shape, ash_place *scratch);

/* Does nothing to all zeros. */
void ash_scratch_release(ash_place *scratch);

#endif
