/** @file
 * Getting cells into, out of and between arrays, whatever their layouts, pools and splits.
 * To fill, copy or map a box, pass a view of it.
 */
#ifndef ASHLAR_MOVE_H
#define ASHLAR_MOVE_H

#include <ashlar/array.h>
#include <ashlar/queue.h>

/** Sets every cell to one element, or with NULL to zeros. In fills, a `bool` that is not 0 is 1. */
ASHLAR_API ashlar_status ashlar_fill(ashlar_array *array, const void *value,
                                     const ashlar_async *async);

/** Sets each cell to what @p callback stores in a zeroed element, in row-major order. */
ASHLAR_API ashlar_status ashlar_fill_with(ashlar_array *array,
                                          void (*callback)(void *user, const int64_t *cell,
                                                           void *value),
                                          void *user, const ashlar_async *async);

/** Which cells a transfer moves, and how they lie in host memory. */
typedef struct ashlar_transfer_params {
    size_t struct_size;    /**< The size of this struct. */
    const ashlar_box *box; /**< The cells; all by default. The host pointer is at its first. */
    /** Host bytes between neighbours along each axis; 0 packs an axis against the next. */
    int64_t pitch_bytes[ASHLAR_MAX_RANK];
} ashlar_transfer_params;

/** Copies host memory, row-major by default, into an array; @p params may be NULL. */
ASHLAR_API ashlar_status ashlar_upload(ashlar_array *array, const void *host,
                                       const ashlar_transfer_params *params,
                                       const ashlar_async *async);

/** Copies an array into host memory, row-major by default; @p params may be NULL. */
ASHLAR_API ashlar_status ashlar_download(ashlar_array *array, void *host,
                                         const ashlar_transfer_params *params,
                                         const ashlar_async *async);

/**
 * Writes @p count elements to the cells whose coordinates follow one another in @p points, which
 * is read during the call. Only they travel. A cell that is listed again keeps its last value.
 */
ASHLAR_API ashlar_status ashlar_upload_points(ashlar_array *array, const void *host,
                                              const int64_t *points, size_t count,
                                              const ashlar_async *async);

/** Reads the cells of such a list into @p count elements, in the list's order. */
ASHLAR_API ashlar_status ashlar_download_points(ashlar_array *array, void *host,
                                                const int64_t *points, size_t count,
                                                const ashlar_async *async);

/**
 * Copies between arrays of one type, shape and context, which may share cells. This is also how
 * to convert an array to another layout, pool or split.
 */
ASHLAR_API ashlar_status ashlar_copy(ashlar_array *to, ashlar_array *from,
                                     const ashlar_async *async);

/** Opens an array to the host. Until ashlar_unmap(), commands on it or its views are refused. */
ASHLAR_API ashlar_status ashlar_map(ashlar_array *array, ashlar_access access,
                                    const ashlar_async *async);

/** Hands a mapped array back. The mapping ends even if the command then fails. */
ASHLAR_API ashlar_status ashlar_unmap(ashlar_array *array, const ashlar_async *async);

/** Reads a cell of a mapped array, in any layout. */
ASHLAR_API ashlar_status ashlar_mapped_get(ashlar_array *array, const int64_t *cell, void *value);

/** Writes a cell of a mapped array, in any layout. */
ASHLAR_API ashlar_status ashlar_mapped_set(ashlar_array *array, const int64_t *cell,
                                           const void *value);

/**
 * Gives the address of a mapped array's first cell and, unless @p pitch_bytes is NULL, the bytes
 * between neighbours along each axis. The storage must be strided, as `linear` is, and one piece.
 */
ASHLAR_API ashlar_status ashlar_mapped_pointer(ashlar_array *array, void **pointer,
                                               int64_t *pitch_bytes);

#endif
