/* An open device. Those of one platform share a cl_context. */
#ifndef ASH_DEVICE_DEVICE_H
#define ASH_DEVICE_DEVICE_H

#include "lib/device/quirks.h"

#include <stdatomic.h>

typedef struct ash_device {
    ashlar_context *context;
    int index;
    ashlar_device_info info;
    ash_quirks quirks;
    unsigned address_bits;
    size_t max_item_sizes[3];      /* of a work-group, along each dimension */
    _Atomic uint64_t budget_bytes; /* the device's memory, unless the user has capped it */
    _Atomic uint64_t reserved_bytes;
    _Atomic uint64_t peak_bytes;
    _Atomic uint64_t uploaded_bytes;
    _Atomic uint64_t downloaded_bytes;
    _Atomic uint64_t programs_built;
    _Atomic uint64_t programs_loaded;
    _Atomic uint64_t tiles;
    _Atomic uint64_t warned_tiles;    /* of the last launch that moved too much */
    _Atomic double speed_bytes_per_s; /* 0 until measured */
} ash_device;

/* Whether mapping an ordinary buffer copies nothing. */
static inline bool ash_works_in_place(const ash_device *device)
{
    return device->info.unified && device->quirks.host_alignment_bytes;
}

#endif
