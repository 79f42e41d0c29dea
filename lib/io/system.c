/* Reading and writing file descriptors in full. */
#include "lib/io/system.h"

#include "lib/base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

ashlar_status ash_fail_system(int code, const char *action)
{
    char reason[128] = "";
    strerror_r(code, reason, sizeof reason);
    return ashlar_fail(code == ENOMEM ? ASHLAR_ERROR_MEMORY : ASHLAR_ERROR_FILE, "cannot %s: %s",
                       action, reason);
}

ashlar_status ash_read_at(int descriptor, uint64_t offset_bytes, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t got =
            pread(descriptor, (char *)data + done, bytes - done, (off_t)(offset_bytes + done));
        if (got == 0)
            return ASH_FAIL(ASHLAR_ERROR_FILE, "it was truncated to %" PRIu64 " bytes while read",
                            offset_bytes + done);
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return ash_fail_system(errno, "read it");
    }
    return ASHLAR_OK;
}

ashlar_status ash_write_all(int descriptor, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t put = write(descriptor, (const char *)data + done, bytes - done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return ash_fail_system(errno, "write it");
    }
    return ASHLAR_OK;
}

ashlar_status ash_name_file(ashlar_status status, const char *path)
{
    if (status != ASHLAR_OK)
        ash_error_prefix("%s", path);
    return status;
}
