/* A variant: a user's kernel as it is compiled for one box of a piece. */
#include "lib/launch/variant.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/codegen/route.h"
#include "lib/codegen/typedef.h"
#include "lib/codegen/walk.h"
#include "lib/launch/footprint.h"
#include "lib/launch/value.h"
#include "lib/launch/value_type.h"
#include "lib/launch/walks.h"

#include <string.h>

const ashlar_box *ash_variant_served(const ash_variant *variant, int slot)
{
    const ash_variant_params *params = &variant->params;
    return variant->operands[slot].form.storage.based ? &params->box : &params->piece->box;
}

static void init_operand(ash_variant *variant, int slot, bool wide)
{
    const ash_variant_params *params = &variant->params;
    const ash_binding *binding = &params->call->task.bindings[slot];
    ash_storage_needs needs = {.wide_coordinates = wide, .cyclic = params->piece->cyclic[slot]};
    ashlar_box touched;
    if (params->narrow && binding->declared && !needs.cyclic) {
        touched = ash_binding_need(binding, &params->box);
        touched = ash_box_spanning(&touched, &binding->part.view.shape);
        needs.touched = &touched;
    }
    ash_operand *operand = &variant->operands[slot];
    ash_operand_init(operand, &params->piece->places[slot],
                     binding->pretends ? ASHLAR_UPDATE : binding->access, &needs);
    operand->form.footprint =
        ash_footprint_of(params->call, params->piece, slot, ash_variant_served(variant, slot),
                         operand->form.storage.based, params->lean);
}

ashlar_status ash_variant_init(ash_variant *variant, const ash_variant_params *params)
{
    const ash_call *call = params->call;
    const ash_source *source = &call->kernel->source;
    variant->params = *params;
    bool wide = false;
    for (int i = 0; i < source->array_count; i++)
        for (int axis = 0; axis < params->piece->places[i].view.shape.rank; axis++)
            wide |= params->piece->places[i].view.shape.extent[axis] >= ASH_WIDE_EXTENT;
    for (int i = 0; i < source->array_count; i++)
        init_operand(variant, i, wide);
    variant->walker = (ash_walker){.device = params->piece->device,
                                   .count = source->array_count,
                                   .driver = source->driver,
                                   .operands = variant->operands,
                                   .arrays = source->arrays,
                                   .body = source->body,
                                   .wanted = &call->plan.traversal,
                                   .box = &variant->params.box,
                                   .plain = params->plain || params->lean,
                                   .guesses = params->hinted};
    if (params->levels) {
        variant->walk = (ash_walk){0};
        variant->operands[params->levels->written].form.route.levelled = true;
        return ASHLAR_OK;
    }
    ash_route routes[ASHLAR_MAX_BINDINGS];
    ASH_TRY(ash_walk_choose(&variant->walker, &variant->walk, routes));
    for (int i = 0; i < source->array_count; i++)
        variant->operands[i].form.route = routes[i];
    return ASHLAR_OK;
}

bool ash_variant_reports(const ash_variant *variant)
{
    bool reports = false;
    for (int i = 0; i < variant->walker.count; i++)
        reports |= ash_footprint_reports(&variant->operands[i].form.footprint);
    return reports;
}

bool ash_variant_is_dry(const ash_variant *variant)
{
    bool dry = false;
    for (int i = 0; i < variant->walker.count; i++)
        dry |= variant->operands[i].form.footprint.noted;
    return dry;
}

static void emit_levels(ashlar_text *text, const ash_variant *variant, const ash_named_form *arrays,
                        const char *leave)
{
    const ash_call *call = variant->params.call;
    ash_levels_names names = {arrays, call->kernel->source.driver, leave};
    if (call->stepping.counter >= 0)
        names.counter = call->values[call->stepping.counter].name;
    ash_emit_levels(text, variant->params.levels, &names);
}

static void emit(ashlar_text *text, const void *user)
{
    const ash_variant *variant = user;
    const ash_call *call = variant->params.call;
    const ash_source *source = &call->kernel->source;
    const ash_walk *walk = variant->walk.kind != ASH_WALK_NONE ? &variant->walk : NULL;
    const char *leave = source->body.returns ? ASH_RETURN_FROM_BODY : NULL;
    ash_emit_prelude(text);
    if (ash_variant_reports(variant))
        ash_emit_record(text);
    if (walk)
        ash_emit_walk(text, walk);
    ash_named_form arrays[ASHLAR_MAX_BINDINGS];
    for (int i = 0; i < source->array_count; i++) {
        arrays[i] = ash_operand_named(&variant->operands[i], source->arrays[i].name);
        ash_emit_array(text, &arrays[i], walk);
    }
    if (walk)
        ash_emit_foreach(text, walk, arrays, source->array_count, leave);
    if (variant->params.levels)
        emit_levels(text, variant, arrays, leave);
    for (size_t i = 0; i < call->value_count; i++)
        if (call->values[i].type)
            ash_emit_typedef(text, call->values[i].type);
    bool open = source->body.rolled && source->body.has_open_loops;
    bool dry = ash_variant_is_dry(variant);
    if (walk && ash_variant_reports(variant) && (open || dry || source->has_includes))
        ash_emit_escape(text, arrays, source->array_count, open || dry);
    ash_user_kernel_emit(text, call->kernel, variant->params.hinted);
}

