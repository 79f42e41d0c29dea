/** @file
 * Layouts: maps from coordinates to storage indexes. Nothing here needs a device.
 */
#ifndef ASHLAR_LAYOUT_H
#define ASHLAR_LAYOUT_H

#include <ashlar/array.h>

/** The most sizes that a layout can pass to its device code. */
#define ASHLAR_MAX_LAYOUT_VALUES 64
/** In a placement table, a tile that has no storage. */
#define ASHLAR_ABSENT UINT32_MAX
/** As ashlar_layout_plan::run, all of a row. */
#define ASHLAR_WHOLE_ROW INT64_MAX

typedef struct ashlar_layout ashlar_layout; /**< A spec applied to one shape. It never changes. */
typedef struct ashlar_text ashlar_text;     /**< Device code being written. */

/** What a layout can promise about its map. Each opens fast paths. */
enum ashlar_layout_trait {
    /** The index never falls when a coordinate rises. */
    ASHLAR_LAYOUT_ORDERED = 1,
    /**
     * The index is a sum of terms that each depend on one coordinate, and need not start at 0.
     * So is `near_index`, by each coordinate with its offset.
     */
    ASHLAR_LAYOUT_SEPARABLE = 2,
    /** The index is a sum of coordinates times strides. */
    ASHLAR_LAYOUT_STRIDED = 4,
    /** Absent cells share the last index, which holds the background and ignores writes. */
    ASHLAR_LAYOUT_SPARSE = 8
};

/** A layout's storage for one shape. Every member after `cells` may be left as it is. */
typedef struct ashlar_layout_plan {
    size_t struct_size;        /**< Given: the size of this struct. */
    ashlar_shape shape;        /**< Given: the extents. */
    size_t element_bytes;      /**< Given: the size of an element. */
    const uint32_t *placement; /**< Given: see ashlar_layout_params; only during the call. */
    size_t placement_count;    /**< Given: its length. */

    uint64_t cells; /**< Elements of storage, padding included. */
    /** Sizes for device code, each at most `cells` or below 2^32. */
    uint64_t values[ASHLAR_MAX_LAYOUT_VALUES];
    int value_count;               /**< How many there are. */
    unsigned traits;               /**< A set of ::ashlar_layout_trait. */
    int order[ASHLAR_MAX_RANK];    /**< Axes, slowest in storage first; 0, 1, 2... */
    int64_t tile[ASHLAR_MAX_RANK]; /**< The natural tile's edges; 1 by default. */
    int64_t halo[ASHLAR_MAX_RANK]; /**< How far a tile's copies of others reach. */
    /** Along the last axis, this many cells are contiguous from each multiple of it; 1. */
    int64_t run;
    const uint32_t *table; /**< A side table for device code, which the state owns. */
    size_t table_count;    /**< Its length. */
} ashlar_layout_plan;

/**
 * A kind of layout. The first four functions are required. They may run on several threads.
 *
 * Device code is the body of a function that returns the index. It sees the coordinates `c0`,
 * `c1`..., the plan's values `v0`, `v1`..., all of the unsigned type `index_t`, and the side table
 * `global const uint *table`. Write sizes as values, so that a new shape needs no new build.
 */
typedef struct ashlar_layout_table {
    size_t struct_size; /**< The size of this struct, which is its version. */
    const char *name;   /**< What a spec has before its colon, in lower case. */
    size_t state_bytes; /**< The size of the zeroed state that each function gets. */
    /** Reads what follows the spec's colon: lower case, with no blanks, and maybe empty. */
    ashlar_status (*parse)(void *state, const char *parameters);
    /** Sizes the storage for a shape, once for each state. */
    ashlar_status (*plan)(void *state, ashlar_layout_plan *plan);
    /** The index of a cell that is in bounds. */
    uint64_t (*index)(const void *state, const int64_t *cell);
    /** Writes `index` as OpenCL C. */
    void (*emit)(const void *state, ashlar_text *code);
    /** With a halo: where the tile of @p cell keeps the cell that is @p offset away from it. */
    uint64_t (*near_index)(const void *state, const int64_t *cell, const int64_t *offset);
    /** Writes `near_index` as OpenCL C, which also sees the offsets `int d0`, `d1`... */
    void (*emit_near)(const void *state, ashlar_text *code);
    /** Frees what the state points to, also after `parse` or `plan` failed. */
    void (*release)(void *state);
} ashlar_layout_table;

/** Appends to device code. If memory runs out, the call that asked for the code fails. */
ASHLAR_API void ashlar_text_add(ashlar_text *text, const char *format, ...) ASHLAR_PRINTF(2, 3);

/** Makes a registry that holds the built-in layouts. */
ASHLAR_API ashlar_status ashlar_registry_create(ashlar_registry **registry);

/** Adds a layout under a new name. The table must outlive everything that uses the registry. */
ASHLAR_API ashlar_status ashlar_registry_add(ashlar_registry *registry,
                                             const ashlar_layout_table *table);

/** Releases a registry. */
ASHLAR_API void ashlar_registry_release(ashlar_registry *registry);

/**
 * What a shared object for `ashlar --plugin` defines, to add its layouts. The library itself has
 * no such function.
 */
ASHLAR_API ashlar_status ashlar_plugin(ashlar_registry *registry);

/** A spec, and what to apply it to. */
typedef struct ashlar_layout_params {
    size_t struct_size;        /**< The size of this struct. */
    ashlar_registry *registry; /**< Where to find the layout; by default, the built-in ones. */
    const char *spec;          /**< Such as "brick:8+soa"; "linear" by default. */
    const ashlar_type *type;   /**< The element. */
    ashlar_shape shape;        /**< The extents. */
    /** For `indexed`: each tile's slot or #ASHLAR_ABSENT, in row-major order of the tiles. */
    const uint32_t *placement;
    size_t placement_count; /**< The number of tiles. */
} ashlar_layout_params;

/** Applies a spec to a shape. */
ASHLAR_API ashlar_status ashlar_layout_create(const ashlar_layout_params *params,
                                              ashlar_layout **layout);

/** Releases a layout. */
ASHLAR_API void ashlar_layout_release(ashlar_layout *layout);

/** A layout's plan, which holds as long as the layout does. */
ASHLAR_API const ashlar_layout_plan *ashlar_layout_get_plan(const ashlar_layout *layout);

/** The storage index of a cell, which must be in bounds. */
ASHLAR_API uint64_t ashlar_layout_index(const ashlar_layout *layout, const int64_t *cell);

/**
 * Checks every cell: that it stays within the storage, shares its place with no other, and keeps
 * the plan's traits, run and halo. Unless @p context is NULL, it also checks that the context's
 * first device computes the host's indexes. A failure's message gives the coordinates.
 * The limit is 2^32 places of storage, and as many cells times offsets within the halo.
 */
ASHLAR_API ashlar_status ashlar_layout_validate(const ashlar_layout *layout,
                                                ashlar_context *context);

#endif
