/* Writes a dataset into a copy of its file, so that the others stay and a failure changes none.
 *
 * libhdf5 only makes room for the cells, in one run. They are written once it has closed the file,
 * without the lock, and where a full disk is an error that can be recovered from.
 */
#include "lib/formats/hdf5/shared.h"
#include "lib/formats/plain.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_NAME "data"
#define COPIED_BYTES ((size_t)1 << 20)
/* More than libhdf5 adds for a dataset, its groups and its attributes. */
#define METADATA_BYTES ((uint64_t)256 << 10)

typedef struct place {
    char name[PATH_MAX];
    bool is_input; /* it replaces the dataset that the output is like */
} place;

/* With no path, an array goes back where it came from if that is this file. */
static place find_place(const ashf_output *output)
{
    const hdf5_header *input = output->header;
    const char *inner = output->path.inner;
    struct stat file;
    place found = {.is_input = input && stat(output->path.file, &file) == 0 &&
                               file.st_dev == input->device && file.st_ino == input->inode &&
                               (!*inner || strcmp(inner, input->name) == 0)};
    snprintf(found.name, sizeof found.name, "%s",
             found.is_input ? input->name
             : *inner       ? inner
                            : DEFAULT_NAME);
    return found;
}

/* Gives what a link of this file leads to: a kind of object, or H5I_BADID if it is absent. */
static ashlar_status inspect(hid_t file, const char *name, H5I_type_t *kind)
{
    *kind = H5I_BADID;
    htri_t exists = H5Lexists(file, name, H5P_DEFAULT);
    if (exists <= 0)
        return exists < 0 ? ashf_hdf5_fail("look for it") : ASHLAR_OK;
    hid_t object;
    ASHF_TRY(ashf_hdf5_open_object(file, NULL, name, &object));
    *kind = H5Iget_type(object);
    ashf_hdf5_close(object);
    return ASHLAR_OK;
}

/* The way must be groups of this file, and only a dataset may be at its end. */
static ashlar_status check_way(hid_t file, const char *name, bool *exists)
{
    char part[PATH_MAX];
    for (size_t end = strcspn(name, "/");; end += 1 + strcspn(name + end + 1, "/")) {
        H5I_type_t kind;
        snprintf(part, sizeof part, "%.*s", (int)end, name);
        ASHF_TRY(ashf_say_where(inspect(file, part, &kind), "/%s", part));
        *exists = kind != H5I_BADID;
        if (*exists && name[end] && kind != H5I_GROUP)
            return ASHF_BAD_FILE("/%s is not a group, so it cannot hold a dataset", part);
        if (*exists && !name[end] && kind != H5I_DATASET)
            return ASHF_BAD_FILE("/%s is a group, and only a dataset is replaced; name one in it",
                                 part);
        if (!*exists || !name[end])
            return ASHLAR_OK;
    }
}

/* Anything else is replaced, as by an output of any format. Opening a pipe would wait. */
static bool is_hdf5(const char *path)
{
    struct stat file;
    return path && stat(path, &file) == 0 && S_ISREG(file.st_mode) && H5Fis_hdf5(path) != 0;
}

ashlar_status ashf_hdf5_check(const ashf_output *output)
{
    hid_t file = H5I_INVALID_HID;
    bool exists;
    ashlar_status status = ASHLAR_OK;
    ashf_hdf5_enter();
    if (is_hdf5(output->path.file))
        status = ashf_say_where(ashf_hdf5_open_file(output->path.file, &file),
                                "its other datasets could not be kept");
    if (file >= 0)
        status = check_way(file, find_place(output).name, &exists);
    ashf_hdf5_close(file);
    ashf_hdf5_leave();
    return status;
}

static ashlar_status copy_file(int to, const char *path, uint64_t *bytes)
{
    int from;
    ASHF_TRY(ashf_open_regular(path, &from, bytes));
    char *buffer = malloc(COPIED_BYTES);
    ashlar_status status = buffer ? ASHLAR_OK : ASHF_NO_MEMORY();
    for (uint64_t at = 0; status == ASHLAR_OK && at < *bytes; at += COPIED_BYTES) {
        size_t part_bytes = (size_t)ASHF_MIN(COPIED_BYTES, *bytes - at);
        status = ashf_read_at(from, at, buffer, part_bytes);
        if (status == ASHLAR_OK)
            status = ashf_write_at(to, at, buffer, part_bytes);
    }
    free(buffer);
    close(from);
    return status;
}

/* libhdf5 cannot close a file that it failed to write, so the room is tried first. */
static ashlar_status try_room(const ashf_output *output, int descriptor, uint64_t used_bytes)
{
    ashf_array trial = {.cells = {.type = output->type, .shape = output->shape}};
    ashlar_status status = ashf_reserve_plain(&trial, descriptor, used_bytes + METADATA_BYTES);
    if (trial.cells.release)
        trial.cells.release(trial.cells.user);
    if (status == ASHLAR_OK && ftruncate(descriptor, (off_t)used_bytes) != 0)
        status = ashf_fail_system(errno, "write it");
    return status;
}