static ashlar_status check_type(const ashlar_type *type, const char *name, const ash_device *device)
{
    if (type && type->has_f64 && !device->info.has_f64)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "'%s' is of type %s, but %s has no f64", name,
                        type->name, device->info.name);
    return ASHLAR_OK;
}

static ashlar_status build(const ash_variant *variant, ash_kernel **kernel)
{
    const ash_call *call = variant->params.call;
    ash_device *device = variant->params.piece->device;
    struct key {
        uint64_t source;
        uint64_t value_types;
        ash_walk walk;
        ash_form forms[ASHLAR_MAX_BINDINGS];
    } key;
    key.source = call->kernel->digest + variant->params.hinted;
    if (variant->params.levels) {
        int counter = call->stepping.counter;
        const char *name = counter >= 0 ? call->values[counter].name : "";
        key.source = ash_digest(key.source, variant->params.levels, sizeof(ash_levels));
        key.source = ash_digest(key.source, name, strlen(name));
    }
    key.value_types = 0;
    key.walk = variant->walk;
    for (const ash_value *at = call->values; at < call->values + call->value_count; at++) {
        ASH_TRY(check_type(at->type, at->name, device));
        key.value_types += at->type ? at->type->digest : 0;
    }
    for (int i = 0; i < call->task.binding_count; i++) {
        const ash_binding *binding = &call->task.bindings[i];
        ASH_TRY(check_type(binding->part.store->type, binding->name, device));
        key.forms[i] = variant->operands[i].form;
    }
    ash_kernel_request request = {
        .name = call->kernel->source.name,
        .key = &key,
        .key_bytes =
            offsetof(struct key, forms) + (size_t)call->task.binding_count * sizeof(ash_form),
        .options = call->kernel->source.options.rest.data,
        .emit = emit,
        .user = variant,
    };
    ASH_TRY(ash_kernel_get(device, &request, kernel));
    return ash_value_types_learn(call, &request, *kernel);
}

/* The compiler would say this in many words about macros. */
static ashlar_status check_ranks(const ash_call *call)
{
    const ash_source *source = &call->kernel->source;
    for (int i = 0; i < source->array_count; i++) {
        const ashlar_shape *shape = &call->task.bindings[i].part.view.shape;
        uint32_t ranks = source->arrays[i].hints.ranks & ~1U;
        if (ranks && !(ranks >> shape->rank & 1))
            return ASH_FAIL(ASHLAR_ERROR_BUILD,
                            "%s: '%s' has the shape %s, of rank %d, but kernel '%s' uses it with "
                            "rank %d",
                            call->kernel->path, source->arrays[i].name,
                            ash_format(shape->rank, shape->extent, "x").text, shape->rank,
                            source->name, ash_floor_log2(ranks));
    }
    return ASHLAR_OK;
}

static bool rests_on_hints(const ash_variant *variant)
{
    bool rests = variant->params.call->kernel->source.hinted.length > 0 || variant->walk.masked;
    for (int i = 0; i < variant->walker.count; i++)
        rests |= variant->operands[i].form.route.held;
    return rests && variant->params.hinted && !variant->params.levels;
}

ashlar_status ash_variant_build(ash_variant *variant, ash_kernel **kernel)
{
    ash_variant_params params = variant->params;
    const ash_source *source = &params.call->kernel->source;
    if (!source->has_includes && !source->body.has_alternatives)
        ASH_TRY(check_ranks(params.call));
    ashlar_status status = build(variant, kernel);
    if (status == ASHLAR_ERROR_BUILD && rests_on_hints(variant)) {
        params.hinted = false;
        ASH_TRY(ash_variant_init(variant, &params));
        status = build(variant, kernel);
        if (status == ASHLAR_OK)
            params.call->kernel->hints_fail = true;
    }
    if (status == ASHLAR_ERROR_BUILD && !source->has_includes)
        ASH_TRY(check_ranks(params.call));
    return status;
}

/* What code outside a_FOREACH may name in checked mode. */
static void pass_limits(const ash_binding *binding, const ashlar_box *box, bool wide,
                        ash_args *args)
{
    ashlar_box reach = ash_binding_reach(binding, box);
    int64_t most = wide ? INT64_MAX : INT32_MAX;
    ash_words words;
    ash_words_init(&words, wide);
    for (int high = 0; high < 2; high++)
        for (int axis = 0; axis < binding->part.view.shape.rank; axis++) {
            int64_t limit = high ? ash_box_end(&reach, axis) - 1 : reach.origin[axis];
            if (binding->axes[axis].follows == ASHLAR_WHOLE_AXIS)
                limit = high ? most : -most - 1;
            ash_words_add(&words, ASH_MAX(ASH_MIN(limit, most), -most - 1));
        }
    ash_args_value(args, &words.data, ash_words_bytes(&words));
}

