/* A query's selects and wheres as one OpenCL C function, and the type that they end with. */
#include "lib/query/pipeline.h"

#include "lib/base/number.h"
#include "lib/codegen/access.h"
#include "lib/codegen/typedef.h"
#include "lib/program/answer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_TYPES (1 + ASH_MAX_INPUTS + 1 + ASH_MAX_QUERY_VALUES + 1 + ASH_MAX_STEPS)
#define NEEDS_CLANG \
    "this compiler cannot infer types: give each select a type, and sum a select in place of a " \
    "dot"

static const char steps_source[] = {
#include "lib/query/steps.inc"
};
static const char probe_source[] = {
#include "lib/query/probe.inc"
};

/* Lists the types of ashlar_evaluate()'s arguments, and then those of the selects, with NULL for
 * a select that has none. */
static int list_types(const ash_request *request, const ashlar_type **types)
{
    int count = 0;
    types[count++] = request->source_type;
    for (int i = 0; i < request->input_count; i++)
        types[count++] = request->inputs[i].part.store->type;
    for (int i = 0; i < request->value_count; i++)
        types[count++] = request->values[i].type;
    for (size_t i = 0; i < request->query->step_count; i++)
        types[count++] = request->query->steps[i].type;
    return count;
}

void ash_step_name(ashlar_text *text, const ashlar_query *query, const ashlar_step *step)
{
    ashlar_text_add(text, "step %td (%s)", step - query->steps + 1,
                    ash_operation_name(step->operation));
}

static const char *declared_type(const ashlar_type *type)
{
    return !type ? "__auto_type" : type->kind == ASHLAR_KIND_BOOL ? "bool" : type->value_name;
}

/* Kernels hold f16 as float, so only a trip through memory rounds it for the steps that follow. */
static void emit_next_value(ashlar_text *text, const ashlar_type *type)
{
    if (!type || !ash_type_is_half(type)) {
        ashlar_text_add(text, "const %s it = ashlar_next;\n", declared_type(type));
        return;
    }
    const char *width = type->value_name + strlen("float");
    ashlar_text_add(text,
                    "ushort16 ashlar_bits; "
                    "vstore_half%s_rte(ashlar_next, 0, (half *)&ashlar_bits); "
                    "const %s it = vload_half%s(0, (half *)&ashlar_bits);\n",
                    width, type->value_name, width);
}

static void emit_step(ashlar_text *text, const ashlar_query *query, const ashlar_step *step,
                      bool probes)
{
    bool filters = step->operation == ASHLAR_WHERE;
    ashlar_text_add(text, "#line 1 \"");
    ash_step_name(text, query, step);
    ashlar_text_add(text, "\"\n");
    if (filters)
        ashlar_text_add(text, "if (%s!(", probes ? "0 && " : "");
    else if (step->operation == ASHLAR_DOT)
        ashlar_text_add(text, "{ const __auto_type ashlar_next = ashlar_widen(it) * ashlar_widen(");
    else
        ashlar_text_add(text, "{ const %s ashlar_next = (", declared_type(step->type));
    ashlar_text_add(text, "\n#line 1\n%s\n#line 1\n%s", step->expression,
                    filters ? ")) return false; {{\n" : "); { ");
    if (!filters)
        emit_next_value(text, step->type);
}

static bool is_argument(const ash_request *request, const char *name)
{
    bool found = false;
    for (int i = 0; i < request->input_count; i++)
        found |= strcmp(request->names[i], name) == 0;
    for (int i = 0; i < request->value_count; i++)
        found |= strcmp(request->values[i].name, name) == 0;
    return found;
}

/* Any byte but 0 is true, which counts as 1. `prologue` gets the statement that makes it so. */
static void emit_parameter(ashlar_text *text, ashlar_text *prologue, const ashlar_type *type,
                           const char *name)
{
    bool is_bool = type->kind == ASHLAR_KIND_BOOL;
    ashlar_text_add(text, "const %s %s%s, ", type->value_name, is_bool ? "ashlar_byte_" : "", name);
    if (is_bool)
        ashlar_text_add(prologue, "    const uchar %s = ashlar_byte_%s != 0;\n", name, name);
}

