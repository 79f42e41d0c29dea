/** @file
 * What every other header needs: handles, statuses, shapes, boxes and parameter structs.
 */
#ifndef ASHLAR_BASE_H
#define ASHLAR_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** @cond */
#ifdef __cplusplus
#define ASHLAR_LINKAGE extern "C"
#else
#define ASHLAR_LINKAGE extern
#endif
#ifdef __GNUC__
#define ASHLAR_API ASHLAR_LINKAGE __attribute__((visibility("default")))
#define ASHLAR_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define ASHLAR_API ASHLAR_LINKAGE
#define ASHLAR_PRINTF(string, first)
#endif

/* What cl_mem and its kin point to. Naming them leaves the choice of OpenCL headers to the user. */
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_event;
struct _cl_kernel;
struct _cl_mem;
/** @endcond */

/** The most axes that an array can have. */
#define ASHLAR_MAX_RANK 16
/** The most bytes in the name of a binding, field, type, layout, block or step. */
#define ASHLAR_MAX_NAME 63

/**
 * A pointer to a temporary parameter struct, in C: `ASHLAR_PARAMS(ashlar_view_params, .box = &b)`.
 *
 * A parameter struct begins with its own size, so that it can grow, and zero is every other
 * member's default, so `ASHLAR_PARAMS(ashlar_split, 0)` is all defaults. In C++, zero one and set
 * `struct_size` yourself.
 */
#define ASHLAR_PARAMS(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})

typedef struct ashlar_array ashlar_array;       /**< An array, or a view of one. */
typedef struct ashlar_context ashlar_context;   /**< Devices, and all that is made on them. */
typedef struct ashlar_fence ashlar_fence;       /**< The end of a command, or a host's signal. */
typedef struct ashlar_list ashlar_list;         /**< Recorded commands. */
typedef struct ashlar_pool ashlar_pool;         /**< A back end and its allocator. */
typedef struct ashlar_queue ashlar_queue;       /**< Commands that finish in order. */
typedef struct ashlar_registry ashlar_registry; /**< Layouts by name. */
typedef struct ashlar_store ashlar_store;       /**< Cells behind a table of functions. */
typedef struct ashlar_type ashlar_type;         /**< An element type. */

/** How a call ended. */
typedef enum ashlar_status {
    ASHLAR_OK = 0,                /**< It succeeded. */
    ASHLAR_ERROR_ARGUMENT = 1,    /**< An argument is wrong or past a limit. */
    ASHLAR_ERROR_STATE = 2,       /**< The object is in the wrong state, such as mapped. */
    ASHLAR_ERROR_MEMORY = 3,      /**< The host, a device or a budget has no room. */
    ASHLAR_ERROR_NO_DEVICE = 4,   /**< There is no driver, or no such device. */
    ASHLAR_ERROR_UNSUPPORTED = 5, /**< The device or layout cannot do this. */
    ASHLAR_ERROR_BUILD = 6,       /**< A kernel does not compile; the message has the log. */
    ASHLAR_ERROR_FILE = 7,        /**< A file is malformed, or cannot be read or written. */
    ASHLAR_ERROR_OPENCL = 8,      /**< The driver failed. */
    ASHLAR_ERROR_ACCESS = 9,      /**< Checked mode caught a kernel's access. */
    ASHLAR_ERROR_TIMEOUT = 10,    /**< A wait ended before its fences did. */
    ASHLAR_ERROR_CANCELLED = 11   /**< The command was dropped, or interrupted. */
} ashlar_status;

/** What a kernel or a mapping does with an array. */
typedef enum ashlar_access {
    ASHLAR_UPDATE = 0, /**< It may read and write. */
    ASHLAR_READ = 1,   /**< It only reads. */
    ASHLAR_WRITE = 2   /**< It promises to set every cell. */
} ashlar_access;

/** The extents of an array: `{3, {256, 128, 128}}`. */
typedef struct ashlar_shape {
    int rank;                        /**< The number of axes, 1 to #ASHLAR_MAX_RANK. */
    int64_t extent[ASHLAR_MAX_RANK]; /**< Cells along each axis, slowest first; 0 is allowed. */
} ashlar_shape;

/** A box of cells. It has the rank of the array that it is used with. */
typedef struct ashlar_box {
    int64_t origin[ASHLAR_MAX_RANK]; /**< Its first cell. */
    int64_t extent[ASHLAR_MAX_RANK]; /**< Cells along each axis. */
} ashlar_box;

/** Why this thread's last failed call failed. The text holds until the thread's next call. */
ASHLAR_API const char *ashlar_error_message(void);

/** The OpenCL error code behind this thread's last failed call, or 0. */
ASHLAR_API int ashlar_error_opencl_code(void);

/** Sets this thread's message and returns @p status: how layouts, back ends and callbacks fail. */
ASHLAR_API ashlar_status ashlar_fail(ashlar_status status, const char *format, ...)
    ASHLAR_PRINTF(2, 3);

/** The library's version, such as "1.1.0". */
ASHLAR_API const char *ashlar_version(void);

#endif
