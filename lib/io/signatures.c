/* Naming the files that are given in place of a .npy file. */
#include "lib/io/npy.h"

#include "lib/base/error.h"
#include "lib/base/number.h"

#include <string.h>

static const struct {
    size_t offset_bytes;
    const char *signature;
    const char *what;
} formats[] = {
    {0, "PK\3\4", "a ZIP archive, as an .npz file is; unzip it to get the arrays in it"},
    {0, "\x1f\x8b", "compressed with gzip; unpack it first"},
    {0, "BZh", "compressed with bzip2; unpack it first"},
    {0,
     "\xfd"
     "7zXZ",
     "compressed with xz; unpack it first"},
    {0, "\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
    {0, "\xef\xbf\xbdNUMPY", "a .npy file that was damaged by being saved as text"},
    {0, "\xc2\x93NUMPY", "a .npy file that was damaged by being saved as text"},
    {0, "version https://git-lfs", "a Git LFS pointer; fetch the data with 'git lfs pull'"},
    {0, "NRRD000", "a NRRD file"},
    {344, "n+1", "a NIfTI file"},
    {4, "n+2", "a NIfTI file"},
    {344, "ni1", "the header of a NIfTI pair"},
    {128, "DICM", "a DICOM file"},
    {0, "\x89HDF", "an HDF5 file"},
    {0, "CDF", "a NetCDF file"},
    {0, "MATLAB", "a MATLAB file"},
    {0, "SIMPLE  =", "a FITS file"},
    {208, "MAP ", "an MRC file"},
    {0, "# vtk", "a VTK file"},
    {0, "ObjectType", "a MetaImage file"},
    {0, "\x89PNG", "a PNG image"},
    {0, "\xff\xd8\xff", "a JPEG image"},
    {0, "II*", "a TIFF image"},
    {0, "\x80\x04\x95", "a Python pickle"},
    {0, "\x80\x05\x95", "a Python pickle"},
};

static bool is_text(const unsigned char *start, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        if (start[i] < ' ' && start[i] != '\n' && start[i] != '\r' && start[i] != '\t')
            return false;
    return true;
}

static const char *identify(const char *start, size_t bytes)
{
    if (bytes == 0)
        return "empty";
    for (size_t i = 0; i < ASH_COUNT(formats); i++) {
        size_t length = strlen(formats[i].signature);
        if (formats[i].offset_bytes + length <= bytes &&
            memcmp(start + formats[i].offset_bytes, formats[i].signature, length) == 0)
            return formats[i].what;
    }
    if (bytes >= 4 && memcmp(start, "MM\0*", 4) == 0)
        return "a TIFF image";
    return is_text((const unsigned char *)start, bytes) ? "text" : NULL;
}

ashlar_status ash_refuse_other_format(const char *start, size_t bytes)
{
    const char *what = identify(start, bytes);
    if (what)
        return ASH_FAIL(ASHLAR_ERROR_FILE, "not a .npy file: it is %s", what);
    return ASH_FAIL(ASHLAR_ERROR_FILE,
                    "not a .npy file; to read it as raw, give a type and a shape");
}
