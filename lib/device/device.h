/* Contexts and their devices, from the inside. */
#ifndef ASH_DEVICE_DEVICE_H
#define ASH_DEVICE_DEVICE_H

#include "lib/base/error.h"

#include <ashlar/context.h>

#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>

/* Where drivers differ in ways that their limits do not tell. */
typedef struct ash_quirks {
    bool loops_cells;            /* an item should loop over many cells, as on a CPU */
    bool shares_markers;         /* a failed launch fails every later command, so few need events */
    bool builds_collide;         /* processes that build one program at once break each other */
    size_t host_alignment_bytes; /* what a host pointer needs to be used in place; 0: never is */
    const char *build_options;   /* for every program, or NULL */
    /* clCreateBufferNV, where the platform has it */
    cl_mem(CL_API_CALL *create_buffer_nv)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *,
                                          cl_int *);
} ash_quirks;

/* Devices of one platform share a cl_context. */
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
    struct ash_programs *programs;
} ash_device;

/* A handle or a service that goes with its context unless it is released before. */
typedef struct ash_owned {
    struct ash_owned *previous;
    struct ash_owned *next;
    void (*destroy)(struct ash_owned *owned);
} ash_owned;

/* State that a later folder keeps once for each context. */
typedef enum ash_service {
    ASH_SERVICE_POOLS,
    ASH_SERVICE_STAGING,
    ASH_SERVICE_CONVERT,
    ASH_SERVICE_QUERIES,
    ASH_SERVICE_COUNT
} ash_service;

struct ashlar_context {
    int device_count;
    ash_device *devices;
    ashlar_registry *registry; /* NULL for the built-in layouts */
    bool checked;

    /* The rest is this folder's own. */
    void (*log)(void *user, const char *message);
    void *user;
    struct ash_scheduler *scheduler;
    struct ash_callbacks *callbacks;
    pthread_mutex_t owned_lock;
    ash_owned owned; /* the head of a circular list, oldest first */
    struct {
        pthread_mutex_t lock; /* held while it is created */
        void *_Atomic state;
        void (*destroy)(void *state);
    } services[ASH_SERVICE_COUNT];
};

/*
 * When a context is released, its jobs end, then what is still owned is unlinked and destroyed,
 * newest first, then pending ash_when_done() callbacks run, then services go, last in the enum
 * first. A `destroy` may disown others. ash_disown() does nothing to what is already unlinked.
 */
void ash_own(ashlar_context *context, ash_owned *owned, void (*destroy)(ash_owned *owned));
void ash_disown(ashlar_context *context, ash_owned *owned);

/* Gives a service, which the first call creates. `create` may ask for earlier services. */
ashlar_status ash_context_service(ashlar_context *context, ash_service service,
                                  ashlar_status (*create)(ashlar_context *context, void **state),
                                  void (*destroy)(void *state), void **state);

/* Refuses an index that the context does not have. */
ashlar_status ash_context_device(ashlar_context *context, int index, ash_device **device);

void ash_log(ashlar_context *context, const char *format, ...) ASHLAR_PRINTF(2, 3);

/* Turns an OpenCL result into a status, with a message that names `call` and the code. */
ashlar_status ash_opencl(cl_int code, const char *call);

/* The bytes a second that a plain copy kernel moves, measured at the first call. */
ashlar_status ash_device_speed(ash_device *device, double *bytes_per_s);

#endif
