/* HDF5 datasets, through libhdf5: what the files of this folder share.
 *
 * libhdf5 need not be thread-safe, so every call into it, and every function here that takes or
 * gives an identifier, runs between ashf_hdf5_enter() and ashf_hdf5_leave().
 */
#ifndef ASH_FORMATS_HDF5_SHARED_H
#define ASH_FORMATS_HDF5_SHARED_H

#include "lib/formats/chunks/cells.h"
#include "lib/formats/chunks/json.h"
#include "lib/formats/chunks/record.h"
#include "lib/formats/chunks/unpack.h"

#include <hdf5.h>
#include <limits.h>

/* library.c */

/* Takes the lock, and keeps libhdf5 from printing. They do not nest. */
void ashf_hdf5_enter(void);
void ashf_hdf5_leave(void);

/* Fails with what the last call of libhdf5 said. */
ashlar_status ashf_hdf5_fail(const char *action);

/* Closes an identifier of any kind, unless it is negative. */
void ashf_hdf5_close(hid_t id);

ashlar_status ashf_hdf5_open_file(const char *path, hid_t *file);

/* Refuses the name of another file, unless that lies in the folder of `file` or below it. */
ashlar_status ashf_hdf5_check_neighbour(const char *file, const char *name);

/* Opens a group or a dataset, through soft links and, given `path`, those to its neighbours. */
ashlar_status ashf_hdf5_open_object(hid_t file, const char *path, const char *name, hid_t *object);

/* Prints the datasets' paths, or counts those that are more than links and gives the first. */
ashlar_status ashf_hdf5_list(const char *path, FILE *lines);
ashlar_status ashf_hdf5_find_only(hid_t file, const char *path, size_t *count, char *name);

/* element.c */

/*
 * Gives our type for a stored one, and the HDF5 type that lies in memory as ours does. An array
 * type adds its axes to `field`. The caller releases `field->type` and `*memory`, also after a
 * failure.
 */
ashlar_status ashf_hdf5_read_type(hid_t stored, ashlar_field *field, hid_t *memory);

/* The type in which h5py would store ours. */
ashlar_status ashf_hdf5_make_type(const ashlar_type *type, hid_t *made);

/* attributes.c */

void ashf_hdf5_read_geometry(hid_t dataset, int rank, ashlar_geometry *geometry);
ashlar_status ashf_hdf5_write_geometry(hid_t dataset, const ashlar_geometry *geometry, int rank);

/* Copies the attributes that `to` lacks, but for the whole geometry. */
ashlar_status ashf_hdf5_copy_attributes(hid_t to, hid_t from);

/* read.c */

/* An input's ashf_array::header: which dataset it was. */
typedef struct hdf5_header {
    uint64_t device;
    uint64_t inode;
    char name[PATH_MAX];
} hdf5_header;

ashlar_status ashf_hdf5_open(const ashf_path *path, ashf_array *array);

/* write.c */

ashlar_status ashf_hdf5_check(const ashf_output *output);
ashlar_status ashf_hdf5_save(const ashf_output *output, ashlar_store *cells);

#endif
