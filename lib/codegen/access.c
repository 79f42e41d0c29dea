/* An array's macros as OpenCL C: the terms of the templates that a footprint decides. */
#include "lib/codegen/access.h"

#include "lib/codegen/record.h"
#include "lib/codegen/route.h"
#include "lib/codegen/storage.h"
#include "lib/codegen/typedef.h"

#include <ashlar/kernel.h>

#define MAX_SAMPLED_RANK 6

static const char prelude_source[] = {
#include "lib/codegen/prelude.inc"
};
static const char record_source[] = {
#include "lib/codegen/record.inc"
};
static const char bounds_source[] = {
#include "lib/codegen/bounds.inc"
};
static const char guard_source[] = {
#include "lib/codegen/guard.inc"
};
static const char cells_source[] = {
#include "lib/codegen/cells.inc"
};
static const char sample_source[] = {
#include "lib/codegen/sample.inc"
};
static const char addresses_source[] = {
#include "lib/codegen/addresses.inc"
};
static const char member_source[] = {
#include "lib/codegen/member.inc"
};
static const char survey_source[] = {
#include "lib/codegen/survey.inc"
};
static const char combine_source[] = {
#include "lib/codegen/combine.inc"
};
static const char escape_source[] = {
#include "lib/codegen/escape.inc"
};
static const char hooks_source[] = {
#include "lib/codegen/hooks.inc"
};

static bool discards(const ash_named_form *array)
{
    return (array->layout->plan.traits & ASHLAR_LAYOUT_SPARSE) &&
           array->form->footprint.access != ASHLAR_READ;
}

static void add_bounds(ash_template *terms, const ash_form *form)
{
    const ash_footprint *footprint = &form->footprint;
    ash_template_flag(terms, "clamp", footprint->boundary == ASHLAR_CLAMP);
    ash_template_flag(terms, "wrap", footprint->boundary == ASHLAR_WRAP);
    ash_template_flag(terms, "mirror", footprint->boundary == ASHLAR_MIRROR);
    ash_template_flag(terms, "periodic",
                      footprint->boundary == ASHLAR_WRAP || footprint->boundary == ASHLAR_MIRROR);
    ash_template_number(terms, "zoned", footprint->zoned);
    ash_template_number(terms, "nearby", footprint->nearby);
    ash_template_set(terms, "far", form->storage.wide_coordinates ? "(1L << 61)" : "(1 << 30)");
    ash_template_list(terms, "b", "b$i");
    ash_template_list(terms, "e", "e$i");
    ash_template_list(terms, "n", "n$i");
    ash_template_list(terms, "offset", "long d$i");
    ash_template_join(terms, "offset_sum", "(d$i)", " + ", terms->rank);
}

static void add_guard(ash_template *terms, const ash_named_form *array)
{
    const ash_footprint *footprint = &array->form->footprint;
    ash_template_number(terms, "slot", footprint->slot);
    ash_template_count(terms, "guarded", footprint->guarded);
    ash_template_flag(terms, "shares", footprint->shares);
    ash_template_flag(terms, "lends", footprint->lends);
    ash_template_flag(terms, "unloaded", footprint->unloaded);
    ash_template_flag(terms, "kept_constant", footprint->kept_constant);
    ash_template_flag(terms, "stub", footprint->stub);
    ash_template_flag(terms, "counted", footprint->counted);
    ash_template_number(terms, "coarseness",
                        array->form->storage.wide_coordinates ? ASH_WIDE_COARSENESS : 0);
    ash_template_flag(terms, "discards", discards(array));
    ash_template_set(terms, "line", ash_footprint_reports(footprint) ? "ASHLAR_LINE" : "0");
    ash_template_set(terms, "address_use",
                     footprint->access == ASHLAR_READ ? "ASHLAR_READS" : "ASHLAR_ADDRESSES");
}

static void add_element(ash_template *terms, const ashlar_type *type)
{
    bool half = ash_type_is_half(type);
    ash_template_flag(terms, "half", half);
    ash_template_count(terms, "width", type->components > 1 ? type->components : 0);
    ash_template_set(terms, "padded", type->components == 3 ? "a" : "");
    ash_template_join(terms, "load_half", "vload${padded}_half$width", "", 1);
    ash_template_join(terms, "store_half", "vstore${padded}_half${width}_rte", "", 1);
    ash_template_set(terms, "to_bool", type->kind == ASHLAR_KIND_BOOL ? " != 0" : "");
    ash_emit_zero(ash_template_term(terms, "zero"), type, type->value_name);
    ash_template_join(terms, "sampled", type->has_f64 ? "double$width" : "float$width", "", 1);
    ash_template_list(terms, "position", "float s$i");
    ash_template_list(terms, "lows", "low$i");
    ash_template_list(terms, "highs", "high$i");
    ash_template_list(terms, "parts", "part$i");
    ash_template_set(terms, "no_sample",
                     type->field_count                ? "holds_structs_which_cannot_be_interpolated"
                     : terms->rank > MAX_SAMPLED_RANK ? "has_more_than_6_axes_to_interpolate"
                                                      : "");
}

