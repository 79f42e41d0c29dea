/* Zarr 2 and 3 in folders: what the files of this folder share.
 *
 * A *node* is a folder with metadata: an array or a group. A *chain* is the codecs that turn one
 * stored piece into cells. That piece is a chunk, or a *shard* of pieces with a chain of their own.
 */
#ifndef ASH_FORMATS_ZARR_SHARED_H
#define ASH_FORMATS_ZARR_SHARED_H

#include "lib/formats/chunks/cells.h"
#include "lib/formats/chunks/json.h"
#include "lib/formats/chunks/record.h"
#include "lib/formats/chunks/unpack.h"

#include <limits.h>
#include <stdatomic.h>

#define ZARR_MAX_METADATA_BYTES (32 << 20)
#define ZARR_MAX_STEPS 16
#define ZARR_MAX_SHARD_LEVELS 4
#define ZARR_CHECKED_SLOTS 1024
#define ZARR_IDLE_SLOTS 64
#define ZARR_ZSTD_LEVEL 1
/* The attribute that names the axes in version 2. */
#define ZARR_XARRAY_NAMES "_ARRAY_DIMENSIONS"

/* node.c */

typedef struct zarr_node {
    int version; /* 0 if the folder is no node */
    bool is_array;
    json_object *document;   /* zarr.json, .zarray or .zgroup */
    json_object *attributes; /* or NULL */
} zarr_node;

/* A folder that does not exist is no node. Close it also after a failure. */
ashlar_status ashf_zarr_node_open(const char *folder, zarr_node *node);
void ashf_zarr_node_close(zarr_node *node);

/* Puts a path of at most PATH_MAX bytes together. `name` may be empty. */
ashlar_status ashf_zarr_join(char *path, const char *folder, const char *name);

/* Opens a plain file to read. The descriptor is -1 if there is none. */
ashlar_status ashf_zarr_open_file(const char *path, int *descriptor, uint64_t *bytes);

ashlar_status ashf_zarr_list(const char *file, FILE *lines);

/* Gives the folder and the node of the array that a path names. Close it also after a failure. */
ashlar_status ashf_zarr_find(const ashf_path *path, char *folder, zarr_node *node);

/* element.c */

typedef struct zarr_element {
    const ashlar_type *type;
    size_t bytes;
    uint8_t fill[ASHF_MAX_ELEMENT_BYTES];
    /* Where a number starts whose bytes are to be reversed, its size; else 0. */
    uint8_t swaps[ASHF_MAX_ELEMENT_BYTES];
} zarr_element;

/* A NumPy type string, such as "<f4", in parts. */
typedef struct zarr_number {
    char letter;
    size_t bytes; /* of text: its characters */
    bool swapped;
} zarr_number;

bool ashf_zarr_parse_number(const char *text, zarr_number *number);

/* Reads the type and the fill value. In version 3 `swaps` holds every number: the chain decides. */
ashlar_status ashf_zarr_read_element(const zarr_node *node, zarr_element *element);

void ashf_zarr_swap(const zarr_element *element, uint8_t *cells, size_t count);

/* Prints a type, or its zero, as metadata has it. A struct is packed. */
void ashf_zarr_print_type(FILE *out, const ashlar_type *type, int version);
void ashf_zarr_print_zero(FILE *out, const ashlar_type *type, size_t packed_bytes);

/* codecs.c and filters.c */

typedef struct zarr_step zarr_step;
typedef ashlar_status zarr_decoder(const zarr_step *step, ashf_unpacking *job);

/* A codec from bytes to bytes. */
struct zarr_step {
    zarr_decoder *decode;
    const char *name;
    size_t plain_bytes;  /* the most that it decodes to */
    size_t stored_bytes; /* the most that it decodes from */
    bool at_start;       /* of a checksum */
    size_t number_bytes; /* of a shuffle */
    zarr_number plain;   /* of a filter */
    zarr_number stored;
    double scale;
    double offset;
};

/* Each sets `decode` and `stored_bytes` if it knows the name, for a step with its `plain_bytes`. */
ashlar_status ashf_zarr_prepare_codec(const char *name, json_object *options, zarr_step *step);
ashlar_status ashf_zarr_prepare_filter(const char *name, json_object *options, zarr_step *step);

