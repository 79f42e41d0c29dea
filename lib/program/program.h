/* Built kernels, cached in memory and on disk. */
#ifndef ASH_PROGRAM_PROGRAM_H
#define ASH_PROGRAM_PROGRAM_H

#include "lib/base/text.h"
#include "lib/device/device.h"

/* A kernel's parameter, as clGetKernelArgInfo told it when the source was built. */
typedef struct ash_parameter {
    char *name;
    char *type_name;
    cl_kernel_arg_address_qualifier space;
    _Atomic uint64_t meaning; /* of `type_name`, once lib/launch/value_type.c has learnt it */
} ash_parameter;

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

/* A device's table of kernels, which comes and goes with its context. */
ashlar_status ash_programs_create(ash_device *device);
void ash_programs_destroy(ash_device *device);

/* Small entries under XDG_CACHE_HOME, safe across processes. A damaged one is a miss, which gives
 * false; the caller frees a hit. A write that fails is only logged. */
bool ash_cache_read(const char *key, void **data, size_t *bytes);
void ash_cache_write(ashlar_context *context, const char *key, const void *data, size_t bytes);

/* Waits until no other process has a claim on the key, and gives one, which ends with its process
 * at the latest. Gives -1 where the folder takes no locks; releasing that does nothing. */
int ash_cache_lock(const char *key);
void ash_cache_unlock(const char *key, int claim);

#endif