static ashlar_status create_dataset(const ashf_output *output, hid_t file, const char *name,
                                    hid_t *dataset)
{
    hid_t type;
    ASHF_TRY(ashf_hdf5_make_type(output->type, &type));
    hsize_t extent[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < output->shape.rank; axis++)
        extent[axis] = (hsize_t)output->shape.extent[axis];
    hid_t space = H5Screate_simple(output->shape.rank, extent, NULL);
    hid_t links = H5Pcreate(H5P_LINK_CREATE);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    if (H5Pset_create_intermediate_group(links, 1) >= 0 &&
        H5Pset_char_encoding(links, H5T_CSET_UTF8) >= 0 &&
        H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY) >= 0 &&
        H5Pset_obj_track_times(creation, false) >= 0)
        *dataset = H5Dcreate2(file, name, type, space, links, creation, H5P_DEFAULT);
    ashlar_status status = *dataset < 0 ? ashf_hdf5_fail("make the dataset") : ASHLAR_OK;
    ashf_hdf5_close(creation);
    ashf_hdf5_close(links);
    ashf_hdf5_close(space);
    ashf_hdf5_close(type);
    return status;
}

/* Gives the new dataset the attributes of the one that it replaces, as the former file has them. */
static ashlar_status keep_attributes(const ashf_output *output, const char *name, hid_t dataset)
{
    hid_t file;
    ASHF_TRY(ashf_hdf5_open_file(output->former, &file));
    hid_t former;
    ashlar_status status = ashf_hdf5_open_object(file, NULL, name, &former);
    if (status == ASHLAR_OK)
        status = ashf_hdf5_copy_attributes(dataset, former);
    ashf_hdf5_close(former);
    ashf_hdf5_close(file);
    return status;
}

static ashlar_status add_dataset(const ashf_output *output, hid_t file, haddr_t *offset_bytes)
{
    place target = find_place(output);
    bool exists = false;
    ASHF_TRY(check_way(file, target.name, &exists));
    /* First, so that the new cells take the room of the old. */
    if (exists && H5Ldelete(file, target.name, H5P_DEFAULT) < 0)
        return ashf_hdf5_fail("remove the former dataset");
    hid_t dataset = H5I_INVALID_HID;
    ASHF_TRY(create_dataset(output, file, target.name, &dataset));
    *offset_bytes = H5Dget_offset(dataset);
    ashlar_status status = ashf_hdf5_write_geometry(dataset, &output->geometry, output->shape.rank);
    if (status == ASHLAR_OK && exists && target.is_input)
        status = keep_attributes(output, target.name, dataset);
    ashf_hdf5_close(dataset);
    return status;
}

static ashlar_status make_room(const ashf_output *output, bool is_copy, haddr_t *offset_bytes)
{
    hid_t file = is_copy ? H5Fopen(output->draft, H5F_ACC_RDWR, H5P_DEFAULT)
                         : H5Fcreate(output->draft, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    if (file < 0)
        return ashf_hdf5_fail("write it");
    ashlar_status status = add_dataset(output, file, offset_bytes);
    if (H5Fclose(file) < 0 && status == ASHLAR_OK)
        status = ashf_hdf5_fail("write it");
    return status;
}

static ashlar_status write_cells(const ashf_output *output, int descriptor, uint64_t offset_bytes,
                                 ashlar_store *cells)
{
    ashf_array run = {.cells = {sizeof run.cells, output->type, output->shape}};
    ashlar_store *store = NULL;
    ashlar_status status = ashf_reserve_plain(&run, descriptor, offset_bytes);
    if (status == ASHLAR_OK)
        status = ashlar_store_create(&run.cells, &store);
    if (status == ASHLAR_OK)
        status = ashlar_store_copy(store, cells);
    if (!store && run.cells.release)
        run.cells.release(run.cells.user);
    ashlar_store_release(store);
    return status;
}

static ashlar_status fill_draft(const ashf_output *output, int descriptor, ashlar_store *cells)
{
    ashf_hdf5_enter();
    bool is_copy = is_hdf5(output->former);
    ashf_hdf5_leave();
    uint64_t used_bytes = 0;
    if (is_copy)
        ASHF_TRY(copy_file(descriptor, output->former, &used_bytes));
    ASHF_TRY(try_room(output, descriptor, used_bytes));
    haddr_t offset_bytes = HADDR_UNDEF;
    ashf_hdf5_enter();
    ashlar_status status = make_room(output, is_copy, &offset_bytes);
    ashf_hdf5_leave();
    if (status != ASHLAR_OK || ashf_product(output->shape.rank, output->shape.extent) == 0)
        return status;
    if (offset_bytes == HADDR_UNDEF)
        return ASHF_BAD_FILE("libhdf5 made no room for its cells");
    return write_cells(output, descriptor, offset_bytes, cells);
}

ashlar_status ashf_hdf5_save(const ashf_output *output, ashlar_store *cells)
{
    int descriptor = open(output->draft, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return ashf_fail_system(errno, "write it");
    ashlar_status status = fill_draft(output, descriptor, cells);
    close(descriptor);
    return status;
}
