/* From our description of a type to NumPy's. */
#include "lib/io/dtype.h"

#include <string.h>

/* A 3-vector's fourth component is padding, which NumPy cannot put between the items of a field. */
static int written_components(const ashlar_field *field)
{
    int components = field->type->components;
    return components == 3 && ash_field_items(field) > 1 ? 4 : components;
}

static size_t written_bytes(const ashlar_field *field)
{
    size_t bytes = field->type->size_bytes * ash_field_items(field);
    return written_components(field) == 3 ? bytes - field->type->component_bytes : bytes;
}

static void write_field(ashlar_text *text, const ashlar_field *field, const char *label,
                        bool labels)
{
    const char *mark = label ? strstr(label, ASH_LABEL_MARK) : NULL;
    if (mark) {
        ashlar_text_add(text, "(%.*s, %s)", (int)(mark - label), label, mark + 1);
        return;
    }
    if (label)
        ashlar_text_add(text, "(%s, ", label);
    else
        ashlar_text_add(text, "('%s', ", field->name);
    ash_dtype_write(text, field->type, labels);
    int64_t extent[ASHLAR_MAX_FIELD_RANK + 1];
    int rank = ash_field_rank(field);
    for (int axis = 0; axis < rank; axis++)
        extent[axis] = (int64_t)field->extent[axis];
    if (ash_type_is_vector(field->type))
        extent[rank++] = written_components(field);
    if (rank) {
        ashlar_text_add(text, ", ");
        ash_print_extents(text, rank, extent);
    }
    ashlar_text_add(text, ")");
}

static void write_struct(ashlar_text *text, const ashlar_type *type, bool labels)
{
    size_t end_bytes = 0;
    ashlar_text_add(text, "[");
    for (size_t i = 0; i < type->field_count; i++) {
        const ashlar_field *field = &type->fields[i];
        ashlar_text_add(text, "%s", i ? ", " : "");
        if (field->offset_bytes > end_bytes)
            ashlar_text_add(text, "('', '|V%zu'), ", field->offset_bytes - end_bytes);
        write_field(text, field, labels ? type->labels[i] : NULL, labels);
        end_bytes = field->offset_bytes + written_bytes(field);
    }
    if (type->size_bytes > end_bytes)
        ashlar_text_add(text, ", ('', '|V%zu')", type->size_bytes - end_bytes);
    ashlar_text_add(text, "]");
}

void ash_dtype_write(ashlar_text *text, const ashlar_type *type, bool labels)
{
    static const char letters[] = {[ASHLAR_KIND_SIGNED] = 'i',
                                   [ASHLAR_KIND_UNSIGNED] = 'u',
                                   [ASHLAR_KIND_FLOAT] = 'f',
                                   [ASHLAR_KIND_BOOL] = 'b',
                                   [ASHLAR_KIND_COMPLEX] = 'c'};
    if (type->kind == ASHLAR_KIND_STRUCT) {
        write_struct(text, type, labels);
        return;
    }
    size_t bytes = ash_type_is_vector(type) ? type->component_bytes : type->size_bytes;
    ashlar_text_add(text, "'%c%c%zu'", bytes == 1 ? '|' : ash_native_order(), letters[type->kind],
                    bytes);
}
