/* A kernel function's parameters, as its text declares them. */
#include "lib/source/parameters.h"

#include "lib/base/error.h"
#include "lib/base/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PARAMETERS 1024
#define QUALIFIERS \
    "const volatile restrict __restrict global __global constant __constant local __local " \
    "private __private read_only __read_only write_only __write_only read_write __read_write"
#define IMAGES \
    "image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image2d_depth_t " \
    "image2d_array_depth_t image3d_t"

static ashlar_status add(ash_source *source, const ash_source_parameter *parameter)
{
    for (int i = 0; i < source->parameter_count; i++)
        if (strcmp(source->parameters[i].name, parameter->name) == 0)
            return ASHLAR_OK;
    if (source->parameter_count == MAX_PARAMETERS)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' has more than %d parameters",
                        source->name, MAX_PARAMETERS);
    ash_source_parameter *all =
        realloc(source->parameters, ((size_t)source->parameter_count + 1) * sizeof *all);
    if (!all)
        return ASH_FAIL_MEMORY();
    source->parameters = all;
    all[source->parameter_count++] = *parameter;
    return ASHLAR_OK;
}

static ashlar_status add_array(ash_source *source, const ash_token *token)
{
    if (ash_array_of(source, token, "PARAM") >= 0)
        return ASHLAR_OK;
    size_t length = ash_token_array(token, "PARAM");
    if (length > ASHLAR_MAX_NAME)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "an array's name is longer than %d bytes: %.*s",
                        ASHLAR_MAX_NAME, ASHLAR_MAX_NAME, token->text);
    if (source->array_count == ASHLAR_MAX_BINDINGS)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel '%s' has more than %d arrays", source->name,
                        ASHLAR_MAX_BINDINGS);
    ash_source_parameter parameter = {.kind = ASHLAR_PARAMETER_ARRAY};
    memcpy(parameter.name, token->text, length);
    memcpy(source->arrays[source->array_count++].name, token->text, length);
    return add(source, &parameter);
}

/* Its name is its last word outside brackets, and what comes before that is its type. */
static ashlar_status add_declared(ash_source *source, const ash_token *begin, const ash_token *end)
{
    ash_source_parameter parameter = {.kind = ASHLAR_PARAMETER_VALUE};
    char *type = parameter.type_name;
    bool is_local = false;
    for (const ash_token *at = begin; at < end; at++) {
        is_local |= ash_token_is(at, "local __local");
        if (ash_token_is(at, "* [ " IMAGES))
            parameter.kind = ASHLAR_PARAMETER_BUFFER;
        if (ash_token_is(at, "( [ {"))
            at = ash_token_close(at);
        else if (!at->directive && (at->is_word || ash_token_is(at, "*")) &&
                 !ash_token_is(at, QUALIFIERS " __attribute__ __attribute")) {
            snprintf(type + strlen(type), sizeof parameter.type_name - strlen(type), "%s%s",
                     *type && *parameter.name != '*' ? " " : "", parameter.name);
            snprintf(parameter.name, sizeof parameter.name, "%.*s",
                     (int)ASH_MIN(at->length, ASHLAR_MAX_NAME), at->text);
        }
    }
    parameter.kind = is_local ? ASHLAR_PARAMETER_LOCAL : parameter.kind;
    return *type ? add(source, &parameter) : ASHLAR_OK;
}

ashlar_status ash_parameters_add(ash_source *source, const ash_definition *kernel)
{
    const ash_token *close = ASH_MIN(ash_token_close(kernel->name + 1), kernel->body);
    const ash_token *begin = kernel->name + 2;
    for (const ash_token *at = kernel->begin; at < kernel->body; at++) {
        if (ash_is_array_parameter(at)) {
            ASH_TRY(add_array(source, at));
            begin = ASH_MAX(begin, at + 1);
        } else if (at >= begin && at <= close && (at == close || ash_token_is(at, ","))) {
            ASH_TRY(add_declared(source, begin, at));
            begin = at + 1;
        } else if (at >= begin && ash_token_is(at, "( [ {")) {
            at = ash_token_close(at);
        }
    }
    return ASHLAR_OK;
}

int ash_find_array(const ash_source *source, const char *name)
{
    for (int i = 0; name && i < source->array_count; i++)
        if (strcmp(source->arrays[i].name, name) == 0)
            return i;
    return -1;
}
