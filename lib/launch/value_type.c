/* Whether a value has its parameter's type. A driver names that type as the source spells it, so
 * for any other name than a built-in one, the compiler is asked what it means. */
#include "lib/launch/value_type.h"

#include "lib/base/number.h"
#include "lib/program/answer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A meaning is the digest of a type, or one of these. 0 is one that is not known yet. */
#define MEANS_ENUM 1
#define MEANS_ANYTHING 2 /* the compiler could not tell */
#define MEANS_OWN_STRUCT(bytes) (((uint64_t)1 << 32) + (bytes))

#define DECLARE_ENUMS \
    "enum ashlar_unsigned { ashlar_zero }; enum ashlar_signed { ashlar_minus = -1 };\n"

typedef struct question {
    const ash_call *call;
    const ash_kernel_request *request;
    const ash_device *device;
    const char *type_name;
} question;

const ashlar_type *ash_type_as_parameter(const ashlar_type *type)
{
    if (type->kind == ASHLAR_KIND_BOOL)
        return ash_type_builtin(ASHLAR_KIND_UNSIGNED, 1, 1);
    if (type->kind == ASHLAR_KIND_COMPLEX || ash_type_is_half(type))
        return ash_type_builtin(ASHLAR_KIND_FLOAT, ASH_MAX(type->component_bytes, 4),
                                type->components);
    return type;
}

/* Steps from 0 through the types that a parameter can be known to have, to NULL: the built-in
 * ones, then the launch's. Some come more than once. */
static const ashlar_type *next_type(const ash_call *call, size_t *position)
{
    size_t builtins = 0;
    const ashlar_type *builtin = ash_type_builtins(&builtins);
    const ashlar_type *type = NULL;
    for (size_t bindings = (size_t)call->task.binding_count;
         !type && *position < builtins + bindings + call->value_count; ++*position)
        type = *position < builtins ? &builtin[*position]
               : *position < builtins + bindings
                   ? call->task.bindings[*position - builtins].part.store->type
                   : call->values[*position - builtins - bindings].type;
    return type ? ash_type_as_parameter(type) : NULL;
}

static bool is_named(const ashlar_type *type, const char *name)
{
    static const char word[] = "unsigned ";
    if (strncmp(name, word, strlen(word)) == 0)
        return type->kind == ASHLAR_KIND_UNSIGNED &&
               strcmp(type->value_name + 1, name + strlen(word)) == 0;
    return strcmp(type->value_name, name) == 0 ||
           (type->kind == ASHLAR_KIND_STRUCT && strcmp(type->name, name) == 0);
}

static uint64_t meaning_by_name(const ash_call *call, const char *name)
{
    /* One that is declared among the parameters has a place in brackets for a name. */
    if (strncmp(name, "enum ", strlen("enum ")) == 0 && strchr(name, '('))
        return MEANS_ENUM;
    const ashlar_type *type = NULL;
    for (size_t position = 0; (type = next_type(call, &position));)
        if (is_named(type, name))
            return type->digest;
    return 0;
}

/* An enum is compatible with its integer type, but unlike that type with no other enum. */
static void emit_question(ashlar_text *text, const void *user)
{
    const question *asked = user;
    asked->request->emit(text, asked->request->user);
    ashlar_text_add(
        text,
        "\n#line 1 \"<type>\"\ntypedef %s ashlar_asked;\n" DECLARE_ENUMS
        "#define ASHLAR_IS(type) __builtin_types_compatible_p(ashlar_asked, type)\n"
        "kernel void ashlar_meaning(global ulong *ashlar_answer)\n{\n    *ashlar_answer =\n"
        "        (ASHLAR_IS(uint) & !ASHLAR_IS(enum ashlar_unsigned)) ? %d :\n"
        "        (ASHLAR_IS(int) & !ASHLAR_IS(enum ashlar_signed)) ? %d :\n"
        "        ASHLAR_IS(signed char) ? 0x%" PRIx64 "UL :\n",
        asked->type_name, MEANS_ENUM, MEANS_ENUM,
        ash_type_builtin(ASHLAR_KIND_SIGNED, 1, 1)->digest);
    const ashlar_type *type = NULL;
    for (size_t position = 0; (type = next_type(asked->call, &position));)
        if (!type->has_f64 || asked->device->info.has_f64)
            ashlar_text_add(text, "        ASHLAR_IS(%s) ? 0x%" PRIx64 "UL :\n", type->value_name,
                            type->digest);
    ashlar_text_add(text, "        0x%" PRIx64 "UL + sizeof(ashlar_asked);\n}\n",
                    MEANS_OWN_STRUCT(0));
}

