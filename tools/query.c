/* `ashlar query`: maps, filters and aggregates arrays from files. */
#include "tools/arrays.h"
#include "tools/element.h"
#include "tools/progress.h"
#include "tools/query_file.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define MAX_STEPS 99 /* before the aggregate */
#define DEFAULT_BINS 10
#define PRINTED_CELLS 65536 /* at a time */

typedef struct request {
    array_set set;
    value_list values;
    ashlar_step steps[MAX_STEPS + 1];
    size_t step_count;
    ashlar_operation aggregate;    /* ASHLAR_SELECT if there is none */
    int64_t axes[ASHLAR_MAX_RANK]; /* as given, so a negative one counts from the last */
    int axis_count;
    int64_t bins; /* -1 unless given */
    double range[2];
    bool has_range;
    bool verbose;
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
        [ASHLAR_COUNT] = "count",   [ASHLAR_SUM] = "sum",
        [ASHLAR_MIN] = "min",       [ASHLAR_MAX] = "max",
        [ASHLAR_ARGMIN] = "argmin", [ASHLAR_ARGMAX] = "argmax",
        [ASHLAR_MEAN] = "mean",     [ASHLAR_VAR] = "var",
        [ASHLAR_STD] = "std",       [ASHLAR_HISTOGRAM] = "histogram"};
    ashlar_operation *aggregate = target;
    if (*aggregate)
        return COMMAND_WRONG("a query has only one aggregate");
    for (size_t i = ASHLAR_COUNT; i < COMMAND_COUNT(names); i++)
        if (names[i] && !strcasecmp(text, names[i]))
            *aggregate = (ashlar_operation)i;
    if (!*aggregate)
        return COMMAND_WRONG(
            "expected count, sum, min, max, argmin, argmax, mean, var, std or histogram");
    return ASHLAR_OK;
}

static ashlar_status option_axis(void *target, const char *text)
{
    request *asked = target;
    for (char *end = NULL; !end || *end; text = end + 1) {
        if (asked->axis_count == ASHLAR_MAX_RANK)
            return COMMAND_WRONG("an array has at most %d axes", ASHLAR_MAX_RANK);
        asked->axes[asked->axis_count++] = strtoll(text, &end, 10);
        if (end == text || (*end && *end != ','))
            return COMMAND_WRONG("expected numbers of axes, as in 0 or 1,2");
    }
    return ASHLAR_OK;
}

static ashlar_status option_range(void *target, const char *text)
{
    request *asked = target;
    for (int i = 0; i < 2; i++) {
        char *end;
        asked->range[i] = strtod(text, &end);
        if (end == text || *end != (i ? '\0' : ','))
            return COMMAND_WRONG("expected two numbers, as in 0,255");
        text = end + 1;
    }
    asked->has_range = true;
    return ASHLAR_OK;
}

static ashlar_status check_ending(const request *asked)
{
    bool histogram = asked->aggregate == ASHLAR_HISTOGRAM;
    if (asked->axis_count && (!asked->aggregate || histogram))
        return COMMAND_WRONG("--axis needs an --aggregate other than histogram");
    if ((asked->bins >= 0 || asked->has_range) && !histogram)
        return COMMAND_WRONG("--bins and --range need --aggregate histogram");
    if (asked->bins > INT32_MAX)
        return COMMAND_WRONG("a histogram has at most 65536 bins");
    if (asked->aggregate && !histogram && !asked->axis_count && asked->output)
        return COMMAND_WRONG("an aggregate with no --axis is printed, so it cannot go with -o");
    return ASHLAR_OK;
}

