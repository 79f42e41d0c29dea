/* Deciding where a command's arrays live, and moving them between files and there. */
#include "tools/arrays.h"

#include <string.h>
#include <strings.h>

/* The arrays' share of the devices' memory; the rest is for halos and staging. */
#define RESIDENT_SHARE 0.75

ashlar_status array_set_connect(array_set *set)
{
    set->context_params.struct_size = sizeof set->context_params;
    set->context_params.log = command_log;
    COMMAND_TRY(ashlar_context_create(&set->context_params, &set->context));
    return ashlar_device_count(set->context, &set->device_count);
}

/* An even split is held back by the smallest device. */
static ashlar_status find_room(const array_set *set, double *room_bytes)
{
    uint64_t least = UINT64_MAX;
    for (int device = 0; device < set->device_count; device++) {
        ashlar_device_info info = {.struct_size = sizeof info};
        COMMAND_TRY(ashlar_device_describe(set->context, device, &info));
        least = info.memory_bytes < least ? info.memory_bytes : least;
    }
    uint64_t budget = set->context_params.budget_bytes;
    *room_bytes =
        RESIDENT_SHARE * set->device_count * (double)(budget && budget < least ? budget : least);
    return ASHLAR_OK;
}

/* Asks the layout, with one cell in a tile that is absent. */
static bool can_drop_tiles(const array_set *set, const file_array *one)
{
    ashlar_layout_params params = {.struct_size = sizeof params,
                                   .registry = set->context_params.registry,
                                   .spec = one->params.layout,
                                   .type = one->params.type,
                                   .shape.rank = one->params.shape.rank,
                                   .placement = &(const uint32_t){ASHLAR_ABSENT},
                                   .placement_count = 1};
    for (int axis = 0; axis < params.shape.rank; axis++)
        params.shape.extent[axis] = 1;
    ashlar_layout *layout;
    if (ashlar_layout_create(&params, &layout) != ASHLAR_OK)
        return false;
    bool sparse = ashlar_layout_get_plan(layout)->traits & ASHLAR_LAYOUT_SPARSE;
    ashlar_layout_release(layout);
    return sparse;
}

static ashlar_status decide_streaming(array_set *set)
{
    double room_bytes;
    uint64_t dense_bytes = 0; /* a sparse input is made while its dense form is still there */
    COMMAND_TRY(find_room(set, &room_bytes));
    for (int i = 0; i < set->count; i++) {
        uint64_t bytes;
        if (set->arrays[i].role == ARRAY_BETWEEN)
            continue;
        COMMAND_TRY(command_storage(set->context_params.registry, &set->arrays[i].params, &bytes));
        room_bytes -= (double)bytes;
        if (bytes > dense_bytes && !set->arrays[i].saved_as && can_drop_tiles(set, &set->arrays[i]))
            dense_bytes = bytes;
    }
    set->streamed |= room_bytes < (double)dense_bytes;
    return ASHLAR_OK;
}

/* Tiles are linear, so another layout counts only for an array that the devices can take whole. */
static ashlar_status needs_layout(const array_set *set, const file_array *one, bool *needs)
{
    double room_bytes;
    uint64_t bytes;
    COMMAND_TRY(find_room(set, &room_bytes));
    COMMAND_TRY(command_storage(set->context_params.registry, &one->params, &bytes));
    *needs = one->params.layout && strcasecmp(one->params.layout, "linear") != 0 &&
             (double)bytes <= room_bytes;
    return ASHLAR_OK;
}

static ashlar_file_params file_params(const ashlar_dataset_info *info, int64_t offset_bytes)
{
    return (ashlar_file_params){sizeof(ashlar_file_params), !strcmp(info->format, "raw"), true,
                                .offset_bytes = (uint64_t)offset_bytes};
}

/* A file that is mapped can serve a CPU in place. Any other is reached through its store. */
static ashlar_status create_over(const array_set *set, file_array *one, ashlar_dataset *dataset)
{
    ashlar_dataset_info info = array_dataset_info(dataset);
    bool is_input = dataset == one->input;
    ashlar_array_params params = one->params;
    ashlar_file_params file = file_params(&info, is_input ? one->offset_bytes : 0);
    params.layout = NULL;
    params.pool = NULL;
    params.read_only = is_input;
    ashlar_status status = ASHLAR_ERROR_UNSUPPORTED;
    if (info.map_path)
        status = ashlar_file_load(set->context, info.map_path, &params, &file, &one->array);
    one->holder = (array_holder){is_input ? NULL : dataset, status == ASHLAR_OK};
    one->filled = is_input || one->role == ARRAY_OUT;
    params.store = info.store;
    return status == ASHLAR_ERROR_UNSUPPORTED
               ? ashlar_array_create(set->context, &params, &one->array)
               : status;
}

