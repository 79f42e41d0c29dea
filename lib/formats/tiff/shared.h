/* TIFF stacks: what the files of this folder share.
 *
 * A *page* is one directory's image. A *series* is an array whose last axes are those of a page,
 * and whose other axes count its *planes*, each of which is a page or lies as one would. A
 * *dialect* is a way to say, in the first page's description, which series a file holds.
 */
#ifndef ASH_FORMATS_TIFF_SHARED_H
#define ASH_FORMATS_TIFF_SHARED_H

#include "lib/formats/chunks/cells.h"
#include "lib/formats/chunks/json.h"
#include "lib/formats/chunks/record.h"
#include "lib/formats/chunks/unpack.h"

#include <tiffio.h>

/* libtiff's own limit on the directories of a file. */
#define TIFF_MAX_PAGES ((1 << 20) - 1)
/* A tag from the range that is free for any use, which holds a whole geometry as JSON. */
#define TIFF_GEOMETRY_TAG 65320
#define TIFF_PAGES_NAME "pages"

/* handle.c */

/* libtiff on one file, for one thread at a time. It must not move while it is open. */
typedef struct tiff_handle {
    TIFF *tiff;
    int descriptor;
    uint64_t file_bytes;
    char error[256]; /* the first since this was last emptied */
} tiff_handle;

/* Leaves it on the first page. Close it also after a failure. */
ashlar_status ashf_tiff_handle_open(tiff_handle *handle, const char *path);
void ashf_tiff_handle_close(tiff_handle *handle);

/* Goes to the directory at an offset or, for a level above 0, to that one of its SubIFDs. */
ashlar_status ashf_tiff_go(tiff_handle *handle, uint64_t offset_bytes, int level);

/* Fails with what libtiff said. */
ashlar_status ashf_tiff_fail(tiff_handle *handle, const char *what);

/* The values of a tag that libtiff need not know, or NULL. They hold until the handle moves. */
const void *ashf_tiff_values(tiff_handle *handle, uint32_t tag, uint32_t *count);
const char *ashf_tiff_text(tiff_handle *handle, uint32_t tag);

/* page.c */

/* A page's axes. Samples are on the first if they are planar, else on the last. */
enum { TIFF_PLANAR, TIFF_DEPTH, TIFF_HEIGHT, TIFF_WIDTH, TIFF_SAMPLES, TIFF_AXES };

/* Pages that are equal, byte for byte, can be in one series. */
typedef struct tiff_page {
    int64_t extent[TIFF_AXES];
    int64_t piece[TIFF_AXES]; /* of a strip or a tile */
    int32_t tiled;
    int32_t bits;
    int32_t sample_format;
    int32_t compression;
    int32_t photometric;
    int32_t fill_order;
} tiff_page;

void ashf_tiff_describe_page(tiff_handle *handle, tiff_page *page);

/* Refuses a page that cannot be read, with the cause. */
ashlar_status ashf_tiff_page_type(tiff_handle *handle, const tiff_page *page,
                                  const ashlar_type **type);

/* Whether its cells are stored as they are in memory, but for their byte order. */
bool ashf_tiff_is_plain(const tiff_page *page);

/* Where the current page's cells start, if they are plain and in one run; else 0. */
uint64_t ashf_tiff_run_start(tiff_handle *handle, const tiff_page *page);

typedef struct tiff_entry {
    uint64_t offset_bytes;
    uint32_t kind; /* its place in `kinds` */
    bool reduced;  /* a thumbnail or a level of a pyramid */
} tiff_entry;

/* An open file, and its pages. */
typedef struct tiff_file {
    const char *path;
    tiff_handle handle;
    tiff_entry *pages;
    size_t page_count;
    tiff_page *kinds;
    size_t kind_count;
    char damage[256]; /* why the chain of pages ends early, if it does */
} tiff_file;

/* Close it also after a failure. */
ashlar_status ashf_tiff_file_open(tiff_file *file, const char *path);
void ashf_tiff_file_close(tiff_file *file);

/* Fails if the chain of pages is broken. */
ashlar_status ashf_tiff_check_whole(const tiff_file *file);

/* Makes room for one more item in an array that starts as NULL and grows only through this. */
ashlar_status ashf_tiff_grow(void *items, size_t count, size_t item_bytes);

