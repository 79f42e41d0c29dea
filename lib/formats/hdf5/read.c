/* Reads a dataset. The usual filters are undone here, outside the lock, so that threads share the
 * work and a short chunk is noticed. libhdf5 does the rest. */
#include "lib/formats/hdf5/shared.h"

#include <errno.h>
#include <liblzf/lzf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* h5py's own filter. */
#define FILTER_LZF 32000

typedef struct reader {
    hid_t file;
    hid_t dataset;
    hid_t stored;
    hid_t memory;
    int rank;          /* in the file, without the axes of an array type */
    size_t item_bytes; /* of `memory` */
    int64_t chunk[ASHLAR_MAX_RANK];
    size_t chunk_bytes; /* as stored, if the filters are undone here; else 0 */
    bool converts;
    int filter_count;
    H5Z_filter_t filters[H5Z_MAX_NFILTERS];
    size_t shuffle_bytes;
} reader;

static void release_reader(void *user)
{
    reader *state = user;
    ashf_hdf5_enter();
    ashf_hdf5_close(state->memory);
    ashf_hdf5_close(state->stored);
    ashf_hdf5_close(state->dataset);
    ashf_hdf5_close(state->file);
    ashf_hdf5_leave();
    free(state);
}

static void to_sizes(int rank, const int64_t *numbers, hsize_t *sizes)
{
    for (int axis = 0; axis < rank; axis++)
        sizes[axis] = (hsize_t)numbers[axis];
}

static ashlar_status read_by_library(const reader *state, const ashlar_box *box, void *cells)
{
    hsize_t origin[ASHLAR_MAX_RANK];
    hsize_t extent[ASHLAR_MAX_RANK];
    to_sizes(state->rank, box->origin, origin);
    to_sizes(state->rank, box->extent, extent);
    /* libhdf5 leaves alone the cells of a dataset that has no fill value. */
    memset(cells, 0, ashf_product(state->rank, box->extent) * state->item_bytes);
    ashf_hdf5_enter();
    hid_t from = H5Dget_space(state->dataset);
    hid_t to = H5Screate_simple(state->rank, extent, NULL);
    bool read = (!state->rank ||
                 H5Sselect_hyperslab(from, H5S_SELECT_SET, origin, NULL, extent, NULL) >= 0) &&
                H5Dread(state->dataset, state->memory, to, from, H5P_DEFAULT, cells) >= 0;
    ashlar_status status = read ? ASHLAR_OK : ashf_hdf5_fail("read it");
    ashf_hdf5_close(to);
    ashf_hdf5_close(from);
    ashf_hdf5_leave();
    return status;
}

/* A chunk on its way from the file. `data` stays NULL if it is absent. */
typedef struct stored_chunk {
    uint8_t *data;
    size_t bytes;
    uint32_t skipped; /* a bit for each filter that was left out */
} stored_chunk;

static ashlar_status fetch(const reader *state, const ashlar_box *box, size_t room_bytes,
                           stored_chunk *chunk)
{
    hsize_t origin[ASHLAR_MAX_RANK];
    hsize_t bytes = 0;
    to_sizes(state->rank, box->origin, origin);
    if (H5Dget_chunk_storage_size(state->dataset, origin, &bytes) < 0 || bytes == 0)
        return ASHLAR_OK;
    if (bytes > room_bytes)
        return ASHF_BAD_FILE("it is corrupt: it has %llu bytes, and can have at most %zu",
                             (unsigned long long)bytes, room_bytes);
    chunk->bytes = (size_t)bytes;
    if (!(chunk->data = malloc(room_bytes)))
        return ASHF_NO_MEMORY();
    if (H5Dread_chunk(state->dataset, H5P_DEFAULT, origin, &chunk->skipped, chunk->data) < 0)
        return ashf_hdf5_fail("read it");
    return ASHLAR_OK;
}

