/* NIfTI headers of either version, in the second's wider fields.
 *
 * The cells do not go through libnifti2: it would hold them all at once, and turn NaN into 0.
 */
#ifndef ASH_FORMATS_NIFTI_HEADER_H
#define ASH_FORMATS_NIFTI_HEADER_H

#include "lib/formats/format.h"

#include <nifti2_io.h>

#define ASHF_NIFTI_AXES 7
#define ASHF_NIFTI_EXTENSION_FLAG_BYTES 4

/* `sizeof_hdr` keeps the version. */
nifti_2_header ashf_nifti_widen(const nifti_1_header *one);
nifti_1_header ashf_nifti_narrow(const nifti_2_header *two);

/* A type that the caller releases. */
ashlar_status ashf_nifti_type(int datatype, const ashlar_type **type);

/* DT_UNKNOWN if there is none. */
int ashf_nifti_datatype(const ashlar_type *type);

void ashf_nifti_get_geometry(const nifti_2_header *header, ashlar_geometry *geometry);

/* Returns what the header cannot hold of it, or NULL. */
const char *ashf_nifti_set_geometry(nifti_2_header *header, const ashlar_geometry *geometry,
                                    int rank);

ashlar_status ashf_nifti_open(const ashf_path *path, ashf_array *array);

#endif
