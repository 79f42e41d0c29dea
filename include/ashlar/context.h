/** @file
 * Devices and contexts. A context numbers its devices from 0; other calls take those numbers.
 */
#ifndef ASHLAR_CONTEXT_H
#define ASHLAR_CONTEXT_H

#include <ashlar/base.h>

/** The most devices in one context. */
#define ASHLAR_MAX_DEVICES 64

/** What a device is. */
typedef enum ashlar_device_kind {
    ASHLAR_DEVICE_OTHER = 0, /**< An accelerator or a simulator. */
    ASHLAR_DEVICE_CPU = 1,   /**< The host's processors. */
    ASHLAR_DEVICE_GPU = 2    /**< A graphics processor. */
} ashlar_device_kind;

/** A device and its limits. */
typedef struct ashlar_device_info {
    size_t struct_size;              /**< The size of this struct, set by the caller. */
    char name[128];                  /**< The device's name. */
    char platform[128];              /**< Its platform's name. */
    char driver[128];                /**< The driver's version. */
    char version[128];               /**< Its OpenCL version. */
    ashlar_device_kind kind;         /**< What it is. */
    unsigned compute_units;          /**< Cores or multiprocessors. */
    uint64_t memory_bytes;           /**< Global memory. */
    uint64_t max_alloc_bytes;        /**< The largest buffer, after the context's cap. */
    uint64_t local_bytes;            /**< Local memory of a work-group. */
    size_t alignment_bytes;          /**< What a sub-buffer's offset is a multiple of. */
    size_t max_group_items;          /**< The largest work-group. */
    size_t max_argument_bytes;       /**< The most that a kernel's arguments can take. */
    bool unified;                    /**< Whether it works in the host's memory. */
    bool has_f64;                    /**< Whether kernels can use `double`. */
    struct _cl_device_id *cl_device; /**< Its `cl_device_id`. */
    struct _cl_context *cl_context;  /**< In a context, its `cl_context`, not retained. */
} ashlar_device_info;

/** How to make a context. */
typedef struct ashlar_context_params {
    size_t struct_size; /**< The size of this struct. */
    /**
     * "gpu", "cpu", an index or part of a name; several with commas between; or "all".
     * By default `ASHLAR_DEVICE`, else the best GPU, else the CPU.
     */
    const char *devices;
    struct _cl_context *cl_context; /**< Instead, the caller's context, with all its devices. */
    /** The caller's in-order queue, as its device's default. Alone, it selects that device. */
    struct _cl_command_queue *cl_queue;
    ashlar_registry *registry; /**< Layouts to offer; by default, the built-in ones. */
    uint64_t max_alloc_bytes;  /**< A cap on one buffer, below the device's own. */
    uint64_t budget_bytes;     /**< A cap on each device's memory. */
    bool checked;              /**< Checks every kernel's accesses, as `ASHLAR_CHECKED=1` does. */
    /** Gets warnings, such as blocks never freed, from any thread. */
    void (*log)(void *user, const char *message);
    void *user; /**< Passed to `log`. */
    /** With `cl_context`, the devices of it to use. PoCL does not list a context's sub-devices. */
    struct _cl_device_id *const *cl_devices;
    int cl_device_count; /**< How many there are. */
} ashlar_context_params;

/** What a context has done on one device. */
typedef struct ashlar_device_stats {
    size_t struct_size;        /**< The size of this struct, set by the caller. */
    uint64_t budget_bytes;     /**< What its pools may reserve. */
    uint64_t reserved_bytes;   /**< What they hold now. */
    uint64_t peak_bytes;       /**< The most that they have held. */
    uint64_t uploaded_bytes;   /**< Moved from the host to the device. */
    uint64_t downloaded_bytes; /**< Moved from the device to the host. */
    uint64_t programs_built;   /**< Compiled from source. */
    uint64_t programs_loaded;  /**< Taken from the disk cache. */
    uint64_t tiles;            /**< Pieces of launches and queries that ran on copies of cells. */
} ashlar_device_stats;

/** Counts a context's devices, or with NULL the machine's; a machine with none is an error. */
ASHLAR_API ashlar_status ashlar_device_count(ashlar_context *context, int *count);

/** Describes one of a context's devices, or with NULL one of the machine's. */
ASHLAR_API ashlar_status ashlar_device_describe(ashlar_context *context, int device,
                                                ashlar_device_info *info);

/** Reads a device's counters. */
ASHLAR_API ashlar_status ashlar_device_get_stats(ashlar_context *context, int device,
                                                 ashlar_device_stats *stats);

/** Caps what pools reserve on a device from now on; 0 lifts the cap. */
ASHLAR_API ashlar_status ashlar_device_set_budget(ashlar_context *context, int device,
                                                  uint64_t budget_bytes);

/** Makes a context; @p params may be NULL. */
ASHLAR_API ashlar_status ashlar_context_create(const ashlar_context_params *params,
                                               ashlar_context **context);

/**
 * While a context is @p interrupted, its commands fail with #ASHLAR_ERROR_CANCELLED: before they
 * start, or else at their next tile, step or trial. What they write is then undefined. Maps and
 * unmaps go on, and a kernel that has started ends. Any thread or a signal handler may call this.
 */
ASHLAR_API void ashlar_context_interrupt(ashlar_context *context, bool interrupted);

/**
 * Finishes the commands that can run, cancels those that wait for a signal, and frees the
 * context with everything made from it. No other thread may be using any of that.
 */
ASHLAR_API void ashlar_context_release(ashlar_context *context);

#endif
