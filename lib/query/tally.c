/* Tallies: their types and sizes, and the terms of tally.cl. */
#include "lib/query/tally.h"

#include "lib/base/number.h"
#include "lib/query/endings.h"

#include <inttypes.h>

#define MAX_REDUCED_BYTES 128
#define VECTOR_LANES 16 /* of aggregate.cl */

static const char tally_source[] = {
#include "lib/query/tally.inc"
};

static ashlar_operation operation_of(const ash_request *request)
{
    return request->query->aggregate->operation;
}

static bool has_positions(ashlar_operation operation)
{
    return operation == ASHLAR_ARGMIN || operation == ASHLAR_ARGMAX;
}

static bool has_moments(ashlar_operation operation)
{
    return operation == ASHLAR_VAR || operation == ASHLAR_STD;
}

/* The type that `it` has in kernels. */
static const ashlar_type *value_type(const ash_request *request)
{
    const ashlar_type *type = request->ending;
    return ash_type_is_half(type) ? ash_type_builtin(ASHLAR_KIND_FLOAT, 4, type->components) : type;
}

static const ashlar_type *real_type(const ash_request *request)
{
    return ashlar_type_named(request->f64 ? "f64" : "f32");
}

const ashlar_type *ash_tally_answer_type(const ash_request *request)
{
    ashlar_type_kind kind = request->ending->kind;
    switch (operation_of(request)) {
    case ASHLAR_SUM:
    case ASHLAR_DOT:
        return kind == ASHLAR_KIND_FLOAT
                   ? real_type(request)
                   : ashlar_type_named(kind == ASHLAR_KIND_UNSIGNED ? "u64" : "i64");
    case ASHLAR_MIN:
    case ASHLAR_MAX:
    case ASHLAR_REDUCE:
        return value_type(request);
    case ASHLAR_MEAN:
    case ASHLAR_VAR:
    case ASHLAR_STD:
        return real_type(request);
    default:
        return ashlar_type_named("i64");
    }
}

ashlar_status ash_aggregate_type(const ash_request *request, const ashlar_type **type)
{
    ashlar_operation operation = operation_of(request);
    if (operation != ASHLAR_COUNT && operation != ASHLAR_REDUCE && request->ending->components != 1)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "%s needs numbers, but `it` is %s: select a field or a component first",
                        ash_operation_name(operation), request->ending->name);
    *type = ash_tally_answer_type(request);
    if ((*type)->size_bytes > MAX_REDUCED_BYTES)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "reduce takes up to %d bytes, and %s has %zu",
                        MAX_REDUCED_BYTES, (*type)->name, (*type)->size_bytes);
    return ASHLAR_OK;
}

/* Room for a count, and for a value at its alignment or three numbers. */
size_t ash_tally_bytes(const ash_request *request)
{
    ashlar_operation operation = operation_of(request);
    size_t least_bytes = has_positions(operation) || has_moments(operation) ? 16 : 8;
    return (size_t)2 << ash_ceil_log2(
               ASH_MAX(ash_tally_answer_type(request)->size_bytes, least_bytes));
}

bool ash_tally_needs_cells(const ash_request *request)
{
    ashlar_operation operation = operation_of(request);
    return (operation >= ASHLAR_MIN && operation <= ASHLAR_ARGMAX) || operation == ASHLAR_REDUCE;
}

ashlar_status ash_tally_check_ranks(const ash_request *request)
{
    if (ash_tally_answer_type(request) != real_type(request) || ash_tally_needs_cells(request))
        return ASHLAR_OK;
    int64_t ranks[2] = {request->f64, !request->f64};
    ASH_TRY(request->remote->add(request->remote, ranks, 2));
    if (ranks[0] && ranks[1])
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "%s needs f64 on the devices of all ranks or of none, and %" PRId64
                        " of %" PRId64 " ranks have it",
                        ash_operation_name(operation_of(request)), ranks[0], ranks[0] + ranks[1]);
    return ASHLAR_OK;
}

