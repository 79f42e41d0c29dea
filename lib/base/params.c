/* Structs that begin with their size, as they cross the public API. */
#include "lib/base/params.h"

#include "lib/base/error.h"
#include "lib/base/number.h"

#include <string.h>

#define MAX_STRUCT_BYTES 16384

static ashlar_status read_size(const void *theirs, const char *what, size_t *bytes)
{
    memcpy(bytes, theirs, sizeof *bytes);
    if (*bytes < sizeof *bytes || *bytes > MAX_STRUCT_BYTES)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the struct_size of %s is %zu; set it to the size of the struct", what,
                        *bytes);
    return ASHLAR_OK;
}

ashlar_status ash_params_read(void *ours, size_t our_bytes, const void *theirs, const char *what)
{
    size_t bytes = 0;
    memset(ours, 0, our_bytes);
    if (theirs) {
        ASH_TRY(read_size(theirs, what, &bytes));
        memcpy(ours, theirs, ASH_MIN(bytes, our_bytes));
    }
    for (size_t i = our_bytes; i < bytes; i++)
        if (((const char *)theirs)[i])
            return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                            "%s sets a member that Ashlar %s does not have", what, PACKAGE_VERSION);
    memcpy(ours, &our_bytes, sizeof our_bytes);
    return ASHLAR_OK;
}

ashlar_status ash_params_write(void *theirs, const void *ours, size_t our_bytes, const char *what)
{
    size_t bytes = 0;
    if (!theirs)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%s is NULL", what);
    ASH_TRY(read_size(theirs, what, &bytes));
    memset(theirs, 0, bytes);
    memcpy(theirs, ours, ASH_MIN(bytes, our_bytes));
    memcpy(theirs, &bytes, sizeof bytes);
    return ASHLAR_OK;
}

const char *ashlar_version(void)
{
    return PACKAGE_VERSION;
}
