/* Arrays whose storage is a file. */
#ifndef ASH_IO_MAPPED_H
#define ASH_IO_MAPPED_H

#include "lib/io/input.h"

/* `params` has the input's type and shape. */
ashlar_status ash_mapped_load(ashlar_context *context, const ash_input_file *input,
                              const ashlar_array_params *params, ashlar_array **array);

ashlar_status ash_mapped_create(ashlar_context *context, const char *path,
                                const ashlar_array_params *params, bool raw, ashlar_array **array);

/* If the array is the whole of this file or of its draft, saves it there and sets `*saved`. */
ashlar_status ash_mapped_save(ashlar_array *array, const char *path, bool raw, bool *saved);

#endif
