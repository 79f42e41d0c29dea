/* What the tests of queries share. */
#include "lib/array/array.h"
#include "tests/query/rig.h"

ashlar_query *rig_query(ashlar_context *context, const char *name, const ashlar_step *steps,
                        size_t count)
{
    ashlar_query *query = NULL;
    OK(ashlar_query_create(context, ASHLAR_PARAMS(ashlar_query_params, steps, count, name),
                           &query));
    return query;
}

ashlar_array *rig_run(ashlar_query *query, ashlar_query_run_params params)
{
    ashlar_array *result = NULL;
    params.struct_size = sizeof params;
    OK(ashlar_query_run(query, &params, NULL, &result));
    return result;
}

static void expect_form(ashlar_array *result, const char *name, size_t count)
{
    ashlar_array_info info = {sizeof info};
    ashlar_type_info type = {sizeof type};
    OK(ashlar_array_describe(result, &info));
    OK(ashlar_type_describe(info.type, &type));
    ck_assert_str_eq(type.name, name);
    ck_assert_uint_eq(rig_cells(info.shape), count);
}

void rig_expect_result(ashlar_array *result, const char *type, size_t count, const void *cells)
{
    expect_form(result, type, count);
    rig_expect(result, cells);
    ashlar_array_release(result);
}

bool rig_has_f64(ashlar_context *context)
{
    ashlar_device_info info = {sizeof info};
    OK(ashlar_device_describe(context, 0, &info));
    return info.has_f64;
}

double rig_real(ashlar_array *result)
{
    union {
        double f64;
        float f32;
    } real;
    bool wide = rig_has_f64(result->part.store->context);
    expect_form(result, wide ? "f64" : "f32", 1);
    OK(ashlar_download(result, &real, NULL, NULL));
    double value = wide ? real.f64 : real.f32;
    ashlar_array_release(result);
    return value;
}
