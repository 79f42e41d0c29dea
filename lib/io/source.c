/* A file opened for its cells: what it holds, checked against its size and the caller's wishes. */
#include "lib/io/source.h"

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

static ashlar_status match_header(ash_file_source *source, const ashlar_array_params *wanted)
{
    const ash_npy_header *header = &source->header;
    source->type = wanted->type ? wanted->type : header->type;
    ASH_TRY(match_type(header->type, source->type));
    bool vector = ash_type_is_vector(source->type);
    int rank = header->rank - vector;
    if (rank > ASHLAR_MAX_RANK)
        return ASH_FAIL(ASHLAR_ERROR_FILE, "it has %d axes, and an array can have %d", rank,
                        ASHLAR_MAX_RANK);
    if (vector && (rank < 0 || header->extent[rank] != source->type->components))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "its last axis has %" PRId64 " cells, and a %s has %d components",
                        rank < 0 ? 1 : header->extent[rank], source->type->name,
                        source->type->components);
    source->shape = (ashlar_shape){ASH_MAX(rank, 1), {1}};
    memcpy(source->shape.extent, header->extent, (size_t)rank * sizeof(int64_t));
    if (ash_shape_check(&source->shape, source->type->size_bytes) != ASHLAR_OK)
        return ASHLAR_ERROR_FILE;
    if (vector && header->fortran)
        source->planes = source->type->components;
    if (!wanted->shape.rank)
        return ASHLAR_OK;
    ASH_TRY(ash_shape_check(&wanted->shape, source->type->size_bytes));
    if (!ash_shape_equal(&wanted->shape, &source->shape))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "its shape is %s, not %s",
                        ash_format(source->shape.rank, source->shape.extent, "x").text,
                        ash_format(wanted->shape.rank, wanted->shape.extent, "x").text);
    return ASHLAR_OK;
}

static ashlar_status read_header(ash_file_source *source, uint64_t file_bytes)
{
    size_t bytes = (size_t)ASH_MIN(file_bytes, ASH_NPY_MAX_HEADER_BYTES);
    char *start = malloc(bytes + 1);
    if (!start)
        return ASH_FAIL_MEMORY();
    ashlar_status status = ash_read_at(source->descriptor, 0, start, bytes);
    if (status == ASHLAR_OK)
        status = ash_npy_parse(start, bytes, &source->header);
    free(start);
    return status;
}

static ashlar_status take_raw(ash_file_source *source, const ashlar_array_params *wanted)
{
    if (!wanted->type || !wanted->shape.rank)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a raw file needs both a type and a shape");
    source->type = wanted->type;
    source->shape = wanted->shape;
    return ash_shape_check(&source->shape, source->type->size_bytes);
}

/* NumPy can save several arrays in a row, so a .npy file may be longer; a raw one may not. */
static ashlar_status check_size(const ash_file_source *source, uint64_t file_bytes, bool raw)
{
    const ashlar_shape *shape = &source->shape;
    uint64_t needed =
        ash_cell_count(shape->rank, shape->extent) * ash_file_cell_bytes(source->type);
    uint64_t held = file_bytes - source->header.bytes;
    if (held < needed || (raw && held > needed))
        return ASH_FAIL(
            ASHLAR_ERROR_FILE, "%s%s cells of %s take %" PRIu64 " bytes, but it holds %" PRIu64,
            raw ? "" : "it is truncated: its header promises that ",
            ash_format(shape->rank, shape->extent, "x").text, source->type->name, needed, held);
    return ASHLAR_OK;
}

ashlar_status ash_file_source_open(ash_file_source *source, const char *path,
                                   const ashlar_array_params *wanted, bool raw, bool writable)
{
    /* Without O_NONBLOCK, opening a pipe waits for a writer. */
    int flags = (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK;
    *source = (ash_file_source){.descriptor = open(path, flags), .planes = 1};
    struct stat facts;
    if (source->descriptor < 0 || fstat(source->descriptor, &facts) != 0)
        return ash_fail_system(errno, writable ? "open it for writing" : "open it");
    if (!S_ISREG(facts.st_mode))
        return ASH_FAIL(ASHLAR_ERROR_FILE, "it is %s, not a file",
                        S_ISDIR(facts.st_mode) ? "a folder" : "a pipe or a device");
    if (!raw)
        ASH_TRY(read_header(source, (uint64_t)facts.st_size));
    ASH_TRY(raw ? take_raw(source, wanted) : match_header(source, wanted));
    source->item_bytes = ash_file_cell_bytes(source->type) / (size_t)source->planes;
    return check_size(source, (uint64_t)facts.st_size, raw);
}

void ash_file_source_close(ash_file_source *source)
{
    if (source->descriptor >= 0)
        close(source->descriptor);
    ash_npy_free(&source->header);
}

const char *ash_file_source_obstacle(const ash_file_source *source)
{
    if (source->header.swaps)
        return "its byte order is not the host's";
    if (source->header.bytes % ASH_MAX(source->type->component_bytes, 1))
        return "its header's length leaves its numbers misaligned";
    if (source->planes > 1)
        return "it is column-major, which keeps the components of a vector apart";
    if (source->item_bytes != source->type->size_bytes)
        return "a 3-vector has three components in a file and four in memory";
    return NULL;
}
