/* Naming a command's arrays, and finding out what they are before any device is opened. */
#include "tools/arrays.h"
#include "tools/volume/volume.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

file_array *array_set_find(array_set *set, const char *name)
{
    for (int i = 0; i < set->count; i++)
        if (!strcmp(set->arrays[i].file.name, name))
            return &set->arrays[i];
    return NULL;
}

file_array *array_set_first(array_set *set, array_role role)
{
    for (int i = 0; i < set->count; i++)
        if (set->arrays[i].role == role)
            return &set->arrays[i];
    return NULL;
}

/* The path with its links followed, as far as it exists. */
static void resolve(const char *path, char resolved[PATH_MAX])
{
    char folder[PATH_MAX], name[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    snprintf(name, sizeof name, "%s", path);
    if (realpath(path, resolved))
        return;
    if (realpath(dirname(folder), resolved))
        snprintf(strchr(resolved, '\0'), PATH_MAX - strlen(resolved), "/%s", basename(name));
    else
        snprintf(resolved, PATH_MAX, "%s", path);
}

static bool is_one_file(const char *a, const char *b)
{
    char first[PATH_MAX], second[PATH_MAX];
    resolve(a, first);
    resolve(b, second);
    return !strcmp(first, second);
}

static ashlar_status add_array(array_set *set, const char *text, array_role role)
{
    named_text file;
    COMMAND_TRY(named_split(text, "NAME=FILE", &file));
    if (array_set_find(set, file.name))
        return COMMAND_WRONG("there is already an array named '%s'", file.name);
    if (set->count == ASHLAR_MAX_BINDINGS)
        return COMMAND_WRONG("there can be at most %d arrays", ASHLAR_MAX_BINDINGS);
    for (int i = 0; i < set->count && role != ARRAY_IN; i++)
        if (set->arrays[i].role != ARRAY_IN && is_one_file(set->arrays[i].file.text, file.text))
            return COMMAND_WRONG("'%s' is already written to that file", set->arrays[i].file.name);
    file_array *added = &set->arrays[set->count++];
    *added = (file_array){.file = file,
                          .role = role,
                          .saved_as = role == ARRAY_IN ? NULL : added,
                          .params.struct_size = sizeof(ashlar_array_params),
                          .stored.struct_size = sizeof(ashlar_file_info),
                          .output.struct_size = sizeof(ashlar_file_params)};
    return ASHLAR_OK;
}

ashlar_status option_in(void *target, const char *text)
{
    return add_array(target, text, ARRAY_IN);
}

ashlar_status option_out(void *target, const char *text)
{
    return add_array(target, text, ARRAY_OUT);
}

ashlar_status option_inout(void *target, const char *text)
{
    return add_array(target, text, ARRAY_INOUT);
}

ashlar_status array_set_check_names(array_set *set, const char *name, const per_array *option)
{
    for (const named_text *one = option->one; one < option->one + option->count; one++)
        if (!array_set_find(set, one->name))
            return COMMAND_WRONG("--%s %s=%s: there is no array named '%s'", name, one->name,
                                 one->text, one->name);
    return ASHLAR_OK;
}

static ashlar_status read_options(const array_set *set, file_array *one)
{
    const char *name = one->params.name = one->file.name;
    const char *shape = per_array_get(&set->shape, name), *type = per_array_get(&set->type, name);
    one->params.layout = per_array_get(&set->layout, name);
    if (shape)
        COMMAND_TRY(option_read("shape", option_shape, &one->params.shape, shape));
    return type ? option_read("type", option_type, &one->params.type, type) : ASHLAR_OK;
}

static ashlar_status describe_input(file_array *one)
{
    const char *format;
    COMMAND_TRY(volume_describe(one->file.text, &one->params, &one->stored, &format));
    one->params.type = one->stored.type;
    one->params.shape = one->stored.shape;
    one->output.raw = !strcmp(format, "raw");
    if (one->role == ARRAY_INOUT && !one->output.raw && strcmp(format, "npy") != 0)
        return COMMAND_WRONG("%s: %s files are only read; use --in and --out", one->file.text,
                             format);
    return ASHLAR_OK;
}

static ashlar_status describe_output(file_array *one, const file_array *model)
{
    if (model && !one->params.type)
        one->params.type = model->params.type;
    if (model && !one->params.shape.rank)
        one->params.shape = model->params.shape;
    if (!one->params.type || !one->params.shape.rank)
        return COMMAND_WRONG("with no input, '%s' needs --shape and --type", one->file.name);
    return volume_output_params(one->file.text, &one->output);
}

ashlar_status array_check_destination(const char *path)
{
    char resolved[PATH_MAX];
    struct stat status;
    resolve(path, resolved);
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "cannot write %s: %s", path, strerror(EISDIR));
    bool needs_draft = !exists || S_ISREG(status.st_mode);
    if ((exists && access(path, W_OK) != 0) ||
        (needs_draft && access(dirname(resolved), W_OK) != 0))
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
    return ASHLAR_OK;
}

ashlar_status array_set_describe(array_set *set)
{
    COMMAND_TRY(array_set_check_names(set, "layout", &set->layout));
    COMMAND_TRY(array_set_check_names(set, "pool", &set->pool));
    COMMAND_TRY(array_set_check_names(set, "shape", &set->shape));
    COMMAND_TRY(array_set_check_names(set, "type", &set->type));
    for (file_array *one = set->arrays; one < set->arrays + set->count; one++) {
        COMMAND_TRY(read_options(set, one));
        if (one->role != ARRAY_OUT)
            COMMAND_TRY(describe_input(one));
    }
    const file_array *first_input = array_set_first(set, ARRAY_IN);
    if (!first_input)
        first_input = array_set_first(set, ARRAY_INOUT);
    for (file_array *one = set->arrays; one < set->arrays + set->count; one++) {
        if (one->role == ARRAY_OUT)
            COMMAND_TRY(describe_output(one, first_input));
        if (one->role != ARRAY_IN && !set->saves_nothing)
            COMMAND_TRY(array_check_destination(one->file.text));
    }
    return ASHLAR_OK;
}

void array_set_release(array_set *set)
{
    for (int i = 0; i < set->count; i++) {
        ashlar_array_release(set->arrays[i].array);
        ashlar_type_release(set->arrays[i].stored.type);
    }
    ashlar_context_release(set->context);
    ashlar_registry_release(set->context_params.registry);
}
