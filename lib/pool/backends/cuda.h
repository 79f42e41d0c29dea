/* Exportable memory from CUDA's driver, which is loaded when it is first asked for. */
#ifndef ASH_POOL_BACKENDS_CUDA_H
#define ASH_POOL_BACKENDS_CUDA_H

#include "lib/pool/external.h"

typedef struct ash_cuda_device {
    int number;
    uint64_t granule_bytes; /* what sizes must be a multiple of */
} ash_cuda_device;

/* What is not there is zero. */
typedef struct ash_cuda_memory {
    unsigned long long handle;
    unsigned long long pointer;
    size_t bytes;
    bool allocated, mapped;
} ash_cuda_memory;

ashlar_status ash_cuda_find(const uint8_t uuid[ASH_UUID_BYTES], ash_cuda_device *device);

/* Call ash_cuda_free() after a failure too. */
ashlar_status ash_cuda_allocate(const ash_cuda_device *device, size_t bytes,
                                ash_cuda_memory *memory);
void ash_cuda_free(const ash_cuda_memory *memory);

/* Gives a new file descriptor. */
ashlar_status ash_cuda_export(const ash_cuda_memory *memory, int *fd);

#endif
