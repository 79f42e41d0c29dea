/** @file
 * Memory that CUDA, Vulkan or OpenGL uses too, with no copy. See also ashlar/gl.h.
 */
#ifndef ASHLAR_SHARE_H
#define ASHLAR_SHARE_H

#include <ashlar/array.h>
#include <ashlar/queue.h>

/** Where a segment lies, in the terms of other APIs. */
typedef struct ashlar_external_memory {
    size_t struct_size; /**< The size of this struct, set by the caller. */
    /** An opaque file descriptor of the allocation. It is lent: give a `dup` to an importer. */
    int fd;
    uint64_t memory_bytes; /**< The size of the allocation, which may hold other arrays too. */
    uint64_t offset_bytes; /**< Where in it the segment begins. */
    uint8_t uuid[16];      /**< The device's UUID. */
    uint64_t bytes;        /**< The size of the segment. */
    uint64_t cuda_pointer; /**< Its `CUdeviceptr`, which holds in any context of that device. */
    int cuda_device;       /**< The device's number in CUDA. */
    bool strided;          /**< Whether the array or view has pitches and lies in this segment. */
    uint64_t first_bytes;  /**< If so, where in the segment its first cell is. */
    /** And the bytes between neighbours along each axis, which may be negative. */
    int64_t pitch_bytes[ASHLAR_MAX_RANK];
} ashlar_external_memory;

/**
 * Describes a segment of an array in an "exportable" pool. From then on the storage never moves,
 * and @p memory holds as long as the array or a view of it does. Hand the array over to use it.
 */
ASHLAR_API ashlar_status ashlar_array_export(ashlar_array *array, int shard, int segment,
                                             ashlar_external_memory *memory);

/**
 * Makes an array whose storage is memory that was exported elsewhere, in the layout's order. Of
 * @p memory it reads the members up to `uuid`, which may be zeros. `fd` stays the caller's. The
 * exporter must have finished its work, and uses the memory again only during a hand-over.
 */
ASHLAR_API ashlar_status ashlar_array_import(ashlar_context *context,
                                             const ashlar_external_memory *memory,
                                             const ashlar_array_params *params,
                                             ashlar_array **array);

/**
 * Keeps an array's storage where it is from now on. If it is zero-copy or in the "host" pool,
 * ashlar_mapped_pointer() then gives the same address at every mapping.
 */
ASHLAR_API ashlar_status ashlar_array_keep_in_place(ashlar_array *array);

/**
 * Lets another API use all of an array's storage as @p access says, once this command is done.
 * Until ashlar_take_back(), commands on the array or its views are refused.
 */
ASHLAR_API ashlar_status ashlar_hand_over(ashlar_array *array, ashlar_access access,
                                          const ashlar_async *async);

/**
 * Ends a hand-over, even if the command then fails. The other API's work must have finished, or
 * finish before a fence that @p async waits for.
 */
ASHLAR_API ashlar_status ashlar_take_back(ashlar_array *array, const ashlar_async *async);

#endif