/* series.c */

typedef struct tiff_plane {
    uint64_t offset_bytes; /* of its directory */
    size_t file;           /* its place in `files` */
} tiff_plane;

/* All zeros holds nothing. */
typedef struct tiff_series {
    tiff_page page;
    ashlar_shape shape;
    ashlar_geometry geometry;
    tiff_plane *planes;
    size_t plane_count;
    uint64_t run_start_bytes; /* if not 0, all planes follow here, and only the first is listed */
    char **files;             /* if there is none, the planes are in the file that was opened */
    size_t file_count;
    int level;
    bool reduced;
} tiff_series;

void ashf_tiff_series_free(tiff_series *series);

/* A pass over a file's series, which lists them or keeps one. */
typedef struct tiff_search {
    tiff_file *file;
    FILE *lines;
    const char *wanted; /* "2", "2/1" for a level, or "" for the first at full size */
    size_t count;
    size_t full_count; /* of those that are not reduced */
    tiff_series found;
} tiff_search;

/* Whether the next series must be given in full. If not, offering an empty one will do. */
bool ashf_tiff_wants(const tiff_search *search);

/* Takes over a series if `status` is a success, and frees it otherwise. */
ashlar_status ashf_tiff_offer(tiff_search *search, tiff_series *series, ashlar_status status);

/* Makes some pages in a row the planes of a series. They must be alike. */
ashlar_status ashf_tiff_take_pages(const tiff_file *file, size_t first, uint64_t count,
                                   tiff_series *series);

/* Makes a series of so many planes that follow the cells of one page. */
ashlar_status ashf_tiff_take_run(tiff_file *file, size_t page, uint64_t count, tiff_series *series);

/* Adds an axis unless its extent is 1, as tifffile does. `axis` may be NULL. */
void ashf_tiff_add_axis(tiff_series *series, int64_t extent, const ashlar_axis *axis);

/* Adds those of the page. The two of the image always stay. */
void ashf_tiff_add_page_axes(tiff_series *series, const ashlar_axis *y, const ashlar_axis *x);

/* Gives the series' axis for each of the page's, or -1, and false if its shape does not end so. */
bool ashf_tiff_match_axes(const tiff_series *series, int *axes);

/* The spacing that the current page's tags give; in their own unit only if `with_unit`. */
void ashf_tiff_resolution(tiff_handle *handle, bool with_unit, ashlar_axis *y, ashlar_axis *x);

/* Fails with the cause, and with how to do without the description. */
ashlar_status ashf_tiff_refuse_description(ashlar_status status, const char *dialect);

/* The dialects. One that offers nothing leaves the file to the next. */

ashlar_status ashf_tiff_find_shaped(tiff_search *search);
ashlar_status ashf_tiff_find_ome(tiff_search *search);
ashlar_status ashf_tiff_find_imagej(tiff_search *search);
ashlar_status ashf_tiff_find_metamorph(tiff_search *search);
ashlar_status ashf_tiff_find_plain(tiff_search *search);

/* Offers all pages of the first one's kind as one series. */
ashlar_status ashf_tiff_find_pages(tiff_search *search);

/* read.c */

/* Takes over the series, and fills in the array's table. */
ashlar_status ashf_tiff_open_series(tiff_file *file, tiff_series *series, ashf_array *array);

/* describe.c */

/* How an output is laid out in pages, and what its first page says of that. */
typedef struct tiff_plan {
    uint64_t planes;
    int64_t height;
    int64_t width;
    int64_t samples;
    bool is_rgb;
    double per_unit[2];  /* the resolution along y and x, or zeros */
    int resolution_unit; /* as its tag has it */
    char *description;   /* from malloc */
} tiff_plan;

/* Lays the pages out, or refuses what a TIFF cannot hold. */
ashlar_status ashf_tiff_plan_pages(const ashf_output *output, tiff_plan *plan);

/* Adds the description and the resolution. */
ashlar_status ashf_tiff_plan_description(const ashf_output *output, bool is_big, tiff_plan *plan);

/* write.c */

ashlar_status ashf_tiff_check(const ashf_output *output);
ashlar_status ashf_tiff_create(const ashf_output *output, ashf_array *array);

#endif