/* Up to the first statement of the steps. An argument's name hides a coordinate's. */
static void emit_parameters(ashlar_text *text, const ash_request *request)
{
    ashlar_text prologue = {0};
    emit_parameter(text, &prologue, request->source_type, "it");
    for (int i = 0; i < request->input_count; i++)
        emit_parameter(text, &prologue, request->inputs[i].part.store->type, request->names[i]);
    for (int i = 0; i < request->value_count; i++)
        emit_parameter(text, &prologue, request->values[i].type, request->values[i].name);
    for (int axis = 0; axis <= request->shape.rank; axis++) {
        char name[16] = "index";
        if (axis < request->shape.rank)
            snprintf(name, sizeof name, "c%d", axis);
        ashlar_text_add(text, "const %s %s%s, ",
                        request->wide || axis == request->shape.rank ? "long" : "int",
                        is_argument(request, name) ? "ashlar_" : "", name);
    }
    ashlar_text_add(text, "ashlar_result_t *ashlar_result)\n{\n%s",
                    prologue.data ? prologue.data : "");
    text->failed |= prologue.failed;
    free(prologue.data);
}

static void emit_function(ashlar_text *text, const ash_request *request, bool probes)
{
    const ashlar_query *query = request->query;
    ashlar_text_add(text, "\ntypedef %s ashlar_result_t;\n%s bool ashlar_evaluate(",
                    probes ? "int" : request->ending->value_name, ASH_DEVICE_FUNCTION);
    emit_parameters(text, request);
    int scopes = 0;
    for (const ashlar_step *step = query->steps; step < query->steps + query->step_count; step++)
        if (step->operation <= ASHLAR_WHERE || step->operation == ASHLAR_DOT) {
            emit_step(text, query, step, probes);
            scopes++;
        }
    ashlar_text_add(text, "#line 1 \"<query>\"\n    *ashlar_result = %s;\n    return true;\n",
                    probes ? "ashlar_code(it)" : "it");
    while (scopes-- > 0)
        ashlar_text_add(text, "}}");
    ashlar_text_add(text, "\n}\n");
}

/* Whether a step's type is left to the compiler, which OpenCL C 1.2 has no way to say. */
static bool infers_types(const ashlar_query *query)
{
    bool infers = false;
    for (const ashlar_step *step = query->steps; step < query->steps + query->step_count; step++)
        infers |=
            step->operation == ASHLAR_DOT || (step->operation == ASHLAR_SELECT && !step->type);
    return infers;
}

static void emit_head(ashlar_text *text, const ash_request *request, ash_template *terms)
{
    ash_template_set(terms, "function", ASH_DEVICE_FUNCTION);
    ash_template_flag(terms, "f64", request->f64);
    ash_template_set(terms, "real", request->f64 ? "double" : "float");
    ash_template_flag(terms, "infers", infers_types(request->query));
    ash_emit_prelude(text);
    if (infers_types(request->query))
        ashlar_text_add(text, "#ifndef __clang__\n#error " NEEDS_CLANG "\n#endif\n");
    ash_template_emit(terms, steps_source, text);
    const ashlar_type *types[MAX_TYPES];
    for (int i = list_types(request, types) - 1; i >= 0; i--)
        if (types[i])
            ash_emit_typedef(text, types[i]);
}

void ash_emit_pipeline(ashlar_text *text, const ash_request *request)
{
    ash_template terms = {0};
    emit_head(text, request, &terms);
    emit_function(text, request, false);
    ash_template_clear(&terms);
}