static ashlar_status undo_filter(const reader *state, H5Z_filter_t filter, ashf_unpacking *job)
{
    if (filter == H5Z_FILTER_DEFLATE)
        return ashf_inflate(job);
    if (filter == H5Z_FILTER_SHUFFLE)
        return ashf_unshuffle(job, state->shuffle_bytes);
    if (filter == H5Z_FILTER_FLETCHER32)
        return ashf_drop_checksum(job, "fletcher32", ashf_fletcher32, false);
    job->to_bytes = job->from_bytes ? lzf_decompress(job->from, (unsigned)job->from_bytes, job->to,
                                                     (unsigned)job->to_bytes)
                                    : 0;
    return job->to_bytes ? ASHLAR_OK : ashf_refuse_corrupt("lzf", NULL);
}

/* Both buffers have `room_bytes`, and may have changed places afterwards. */
static ashlar_status decode(const reader *state, stored_chunk *chunk, uint8_t **spare,
                            size_t room_bytes)
{
    for (int i = state->filter_count; i--;) {
        if (chunk->skipped >> i & 1)
            continue;
        ashf_unpacking job = {chunk->data, chunk->bytes, *spare, room_bytes};
        ASHF_TRY(undo_filter(state, state->filters[i], &job));
        *spare = chunk->data;
        chunk->data = job.to;
        chunk->bytes = job.to_bytes;
    }
    if (chunk->bytes != state->chunk_bytes)
        return ASHF_BAD_FILE("it is short or corrupt: it holds %zu bytes of cells, not %zu",
                             chunk->bytes, state->chunk_bytes);
    if (!state->converts)
        return ASHLAR_OK;
    memset(*spare, 0, room_bytes);
    ashf_hdf5_enter();
    ashlar_status status =
        H5Tconvert(state->stored, state->memory, ashf_product(state->rank, state->chunk),
                   chunk->data, *spare, H5P_DEFAULT) < 0
            ? ashf_hdf5_fail("convert its cells")
            : ASHLAR_OK;
    ashf_hdf5_leave();
    return status;
}

static ashlar_status read_filtered(const reader *state, const ashlar_box *box, void *cells)
{
    ashlar_box whole = *box;
    memcpy(whole.extent, state->chunk, sizeof whole.extent);
    size_t room_bytes = ashf_packed_bound(
        ASHF_MAX(state->chunk_bytes, ashf_product(state->rank, whole.extent) * state->item_bytes));
    stored_chunk chunk = {0};
    ashf_hdf5_enter();
    ashlar_status status = fetch(state, box, room_bytes, &chunk);
    ashf_hdf5_leave();
    if (status == ASHLAR_OK && !chunk.data)
        return read_by_library(state, box, cells);
    uint8_t *spare = NULL;
    if (status == ASHLAR_OK)
        status = (spare = malloc(room_bytes)) ? decode(state, &chunk, &spare, room_bytes)
                                              : ASHF_NO_MEMORY();
    if (status == ASHLAR_OK) {
        ashf_cells from = ashf_cells_over(chunk.data, state->rank, state->item_bytes, &whole, NULL);
        ashf_cells to = ashf_cells_over(cells, state->rank, state->item_bytes, box, NULL);
        ashf_cells_copy(&to, &from);
    }
    free(spare);
    free(chunk.data);
    return status;
}

static ashlar_status read_box(void *user, const ashlar_box *box, void *cells)
{
    const reader *state = user;
    ashlar_status status =
        state->chunk_bytes ? read_filtered(state, box, cells) : read_by_library(state, box, cells);
    if (status == ASHLAR_OK)
        return status;
    ashlar_shape origin = {state->rank};
    memcpy(origin.extent, box->origin, sizeof origin.extent);
    return ashf_say_where(status, "the chunk at %s", ashf_print_shape(&origin).text);
}