static void pass_array(const ash_variant *variant, int slot, const ash_variant_extras *extras,
                       ash_args *args)
{
    static const int64_t no_visit[2 + 2 * ASHLAR_MAX_RANK];
    const ash_call *call = variant->params.call;
    const ash_operand *operand = &variant->operands[slot];
    const ash_form *form = &operand->form;
    const ash_shard *shard = operand->place.shard;
    ash_operand_args(operand, args);
    for (int i = 0; i < form->route.aliases; i++)
        ash_args_block(args, shard->segments[0], true);
    if (form->footprint.boundary == ASHLAR_CONSTANT)
        ash_args_value(args, call->constants[slot], ash_argument_bytes(operand->place.store->type));
    if (form->footprint.textured)
        ash_args_value(args, &shard->image, sizeof(cl_mem));
    if (ash_form_has_visit(form))
        ash_args_value(args, no_visit, ash_visit_bytes(variant->walk.rank, variant->walk.wide));
    if (form->route.staged)
        ash_args_local(args,
                       ash_stage_cells(form, shard->layout, &variant->walk) * shard->element_bytes);
    if (ash_footprint_reports(&form->footprint))
        ash_args_value(args, &extras->record, sizeof(cl_mem));
    if (form->footprint.noted) {
        size_t word_bytes = variant->walk.wide ? sizeof(int64_t) : sizeof(int32_t);
        ash_args_value(args, &extras->spans[slot], sizeof(cl_mem));
        ash_args_value(args, &extras->blocks.data, 3 * word_bytes * variant->walk.rank);
    }
    if (form->footprint.checked)
        pass_limits(&call->task.bindings[slot], &variant->params.box,
                    form->storage.wide_coordinates, args);
    if (form->route.drives || form->route.levelled)
        ash_args_value(args, &extras->walk->data, ash_words_bytes(extras->walk));
    if (form->route.levelled) {
        ash_args_local(args, extras->local_bytes);
        ash_args_value(args, &extras->record, sizeof(cl_mem));
    }
}

size_t ash_variant_argument_bytes(const ash_variant *variant, ash_args *args)
{
    const ash_call *call = variant->params.call;
    ash_words longest_walk = {variant->walk.wide, 6 * (size_t)variant->walk.rank + 2};
    size_t bytes = 0;
    for (size_t i = 0; i < call->value_count; i++)
        bytes += call->values[i].data ? call->values[i].bytes : sizeof(uint64_t);
    for (int i = 0; i < call->task.binding_count; i++) {
        ash_args_init(args);
        pass_array(variant, i, &(ash_variant_extras){&longest_walk}, args);
        bytes += args->overflowed ? ASH_MAX_ARG_BYTES : 0;
        for (size_t k = 0; k < args->count; k++)
            bytes +=
                args->items[k].value ? ash_round_up(args->items[k].bytes, 8) : sizeof(uint64_t);
    }
    return bytes;
}

/* The array whose a_PARAM begins with this parameter, or -1. */
static int array_at(const ash_source *source, const char *parameter)
{
    if (strncmp(parameter, ASH_USER_PREFIX, strlen(ASH_USER_PREFIX)) != 0)
        return -1;
    parameter += strlen(ASH_USER_PREFIX);
    for (int i = 0; i < source->array_count; i++) {
        size_t length = strlen(source->arrays[i].name);
        if (strncmp(parameter, source->arrays[i].name, length) == 0 &&
            strcmp(parameter + length, "_data0") == 0)
            return i;
    }
    return -1;
}

static bool has_parameter(const ash_kernel *kernel, const char *name)
{
    for (cl_uint i = 0; i < kernel->parameter_count; i++)
        if (strcmp(kernel->parameters[i].name, name) == 0)
            return true;
    return false;
}

ashlar_status ash_variant_pass(const ash_variant *variant, const ash_kernel *kernel,
                               const ash_variant_extras *extras, ash_args *args, uint64_t *values)
{
    const ash_call *call = variant->params.call;
    for (size_t i = 0; i < call->value_count; i++)
        if (!has_parameter(kernel, call->values[i].name))
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' has no parameter '%s'",
                            call->kernel->source.name, call->values[i].name);
    ash_args_init(args);
    *values = 0;
    while (args->count < kernel->parameter_count && !args->overflowed) {
        const ash_parameter *parameter = &kernel->parameters[args->count];
        int slot = array_at(&call->kernel->source, parameter->name);
        if (slot < 0 && args->count < 64)
            *values |= (uint64_t)1 << args->count;
        if (slot >= 0)
            pass_array(variant, slot, extras, args);
        else
            ASH_TRY(ash_value_pass(call, parameter, args));
    }
    return ASHLAR_OK;
}
