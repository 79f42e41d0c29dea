/* `ashlar query`: maps, filters and aggregates arrays from files. */
#include "tools/arrays.h"
#include "tools/element.h"
#include "tools/query_file.h"

#include <stdlib.h>
#include <strings.h>

#define MAX_STEPS 99 /* before the aggregate */

typedef struct request {
    array_set set;
    value_list values;
    ashlar_step steps[MAX_STEPS + 1];
    size_t step_count;
    ashlar_operation aggregate; /* ASHLAR_SELECT if there is none */
    const char *output;
    ashlar_arg args[ASHLAR_MAX_BINDINGS + VALUE_LIST_MAX];
    size_t value_count; /* they come first among the arguments */
} request;

static ashlar_status add_step(request *asked, ashlar_operation operation, const char *expression)
{
    if (asked->step_count == MAX_STEPS)
        return COMMAND_WRONG("there can be at most %d steps", MAX_STEPS);
    asked->steps[asked->step_count++] = (ashlar_step)ASHLAR_STEP(operation, expression);
    return ASHLAR_OK;
}

static ashlar_status option_select(void *target, const char *text)
{
    return add_step(target, ASHLAR_SELECT, text);
}

static ashlar_status option_where(void *target, const char *text)
{
    return add_step(target, ASHLAR_WHERE, text);
}

static ashlar_status option_aggregate(void *target, const char *text)
{
    static const char *const names[] = {
        [ASHLAR_COUNT] = "count", [ASHLAR_SUM] = "sum",       [ASHLAR_MIN] = "min",
        [ASHLAR_MAX] = "max",     [ASHLAR_ARGMIN] = "argmin", [ASHLAR_ARGMAX] = "argmax",
        [ASHLAR_MEAN] = "mean",   [ASHLAR_VAR] = "var",       [ASHLAR_STD] = "std"};
    ashlar_operation *aggregate = target;
    if (*aggregate)
        return COMMAND_WRONG("a query has only one aggregate");
    for (size_t i = ASHLAR_COUNT; i < COMMAND_COUNT(names); i++)
        if (!strcasecmp(text, names[i]))
            *aggregate = (ashlar_operation)i;
    if (!*aggregate)
        return COMMAND_WRONG("expected count, sum, min, max, argmin, argmax, mean, var or std");
    return ASHLAR_OK;
}

static ashlar_status parse(request *asked, int argc, char **argv)
{
    const option_row options[] = {
        {"select", "EXPR", option_select, asked, "it becomes EXPR"},
        {"where", "EXPR", option_where, asked, "keep the elements for which EXPR is true"},
        {"aggregate", "OP", option_aggregate, &asked->aggregate,
         "count, sum, min, max, argmin, argmax, mean, var, std"},
        {"output", "FILE", option_text, &asked->output, "write the result instead of printing it",
         'o'},
        {"arg", "NAME=TYPE:VALUE", option_value, &asked->values, "a value, as in k=f32:0.5"},
        ARRAY_SET_OPTIONS(&asked->set),
        {0}};
    const option_usage usage = {
        "--in NAME=FILE [--select EXPR] [--where EXPR] [--aggregate OP | -o FILE]",
        "Applies the steps in the order given, then any aggregate. An expression is OpenCL C that\n"
        "sees 'it' (the value so far, at first the first input's), each input and value by name,\n"
        "the coordinates c0, c1... and the row-major position 'index'.",
        {options}};
    COMMAND_TRY(options_parse(argc, argv, &usage, NULL));
    if (!asked->set.count)
        return COMMAND_WRONG("query needs --in; see 'ashlar query --help'");
    if (asked->aggregate && asked->output)
        return COMMAND_WRONG("an aggregate is printed, so it cannot go with -o");
    if (asked->aggregate)
        asked->steps[asked->step_count++] = (ashlar_step)ASHLAR_STEP(asked->aggregate);
    if (!asked->step_count && !asked->output)
        COMMAND_TRY(add_step(asked, ASHLAR_SELECT, "it"));
    return asked->output ? array_try_draft(asked->output) : ASHLAR_OK;
}

static ashlar_status print_result(ashlar_array *result)
{
    ashlar_array_info info = {.struct_size = sizeof info};
    ashlar_type_info type = {.struct_size = sizeof type};
    COMMAND_TRY(ashlar_array_describe(result, &info));
    COMMAND_TRY(ashlar_type_describe(info.type, &type));
    if (type.kind == ASHLAR_KIND_STRUCT)
        return COMMAND_WRONG("structs are not printed: select a field, or use -o");
    size_t count = 1;
    for (int axis = 0; axis < info.shape.rank; axis++)
        count *= (size_t)info.shape.extent[axis];
    char *elements = calloc(count + 1, type.size_bytes);
    if (!elements)
        return COMMAND_NO_MEMORY();
    ashlar_status status = ashlar_download(result, elements, NULL, NULL);
    for (size_t i = 0; i < count && status == ASHLAR_OK; i++)
        element_print(&type, elements + i * type.size_bytes);
    free(elements);
    return status;
}

static ashlar_status run_on_arrays(request *asked, ashlar_query *query, ashlar_array **result)
{
    const array_set *set = &asked->set;
    size_t count = asked->value_count;
    for (const file_array *one = set->arrays; one < set->arrays + set->count; one++)
        asked->args[count++] =
            (ashlar_arg)ASHLAR_ARRAY_ARG(one->file.name, one->array, .access = ASHLAR_READ);
    return ashlar_query_run(
        query, ASHLAR_PARAMS(ashlar_query_run_params, .args = asked->args, .arg_count = count),
        NULL, result);
}

/* The context's release frees the query and its result. */
static ashlar_status run_query(request *asked, int argc, char **argv)
{
    array_set *set = &asked->set;
    COMMAND_TRY(parse(asked, argc, argv));
    COMMAND_TRY(value_list_read(&asked->values, asked->args, &asked->value_count));
    if (asked->output && !asked->aggregate)
        return query_file_write(&(query_file){set, asked->steps, asked->step_count, asked->args,
                                              asked->value_count, asked->output});
    COMMAND_TRY(array_set_load(set));
    ashlar_query *query;
    ashlar_array *result;
    COMMAND_TRY(ashlar_query_create(
        set->context,
        ASHLAR_PARAMS(ashlar_query_params, .steps = asked->steps, .step_count = asked->step_count),
        &query));
    ashlar_status status = run_on_arrays(asked, query, &result);
    /* The result's size is known only now. That of streamed arrays stays on the host too. */
    if (status == ASHLAR_ERROR_MEMORY && !set->streamed) {
        COMMAND_TRY(array_set_stream(set));
        status = run_on_arrays(asked, query, &result);
    }
    COMMAND_TRY(status);
    return asked->output ? array_set_save_result(set, result, asked->output) : print_result(result);
}

int command_query(int argc, char **argv)
{
    request asked = {0};
    int exit_status = command_report(run_query(&asked, argc, argv));
    for (size_t i = 0; i < asked.value_count; i++)
        free((void *)asked.args[i].value);
    array_set_release(&asked.set);
    return exit_status;
}
