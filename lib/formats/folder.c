/* Drafts of folders, which replace another all at once, or vanish. */
#define _GNU_SOURCE /* for renameat2() and syncfs() */

#include "lib/formats/folder.h"

#include "lib/io/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEW_FOLDER_MODE 0777
#define WALK_DESCRIPTORS 32

/* Makes an empty folder with a free name in the first `length` bytes of `place`. */
static ashlar_status make_in(const char *place, size_t length, char *name)
{
    for (unsigned attempt = 0;; attempt++) {
        errno = ENAMETOOLONG;
        if (snprintf(name, PATH_MAX, "%.*s/.ashlar-draft-%ld-%u", (int)length, place,
                     (long)getpid(), attempt) < PATH_MAX &&
            mkdir(name, NEW_FOLDER_MODE) == 0)
            return ASHLAR_OK;
        if (errno != EEXIST)
            break;
    }
    name[0] = 0;
    return ashf_fail_system(errno, "make a draft in its folder");
}

static size_t parent_length(const char *absolute)
{
    return (size_t)(strrchr(absolute, '/') - absolute);
}

ashlar_status ashf_folder_resolve(const char *name, char *absolute)
{
    return realpath(name, absolute) || ash_resolve(name, absolute)
               ? ASHLAR_OK
               : ashf_fail_system(errno, "find its folder");
}

ashlar_status ashf_folder_open(ashf_folder *folder, const ashf_path *path)
{
    char file[PATH_MAX];
    ASHF_TRY(ashf_folder_resolve(path->file, file));
    if (snprintf(folder->target, PATH_MAX, "%s%s%s", file, path->inner[0] ? "/" : "",
                 path->inner) >= PATH_MAX)
        return ashf_fail_system(ENAMETOOLONG, "write it");
    struct stat former;
    bool exists = stat(folder->target, &former) == 0;
    if (exists && access(folder->target, W_OK) != 0)
        return ashf_fail_system(errno, "write it");
    bool inside = path->inner[0] && access(file, F_OK) == 0;
    ASHF_TRY(make_in(file, inside ? strlen(file) : parent_length(file), folder->name));
    /* This fails only on a file system that has no modes to keep. */
    if (exists)
        chmod(folder->name, (former.st_mode & 07777) | S_IRWXU);
    return ASHLAR_OK;
}

/* Syncing each of thousands of chunks would wait for the disk as many times. */
ashlar_status ashf_folder_finish(const ashf_folder *folder)
{
    int descriptor = open(folder->name, O_RDONLY | O_CLOEXEC);
    int code = descriptor < 0 || syncfs(descriptor) != 0 ? errno : 0;
    if (descriptor >= 0)
        close(descriptor);
    return code ? ashf_fail_system(code, "write it") : ASHLAR_OK;
}

/* For a file system that cannot exchange two names, as NFS cannot. */
static ashlar_status replace_in_two_steps(ashf_folder *folder)
{
    char aside[PATH_MAX];
    ASHF_TRY(make_in(folder->name, parent_length(folder->name), aside));
    if (rename(folder->target, aside) != 0) {
        int code = errno;
        rmdir(aside);
        return ashf_fail_system(code, "put it in place");
    }
    if (rename(folder->name, folder->target) != 0) {
        int code = errno;
        rename(aside, folder->target);
        return ashf_fail_system(code, "put it in place");
    }
    memcpy(folder->name, aside, sizeof aside);
    return ASHLAR_OK;
}

ashlar_status ashf_folder_commit(ashf_folder *folder)
{
    if (rename(folder->name, folder->target) == 0)
        folder->name[0] = 0;
    else if (errno != ENOTEMPTY && errno != EEXIST)
        return ashf_fail_system(errno, "put it in place");
    else if (renameat2(AT_FDCWD, folder->name, AT_FDCWD, folder->target, RENAME_EXCHANGE) != 0)
        ASHF_TRY(replace_in_two_steps(folder));
    ashlar_status status = ash_sync_folder_of(folder->target);
    ashf_folder_close(folder);
    return status;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void ashf_folder_close(ashf_folder *folder)
{
    if (folder->name[0])
        nftw(folder->name, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
    folder->name[0] = 0;
}