static void add_texture(ash_template *terms, const ash_named_form *array)
{
    static const char *const modes[] = {[ASHLAR_CLAMP] = "CLAMP_TO_EDGE",
                                        [ASHLAR_WRAP] = "REPEAT",
                                        [ASHLAR_MIRROR] = "MIRRORED_REPEAT",
                                        [ASHLAR_CONSTANT] = "CLAMP"};
    const ashlar_type *type = array->type;
    bool is_signed = type->kind == ASHLAR_KIND_SIGNED;
    bool is_integer = is_signed || type->kind == ASHLAR_KIND_UNSIGNED;
    int bits = is_integer ? 8 * (int)type->component_bytes - is_signed : 1;
    ash_template_set(terms, "addressing", modes[array->form->footprint.boundary]);
    ash_template_set(terms, "image_axes", terms->rank == 2 ? ".xy" : "");
    ash_template_set(terms, "channels",
                     type->components == 4   ? "xyzw"
                     : type->components == 2 ? "xy"
                                             : "x");
    ash_template_number(terms, "full_scale", (1 << bits) - 1);
}

/* For a_RUN, and for a_NEAR among a layout's copies. */
static void add_rows(ash_template *terms, const ash_named_form *array)
{
    const ash_storage *storage = &array->form->storage;
    const ashlar_layout_plan *plan = &array->layout->plan;
    int last = plan->shape.rank - 1;
    /* A stub's pointers all lead to the sink, which holds one cell. */
    bool has_runs = plan->run > 1 && !array->form->footprint.stub &&
                    storage->source[last] == storage->rank - 1 && !(storage->stepped >> last & 1) &&
                    !array->layout->field_group && !(plan->traits & ASHLAR_LAYOUT_SPARSE);
    ash_template_flag(terms, "wary_runs", array->form->footprint.wary_runs);
    ash_template_number(terms, "last_axis", storage->rank - 1);
    ash_template_count(terms, "run_cells", has_runs ? plan->run : 0);
    ash_template_join(terms, "row_run", "${run_cells}UL", "", has_runs);
    ash_template_number(terms, "run_bound", plan->value_count);
    ash_template_axes(terms, "halo", plan->halo);
}

static void emit_member(ash_template *terms, const ashlar_type *type, size_t i, ashlar_text *text)
{
    const ashlar_field *field = &type->fields[i];
    bool packed = (field->offset_bytes | type->size_bytes) % field->type->alignment_bytes != 0;
    int count = terms->count;
    ash_template_number(terms, "member", (int64_t)i);
    ash_template_set(terms, "member_name", field->name);
    ash_template_set(terms, "member_type", field->type->stored_name);
    ash_template_set(terms, "packed", packed ? " __attribute__((aligned(1)))" : "");
    ash_template_set(terms, "part", field->extent[0] ? "item" : "field");
    ash_template_number(terms, "member_offset", (int64_t)field->offset_bytes);
    ash_template_number(terms, "member_bytes", (int64_t)field->type->size_bytes);
    ash_template_number(terms, "items", (int64_t)ash_field_items(field));
    ash_template_emit(terms, member_source, text);
    ash_template_keep(terms, count);
}

static void emit_addresses(ash_template *terms, const ash_named_form *array, ashlar_text *text)
{
    const ashlar_type *type = array->type;
    const ash_footprint *footprint = &array->form->footprint;
    const char *absent =
        discards(array) ? "has_absent_bricks_so_bind_it_for_reading_or_use_SET" : "";
    ash_template_set(terms, "no_pointer",
                     *absent                  ? absent
                     : ash_type_is_half(type) ? "holds_f16_so_its_cells_have_no_address"
                     : array->layout->field_group
                         ? "stores_fields_apart_so_its_cells_have_no_address"
                         : "");
    ash_template_set(terms, "no_fields", type->field_count ? absent : "holds_no_struct");
    ash_template_set(terms, "dereference",
                     footprint->boundary != ASHLAR_CONSTANT || footprint->kept_constant ? "*" : "");
    ash_template_emit(terms, addresses_source, text);
    for (size_t i = 0; i < type->field_count && !*absent; i++)
        emit_member(terms, type, i, text);
}

