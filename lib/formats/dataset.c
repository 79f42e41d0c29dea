/* A dataset's life, from its format's table to its release, and what it tells. */
#include "lib/formats/dataset.h"

#include <stdlib.h>
#include <string.h>

#define MAX_STRUCT_BYTES 16384

ashlar_status ashf_name_failure(ashlar_status status, const char *path)
{
    return status == ASHLAR_OK ? status
                               : ashlar_fail(status, "%.1000s: %s", path, ashlar_error_message());
}

ashlar_status ashf_enter_c_locale(locale_t *former)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return ASHF_NO_MEMORY();
    *former = uselocale(plain);
    return ASHLAR_OK;
}

void ashf_leave_c_locale(locale_t former)
{
    freelocale(uselocale(former));
}

bool ashf_same_shape(const ashlar_shape *a, const ashlar_shape *b)
{
    return a->rank == b->rank && !memcmp(a->extent, b->extent, (size_t)a->rank * sizeof *a->extent);
}

static ashlar_status call_format(ashlar_dataset *self, const ashlar_box *box, void *to,
                                 const void *from)
{
    const ashlar_store_params *table = &self->array.cells;
    if (self->committed)
        return ASHF_FAIL(ASHLAR_ERROR_STATE, "it has been committed; open it to read it");
    return to ? table->read(table->user, box, to) : table->write(table->user, box, from);
}

static ashlar_status read_box(void *user, const ashlar_box *box, void *cells)
{
    return ashf_name_failure(call_format(user, box, cells, NULL), ((ashlar_dataset *)user)->path);
}

static ashlar_status write_box(void *user, const ashlar_box *box, const void *cells)
{
    return ashf_name_failure(call_format(user, box, NULL, cells), ((ashlar_dataset *)user)->path);
}

static void destroy(void *user)
{
    ashlar_dataset *self = user;
    if (self->array.cells.release)
        self->array.cells.release(self->array.cells.user);
    if (self->output)
        self->release_output(self->output);
    ashlar_type_release(self->array.cells.type);
    free(self->array.header);
    free(self);
}

ashlar_status ashf_dataset_attach(ashlar_dataset *self, const ashlar_type *type)
{
    ashlar_store_params table = self->array.cells;
    table.struct_size = sizeof table;
    table.type = type;
    table.read = read_box;
    table.write = self->output ? write_box : NULL;
    table.release = destroy;
    table.user = self;
    ashlar_status status = ashlar_store_create(&table, &self->cells);
    self->store = self->cells;
    /* A shape or a chunk past the limits is the file's fault. */
    return status == ASHLAR_ERROR_ARGUMENT ? ASHLAR_ERROR_FILE : status;
}

static ashlar_status check_size(size_t bytes)
{
    if (bytes < sizeof bytes || bytes > MAX_STRUCT_BYTES)
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT,
                         "a struct_size is %zu; set it to the size of the struct", bytes);
    return ASHLAR_OK;
}

ashlar_status ashf_read_params(const ashlar_dataset_params *given, ashlar_dataset_params *params)
{
    *params = (ashlar_dataset_params){sizeof *params};
    if (!given)
        return ASHLAR_OK;
    ASHF_TRY(check_size(given->struct_size));
    for (size_t i = sizeof *params; i < given->struct_size; i++)
        if (((const char *)given)[i])
            return ASHF_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                             "params sets a member that Ashlar %s does not have", ashlar_version());
    memcpy(params, given,
           given->struct_size < sizeof *params ? given->struct_size : sizeof *params);
    params->struct_size = sizeof *params;
    if (params->shape.rank < 0 || params->shape.rank > ASHLAR_MAX_RANK)
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "a shape cannot have %d axes", params->shape.rank);
    return ASHLAR_OK;
}

ashlar_status ashf_dataset_make(const char *path, const ashlar_dataset_params *params,
                                ashlar_status (*make)(ashlar_dataset *self,
                                                      const ashlar_dataset_params *params),
                                ashlar_dataset **dataset)
{
    if (dataset)
        *dataset = NULL;
    if (!path || !dataset)
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "a dataset's path or its handle's address is NULL");
    ashlar_dataset_params ours;
    ASHF_TRY(ashf_read_params(params, &ours));
    ashlar_dataset *self = calloc(1, sizeof *self + strlen(path) + 1);
    if (!self)
        return ASHF_NO_MEMORY();
    memcpy(self->path, path, strlen(path) + 1);
    locale_t former = (locale_t)0;
    ashlar_status status = ashf_enter_c_locale(&former);
    if (status == ASHLAR_OK) {
        status = make(self, &ours);
        ashf_leave_c_locale(former);
    }
    if (status == ASHLAR_OK)
        *dataset = self;
    else if (self->store)
        ashlar_store_release(self->store);
    else
        destroy(self);
    return ashf_name_failure(status, path);
}

void ashlar_dataset_release(ashlar_dataset *dataset)
{
    if (dataset)
        ashlar_store_release(dataset->store);
}

ashlar_status ashlar_dataset_describe(ashlar_dataset *dataset, ashlar_dataset_info *info)
{
    if (!dataset || !info)
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "the dataset or its info is NULL");
    size_t bytes = info->struct_size;
    ASHF_TRY(check_size(bytes));
    const ashf_array *array = &dataset->array;
    ashlar_store_params table = ashf_table_of(dataset->store);
    ashlar_dataset_info ours = {
        .struct_size = bytes,
        .format = dataset->where.format_name,
        .type = table.type,
        .shape = table.shape,
        .geometry = ashf_has_geometry(&array->geometry, table.shape.rank) ? &array->geometry : NULL,
        .stored_type = array->slope != 0 ? array->cells.type : NULL,
        .slope = array->slope,
        .intercept = array->intercept,
        .store = dataset->store,
        .map_path = dataset->committed ? NULL : dataset->map_path};
    memset(info, 0, bytes);
    memcpy(info, &ours, bytes < sizeof ours ? bytes : sizeof ours);
    return ASHLAR_OK;
}
