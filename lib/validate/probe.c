/* Running layouts' device code on chosen cells, to compare it with the host's. */
#include "lib/validate/probe.h"

#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/codegen/template.h"

#include <ashlar/move.h>
#include <ashlar/type.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char kernel_template[] = {
#include "lib/validate/probe.inc"
};

static const char function_template[] = {
#include "lib/validate/probe_function.inc"
};

enum { POINTS, VALUES, TABLE, FOUND, ARRAYS };

ash_point_name ash_name_point(int rank, const int64_t *cell, const int64_t *offset)
{
    ash_point_name name;
    snprintf(name.text, sizeof name.text, "cell (%s%s%s)", ash_format(rank, cell, ", ").text,
             offset ? ") at offset (" : "", offset ? ash_format(rank, offset, ", ").text : "");
    return name;
}

static bool fits_32_bits(const ashlar_layout_plan *plan)
{
    for (int axis = 0; axis < plan->shape.rank; axis++)
        if (plan->shape.extent[axis] > UINT32_MAX)
            return false;
    return plan->cells <= UINT32_MAX;
}

static void emit_function(ashlar_text *functions, ashlar_text *calls, const ashlar_layout *layout,
                          int number, bool near, bool narrow)
{
    ash_template terms = {.rank = layout->plan.value_count};
    ash_template_list(&terms, "values", "v$i = values[$i]");
    terms.rank = layout->plan.shape.rank;
    ash_template_number(&terms, "rank", terms.rank);
    ash_template_number(&terms, "number", number);
    ash_template_number(&terms, "near", near);
    ash_template_number(&terms, "narrow", narrow);
    ash_template_flag(&terms, "offsets", near);
    ash_template_set(&terms, "type", narrow ? "uint" : "ulong");
    ash_template_set(&terms, "body", near ? layout->near_code : layout->code);
    ash_template_emit(&terms, function_template, functions);
    ash_template_flag(&terms, "calls", true);
    ash_template_emit(&terms, function_template, calls);
    ash_template_clear(&terms);
}

ashlar_status ash_probe_kernel(ashlar_context *context, const ashlar_layout *const *layouts,
                               int count, ashlar_kernel **kernel)
{
    ash_template terms = {0};
    ashlar_text *functions = ash_template_term(&terms, "functions");
    ashlar_text *calls = ash_template_term(&terms, "calls");
    for (int number = 0; number < count; number++)
        for (int near = 0; near <= (layouts[number]->near_code != NULL); near++)
            for (int narrow = 0; narrow <= fits_32_bits(&layouts[number]->plan); narrow++)
                emit_function(functions, calls, layouts[number], number, near, narrow);
    ashlar_text source = {0};
    ash_template_emit(&terms, kernel_template, &source);
    ash_template_clear(&terms);
    ashlar_status status = ash_text_status(&source);
    if (status == ASHLAR_OK)
        status = ashlar_kernel_create(
            context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source.data), kernel);
    free(source.data);
    return status;
}

/* The kernel walks these arrays by pointer, so each must be one buffer. */
static ashlar_status make_array(ashlar_context *context, const char *type, ashlar_shape shape,
                                const void *data, ashlar_array **array)
{
    ashlar_shard_info shard = {sizeof shard};
    ASH_TRY(ashlar_array_create(
        context,
        ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named(type), .shape = shape),
        array));
    ASH_TRY(ashlar_array_describe_shard(*array, 0, &shard));
    if (shard.segment_count > 1)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "validating needs a buffer of %s %s, which passes the allocation limit",
                        ash_format(shape.rank, shape.extent, "x").text, type);
    return data ? ashlar_upload(*array, data, NULL, NULL) : ASHLAR_OK;
}

static int64_t point_width(const ash_probe *probe)
{
    return (probe->near ? 2 : 1) * (int64_t)probe->layout->plan.shape.rank;
}

static ashlar_status evaluate(ashlar_context *context, ashlar_kernel *kernel,
                              const ash_probe *probe, ashlar_array **arrays, uint64_t *found)
{
    const ashlar_layout_plan *plan = &probe->layout->plan;
    int64_t rows = (int64_t)probe->point_count, entries = (int64_t)ASH_MAX(plan->table_count, 1);
    int32_t number = probe->number, near = probe->near;
    ASH_TRY(make_array(context, "i64", (ashlar_shape){2, {rows, point_width(probe)}}, probe->points,
                       &arrays[POINTS]));
    ASH_TRY(make_array(context, "u64", (ashlar_shape){1, {ASHLAR_MAX_LAYOUT_VALUES}}, plan->values,
                       &arrays[VALUES]));
    ASH_TRY(make_array(context, "u32", (ashlar_shape){1, {entries}},
                       plan->table ? plan->table : &(uint32_t){0}, &arrays[TABLE]));
    ASH_TRY(make_array(context, "u64", (ashlar_shape){2, {rows, 2}}, NULL, &arrays[FOUND]));
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("points", arrays[POINTS], .access = ASHLAR_READ),
        ASHLAR_ARRAY_ARG("values", arrays[VALUES], .access = ASHLAR_READ),
        ASHLAR_ARRAY_ARG("table", arrays[TABLE], .access = ASHLAR_READ),
        ASHLAR_ARRAY_ARG("found", arrays[FOUND], .access = ASHLAR_WRITE),
        ASHLAR_VALUE_ARG("number", "i32", &number),
        ASHLAR_VALUE_ARG("near", "i32", &near),
    };
    /* A fixed traversal, so that every number of points shares one build. */
    ASH_TRY(ashlar_launch(kernel,
                          ASHLAR_PARAMS(ashlar_launch_params, .args = args,
                                        .arg_count = ASH_COUNT(args), .traversal.group = {16, 2}),
                          NULL));
    return ashlar_download(arrays[FOUND], found, NULL, NULL);
}

static ashlar_status compare(const ash_probe *probe, const uint64_t *found)
{
    const ashlar_layout *layout = probe->layout;
    int rank = layout->plan.shape.rank, widths = fits_32_bits(&layout->plan) ? 2 : 1;
    const int64_t *cell = probe->points;
    for (size_t row = 0; row < probe->point_count; row++, cell += point_width(probe), found += 2) {
        uint64_t index = probe->near ? layout->table.near_index(layout->state, cell, cell + rank)
                                     : ashlar_layout_index(layout, cell);
        for (int narrow = 0; narrow < widths; narrow++)
            if (found[narrow] != index)
                return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                                "%s has index %" PRIu64 " on the host, but %" PRIu64
                                " on the device with a %d-bit index_t",
                                ash_name_point(rank, cell, probe->near ? cell + rank : NULL).text,
                                index, found[narrow], narrow ? 32 : 64);
    }
    return ASHLAR_OK;
}

ashlar_status ash_probe_compare(ashlar_context *context, ashlar_kernel *kernel,
                                const ash_probe *probe)
{
    uint64_t *found = calloc(probe->point_count, 2 * sizeof *found);
    if (!found)
        return ASH_FAIL_MEMORY();
    ashlar_array *arrays[ARRAYS] = {0};
    ashlar_status status = evaluate(context, kernel, probe, arrays, found);
    if (status == ASHLAR_OK)
        status = compare(probe, found);
    for (int i = 0; i < ARRAYS; i++)
        ashlar_array_release(arrays[i]);
    free(found);
    return status;
}
