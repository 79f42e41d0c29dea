/* A dataset's attributes: its geometry, and the others, which a dataset that replaces it keeps. */
#include "lib/formats/hdf5/shared.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The spacing in micrometers, slowest axis first, as Fiji and ilastik have it. */
#define SPACING_KEY "element_size_um"
#define MAX_GEOMETRY_BYTES 32768

/* Opens an attribute if there is one, and gives the number of its values. */
static hid_t open_attribute(hid_t dataset, const char *name, hssize_t *count)
{
    hid_t attribute = H5Aopen(dataset, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    *count = H5Sget_simple_extent_npoints(space);
    ashf_hdf5_close(space);
    return attribute;
}

static bool read_whole(hid_t dataset, int rank, ashlar_geometry *geometry)
{
    hssize_t count;
    hid_t attribute = open_attribute(dataset, ASHF_GEOMETRY_KEY, &count);
    hid_t type = H5Aget_type(attribute);
    char fixed[MAX_GEOMETRY_BYTES] = "";
    char *varying = NULL;
    /* h5py writes it back with a varying length. */
    if (count == 1 && H5Tget_class(type) == H5T_STRING && H5Tget_size(type) < sizeof fixed)
        H5Aread(attribute, type, H5Tis_variable_str(type) > 0 ? (void *)&varying : fixed);
    bool found = ashf_json_geometry_text(varying ? varying : fixed, rank, geometry);
    H5free_memory(varying);
    ashf_hdf5_close(type);
    ashf_hdf5_close(attribute);
    return found;
}

void ashf_hdf5_read_geometry(hid_t dataset, int rank, ashlar_geometry *geometry)
{
    if (read_whole(dataset, rank, geometry))
        return;
    hssize_t count;
    double spacing[3];
    hid_t attribute = open_attribute(dataset, SPACING_KEY, &count);
    /* With more axes than spacings, writers differ on which of them are in space. */
    if (count >= rank && count <= 3 && H5Aread(attribute, H5T_NATIVE_DOUBLE, spacing) >= 0)
        for (int axis = 0; axis < rank; axis++) {
            double size = spacing[count - rank + axis];
            if (size > 0 && isfinite(size))
                geometry->axes[axis] = (ashlar_axis){{"zyx"[3 - rank + axis]}, "micrometer", size};
        }
    ashf_hdf5_close(attribute);
}

static ashlar_status write_attribute(hid_t dataset, const char *name, hid_t type, hid_t space,
                                     const void *values)
{
    hid_t attribute = H5Acreate2(dataset, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    ashlar_status status = attribute < 0 || (values && H5Awrite(attribute, type, values) < 0)
                               ? ashf_hdf5_fail("write an attribute")
                               : ASHLAR_OK;
    ashf_hdf5_close(attribute);
    return status;
}

static ashlar_status write_spacing(hid_t dataset, const ashlar_geometry *geometry, int rank)
{
    double spacing[3];
    if (rank < 2 || rank > 3)
        return ASHLAR_OK;
    for (int axis = 0; axis < rank; axis++) {
        const ashlar_axis *given = &geometry->axes[axis];
        spacing[axis] = given->spacing * (ashf_unit_meters(given->unit) / 1e-6);
        if (spacing[axis] == 0)
            return ASHLAR_OK;
    }
    hid_t space = H5Screate_simple(1, &(hsize_t){(hsize_t)rank}, NULL);
    ashlar_status status = write_attribute(dataset, SPACING_KEY, H5T_NATIVE_DOUBLE, space, spacing);
    ashf_hdf5_close(space);
    return status;
}

ashlar_status ashf_hdf5_write_geometry(hid_t dataset, const ashlar_geometry *geometry, int rank)
{
    char *text = NULL;
    ASHF_TRY(ashf_json_geometry_as_text(geometry, rank, &text));
    if (!text)
        return ASHLAR_OK;
    hid_t type = H5Tcopy(H5T_C_S1);
    hid_t space = H5Screate(H5S_SCALAR);
    ashlar_status status = H5Tset_size(type, strlen(text) + 1) < 0
                               ? ashf_hdf5_fail("write an attribute")
                               : write_attribute(dataset, ASHF_GEOMETRY_KEY, type, space, text);
    ashf_hdf5_close(space);
    ashf_hdf5_close(type);
    free(text);
    return status == ASHLAR_OK ? write_spacing(dataset, geometry, rank) : status;
}

typedef struct copying {
    hid_t to;
    ashlar_status status;
} copying;

static ashlar_status copy_values(hid_t to, const char *name, hid_t attribute, hid_t type,
                                 hid_t space)
{
    hssize_t count = H5Sget_simple_extent_npoints(space);
    if (count <= 0)
        return write_attribute(to, name, type, space, NULL);
    void *values = calloc((size_t)count, H5Tget_size(type));
    if (!values)
        return ASHF_NO_MEMORY();
    ashlar_status status = H5Aread(attribute, type, values) < 0
                               ? ashf_hdf5_fail("read an attribute")
                               : write_attribute(to, name, type, space, values);
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, values);
    free(values);
    return status;
}

static herr_t copy_one(hid_t from, const char *name, const H5A_info_t *info, void *user)
{
    (void)info;
    copying *state = user;
    if (strcmp(name, ASHF_GEOMETRY_KEY) == 0 || H5Aexists(state->to, name) > 0)
        return 0;
    hid_t attribute = H5Aopen(from, name, H5P_DEFAULT);
    hid_t type = H5Aget_type(attribute);
    hid_t space = H5Aget_space(attribute);
    state->status = ashf_say_where(copy_values(state->to, name, attribute, type, space),
                                   "the attribute '%.80s'", name);
    ashf_hdf5_close(space);
    ashf_hdf5_close(type);
    ashf_hdf5_close(attribute);
    return state->status != ASHLAR_OK;
}

ashlar_status ashf_hdf5_copy_attributes(hid_t to, hid_t from)
{
    copying state = {to};
    if (H5Aiterate2(from, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, copy_one, &state) < 0)
        return ashf_hdf5_fail("read its attributes");
    return state.status;
}
