/* The lock round libhdf5, its errors, and finding a file's datasets. */
#include "lib/formats/hdf5/shared.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* The program may use libhdf5 itself, and want its messages. */
static H5E_auto2_t former_printer;
static void *former_printer_data;

void ashf_hdf5_enter(void)
{
    pthread_mutex_lock(&lock);
    H5Eget_auto2(H5E_DEFAULT, &former_printer, &former_printer_data);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void ashf_hdf5_leave(void)
{
    /* Errors that are left on a thread's stack outlive the thread. */
    H5Eclear2(H5E_DEFAULT);
    H5Eset_auto2(H5E_DEFAULT, former_printer, former_printer_data);
    pthread_mutex_unlock(&lock);
}

typedef struct cause {
    char text[400];
} cause;

/* The deepest error says most, unless it is only of a search for plugins. */
static herr_t keep_cause(unsigned depth, const H5E_error2_t *error, void *user)
{
    (void)depth;
    cause *kept = user;
    if (!kept->text[0] && error->desc && error->maj_num != H5E_PLUGIN)
        snprintf(kept->text, sizeof kept->text, "%.*s", (int)strcspn(error->desc, "\n"),
                 error->desc);
    return 0;
}

ashlar_status ashf_hdf5_fail(const char *action)
{
    cause kept = {""};
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_cause, &kept);
    return ASHF_BAD_FILE("cannot %s: %s", action, kept.text[0] ? kept.text : "libhdf5 failed");
}

void ashf_hdf5_close(hid_t id)
{
    if (id >= 0)
        H5Idec_ref(id);
}

ashlar_status ashf_hdf5_open_file(const char *path, hid_t *file)
{
    *file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    return *file < 0 ? ashf_hdf5_fail("open it as HDF5") : ASHLAR_OK;
}

ashlar_status ashf_hdf5_check_neighbour(const char *file, const char *name)
{
    const char *rest = name;
    char folder[PATH_MAX];
    if (*name == '/' && realpath(file, folder)) {
        size_t length = (size_t)(strrchr(folder, '/') - folder) + 1;
        rest += strncmp(name, folder, length) == 0 ? length : 0;
    }
    bool inside = *rest != '/';
    for (; *rest; rest += strspn(rest, "/")) {
        size_t length = strcspn(rest, "/");
        inside &= length != 2 || strncmp(rest, "..", 2) != 0;
        rest += length;
    }
    return inside ? ASHLAR_OK
                  : ASHF_BAD_FILE("it leads to '%.400s', which is outside its folder; open that "
                                  "file itself",
                                  name);
}

typedef struct crossing {
    const char *file;
    ashlar_status status;
} crossing;

static herr_t check_crossing(const char *from, const char *group, const char *to,
                             const char *object, unsigned *flags, hid_t access, void *user)
{
    (void)from;
    (void)group;
    (void)object;
    (void)flags;
    (void)access;
    crossing *state = user;
    state->status = state->file ? ashf_hdf5_check_neighbour(state->file, to)
                                : ASHF_BAD_FILE("it is a link to another file; name that one");
    return state->status == ASHLAR_OK ? 0 : -1;
}

static bool has_external_storage(hid_t object)
{
    hid_t creation = H5Iget_type(object) == H5I_DATASET ? H5Dget_create_plist(object) : -1;
    bool external = creation >= 0 && H5Pget_external_count(creation) > 0;
    ashf_hdf5_close(creation);
    return external;
}

ashlar_status ashf_hdf5_open_object(hid_t file, const char *path, const char *name, hid_t *object)
{
    crossing state = {path};
    hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    bool ready = H5Pset_elink_cb(access, check_crossing, &state) >= 0;
    *object = ready ? H5Oopen(file, name, access) : H5I_INVALID_HID;
    ashlar_status status = *object >= 0   ? ASHLAR_OK
                           : state.status ? state.status
                                          : ashf_hdf5_fail("open it");
    /* External storage is looked for beside the file only with this prefix. All who have a dataset
     * open must agree on that, so it is set only where it is needed, or is set already. */
    if (ready && !state.status && (*object < 0 || has_external_storage(*object))) {
        ashf_hdf5_close(*object);
        H5Pset_efile_prefix(access, "${ORIGIN}");
        *object = H5Dopen2(file, name, access);
        status = *object >= 0 ? ASHLAR_OK : status ? status : ashf_hdf5_fail("open it");
    }
    ashf_hdf5_close(access);
    return status;
}

typedef struct search {
    const char *path;
    FILE *lines;
    size_t counts[2]; /* of datasets, and of links to them */
    char *name;
} search;

static herr_t visit(hid_t file, const char *name, const H5L_info_t *link, void *user)
{
    search *state = user;
    hid_t object;
    bool is_dataset = ashf_hdf5_open_object(file, state->path, name, &object) == ASHLAR_OK &&
                      H5Iget_type(object) == H5I_DATASET;
    ashf_hdf5_close(object);
    if (!is_dataset)
        return 0;
    if (state->lines)
        fprintf(state->lines, "/%s\n", name);
    else if (!state->counts[0])
        snprintf(state->name, PATH_MAX, "%s", name);
    state->counts[link->type != H5L_TYPE_HARD]++;
    return !state->lines && state->counts[0] > 1;
}

static ashlar_status visit_all(hid_t file, search *state)
{
    if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, visit, state) < 0)
        return ashf_hdf5_fail("list its datasets");
    return ASHLAR_OK;
}

ashlar_status ashf_hdf5_list(const char *path, FILE *lines)
{
    hid_t file;
    ashf_hdf5_enter();
    ashlar_status status = ashf_hdf5_open_file(path, &file);
    if (status == ASHLAR_OK)
        status = visit_all(file, &(search){path, lines});
    ashf_hdf5_close(file);
    ashf_hdf5_leave();
    return status;
}

ashlar_status ashf_hdf5_find_only(hid_t file, const char *path, size_t *count, char *name)
{
    search state = {path, .name = name};
    ashlar_status status = visit_all(file, &state);
    *count = state.counts[0] ? state.counts[0] : state.counts[1];
    return status;
}

const ashf_format ashf_hdf5 = {
    .open = ashf_hdf5_open,
    .list = ashf_hdf5_list,
    .check = ashf_hdf5_check,
    .save = ashf_hdf5_save,
};
