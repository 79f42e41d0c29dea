/* The files that the command takes: .npy and raw through the library, NIfTI and NRRD through
 * theirs.
 *
 * An input's format is told from its contents. It is raw if its name ends in .raw, or if it is of
 * no known format and both a type and a shape are given. Failures are reported as the library's
 * are, and their messages name the file.
 */
#ifndef ASHLAR_TOOLS_VOLUME_H
#define ASHLAR_TOOLS_VOLUME_H

#include <ashlar.h>

/* ashlar_file_describe() for any format. `*format` becomes "npy", "raw", "NIfTI" or "NRRD". */
ashlar_status volume_describe(const char *path, const ashlar_array_params *params,
                              ashlar_file_info *info, const char **format);

/* ashlar_file_load() for any format. Only a file described as mappable can take `map`. */
ashlar_status volume_load(ashlar_context *context, const char *path,
                          const ashlar_array_params *params, bool map, ashlar_array **array);

/* ashlar_file_read() for any format. */
ashlar_status volume_read(ashlar_array *array, const char *path);

/*
 * Chooses an output's format from its name, for ashlar_file_save() and ashlar_file_create(): raw
 * for .raw and .bin, else .npy. Refuses the name of a format that is only read, such as .nii.
 */
ashlar_status volume_output_params(const char *path, ashlar_file_params *params);

#endif
