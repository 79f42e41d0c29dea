/* Moving cells between an array and a file's bytes, a chunk at a time. */
#ifndef ASH_IO_CELLS_H
#define ASH_IO_CELLS_H

#include "lib/io/draft.h"
#include "lib/io/input.h"

#define ASH_FILE_CHUNK_BYTES ((size_t)32 << 20)

/* Where the bytes come from or go. */
typedef struct ash_channel {
    /* Moves one plane of a box of the array. Boxes come in the order of the file. */
    ashlar_status (*move)(void *user, const ashlar_box *chunk, int plane, void *data, size_t bytes);
    void *user;
} ash_channel;

/* Reads any box from the input's own descriptor. */
ash_channel ash_file_channel(const ash_input_file *input);

/* Gives a box in the file's order. `items` is `cells`, unless the file packs them otherwise than
 * memory does: then it has room for one plane. */
ashlar_status ash_file_decode_box(const ash_input_file *input, const ashlar_box *box,
                                  const ash_channel *channel, void *cells, void *items);

/* Of the input, only its encoding matters: the array may be any part of the file. */
ashlar_status ash_file_decode(const ash_input_file *input, ashlar_array *array,
                              const ash_channel *channel);

ashlar_status ash_file_encode(ashlar_array *array, const ash_channel *channel);

/* Refuses parameters that are only for files that exist. */
ashlar_status ash_file_check_writing(const ashlar_file_params *params);

/* Writes the header of a .npy file, or none for a raw one, and takes the disk space of the rest. */
ashlar_status ash_draft_begin(ash_draft *draft, const ashlar_type *type, const ashlar_shape *shape,
                              bool raw, size_t *header_bytes);

#endif