static ashlar_status parse(request *asked, int argc, char **argv)
{
    const option_row options[] = {
        {"select", "EXPR", option_select, asked, "it becomes EXPR"},
        {"where", "EXPR", option_where, asked, "keep the elements for which EXPR is true"},
        {"aggregate", "OP", option_aggregate, &asked->aggregate,
         "count, sum, min, max, argmin, argmax, mean, var, std, histogram"},
        {"axis", "N[,N...]", option_axis, asked, "aggregate along these axes only"},
        {"bins", "N", option_count, &asked->bins, "a histogram's equal bins; 10 by default"},
        {"range", "LOW,HIGH", option_range, asked, "what they span; by default, the values"},
        {"verbose", NULL, option_flag, &asked->verbose, "report tiles and traffic", 'v'},
        {"output", "FILE", option_text, &asked->output, "write the result instead of printing it",
         'o'},
        {"arg", "NAME=TYPE:VALUE", option_value, &asked->values, "a value, as in k=f32:0.5"},
        ARRAY_SET_OPTIONS(&asked->set),
        {0}};
    const option_usage usage = {
        "--in NAME=FILE [--select EXPR] [--where EXPR] [--aggregate OP] [-o FILE]",
        "Applies the steps in the order given, then any aggregate. An expression is OpenCL C that\n"
        "sees 'it' (the value so far, at first the first input's), each input and value by name,\n"
        "the coordinates c0, c1... and the row-major position 'index'.",
        {options}};
    asked->bins = -1;
    COMMAND_TRY(options_parse(argc, argv, &usage, NULL));
    if (!asked->set.count)
        return COMMAND_WRONG("query needs --in; see 'ashlar query --help'");
    COMMAND_TRY(check_ending(asked));
    if (asked->aggregate)
        asked->steps[asked->step_count++] = (ashlar_step)ASHLAR_STEP(asked->aggregate);
    if (!asked->step_count && !asked->output)
        COMMAND_TRY(add_step(asked, ASHLAR_SELECT, "it"));
    return asked->output ? array_try_draft(asked->output) : ASHLAR_OK;
}

/* Halves a box until `elements` holds it. */
static ashlar_status print_box(ashlar_array *result, const ashlar_type_info *type, int rank,
                               ashlar_box box, char *elements)
{
    size_t count = 1;
    int slowest = 0;
    for (int axis = rank - 1; axis >= 0; axis--) {
        count *= (size_t)box.extent[axis];
        slowest = box.extent[axis] > 1 ? axis : slowest;
    }
    if (count > PRINTED_CELLS) {
        ashlar_box rest = box;
        box.extent[slowest] /= 2;
        rest.origin[slowest] += box.extent[slowest];
        rest.extent[slowest] -= box.extent[slowest];
        COMMAND_TRY(print_box(result, type, rank, box, elements));
        return print_box(result, type, rank, rest, elements);
    }
    COMMAND_TRY(
        ashlar_download(result, elements, ASHLAR_PARAMS(ashlar_transfer_params, &box), NULL));
    for (size_t i = 0; i < count; i++)
        element_print(type, elements + i * type->size_bytes);
    return ASHLAR_OK;
}

static ashlar_status print_result(ashlar_array *result)
{
    ashlar_array_info info = {.struct_size = sizeof info};
    ashlar_type_info type = {.struct_size = sizeof type};
    COMMAND_TRY(ashlar_array_describe(result, &info));
    COMMAND_TRY(ashlar_type_describe(info.type, &type));
    if (type.kind == ASHLAR_KIND_STRUCT)
        return COMMAND_WRONG("structs are not printed: select a field, or use -o");
    char *elements = calloc(PRINTED_CELLS, type.size_bytes);
    if (!elements)
        return COMMAND_NO_MEMORY();
    ashlar_box box = {0};
    for (int axis = 0; axis < info.shape.rank; axis++)
        box.extent[axis] = info.shape.extent[axis];
    ashlar_status status = print_box(result, &type, info.shape.rank, box, elements);
    free(elements);
    return status;
}

/* The context's release frees the query and its result. */
static ashlar_status run_steps(request *asked, ashlar_array **result)
{
    const array_set *set = &asked->set;
    ashlar_query *query;
    COMMAND_TRY(ashlar_query_create(
        set->context,
        ASHLAR_PARAMS(ashlar_query_params, .steps = asked->steps, .step_count = asked->step_count),
        &query));
    size_t count = asked->value_count;
    for (const file_array *one = set->arrays; one < set->arrays + set->count; one++)
        asked->args[count++] =
            (ashlar_arg)ASHLAR_ARRAY_ARG(one->file.name, one->array, .access = ASHLAR_READ);
    return progress_run_query(query, *ASHLAR_PARAMS(ashlar_query_run_params, asked->args, count),
                              result);
}

