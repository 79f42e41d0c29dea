/* .npy and raw files, through the core. */
#include "lib/formats/format.h"

#include <stdlib.h>
#include <string.h>

typedef struct core_file {
    ashlar_store *store;
    ashlar_store_params table;
    char path[];
} core_file;

/* The core names the file in its messages, as the code round a format will. */
static ashlar_status unnamed(const core_file *self, ashlar_status status)
{
    size_t length = strlen(self->path);
    const char *message = ashlar_error_message();
    if (status != ASHLAR_OK && strncmp(message, self->path, length) == 0 && message[length] == ':')
        ashlar_fail(status, "%s", message + length + 2);
    return status;
}

static ashlar_status read_box(void *user, const ashlar_box *box, void *cells)
{
    const core_file *self = user;
    return unnamed(self, self->table.read(self->table.user, box, cells));
}

static ashlar_status write_box(void *user, const ashlar_box *box, const void *cells)
{
    const core_file *self = user;
    return unnamed(self, self->table.write(self->table.user, box, cells));
}

static void release(void *user)
{
    ashlar_store_release(((core_file *)user)->store);
    free(user);
}

static ashlar_status attach(const char *path, const ashlar_dataset_params *wanted, bool raw,
                            ashlar_access access, ashf_array *array)
{
    core_file *self = calloc(1, sizeof *self + strlen(path) + 1);
    if (!self)
        return ASHF_NO_MEMORY();
    memcpy(self->path, path, strlen(path) + 1);
    array->cells = (ashlar_store_params){.release = release, .user = self};
    ashlar_array_params held = {sizeof held, wanted->type, wanted->shape};
    ashlar_file_params file = {sizeof file, raw, .offset_bytes = wanted->offset_bytes};
    ASHF_TRY(unnamed(self, ashlar_file_open(path, &held, &file, access, &self->store)));
    self->table.struct_size = sizeof self->table;
    ASHF_TRY(ashlar_store_describe(self->store, &self->table));
    array->lent_type = self->table.type;
    array->cells.shape = self->table.shape;
    array->cells.column_major = self->table.column_major;
    array->cells.concurrent = self->table.concurrent;
    array->cells.read = read_box;
    array->cells.write = self->table.write ? write_box : NULL;
    return ASHLAR_OK;
}

static ashlar_status create(const ashf_output *output, bool raw, ashf_array *array)
{
    ashlar_dataset_params wanted = {.type = output->type, .shape = output->shape};
    return attach(output->draft, &wanted, raw, ASHLAR_WRITE, array);
}

static ashlar_status open_npy(const ashf_path *path, ashf_array *array)
{
    return attach(path->file, array->wanted, false, ASHLAR_READ, array);
}

static ashlar_status open_raw(const ashf_path *path, ashf_array *array)
{
    return attach(path->file, array->wanted, true, ASHLAR_READ, array);
}

static ashlar_status create_npy(const ashf_output *output, ashf_array *array)
{
    return create(output, false, array);
}

static ashlar_status create_raw(const ashf_output *output, ashf_array *array)
{
    return create(output, true, array);
}

const ashf_format ashf_npy = {.open = open_npy, .create = create_npy, .takes_vectors = true};
const ashf_format ashf_raw = {.open = open_raw, .create = create_raw, .takes_vectors = true};
