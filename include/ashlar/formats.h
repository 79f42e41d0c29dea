/** @file
 * `libashlar-formats`: arrays in NIfTI, NRRD, Zarr, TIFF, HDF5, `.npy` and raw files, at any size.
 *
 * A *dataset* is one array in a file. A path is `FILE`, or `FILE:/PATH` for an array inside an
 * HDF5 file or a Zarr group. An input's format is told from its contents, and an output's from its
 * ending. Axes and values are those of nibabel, pynrrd, zarr, tifffile and h5py.
 */
#ifndef ASHLAR_FORMATS_H
#define ASHLAR_FORMATS_H

#include <ashlar.h>

typedef struct ashlar_dataset ashlar_dataset; /**< An array in a file, or a draft of one. */

/** Where the cells of one axis lie. Zeros stand for what is not known. */
typedef struct ashlar_axis {
    char name[32];  /**< "x", "y" or "z" in space, "t" in time, "c" for channels, or another. */
    char unit[32];  /**< As OME-Zarr spells it: "millimeter", "micrometer", "second". */
    double spacing; /**< From one cell's centre to the next, in that unit; never negative. */
    double offset;  /**< The first centre's place along the axis, if that has no direction. */
    double direction[3]; /**< A unit vector in space, if the geometry is oriented. */
} ashlar_axis;

/** What the directions of a geometry are in. */
typedef enum ashlar_space {
    ASHLAR_SPACE_NONE = 0,  /**< It is not oriented: each axis has only a spacing and an offset. */
    ASHLAR_SPACE_PLAIN = 1, /**< Three axes at right angles, with no meaning. */
    ASHLAR_SPACE_RAS = 2    /**< Towards the subject's right, front and top, as in NIfTI. */
} ashlar_space;

/**
 * Where an array lies in the world; a plain value. If it is oriented, a cell's centre is at
 * `origin` plus, for each axis, its coordinate times `spacing` times `direction`.
 */
typedef struct ashlar_geometry {
    ashlar_axis axes[ASHLAR_MAX_RANK]; /**< One for each of the array's. */
    ashlar_space space;                /**< Whether it is oriented, and in what. */
    double origin[3];                  /**< The first cell's centre in that space. */
} ashlar_geometry;

/** How to open or create a dataset. NULL stands for the defaults. */
typedef struct ashlar_dataset_params {
    size_t struct_size; /**< The size of this struct. */
    /**
     * The element. An input must have it, for nothing is converted, but a vector takes the file's
     * last axis as its components, and a scaled NIfTI also reads as `f32` or as its stored type.
     */
    const ashlar_type *type;
    ashlar_shape shape;    /**< The extents, which an input must have. A raw one needs both. */
    uint64_t offset_bytes; /**< Where the cells of a raw input start. */
    const char *format;    /**< As ashlar_dataset_info names it, whatever the contents or ending. */
    /** An output's default type and shape and, if the shape is the same, its geometry. */
    ashlar_dataset *like;
    const ashlar_geometry *geometry; /**< An output's geometry, instead. */
    double slope;     /**< Unless it is 0, a NIfTI output says that its cells are scaled by this, */
    double intercept; /**< plus this. */
    /** Gets warnings, such as of geometry that an output cannot hold. */
    void (*log)(void *user, const char *message);
    void *user; /**< Passed to `log`, until the dataset is released. */
} ashlar_dataset_params;

/** What a dataset is. The pointers hold as long as the dataset does. */
typedef struct ashlar_dataset_info {
    size_t struct_size;      /**< The size of this struct, set by the caller. */
    const char *format;      /**< "npy", "raw", "NIfTI", "NRRD", "Zarr", "TIFF" or "HDF5". */
    const ashlar_type *type; /**< Its element. */
    ashlar_shape shape;      /**< Its extents. */
    const ashlar_geometry *geometry; /**< NULL if the file has none. */
    const ashlar_type *stored_type;  /**< What a scaled NIfTI holds; NULL for any other file. */
    double slope;                    /**< Its values are the stored ones times this, */
    double intercept;                /**< plus this. */
    ashlar_store *store; /**< Its cells, for ashlar_store_read() or ashlar_array_params::store. */
    /** For `.npy` and raw, where ashlar_file_load() can map the cells, a draft's too; else NULL. */
    const char *map_path;
} ashlar_dataset_info;

/** Opens a dataset to read. A file with several arrays needs a path, and the message lists them. */
ASHLAR_API ashlar_status ashlar_dataset_open(const char *path, const ashlar_dataset_params *params,
                                             ashlar_dataset **dataset);

/** Starts a draft of zeros, to write through its store. Unless it is committed, it vanishes. */
ASHLAR_API ashlar_status ashlar_dataset_create(const char *path,
                                               const ashlar_dataset_params *params,
                                               ashlar_dataset **dataset);

/**
 * Puts drafts in place, each whole, and none until all are on the disk. Wait first for the
 * commands that write them. Afterwards their stores refuse all use.
 */
ASHLAR_API ashlar_status ashlar_dataset_commit(ashlar_dataset *const *datasets, size_t count);

/** Releases a dataset. Arrays over its store keep that alive. */
ASHLAR_API void ashlar_dataset_release(ashlar_dataset *dataset);

/** Describes a dataset. */
ASHLAR_API ashlar_status ashlar_dataset_describe(ashlar_dataset *dataset,
                                                 ashlar_dataset_info *info);

/**
 * Copies a dataset into a new array, in any layout, pool and split, with no full-size copy on the
 * way. @p params may be NULL, and its type and shape are ignored.
 */
ASHLAR_API ashlar_status ashlar_dataset_load(ashlar_dataset *dataset, ashlar_context *context,
                                             const ashlar_array_params *params,
                                             ashlar_array **array);

/** Writes an array or view as a dataset, whole or not at all, in the array's type and shape. */
ASHLAR_API ashlar_status ashlar_dataset_save(ashlar_array *array, const char *path,
                                             const ashlar_dataset_params *params);

#endif
