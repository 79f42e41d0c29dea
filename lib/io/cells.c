/* Moving cells between an array and a file's bytes, a chunk at a time. */
#include "lib/io/cells.h"

#include "lib/array/array.h"
#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/base/text.h"
#include "lib/io/system.h"
#include "lib/move/cut.h"

#include <ashlar/move.h>

#include <stdlib.h>
#include <string.h>

static void reverse_axes(int rank, int64_t *numbers)
{
    for (int axis = 0; axis < rank / 2; axis++) {
        int64_t kept = numbers[axis];
        numbers[axis] = numbers[rank - 1 - axis];
        numbers[rank - 1 - axis] = kept;
    }
}

/* Chunks that are each one run of a file. A column-major one is cut with its axes reversed. */
static ash_cut cut_chunks(const ashlar_array *array, bool fortran)
{
    ashlar_shape shape = array->part.view.shape;
    if (fortran)
        reverse_axes(shape.rank, shape.extent);
    return ash_cut_shape(&shape, ASH_FILE_CHUNK_BYTES / array->part.store->type->size_bytes);
}

static inline void reverse_each(unsigned char *data, size_t count, size_t stride_bytes,
                                size_t bytes)
{
    for (size_t i = 0; i < count; i++, data += stride_bytes) {
        for (size_t low = 0; low < bytes / 2; low++) {
            unsigned char kept = data[low];
            data[low] = data[bytes - 1 - low];
            data[bytes - 1 - low] = kept;
        }
    }
}

static void swap_bytes(const ash_npy_header *header, unsigned char *data, size_t bytes)
{
    size_t stride_bytes = header->type->size_bytes;
    /* Every field passes over a run that stays in the cache. */
    size_t run_bytes = ASH_MAX_ELEMENT_BYTES / stride_bytes * stride_bytes;
    for (size_t done = 0; done < bytes; done += run_bytes) {
        size_t count = ASH_MIN(run_bytes, bytes - done) / stride_bytes;
        for (size_t at = 0; at < stride_bytes; at++) {
            if (header->swaps[at] == 2)
                reverse_each(data + done + at, count, stride_bytes, 2);
            else if (header->swaps[at] == 4)
                reverse_each(data + done + at, count, stride_bytes, 4);
            else if (header->swaps[at] == 8)
                reverse_each(data + done + at, count, stride_bytes, 8);
        }
    }
}

static ashlar_status read_plane(void *user, const ashlar_box *box, int plane, void *data,
                                size_t bytes)
{
    (void)bytes;
    ash_plain_file plain = ash_input_file_plane(user, plane);
    return ash_plain_read(&plain, box, data);
}

ash_channel ash_file_channel(const ash_input_file *input)
{
    return (ash_channel){read_plane, (void *)input};
}

ashlar_status ash_file_decode_box(const ash_input_file *input, const ashlar_box *box,
                                  const ash_channel *channel, void *cells, void *items)
{
    size_t count = (size_t)ash_cell_count(input->shape.rank, box->extent);
    size_t item_bytes = input->item_bytes;
    size_t cell_bytes = input->type->size_bytes;
    for (int plane = 0; plane < input->planes; plane++) {
        ASH_TRY(channel->move(channel->user, box, plane, items, count * item_bytes));
        if (input->header.swaps)
            swap_bytes(&input->header, items, count * item_bytes);
        for (size_t i = 0; items != cells && i < count; i++)
            memcpy((char *)cells + i * cell_bytes + (size_t)plane * item_bytes,
                   (char *)items + i * item_bytes, item_bytes);
    }
    return ASHLAR_OK;
}