static ashlar_status read_shape(reader *state, ashf_array *array)
{
    ashlar_field field = {"of its type"};
    state->stored = H5Dget_type(state->dataset);
    ashlar_status status = ashf_hdf5_read_type(state->stored, &field, &state->memory);
    array->cells.type = field.type;
    ASHF_TRY(status);
    state->item_bytes = H5Tget_size(state->memory);
    state->converts = H5Tequal(state->stored, state->memory) <= 0;
    hsize_t extent[H5S_MAX_RANK];
    hid_t space = H5Dget_space(state->dataset);
    bool is_null = H5Sget_simple_extent_type(space) == H5S_NULL;
    state->rank = H5Sget_simple_extent_dims(space, extent, NULL);
    ashf_hdf5_close(space);
    if (is_null || state->rank < 0)
        return ASHF_BAD_FILE("it has no shape");
    ashlar_shape *shape = &array->cells.shape;
    *shape = (ashlar_shape){ASHF_MAX(state->rank + ashf_field_rank(&field), 1), {1}};
    for (int axis = 0; axis < ASHF_MIN(shape->rank, ASHLAR_MAX_RANK); axis++)
        shape->extent[axis] = axis < state->rank
                                  ? (int64_t)ASHF_MIN(extent[axis], INT64_MAX)
                                  : (int64_t)ASHF_MAX(field.extent[axis - state->rank], 1);
    uint64_t bytes;
    return ashf_count_bytes(shape, ashf_type_info(field.type).size_bytes, &bytes);
}

static ashlar_status read_filters(reader *state, hid_t creation)
{
    unsigned options = 0;
    state->filter_count = H5Pget_nfilters(creation);
    if (state->filter_count > H5Z_MAX_NFILTERS || H5Pget_chunk_opts(creation, &options) < 0)
        return ashf_hdf5_fail("read its filters");
    bool ours = state->filter_count > 0 && options == 0;
    char missing[160] = "";
    for (int i = 0; i < state->filter_count; i++) {
        char name[100] = "";
        unsigned first = 0;
        H5Z_filter_t filter = state->filters[i] = H5Pget_filter2(
            creation, (unsigned)i, NULL, &(size_t){1}, &first, sizeof name - 1, name, NULL);
        if (filter == H5Z_FILTER_SHUFFLE)
            state->shuffle_bytes = first;
        ours &= filter == H5Z_FILTER_SHUFFLE || filter == H5Z_FILTER_DEFLATE ||
                filter == H5Z_FILTER_FLETCHER32 || filter == FILTER_LZF;
        if (H5Zfilter_avail(filter) <= 0 && (!missing[0] || filter != FILTER_LZF))
            snprintf(missing, sizeof missing, "%d '%s'", (int)filter, name);
    }
    if (!ours && missing[0])
        return ASHF_BAD_FILE("it uses the filter %s, which is unknown to this libhdf5; put the "
                             "folder of its plugin in HDF5_PLUGIN_PATH",
                             missing);
    size_t bytes;
    ASHF_TRY(ashf_count_chunk_bytes(state->rank, state->chunk, state->item_bytes, &bytes));
    ASHF_TRY(ashf_count_chunk_bytes(state->rank, state->chunk, H5Tget_size(state->stored), &bytes));
    state->chunk_bytes = ours ? bytes : 0;
    return ASHLAR_OK;
}

/* libhdf5 gives the fill value for a source that is missing. A name with % is a pattern. */
static ashlar_status check_present(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    char beside[2 * PATH_MAX];
    snprintf(beside, sizeof beside, "%.*s%s", slash && *name != '/' ? (int)(slash - path) + 1 : 0,
             path, name);
    if (strchr(name, '%') || access(beside, R_OK) == 0 || access(name, R_OK) == 0)
        return ASHLAR_OK;
    return ashf_fail_system(errno, "open its source %s", name);
}

/* The cells may lie in other files: plain ones, or the sources of a virtual dataset. */
static ashlar_status check_sources(hid_t creation, const char *path)
{
    char name[PATH_MAX] = "";
    for (int i = 0; i < H5Pget_external_count(creation); i++) {
        if (H5Pget_external(creation, (unsigned)i, sizeof name - 1, name, NULL, NULL) < 0)
            return ashf_hdf5_fail("find its cells");
        ASHF_TRY(ashf_hdf5_check_neighbour(path, name));
    }
    size_t count = 0;
    if (H5Pget_layout(creation) == H5D_VIRTUAL && H5Pget_virtual_count(creation, &count) < 0)
        return ashf_hdf5_fail("find its cells");
    for (size_t i = 0; i < count; i++) {
        if (H5Pget_virtual_filename(creation, i, name, sizeof name - 1) < 0)
            return ashf_hdf5_fail("find its cells");
        ASHF_TRY(ashf_hdf5_check_neighbour(path, name));
        ASHF_TRY(check_present(path, name));
    }
    return ASHLAR_OK;
}

