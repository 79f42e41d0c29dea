/* Moving cells between an array and a file's bytes, a chunk at a time. */
#ifndef ASH_IO_CELLS_H
#define ASH_IO_CELLS_H

#include "lib/io/input.h"

#define ASH_FILE_CHUNK_BYTES ((size_t)32 << 20)

/* Where the bytes come from or go. */
typedef struct ash_channel {
    /* Moves one plane of a box of the array. Boxes come in the order of the file. */
    ashlar_status (*move)(void *user, const ashlar_box *chunk, int plane, void *data, size_t bytes);
    void *user;
} ash_channel;

/* Of the input, only its encoding matters: the array may be any part of the file. */
ashlar_status ash_file_decode(const ash_input_file *input, ashlar_array *array,
                              const ash_channel *channel);

ashlar_status ash_file_encode(ashlar_array *array, const ash_channel *channel);

/* Zeroes the bytes of `count` structs that no field uses. */
ashlar_status ash_zero_padding(const ashlar_type *type, void *cells, uint64_t count);

#endif
