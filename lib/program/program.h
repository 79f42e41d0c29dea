/* Built kernels, cached in memory and on disk. */
#ifndef ASH_PROGRAM_PROGRAM_H
#define ASH_PROGRAM_PROGRAM_H

#include "lib/device/device.h"
#include "lib/program/binary.h"

#include <pthread.h>

#define ASH_HELD_VALUES 24
#define ASH_HELD_BYTES 120

/* What the driver has as one of a kernel's first arguments, if that is a value. */
typedef struct ash_held_value {
    size_t bytes; /* 0 if it is not known */
    char data[ASH_HELD_BYTES];
} ash_held_value;

/* Lives as long as its context. */
typedef struct ash_kernel {
    ash_device *device;
    cl_kernel handle;
    pthread_mutex_t lock; /* held from the first clSetKernelArg to the enqueue */
    size_t max_group_items;
    size_t max_line_items; /* of a group with one dimension, which may be fewer */
    size_t group_multiple;
    cl_uint parameter_count;
    ash_parameter *parameters;
    ash_held_value held[ASH_HELD_VALUES]; /* under the lock */
} ash_kernel;

typedef struct ash_kernel_request {
    const char *name; /* the kernel function */
    /* With the name, these bytes decide the source and options. Looking them up is on the path of
     * every launch. Keys that turn out to give the same source share one program. */
    const void *key;
    size_t key_bytes;
    const char *options;                                 /* may be NULL */
    void (*emit)(ashlar_text *source, const void *user); /* called only for a new key */
    const void *user;
} ash_kernel_request;

/* A failed build is ASHLAR_ERROR_BUILD, with the log. Source that includes files skips the disk. */
ashlar_status ash_kernel_get(ash_device *device, const ash_kernel_request *request,
                             ash_kernel **kernel);

#endif
