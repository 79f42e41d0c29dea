/* A file opened for its cells: what it holds, checked against its size and the caller's wishes. */
#include "lib/io/input.h"

#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/base/text.h"
#include "lib/io/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ashlar_status compare_dtypes(const ashlar_text *held, const ashlar_text *wanted)
{
    ASH_TRY(ash_text_status(held));
    ASH_TRY(ash_text_status(wanted));
    if (strcmp(held->data, wanted->data) != 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "its dtype is %.4000s, not %.4000s, and nothing is converted", held->data,
                        wanted->data);
    return ASHLAR_OK;
}

/* Types match if NumPy would describe them alike. */
static ashlar_status match_type(const ashlar_type *held, const ashlar_type *wanted)
{
    ashlar_text held_text = {0};
    ashlar_text wanted_text = {0};
    ash_dtype_write(&held_text, held, false);
    ash_dtype_write(&wanted_text, wanted, false);
    ashlar_status status = compare_dtypes(&held_text, &wanted_text);
    if (status == ASHLAR_ERROR_ARGUMENT && !held->fields && !wanted->fields)
        ashlar_fail(status, "it holds %s, not %s, and nothing is converted", held->name,
                    wanted->name);
    free(held_text.data);
    free(wanted_text.data);
    return status;
}

static ashlar_status match_header(ash_input_file *input, const ashlar_array_params *wanted)
{
    const ash_npy_header *header = &input->header;
    input->type = wanted->type ? wanted->type : header->type;
    ASH_TRY(match_type(header->type, input->type));
    bool vector = ash_type_is_vector(input->type);
    int rank = header->rank - vector;
    if (rank > ASHLAR_MAX_RANK)
        return ASH_FAIL(ASHLAR_ERROR_FILE, "it has %d axes, and an array can have %d", rank,
                        ASHLAR_MAX_RANK);
    if (vector && (rank < 0 || header->extent[rank] != input->type->components))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "its last axis has %" PRId64 " cells, and a %s has %d components",
                        rank < 0 ? 1 : header->extent[rank], input->type->name,
                        input->type->components);
    input->shape = (ashlar_shape){ASH_MAX(rank, 1), {1}};
    memcpy(input->shape.extent, header->extent, (size_t)rank * sizeof(int64_t));
    if (ash_shape_check(&input->shape, input->type->size_bytes) != ASHLAR_OK)
        return ASHLAR_ERROR_FILE;
    if (vector && header->fortran)
        input->planes = input->type->components;
    if (!wanted->shape.rank)
        return ASHLAR_OK;
    ASH_TRY(ash_shape_check(&wanted->shape, input->type->size_bytes));
    if (!ash_shape_equal(&wanted->shape, &input->shape))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "its shape is %s, not %s",
                        ash_format(input->shape.rank, input->shape.extent, "x").text,
                        ash_format(wanted->shape.rank, wanted->shape.extent, "x").text);
    return ASHLAR_OK;
}

static ashlar_status read_header(ash_input_file *input, uint64_t file_bytes)
{
    size_t bytes = (size_t)ASH_MIN(file_bytes, ASH_NPY_MAX_HEADER_BYTES);
    char *start = malloc(bytes + 1);
    if (!start)
        return ASH_FAIL_MEMORY();
    ashlar_status status = ash_read_at(input->descriptor, 0, start, bytes);
    if (status == ASHLAR_OK)
        status = ash_npy_parse(start, bytes, &input->header);
    free(start);
    return status;
}

static ashlar_status take_raw(ash_input_file *input, const ashlar_array_params *wanted)
{
    if (!wanted->type || !wanted->shape.rank)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a raw file needs both a type and a shape");
    input->type = wanted->type;
    input->shape = wanted->shape;
    return ash_shape_check(&input->shape, input->type->size_bytes);
}

/* NumPy can save several arrays in a row, so a .npy file may be longer; a raw one may not. */
static ashlar_status check_size(const ash_input_file *input, uint64_t file_bytes, bool raw)
{
    const ashlar_shape *shape = &input->shape;
    uint64_t needed = ash_cell_count(shape->rank, shape->extent) * ash_file_cell_bytes(input->type);
    uint64_t held = file_bytes - input->header.bytes;
    if (held < needed || (raw && held > needed))
        return ASH_FAIL(ASHLAR_ERROR_FILE,
                        "%s%s cells of %s take %" PRIu64 " bytes, but it holds %" PRIu64 "%s",
                        raw ? "" : "it is truncated: its header promises that ",
                        ash_format(shape->rank, shape->extent, "x").text, input->type->name, needed,
                        held, raw && input->header.bytes ? " after its offset" : "");
    return ASHLAR_OK;
}

ashlar_status ash_input_file_open(ash_input_file *input, const char *path,
                                  const ashlar_array_params *wanted,
                                  const ashlar_file_params *params, bool writable)
{
    bool raw = params->raw;
    /* Without O_NONBLOCK, opening a pipe waits for a writer. */
    int flags = (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK;
    *input = (ash_input_file){.descriptor = open(path, flags), .raw = raw, .planes = 1};
    struct stat facts;
    if (input->descriptor < 0 || fstat(input->descriptor, &facts) != 0)
        return ash_fail_system(errno, writable ? "open it for writing" : "open it");
    if (!S_ISREG(facts.st_mode))
        return ASH_FAIL(ASHLAR_ERROR_FILE, "it is %s, not a file",
                        S_ISDIR(facts.st_mode) ? "a folder" : "a pipe or a device");
    if (params->offset_bytes && !raw)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "only a raw file takes an offset");
    if (params->offset_bytes > (uint64_t)facts.st_size)
        return ASH_FAIL(ASHLAR_ERROR_FILE, "an offset of %" PRIu64 " passes its %" PRIu64 " bytes",
                        params->offset_bytes, (uint64_t)facts.st_size);
    input->header.bytes = (size_t)params->offset_bytes;
    if (!raw)
        ASH_TRY(read_header(input, (uint64_t)facts.st_size));
    ASH_TRY(raw ? take_raw(input, wanted) : match_header(input, wanted));
    input->item_bytes = ash_file_cell_bytes(input->type) / (size_t)input->planes;
    return check_size(input, (uint64_t)facts.st_size, raw);
}

void ash_input_file_close(ash_input_file *input)
{
    if (input->descriptor >= 0)
        close(input->descriptor);
    ash_npy_free(&input->header);
}

const char *ash_input_file_obstacle(const ash_input_file *input)
{
    if (input->header.swaps)
        return "its byte order is not the host's";
    if (input->header.bytes % ASH_MAX(input->type->component_bytes, 1))
        return "its header's length leaves its numbers misaligned";
    if (input->planes > 1)
        return "it is column-major, which keeps the components of a vector apart";
    if (input->item_bytes != input->type->size_bytes)
        return "a 3-vector has three components in a file and four in memory";
    return NULL;
}

ash_plain_file ash_input_file_plane(const ash_input_file *input, int plane)
{
    uint64_t bytes = ash_cell_count(input->shape.rank, input->shape.extent) * input->item_bytes;
    return (ash_plain_file){input->descriptor, input->header.bytes + (uint64_t)plane * bytes,
                            input->item_bytes, input->shape, input->header.fortran};
}
