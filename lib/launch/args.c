/* A launch's arguments, completed by what its kernel states and by what its text shows. */
#include "lib/launch/args.h"

#include "lib/base/params.h"
#include "lib/launch/statements.h"
#include "lib/source/parameters.h"

/* To take a written array for a read one costs an error from the compiler, and never a result. */
static ashlar_access access_in_text(const ash_source *source, int slot)
{
    const ash_array_hints *hints = &source->arrays[slot].hints;
    if (!hints->writes && !(source->has_includes && (hints->passed || !hints->reads)))
        return ASHLAR_READ;
    bool replaces = slot == source->driver && ash_source_plainly_sets(source, slot);
    return replaces ? ASHLAR_WRITE : ASHLAR_UPDATE;
}

static void add_stated(ashlar_arg *arg, const ashlar_arg *stated)
{
    arg->access = arg->access ? arg->access : stated->access;
    arg->boundary = arg->boundary ? arg->boundary : stated->boundary;
    arg->combine = arg->combine ? arg->combine : stated->combine;
    arg->texture |= stated->texture;
    arg->infer &= stated->infer;
    if (!arg->value && stated->type) {
        arg->type = stated->type;
        arg->value = stated->value;
    }
    if (!arg->reach && !arg->touches) {
        arg->reach = stated->reach;
        arg->touches = stated->touches;
        arg->user = stated->user;
    }
}

static void complete(const ashlar_kernel *kernel, int slot, ashlar_arg *arg)
{
    static const ashlar_reach automatic = {.around = ASHLAR_AUTO};
    if (kernel->statements && kernel->statements[slot].arg.name && !arg->overrides)
        add_stated(arg, &kernel->statements[slot].arg);
    if (arg->infer && !arg->access && !arg->combine)
        arg->access = access_in_text(&kernel->source, slot);
    if (arg->infer && !arg->reach && !arg->touches && kernel->source.driver >= 0)
        arg->reach = &automatic;
    arg->infer = false;
    arg->overrides = true;
}

ashlar_status ash_arg_read(const ashlar_kernel *kernel, const ashlar_arg *args, size_t number,
                           ashlar_arg *arg)
{
    ASH_TRY(ASH_READ_ITEM(arg, args, number));
    bool incomplete = arg->array && (arg->infer || kernel->statements);
    int slot = incomplete ? ash_find_array(&kernel->source, arg->name) : -1;
    if (slot >= 0)
        complete(kernel, slot, arg);
    return ASHLAR_OK;
}

ashlar_status ashlar_kernel_describe_parameter(ashlar_kernel *kernel, int parameter,
                                               ashlar_parameter_info *info)
{
    ASH_NEED(kernel);
    const ash_source *source = &kernel->source;
    if (parameter < 0 || parameter >= source->parameter_count)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "there is no parameter %d: kernel '%s' has %d",
                        parameter, source->name, source->parameter_count);
    const ash_source_parameter *found = &source->parameters[parameter];
    ashlar_parameter_info ours = {
        .name = found->name, .kind = found->kind, .type_name = found->type_name};
    if (found->kind == ASHLAR_PARAMETER_ARRAY) {
        ashlar_arg arg = {.infer = true};
        int slot = ash_find_array(source, found->name);
        complete(kernel, slot, &arg);
        ours.access = arg.access;
        ours.reads = source->arrays[slot].hints.reads;
    }
    return ASH_WRITE_INFO(info, &ours);
}
