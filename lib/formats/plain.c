/* Tables of cells that lie in a file with no gaps. */
#include "lib/formats/plain.h"

#include "lib/io/plain.h"
#include "lib/io/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct plain {
    ash_plain_file file;
    ashlar_store_params table;
    bool swapped;
} plain;

void ashf_swap_box(const ashlar_store_params *table, const ashlar_box *box, void *cells)
{
    ashlar_type_info type = ashf_type_info(table->type);
    size_t count = (size_t)type.components;
    for (int axis = 0; axis < table->shape.rank; axis++)
        count *= (size_t)box->extent[axis];
    ashf_swap_bytes(cells, count, type.component_bytes);
}

static ashlar_status read_box(void *user, const ashlar_box *box, void *cells)
{
    const plain *self = user;
    ASHF_TRY(ash_plain_read(&self->file, box, cells));
    if (self->swapped)
        ashf_swap_box(&self->table, box, cells);
    return ASHLAR_OK;
}

static ashlar_status write_box(void *user, const ashlar_box *box, const void *cells)
{
    return ash_plain_write(&((const plain *)user)->file, box, cells);
}

static void release(void *user)
{
    plain *self = user;
    if (self->file.descriptor >= 0)
        close(self->file.descriptor);
    free(self);
}

static ashlar_status attach(ashlar_store_params *table, int descriptor, uint64_t offset_bytes,
                            bool swapped)
{
    plain *self = malloc(sizeof *self);
    if (!self)
        return ASHF_NO_MEMORY();
    size_t cell_bytes = ashf_type_info(table->type).size_bytes;
    *self = (plain){{fcntl(descriptor, F_DUPFD_CLOEXEC, 0), offset_bytes, cell_bytes, table->shape,
                     table->column_major},
                    *table,
                    swapped};
    table->concurrent = true;
    table->read = read_box;
    table->release = release;
    table->user = self;
    return self->file.descriptor < 0 ? ashf_fail_system(errno, "open it") : ASHLAR_OK;
}

ashlar_status ashf_open_plain(ashf_array *array, int descriptor, uint64_t offset_bytes,
                              bool swapped)
{
    uint64_t bytes = 0;
    ashlar_store_params *table = &array->cells;
    ASHF_TRY(ashf_count_bytes(&table->shape, ashf_type_info(table->type).size_bytes, &bytes));
    struct stat facts;
    if (fstat(descriptor, &facts) != 0)
        return ashf_fail_system(errno, "read it");
    uint64_t file_bytes = (uint64_t)facts.st_size;
    if (offset_bytes > file_bytes || bytes > file_bytes - offset_bytes)
        return ASHF_BAD_FILE("it is truncated: its header promises %" PRIu64 " bytes of cells from "
                             "byte %" PRIu64 " on, but the file has %" PRIu64,
                             bytes, offset_bytes, file_bytes);
    return attach(table, descriptor, offset_bytes, swapped);
}

ashlar_status ashf_reserve_plain(ashf_array *array, int descriptor, uint64_t offset_bytes)
{
    uint64_t bytes = 0;
    ashlar_store_params *table = &array->cells;
    ASHF_TRY(ashf_count_bytes(&table->shape, ashf_type_info(table->type).size_bytes, &bytes));
    ASHF_TRY(ash_reserve(descriptor, offset_bytes + bytes));
    table->write = write_box;
    return attach(table, descriptor, offset_bytes, false);
}

ashlar_status ashf_create_plain(const ashf_output *output, const void *header, size_t header_bytes,
                                ashf_array *array)
{
    int descriptor = open(output->draft, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return ashf_fail_system(errno, "write it");
    array->cells =
        (ashlar_store_params){.type = output->type, .shape = output->shape, .column_major = true};
    ashlar_status status = ashf_reserve_plain(array, descriptor, header_bytes);
    if (status == ASHLAR_OK)
        status = ashf_write_at(descriptor, 0, header, header_bytes);
    array->cells.type = NULL;
    close(descriptor);
    return status;
}

static const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    /* /tmp is often in memory. */
    return folder && folder[0] ? folder : access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

ashlar_status ashf_open_regular(const char *path, int *descriptor, uint64_t *bytes)
{
    /* Without O_NONBLOCK, opening a pipe waits for a writer. */
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*descriptor < 0)
        return ashf_fail_system(errno, "open %s", path);
    struct stat facts;
    if (fstat(*descriptor, &facts) == 0 && S_ISREG(facts.st_mode)) {
        *bytes = (uint64_t)facts.st_size;
        return ASHLAR_OK;
    }
    close(*descriptor);
    *descriptor = -1;
    return ASHF_BAD_FILE("%s is a folder, a pipe or a device, not a file", path);
}

ashlar_status ashf_open_scratch(ash_draft *draft)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.ashlar-scratch", scratch_folder());
    ashlar_status status = ash_draft_open(draft, path, false);
    if (status != ASHLAR_OK)
        return ashlar_fail(status, "it needs a scratch file in %s (TMPDIR): %s", scratch_folder(),
                           ashlar_error_message());
    fchmod(draft->descriptor, S_IRUSR | S_IWUSR);
    return ASHLAR_OK;
}
