/* The parts of OME-XML that say where an image's planes are, and how large its cells. */
#ifndef ASH_FORMATS_TIFF_OME_H
#define ASH_FORMATS_TIFF_OME_H

#include "lib/formats/tiff/shared.h"

/* Tables by axis are in this order. */
#define OME_LETTERS "XYZCT"
enum { OME_X, OME_Y, OME_Z, OME_C, OME_T, OME_AXES };

/* Texts are from malloc, and NULL if absent. Numbers are -1 if they are malformed. */

/* A TiffData element: some pages in a row that are planes in a row. */
typedef struct ome_span {
    int64_t page;
    int64_t count; /* 0 for all of the file's */
    int64_t first[OME_AXES];
    char *uuid;
    char *file_name;
} ome_span;

typedef struct ome_image {
    char order[OME_AXES + 1]; /* fastest first */
    int64_t size[OME_AXES];
    int64_t samples;
    ashlar_axis axes[OME_AXES];
    char *annotation;
    ome_span *spans;
    size_t span_count;
} ome_image;

/* An annotation that splits axes in two: the extent of the faster part, or 0. */
typedef struct ome_modulo {
    char *id;
    int64_t size[OME_AXES];
} ome_modulo;

typedef struct ome_document {
    char *uuid;
    ome_image *images;
    size_t image_count;
    ome_modulo *modulos;
    size_t modulo_count;
} ome_document;

/* Free it also after a failure. */
ashlar_status ashf_ome_parse(const char *text, ome_document *document);
void ashf_ome_free(ome_document *document);

#endif