static ashlar_status set_axes(const request *asked, ashlar_step *step)
{
    const file_array *first = asked->set.arrays;
    int rank = first->params.shape.rank;
    for (const int64_t *given = asked->axes; given < asked->axes + asked->axis_count; given++) {
        if (*given < -rank || *given >= rank)
            return COMMAND_WRONG("--axis %lld: '%s' has the shape %s, so its axes are 0 to %d",
                                 (long long)*given, first->file.name,
                                 command_shape(&first->params.shape).text, rank - 1);
        unsigned bit = 1U << (*given + rank) % rank;
        if (step->axes & bit)
            return COMMAND_WRONG("--axis %lld names an axis again", (long long)*given);
        step->axes |= bit;
    }
    return ASHLAR_OK;
}

/* With no values, the number stays as it is. */
static ashlar_status find_extreme(request *asked, ashlar_operation operation, double *number)
{
    ashlar_array *result;
    ashlar_array_info info = {.struct_size = sizeof info};
    ashlar_type_info type = {.struct_size = sizeof type};
    double element;
    asked->steps[asked->step_count - 1].operation = operation;
    ashlar_status status = run_steps(asked, &result);
    if (status != ASHLAR_OK)
        return status == ASHLAR_ERROR_STATE ? ASHLAR_OK : status;
    COMMAND_TRY(ashlar_array_describe(result, &info));
    COMMAND_TRY(ashlar_type_describe(info.type, &type));
    COMMAND_TRY(ashlar_download(result, &element, NULL, NULL));
    *number = element_component(&type, &element, 0);
    return ASHLAR_OK;
}

/* The defaults are NumPy's. */
static ashlar_status set_bins(request *asked, ashlar_step *step)
{
    double *range = asked->range;
    if (!asked->has_range) {
        range[1] = 1;
        COMMAND_TRY(find_extreme(asked, ASHLAR_MIN, &range[0]));
        COMMAND_TRY(find_extreme(asked, ASHLAR_MAX, &range[1]));
        if (!isfinite(range[0]) || !isfinite(range[1]))
            return COMMAND_WRONG("the values span %g to %g, so the histogram needs --range",
                                 range[0], range[1]);
    }
    double margin = range[0] == range[1] ? 0.5 : 0;
    *step = (ashlar_step)ASHLAR_STEP(ASHLAR_HISTOGRAM,
                                     .bins = asked->bins < 0 ? DEFAULT_BINS : (int)asked->bins,
                                     .low = range[0] - margin, .high = range[1] + margin);
    return ASHLAR_OK;
}

static ashlar_status run_query(request *asked, int argc, char **argv)
{
    array_set *set = &asked->set;
    COMMAND_TRY(parse(asked, argc, argv));
    COMMAND_TRY(value_list_read(&asked->values, asked->args, &asked->value_count));
    if (asked->output && !asked->aggregate)
        return query_file_write(&(query_file){set, asked->steps, asked->step_count, asked->args,
                                              asked->value_count, asked->output});
    COMMAND_TRY(array_set_load(set));
    ashlar_step *last = &asked->steps[asked->step_count - 1];
    COMMAND_TRY(asked->aggregate == ASHLAR_HISTOGRAM ? set_bins(asked, last)
                                                     : set_axes(asked, last));
    ashlar_array *result;
    ashlar_status status = run_steps(asked, &result);
    /* The result's size is known only now. That of streamed arrays stays on the host too. */
    if (status == ASHLAR_ERROR_MEMORY && !set->streamed) {
        COMMAND_TRY(array_set_stream(set));
        status = run_steps(asked, &result);
    }
    COMMAND_TRY(status);
    return asked->output ? array_set_save_result(set, result, asked->output) : print_result(result);
}

int command_query(int argc, char **argv)
{
    request asked = {0};
    ashlar_status status = run_query(&asked, argc, argv);
    if (status == ASHLAR_OK && asked.verbose)
        status = command_report_traffic(asked.set.context);
    int exit_status = command_report(status);
    for (size_t i = 0; i < asked.value_count; i++)
        free((void *)asked.args[i].value);
    array_set_release(&asked.set);
    return exit_status;
}
