/* A request: one run's source and arguments, checked and copied. */
#include "lib/query/request.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/base/params.h"

#include <stdlib.h>
#include <string.h>

ash_binding ash_elementwise(const char *name, const ash_part *part, ashlar_access access)
{
    ash_binding binding = {name, *part, access, .declared = true};
    for (int axis = 0; axis < part->view.shape.rank; axis++)
        binding.axes[axis] = (ashlar_reach_axis){axis, .scale = 1, .divisor = 1};
    return binding;
}

static ashlar_status note_type(ash_request *request, const char *name, const ashlar_type *type)
{
    if (type->has_f64 && !request->f64)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "'%s' is of type %s, but a device of the context has no f64", name,
                        type->name);
    request->digest = ash_digest(request->digest, name, strlen(name) + 1);
    request->digest = ash_digest(request->digest, &type->digest, sizeof type->digest);
    return ASHLAR_OK;
}

static ashlar_status add_input(ash_request *request, const char *name, const ash_part *part)
{
    const ashlar_shape *shape = &part->view.shape;
    if (request->input_count == ASH_MAX_INPUTS + (request->source == ASHLAR_FROM_HOST))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a query has more than %d arrays", ASH_MAX_INPUTS);
    if (part->store->context != request->query->context)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%s' belongs to another context", name);
    if (!request->source_type) {
        request->source_type = ash_type_retain(part->store->type);
        request->shape = *shape;
    }
    bool scalar = !ash_shape_equal(shape, &request->shape);
    if (scalar && ash_cell_count(shape->rank, shape->extent) != 1)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%s' has the shape %s, but '%s' has %s", name,
                        ash_format(shape->rank, shape->extent, "x").text,
                        request->source == ASHLAR_FROM_ARRAYS ? request->names[0] : "the source",
                        ash_format(request->shape.rank, request->shape.extent, "x").text);
    char *copy = memcpy(request->names[request->input_count], name, strlen(name) + 1);
    request->scalars |= (uint32_t)scalar << request->input_count;
    ash_binding *binding = &request->inputs[request->input_count++];
    *binding = ash_elementwise(copy, part, ASHLAR_READ);
    for (int axis = 0; scalar && axis < shape->rank; axis++)
        binding->axes[axis].follows = ASHLAR_WHOLE_AXIS;
    ash_resource_retain(&part->store->resource);
    request->digest = ash_digest(request->digest, "[]", 2);
    return note_type(request, name, part->store->type);
}

static ashlar_status add_value(ash_request *request, const ashlar_arg *arg)
{
    if (request->value_count == ASH_MAX_QUERY_VALUES + (request->source == ASHLAR_FROM_VALUE))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a query has more than %d values",
                        ASH_MAX_QUERY_VALUES);
    if (!arg->value)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a query's argument '%s' is no array and no value",
                        arg->name);
    void *room = malloc(ash_value_max_bytes(arg));
    if (!room)
        return ASH_FAIL_MEMORY();
    ashlar_status status = ash_value_read(arg, room, &request->values[request->value_count]);
    if (status != ASHLAR_OK) {
        free(room);
        return status;
    }
    request->value_count++;
    return note_type(request, arg->name, arg->type);
}

/* An integer becomes an i32 if it fits. A float has the precision of a source of floats, or else
 * is a real. */
static ashlar_status add_number(ash_request *request, ashlar_arg arg)
{
    const ashlar_type *source = request->source_type;
    size_t bytes = source && source->kind == ASHLAR_KIND_COMPLEX ? source->component_bytes
                   : source && source->kind == ASHLAR_KIND_FLOAT
                       ? ASH_MAX(source->component_bytes, sizeof(float))
                   : request->f64 ? sizeof(double)
                                  : sizeof(float);
    bool real = arg.type->kind == ASHLAR_KIND_FLOAT;
    const ashlar_type *type = real ? ash_type_builtin(ASHLAR_KIND_FLOAT, bytes, 1)
                                   : ash_type_builtin(ASHLAR_KIND_SIGNED, sizeof(int32_t), 1);
    uint64_t number = 0;
    ashlar_status status = ash_type_convert(type, &number, arg.type, arg.value);
    if (status != ASHLAR_OK && real) {
        ash_error_prefix("argument '%s'", arg.name);
        return status;
    }
    if (status == ASHLAR_OK)
        arg = (ashlar_arg){.name = arg.name, .type = type, .value = &number};
    return add_value(request, &arg);
}

static bool is_plain_number(const ashlar_arg *arg)
{
    return arg->infer && !arg->array && arg->value && arg->type && arg->type->components == 1;
}

static ashlar_status add_arg(ash_request *request, const ashlar_arg *arg)
{
    ASH_TRY(ash_check_identifier(arg->name, "an argument"));
    bool taken = strcmp(arg->name, "it") == 0 || ash_is_reserved(arg->name);
    for (int i = 0; i < request->input_count; i++)
        taken |= strcmp(arg->name, request->names[i]) == 0;
    for (int i = 0; i < request->value_count; i++)
        taken |= strcmp(arg->name, request->values[i].name) == 0;
    if (taken)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the name '%s' is reserved, or given twice",
                        arg->name);
    if (is_plain_number(arg))
        return add_number(request, *arg);
    return arg->array ? add_input(request, arg->name, &arg->array->part) : add_value(request, arg);
}

