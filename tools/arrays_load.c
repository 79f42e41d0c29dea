/* Deciding where a command's arrays live, and moving them between files and there. */
#include "tools/arrays.h"
#include "tools/volume/volume.h"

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
        COMMAND_TRY(command_storage(set->context_params.registry, &set->arrays[i].params, &bytes));
        room_bytes -= (double)bytes;
        if (bytes > dense_bytes && !set->arrays[i].saved_as && can_drop_tiles(set, &set->arrays[i]))
            dense_bytes = bytes;
    }
    set->streamed |= room_bytes < (double)dense_bytes;
    return ASHLAR_OK;
}

static bool allows_layout(const file_array *one, const char *spec)
{
    return !one->params.layout || !strcasecmp(one->params.layout, spec);
}

/* Backs an array with a file, so that it may pass the host's memory. Leaves it NULL where its
 * layout or type is not a file's. */
static ashlar_status create_on_disk(array_set *set, file_array *one)
{
    ashlar_array_params params = one->params;
    params.layout = NULL;
    if (!one->saved_as && one->stored.mappable && allows_layout(one, one->stored.layout)) {
        params.read_only = one->filled = true;
        return volume_load(set->context, one->file.text, &params, true, &one->array);
    }
    const file_array *output = one->saved_as; /* for a scratch file, any output's place will do */
    for (int i = 0; i < set->count && !output; i++)
        output = set->arrays[i].saved_as;
    if (!output || !allows_layout(one, "linear"))
        return ASHLAR_OK;
    ashlar_status status =
        ashlar_file_create(set->context, output->file.text, &params, &output->output, &one->array);
    one->filled = status == ASHLAR_OK && one->role == ARRAY_OUT;
    return status == ASHLAR_ERROR_UNSUPPORTED ? ASHLAR_OK : status;
}

static ashlar_status create_array(array_set *set, file_array *one)
{
    static const ashlar_split over_all = {.struct_size = sizeof over_all};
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

static ashlar_status read_array(const array_set *set, file_array *one)
{
    if (one->filled)
        return ASHLAR_OK;
    if (one->role == ARRAY_OUT)
        return ashlar_fill(one->array, NULL, NULL);
    COMMAND_TRY(volume_read(one->array, one->file.text));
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

ashlar_status array_set_save(array_set *set)
{
    for (file_array *one = set->arrays; one < set->arrays + set->count; one++)
        if (one->role != ARRAY_IN)
            COMMAND_TRY(ashlar_file_save(one->array, one->file.text, &one->output));
    return ASHLAR_OK;
}
