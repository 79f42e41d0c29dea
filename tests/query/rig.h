/* What the tests of queries share. */
#ifndef ASHLAR_TESTS_QUERY_RIG_H
#define ASHLAR_TESTS_QUERY_RIG_H

#include "tests/launch/rig.h"

#define SELECT(...) ASHLAR_STEP(ASHLAR_SELECT, __VA_ARGS__)
#define WHERE(expression) ASHLAR_STEP(ASHLAR_WHERE, expression)

#define QUERY(context, ...) \
    rig_query(context, NULL, (ashlar_step[]){__VA_ARGS__}, COUNT(((ashlar_step[]){__VA_ARGS__})))

/* Runs a query on these arguments, and gives its result. */
#define RUN(query, ...) \
    rig_run(query, (ashlar_query_run_params){.args = (ashlar_arg[]){__VA_ARGS__}, \
                                             .arg_count = COUNT(((ashlar_arg[]){__VA_ARGS__}))})

ashlar_query *rig_query(ashlar_context *context, const char *name, const ashlar_step *steps,
                        size_t count);
ashlar_array *rig_run(ashlar_query *query, ashlar_query_run_params params);

/* Fails unless an array has this type and so many cells, and holds them. It releases the array. */
void rig_expect_result(ashlar_array *result, const char *type, size_t count, const void *cells);

bool rig_has_f64(ashlar_context *context);

/* The one cell of a result of f64, or of f32 on a device with no f64. It releases the result. */
double rig_real(ashlar_array *result);

#endif