/* Leaves an array's cells in a file, so that it may pass the host's memory. */
static ashlar_status create_on_disk(const array_set *set, file_array *one)
{
    bool in_memory = false;
    COMMAND_TRY(needs_layout(set, one, &in_memory));
    if (in_memory)
        return ASHLAR_OK;
    if (!one->saved_as)
        return create_over(set, one, one->input);
    if (!one->draft) {
        ashlar_dataset_params quiet = one->saved_as->output;
        quiet.log = NULL;
        COMMAND_TRY(array_create_draft(one->saved_as->file.text, &quiet, &one->draft));
    }
    return create_over(set, one, one->draft);
}

static ashlar_status create_array(array_set *set, file_array *one)
{
    static const ashlar_split over_all = {.struct_size = sizeof over_all};
    if (one->role == ARRAY_BETWEEN) {
        one->params.transient = one->filled = true;
        return ashlar_array_create(set->context, &one->params, &one->array);
    }
    const char *pool = per_array_get(&set->pool, one->file.name);
    bool streamed = set->streamed && (!pool || !strcasecmp(pool, "host"));
    one->params.split = set->device_count > 1 ? &over_all : NULL;
    if (streamed)
        COMMAND_TRY(create_on_disk(set, one));
    if (one->array)
        return ASHLAR_OK;
    if (streamed || pool)
        COMMAND_TRY(ashlar_pool_named(set->context, streamed ? "host" : pool, &one->params.pool));
    return ashlar_array_create(set->context, &one->params, &one->array);
}

ashlar_status array_set_create(array_set *set)
{
    for (int i = 0; i < set->count; i++)
        set->arrays[i].params.layout = command_untuned(set->arrays[i].params.layout);
    COMMAND_TRY(decide_streaming(set));
    for (int i = 0; i < set->count; i++)
        COMMAND_TRY(create_array(set, &set->arrays[i]));
    return ASHLAR_OK;
}

static ashlar_status copy_with(ashlar_array *array, ashlar_dataset *dataset, bool writes)
{
    ashlar_array_info info = {.struct_size = sizeof info};
    ashlar_array *stored;
    COMMAND_TRY(ashlar_array_describe(array, &info));
    COMMAND_TRY(ashlar_array_create(
        info.context,
        ASHLAR_PARAMS(ashlar_array_params, .store = array_dataset_info(dataset).store), &stored));
    ashlar_status status =
        writes ? ashlar_copy(stored, array, NULL) : ashlar_copy(array, stored, NULL);
    ashlar_array_release(stored);
    return status;
}

static ashlar_status read_array(const array_set *set, file_array *one)
{
    if (one->filled)
        return ASHLAR_OK;
    if (one->role == ARRAY_OUT)
        return ashlar_fill(one->array, NULL, NULL);
    COMMAND_TRY(copy_with(one->array, one->input, false));
    if (one->saved_as || !can_drop_tiles(set, one)) /* absent tiles would discard writes */
        return ASHLAR_OK;
    ashlar_array *sparse;
    COMMAND_TRY(ashlar_array_create_sparse(one->array, &one->params, &sparse));
    ashlar_array_release(one->array);
    one->array = sparse;
    return ASHLAR_OK;
}

ashlar_status array_set_read(array_set *set)
{
    for (int i = 0; i < set->count; i++)
        COMMAND_TRY(read_array(set, &set->arrays[i]));
    return ASHLAR_OK;
}

ashlar_status array_set_load(array_set *set)
{
    COMMAND_TRY(array_set_describe(set));
    COMMAND_TRY(array_set_connect(set));
    COMMAND_TRY(array_set_create(set));
    return array_set_read(set);
}

ashlar_status array_set_stream(array_set *set)
{
    for (file_array *one = set->arrays; one < set->arrays + set->count; one++) {
        ashlar_array_release(one->array);
        one->array = NULL;
    }
    set->streamed = true;
    COMMAND_TRY(array_set_create(set));
    return array_set_read(set);
}

/* Gives the draft that has an output's cells. */
static ashlar_status finish_output(const file_array *one, ashlar_dataset **draft)
{
    *draft = one->holder.draft ? one->holder.draft : one->draft;
    if (!one->holder.draft)
        return copy_with(one->array, *draft, true);
    ashlar_dataset_info info = array_dataset_info(*draft);
    ashlar_file_params file = file_params(&info, 0);
    return one->holder.mapped ? ashlar_file_save(one->array, info.map_path, &file) : ASHLAR_OK;
}

ashlar_status array_set_save(array_set *set)
{
    ashlar_dataset *drafts[ASHLAR_MAX_BINDINGS];
    size_t count = 0;
    for (file_array *one = set->arrays; one < set->arrays + set->count; one++)
        if (one->role == ARRAY_OUT || one->role == ARRAY_INOUT)
            COMMAND_TRY(finish_output(one, &drafts[count++]));
    return ashlar_dataset_commit(drafts, count);
}

ashlar_status array_set_save_result(array_set *set, ashlar_array *result, const char *path)
{
    ashlar_array_info info = {.struct_size = sizeof info};
    COMMAND_TRY(ashlar_array_describe(result, &info));
    return ashlar_dataset_save(result, path,
                               ASHLAR_PARAMS(ashlar_dataset_params,
                                             .like = array_set_model(set, &info.shape),
                                             .log = command_log));
}
