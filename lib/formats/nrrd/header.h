/* The text of a NRRD header, as fields. */
#ifndef ASH_FORMATS_NRRD_HEADER_H
#define ASH_FORMATS_NRRD_HEADER_H

#include "lib/formats/encoded.h"

#define ASHF_NRRD_MAX_HEADER_BYTES ((size_t)16 << 20)

typedef struct ashf_nrrd_header {
    /* The fields and key-value pairs, trimmed, each with a zero after it. An empty one ends them.
     */
    char *lines;
    const char *list; /* the lines after `data file: LIST`, which end alike; or NULL */
    uint64_t bytes;   /* in the file, with the empty line that ends it */
} ashf_nrrd_header;

/* Reads from a file's start. Unless cells may follow, an empty line does not end it. The caller
 * frees `lines`, also after a failure. */
ashlar_status ashf_nrrd_read_header(FILE *file, bool detached, ashf_nrrd_header *header);

/* The value if a line is this field, whatever its case and blanks; else NULL. */
const char *ashf_nrrd_value(const char *line, const char *field);

/* A field's value, or NULL. */
const char *ashf_nrrd_find(const ashf_nrrd_header *header, const char *field);

/* Whether a value is this one, which is in lower case and has no blanks. */
bool ashf_nrrd_is(const char *value, const char *word);

/* NULL for a name or a type that NRRD does not have. */
const ashlar_type *ashf_nrrd_type(const char *name);
const char *ashf_nrrd_type_name(const ashlar_type *type);

/* Leaves out what is odd, and returns whether nothing was. */
bool ashf_nrrd_get_geometry(const ashf_nrrd_header *header, int rank, ashlar_geometry *geometry);

void ashf_nrrd_print_geometry(FILE *text, const ashlar_geometry *geometry, int rank);

extern const ashf_decoder ashf_raw_decoder, ashf_bzip2_decoder, ashf_text_decoder, ashf_hex_decoder;

/* What an output keeps of an input: its rank, and the lines that do not speak of its bytes. */
typedef struct ashf_nrrd_kept {
    int rank;
    char text[];
} ashf_nrrd_kept;

ashlar_status ashf_nrrd_open(const ashf_path *path, ashf_array *array);

#endif
