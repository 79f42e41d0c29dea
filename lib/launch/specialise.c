/* Kernels with some of their values compiled in. Each is its source read again, so that its hints
 * know the values too. They are still passed, and so checked, like any others. */
#include "lib/launch/specialise.h"

#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/base/type.h"
#include "lib/codegen/template.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_CONSTANTS 16

static const char constant_source[] = {
#include "lib/launch/constant.inc"
};

typedef struct values {
    ashlar_arg args[MAX_CONSTANTS];
    size_t count;
    uint64_t digest;
} values;

static ashlar_status gather(const ashlar_launch_params *params, values *found)
{
    for (size_t i = 0; i < params->arg_count; i++) {
        ashlar_arg arg;
        ASH_TRY(ASH_READ_ITEM(&arg, params->args, i));
        if (!arg.compiled)
            continue;
        ASH_TRY(ash_check_identifier(arg.name, "an argument"));
        if (arg.array || !arg.value || !arg.type || arg.type->field_count)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "'%s' cannot be compiled in: only a number or a vector can", arg.name);
        if (found->count == MAX_CONSTANTS)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a launch can compile in %d values",
                            MAX_CONSTANTS);
        found->args[found->count++] = arg;
        found->digest = ash_digest(found->digest, arg.name, strlen(arg.name) + 1);
        found->digest = ash_digest(found->digest, &arg.infer, sizeof arg.infer);
        found->digest = ash_digest(found->digest, &arg.type->digest, sizeof arg.type->digest);
        found->digest = ash_digest(found->digest, arg.value,
                                   (size_t)arg.type->components * arg.type->component_bytes);
    }
    return ASHLAR_OK;
}

/* A component's bits, with its sign spread over the rest. */
static int64_t component_of(const void *value, size_t bytes, int position)
{
    union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
    } bits;
    memcpy(&bits, (const char *)value + (size_t)position * bytes, bytes);
    return bytes == 1 ? bits.i8 : bytes == 2 ? bits.i16 : bytes == 4 ? bits.i32 : bits.i64;
}

static ash_constant declare(const ashlar_arg *arg, ashlar_text *text)
{
    const ashlar_type *type = arg->type;
    size_t bytes = type->component_bytes;
    int64_t components[ASHLAR_MAX_RANK] = {0};
    for (int i = 0; i < type->components; i++)
        components[i] = component_of(arg->value, bytes, i);
    ash_template terms = {.rank = type->components};
    ash_template_set(&terms, "name", arg->name);
    ash_template_set(&terms, "type", type->value_name);
    ash_template_set(&terms, "bits",
                     ash_type_builtin(ASHLAR_KIND_SIGNED, bytes, type->components)->value_name);
    ash_template_axes(&terms, "component", components);
    ash_template_list(&terms, "components", "${component}UL");
    ash_template_emit(&terms, constant_source, text);
    ash_template_clear(&terms);
    if (text->length)
        text->data[text->length - 1] = ' ';
    bool is_signed = type->kind == ASHLAR_KIND_SIGNED;
    int64_t integer = *components;
    if (!is_signed && integer < 0)
        integer = bytes < sizeof integer ? integer + ((int64_t)1 << 8 * bytes) : INT64_MAX;
    return (ash_constant){
        arg->name, text->data,
        type->components == 1 && (is_signed || type->kind == ASHLAR_KIND_UNSIGNED), integer};
}

/* An f16 is no float until it is passed. Of what is to take its parameter's type, the compiler
 * converts only a scalar, and a double only if it has them. */
static bool is_only_passed(const ashlar_context *context, const ashlar_arg *arg)
{
    bool lacks = false;
    for (int i = 0; i < context->device_count; i++)
        lacks |= arg->type->has_f64 && !context->devices[i].info.has_f64;
    return ash_type_is_half(arg->type) || (arg->infer && (lacks || arg->type->components > 1));
}

static ashlar_status load(ashlar_kernel *special, const ashlar_kernel *general, const values *found)
{
    ashlar_text texts[MAX_CONSTANTS] = {0};
    ash_constant items[MAX_CONSTANTS];
    ash_constants constants = {items};
    bool failed = !(special->path = strdup(general->path));
    for (size_t i = 0; i < found->count; i++) {
        if (!is_only_passed(general->context, &found->args[i]))
            items[constants.count++] = declare(&found->args[i], &texts[i]);
        failed |= texts[i].failed;
    }
    ashlar_status status = ASHLAR_OK;
    if (failed)
        status = ASH_FAIL_MEMORY();
    else
        status = ash_source_specialise(&general->source, &constants, &special->source);
    for (size_t i = 0; i < found->count; i++)
        free(texts[i].data);
    special->code_digest = general->code_digest;
    special->digest = found->digest;
    return status;
}

static ashlar_status find_or_make(ashlar_kernel *general, const values *found,
                                  ashlar_kernel **special)
{
    for (*special = general->specials; *special; *special = (*special)->specials)
        if ((*special)->digest == found->digest)
            return ASHLAR_OK;
    ashlar_kernel *made = ash_user_kernel_new(general->context);
    if (!made)
        return ASH_FAIL_MEMORY();
    ashlar_status status = load(made, general, found);
    if (status != ASHLAR_OK) {
        ash_user_kernel_drop(made);
        return status;
    }
    made->specials = general->specials;
    *special = general->specials = made;
    return ASHLAR_OK;
}

ashlar_status ash_user_kernel_specialise(ashlar_kernel *general, const ashlar_launch_params *params,
                                         ashlar_kernel **special)
{
    values found;
    found.count = 0;
    found.digest = general->digest;
    ASH_TRY(gather(params, &found));
    pthread_mutex_lock(&general->lock);
    ashlar_status status = find_or_make(general, &found, special);
    pthread_mutex_unlock(&general->lock);
    return status;
}
