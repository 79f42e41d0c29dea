/* The device code that reaches into a struct element, field by field. */
#include "lib/codegen/fields.h"

#include "lib/base/number.h"

size_t ash_word_bytes(size_t bytes)
{
    bytes |= 16;
    return bytes & (~bytes + 1);
}

const char *ash_word_name(size_t word_bytes)
{
    static const char *const names[] = {"uchar", "ushort", "uint", "uint2", "uint4"};
    return names[ash_floor_log2(word_bytes)];
}

void ash_emit_strand_moves(ashlar_text *text, const ashlar_type *type, bool stores)
{
    for (ash_strand strand = {0}; ash_type_next_strand(type, &strand);) {
        size_t word = ash_word_bytes(strand.item_bytes | strand.offset_bytes | type->size_bytes);
        ashlar_text_add(text,
                        "    for (uint at = %zu; at < %zu; at += %zu) {\n"
                        "        typedef %s __attribute__((may_alias)) word;\n"
                        "        global $const word *far = (global $const word *)\n"
                        "            $p_strand($a_PASS, index, at, %zu);\n"
                        "        word *near = (word *)((uchar *)&whole + at);\n"
                        "        for (uint k = 0; k < %zu; k++)\n"
                        "            %s;\n"
                        "    }\n",
                        strand.offset_bytes, strand.offset_bytes + strand.count * strand.item_bytes,
                        strand.item_bytes, ash_word_name(word), strand.item_bytes,
                        strand.item_bytes / word, stores ? "far[k] = near[k]" : "near[k] = far[k]");
    }
}

void ash_emit_members(ashlar_text *text, const ashlar_type *type, bool apart)
{
    for (size_t i = 0; i < type->field_count; i++) {
        const ashlar_field *field = &type->fields[i];
        bool is_array = field->extent[0] != 0;
        if (!is_array && !apart)
            continue;
        bool packed = (field->offset_bytes | type->size_bytes) % field->type->alignment_bytes != 0;
        ashlar_text_add(text,
                        "\ntypedef %s%s $p_member%zu_t;\n"
                        "$function global $const $p_member%zu_t *\n"
                        "${p}_%s_%s($a_PARAM, long item, $cell, int line)\n"
                        "{\n"
                        "    return (global $const $p_member%zu_t *)\n"
                        "        $p_member($a_PASS, $c, %zu, %zu, item, %zu, line);\n"
                        "}\n",
                        field->type->stored_name, packed ? " __attribute__((aligned(1)))" : "", i,
                        i, is_array ? "item" : "field", field->name, i, field->offset_bytes,
                        field->type->size_bytes, ash_field_items(field));
    }
}