/* The value that changes no tally, where that can stand in for a count; else NULL. */
static const char *identity_of(const ash_request *request)
{
    static const char *const least[] = {"CHAR_MIN", "SHRT_MIN", "INT_MIN", "LONG_MIN"};
    static const char *const greatest[][4] = {{"CHAR_MAX", "SHRT_MAX", "INT_MAX", "LONG_MAX"},
                                              {"UCHAR_MAX", "USHRT_MAX", "UINT_MAX", "ULONG_MAX"}};
    ashlar_operation operation = operation_of(request);
    if (operation == ASHLAR_SUM || operation == ASHLAR_DOT)
        return "0";
    if ((operation != ASHLAR_MIN && operation != ASHLAR_MAX) || request->query->filters)
        return NULL;
    const ashlar_type *type = value_type(request);
    int size = ash_floor_log2(type->size_bytes);
    bool is_signed = type->kind == ASHLAR_KIND_SIGNED;
    if (type->kind == ASHLAR_KIND_FLOAT)
        return operation == ASHLAR_MIN ? "INFINITY" : "-INFINITY";
    return operation == ASHLAR_MIN ? greatest[!is_signed][size] : is_signed ? least[size] : "0";
}

void ash_emit_tally(ashlar_text *text, ash_template *terms, const ash_batch *batch)
{
    static const char *const answers[ASHLAR_REDUCE + 1] = {
        [ASHLAR_COUNT] = "all.count",
        [ASHLAR_ARGMIN] = "all.index",
        [ASHLAR_ARGMAX] = "all.index",
        [ASHLAR_MEAN] = "all.count ? all.value / all.count : NAN",
        [ASHLAR_VAR] = "all.count ? all.squares / all.count : NAN",
        [ASHLAR_STD] = "all.count ? sqrt(all.squares / all.count) : NAN",
    };
    const ash_request *request = batch->request;
    const ash_numbering *walk = &batch->walk.form;
    const ashlar_step *step = request->query->aggregate;
    ashlar_operation op = step->operation;
    bool adds = op == ASHLAR_SUM || op == ASHLAR_DOT || op == ASHLAR_MEAN;
    bool vectors = walk->lanes == VECTOR_LANES;
    bool lanes_apart = walk->reduced || walk->group_items == 1;
    const ashlar_type *type = ash_tally_answer_type(request);
    ash_template_set(terms, "answer_type", type->value_name);
    ash_template_set(terms, "answer", answers[op] ? answers[op] : "all.value");
    ash_template_set(terms, "total", (has_positions(op) ? value_type(request) : type)->value_name);
    ash_template_flag(terms, "positions", has_positions(op));
    ash_template_set(terms, "identity", identity_of(request));
    ash_template_flag(terms, "adds", adds);
    ash_template_flag(terms, "sums", adds || op == ASHLAR_COUNT);
    ash_template_flag(terms, "moments", has_moments(op));
    ash_template_flag(terms, "vector_moments", has_moments(op) && vectors && !walk->reduced);
    ash_template_flag(terms, "vector_values", identity_of(request) && vectors);
    ash_template_flag(terms, "of_floats", type->kind == ASHLAR_KIND_FLOAT);
    ash_template_flag(terms, "needs_cells", ash_tally_needs_cells(request));
    ash_template_set(terms, "real", real_type(request)->value_name);
    ash_template_set(terms, "extreme",
                     op == ASHLAR_MIN || op == ASHLAR_ARGMIN   ? "<"
                     : op == ASHLAR_MAX || op == ASHLAR_ARGMAX ? ">"
                                                               : "");
    ash_template_set(terms, "reduce", op == ASHLAR_REDUCE ? step->expression : "");
    ash_template_flag(terms, "of_bools", type->kind == ASHLAR_KIND_BOOL);
    ash_step_name(ash_template_term(terms, "step_name"), request->query, step);
    ash_template_number(terms, "tally_bytes", (int64_t)ash_tally_bytes(request));
    ash_template_number(terms, "slots", lanes_apart ? walk->lanes * walk->strip : 1);
    ash_template_emit(terms, tally_source, text);
}