/* A struct's code is -1 less its first place in list_types(). */
static void emit_probe(ashlar_text *text, const void *user)
{
    const ash_request *request = user;
    ash_template terms = {0};
    emit_head(text, request, &terms);
    ashlar_text *codes = ash_template_term(&terms, "struct_codes");
    ashlar_text *zeros = ash_template_term(&terms, "zeros");
    const ashlar_type *types[MAX_TYPES];
    int count = list_types(request, types);
    for (int i = 0; i < count; i++) {
        bool is_new = types[i] && types[i]->field_count;
        for (int earlier = 0; is_new && earlier < i; earlier++)
            is_new = !types[earlier] || types[earlier]->digest != types[i]->digest;
        if (is_new)
            ashlar_text_add(codes, "ASHLAR_CODE(%s, %d)\n", types[i]->value_name, -1 - i);
        if (types[i] && i <= request->input_count + request->value_count) {
            ash_emit_zero(zeros, types[i], types[i]->value_name);
            ashlar_text_add(zeros, ", ");
        }
    }
    for (int i = 0; i <= request->shape.rank; i++)
        ashlar_text_add(zeros, "0, ");
    ash_template_emit(&terms, probe_source, text);
    emit_function(text, request, true);
    ash_template_flag(&terms, "kernel", true);
    ash_template_emit(&terms, probe_source, text);
    ash_template_clear(&terms);
}

ashlar_status ash_query_build(const ashlar_query *query, ash_device *device,
                              ash_kernel_request *request, ash_kernel **kernel)
{
    request->options = query->options;
    ashlar_status status = ash_kernel_get(device, request, kernel);
    const char *error =
        status == ASHLAR_ERROR_BUILD ? strstr(ashlar_error_message(), "error") : NULL;
    if (!error)
        return status;
    while (error > ashlar_error_message() && error[-1] != '\n')
        error--;
    const char *named = strstr(error, "step ");
    size_t number = named ? strtoul(named + strlen("step "), NULL, 10) : 0;
    if (number >= 1 && number <= query->step_count)
        ash_error_prefix("step %zu, %s %.200s", number,
                         ash_operation_name(query->steps[number - 1].operation),
                         query->steps[number - 1].expression);
    return status;
}

static ashlar_status probe(const ash_request *request, const ashlar_type **ending)
{
    ash_kernel *kernel = NULL;
    int32_t code = 0;
    ash_kernel_request build = {"ashlar_probe", &request->digest, sizeof request->digest,
                                .emit = emit_probe, .user = request};
    ASH_TRY(ash_query_build(request->query, request->query->context->devices, &build, &kernel));
    ASH_TRY(ash_kernel_answer(kernel, &code, sizeof code));
    const ashlar_type *types[MAX_TYPES];
    int count = list_types(request, types);
    *ending = code >= 0           ? ash_type_builtin((ashlar_type_kind)(code >> 16),
                                                     (size_t)(code >> 8 & 255), code & 255)
              : -1 - code < count ? types[-1 - code]
                                  : NULL;
    return *ending ? ASHLAR_OK : ASH_FAIL(ASHLAR_ERROR_BUILD, "the steps end in an unknown type");
}

ashlar_status ash_pipeline_find_ending(ash_request *request)
{
    ashlar_query *query = request->query;
    const ashlar_type *ending = request->source_type;
    for (const ashlar_step *step = query->steps; step < query->steps + query->step_count; step++)
        if (step->operation == ASHLAR_SELECT || step->operation == ASHLAR_DOT)
            ending = step->type;
    pthread_mutex_lock(&query->lock);
    if (!ending && query->ending && query->ending_digest == request->digest)
        ending = query->ending;
    request->ending = ending ? ash_type_retain(ending) : NULL;
    pthread_mutex_unlock(&query->lock);
    if (ending)
        return ASHLAR_OK;
    ASH_TRY(probe(request, &ending));
    request->ending = ash_type_retain(ending);
    pthread_mutex_lock(&query->lock);
    ashlar_type_release(query->ending);
    query->ending = ash_type_retain(ending);
    query->ending_digest = request->digest;
    pthread_mutex_unlock(&query->lock);
    return ASHLAR_OK;
}
