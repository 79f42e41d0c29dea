/* Drafts: files that replace another all at once, or vanish. */
#ifndef ASH_IO_DRAFT_H
#define ASH_IO_DRAFT_H

#include <ashlar/base.h>

#include <limits.h>

typedef struct ash_draft {
    int descriptor;
    bool stream;           /* the target is a pipe or a device, and is written directly */
    char target[PATH_MAX]; /* absolute, with links followed */
    char name[PATH_MAX];   /* the draft's own path, while it has one */
} ash_draft;

/*
 * Starts a draft beside `path`. Unless other processes need it `named`, it has no name where the
 * file system allows, so that not even a kill leaves it behind. Close it also after a failure.
 */
ashlar_status ash_draft_open(ash_draft *draft, const char *path, bool named);

/* A path that opens the draft in this process, in PATH_MAX bytes. */
void ash_draft_path(const ash_draft *draft, char *path);

/* Whether the draft is meant for `path`. */
bool ash_draft_is_for(const ash_draft *draft, const char *path);

/* Waits until the draft is on the disk, with a name, so that only a rename is left. */
ashlar_status ash_draft_finish(ash_draft *draft);

/* Finishes the draft, puts it in place, and waits until that is on the disk too. */
ashlar_status ash_draft_commit(ash_draft *draft);

/* Removes a draft that was not committed. */
void ash_draft_close(ash_draft *draft);

/* realpath() for a file that need not exist, even at the end of a link. */
bool ash_resolve(const char *path, char *target);

/* A rename lasts only once its folder is synced. */
ashlar_status ash_sync_folder_of(const char *path);

#endif
