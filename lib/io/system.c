/* Reading and writing file descriptors in full. */
#include "lib/io/system.h"

#include "lib/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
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

ashlar_status ash_write_at(int descriptor, uint64_t offset_bytes, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t put = pwrite(descriptor, (const char *)data + done, bytes - done,
                             (off_t)(offset_bytes + done));
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return ash_fail_system(errno, "write it");
    }
    return ASHLAR_OK;
}

ashlar_status ash_reserve(int descriptor, uint64_t bytes)
{
    if (bytes == 0)
        return ASHLAR_OK;
    /* An attempt that cannot succeed would fill the disk, for everyone, before it failed. */
    struct statvfs disk;
    bool hopeless = fstatvfs(descriptor, &disk) == 0 && disk.f_blocks &&
                    bytes > (uint64_t)disk.f_bfree * disk.f_frsize;
    int code = hopeless ? ENOSPC : EINTR;
    while (code == EINTR)
        code = posix_fallocate(descriptor, 0, (off_t)bytes);
    /* Some file systems cannot promise space. */
    if (code == EINVAL || code == EOPNOTSUPP)
        code = ftruncate(descriptor, (off_t)bytes) == 0 ? 0 : errno;
    char action[64];
    snprintf(action, sizeof action, "get %" PRIu64 " bytes of disk space", bytes);
    return code ? ash_fail_system(code, action) : ASHLAR_OK;
}
