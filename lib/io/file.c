/* The public calls on files. */
#include <ashlar/file.h>

#include "lib/array/array.h"
#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/base/params.h"
#include "lib/io/cells.h"
#include "lib/io/draft.h"
#include "lib/io/mapped.h"
#include "lib/io/system.h"

static ashlar_status decode(const ash_input_file *input, ashlar_array *array)
{
    ash_channel channel = ash_file_channel(input);
    return ash_file_decode(input, array, &channel);
}

static ashlar_status write_run(void *user, const ashlar_box *chunk, int plane, void *data,
                               size_t bytes)
{
    (void)chunk;
    (void)plane;
    return ash_write_all(((const ash_draft *)user)->descriptor, data, bytes);
}

static ashlar_status describe(const ash_input_file *input, ashlar_file_info *info)
{
    ashlar_file_info ours = {.type = input->type,
                             .shape = input->shape,
                             .layout = ash_input_file_layout(input),
                             .mappable = !ash_input_file_obstacle(input)};
    ASH_TRY(ASH_WRITE_INFO(info, &ours));
    ash_type_retain(input->type);
    return ASHLAR_OK;
}

ashlar_status ashlar_file_describe(const char *path, const ashlar_array_params *array_params,
                                   const ashlar_file_params *params, ashlar_file_info *info)
{
    ASH_NEED(path);
    ashlar_array_params wanted;
    ashlar_file_params ours;
    ASH_TRY(ASH_READ_PARAMS(&wanted, array_params));
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ash_input_file input;
    ashlar_status status = ash_input_file_open(&input, path, &wanted, &ours, false);
    if (status == ASHLAR_OK)
        status = describe(&input, info);
    ash_input_file_close(&input);
    return ash_name_file(status, path);
}

static ashlar_status load(ashlar_context *context, ash_input_file *input,
                          ashlar_array_params params, bool map, ashlar_array **array)
{
    params.type = input->type;
    params.shape = input->shape;
    if (map)
        return ash_mapped_load(context, input, &params, array);
    if (params.store)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "to load into a store, use ashlar_file_read()");
    if (params.read_only)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "read_only is for a file that is mapped");
    ASH_TRY(ashlar_array_create(context, &params, array));
    ashlar_status status = decode(input, *array);
    if (status != ASHLAR_OK) {
        ashlar_array_release(*array);
        *array = NULL;
    }
    return status;
}

ashlar_status ashlar_file_load(ashlar_context *context, const char *path,
                               const ashlar_array_params *array_params,
                               const ashlar_file_params *params, ashlar_array **array)
{
    ASH_NEED(array);
    *array = NULL;
    ASH_NEED(context);
    ASH_NEED(path);
    ashlar_array_params wanted;
    ashlar_file_params ours;
    ASH_TRY(ASH_READ_PARAMS(&wanted, array_params));
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ash_input_file input;
    ashlar_status status =
        ash_input_file_open(&input, path, &wanted, &ours, ours.map && !wanted.read_only);
    if (status == ASHLAR_OK)
        status = load(context, &input, wanted, ours.map, array);
    ash_input_file_close(&input);
    return ash_name_file(status, path);
}

ashlar_status ashlar_file_read(ashlar_array *array, const char *path,
                               const ashlar_file_params *params)
{
    ASH_NEED(array);
    ASH_NEED(path);
    ashlar_file_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ashlar_array_params wanted = {.type = array->part.store->type, .shape = array->part.view.shape};
    ash_input_file input;
    ashlar_status status = ash_input_file_open(&input, path, &wanted, &ours, false);
    if (status == ASHLAR_OK)
        status = decode(&input, array);
    ash_input_file_close(&input);
    return ash_name_file(status, path);
}

ashlar_status ashlar_file_create(ashlar_context *context, const char *path,
                                 const ashlar_array_params *array_params,
                                 const ashlar_file_params *params, ashlar_array **array)
{
    ASH_NEED(array);
    *array = NULL;
    ASH_NEED(context);
    ASH_NEED(path);
    ASH_NEED(array_params);
    ashlar_array_params wanted;
    ashlar_file_params ours;
    ASH_TRY(ASH_READ_PARAMS(&wanted, array_params));
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ASH_TRY(ash_file_check_writing(&ours));
    return ash_name_file(ash_mapped_create(context, path, &wanted, ours.raw, array), path);
}

static ashlar_status write_draft(ash_draft *draft, ashlar_array *array, const char *path, bool raw)
{
    size_t header_bytes = 0;
    ASH_TRY(ash_draft_open(draft, path, false));
    ASH_TRY(ash_draft_begin(draft, array->part.store->type, &array->part.view.shape, raw,
                            &header_bytes));
    ASH_TRY(ash_file_encode(array, &(ash_channel){write_run, draft}));
    return ash_draft_commit(draft);
}

ashlar_status ashlar_file_save(ashlar_array *array, const char *path,
                               const ashlar_file_params *params)
{
    ASH_NEED(array);
    ASH_NEED(path);
    ashlar_file_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    bool saved = false;
    ashlar_status status = ash_mapped_save(array, path, ours.raw, &saved);
    if (!saved) {
        ASH_TRY(ash_file_check_writing(&ours));
        ash_draft draft;
        status = write_draft(&draft, array, path, ours.raw);
        ash_draft_close(&draft);
    }
    return ash_name_file(status, path);
}
