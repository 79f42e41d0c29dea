/* A launch's arguments, completed by what its kernel states and by what its text shows. */
#include "lib/launch/args.h"

#include "lib/base/params.h"
#include "lib/base/type.h"

#include <stdlib.h>
#include <string.h>

int ash_find_array(const ash_source *source, const char *name)
{
    for (int i = 0; name && i < source->array_count; i++)
        if (strcmp(source->arrays[i].name, name) == 0)
            return i;
    return -1;
}

static ashlar_status check_statement(const ashlar_kernel *kernel, const ashlar_arg *arg, int slot)
{
    ASH_TRY(ash_check_identifier(arg->name, "an argument"));
    if (slot < 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' has no %s_PARAM to state anything of",
                        kernel->source.name, arg->name);
    if (kernel->statements[slot].arg.name)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "argument '%s' is given twice", arg->name);
    if (arg->array || arg->local_bytes || arg->cl_buffer)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a kernel states only how '%s' is bound; give the array to each launch",
                        arg->name);
    if (arg->value && !arg->type)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the constant of '%s' needs its type", arg->name);
    return ASHLAR_OK;
}

static ashlar_status add_statement(ashlar_kernel *kernel, const ashlar_arg *arg)
{
    int slot = ash_find_array(&kernel->source, arg->name);
    ASH_TRY(check_statement(kernel, arg, slot));
    void *value = arg->value ? malloc(arg->type->size_bytes) : NULL;
    if (arg->value && !value)
        return ASH_FAIL_MEMORY();
    ash_statement *stated = &kernel->statements[slot];
    stated->arg = *arg;
    stated->arg.name = kernel->source.arrays[slot].name;
    stated->arg.type = arg->type ? ash_type_retain(arg->type) : NULL;
    stated->arg.value = value ? memcpy(value, arg->value, arg->type->size_bytes) : NULL;
    if (arg->reach)
        stated->arg.reach = memcpy(&stated->reach, arg->reach, sizeof stated->reach);
    return ASHLAR_OK;
}

ashlar_status ash_statements_read(ashlar_kernel *kernel, const ashlar_kernel_params *params)
{
    if (!params->arg_count)
        return ASHLAR_OK;
    ASH_NEED(params->args);
    kernel->statements = calloc((size_t)kernel->source.array_count + 1, sizeof(ash_statement));
    if (!kernel->statements)
        return ASH_FAIL_MEMORY();
    for (size_t i = 0; i < params->arg_count; i++) {
        ashlar_arg arg;
        ASH_TRY(ASH_READ_ITEM(&arg, params->args, i));
        ASH_TRY(add_statement(kernel, &arg));
    }
    return ASHLAR_OK;
}

void ash_statements_free(ashlar_kernel *kernel)
{
    for (int i = 0; kernel->statements && i < kernel->source.array_count; i++) {
        ashlar_type_release(kernel->statements[i].arg.type);
        free((void *)kernel->statements[i].arg.value);
    }
    free(kernel->statements);
}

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

ashlar_access ash_inferred_access(const ashlar_kernel *kernel, int slot)
{
    ashlar_arg arg = {.infer = true};
    complete(kernel, slot, &arg);
    return arg.access;
}
