/** @file
 * Arrays in `.npy` and raw files. These calls block, and work in chunks.
 *
 * A file of scalars can be read as vectors, which take its last axis as their components. A
 * 3-vector has three components in a file. A file of rank 0 is an array of one cell.
 */
#ifndef ASHLAR_FILE_H
#define ASHLAR_FILE_H

#include <ashlar/store.h>

/** How to use a file. NULL stands for the defaults in every call. */
typedef struct ashlar_file_params {
    size_t struct_size; /**< The size of this struct. */
    bool raw; /**< It has no header: only elements, row-major, in the host's byte order. */
    /**
     * For ashlar_file_load(): the file itself becomes the storage, in the "host" pool and the
     * file's own layout. Writes change the file, unless ashlar_array_params::read_only is set.
     */
    bool map;
    uint64_t offset_bytes; /**< For a raw file that exists: where its elements start. */
} ashlar_file_params;

/** What a file holds. */
typedef struct ashlar_file_info {
    size_t struct_size;      /**< The size of this struct, set by the caller. */
    const ashlar_type *type; /**< Its element, which the caller releases. */
    ashlar_shape shape;      /**< Its extents. */
    const char *layout;      /**< Its order: "linear" or "linear:order=F". */
    bool mappable; /**< Whether its elements are as in memory, so that it can be mapped. */
} ashlar_file_info;

/** Tells what ashlar_file_load() would give, from the header alone and with no device. */
ASHLAR_API ashlar_status ashlar_file_describe(const char *path,
                                              const ashlar_array_params *array_params,
                                              const ashlar_file_params *params,
                                              ashlar_file_info *info);

/**
 * Makes an array from a file; @p array_params may be NULL. Its type and shape must match the file
 * where they are given, for nothing is converted. A raw file needs both.
 */
ASHLAR_API ashlar_status ashlar_file_load(ashlar_context *context, const char *path,
                                          const ashlar_array_params *array_params,
                                          const ashlar_file_params *params, ashlar_array **array);

/** Reads a file into an array or view of its type and shape. */
ASHLAR_API ashlar_status ashlar_file_read(ashlar_array *array, const char *path,
                                          const ashlar_file_params *params);

/**
 * Opens a file as a store, with no device. Writes change the file in place. #ASHLAR_WRITE first
 * makes it anew, with zeros of the type and shape in @p array_params.
 */
ASHLAR_API ashlar_status ashlar_file_open(const char *path, const ashlar_array_params *array_params,
                                          const ashlar_file_params *params, ashlar_access access,
                                          ashlar_store **store);

/**
 * Makes an array of zeros whose storage is a draft of the file @p path, so that it may be larger
 * than memory. It is `linear`, in the "host" pool, and its disk space is taken at once.
 * ashlar_file_save() to the same path puts the draft in place; if that never happens, it vanishes.
 */
ASHLAR_API ashlar_status ashlar_file_create(ashlar_context *context, const char *path,
                                            const ashlar_array_params *array_params,
                                            const ashlar_file_params *params, ashlar_array **array);

/**
 * Writes an array or view, row-major and with zeros for padding. The file appears whole or not at
 * all. An array that is mapped from this very file is flushed to it, and stays mapped.
 */
ASHLAR_API ashlar_status ashlar_file_save(ashlar_array *array, const char *path,
                                          const ashlar_file_params *params);

#endif
