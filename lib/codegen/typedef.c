/* A struct type as OpenCL C. */
#include "lib/codegen/typedef.h"

#include <inttypes.h>

/* Padding is spelled out so that no compiler chooses it, and so that assignment copies it. */
static void emit_members(ashlar_text *text, const ashlar_type *type)
{
    for (ash_strand strand = {0}; ash_type_next_strand(type, &strand);) {
        const ashlar_field *field = strand.field;
        if (!field) {
            ashlar_text_add(text, "    uchar ashlar_padding_%zu[%zu];\n", strand.offset_bytes,
                            strand.item_bytes);
            continue;
        }
        ashlar_text_add(text, "    %s %s", field->type->stored_name, field->name);
        for (int axis = 0; axis < ash_field_rank(field); axis++)
            ashlar_text_add(text, "[%zu]", field->extent[axis]);
        ashlar_text_add(text, ";\n");
    }
}

/* OpenCL C 1.2 has no _Static_assert, but refuses an array of -1 items. Clang warns of && here. */
static void emit_assertion(ashlar_text *text, const ashlar_type *type)
{
    ashlar_text_add(text, "typedef char ashlar_%s_must_match_the_host[\n    ((sizeof(%s) == %zu)",
                    type->name, type->name, type->size_bytes);
    for (size_t i = 0; i < type->field_count; i++)
        ashlar_text_add(text, " &\n    (__builtin_offsetof(%s, %s) == %zu)", type->name,
                        type->fields[i].name, type->fields[i].offset_bytes);
    ashlar_text_add(text, ") ? 1 : -1];\n");
}

static void emit_struct(ashlar_text *text, const ashlar_type *type)
{
    if (type->kind != ASHLAR_KIND_STRUCT)
        return;
    bool packed = false;
    for (size_t i = 0; i < type->field_count; i++) {
        emit_struct(text, type->fields[i].type);
        packed |= type->fields[i].type->alignment_bytes > type->alignment_bytes;
    }
    ashlar_text_add(text, "#ifndef ASHLAR_TYPE_%s\n#define ASHLAR_TYPE_%s 0x%" PRIx64 "UL\n",
                    type->name, type->name, type->digest);
    ashlar_text_add(text, "typedef struct %s{\n", packed ? "__attribute__((packed)) " : "");
    emit_members(text, type);
    ashlar_text_add(text, "} %s, %s;\n", type->stored_name, type->name);
    emit_assertion(text, type);
    ashlar_text_add(text,
                    "#elif ASHLAR_TYPE_%s != 0x%" PRIx64 "UL\n"
                    "#error two different struct types are named %s\n#endif\n",
                    type->name, type->digest, type->name);
}

void ash_emit_typedef(ashlar_text *text, const ashlar_type *type)
{
    if (type->has_f64)
        ashlar_text_add(text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    emit_struct(text, type);
}

/* A struct's `{0}` would be refused where its first field is a vector. */
void ash_emit_zero(ashlar_text *text, const ashlar_type *type, const char *name)
{
    ashlar_text_add(text, type->field_count ? "(%s){}" : "(%s)0", name);
}
