/* The place of a new array: what may be there, and the groups above it. */
#include "lib/formats/zarr/shared.h"

#include "lib/formats/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONSOLIDATED "consolidated_metadata"

static bool is_empty_folder(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;
    while (folder && count <= 2 && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return folder && count <= 2;
}

/* Checks one folder on the way: the array's own, or one above it. */
static ashlar_status check_folder(const char *path, bool is_inner, bool is_last, int *version)
{
    struct stat file;
    if (is_inner && lstat(path, &file) == 0 && S_ISLNK(file.st_mode))
        return ASHF_BAD_FILE("it is a link, which may lead out of the folder; name its target");
    if (stat(path, &file) != 0)
        return errno == ENOENT ? ASHLAR_OK : ashf_fail_system(errno, "write it");
    zarr_node node;
    ashlar_status status = ashf_zarr_node_open(path, &node);
    int found = node.version;
    bool is_array = node.is_array;
    ashf_zarr_node_close(&node);
    ASHF_TRY(ashf_say_where(status, "it exists, and is kept since it cannot be read as Zarr"));
    if (!found && !is_empty_folder(path))
        return ASHF_BAD_FILE("it exists and is not a Zarr %s, so it is kept; choose another name",
                             is_last ? "array" : "group");
    if (found && is_last && !is_array)
        return ASHF_BAD_FILE("it is a Zarr group, and only a Zarr array is replaced; name an array "
                             "in it, as in FILE:/PATH");
    if (found && !is_last && is_array)
        return ASHF_BAD_FILE("it is a Zarr array, so it cannot hold another");
    if (found && !is_last)
        *version = found;
    return ASHLAR_OK;
}

/* Moves an absolute path to its parent, and opens that if it is a group that can be read. */
static ashlar_status step_out(char *folder, zarr_node *group)
{
    *group = (zarr_node){0};
    char *slash = strrchr(folder, '/');
    if (!slash || slash == folder)
        return ASHLAR_OK;
    *slash = 0;
    ashlar_status status = ashf_zarr_node_open(folder, group);
    if (status != ASHLAR_OK || group->is_array)
        ashf_zarr_node_close(group);
    return status == ASHLAR_ERROR_MEMORY ? status : ASHLAR_OK;
}

ashlar_status ashf_zarr_check_place(const ashf_path *path, int *version)
{
    char folder[PATH_MAX];
    zarr_node outer;
    ASHF_TRY(ashf_folder_resolve(path->file, folder));
    ASHF_TRY(step_out(folder, &outer));
    *version = outer.version ? outer.version : 3;
    ashf_zarr_node_close(&outer);
    ASHF_TRY(ashf_zarr_join(folder, path->file, path->inner));
    size_t root_length = strlen(path->file);
    for (size_t end = root_length;; end += 1 + strcspn(folder + end + 1, "/")) {
        bool is_last = !folder[end];
        const char *next = folder + end + !is_last;
        if (*next == '.' || (strcspn(next, "/") == 9 && strncmp(next, "zarr.json", 9) == 0))
            return ASHF_BAD_FILE("a name in a Zarr group cannot be zarr.json or start with a dot");
        folder[end] = 0;
        ashlar_status status = check_folder(folder, end > root_length, is_last, version);
        ASHF_TRY(end > root_length ? ashf_say_where(status, "%s", folder + root_length) : status);
        if (is_last)
            return ASHLAR_OK;
        folder[end] = '/';
    }
}

static ashlar_status write_and_close(int descriptor, const void *data, size_t bytes, bool sync)
{
    if (descriptor < 0)
        return ashf_fail_system(errno, "make a file");
    ashlar_status status = ashf_write_at(descriptor, 0, data, bytes);
    if (status == ASHLAR_OK && sync && fsync(descriptor) != 0)
        status = ashf_fail_system(errno, "write it");
    if (close(descriptor) != 0 && status == ASHLAR_OK)
        status = ashf_fail_system(errno, "write it");
    return status;
}

ashlar_status ashf_zarr_write_file(char *path, size_t root_length, const void *data, size_t bytes)
{
    int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
    int descriptor = open(path, flags, 0666);
    if (descriptor < 0 && errno == ENOENT) {
        for (char *slash = path + root_length; (slash = strchr(slash + 1, '/'));) {
            *slash = 0;
            bool made = mkdir(path, 0777) == 0 || errno == EEXIST;
            *slash = '/';
            if (!made)
                return ashf_fail_system(errno, "make a folder");
        }
        descriptor = open(path, flags, 0666);
    }
    return write_and_close(descriptor, data, bytes, false);
}

/* Puts a group's metadata in place all at once, and never through a link. */
static ashlar_status replace_file(const char *folder, const char *name, const char *text)
{
    static atomic_uint serial;
    char draft_name[64];
    char draft[PATH_MAX];
    char path[PATH_MAX];
    snprintf(draft_name, sizeof draft_name, ".ashlar-group-%ld-%u", (long)getpid(), serial++);
    ASHF_TRY(ashf_zarr_join(draft, folder, draft_name));
    ASHF_TRY(ashf_zarr_join(path, folder, name));
    ashlar_status status = write_and_close(
        open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), text, strlen(text), true);
    if (status == ASHLAR_OK && rename(draft, path) != 0)
        status = ashf_fail_system(errno, "write %s", path);
    if (status != ASHLAR_OK)
        unlink(draft);
    return status;
}

