/* Drafts of folders, which replace another all at once, or vanish. */
#ifndef ASH_FORMATS_FOLDER_H
#define ASH_FORMATS_FOLDER_H

#include "lib/formats/format.h"

#include <limits.h>

/* All zeros is closed. */
typedef struct ashf_folder {
    char target[PATH_MAX]; /* absolute */
    char name[PATH_MAX];   /* what is to be removed: the draft, or then what it replaced */
} ashf_folder;

/* The path with no links, of at most PATH_MAX bytes, of a folder that need not exist yet. */
ashlar_status ashf_folder_resolve(const char *name, char *absolute);

/* Makes an empty folder, to become FILE or FILE/INNER. */
ashlar_status ashf_folder_open(ashf_folder *folder, const ashf_path *path);

/* Waits until all that is in the draft is on the disk. */
ashlar_status ashf_folder_finish(const ashf_folder *folder);

ashlar_status ashf_folder_commit(ashf_folder *folder);

void ashf_folder_close(ashf_folder *folder);

#endif
