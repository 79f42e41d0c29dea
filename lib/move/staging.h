/* Memory that cells pass through: a context's pinned chunks, and scratch arrays on its devices. */
#ifndef ASH_MOVE_STAGING_H
#define ASH_MOVE_STAGING_H

#include "lib/array/array.h"
#include "lib/move/copy_threads.h"

#define ASH_CHUNK_BYTES ((size_t)8 << 20)
/* What one exchange between processes may pin. More would take longer than it saves. */
#define ASH_PINNED_PARCEL_BYTES ((size_t)64 << 20)

typedef struct ash_staging {
    ash_copy_threads copy_threads;
    ashlar_pool *pinned; /* which keeps chunks that are given back, so that each is pinned once */
    pthread_mutex_t lock;
    pthread_cond_t returned;
    int free_chunks;
} ash_staging;

ashlar_status ash_staging_get(ashlar_context *context, ash_staging **staging);

/* Takes from one to `wanted` detached blocks of ASH_CHUNK_BYTES, and waits for the first if all
 * are in use. The caller has none yet, and gives back `*count` of them, also after a failure. */
ashlar_status ash_chunks_take(ash_staging *staging, ash_device *device, int wanted,
                              ashlar_block **chunks, int *count);
void ash_chunks_give(ash_staging *staging, ashlar_block *const *chunks, int count);

/* The most bytes that each of `count` scratch arrays should take on a device just now. */
uint64_t ash_scratch_available_bytes(ash_device *device, int count);

/* Makes a linear array within the device's budget, for one thread to use, and gives all of it. */
ashlar_status ash_scratch_create(ash_device *device, const ashlar_type *type,
                                 const ashlar_shape *shape, ash_place *scratch);

/* Does nothing to all zeros. */
void ash_scratch_release(ash_place *scratch);

#endif