static ashlar_status read_storage(reader *state, hid_t creation, ashlar_store_params *cells)
{
    if (H5Pget_layout(creation) == H5D_CHUNKED) {
        hsize_t extent[H5S_MAX_RANK];
        if (H5Pget_chunk(creation, H5S_MAX_RANK, extent) != state->rank || state->rank == 0)
            return ASHF_BAD_FILE("its chunks and its shape differ in rank");
        for (int axis = 0; axis < state->rank; axis++)
            cells->chunk[axis] = state->chunk[axis] = (int64_t)ASHF_MIN(extent[axis], INT64_MAX);
        return read_filters(state, creation);
    }
    /* With no chunks any box may be asked for, which must not cut an item of an array type. */
    if (state->rank < cells->shape.rank) {
        ashf_choose_runs(&cells->shape, 4 * ASHF_MAX_ELEMENT_BYTES, cells->chunk);
        for (int axis = state->rank; axis < cells->shape.rank; axis++)
            cells->chunk[axis] = cells->shape.extent[axis];
    }
    return ASHLAR_OK;
}

/* Leaves `dataset` negative, with a success, if the path names none. */
static ashlar_status open_dataset(reader *state, const ashf_path *path, char *name, char *problem)
{
    ASHF_TRY(ashf_hdf5_open_file(path->file, &state->file));
    size_t count = 1;
    snprintf(name, PATH_MAX, "%s", path->inner);
    if (!*name)
        ASHF_TRY(ashf_hdf5_find_only(state->file, path->file, &count, name));
    if (count != 1)
        return ASHLAR_OK;
    hid_t object;
    ashlar_status status = ashf_hdf5_open_object(state->file, path->file, name, &object);
    if (status == ASHLAR_OK && H5Iget_type(object) == H5I_DATASET) {
        state->dataset = object;
        return ASHLAR_OK;
    }
    snprintf(problem, PATH_MAX, "%s", status ? ashlar_error_message() : "it is a group");
    ashf_hdf5_close(object);
    return ASHLAR_OK;
}

static ashlar_status describe(reader *state, const char *path, ashf_array *array)
{
    hid_t creation = H5Dget_create_plist(state->dataset);
    ashlar_status status =
        creation < 0 ? ashf_hdf5_fail("read how it is stored") : check_sources(creation, path);
    if (status == ASHLAR_OK)
        status = read_shape(state, array);
    if (status == ASHLAR_OK)
        status = read_storage(state, creation, &array->cells);
    if (status == ASHLAR_OK)
        ashf_hdf5_read_geometry(state->dataset, array->cells.shape.rank, &array->geometry);
    ashf_hdf5_close(creation);
    return status;
}

ashlar_status ashf_hdf5_open(const ashf_path *path, ashf_array *array)
{
    hdf5_header *header = array->header = calloc(1, sizeof *header);
    reader *state = header ? malloc(sizeof *state) : NULL;
    if (!state)
        return ASHF_NO_MEMORY();
    array->header_bytes = sizeof *header;
    struct stat file;
    if (stat(path->file, &file) == 0)
        *header = (hdf5_header){file.st_dev, file.st_ino};
    *state = (reader){H5I_INVALID_HID, H5I_INVALID_HID, H5I_INVALID_HID, H5I_INVALID_HID};
    array->cells = (ashlar_store_params){
        .concurrent = true, .read = read_box, .release = release_reader, .user = state};
    char problem[PATH_MAX] = "";
    ashf_hdf5_enter();
    ashlar_status status = open_dataset(state, path, header->name, problem);
    if (state->dataset >= 0)
        status = describe(state, path->file, array);
    ashf_hdf5_leave();
    if (status != ASHLAR_OK || state->dataset >= 0)
        return status;
    status = ashf_refuse_several(&ashf_hdf5, path->file);
    return problem[0] ? ashf_say_where(status, "%s; as for the file", problem) : status;
}
