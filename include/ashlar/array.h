/** @file
 * Arrays, their views and their shards.
 */
#ifndef ASHLAR_ARRAY_H
#define ASHLAR_ARRAY_H

#include <ashlar/base.h>

/** How to spread an array over devices. Cuts fall on the layout's tile borders. */
typedef struct ashlar_split {
    size_t struct_size; /**< The size of this struct. */
    const int *devices; /**< A device for each shard; by default, each of the context's. */
    int device_count;   /**< How many there are. */
    /**
     * Pieces along each axis, where 0 is 1; their product is the number of devices, which fill
     * the grid in row-major order. By default the layout's slowest axis is cut.
     */
    int parts[ASHLAR_MAX_RANK];
    const double *weights; /**< Each device's share; equal by default. */
    bool measure;          /**< Takes the shares from the devices' measured memory speed. */
    int64_t halo;          /**< Room for this many cells of halo. Launches add what they need. */
    /**
     * Instead of devices, parts and weights: the devices and cuts of this array or view, which has
     * as many axes. Where the new array is longer, its last pieces are.
     */
    ashlar_array *like;
} ashlar_split;

/** How to make an array. */
typedef struct ashlar_array_params {
    size_t struct_size;        /**< The size of this struct. */
    const ashlar_type *type;   /**< The element. */
    ashlar_shape shape;        /**< The extents. */
    const char *layout;        /**< A spec such as "brick:8"; "linear" by default. */
    ashlar_pool *pool;         /**< Where it lives; the context's "device" pool by default. */
    int device;                /**< Its device, unless it is split. */
    const ashlar_split *split; /**< Spreads it over devices. */
    const char *name;          /**< What messages and memory maps call it. */
    bool zero_copy;            /**< Fails unless host and kernels would address one copy. */
    bool read_only;            /**< Refuses every write; for `host`, `cl_buffer` and `store`. */
    /** The caller's memory, in the layout's order, to use as the storage in the "host" pool. */
    void *host;
    size_t host_bytes;         /**< Its size. */
    struct _cl_mem *cl_buffer; /**< Or the caller's buffer, which is retained. */
    const uint32_t *placement; /**< For `indexed`: see ashlar_layout_params. */
    size_t placement_count;    /**< Its length. */
    const void *background;    /**< The element that absent cells read as; zeros by default. */
    /** Or a store that has the cells, and gives the type, the shape and a `linear` layout. */
    ashlar_store *store;
    /** It has no storage, and only passes between the launches of a chain, starting as zeros. */
    bool transient;
} ashlar_array_params;

/** Makes an array. Its cells are undefined until written, unless its storage is the caller's. */
ASHLAR_API ashlar_status ashlar_array_create(ashlar_context *context,
                                             const ashlar_array_params *params,
                                             ashlar_array **array);

/**
 * Makes an array with the type, shape, layout, pool and devices of @p model, except for what
 * @p params sets, which may be NULL. To ask for device 0 alone, give a split with that device.
 * The layout is `linear` if the model's is sparse, or is for another number of axes.
 */
ASHLAR_API ashlar_status ashlar_array_create_like(ashlar_array *model,
                                                  const ashlar_array_params *params,
                                                  ashlar_array **array);

/** Makes an array like @p from, as ashlar_array_create_like() does, and copies the cells. */
ASHLAR_API ashlar_status ashlar_array_convert(ashlar_array *from, const ashlar_array_params *params,
                                              ashlar_array **array);

/** Makes an array, and copies row-major host memory into it. */
ASHLAR_API ashlar_status ashlar_array_create_from(ashlar_context *context, const void *host,
                                                  const ashlar_array_params *params,
                                                  ashlar_array **array);

/**
 * Copies @p dense into a new array that leaves out each tile whose cells all have the bits of
 * ashlar_array_params::background. The type, shape and placement in @p params are ignored.
 * Its layout, "indexed:8" by default, must take a placement; @p params may be NULL.
 */
ASHLAR_API ashlar_status ashlar_array_create_sparse(ashlar_array *dense,
                                                    const ashlar_array_params *params,
                                                    ashlar_array **array);

/** Releases an array or a view without waiting. */
ASHLAR_API void ashlar_array_release(ashlar_array *array);

/**
 * Calls @p callback, from any thread, once no handle, view or command uses an array's storage.
 * That is when memory given as ashlar_array_params::host may be freed.
 */
ASHLAR_API ashlar_status ashlar_array_on_release(ashlar_array *array, void (*callback)(void *user),
                                                 void *user);

/** Which cells a view shows. The box applies first, then the steps, then the axes. */
typedef struct ashlar_view_params {
    size_t struct_size;    /**< The size of this struct. */
    const ashlar_box *box; /**< The cells to take from; all by default. */
    /** Takes every so many cells, where 0 is 1. A negative step starts at the box's far end. */
    int64_t step[ASHLAR_MAX_RANK];
    int rank; /**< How many axes the view keeps; by default all, in order. */
    /** The array's axis for each of those. An axis left out must be down to one cell. */
    int axes[ASHLAR_MAX_RANK];
} ashlar_view_params;

/** Makes an array that shares another's cells. With NULL for @p params it shows them all. */
ASHLAR_API ashlar_status ashlar_array_view(ashlar_array *array, const ashlar_view_params *params,
                                           ashlar_array **view);

/** What an array is. The pointers hold as long as the array does. */
typedef struct ashlar_array_info {
    size_t struct_size;      /**< The size of this struct, set by the caller. */
    ashlar_context *context; /**< Its context. */
    const ashlar_type *type; /**< Its element. */
    ashlar_shape shape;      /**< Its extents; a view's own. */
    const char *layout;      /**< The storage's spec. */
    ashlar_pool *pool;       /**< The storage's pool. */
    uint64_t storage_bytes;  /**< The storage's size, with padding, halos and tables. */
    int shard_count;         /**< The storage's shards; 0 if it has no cells. */
    bool zero_copy;          /**< Whether host and kernels address one copy. */
} ashlar_array_info;

/** Describes an array. */
ASHLAR_API ashlar_status ashlar_array_describe(ashlar_array *array, ashlar_array_info *info);

/** One shard. Its boxes are in the coordinates of the array that was created, not a view's. */
typedef struct ashlar_shard_info {
    size_t struct_size;     /**< The size of this struct, set by the caller. */
    int device;             /**< Its device. */
    ashlar_box owned;       /**< The cells that are its own. */
    ashlar_box stored;      /**< Those and its halo, which may wrap; the layout covers this box. */
    int segment_count;      /**< Its buffers; 0 where kernels work on a copy of host memory. */
    uint64_t segment_cells; /**< The storage indexes in each segment but the last. */
} ashlar_shard_info;

/** Describes one of an array's shards. */
ASHLAR_API ashlar_status ashlar_array_describe_shard(ashlar_array *array, int shard,
                                                     ashlar_shard_info *info);

/**
 * Waits for an array's commands and gives a segment's `cl_mem`, not retained. From then on the
 * storage never moves. Order your own commands through the context's queue or through fences.
 */
ASHLAR_API ashlar_status ashlar_array_get_cl(ashlar_array *array, int shard, int segment,
                                             struct _cl_mem **buffer);

#endif
