/* A query for one number, in one call. */
#include "lib/array/array.h"
#include "lib/base/error.h"
#include "lib/base/type.h"

#include <ashlar/move.h>
#include <ashlar/query.h>

static ashlar_status fetch(ashlar_array *result, double *number)
{
    const ashlar_type *type = result->part.store->type;
    if (type->components != 1)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the result is of type %s, so it is not one number: select a component",
                        type->name);
    uint64_t element = 0;
    ASH_TRY(ashlar_download(result, &element, NULL, NULL));
    return ash_type_convert(ash_type_builtin(ASHLAR_KIND_FLOAT, sizeof *number, 1), number, type,
                            &element);
}

static ashlar_status run(ashlar_query *query, ashlar_array *array, double *number)
{
    ashlar_array *result = NULL;
    const ashlar_arg arg = ASHLAR_ARRAY_ARG("query_cells", array);
    ASH_TRY(
        ashlar_query_run(query, ASHLAR_PARAMS(ashlar_query_run_params, &arg, 1), NULL, &result));
    ashlar_status status = fetch(result, number);
    ashlar_array_release(result);
    return status;
}

ashlar_status ashlar_query_number(ashlar_array *array, ashlar_operation aggregate,
                                  const char *expression, double *number)
{
    ASH_NEED(array);
    ASH_NEED(number);
    if (aggregate <= ASHLAR_WHERE || aggregate == ASHLAR_HISTOGRAM)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a select, a where or a histogram gives more than one number");
    bool is_own = aggregate == ASHLAR_DOT || aggregate == ASHLAR_REDUCE;
    const ashlar_step steps[] = {
        ASHLAR_STEP(aggregate == ASHLAR_COUNT ? ASHLAR_WHERE : ASHLAR_SELECT, expression),
        ASHLAR_STEP(aggregate, is_own ? expression : NULL),
    };
    size_t count = expression && !is_own ? 2 : 1;
    ashlar_query *query = NULL;
    ASH_TRY(ashlar_query_create(array->part.store->context,
                                ASHLAR_PARAMS(ashlar_query_params, steps + 2 - count, count),
                                &query));
    ashlar_status status = run(query, array, number);
    ashlar_query_release(query);
    return status;
}
