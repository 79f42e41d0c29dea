/* A variant: a user's kernel as it is compiled for one piece's arrays. */
#include "lib/launch/variant.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/codegen/check.h"
#include "lib/codegen/typedef.h"
#include "lib/launch/fault.h"
#include "lib/launch/value.h"
#include "lib/launch/value_type.h"

#include <string.h>

/* Whether no read is more than one extent outside the array, for any piece of the launch. */
static bool stays_nearby(const ash_task *task, const ash_binding *binding)
{
    const ashlar_shape *shape = &binding->part.view.shape;
    ashlar_box reach = ash_binding_reach(binding, &task->box);
    for (int axis = 0; axis < shape->rank; axis++)
        if (binding->axes[axis].follows == ASHLAR_WHOLE_AXIS ||
            reach.origin[axis] < -shape->extent[axis] ||
            ash_box_end(&reach, axis) > 2 * shape->extent[axis])
            return false;
    return true;
}

static bool can_use_copies(const ash_operand *operand)
{
    const ash_place *place = &operand->place;
    return operand->form.access == ASHLAR_READ && ash_layout_has_halo(place->shard->layout) &&
           ash_view_is_box(&place->view) && !operand->form.cyclic && !operand->form.checked &&
           place->shard->segment_count == 1 && !place->store->resource.read_only &&
           !place->store->map_open;
}

void ash_variant_init(ash_variant *variant, const ash_call *call, const ash_piece *piece,
                      const ashlar_box *box)
{
    const ash_source *source = &call->kernel->source;
    bool wide = false;
    variant->call = call;
    variant->box = *box;
    variant->walk = (ash_walk_form){0};
    ash_words_init(&variant->walk_words, false);
    for (int i = 0; i < source->array_count; i++) {
        const ash_binding *binding = &call->task.bindings[i];
        ash_operand *operand = &variant->operands[i];
        ash_form *form = &operand->form;
        bool reads = binding->access == ASHLAR_READ;
        ash_operand_init(operand, &piece->places[i], reads ? ASHLAR_READ : ASHLAR_UPDATE, false);
        form->boundary = (uint8_t)binding->boundary;
        form->cyclic = piece->cyclic[i];
        form->shifted |= form->cyclic != 0;
        /* Items that meet at barriers may read what others wrote. */
        form->restricted = reads || source->driver >= 0;
        form->nearby = (binding->boundary == ASHLAR_WRAP || binding->boundary == ASHLAR_MIRROR) &&
                       stays_nearby(&call->task, binding);
        form->checked = call->checked;
        form->slot = (uint8_t)(call->checked ? i : 0);
        form->copies = source->arrays[i].uses_near && can_use_copies(operand);
        wide |= form->wide_coordinates;
    }
    for (int i = 0; i < source->array_count; i++)
        variant->operands[i].form.wide_coordinates = wide;
}

static void emit(ashlar_text *text, const void *user)
{
    const ash_variant *variant = user;
    const ash_call *call = variant->call;
    const ash_source *source = &call->kernel->source;
    ash_emit_prelude(text);
    if (call->checked)
        ash_emit_check(text);
    if (source->driver >= 0)
        ash_emit_walk(text, &variant->walk);
    ash_named_form arrays[ASHLAR_MAX_BINDINGS];
    for (int i = 0; i < source->array_count; i++) {
        arrays[i] = (ash_named_form){source->arrays[i].name, &variant->operands[i].form};
        ash_operand_emit(text, arrays[i].name, &variant->operands[i]);
    }
    if (source->driver >= 0)
        ash_emit_foreach(text, &variant->walk, arrays, source->array_count);
    for (size_t i = 0; i < call->value_count; i++)
        if (call->values[i].type)
            ash_emit_typedef(text, call->values[i].type);
    ash_user_kernel_emit(text, call->kernel);
}

static ashlar_status check_type(const ashlar_type *type, const char *name, const ash_device *device)
{
    if (type && type->has_f64 && !device->info.has_f64)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "'%s' is of type %s, but %s has no f64", name,
                        type->name, device->info.name);
    return ASHLAR_OK;
}

ashlar_status ash_variant_build(const ash_variant *variant, ash_device *device, ash_kernel **kernel)
{
    const ash_call *call = variant->call;
    struct key {
        uint64_t source;
        uint64_t value_types;
        ash_walk_form walk;
        ash_form forms[ASHLAR_MAX_BINDINGS];
    } key;
    key.source = call->kernel->digest;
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

void ash_variant_pass_array(const ash_variant *variant, int slot, ash_args *args)
{
    static const int64_t no_span[1 + ASHLAR_MAX_RANK];
    const ash_operand *operand = &variant->operands[slot];
    const ash_form *form = &operand->form;
    ash_operand_args(operand, args);
    if (form->boundary == ASHLAR_CONSTANT)
        ash_args_value(args, variant->call->constants[slot],
                       ash_argument_bytes(operand->place.store->type));
    if (form->inside)
        ash_args_value(args, no_span,
                       (size_t)ash_span_words(&variant->walk) * (variant->walk.wide ? 8 : 4));
    if (form->checked) {
        ash_words limits;
        ash_fault_limits(&variant->call->task.bindings[slot], &variant->box, form->wide_coordinates,
                         &limits);
        ash_args_value(args, &variant->faults, sizeof(cl_mem));
        ash_args_value(args, &limits.data, ash_words_bytes(&limits));
    }
    if (form->drives)
        ash_args_value(args, &variant->walk_words.data, ash_words_bytes(&variant->walk_words));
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

ashlar_status ash_variant_pass(const ash_variant *variant, const ash_kernel *kernel, ash_args *args,
                               uint64_t *values)
{
    const ash_call *call = variant->call;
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
            ash_variant_pass_array(variant, slot, args);
        else
            ASH_TRY(ash_value_pass(call, parameter, args));
    }
    return ASHLAR_OK;
}
