/* Finds the arrays and groups of a Zarr folder, and loads their metadata.
 *
 * The folders themselves are walked: consolidated metadata is only a copy, and may be stale.
 */
#include "lib/formats/zarr/shared.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_GROUP_DEPTH 32

ashlar_status ashf_zarr_join(char *path, const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s%s%s", folder, *name ? "/" : "", name) >= PATH_MAX)
        return ashf_fail_system(ENAMETOOLONG, "use the path");
    return ASHLAR_OK;
}

ashlar_status ashf_zarr_open_file(const char *path, int *descriptor, uint64_t *bytes)
{
    /* A pipe would otherwise wait for a writer. */
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat file;
    if (*descriptor < 0) {
        int code = errno;
        if (code == ENOENT && lstat(path, &file) == 0)
            return ASHF_BAD_FILE("it is a link to a file that is missing");
        return code == ENOENT ? ASHLAR_OK : ashf_fail_system(code, "open it");
    }
    if (fstat(*descriptor, &file) != 0 || !S_ISREG(file.st_mode)) {
        close(*descriptor);
        *descriptor = -1;
        return ASHF_BAD_FILE("it is not a plain file");
    }
    *bytes = (uint64_t)file.st_size;
    return ASHLAR_OK;
}

static ashlar_status parse_file(int descriptor, uint64_t bytes, json_object **document)
{
    if (bytes > ZARR_MAX_METADATA_BYTES)
        return ASHF_BAD_FILE("it is longer than the limit of %d bytes", ZARR_MAX_METADATA_BYTES);
    char *text = calloc(1, (size_t)bytes + 1);
    if (!text)
        return ASHF_NO_MEMORY();
    ashlar_status status = ashf_read_at(descriptor, 0, text, (size_t)bytes);
    if (status == ASHLAR_OK)
        status = ashf_json_parse(text, document);
    free(text);
    return status;
}

static ashlar_status load(const char *folder, const char *name, json_object **document)
{
    char path[PATH_MAX];
    int descriptor = -1;
    uint64_t bytes = 0;
    ASHF_TRY(ashf_zarr_join(path, folder, name));
    ashlar_status status = ashf_zarr_open_file(path, &descriptor, &bytes);
    if (descriptor >= 0) {
        status = parse_file(descriptor, bytes, document);
        close(descriptor);
    }
    return ashf_say_where(status, "%s", name);
}

static ashlar_status check_version(const zarr_node *node)
{
    json_object *version = ashf_json_get(node->document, "zarr_format");
    if (ashf_json_number(version) != node->version)
        return ASHF_BAD_FILE("its zarr_format is %.40s, not %d", ashf_json_show(version),
                             node->version);
    if (node->version == 3 && !node->is_array &&
        !ashf_json_is(node->document, "node_type", "group"))
        return ASHF_BAD_FILE("its node_type is neither \"array\" nor \"group\"");
    return ASHLAR_OK;
}

ashlar_status ashf_zarr_node_open(const char *folder, zarr_node *node)
{
    *node = (zarr_node){0};
    struct stat file;
    if (stat(folder, &file) == 0 && !S_ISDIR(file.st_mode))
        return ASHLAR_OK;
    ASHF_TRY(load(folder, "zarr.json", &node->document));
    if (node->document) {
        node->version = 3;
        node->is_array = ashf_json_is(node->document, "node_type", "array");
        node->attributes = json_object_get(ashf_json_get(node->document, "attributes"));
        return check_version(node);
    }
    ASHF_TRY(load(folder, ".zarray", &node->document));
    node->is_array = node->document != NULL;
    if (!node->is_array)
        ASHF_TRY(load(folder, ".zgroup", &node->document));
    if (!node->document)
        return ASHLAR_OK;
    node->version = 2;
    ASHF_TRY(check_version(node));
    return load(folder, ".zattrs", &node->attributes);
}

void ashf_zarr_node_close(zarr_node *node)
{
    json_object_put(node->document);
    json_object_put(node->attributes);
    *node = (zarr_node){0};
}

typedef struct walk {
    char path[PATH_MAX];
    size_t root_length;
    FILE *lines; /* or NULL, to stop at the second array */
    size_t count;
    char first[PATH_MAX];
} walk;

/* Hidden names are drafts and metadata. */
static int is_shown(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static ashlar_status visit(walk *state, int depth);

static ashlar_status visit_members(walk *state, int depth)
{
    struct dirent **entries = NULL;
    int count = scandir(state->path, &entries, is_shown, by_name);
    if (count < 0)
        return ashf_fail_system(errno, "list the folder %s", state->path);
    size_t length = strlen(state->path);
    ashlar_status status = ASHLAR_OK;
    for (int i = 0; i < count; i++) {
        bool fits = snprintf(state->path + length, PATH_MAX - length, "/%s", entries[i]->d_name) <
                    (int)(PATH_MAX - length);
        if (fits && status == ASHLAR_OK && (state->lines || state->count < 2))
            status = visit(state, depth + 1);
        free(entries[i]);
    }
    state->path[length] = 0;
    free(entries);
    return status;
}

static ashlar_status visit(walk *state, int depth)
{
    const char *name = state->path + state->root_length;
    zarr_node node;
    ashlar_status status = ashf_zarr_node_open(state->path, &node);
    /* What cannot be read is listed, so that it does not hide the rest; opening it says why. */
    bool is_array = node.is_array || (depth && status == ASHLAR_ERROR_FILE);
    bool is_group = !is_array && (node.version || !depth);
    ashf_zarr_node_close(&node);
    if (!is_array)
        ASHF_TRY(status);
    if (is_array && state->count++ == 0)
        memcpy(state->first, state->path, PATH_MAX);
    if (is_array && state->lines)
        fprintf(state->lines, "%s\n", *name ? name : "/");
    /* A link to a group may lead in a ring. */
    struct stat file;
    if (is_group && depth < MAX_GROUP_DEPTH &&
        (!depth || (lstat(state->path, &file) == 0 && S_ISDIR(file.st_mode))))
        return visit_members(state, depth);
    return ASHLAR_OK;
}

static ashlar_status walk_from(const char *folder, FILE *lines, walk *state)
{
    *state = (walk){.root_length = strlen(folder), .lines = lines};
    ASHF_TRY(ashf_zarr_join(state->path, folder, ""));
    return visit(state, 0);
}

ashlar_status ashf_zarr_list(const char *file, FILE *lines)
{
    walk state;
    return walk_from(file, lines, &state);
}

ashlar_status ashf_zarr_find(const ashf_path *path, char *folder, zarr_node *node)
{
    ASHF_TRY(ashf_zarr_join(folder, path->file, path->inner));
    ASHF_TRY(ashf_zarr_node_open(folder, node));
    if (node->is_array)
        return ASHLAR_OK;
    if (*path->inner)
        return ashf_say_where(ashf_refuse_several(&ashf_zarr, path->file), "/%s is %s", path->inner,
                              node->version ? "a group" : "not there");
    walk state;
    ASHF_TRY(walk_from(folder, NULL, &state));
    if (state.count == 0)
        return node->version ? ASHF_BAD_FILE("it is a Zarr group that holds no array")
                             : ASHF_BAD_FILE("it is a folder with no zarr.json, .zarray or "
                                             ".zgroup, so no Zarr array");
    if (state.count > 1)
        return ashf_refuse_several(&ashf_zarr, path->file);
    memcpy(folder, state.first, PATH_MAX);
    ashf_zarr_node_close(node);
    return ashf_say_where(ashf_zarr_node_open(folder, node), "%s", folder + state.root_length);
}
