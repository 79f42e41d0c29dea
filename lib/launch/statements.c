/* Statements: what a kernel says once of how its arrays are bound. */
#include "lib/launch/statements.h"

#include "lib/base/error.h"
#include "lib/base/params.h"
#include "lib/base/type.h"
#include "lib/source/parameters.h"

#include <stdlib.h>
#include <string.h>

static ashlar_status check_statement(const ash_source *source, const ash_statement *all,
                                     const ashlar_arg *arg, int slot)
{
    ASH_TRY(ash_check_identifier(arg->name, "an argument"));
    if (slot < 0)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' has no %s_PARAM to state anything of",
                        source->name, arg->name);
    if (all[slot].arg.name)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "argument '%s' is given twice", arg->name);
    if (arg->array || arg->local_bytes || arg->cl_buffer)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a kernel states only how '%s' is bound; give the array to each launch",
                        arg->name);
    if (arg->value && !arg->type)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the constant of '%s' needs its type", arg->name);
    return ASHLAR_OK;
}

static ashlar_status add_statement(const ash_source *source, ash_statement *all,
                                   const ashlar_arg *arg)
{
    int slot = ash_find_array(source, arg->name);
    ASH_TRY(check_statement(source, all, arg, slot));
    void *value = arg->value ? malloc(arg->type->size_bytes) : NULL;
    if (arg->value && !value)
        return ASH_FAIL_MEMORY();
    ash_statement *stated = &all[slot];
    stated->arg = *arg;
    stated->arg.name = source->arrays[slot].name;
    stated->arg.type = arg->type ? ash_type_retain(arg->type) : NULL;
    stated->arg.value = value ? memcpy(value, arg->value, arg->type->size_bytes) : NULL;
    if (arg->reach)
        stated->arg.reach = memcpy(&stated->reach, arg->reach, sizeof stated->reach);
    return ASHLAR_OK;
}

ashlar_status ash_statements_read(const ash_source *source, const ashlar_kernel_params *params,
                                  ash_statement **all)
{
    if (!params->arg_count)
        return ASHLAR_OK;
    ASH_NEED(params->args);
    *all = calloc((size_t)source->array_count + 1, sizeof(ash_statement));
    if (!*all)
        return ASH_FAIL_MEMORY();
    for (size_t i = 0; i < params->arg_count; i++) {
        ashlar_arg arg;
        ASH_TRY(ASH_READ_ITEM(&arg, params->args, i));
        ASH_TRY(add_statement(source, *all, &arg));
    }
    return ASHLAR_OK;
}

void ash_statements_free(const ash_source *source, ash_statement *all)
{
    for (int i = 0; all && i < source->array_count; i++) {
        ashlar_type_release(all[i].arg.type);
        free((void *)all[i].arg.value);
    }
    free(all);
}
