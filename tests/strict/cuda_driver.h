/* What the strict layer shares with its stand-in for CUDA's driver. */
#ifndef ASHLAR_TESTS_STRICT_CUDA_DRIVER_H
#define ASHLAR_TESTS_STRICT_CUDA_DRIVER_H

#include <stdatomic.h>

/* The stand-in exports one, as `strict_cuda`. */
typedef struct cuda_link {
    int (*injected)(const char *call);
    int (*report)(const char *format, ...);
    const char *uuid;
    atomic_long held; /* allocations, address ranges and mappings */
} cuda_link;

#endif
