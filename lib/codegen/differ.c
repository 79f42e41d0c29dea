/* Device code that compares two elements, component by component, so that padding is ignored. */
#include "lib/codegen/differ.h"

#include "lib/codegen/template.h"

#include <stdlib.h>

/* Unrolled and inlined, an element stays in registers. */
#define MAX_UNROLLED 16

static const char template[] = {
#include "lib/codegen/differ.inc"
};

/* Opens a loop in which `at(depth + 1)` steps through items, from `offset_bytes` past `at(depth)`.
 */
static void emit_loop(ashlar_text *text, int depth, size_t offset_bytes, size_t count,
                      size_t item_bytes)
{
    int inner = depth + 1;
    if (count <= MAX_UNROLLED)
        ashlar_text_add(text, "#pragma unroll\n");
    ashlar_text_add(text, "%*sfor (int i = 0; i < %zu; i++) {\n", 4 * inner, "", count);
    ashlar_text_add(text, "%*s    const int at%d = at%d + %zu + i * %zu;\n", 4 * inner, "", inner,
                    depth, offset_bytes, item_bytes);
}

static void emit_components(ashlar_text *text, const ashlar_type *type, int depth, bool exact)
{
    int inner = depth + 1;
    for (size_t i = 0; i < type->field_count; i++) {
        const ashlar_field *field = &type->fields[i];
        emit_loop(text, depth, field->offset_bytes, ash_field_items(field),
                  field->type->size_bytes);
        emit_components(text, field->type, inner, exact);
        ashlar_text_add(text, "%*s}\n", 4 * inner, "");
    }
    if (type->kind == ASHLAR_KIND_STRUCT)
        return;
    /* Kernels see an array of f16 as floats, but not a struct's field. */
    size_t bytes = depth == 0 && ash_type_is_half(type) ? sizeof(float) : type->component_bytes;
    emit_loop(text, depth, 0, (size_t)type->components, bytes);
    ashlar_text_add(text, "%*s    found |= bits_at(a + at%d, %zu) != bits_at(b + at%d, %zu)",
                    4 * inner, "", inner, bytes, inner, bytes);
    if (!exact && (type->kind == ASHLAR_KIND_FLOAT || type->kind == ASHLAR_KIND_COMPLEX))
        ashlar_text_add(text, " && apart_%zu(a + at%d, b + at%d, tolerance)", bytes, inner, inner);
    ashlar_text_add(text, ";\n%*s}\n", 4 * inner, "");
}

void ash_emit_differs(ashlar_text *text, const char *name, const ashlar_type *type, bool exact)
{
    ashlar_text components = {0};
    emit_components(&components, type, 0, exact);
    ash_text_expand(text, template,
                    (const ash_term[]){{"name", name},
                                       {"function", ASH_DEVICE_FUNCTION},
                                       {"has_f64", type->has_f64 ? "1" : "0"},
                                       {"components", components.data},
                                       {NULL}});
    text->failed |= components.failed;
    free(components.data);
}
