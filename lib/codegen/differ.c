/* Device code that compares two elements, component by component, so that padding is ignored. */
#include "lib/codegen/differ.h"

#include "lib/codegen/template.h"

/* Unrolled and inlined, an element stays in registers. */
#define MAX_UNROLLED 16

static const char differs_template[] = {
#include "lib/codegen/differ.inc"
};

static const char loop_template[] = {
#include "lib/codegen/differ_loop.inc"
};

/* Completes the terms of a loop over `count` items from `offset_bytes` on, and writes it. */
static void emit_loop(ashlar_text *text, ash_template *terms, int depth, size_t offset_bytes,
                      size_t count, size_t item_bytes)
{
    ashlar_text_add(ash_template_term(terms, "indent"), "%*s", 4 * (depth + 1), "");
    ash_template_flag(terms, "unrolls", count <= MAX_UNROLLED);
    ash_template_number(terms, "outer", depth);
    ash_template_number(terms, "inner", depth + 1);
    ash_template_number(terms, "offset_bytes", (int64_t)offset_bytes);
    ash_template_number(terms, "count", (int64_t)count);
    ash_template_number(terms, "bytes", (int64_t)item_bytes);
    ash_template_emit(terms, loop_template, text);
    ash_template_clear(terms);
}

static void emit_components(ashlar_text *text, const ashlar_type *type, int depth, bool exact)
{
    for (size_t i = 0; i < type->field_count; i++) {
        ash_template terms = {0};
        const ashlar_field *field = &type->fields[i];
        emit_components(ash_template_term(&terms, "body"), field->type, depth + 1, exact);
        emit_loop(text, &terms, depth, field->offset_bytes, ash_field_items(field),
                  field->type->size_bytes);
    }
    if (type->kind == ASHLAR_KIND_STRUCT)
        return;
    /* Kernels see an array of f16 as floats, but not a struct's field. */
    size_t bytes = depth == 0 && ash_type_is_half(type) ? sizeof(float) : type->component_bytes;
    ash_template terms = {0};
    ash_template_flag(&terms, "tolerates",
                      !exact &&
                          (type->kind == ASHLAR_KIND_FLOAT || type->kind == ASHLAR_KIND_COMPLEX));
    emit_loop(text, &terms, depth, 0, (size_t)type->components, bytes);
}

void ash_emit_differs(ashlar_text *text, const char *name, const ashlar_type *type, bool exact)
{
    ash_template terms = {0};
    ash_template_set(&terms, "name", name);
    ash_template_set(&terms, "function", ASH_DEVICE_FUNCTION);
    ash_template_flag(&terms, "has_f64", type->has_f64);
    emit_components(ash_template_term(&terms, "components"), type, 0, exact);
    ash_template_emit(&terms, differs_template, text);
    ash_template_clear(&terms);
}