static ashlar_status read_chunk(const ash_input_file *input, ashlar_array *array, ashlar_box box,
                                const ash_channel *channel, unsigned char *cells,
                                unsigned char *items)
{
    if (input->header.fortran) {
        reverse_axes(array->part.view.shape.rank, box.origin);
        reverse_axes(array->part.view.shape.rank, box.extent);
    }
    ASH_TRY(ash_file_decode_box(input, &box, channel, cells, items));
    ashlar_transfer_params params = {sizeof params, &box};
    int64_t pitch_bytes = (int64_t)input->type->size_bytes;
    for (int axis = 0; input->header.fortran && axis < array->part.view.shape.rank; axis++) {
        params.pitch_bytes[axis] = pitch_bytes;
        pitch_bytes *= box.extent[axis];
    }
    return ashlar_upload(array, cells, &params, NULL);
}

ashlar_status ash_file_decode(const ash_input_file *input, ashlar_array *array,
                              const ash_channel *channel)
{
    ash_cut cut = cut_chunks(array, input->header.fortran);
    size_t most_cells = (size_t)ash_cell_count(cut.piece.rank, cut.piece.extent);
    if (most_cells == 0)
        return ASHLAR_OK;
    size_t cell_bytes = input->type->size_bytes;
    size_t spare_bytes = input->item_bytes == cell_bytes ? 0 : input->item_bytes;
    unsigned char *cells = calloc(most_cells, cell_bytes + spare_bytes);
    if (!cells)
        return ASH_FAIL_MEMORY();
    unsigned char *items = spare_bytes ? cells + most_cells * cell_bytes : cells;
    ashlar_status status = ASHLAR_OK;
    for (uint64_t piece = 0; piece < cut.count && status == ASHLAR_OK; piece++)
        status = read_chunk(input, array, ash_cut_piece(&cut, piece), channel, cells, items);
    free(cells);
    return status;
}

ashlar_status ash_file_check_writing(const ashlar_file_params *params)
{
    return params->offset_bytes ? ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a new file takes no offset")
                                : ASHLAR_OK;
}

ashlar_status ash_draft_begin(ash_draft *draft, const ashlar_type *type, const ashlar_shape *shape,
                              bool raw, size_t *header_bytes)
{
    ashlar_text header = {0};
    uint64_t bytes = ash_cell_count(shape->rank, shape->extent) * ash_file_cell_bytes(type);
    ashlar_status status = raw ? ASHLAR_OK : ash_npy_format(type, shape, &header);
    if (status == ASHLAR_OK && !draft->stream)
        status = ash_reserve(draft->descriptor, header.length + bytes);
    if (status == ASHLAR_OK)
        status = ash_write_all(draft->descriptor, header.data, header.length);
    *header_bytes = header.length;
    free(header.data);
    return status;
}

static ashlar_status write_chunk(ashlar_array *array, ashlar_box box, const ash_channel *channel,
                                 unsigned char *cells)
{
    const ashlar_type *type = array->part.store->type;
    size_t count = (size_t)ash_cell_count(array->part.view.shape.rank, box.extent);
    size_t item_bytes = ash_file_cell_bytes(type);
    ASH_TRY(
        ashlar_download(array, cells, ASHLAR_PARAMS(ashlar_transfer_params, .box = &box), NULL));
    ASH_TRY(ash_zero_padding(type, cells, count));
    for (size_t i = 1; item_bytes != type->size_bytes && i < count; i++)
        memmove(cells + i * item_bytes, cells + i * type->size_bytes, item_bytes);
    return channel->move(channel->user, &box, 0, cells, count * item_bytes);
}

ashlar_status ash_file_encode(ashlar_array *array, const ash_channel *channel)
{
    ash_cut cut = cut_chunks(array, false);
    size_t most_cells = (size_t)ash_cell_count(cut.piece.rank, cut.piece.extent);
    if (most_cells == 0)
        return ASHLAR_OK;
    unsigned char *cells = malloc(most_cells * array->part.store->type->size_bytes);
    if (!cells)
        return ASH_FAIL_MEMORY();
    ashlar_status status = ASHLAR_OK;
    for (uint64_t piece = 0; piece < cut.count && status == ASHLAR_OK; piece++)
        status = write_chunk(array, ash_cut_piece(&cut, piece), channel, cells);
    free(cells);
    return status;
}
