/* Cells that can only be decoded from their start on. */
#ifndef ASH_FORMATS_ENCODED_H
#define ASH_FORMATS_ENCODED_H

#include "lib/formats/format.h"

/* A way to decode the rest of a file. `start` takes over the descriptor, whatever happens. */
typedef struct ashf_decoder {
    ashlar_status (*start)(int descriptor, const ashlar_type *type, void **state);
    /* Gives fewer bytes only at the end, and once any checksum has been checked. */
    ashlar_status (*next)(void *state, void *data, size_t bytes, size_t *given_bytes);
    void (*stop)(void *state);
    uint64_t best_ratio; /* the most bytes that one of the file's can give */
} ashf_decoder;

extern const ashf_decoder ashf_gzip_decoder;

/* Skips all but the last bytes, which are the cells. */
#define ASHF_SKIP_TO_CELLS UINT64_MAX

typedef struct ashf_encoded_file {
    char *path;
    uint64_t start_bytes;
} ashf_encoded_file;

/* Files that each hold an equal share of the cells. */
typedef struct ashf_encoding {
    const ashf_decoder *decoder;
    ashf_encoded_file *files; /* from malloc, as their paths are */
    size_t file_count;
    uint64_t skip_bytes; /* of what each decodes to */
    bool swapped;
    bool exact; /* nothing may follow the cells */
} ashf_encoding;

/* Adds a file by its absolute path. */
ashlar_status ashf_encoding_add(ashf_encoding *encoding, const char *path, uint64_t start_bytes);

void ashf_encoding_free(ashf_encoding *encoding);

/*
 * Gives an array whose type, shape and order are set its table, and takes over the files. Reading
 * in the file's order decodes as it goes. The first other box unpacks all into a scratch file.
 */
ashlar_status ashf_open_encoded(ashf_array *array, ashf_encoding *encoding);

#endif
