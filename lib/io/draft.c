/* Drafts: files that replace another all at once, or vanish. */
#define _GNU_SOURCE /* for O_TMPFILE, where there is such a thing */

#include "lib/io/draft.h"

#include "lib/base/error.h"
#include "lib/io/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEW_FILE_MODE 0666
#define MAX_LINKS 40

/* The bytes of a path up to and with its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Puts `name` in the folder of `path`; false, with errno set, if that is too long. */
static bool beside(const char *path, const char *name, char *joined)
{
    errno = ENAMETOOLONG;
    return snprintf(joined, PATH_MAX, "%.*s%s", name[0] == '/' ? 0 : folder_length(path), path,
                    name) < PATH_MAX;
}

bool ash_resolve(const char *path, char *target)
{
    char name[PATH_MAX];
    char last[PATH_MAX];
    if (!beside("", path, last))
        return false;
    for (int links = 0; links < MAX_LINKS; links++) {
        ssize_t length = readlink(last, name, sizeof name - 1);
        if (length < 0)
            break;
        name[length] = 0;
        if (!beside(last, name, target))
            return false;
        memcpy(last, target, PATH_MAX);
    }
    char folder[PATH_MAX];
    if (!beside(last, ".", name) || !realpath(name, folder))
        return false;
    errno = ENAMETOOLONG;
    return snprintf(target, PATH_MAX, "%s/%s", folder, last + folder_length(last)) < PATH_MAX;
}

typedef struct descriptor_path {
    char text[32];
} descriptor_path;

static descriptor_path path_of(int descriptor)
{
    descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

static void open_nameless(ash_draft *draft)
{
#ifdef O_TMPFILE
    char folder[PATH_MAX];
    if (beside(draft->target, ".", folder) && access("/proc/self/fd", X_OK) == 0)
        draft->descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, NEW_FILE_MODE);
#else
    (void)draft;
#endif
}

/* Makes the draft under a free name, or gives one to a draft that is open. */
static ashlar_status take_name(ash_draft *draft)
{
    bool open_already = draft->descriptor >= 0;
    for (unsigned attempt = 0;; attempt++) {
        char name[64];
        snprintf(name, sizeof name, ".ashlar-draft-%ld-%u", (long)getpid(), attempt);
        if (!beside(draft->target, name, draft->name))
            break;
        if (!open_already)
            draft->descriptor =
                open(draft->name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, NEW_FILE_MODE);
        if (open_already ? linkat(AT_FDCWD, path_of(draft->descriptor).text, AT_FDCWD, draft->name,
                                  AT_SYMLINK_FOLLOW) == 0
                         : draft->descriptor >= 0)
            return ASHLAR_OK;
        if (errno != EEXIST)
            break;
    }
    draft->name[0] = 0;
    return ash_fail_system(errno, "make a file in its folder");
}

ashlar_status ash_draft_open(ash_draft *draft, const char *path, bool named)
{
    *draft = (ash_draft){.descriptor = -1};
    struct stat former;
    bool exists = stat(path, &former) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT || !path[0])
        return ash_fail_system(errno, "write it");
    if (exists && !S_ISREG(former.st_mode)) {
        if (named && !S_ISDIR(former.st_mode))
            return ASH_FAIL(ASHLAR_ERROR_FILE, "it is a pipe or a device, not a file");
        draft->stream = true;
        draft->descriptor = open(path, O_WRONLY | O_CLOEXEC);
        return draft->descriptor < 0 ? ash_fail_system(errno, "write it") : ASHLAR_OK;
    }
    if (!ash_resolve(path, draft->target))
        return ash_fail_system(errno, "find its folder");
    if (!named)
        open_nameless(draft);
    if (draft->descriptor < 0)
        ASH_TRY(take_name(draft));
    /* This fails only on a file system that has no modes to keep. */
    if (exists)
        fchmod(draft->descriptor, former.st_mode & 0777);
    return ASHLAR_OK;
}

bool ash_draft_is_for(const ash_draft *draft, const char *path)
{
    char target[PATH_MAX];
    return ash_resolve(path, target) && strcmp(target, draft->target) == 0;
}

void ash_draft_path(const ash_draft *draft, char *path)
{
    snprintf(path, PATH_MAX, "%s", draft->name[0] ? draft->name : path_of(draft->descriptor).text);
}

ashlar_status ash_draft_finish(ash_draft *draft)
{
    if (draft->stream)
        return ASHLAR_OK;
    if (fsync(draft->descriptor) != 0)
        return ash_fail_system(errno, "write it");
    return draft->name[0] ? ASHLAR_OK : take_name(draft);
}

ashlar_status ash_sync_folder_of(const char *path)
{
    char folder[PATH_MAX];
    int descriptor = beside(path, ".", folder) ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    /* A folder may take files yet be unreadable, and some file systems cannot sync one. */
    if (descriptor < 0)
        return ASHLAR_OK;
    int code = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
    close(descriptor);
    return code ? ash_fail_system(code, "sync its folder") : ASHLAR_OK;
}

ashlar_status ash_draft_commit(ash_draft *draft)
{
    if (draft->stream)
        return ASHLAR_OK;
    ASH_TRY(ash_draft_finish(draft));
    if (rename(draft->name, draft->target) != 0)
        return ash_fail_system(errno, "put it in place");
    draft->name[0] = 0;
    return ash_sync_folder_of(draft->target);
}

void ash_draft_close(ash_draft *draft)
{
    if (draft->name[0])
        unlink(draft->name);
    if (draft->descriptor >= 0)
        close(draft->descriptor);
}
