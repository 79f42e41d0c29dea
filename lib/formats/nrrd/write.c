/* Writing .nrrd and .nhdr files, with raw cells. */
#include "lib/formats/nrrd/header.h"

#include <stdlib.h>
#include <string.h>

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static ashlar_status check(const ashf_output *output)
{
    ashlar_type_info type = ashf_type_info(output->type);
    if (!ashf_nrrd_type_name(output->type))
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "NRRD cannot hold %s; use .npy, .zarr or .h5",
                         type.field_count ? "structs" : type.name);
    return ASHLAR_OK;
}

static ashlar_status check_detached(const ashf_output *output)
{
    if (strpbrk(base_name(output->path.file), "\r\n"))
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT,
                         "a header cannot name a data file with a line break; use .nrrd");
    return check(output);
}

static void print_fields(FILE *text, const ashf_output *output)
{
    int rank = output->shape.rank;
    fprintf(text, "NRRD0005\ntype: %s\ndimension: %d\nsizes:", ashf_nrrd_type_name(output->type),
            rank);
    for (int axis = 0; axis < rank; axis++)
        fprintf(text, " %lld", (long long)output->shape.extent[axis]);
    fprintf(text, "\nendian: %s\nencoding: raw\n",
            __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "big" : "little");
    const ashf_nrrd_kept *kept = output->header;
    bool all = kept && kept->rank == rank;
    if (!all)
        ashf_nrrd_print_geometry(text, &output->geometry, rank);
    for (const char *line = kept ? kept->text : ""; *line;) {
        size_t length = strcspn(line, "\n");
        size_t key_length = strcspn(line, ":\n");
        if (all || (key_length < length && line[key_length + 1] == '='))
            fprintf(text, "%.*s\n", (int)length, line);
        line += length + 1;
    }
}

static ashlar_status create(const ashf_output *output, ashf_array *array)
{
    char *header = NULL;
    size_t bytes = 0;
    FILE *text = open_memstream(&header, &bytes);
    if (!text)
        return ASHF_NO_MEMORY();
    print_fields(text, output);
    fputc('\n', text);
    bool failed = ferror(text);
    failed |= fclose(text) != 0;
    ashlar_status status =
        failed || !header ? ASHF_NO_MEMORY() : ashf_create_plain(output, header, bytes, array);
    free(header);
    return status;
}

static ashlar_status create_detached(const ashf_output *output, ashf_array *array)
{
    return ashf_create_plain(output, NULL, 0, array);
}

/* With "./" before it, no name can pass for a list or lose its leading blanks. */
static ashlar_status print_header(const ashf_output *output, FILE *text)
{
    print_fields(text, output);
    fprintf(text, "data file: ./%s.raw\n", base_name(output->path.file));
    return ASHLAR_OK;
}

const ashf_format ashf_nrrd = {.open = ashf_nrrd_open, .check = check, .create = create};
const ashf_format ashf_nrrd_detached = {.open = ashf_nrrd_open,
                                        .check = check_detached,
                                        .create = create_detached,
                                        .print_header = print_header};
