/* Getting one program for one device, from the disk cache or else from the compiler. */
#ifndef ASH_PROGRAM_BUILD_H
#define ASH_PROGRAM_BUILD_H

#include "lib/device/device.h"
#include "lib/program/binary.h"

typedef struct ash_build {
    cl_program handle;
    char *data; /* what `binary` points into */
    ash_binary binary;
} ash_build;

/* After a failure, `build` is all zeros, as it must be before. */
ashlar_status ash_build_program(ash_device *device, const char *source, const char *options,
                                ash_build *build);
void ash_build_clear(ash_build *build);

#endif
