/* Passes include folders to a driver, whatever their names. */
#include "lib/program/include_folders.h"

#include "lib/base/error.h"
#include "lib/source/options.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BY_DESCRIPTOR "/proc/self/fd/"

/* False where the folder cannot be reached in that way, as when it does not exist. */
static bool pass_by_descriptor(ash_include_folders *folders, char *path)
{
    int descriptor = folders->count < ASH_MAX_OPENED_FOLDERS
                         ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                         : -1;
    if (descriptor < 0)
        return false;
    char alias[sizeof BY_DESCRIPTOR + 16];
    snprintf(alias, sizeof alias, BY_DESCRIPTOR "%d", descriptor);
    if (access(alias, X_OK) != 0) {
        close(descriptor);
        return false;
    }
    ashlar_text_add(&folders->options, " -I %s", alias);
    folders->opened[folders->count].descriptor = descriptor;
    folders->opened[folders->count++].path = path;
    return true;
}

static ashlar_status pass_folder(ash_include_folders *folders, const char *begin, const char *end)
{
    char *path = calloc((size_t)(end - begin) + 1, 1);
    if (!path)
        return ASH_FAIL_MEMORY();
    size_t length = 0;
    for (const char *at = begin; at < end; at++)
        if (*at == '\\' && at[1] == '"')
            path[length++] = *++at;
        else if (*at != '"')
            path[length++] = *at;
    if (length > 1 && path[length - 1] == '/')
        path[--length] = '\0';
    bool is_plain = length > 0 && !strpbrk(path, ASH_OPTION_BLANKS "\"'\\");
    if (!is_plain && pass_by_descriptor(folders, path))
        return ASHLAR_OK;
    ashlar_text_add(&folders->options, " -I %.*s", (int)(is_plain ? length : (size_t)(end - begin)),
                    is_plain ? path : begin);
    free(path);
    return ASHLAR_OK;
}

ashlar_status ash_include_folders_open(ash_include_folders *folders, const char *options)
{
    *folders = (ash_include_folders){0};
    ashlar_text_add(&folders->options, "%s", "");
    for (const char *at = options, *end; *(at += strspn(at, ASH_OPTION_BLANKS)); at = end) {
        bool names_folder = strncmp(at, "-I", 2) == 0;
        if (names_folder)
            at += 2 + strspn(at + 2, ASH_OPTION_BLANKS);
        end = ash_end_of_option(at);
        if (names_folder)
            ASH_TRY(pass_folder(folders, at, end));
        else
            ashlar_text_add(&folders->options, " %.*s", (int)(end - at), at);
    }
    return ash_text_status(&folders->options);
}

void ash_include_folders_close(ash_include_folders *folders)
{
    for (int i = 0; i < folders->count; i++) {
        close(folders->opened[i].descriptor);
        free(folders->opened[i].path);
    }
    free(folders->options.data);
}

void ash_include_folders_rename(const ash_include_folders *folders, ashlar_text *text,
                                const char *log)
{
    for (const char *at; (at = strstr(log, BY_DESCRIPTOR));) {
        char *rest = NULL;
        long descriptor = strtol(at + strlen(BY_DESCRIPTOR), &rest, 10);
        int i = 0;
        while (i < folders->count && folders->opened[i].descriptor != descriptor)
            i++;
        ashlar_text_add(text, "%.*s%s", (int)((i < folders->count ? at : rest) - log), log,
                        i < folders->count ? folders->opened[i].path : "");
        log = rest;
    }
    ashlar_text_add(text, "%s", log);
}