/* Frees what the codecs have left in ashf_unpacking::context. */
void ashf_zarr_free_context(void *context);

/* Continues a checksum, which starts as 0. */
uint32_t ashf_zarr_crc32c(uint32_t crc, const uint8_t *data, size_t bytes);

/* metadata.c */

typedef struct zarr_chain {
    int64_t extent[ASHLAR_MAX_RANK]; /* of the piece, by the array's axes */
    int order[ASHLAR_MAX_RANK];      /* the axes as they are stored, slowest first */
    bool swapped;                    /* whether the element's swaps apply */
    size_t stored_bytes;             /* the most that the piece takes */
    int step_count;
    zarr_step steps[ZARR_MAX_STEPS]; /* as they encode */
    /* Of a shard. */
    const struct zarr_chain *inner;
    uint64_t index_bytes; /* without its checksum */
    bool index_at_start;
    bool index_swapped;
    bool index_has_checksum;
    /* One more than the numbers of some shards whose index is known to be sound. */
    _Atomic uint64_t *checked;
} zarr_chain;

/* Nothing changes once it is read but what is atomic, so that any threads may share it. */
typedef struct zarr_array {
    char folder[PATH_MAX];
    ashlar_shape shape; /* one cell, if it has no axes */
    bool is_scalar;
    bool prefixed; /* keys start with "c" */
    char separator;
    zarr_element element;
    zarr_chain chains[ZARR_MAX_SHARD_LEVELS + 1]; /* from the outside in */
    int64_t unit[ASHLAR_MAX_RANK];                /* the extents of what is read at once */
    bool column_major;                            /* how cells are given */
    _Atomic uint64_t checked[ZARR_MAX_SHARD_LEVELS][ZARR_CHECKED_SLOTS];
    struct zarr_scratch *_Atomic idle[ZARR_IDLE_SLOTS];
} zarr_array;

/* Release it also after a failure. */
ashlar_status ashf_zarr_array_open(const char *folder, const zarr_node *node, zarr_array **opened);
void ashf_zarr_array_release(void *array);

/* read.c */

/* The path of the file that holds a cell. `*key` is its part within the array's folder. */
ashlar_status ashf_zarr_chunk_path(const zarr_array *array, const int64_t *cell, char *path,
                                   const char **key);

void ashf_zarr_free_idle(zarr_array *array);

/* A store's `read`, for a zarr_array. */
ashlar_status ashf_zarr_read(void *user, const ashlar_box *box, void *cells);

/* geometry.c */

/* What an OME-Zarr group above the array says of it, if there is one. */
ashlar_status ashf_zarr_ome_geometry(const char *folder, int rank, ashlar_geometry *geometry,
                                     bool *found);

ashlar_status ashf_zarr_read_geometry(const char *folder, const zarr_node *node, int rank,
                                      ashlar_geometry *geometry);

/* Prints the attribute of a group whose one level is `name`, if OME-Zarr allows its axes. */
void ashf_zarr_print_ome(FILE *out, const ashlar_geometry *geometry, int rank, const char *name);

/* group.c */

/* The version in which to write: that of the groups above the array, else 3. Refuses a place that
 * holds anything but a Zarr array, or that lies inside one. */
ashlar_status ashf_zarr_check_place(const ashf_path *path, int *version);

ashlar_status ashf_zarr_make_parents(const ashf_output *output);

/* Makes or overwrites a file of a draft, with any folders past the first `root_length` bytes. */
ashlar_status ashf_zarr_write_file(char *path, size_t root_length, const void *data, size_t bytes);

/* describe.c */

/* An input's ashf_array::header: which folder it was. */
typedef struct zarr_header {
    uint64_t device;
    uint64_t inode;
} zarr_header;

zarr_header ashf_zarr_header(const char *folder);

/* Writes a draft's metadata. One that replaces its own input keeps that one's version, attributes,
 * names of axes and, if the type is the same, fill value. */
ashlar_status ashf_zarr_describe(const ashf_output *output, size_t packed_bytes);

/* write.c */

ashlar_status ashf_zarr_check(const ashf_output *output);
ashlar_status ashf_zarr_create(const ashf_output *output, ashf_array *array);

#endif
