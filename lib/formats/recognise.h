/* Which file a path means, and which format that has. */
#ifndef ASH_FORMATS_RECOGNISE_H
#define ASH_FORMATS_RECOGNISE_H

#include "lib/formats/format.h"

#include <limits.h>

typedef struct ashf_location {
    char file[PATH_MAX];
    char inner[PATH_MAX];
    const ashf_format *format;
    const char *format_name;
    bool odd_ending; /* an output is a .npy file, though its name has another ending */
} ashf_location;

ashlar_status ashf_locate_input(const char *path, const ashlar_dataset_params *params,
                                ashf_location *found);

ashlar_status ashf_locate_output(const char *path, const ashlar_dataset_params *params,
                                 ashf_location *found);

/* The other half of a NIfTI pair: `path` with its `.hdr` or `.img` changed to `ending`, in the same
 * case and, unless only the other exists, with the same `.gz`. False if there is none. */
bool ashf_find_sibling(const char *path, const char *ending, char *sibling);

#endif