/* `level` names the array if this group is just above it, and may then be an OME-Zarr image. */
static ashlar_status make_group(const ashf_output *output, const char *folder, int version,
                                const char *level)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return ashf_fail_system(errno, "make the folder %s", folder);
    if (version == 2)
        return replace_file(folder, ".zgroup", "{\"zarr_format\": 2}\n");
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return ASHF_NO_MEMORY();
    fputs("{\n  \"zarr_format\": 3,\n  \"node_type\": \"group\",\n  \"attributes\": {", out);
    if (level)
        ashf_zarr_print_ome(out, &output->geometry, output->shape.rank, level);
    fputs("}\n}\n", out);
    ASHF_TRY(ashf_close_text(out, &text));
    ashlar_status status = replace_file(folder, "zarr.json", text);
    free(text);
    return status;
}

/* A reader that trusted the copy would miss the new array, or decode it as the old one. */
static ashlar_status drop_consolidated(const ashf_output *output, const char *folder,
                                       const zarr_node *group)
{
    if (group->version == 2) {
        char path[PATH_MAX];
        ASHF_TRY(ashf_zarr_join(path, folder, ".zmetadata"));
        if (unlink(path) != 0)
            return errno == ENOENT ? ASHLAR_OK : ashf_fail_system(errno, "remove %s", path);
    } else if (ashf_json_get(group->document, CONSOLIDATED)) {
        json_object_object_del(group->document, CONSOLIDATED);
        const char *text = json_object_to_json_string_ext(
            group->document, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE);
        ASHF_TRY(text ? replace_file(folder, "zarr.json", text) : ASHF_NO_MEMORY());
    } else {
        return ASHLAR_OK;
    }
    ashf_warn(output,
              "the consolidated metadata of %s would be out of date, and is removed; "
              "zarr.consolidate_metadata() makes it again",
              folder);
    return ASHLAR_OK;
}

/* FILE may itself lie in groups, as in `g.zarr/a`. */
static ashlar_status update_outer_groups(const ashf_output *output)
{
    char folder[PATH_MAX];
    ASHF_TRY(ashf_folder_resolve(output->path.file, folder));
    for (;;) {
        zarr_node group;
        ASHF_TRY(step_out(folder, &group));
        if (!group.version)
            return ASHLAR_OK;
        ashlar_status status = drop_consolidated(output, folder, &group);
        ashf_zarr_node_close(&group);
        ASHF_TRY(status);
    }
}

ashlar_status ashf_zarr_make_parents(const ashf_output *output)
{
    int version;
    char folder[PATH_MAX];
    ASHF_TRY(ashf_zarr_check_place(&output->path, &version));
    ASHF_TRY(update_outer_groups(output));
    ASHF_TRY(ashf_zarr_join(folder, output->path.file, output->path.inner));
    for (char *slash = folder + strlen(output->path.file); slash && *slash;) {
        char *next = strchr(slash + 1, '/');
        *slash = 0;
        zarr_node group;
        ashlar_status status = ashf_zarr_node_open(folder, &group);
        if (status == ASHLAR_OK)
            status = group.version ? drop_consolidated(output, folder, &group)
                                   : make_group(output, folder, version, next ? NULL : slash + 1);
        ashf_zarr_node_close(&group);
        ASHF_TRY(status);
        *slash = '/';
        slash = next;
    }
    return ASHLAR_OK;
}
