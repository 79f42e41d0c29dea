/* What each format implements, and the helpers that they share.
 *
 * The code round a format splits `FILE:/PATH`, puts the path before every message, checks the
 * caller's type and shape, caches and cuts chunks, and makes, syncs, renames and removes drafts.
 * A format never sees a vector as the element: its components are one more axis. Any thread may
 * call, also at once for different datasets, so a library that is not thread-safe needs a lock.
 */
#ifndef ASH_FORMATS_FORMAT_H
#define ASH_FORMATS_FORMAT_H

#include <ashlar/formats.h>

#include <stdio.h>

#define ASHF_TRY(call) \
    do { \
        ashlar_status tried = (call); \
        if (tried != ASHLAR_OK) \
            return tried; \
    } while (0)

/* The status is spelt out so that the analyser sees it. */
#define ASHF_FAIL(status, ...) (ashlar_fail(status, __VA_ARGS__), (ashlar_status)(status))
#define ASHF_BAD_FILE(...) ASHF_FAIL(ASHLAR_ERROR_FILE, __VA_ARGS__)
#define ASHF_NO_MEMORY() ASHF_FAIL(ASHLAR_ERROR_MEMORY, "the host is out of memory")
#define ASHF_COUNT(array) (sizeof(array) / sizeof *(array))

/* The most bytes of cells in a dataset. */
#define ASHF_MAX_BYTES ((uint64_t)1 << 60)

/* A file or folder, and an array in it. */
typedef struct ashf_path {
    const char *file;
    const char *inner; /* "a/b": no slash at either end, no empty, "." or ".." part; "" if none */
} ashf_path;

/*
 * An open array, which starts as zeros. Whatever a format has put here is cleaned up, also after
 * a failure: `cells.release` is called and `cells.type` released.
 */
typedef struct ashf_array {
    ashlar_store_params cells;           /* in the host's byte order */
    const ashlar_type *lent_type;        /* instead of `cells.type`, and not released */
    const ashlar_dataset_params *wanted; /* during `open`; only raw and .npy have use for it */
    ashlar_geometry geometry;
    double slope; /* unless it is 0, a value is the stored one times this, plus the intercept */
    double intercept;
    void *header; /* from malloc: what an output of the same format and shape keeps exactly */
    size_t header_bytes; /* of that, which is copied, so holds no pointers */
} ashf_array;

/* An array to write. */
typedef struct ashf_output {
    ashf_path path;    /* where it will be */
    const char *draft; /* where to write it; NULL for `check` */
    /* For `save`: the file that it replaces, or an earlier draft of that; NULL if there is none. */
    const char *former;
    const ashlar_type *type;
    ashlar_shape shape;
    ashlar_geometry geometry; /* zeros if it has none */
    const void *header;       /* that of the input that it is like, or NULL */
    double slope;             /* as in ashf_array, where stored values are copied */
    double intercept;
    void (*log)(void *user, const char *message);
    void *user;
} ashf_output;

/* A format has `create` or `save`. One that configure left out has no functions. */
typedef struct ashf_format {
    /* With no `inner`, takes the file's only array, or fails with ashf_refuse_several(). */
    ashlar_status (*open)(const ashf_path *path, ashf_array *array);
    /* Prints "/a/b\n" for each array. NULL if a file has just one; `inner` is then always "". */
    ashlar_status (*list)(const char *file, FILE *lines);
    /* Before any work: refuses a type, a shape or a place that will not do, and warns of geometry
     * that will be lost. It changes nothing. May be NULL. */
    ashlar_status (*check)(const ashf_output *output);
    /* Fills the draft with an array of zeros, and gives its table, to read and write. Once every
     * `write` has returned, the draft is complete. `array->cells.type` stays NULL. */
    ashlar_status (*create)(const ashf_output *output, ashf_array *array);
    /* Writes the draft, an empty file, in one go, taking boxes with ashlar_store_read(). Until
     * then the cells have been in a scratch file, row-major unless `column_major`. */
    ashlar_status (*save)(const ashf_output *output, ashlar_store *cells);
    bool column_major;
    /* The draft is an empty folder, which becomes FILE, or FILE/INNER. */
    bool is_folder;
    /* Runs just before the draft takes its place, to make the groups above it. May be NULL. */
    ashlar_status (*make_parents)(const ashf_output *output);
    /* If set, the draft becomes FILE.raw, and FILE is a header with what this prints. */
    ashlar_status (*print_header)(const ashf_output *output, FILE *text);
    bool takes_vectors; /* it sees to the caller's type and shape itself */
} ashf_format;

