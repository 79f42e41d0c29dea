/* A file opened for its cells: what it holds, checked against its size and the caller's wishes. */
#ifndef ASH_IO_INPUT_H
#define ASH_IO_INPUT_H

#include "lib/base/error.h"
#include "lib/base/padding.h"
#include "lib/io/npy.h"
#include "lib/io/plain.h"

#include <ashlar/file.h>

typedef struct ash_input_file {
    int descriptor;
    ash_npy_header header; /* for a raw file, zeros but for its offset */
    bool raw;
    const ashlar_type *type; /* the caller's or the header's, not retained */
    ashlar_shape shape;
    /* A column-major file of vectors has all of one component, then all of the next. */
    int planes;
    size_t item_bytes; /* what one cell takes in each plane */
} ash_input_file;

/* `wanted` has a type, a shape, both or neither. Close the input also after a failure. */
ashlar_status ash_input_file_open(ash_input_file *input, const char *path,
                                  const ashlar_array_params *wanted,
                                  const ashlar_file_params *params, bool writable);

void ash_input_file_close(ash_input_file *input);

/* Why the file's bytes cannot serve as an array's storage, or NULL if they can. */
const char *ash_input_file_obstacle(const ash_input_file *input);

static inline const char *ash_input_file_layout(const ash_input_file *input)
{
    return input->header.fortran ? "linear:order=F" : "linear";
}

ash_plain_file ash_input_file_plane(const ash_input_file *input, int plane);

/* Puts the path before the message of a failure. */
static inline ashlar_status ash_name_file(ashlar_status status, const char *path)
{
    if (status != ASHLAR_OK)
        ash_error_prefix("%s", path);
    return status;
}

#endif
