/* Users' kernels, from the inside. */
#ifndef ASH_LAUNCH_KERNEL_H
#define ASH_LAUNCH_KERNEL_H

#include "lib/base/text.h"
#include "lib/device/device.h"
#include "lib/launch/source.h"

/* It never changes. */
struct ashlar_kernel {
    ash_owned owned;
    atomic_int references;
    ashlar_context *context;
    ash_source source;
    char *path;          /* what messages call the source */
    ashlar_text options; /* never NULL inside */
    uint64_t digest;     /* of the source, path and options */
};

ashlar_kernel *ash_kernel_retain(ashlar_kernel *kernel);
void ash_kernel_drop(ashlar_kernel *kernel);

/* Appends the source, numbered from its own first line. */
void ash_kernel_emit(ashlar_text *text, const ashlar_kernel *kernel);

#endif
