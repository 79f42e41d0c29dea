/* The macros on their own, for programs that the caller builds and launches. */
#include "lib/array/operand.h"
#include "lib/base/params.h"
#include "lib/codegen/walk.h"
#include "lib/launch/value.h"
#include "lib/spread/binding.h"

#include <stdlib.h>

/* The caller's kernels come with none of the promises that a launch makes. */
static ashlar_status write_text(const ashlar_arg *binding, const ash_storage *storage,
                                const ashlar_shape *shape, const ashlar_type *type,
                                const ashlar_layout *layout, char **written)
{
    const ash_form form = {
        *storage,
        {.access = (uint8_t)binding->access,
         .boundary = (uint8_t)ash_boundary_for(binding->boundary, shape),
         .exclusive = binding->access == ASHLAR_READ,
         .combine = (uint8_t)(ash_is_operator(binding->combine) ? binding->combine : 0)}};
    const ash_named_form array = {binding->name, &form, type, layout};
    const ash_walk loose = {
        .kind = ASH_WALK_LOOSE, .rank = storage->rank, .wide = storage->wide_coordinates};
    ashlar_text text = {0};
    ash_emit_prelude(&text);
    ash_emit_array(&text, &array, NULL);
    ash_emit_foreach(&text, &loose, &array, 1, NULL);
    ashlar_text_add(&text, "#line 1\n");
    ashlar_status status = ash_text_status(&text);
    if (status == ASHLAR_OK)
        *written = text.data;
    else
        free(text.data);
    return status;
}

static ashlar_status read_operand(const ashlar_arg *given, ashlar_arg *binding,
                                  ash_operand *operand)
{
    ASH_TRY(ASH_READ_PARAMS(binding, given));
    ASH_NEED(binding->array);
    const ash_part *part = &binding->array->part;
    ash_store *store = part->store;
    ASH_TRY(ash_binding_check_modes(binding, store->type));
    ASH_TRY(ash_part_check_held(part));
    if (store->shard_count != 1 || store->detached)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "'%s' %s, so only ashlar_launch() can run kernels on it", binding->name,
                        store->detached      ? "is in host memory that its device cannot address"
                        : store->shard_count ? "is split"
                                             : "has no cells");
    if (store->resource.read_only && binding->access != ASHLAR_READ)
        return ASH_FAIL(ASHLAR_ERROR_STATE, "'%s' is read-only", binding->name);
    ash_place place = ash_part_place(part, store->shards);
    /* The text must not depend on the device, since a preview has none. */
    ash_operand_init(operand, &place, binding->access, &(ash_storage_needs){.any_device = true});
    return ASHLAR_OK;
}

ashlar_status ashlar_macros(const ashlar_arg *binding, char **text)
{
    ASH_NEED(binding);
    ASH_NEED(text);
    ashlar_arg ours;
    ash_operand operand;
    ASH_TRY(read_operand(binding, &ours, &operand));
    const ash_place *place = &operand.place;
    return write_text(&ours, &operand.form.storage, &place->view.shape, place->store->type,
                      place->shard->layout, text);
}

ashlar_status ashlar_macros_preview(const ashlar_arg *binding, const ashlar_array_params *array,
                                    ashlar_registry *registry, char **text)
{
    ASH_NEED(binding);
    ASH_NEED(array);
    ASH_NEED(text);
    ashlar_arg arg;
    ashlar_array_params params;
    ASH_TRY(ASH_READ_PARAMS(&arg, binding));
    ASH_TRY(ASH_READ_PARAMS(&params, array));
    ASH_TRY(ash_type_check(params.type));
    ASH_TRY(ash_binding_check_modes(&arg, params.type));
    ashlar_layout *layout = NULL;
    ASH_TRY(ashlar_layout_create(ASHLAR_PARAMS(ashlar_layout_params, .registry = registry,
                                               .spec = params.layout, .type = params.type,
                                               .shape = params.shape, .placement = params.placement,
                                               .placement_count = params.placement_count),
                                 &layout));
    ash_view view = ash_view_whole(&params.shape);
    ash_storage storage = ash_storage_of(params.type, layout, &view, &(ash_storage_needs){0});
    ashlar_status status = write_text(&arg, &storage, &params.shape, params.type, layout, text);
    ashlar_layout_release(layout);
    return status;
}

ashlar_status ashlar_macros_set_args(const ashlar_arg *binding, cl_kernel kernel, unsigned *index)
{
    ASH_NEED(binding);
    ASH_NEED(kernel);
    ASH_NEED(index);
    ashlar_arg ours;
    ash_operand operand;
    ASH_TRY(read_operand(binding, &ours, &operand));
    const ashlar_type *type = operand.place.store->type;
    ASH_TRY(ash_store_export(operand.place.store));
    ash_args args;
    ash_args_init(&args);
    ash_operand_args(&operand, &args);
    char constant[ASH_MAX_ARG_BYTES];
    if (ours.boundary == ASHLAR_CONSTANT && ash_argument_bytes(type) <= sizeof constant) {
        ash_argument_write(type, ours.value, constant);
        ash_args_value(&args, constant, ash_argument_bytes(type));
    } else if (ours.boundary == ASHLAR_CONSTANT) {
        args.overflowed = true;
    }
    if (args.overflowed)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "'%s' takes more arguments than a kernel can have", ours.name);
    for (size_t i = 0; i < args.count; i++)
        ASH_TRY(ash_opencl(
            clSetKernelArg(kernel, *index + (cl_uint)i, args.items[i].bytes, args.items[i].value),
            "clSetKernelArg"));
    *index += (unsigned)args.count;
    return ASHLAR_OK;
}
