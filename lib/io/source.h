/* A file opened for its cells: what it holds, checked against its size and the caller's wishes. */
#ifndef ASH_IO_SOURCE_H
#define ASH_IO_SOURCE_H

#include "lib/io/npy.h"

#include <ashlar/file.h>

typedef struct ash_file_source {
    int descriptor;
    ash_npy_header header;   /* zeros for a raw file */
    const ashlar_type *type; /* the caller's or the header's, not retained */
    ashlar_shape shape;
    /* A column-major file of vectors has all of one component, then all of the next. */
    int planes;
    size_t item_bytes; /* what one cell takes in each plane */
} ash_file_source;

/* `wanted` has a type, a shape, both or neither. Close the source also after a failure. */
ashlar_status ash_file_source_open(ash_file_source *source, const char *path,
                                   const ashlar_array_params *wanted, bool raw, bool writable);

void ash_file_source_close(ash_file_source *source);

/* Why the file's bytes cannot serve as an array's storage, or NULL if they can. */
const char *ash_file_source_obstacle(const ash_file_source *source);

static inline const char *ash_file_source_layout(const ash_file_source *source)
{
    return source->header.fortran ? "linear:order=F" : "linear";
}

/* What an element takes in a file. */
static inline size_t ash_file_cell_bytes(const ashlar_type *type)
{
    return type->components == 3 ? 3 * type->component_bytes : type->size_bytes;
}

#endif
