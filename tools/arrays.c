/* Naming a command's arrays, and finding out what they are before any device is opened. */
#include "tools/arrays.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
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

static ashlar_status append(array_set *set, file_array one)
{
    if (set->count == ASHLAR_MAX_BINDINGS)
        return COMMAND_WRONG("there can be at most %d arrays", ASHLAR_MAX_BINDINGS);
    one.params.struct_size = sizeof one.params;
    one.output.struct_size = sizeof one.output;
    set->arrays[set->count++] = one;
    return ASHLAR_OK;
}

ashlar_status array_set_add_between(array_set *set, const char *name, const file_array *like)
{
    file_array one = {.role = ARRAY_BETWEEN, .like = like};
    snprintf(one.file.name, sizeof one.file.name, "%s", name);
    return append(set, one);
}

static ashlar_status add_array(array_set *set, const char *text, array_role role)
{
    named_text file;
    COMMAND_TRY(named_split(text, "NAME=FILE", &file));
    if (array_set_find(set, file.name))
        return COMMAND_WRONG("there is already an array named '%s'", file.name);
    for (int i = 0; i < set->count && role != ARRAY_IN; i++)
        if (set->arrays[i].role != ARRAY_IN && is_one_file(set->arrays[i].file.text, file.text))
            return COMMAND_WRONG("'%s' is already written to that file", set->arrays[i].file.name);
    const file_array *saved_as = role == ARRAY_IN ? NULL : &set->arrays[set->count];
    return append(set, (file_array){file, role, saved_as});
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

static bool has_input(const file_array *one)
{
    return one->role == ARRAY_IN || one->role == ARRAY_INOUT;
}

static ashlar_status read_options(const array_set *set, file_array *one)
{
    const char *name = one->params.name = one->file.name;
    if (one->like)
        return ASHLAR_OK;
    const char *shape = per_array_get(&set->shape, name), *type = per_array_get(&set->type, name);
    one->params.layout = per_array_get(&set->layout, name);
    if (shape)
        COMMAND_TRY(option_read("shape", option_shape, &one->params.shape, shape));
    const char *offset = (has_input(one) ? per_array_get : per_array_own)(&set->offset, name);
    if (offset)
        COMMAND_TRY(option_read("offset", option_count, &one->offset_bytes, offset));
    if (one->offset_bytes && one->role != ARRAY_IN)
        return COMMAND_WRONG("'%s' is written, so it takes no --offset; use --in and --out", name);
    return type ? option_read("type", option_type, &one->params.type, type) : ASHLAR_OK;
}

ashlar_dataset_info array_dataset_info(ashlar_dataset *dataset)
{
    ashlar_dataset_info info = {.struct_size = sizeof info};
    ashlar_dataset_describe(dataset, &info);
    return info;
}

static ashlar_status describe_input(file_array *one)
{
    COMMAND_TRY(ashlar_dataset_open(one->file.text,
                                    ASHLAR_PARAMS(ashlar_dataset_params, .type = one->params.type,
                                                  .shape = one->params.shape,
                                                  .offset_bytes = (uint64_t)one->offset_bytes),
                                    &one->input));
    ashlar_dataset_info info = array_dataset_info(one->input);
    one->params.type = info.type;
    one->params.shape = info.shape;
    return ASHLAR_OK;
}

ashlar_dataset *array_set_model(array_set *set, const ashlar_shape *shape)
{
    ashlar_dataset *other = NULL;
    for (const file_array *one = set->arrays; one < set->arrays + set->count; one++) {
        if (!one->input || !array_dataset_info(one->input).geometry)
            continue;
        if (!strcmp(command_shape(&one->params.shape).text, command_shape(shape).text))
            return one->input;
        other = other ? other : one->input;
    }
    return other;
}

/* How to write a copy of an input: stored integers keep their scale. */
static ashlar_dataset_params copy_params(ashlar_dataset *input)
{
    ashlar_dataset_info info = array_dataset_info(input);
    ashlar_type_info type = {.struct_size = sizeof type};
    ashlar_type_describe(info.type, &type);
    bool unscaled = type.kind == ASHLAR_KIND_SIGNED || type.kind == ASHLAR_KIND_UNSIGNED;
    return (ashlar_dataset_params){.struct_size = sizeof(ashlar_dataset_params),
                                   .like = input,
                                   .slope = unscaled ? info.slope : 0,
                                   .intercept = info.intercept,
                                   .log = command_log};
}

/* What is updated keeps its format. */
static ashlar_status describe_inout(file_array *one)
{
    ashlar_dataset_info info = array_dataset_info(one->input);
    static const char *const pairs[] = {".hdr", ".img", ".hdr.gz", ".img.gz"};
    size_t length = strlen(one->file.text);
    for (size_t i = 0; i < COMMAND_COUNT(pairs) && !strcmp(info.format, "NIfTI"); i++)
        if (length > strlen(pairs[i]) &&
            !strcasecmp(one->file.text + length - strlen(pairs[i]), pairs[i]))
            return COMMAND_WRONG("%s: a pair of .hdr and .img is only read; use --in and --out",
                                 one->file.text);
    one->output = copy_params(one->input);
    one->output.format = info.format;
    return ASHLAR_OK;
}

static ashlar_status describe_output(array_set *set, file_array *one, const file_array *model)
{
    if (model && !one->params.type)
        one->params.type = model->params.type;
    if (model && !one->params.shape.rank)
        one->params.shape = model->params.shape;
    if (!one->params.type || !one->params.shape.rank)
        return COMMAND_WRONG("with no input, '%s' needs --shape and --type", one->file.name);
    one->output.type = one->params.type;
    one->output.shape = one->params.shape;
    one->output.like = array_set_model(set, &one->params.shape);
    one->output.log = command_log;
    return ASHLAR_OK;
}

ashlar_status array_create_draft(const char *path, const ashlar_dataset_params *params,
                                 ashlar_dataset **draft)
{
    ashlar_status status = ashlar_dataset_create(path, params, draft);
    return status == ASHLAR_ERROR_FILE
               ? COMMAND_FAIL(ASHLAR_ERROR_FILE, "cannot write %s", ashlar_error_message())
               : status;
}

ashlar_status array_convert(ashlar_dataset *input, const char *path)
{
    ashlar_dataset_params params = copy_params(input);
    ashlar_dataset *draft;
    COMMAND_TRY(array_create_draft(path, &params, &draft));
    ashlar_status status =
        ashlar_store_copy(array_dataset_info(draft).store, array_dataset_info(input).store);
    if (status == ASHLAR_OK)
        status = ashlar_dataset_commit(&draft, 1);
    ashlar_dataset_release(draft);
    return status;
}

ashlar_status array_try_draft(const char *path)
{
    struct stat status;
    /* To open a pipe and close it would end its reader's input. */
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return ASHLAR_OK;
    ashlar_dataset *draft;
    COMMAND_TRY(array_create_draft(
        path, ASHLAR_PARAMS(ashlar_dataset_params, ashlar_type_named("u8"), {2, {1, 1}}), &draft));
    ashlar_dataset_release(draft);
    return ASHLAR_OK;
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
    COMMAND_TRY(array_set_check_names(set, "offset", &set->offset));
    for (file_array *one = set->arrays; one < set->arrays + set->count; one++) {
        COMMAND_TRY(read_options(set, one));
        if (has_input(one))
            COMMAND_TRY(describe_input(one));
    }
    const file_array *first_input = array_set_first(set, ARRAY_IN);
    if (!first_input)
        first_input = array_set_first(set, ARRAY_INOUT);
    for (file_array *one = set->arrays; one < set->arrays + set->count; one++) {
        if (one->role == ARRAY_IN)
            continue;
        COMMAND_TRY(one->role == ARRAY_INOUT
                        ? describe_inout(one)
                        : describe_output(set, one, one->like ? one->like : first_input));
        if (one->role == ARRAY_BETWEEN)
            one->params.layout = NULL;
        else if (!set->saves_nothing)
            COMMAND_TRY(array_create_draft(one->file.text, &one->output, &one->draft));
    }
    return ASHLAR_OK;
}

void array_set_release(array_set *set)
{
    for (int i = 0; i < set->count; i++)
        ashlar_array_release(set->arrays[i].array);
    ashlar_context_release(set->context);
    for (int i = 0; i < set->count; i++) {
        ashlar_dataset_release(set->arrays[i].input);
        ashlar_dataset_release(set->arrays[i].draft);
    }
    ashlar_registry_release(set->context_params.registry);
}