static ashlar_status ask_compiler(const question *asked, const ash_kernel *kernel,
                                  uint64_t *meaning)
{
    const void *key[] = {kernel, asked->type_name};
    const ash_kernel_request request = {"ashlar_meaning",        key,           sizeof key,
                                        asked->request->options, emit_question, asked};
    ash_kernel *answerer = NULL;
    ashlar_status status = ash_kernel_get(kernel->device, &request, &answerer);
    if (status != ASHLAR_ERROR_BUILD)
        return status == ASHLAR_OK ? ash_kernel_answer(answerer, meaning, sizeof *meaning) : status;
    ash_log(kernel->device->context, "values of type %s go unchecked in kernel '%s': %s",
            asked->type_name, asked->request->name, ashlar_error_message());
    *meaning = MEANS_ANYTHING;
    return ASHLAR_OK;
}

static ashlar_status learn(const ash_call *call, const ash_kernel_request *request,
                           ash_kernel *kernel, ash_parameter *parameter)
{
    uint64_t meaning = meaning_by_name(call, parameter->type_name);
    for (const ash_parameter *other = kernel->parameters; !meaning && other < parameter; other++)
        if (strcmp(other->type_name, parameter->type_name) == 0)
            meaning = other->meaning;
    if (!meaning)
        ASH_TRY(ask_compiler(&(question){call, request, kernel->device, parameter->type_name},
                             kernel, &meaning));
    parameter->meaning = meaning;
    return ASHLAR_OK;
}

ashlar_status ash_value_types_learn(const ash_call *call, const ash_kernel_request *request,
                                    ash_kernel *kernel)
{
    for (cl_uint i = 0; i < kernel->parameter_count; i++) {
        ash_parameter *parameter = &kernel->parameters[i];
        if (parameter->space != CL_KERNEL_ARG_ADDRESS_PRIVATE || parameter->meaning)
            continue;
        for (const ash_value *at = call->values; at < call->values + call->value_count; at++)
            if (at->type && strcmp(at->name, parameter->name) == 0)
                ASH_TRY(learn(call, request, kernel, parameter));
    }
    return ASHLAR_OK;
}

/* The names of a source's own fields need not be the host's, and a vector is how the command gives
 * several numbers, so such a struct is held only to its size. */
static bool fits(const ashlar_type *type, uint64_t meaning)
{
    if (meaning == MEANS_ENUM)
        return type->kind <= ASHLAR_KIND_UNSIGNED && type->components == 1 &&
               type->size_bytes == sizeof(cl_int);
    return meaning == type->digest || meaning == MEANS_ANYTHING ||
           (type->components != 1 && meaning == MEANS_OWN_STRUCT(type->size_bytes));
}

const ashlar_type *ash_number_type(const ash_parameter *parameter, const ash_value *value)
{
    uint64_t meaning = parameter->meaning;
    if (meaning == MEANS_ENUM)
        return fits(value->type, meaning) ? value->type
                                          : ash_type_builtin(ASHLAR_KIND_SIGNED, sizeof(cl_int), 1);
    size_t count = 0;
    const ashlar_type *types = ash_type_builtins(&count);
    for (size_t i = 0; i < count; i++)
        if (types[i].digest == meaning)
            return &types[i];
    return NULL;
}

static void add_meaning(ashlar_text *text, const ash_call *call, const ash_parameter *parameter)
{
    uint64_t meaning = parameter->meaning;
    const ashlar_type *type = NULL;
    for (size_t position = 0; (type = next_type(call, &position)) && type->digest != meaning;)
        continue;
    if (meaning == MEANS_ENUM)
        ashlar_text_add(text, "; give an enum i32 or u32");
    else if (type && strcmp(type->name, parameter->type_name) != 0)
        ashlar_text_add(text, "; give it %s", type->name);
    else if (!type && meaning >> 32 == 1)
        ashlar_text_add(text, "; give it a struct of %" PRIu64 " bytes",
                        meaning - MEANS_OWN_STRUCT(0));
}

ashlar_status ash_value_type_check(const ash_call *call, const ash_parameter *parameter,
                                   const ash_value *value)
{
    if (value->converts && parameter->meaning == MEANS_ANYTHING)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "the compiler cannot tell what %s is, so '%s' needs that very type",
                        parameter->type_name, value->name);
    /* Numbers that await conversion have no layout that a struct could share. */
    if (!value->converts && (parameter->meaning == value->type->digest ||
                             fits(ash_type_as_parameter(value->type), parameter->meaning)))
        return ASHLAR_OK;
    ashlar_text advice = {0};
    add_meaning(&advice, call, parameter);
    ashlar_fail(ASHLAR_ERROR_ARGUMENT, "kernel '%s' takes %s as '%s', but was given %s%s",
                call->kernel->source.name, parameter->type_name, value->name, value->type->name,
                advice.data && !advice.failed ? advice.data : "");
    free(advice.data);
    return ASHLAR_ERROR_ARGUMENT;
}
