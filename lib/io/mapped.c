/* Arrays whose storage is a file. */
#include "lib/io/mapped.h"

#include "lib/array/array.h"
#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/io/cells.h"
#include "lib/io/draft.h"
#include "lib/io/system.h"

#include <ashlar/move.h>

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

typedef struct mapping {
    char *start; /* NULL for an array with no cells */
    size_t bytes;
    size_t header_bytes;
    bool raw;
    struct stat file;
    bool is_draft; /* until it is saved */
    ash_draft draft;
} mapping;

static void close_mapping(void *user)
{
    mapping *map = user;
    if (map->start)
        munmap(map->start, map->bytes);
    if (map->is_draft)
        ash_draft_close(&map->draft);
    free(map);
}

static ashlar_status check_params(const ashlar_array_params *params, const char *layout)
{
    if (params->host || params->cl_buffer || params->store)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a mapped file leaves no use for `host` or `cl_buffer`, or a `store`");
    if (params->layout && strcmp(params->layout, layout) != 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "mapped, it has the layout %s, not %.80s", layout,
                        params->layout);
    return ASHLAR_OK;
}

/* On success, the array owns the mapping. */
static ashlar_status wrap(ashlar_context *context, mapping *map, int descriptor,
                          ashlar_array_params params, ashlar_array **array)
{
    uint64_t bytes =
        ash_cell_count(params.shape.rank, params.shape.extent) * params.type->size_bytes;
    if (bytes > SIZE_MAX - map->header_bytes)
        return ASH_FAIL(ASHLAR_ERROR_MEMORY, "its %" PRIu64 " bytes pass the address space", bytes);
    if (fstat(descriptor, &map->file) != 0)
        return ash_fail_system(errno, "map it");
    if (bytes) {
        map->bytes = map->header_bytes + (size_t)bytes;
        void *start = mmap(NULL, map->bytes, PROT_READ | (params.read_only ? 0 : PROT_WRITE),
                           MAP_SHARED, descriptor, 0);
        if (start == MAP_FAILED)
            return ash_fail_system(errno, "map it");
        map->start = start;
        params.host = map->start + map->header_bytes;
        params.host_bytes = (size_t)bytes;
    } else {
        params.read_only = false;
    }
    ASH_TRY(ashlar_array_create(context, &params, array));
    ashlar_status status = ashlar_array_on_release(*array, close_mapping, map);
    if (status != ASHLAR_OK) {
        ashlar_array_release(*array);
        *array = NULL;
    }
    return status;
}

ashlar_status ash_mapped_load(ashlar_context *context, const ash_input_file *input,
                              const ashlar_array_params *params, ashlar_array **array)
{
    const char *obstacle = ash_input_file_obstacle(input);
    if (obstacle)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "it cannot be mapped: %s", obstacle);
    ASH_TRY(check_params(params, ash_input_file_layout(input)));
    mapping *map = calloc(1, sizeof *map);
    if (!map)
        return ASH_FAIL_MEMORY();
    map->header_bytes = input->header.bytes;
    map->raw = input->raw;
    ashlar_array_params own = *params;
    own.layout = ash_input_file_layout(input);
    ashlar_status status = wrap(context, map, input->descriptor, own, array);
    if (status != ASHLAR_OK)
        close_mapping(map);
    return status;
}

static ashlar_status map_draft(ashlar_context *context, mapping *map, const char *path,
                               const ashlar_array_params *params, bool raw, ashlar_array **array)
{
    map->is_draft = true;
    map->raw = raw;
    ASH_TRY(ash_draft_open(&map->draft, path, false));
    if (map->draft.stream)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "a pipe or a device cannot be mapped");
    ASH_TRY(ash_draft_begin(&map->draft, params->type, &params->shape, raw, &map->header_bytes));
    return wrap(context, map, map->draft.descriptor, *params, array);
}

ashlar_status ash_mapped_create(ashlar_context *context, const char *path,
                                const ashlar_array_params *params, bool raw, ashlar_array **array)
{
    ASH_TRY(ash_type_check(params->type));
    ASH_TRY(ash_shape_check(&params->shape, params->type->size_bytes));
    ASH_TRY(check_params(params, "linear"));
    if (ash_file_cell_bytes(params->type) != params->type->size_bytes)
        return ASH_FAIL(
            ASHLAR_ERROR_UNSUPPORTED,
            "it cannot be mapped: a %s has three components in a file and four in memory",
            params->type->name);
    mapping *map = calloc(1, sizeof *map);
    if (!map)
        return ASH_FAIL_MEMORY();
    ashlar_status status = map_draft(context, map, path, params, raw, array);
    if (status != ASHLAR_OK)
        close_mapping(map);
    return status;
}

static mapping *mapping_of(ash_store *store)
{
    mapping *map = NULL;
    pthread_mutex_lock(&store->resource.lock);
    for (const ash_farewell *farewell = SLIST_FIRST(&store->farewells); farewell;
         farewell = SLIST_NEXT(farewell, link))
        if (farewell->callback == close_mapping)
            map = farewell->user;
    pthread_mutex_unlock(&store->resource.lock);
    return map;
}

static bool is_of(const mapping *map, const char *path)
{
    if (map->is_draft)
        return ash_draft_is_for(&map->draft, path);
    struct stat file;
    return stat(path, &file) == 0 && file.st_dev == map->file.st_dev &&
           file.st_ino == map->file.st_ino;
}

static ashlar_status flush(mapping *map, const ash_store *store)
{
    if (map->start && !store->resource.read_only) {
        ASH_TRY(ash_zero_padding(store->type, map->start + map->header_bytes,
                                 ash_cell_count(store->shape.rank, store->shape.extent)));
        if (msync(map->start, map->bytes, MS_SYNC) != 0)
            return ash_fail_system(errno, "write it");
    }
    if (map->is_draft) {
        ASH_TRY(ash_draft_commit(&map->draft));
        ash_draft_close(&map->draft);
        map->is_draft = false;
    }
    return ASHLAR_OK;
}

ashlar_status ash_mapped_save(ashlar_array *array, const char *path, bool raw, bool *saved)
{
    ash_store *store = array->part.store;
    mapping *map = mapping_of(store);
    ash_view whole = ash_view_whole(&store->shape);
    *saved =
        map && raw == map->raw && ash_view_equal(&array->part.view, &whole) && is_of(map, path);
    if (!*saved)
        return ASHLAR_OK;
    /* Only while an array is mapped is the memory that it wraps sure to be current. */
    ASH_TRY(ashlar_map(array, ASHLAR_READ, NULL));
    ash_error error = {0};
    ash_error_keep(&error, flush(map, store));
    ash_error_keep(&error, ashlar_unmap(array, NULL));
    return ash_error_take(&error);
}
