/* The folders that build options name with -I. Drivers cut options at blanks, and disagree on
 * quotes, so a folder with an awkward name is opened and passed by its descriptor. */
#ifndef ASH_PROGRAM_INCLUDE_FOLDERS_H
#define ASH_PROGRAM_INCLUDE_FOLDERS_H

#include "lib/base/text.h"

#define ASH_MAX_OPENED_FOLDERS 64

typedef struct ash_include_folders {
    ashlar_text options; /* as the driver is to get them */
    int count;
    struct {
        int descriptor;
        char *path;
    } opened[ASH_MAX_OPENED_FOLDERS];
} ash_include_folders;

/* In `options` a folder may be in double quotes, and \" is a quote. Close it also on failure. */
ashlar_status ash_include_folders_open(ash_include_folders *folders, const char *options);
void ash_include_folders_close(ash_include_folders *folders);

/* Appends a compiler's log, with the opened folders under their own names. */
void ash_include_folders_rename(const ash_include_folders *folders, ashlar_text *text,
                                const char *log);

#endif