extern const ashf_format ashf_npy, ashf_raw, ashf_nifti, ashf_nrrd, ashf_zarr, ashf_tiff, ashf_hdf5;

extern const ashf_format ashf_nifti_gzip, ashf_nrrd_detached;

/* Gives an array whose type, shape and order are set the table of cells that lie in a file with no
 * gaps, and refuses a file that is too short. The descriptor stays the caller's. */
ashlar_status ashf_open_plain(ashf_array *array, int descriptor, uint64_t offset_bytes,
                              bool swapped);

/* Writes a header to the draft, and gives the table of the column-major zeros that follow it. */
ashlar_status ashf_create_plain(const ashf_output *output, const void *header, size_t header_bytes,
                                ashf_array *array);

/* Fails with the arrays that `format->list` finds, and how to name one. */
ashlar_status ashf_refuse_several(const ashf_format *format, const char *file);

/* Fails with "cannot ACTION: " and the text of the error `code`. */
ashlar_status ashf_fail_system(int code, const char *action, ...) ASHLAR_PRINTF(2, 3);

void ashf_warn(const ashf_output *output, const char *format, ...) ASHLAR_PRINTF(2, 3);

/* All of the bytes or a failure; a file that ends too soon is "truncated". */
ashlar_status ashf_read_at(int descriptor, uint64_t offset_bytes, void *data, size_t bytes);
ashlar_status ashf_write_at(int descriptor, uint64_t offset_bytes, const void *data, size_t bytes);

/* Reverses the bytes of each of `count` numbers. */
void ashf_swap_bytes(void *data, size_t count, size_t number_bytes);

/* Refuses a rank past the limit, a negative extent, or more than ASHF_MAX_BYTES. */
ashlar_status ashf_count_bytes(const ashlar_shape *shape, size_t element_bytes, uint64_t *bytes);

/* A shape for a message: `ashf_print_shape(&shape).text` lasts to the end of its statement. */
typedef struct ashf_shape_text {
    char text[ASHLAR_MAX_RANK * 21 + 1];
} ashf_shape_text;

ashf_shape_text ashf_print_shape(const ashlar_shape *shape);

/* Whether a name has an ending, in either case. */
bool ashf_ends_with(const char *name, const char *ending);

/* Sets a unit from any usual spelling: "um", "µm" and "micron" all become "micrometer". */
void ashf_set_unit(ashlar_axis *axis, const char *spelling);

/* A unit in meters or in seconds; 0 if it is not of that kind. */
double ashf_unit_meters(const char *name);
double ashf_unit_seconds(const char *name);

/* The short spelling of a unit, such as "um", or the unit itself. */
const char *ashf_unit_symbol(const char *name);

bool ashf_has_direction(const ashlar_axis *axis);

/* Sets an axis's spacing and direction from one step along it. */
void ashf_set_step(ashlar_axis *axis, const double *step);

/* Whether anything is known. */
bool ashf_has_geometry(const ashlar_geometry *geometry, int rank);

/* For a format that has no directions: turns an origin into offsets where each axis runs along
 * one of the space's, and returns whether nothing was lost. */
bool ashf_drop_orientation(ashlar_geometry *geometry, int rank);

static inline ashlar_type_info ashf_type_info(const ashlar_type *type)
{
    ashlar_type_info info = {sizeof info};
    ashlar_type_describe(type, &info);
    return info;
}

#endif
