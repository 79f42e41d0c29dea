/* Writes a Zarr array, with zstd, into the folder of a draft. */
#include "lib/formats/zarr/shared.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

typedef struct zarr_writer {
    zarr_array *array; /* the draft as a reader sees it, in which a struct has no padding */
    size_t element_bytes;
    size_t packed_bytes;
    bool omits_zeros;                        /* since the fill value is zero */
    uint16_t places[ASHF_MAX_ELEMENT_BYTES]; /* of each stored byte, in the element */
} zarr_writer;

static bool is_kept_as_bytes(const ashlar_field *field)
{
    ashlar_type_info info = ashf_type_info(field->type);
    return ashf_field_rank(field) || (info.components > 1 && info.kind != ASHLAR_KIND_COMPLEX);
}

static void warn_of_fields(const ashf_output *output, const ashlar_type *type)
{
    ashlar_type_info info = ashf_type_info(type);
    for (const ashlar_field *field = info.fields; info.field_count--; field++)
        if (!is_kept_as_bytes(field))
            warn_of_fields(output, field->type);
        else if (field->type != ashlar_type_named("u8") || ashf_field_rank(field) > 1)
            ashf_warn(output, "Zarr has no array fields, so '%s' is written as plain bytes",
                      field->name);
}

ashlar_status ashf_zarr_check(const ashf_output *output)
{
    int version;
    char folder[PATH_MAX];
    ASHF_TRY(ashf_zarr_check_place(&output->path, &version));
    ASHF_TRY(ashf_zarr_join(folder, output->path.file, output->path.inner));
    warn_of_fields(output, output->type);
    ashlar_geometry said = {0};
    bool is_level;
    ASHF_TRY(ashf_zarr_ome_geometry(folder, output->shape.rank, &said, &is_level));
    bool differs = false;
    for (int axis = 0; axis < output->shape.rank; axis++)
        differs |= said.axes[axis].spacing != output->geometry.axes[axis].spacing;
    if (is_level && differs)
        ashf_warn(output, "it replaces a level of an OME-Zarr image, whose group still gives the "
                          "former scale");
    return ASHLAR_OK;
}

static void list_places(zarr_writer *writer, const ashlar_field *field, size_t start)
{
    ashlar_type_info info = ashf_type_info(field->type);
    start += field->offset_bytes;
    if (info.field_count && !is_kept_as_bytes(field))
        for (size_t i = 0; i < info.field_count; i++)
            list_places(writer, &info.fields[i], start);
    else
        for (size_t i = 0; i < ashf_field_items(field) * info.size_bytes; i++)
            writer->places[writer->packed_bytes++] = (uint16_t)(start + i);
}

/* Gives memory from malloc, and changes `*bytes` to its size; or NULL. */
static void *compress_chunk(const void *cells, size_t *bytes)
{
    size_t room_bytes = ZSTD_compressBound(*bytes);
    void *packed = malloc(room_bytes);
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    if (packed && zstd) {
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, ZARR_ZSTD_LEVEL);
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
        /* With this much room, only memory can run out. */
        *bytes = ZSTD_compress2(zstd, packed, room_bytes, cells, *bytes);
    }
    if (!zstd || ZSTD_isError(*bytes)) {
        free(packed);
        packed = NULL;
    }
    ZSTD_freeCCtx(zstd);
    return packed;
}

static bool is_zero(const uint8_t *data, size_t bytes)
{
    return data[0] == 0 && memcmp(data, data + 1, bytes - 1) == 0;
}

/* Gives a whole chunk as it is stored, from a box that has padding or is cut off. */
static uint8_t *make_whole(const zarr_writer *writer, const ashlar_box *box, const void *cells)
{
    int rank = writer->array->shape.rank;
    ashlar_box whole = *box;
    memcpy(whole.extent, writer->array->chains[0].extent, sizeof whole.extent);
    size_t count = ashf_product(rank, whole.extent);
    ashf_cells from = ashf_cells_over(cells, rank, writer->element_bytes, box, NULL);
    ashf_cells to = ashf_cells_over(NULL, rank, writer->element_bytes, &whole, NULL);
    to.data = calloc(count, writer->element_bytes);
    if (!to.data)
        return NULL;
    ashf_cells_copy(&to, &from);
    for (size_t i = 0; writer->packed_bytes < writer->element_bytes && i < count; i++)
        for (size_t byte = 0; byte < writer->packed_bytes; byte++)
            to.data[i * writer->packed_bytes + byte] =
                to.data[i * writer->element_bytes + writer->places[byte]];
    return to.data;
}

