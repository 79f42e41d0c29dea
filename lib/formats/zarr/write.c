/* Writes a Zarr array, with zstd, into the folder of a draft. */
#include "lib/formats/zarr/shared.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#define CHUNK_BYTES (2 << 20)
#define ZSTD_LEVEL 1

typedef struct zarr_writer {
    zarr_array *array; /* the draft as a reader sees it, in which a struct has no padding */
    size_t element_bytes;
    size_t packed_bytes;
    uint16_t places[ASHF_MAX_ELEMENT_BYTES]; /* of each stored byte, in the element */
} zarr_writer;

zarr_header ashf_zarr_header(const char *folder)
{
    struct stat file;
    return stat(folder, &file) == 0 ? (zarr_header){file.st_dev, file.st_ino} : (zarr_header){0};
}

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

/* As near to cubes as the shape allows, with powers of two for edges that are cut. */
static void choose_chunk(const ashf_output *output, size_t element_bytes, int64_t *chunk)
{
    int rank = output->shape.rank;
    for (int axis = 0; axis < rank; axis++)
        chunk[axis] = ASHF_MAX(output->shape.extent[axis], 1);
    for (;;) {
        double bytes = (double)element_bytes;
        int longest = 0;
        for (int axis = 0; axis < rank; axis++) {
            bytes *= (double)chunk[axis];
            longest = chunk[axis] > chunk[longest] ? axis : longest;
        }
        if (bytes <= CHUNK_BYTES)
            return;
        int64_t edge = 1;
        while (2 * edge < chunk[longest])
            edge *= 2;
        chunk[longest] = edge;
    }
}

/* What the metadata says, beyond what the output does. */
typedef struct plan {
    int version;
    size_t packed_bytes;
    json_object *attributes;
} plan;

static void print_names(FILE *out, const ashf_output *output, const char *key)
{
    for (int axis = 0; axis < output->shape.rank; axis++)
        if (!output->geometry.axes[axis].name[0])
            return;
    fprintf(out, "\"%s\": [", key);
    for (int axis = 0; axis < output->shape.rank; axis++) {
        fputs(axis ? ", " : "", out);
        ashf_json_print_text(out, output->geometry.axes[axis].name);
    }
    fputs("],\n  ", out);
}

static void print_attributes(FILE *out, const ashf_output *output, json_object *kept)
{
    const char *comma = "";
    fputc('{', out);
    if (json_object_is_type(kept, json_type_object)) {
        json_object_iter member;
        json_object_object_foreachC(kept, member)
        {
            if (strcmp(member.key, ASHF_GEOMETRY_KEY) == 0)
                continue;
            fputs(comma, out);
            ashf_json_print_text(out, member.key);
            fprintf(out, ": %s", ashf_json_show(member.val));
            comma = ", ";
        }
    }
    if (ashf_has_geometry(&output->geometry, output->shape.rank)) {
        fprintf(out, "%s\"" ASHF_GEOMETRY_KEY "\": ", comma);
        ashf_json_print_geometry(out, &output->geometry, output->shape.rank);
    }
    fputc('}', out);
}

static void print_document(FILE *out, const ashf_output *output, const plan *said)
{
    int version = said->version;
    int rank = output->shape.rank;
    int64_t chunk[ASHLAR_MAX_RANK] = {0};
    choose_chunk(output, ashf_type_info(output->type).size_bytes, chunk);
    fprintf(out, "{\n  \"zarr_format\": %d,\n  \"shape\": ", version);
    ashf_json_print_extents(out, rank, output->shape.extent);
    fprintf(out, ",\n  \"%s\": ", version == 2 ? "dtype" : "data_type");
    ashf_zarr_print_type(out, output->type, version);
    fputs(",\n  \"fill_value\": ", out);
    ashf_zarr_print_zero(out, output->type, said->packed_bytes);
    if (version == 2) {
        fputs(",\n  \"chunks\": ", out);
        ashf_json_print_extents(out, rank, chunk);
        fprintf(out,
                ",\n  \"order\": \"C\",\n  \"dimension_separator\": \"/\",\n  \"filters\": null,\n"
                "  \"compressor\": {\"id\": \"zstd\", \"level\": %d}\n}\n",
                ZSTD_LEVEL);
        return;
    }
    fputs(",\n  \"node_type\": \"array\",\n"
          "  \"chunk_grid\": {\"name\": \"regular\", \"configuration\": {\"chunk_shape\": ",
          out);
    ashf_json_print_extents(out, rank, chunk);
    fprintf(out,
            "}},\n  \"chunk_key_encoding\": {\"name\": \"default\", \"configuration\": "
            "{\"separator\": \"/\"}},\n"
            "  \"codecs\": [\n    {\"name\": \"bytes\", \"configuration\": {\"endian\": \"%s\"}},\n"
            "    {\"name\": \"zstd\", \"configuration\": {\"level\": %d, \"checksum\": true}}\n"
            "  ],\n  ",
            ASHF_BIG_ENDIAN ? "big" : "little", ZSTD_LEVEL);
    print_names(out, output, "dimension_names");
    fputs("\"attributes\": ", out);
    print_attributes(out, output, said->attributes);
    fputs("\n}\n", out);
}