static ashlar_status wrap_host(ash_request *request, const ashlar_query_run_params *params)
{
    const ashlar_type *type = request->source_type;
    ashlar_array_params wrap = {
        sizeof wrap,
        type,
        params->shape,
        .name = "a query's source",
        .read_only = true,
        .host = (void *)params->data,
        .host_bytes =
            (size_t)ash_cell_count(params->shape.rank, params->shape.extent) * type->size_bytes};
    ash_store *store = NULL;
    ASH_TRY(ash_store_create(request->query->context, &wrap, &store));
    ash_part whole = ash_part_whole(store);
    ashlar_status status = add_input(request, ASH_SOURCE_NAME, &whole);
    ash_resource_release(&store->resource);
    return status;
}

static ashlar_status read_source(ash_request *request, const ashlar_query_run_params *params)
{
    if ((unsigned)params->source > ASHLAR_FROM_HOST)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the source %d is unknown", (int)params->source);
    request->source = params->source;
    if (params->source == ASHLAR_FROM_ARRAYS)
        return ASHLAR_OK;
    bool is_range = params->source == ASHLAR_FROM_RANGE;
    const ashlar_type *type = is_range && !params->type ? ashlar_type_named("i32") : params->type;
    ASH_TRY(ash_type_check(type));
    ASH_TRY(ash_shape_check(&params->shape, type->size_bytes));
    request->shape = ash_view_whole(&params->shape).shape;
    request->source_type = ash_type_retain(type);
    request->range_first = params->first;
    if (!is_range) {
        ASH_NEED(params->data);
        return params->source == ASHLAR_FROM_HOST
                   ? wrap_host(request, params)
                   : add_value(request, &(ashlar_arg){.name = ASH_SOURCE_NAME,
                                                      .type = type,
                                                      .value = params->data});
    }
    int bits = 8 * (int)type->size_bytes - (type->kind == ASHLAR_KIND_SIGNED);
    int64_t most =
        type->kind == ASHLAR_KIND_FLOAT || bits >= 63 ? INT64_MAX : ((int64_t)1 << bits) - 1;
    int64_t cells = (int64_t)ash_cell_count(params->shape.rank, params->shape.extent);
    if (type->components != 1 || type->kind == ASHLAR_KIND_BOOL ||
        params->first < (type->kind == ASHLAR_KIND_UNSIGNED ? 0 : -most - 1) ||
        params->first > most - ASH_MAX(cells - 1, 0))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a range of %lld from %lld does not fit in %s",
                        (long long)cells, (long long)params->first, type->name);
    return note_type(request, "the range", type);
}

static ashlar_status read_axes(ash_request *request)
{
    const ashlar_step *aggregate = request->query->aggregate;
    unsigned axes = aggregate ? aggregate->axes : 0;
    int rank = request->shape.rank;
    if (axes >> rank)
        return ASH_FAIL(
            ASHLAR_ERROR_ARGUMENT, "%s runs along axis %d, but the shape %s has %d ax%s",
            ash_operation_name(aggregate->operation), ash_floor_log2(axes),
            ash_format(rank, request->shape.extent, "x").text, rank, rank == 1 ? "is" : "es");
    request->kept_axes = (uint16_t)(axes ? ((1U << rank) - 1) ^ axes : 0);
    return ASHLAR_OK;
}

ashlar_status ash_request_read(ash_request *request, ashlar_query *query,
                               const ashlar_query_run_params *params)
{
    request->query = query;
    request->digest = query->digest;
    request->progress = params->progress;
    request->progress_user = params->user;
    request->f64 = true;
    for (int i = 0; i < query->context->device_count; i++)
        request->f64 &= query->context->devices[i].info.has_f64;
    ASH_TRY(read_source(request, params));
    if (params->arg_count)
        ASH_NEED(params->args);
    /* Plain numbers come last, once the source's type is known. */
    for (int numbers = 0; numbers < 2; numbers++)
        for (size_t i = 0; i < params->arg_count; i++) {
            ashlar_arg arg;
            ASH_TRY(ASH_READ_ITEM(&arg, params->args, i));
            if (is_plain_number(&arg) == numbers)
                ASH_TRY(add_arg(request, &arg));
        }
    if (!request->source_type)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a query needs an array, or another source");
    bool wide = false;
    for (int axis = 0; axis < request->shape.rank; axis++)
        wide |= request->shape.extent[axis] >= ASH_WIDE_EXTENT;
    request->wide = wide;
    request->digest =
        ash_digest(request->digest, &(int){2 * request->shape.rank + wide}, sizeof(int));
    return read_axes(request);
}

void ash_request_clear(ash_request *request)
{
    for (int i = 0; i < request->input_count; i++)
        ash_resource_release(&request->inputs[i].part.store->resource);
    for (int i = 0; i < request->value_count; i++) {
        ash_value_release(&request->values[i]);
        free((void *)request->values[i].data);
    }
    ashlar_type_release(request->source_type);
    ashlar_type_release(request->ending);
}

static int lead_of(const ash_request *request)
{
    for (int i = 0; i < request->input_count; i++)
        if (!(request->scalars >> i & 1))
            return i;
    return -1;
}

const ash_part *ash_request_lead(const ash_request *request)
{
    int lead = lead_of(request);
    return lead < 0 ? NULL : &request->inputs[lead].part;
}

ash_task ash_request_task(const ash_request *request)
{
    return (ash_task){.context = request->query->context,
                      .bindings = request->inputs,
                      .binding_count = request->input_count,
                      .anchor = lead_of(request),
                      .rank = request->shape.rank,
                      .box = ash_box_whole(&request->shape),
                      .shard = -1,
                      .indivisible = lead_of(request) < 0,
                      .remote = request->remote};
}
