/* A NRRD or NIfTI file. One that names other files is left out, so that it opens only itself. */
#include "tests/fuzz/dataset.h"

#include <ctype.h>

static bool may_name_files(const uint8_t *data, size_t size)
{
    static const char field[] = "datafile";
    size_t matched = 0;
    for (size_t i = 0; i < size && field[matched]; i++)
        if (!isblank(data[i]))
            matched = tolower(data[i]) == field[matched] ? matched + 1 : tolower(data[i]) == 'd';
    return !field[matched];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = size && data[0] == 'N' ? "fuzzed.nrrd" : "fuzzed.nii";
    if (may_name_files(data, size))
        return 0;
    fuzz_write(path, data, size);
    fuzz_open(path);
    return 0;
}
