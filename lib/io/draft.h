/* Drafts: files that replace another all at once, or vanish. */
#ifndef ASH_IO_DRAFT_H
#define ASH_IO_DRAFT_H

#include <ashlar/layout.h>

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

/* Writes the header of a .npy file, or none for a raw one, and takes the disk space of the rest. */
ashlar_status ash_draft_begin(ash_draft *draft, const ashlar_type *type, const ashlar_shape *shape,
                              bool raw, size_t *header_bytes);

/* Whether the draft is meant for `path`. */
bool ash_draft_is_for(const ash_draft *draft, const char *path);

/* Waits until the draft is on the disk, and puts it in place. */
ashlar_status ash_draft_commit(ash_draft *draft);

/* Removes a draft that was not committed. */
void ash_draft_close(ash_draft *draft);

#endif
