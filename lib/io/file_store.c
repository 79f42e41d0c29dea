/* A .npy or raw file as a store. */
#include <ashlar/file.h>

#include "lib/base/box.h"
#include "lib/base/params.h"
#include "lib/io/cells.h"
#include "lib/io/plain.h"
#include "lib/io/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEW_FILE_MODE 0666

typedef struct file_store {
    ash_input_file input;
    char path[];
} file_store;

static ashlar_status move_box(const ash_input_file *input, const ashlar_box *box, void *to,
                              const void *from)
{
    size_t count = (size_t)ash_cell_count(input->shape.rank, box->extent);
    size_t cell_bytes = input->type->size_bytes;
    bool packs = input->item_bytes != cell_bytes;
    char *items = packs ? malloc(count * input->item_bytes) : NULL;
    if (packs && !items)
        return ASH_FAIL_MEMORY();
    if (packs && to)
        memset(to, 0, count * cell_bytes);
    for (size_t i = 0; packs && from && i < count; i++)
        memcpy(items + i * input->item_bytes, (const char *)from + i * cell_bytes,
               input->item_bytes);
    ash_channel channel = ash_file_channel(input);
    ash_plain_file plain = ash_input_file_plane(input, 0);
    ashlar_status status = to ? ash_file_decode_box(input, box, &channel, to, packs ? items : to)
                              : ash_plain_write(&plain, box, packs ? items : from);
    free(items);
    return status;
}

static ashlar_status read_box(void *user, const ashlar_box *box, void *cells)
{
    const file_store *self = user;
    return ash_name_file(move_box(&self->input, box, cells, NULL), self->path);
}

static ashlar_status write_box(void *user, const ashlar_box *box, const void *cells)
{
    const file_store *self = user;
    return ash_name_file(move_box(&self->input, box, NULL, cells), self->path);
}

static void release(void *user)
{
    ash_input_file_close(&((file_store *)user)->input);
    free(user);
}

static ashlar_status create_zeros(const char *path, const ashlar_array_params *wanted,
                                  const ashlar_file_params *params)
{
    ASH_TRY(ash_type_check(wanted->type));
    ASH_TRY(ash_shape_check(&wanted->shape, wanted->type->size_bytes));
    ASH_TRY(ash_file_check_writing(params));
    ash_draft file = {open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, NEW_FILE_MODE)};
    if (file.descriptor < 0)
        return ash_fail_system(errno, "write it");
    size_t header_bytes = 0;
    ashlar_status status =
        ash_draft_begin(&file, wanted->type, &wanted->shape, params->raw, &header_bytes);
    close(file.descriptor);
    return status;
}

static ashlar_status open_store(file_store *self, const ashlar_array_params *wanted,
                                const ashlar_file_params *params, ashlar_access access,
                                ashlar_store **store)
{
    const ash_input_file *input = &self->input;
    bool writes = access != ASHLAR_READ;
    if (access == ASHLAR_WRITE)
        ASH_TRY(create_zeros(self->path, wanted, params));
    ASH_TRY(ash_input_file_open(&self->input, self->path, wanted, params, writes));
    if (writes && (input->header.swaps || input->planes > 1))
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "it cannot be updated: %s",
                        ash_input_file_obstacle(input));
    return ashlar_store_create(
        ASHLAR_PARAMS(ashlar_store_params, input->type, input->shape,
                      .column_major = input->header.fortran, .concurrent = true, .read = read_box,
                      .write = writes ? write_box : NULL, .release = release, .user = self),
        store);
}

ashlar_status ashlar_file_open(const char *path, const ashlar_array_params *array_params,
                               const ashlar_file_params *params, ashlar_access access,
                               ashlar_store **store)
{
    ASH_NEED(store);
    *store = NULL;
    ASH_NEED(path);
    if (access != ASHLAR_UPDATE && access != ASHLAR_READ && access != ASHLAR_WRITE)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%d is no ashlar_access", (int)access);
    ashlar_array_params wanted;
    ashlar_file_params ours;
    ASH_TRY(ASH_READ_PARAMS(&wanted, array_params));
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    file_store *self = calloc(1, sizeof *self + strlen(path) + 1);
    if (!self)
        return ASH_FAIL_MEMORY();
    self->input.descriptor = -1;
    memcpy(self->path, path, strlen(path) + 1);
    ashlar_status status = open_store(self, &wanted, &ours, access, store);
    if (status != ASHLAR_OK)
        release(self);
    return ash_name_file(status, path);
}