static ashlar_status write_chunk(void *user, const ashlar_box *box, const void *cells)
{
    const zarr_writer *writer = user;
    const zarr_array *array = writer->array;
    char path[PATH_MAX];
    const char *key;
    ASHF_TRY(ashf_zarr_chunk_path(array, box->origin, path, &key));
    size_t given_bytes = ashf_product(array->shape.rank, box->extent) * writer->element_bytes;
    const uint8_t *bytes = cells;
    if (writer->omits_zeros && is_zero(cells, given_bytes))
        return unlink(path) == 0 || errno == ENOENT ? ASHLAR_OK
                                                    : ashf_fail_system(errno, "remove %s", key);
    size_t stored_bytes = array->chains[0].steps[0].plain_bytes;
    uint8_t *whole = NULL;
    if (given_bytes != stored_bytes || writer->packed_bytes != writer->element_bytes) {
        bytes = whole = make_whole(writer, box, cells);
        if (!whole)
            return ASHF_NO_MEMORY();
    }
    void *packed = compress_chunk(bytes, &stored_bytes);
    free(whole);
    ashlar_status status =
        packed ? ashf_zarr_write_file(path, strlen(array->folder), packed, stored_bytes)
               : ASHF_NO_MEMORY();
    free(packed);
    return ashf_say_where(status, "the chunk %s", key);
}

/* A draft starts as zeros, which absent chunks are not if the fill value is another, or none. */
static ashlar_status store_zeros(const zarr_array *array)
{
    size_t bytes = array->chains[0].steps[0].plain_bytes;
    void *zeros = calloc(1, bytes);
    void *packed = zeros ? compress_chunk(zeros, &bytes) : NULL;
    free(zeros);
    ashlar_status status = packed ? ASHLAR_OK : ASHF_NO_MEMORY();
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    for (int axis = 0; status == ASHLAR_OK && axis < array->shape.rank;) {
        char path[PATH_MAX];
        const char *key;
        status = ashf_zarr_chunk_path(array, cell, path, &key);
        if (status == ASHLAR_OK)
            status = ashf_zarr_write_file(path, strlen(array->folder), packed, bytes);
        for (axis = 0; axis < array->shape.rank; cell[axis++] = 0)
            if ((cell[axis] += array->chains[0].extent[axis]) < array->shape.extent[axis])
                break;
    }
    free(packed);
    return status;
}

static ashlar_status read_chunk(void *user, const ashlar_box *box, void *cells)
{
    const zarr_writer *writer = user;
    ASHF_TRY(ashf_zarr_read(writer->array, box, cells));
    if (writer->packed_bytes == writer->element_bytes)
        return ASHLAR_OK;
    /* From the end, so that no byte is overwritten before it has moved. */
    uint8_t *bytes = cells;
    for (size_t i = ashf_product(writer->array->shape.rank, box->extent); i--;)
        for (size_t at = writer->element_bytes, left = writer->packed_bytes; at--;)
            bytes[i * writer->element_bytes + at] = left && writer->places[left - 1] == at
                                                        ? bytes[i * writer->packed_bytes + --left]
                                                        : 0;
    return ASHLAR_OK;
}

static void release_writer(void *user)
{
    zarr_writer *writer = user;
    ashf_zarr_array_release(writer->array);
    free(writer);
}

ashlar_status ashf_zarr_create(const ashf_output *output, ashf_array *array)
{
    zarr_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return ASHF_NO_MEMORY();
    array->cells.user = writer;
    array->cells.release = release_writer;
    writer->element_bytes = ashf_type_info(output->type).size_bytes;
    list_places(writer, &(ashlar_field){.type = output->type}, 0);
    ASHF_TRY(ashf_zarr_describe(output, writer->packed_bytes));
    zarr_node node;
    ashlar_status status = ashf_zarr_node_open(output->draft, &node);
    if (status == ASHLAR_OK)
        status = ashf_zarr_array_open(output->draft, &node, &writer->array);
    bool has_fill = ashf_json_get(node.document, "fill_value") != NULL;
    ashf_zarr_node_close(&node);
    ASHF_TRY(status);
    writer->omits_zeros = has_fill && is_zero(writer->array->element.fill, writer->packed_bytes);
    if (!writer->omits_zeros && ashf_product(output->shape.rank, output->shape.extent))
        ASHF_TRY(store_zeros(writer->array));
    array->cells.shape = output->shape;
    memcpy(array->cells.chunk, writer->array->chains[0].extent, sizeof array->cells.chunk);
    array->cells.concurrent = true;
    array->cells.read = read_chunk;
    array->cells.write = write_chunk;
    return ASHLAR_OK;
}
