/* Writes the metadata of a new Zarr array. */
#include "lib/formats/zarr/shared.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define CHUNK_BYTES (2 << 20)

zarr_header ashf_zarr_header(const char *folder)
{
    struct stat file;
    return stat(folder, &file) == 0 ? (zarr_header){file.st_dev, file.st_ino} : (zarr_header){0};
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
    zarr_node former; /* the input that it replaces; else zeros */
    bool keeps_fill;
} plan;

static bool has_names(const ashf_output *output)
{
    for (int axis = 0; axis < output->shape.rank; axis++)
        if (!output->geometry.axes[axis].name[0])
            return false;
    return true;
}

static void print_names(FILE *out, const ashf_output *output, const char *key)
{
    fprintf(out, "\"%s\": [", key);
    for (int axis = 0; axis < output->shape.rank; axis++) {
        fputs(axis ? ", " : "", out);
        ashf_json_print_text(out, output->geometry.axes[axis].name);
    }
    fputc(']', out);
}

static void print_attributes(FILE *out, const ashf_output *output, const plan *said)
{
    json_object *kept = said->former.attributes;
    const char *comma = "";
    fputc('{', out);
    if (said->version == 2 && !said->former.version && has_names(output)) {
        print_names(out, output, ZARR_XARRAY_NAMES);
        comma = ", ";
    }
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

/* In version 2, xarray takes the cells that equal a fill value to be missing. */
static void print_fill(FILE *out, const ashf_output *output, const plan *said)
{
    if (said->keeps_fill)
        fputs(ashf_json_show(ashf_json_get(said->former.document, "fill_value")), out);
    else if (said->version == 2)
        fputs("null", out);
    else
        ashf_zarr_print_zero(out, output->type, said->packed_bytes);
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
    print_fill(out, output, said);
    if (version == 2) {
        fputs(",\n  \"chunks\": ", out);
        ashf_json_print_extents(out, rank, chunk);
        fprintf(out,
                ",\n  \"order\": \"C\",\n  \"dimension_separator\": \"/\",\n  \"filters\": null,\n"
                "  \"compressor\": {\"id\": \"zstd\", \"level\": %d}\n}\n",
                ZARR_ZSTD_LEVEL);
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
            "  ]",
            ASHF_BIG_ENDIAN ? "big" : "little", ZARR_ZSTD_LEVEL);
    json_object *names = ashf_json_get(said->former.document, "dimension_names");
    if (ashf_json_length(names) == (size_t)rank) {
        fprintf(out, ",\n  \"dimension_names\": %s", ashf_json_show(names));
    } else if (has_names(output)) {
        fputs(",\n  ", out);
        print_names(out, output, "dimension_names");
    }
    fputs(",\n  \"attributes\": ", out);
    print_attributes(out, output, said);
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
        print_attributes(out, output, said);
    else
        print_document(out, output, said);
    ASHF_TRY(ashf_close_text(out, &text));
    ashlar_status status = ashf_zarr_write_file(path, strlen(output->draft), text, length);
    free(text);
    return status;
}

/* A struct's fill value is bytes, whose order and padding the new array need not share. */
static ashlar_status follow_former(const ashf_output *output, const char *folder, plan *said)
{
    zarr_array *former = NULL;
    ASHF_TRY(ashf_zarr_node_open(folder, &said->former));
    said->version = said->former.version;
    ashlar_status status = ashf_zarr_array_open(folder, &said->former, &former);
    said->keeps_fill = status == ASHLAR_OK && former->element.type == output->type &&
                       ashf_type_info(output->type).kind != ASHLAR_KIND_STRUCT;
    ashf_zarr_array_release(former);
    return status;
}

ashlar_status ashf_zarr_describe(const ashf_output *output, size_t packed_bytes)
{
    char folder[PATH_MAX];
    plan said = {.packed_bytes = packed_bytes};
    ASHF_TRY(ashf_zarr_check_place(&output->path, &said.version));
    ASHF_TRY(ashf_zarr_join(folder, output->path.file, output->path.inner));
    const zarr_header *input = output->header;
    zarr_header target = ashf_zarr_header(folder);
    ashlar_status status = ASHLAR_OK;
    if (input && target.device == input->device && target.inode == input->inode)
        status = follow_former(output, folder, &said);
    if (status == ASHLAR_OK)
        status = write_document(output, said.version == 2 ? ".zarray" : "zarr.json", &said);
    if (status == ASHLAR_OK && said.version == 2)
        status = write_document(output, ".zattrs", &said);
    ashf_zarr_node_close(&said.former);
    return status;
}