static void add_operator(ash_template *terms, const ashlar_type *type, ashlar_combine combine)
{
    static const char *const atomics[] = {[ASHLAR_COMBINE_ADD] = "atomic_add",
                                          [ASHLAR_COMBINE_MIN] = "atomic_min",
                                          [ASHLAR_COMBINE_MAX] = "atomic_max"};
    size_t bytes = type->component_bytes;
    bool real = type->kind == ASHLAR_KIND_FLOAT;
    bool wide = bytes == sizeof(uint64_t);
    bool adds = combine == ASHLAR_COMBINE_ADD;
    ash_template_set(terms, "scalar", ash_type_builtin(type->kind, bytes, 1)->value_name);
    ash_template_set(terms, "bits", ash_type_builtin(ASHLAR_KIND_UNSIGNED, bytes, 1)->value_name);
    ash_template_number(terms, "components", type->components);
    ash_template_flag(terms, "real", real);
    ash_template_flag(terms, "adds", adds);
    ash_template_flag(terms, "reduces", adds && real && !wide);
    ash_template_flag(terms, "wide_atom", wide);
    ash_template_set(terms, "atom", wide ? "ulong" : "uint");
    ash_template_set(terms, "exchange", wide ? "atom_cmpxchg" : "atomic_cmpxchg");
    ash_template_set(terms, "operands",
                     combine == ASHLAR_COMBINE_MIN ? "value, now" : "now, value");
    ash_template_set(terms, "native",
                     !real && bytes == sizeof(uint32_t) ? atomics[combine]
                     : !real && wide && adds            ? "atom_add"
                                                        : "");
}

static void emit_combine(ash_template *terms, const ash_named_form *array, ashlar_text *text)
{
    ashlar_combine combine = array->form->footprint.combine;
    int count = terms->count;
    ash_template_flag(terms, "operator", combine != ASHLAR_COMBINE_NONE);
    if (combine != ASHLAR_COMBINE_NONE)
        add_operator(terms, array->type, combine);
    ash_template_emit(terms, combine_source, text);
    ash_template_keep(terms, count);
}

static void emit_macros(ash_template *terms, const ash_named_form *array, const ash_walk *walk,
                        ashlar_text *text)
{
    ash_template_flag(terms, "walks", walk != NULL);
    add_bounds(terms, array->form);
    add_guard(terms, array);
    add_element(terms, array->type);
    add_rows(terms, array);
    if (array->form->footprint.textured)
        add_texture(terms, array);
    ash_template_emit(terms, bounds_source, text);
    if (ash_footprint_reports(&array->form->footprint))
        ash_template_emit(terms, array->form->footprint.stub ? survey_source : guard_source, text);
    ash_emit_route(terms, array, walk, text);
    ash_template_emit(terms, cells_source, text);
    ash_template_emit(terms, sample_source, text);
    emit_addresses(terms, array, text);
    emit_combine(terms, array, text);
    if (walk)
        ash_template_emit(terms, hooks_source, text);
}

void ash_emit_array(ashlar_text *text, const ash_named_form *array, const ash_walk *walk)
{
    ash_template terms = {0};
    bool raw = array->form->storage.raw;
    if (!raw)
        ash_emit_typedef(text, array->type);
    ash_emit_storage(&terms, array, text);
    if (!raw)
        emit_macros(&terms, array, walk, text);
    ash_template_clear(&terms);
}

void ash_emit_prelude(ashlar_text *text)
{
    ash_template_emit(&(ash_template){0}, prelude_source, text);
}

void ash_emit_record(ashlar_text *text)
{
    ash_template terms = {0};
    ash_template_set(&terms, "function", ASH_DEVICE_FUNCTION);
    ash_template_number(&terms, "max_rank", ASHLAR_MAX_RANK);
    ash_template_number(&terms, "included_line", ASH_INCLUDED_LINE);
    ash_template_emit(&terms, record_source, text);
    ash_template_clear(&terms);
}

void ash_emit_escape(ashlar_text *text, const ash_named_form *arrays, int count, bool all)
{
    ash_template terms = {0};
    ashlar_text *records = ash_template_term(&terms, "records");
    ashlar_text *any_failed = ash_template_term(&terms, "any_failed");
    bool dry = false;
    for (const ash_named_form *at = arrays; at < arrays + count; at++) {
        if (!ash_footprint_reports(&at->form->footprint))
            continue;
        dry |= at->form->footprint.stub;
        ashlar_text_add(any_failed, "%sASHLAR_SEES(" ASH_USER_PREFIX "%s_fault)",
                        records->length ? " || " : "", at->name);
        ashlar_text_add(records, ASH_USER_PREFIX "%s_fault = 0, ", at->name);
    }
    ash_template_set(&terms, "function", ASH_DEVICE_FUNCTION);
    ash_template_flag(&terms, "leaves_for", all);
    ash_template_flag(&terms, "dry", dry);
    ash_template_emit(&terms, escape_source, text);
    ash_template_clear(&terms);
}