static ashlar_status write_document(const ashf_output *output, const char *name, const plan *said)
{
    char path[PATH_MAX];
    ASHF_TRY(ashf_zarr_join(path, output->draft, name));
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return ASHF_NO_MEMORY();
    if (strcmp(name, ".zattrs") == 0)
        print_attributes(out, output, said->attributes);
    else
        print_document(out, output, said);
    ASHF_TRY(ashf_close_text(out, &text));
    ashlar_status status = ashf_zarr_write_file(path, strlen(output->draft), text, length);
    free(text);
    return status;
}

/* An array that replaces its own input keeps that one's attributes. */
static ashlar_status write_metadata(const ashf_output *output, size_t packed_bytes)
{
    char folder[PATH_MAX];
    plan said = {.packed_bytes = packed_bytes};
    ASHF_TRY(ashf_zarr_check_place(&output->path, &said.version));
    ASHF_TRY(ashf_zarr_join(folder, output->path.file, output->path.inner));
    const zarr_header *input = output->header;
    zarr_header target = ashf_zarr_header(folder);
    zarr_node former = {0};
    ashlar_status status = ASHLAR_OK;
    if (input && target.device == input->device && target.inode == input->inode)
        status = ashf_zarr_node_open(folder, &former);
    said.attributes = former.attributes;
    if (status == ASHLAR_OK)
        status = write_document(output, said.version == 2 ? ".zarray" : "zarr.json", &said);
    if (status == ASHLAR_OK && said.version == 2)
        status = write_document(output, ".zattrs", &said);
    ashf_zarr_node_close(&former);
    return status;
}

static ashlar_status write_compressed(char *path, size_t root_length, const void *cells,
                                      size_t bytes)
{
    size_t room_bytes = ZSTD_compressBound(bytes);
    void *packed = malloc(room_bytes);
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    ashlar_status status = ASHLAR_ERROR_MEMORY;
    if (packed && zstd) {
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
        /* With this much room, only memory can run out. */
        bytes = ZSTD_compress2(zstd, packed, room_bytes, cells, bytes);
        if (!ZSTD_isError(bytes))
            status = ashf_zarr_write_file(path, root_length, packed, bytes);
    }
    ZSTD_freeCCtx(zstd);
    free(packed);
    return status == ASHLAR_ERROR_MEMORY ? ASHF_NO_MEMORY() : status;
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
    /* The fill value is zero, so a chunk of zeros is left out. */
    if (bytes[0] == 0 && memcmp(bytes, bytes + 1, given_bytes - 1) == 0)
        return unlink(path) == 0 || errno == ENOENT ? ASHLAR_OK
                                                    : ashf_fail_system(errno, "remove %s", key);
    size_t stored_bytes = array->chains[0].steps[0].plain_bytes;
    uint8_t *whole = NULL;
    if (given_bytes != stored_bytes || writer->packed_bytes != writer->element_bytes) {
        bytes = whole = make_whole(writer, box, cells);
        if (!whole)
            return ASHF_NO_MEMORY();
    }
    ashlar_status status = write_compressed(path, strlen(array->folder), bytes, stored_bytes);
    free(whole);
    return ashf_say_where(status, "the chunk %s", key);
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
    ASHF_TRY(write_metadata(output, writer->packed_bytes));
    zarr_node node;
    ashlar_status status = ashf_zarr_node_open(output->draft, &node);
    if (status == ASHLAR_OK)
        status = ashf_zarr_array_open(output->draft, &node, &writer->array);
    ashf_zarr_node_close(&node);
    ASHF_TRY(status);
    array->cells.shape = output->shape;
    memcpy(array->cells.chunk, writer->array->chains[0].extent, sizeof array->cells.chunk);
    array->cells.concurrent = true;
    array->cells.read = read_chunk;
    array->cells.write = write_chunk;
    return ASHLAR_OK;
}
