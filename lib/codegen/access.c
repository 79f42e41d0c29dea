/* An array's macros as OpenCL C: the terms of storage.cl and cells.cl. */
#include "lib/codegen/access.h"

#include "lib/codegen/fields.h"
#include "lib/codegen/template.h"
#include "lib/codegen/typedef.h"

#include <ashlar/kernel.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char prelude_source[] = {
#include "lib/codegen/prelude.inc"
};
static const char storage_source[] = {
#include "lib/codegen/storage.inc"
};
static const char cells_source[] = {
#include "lib/codegen/cells.inc"
};

static const char lines_source[] = {
#include "lib/codegen/lines.inc"
};

typedef struct emitter {
    ash_template terms;
    const ash_form *form;
    const ashlar_type *type;
    const ashlar_layout *layout;
    const ashlar_layout_plan *plan;
} emitter;

static bool is_sparse(const ashlar_layout *layout)
{
    return layout->plan.traits & ASHLAR_LAYOUT_SPARSE;
}

/* Whether the sizes say anything about segments and groups. */
static bool is_parted(const ash_form *form, const ashlar_layout *layout)
{
    return form->segments > 1 || form->based || layout->field_group == ASH_FIELDS_WHOLE;
}

/* Whether a run can meet the end of a shard's storage before the end of the array. */
static bool has_bounded_run(const ash_form *form)
{
    return !form->raw && form->shifted;
}

/* After the layout's own values come the storage's last extent and the absent index, if needed. */
static int count_values(const ash_form *form, const ashlar_layout *layout)
{
    return layout->plan.value_count + has_bounded_run(form) + is_sparse(layout);
}

void ash_pack_sizes(ash_words *words, const ash_form *form, const ashlar_layout *layout,
                    const ash_sizes *sizes)
{
    const ashlar_layout_plan *plan = &layout->plan;
    ash_words_init(words, form->wide_index || form->wide_coordinates);
    ash_words_add_all(words, sizes->extent, form->rank);
    if (form->shifted)
        ash_words_add_all(words, sizes->origin, plan->shape.rank);
    if (form->stepped)
        ash_words_add_all(words, sizes->step, plan->shape.rank);
    for (int i = 0; i < plan->value_count; i++)
        ash_words_add(words, (int64_t)plan->values[i]);
    if (has_bounded_run(form))
        ash_words_add(words, plan->shape.extent[plan->shape.rank - 1]);
    if (is_sparse(layout))
        ash_words_add(words, (int64_t)plan->cells - 1);
    if (is_parted(form, layout))
        ash_words_add_all(words,
                          (int64_t[]){(int64_t)sizes->first_index, sizes->segment_shift,
                                      (int64_t)sizes->group, (int64_t)sizes->last_group},
                          4);
}

/* Adds a term whose text names earlier terms, and frees that text. */
static void add_nested(emitter *e, const char *name, ashlar_text *source)
{
    ash_term terms[ASH_MAX_TERMS + 1] = {{0}};
    for (int i = 0; i < e->terms.count; i++)
        terms[i] = (ash_term){e->terms.names[i], e->terms.values[i].data};
    ashlar_text *value = ash_template_term(&e->terms, name);
    value->failed = source->failed;
    if (source->length && source->data[source->length - 1] == '\n')
        source->data[source->length - 1] = '\0';
    ash_text_expand(value, source->data ? source->data : "", terms);
    free(source->data);
    *source = (ashlar_text){0};
}

static void add_list(emitter *e, const char *name, const char *pattern, int count)
{
    ashlar_text list = {0};
    ash_text_repeat(&list, pattern, ", ", count);
    add_nested(e, name, &list);
}

static void add_types(emitter *e)
{
    const ash_form *form = e->form;
    ash_template_set(&e->terms, "function", ASH_DEVICE_FUNCTION);
    ash_template_set(&e->terms, "index", form->wide_index ? "ulong" : "uint");
    ash_template_set(&e->terms, "coord", form->wide_coordinates ? "long" : "int");
    ash_template_set(&e->terms, "word",
                     form->wide_index || form->wide_coordinates ? "long" : "int");
    ash_template_set(&e->terms, "const", form->access == ASHLAR_READ ? "const" : "");
    ash_template_set(&e->terms, "value", e->type->value_name);
    ash_template_set(&e->terms, "restrict", form->restricted ? "restrict " : "");
    ash_template_set(&e->terms, "aligned",
                     form->aligned ? " __attribute__((align_value(16)))" : "");
    ash_template_set(&e->terms, "round_origin", form->aligned ? " / 4 * 4" : "");
    ash_template_set(&e->terms, "round_value", form->round_values ? " / 4 * 4" : "");

    ashlar_text *stored = ash_template_term(&e->terms, "stored");
    size_t word = ash_word_bytes(e->type->size_bytes);
    if (!form->raw)
        ashlar_text_add(stored, "%s", e->type->stored_name);
    else if (word == e->type->size_bytes)
        ashlar_text_add(stored, "%s", ash_word_name(word));
    else
        ashlar_text_add(stored, "struct { %s w[%zu]; }", ash_word_name(word),
                        e->type->size_bytes / word);
}

/* a_PARAM if `declares`, else a_PASS. */
static void add_parameters(emitter *e, bool declares)
{
    const ash_form *form = e->form;
    const struct {
        bool present;
        const char *type;
        const char *name;
    } others[] = {
        {e->plan->table != NULL, "global const uint *restrict ", "table"},
        {true, "const $p_sizes_t ", "sizes"},
        {form->boundary == ASHLAR_CONSTANT, "const $value ", "constant"},
        {form->inside != 0, "const ashlar_span_t ", "inside"},
        {form->checked, "global ashlar_fault_t *", "fault"},
        {form->checked, "const $p_limits_t ", "limits"},
        {form->drives, "const ashlar_walk_t ", "walk"},
    };
    const char *buffer = "global $const $p_stored_t *$restrict$p_data#$aligned";
    ashlar_text list = {0};
    ash_text_repeat(&list, declares ? buffer : "$p_data#", ", ", form->segments);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (others[i].present)
            ashlar_text_add(&list, ", %s$p_%s", declares ? others[i].type : "", others[i].name);
    add_nested(e, declares ? "parameters" : "arguments", &list);
}

/* The storage's coordinates of the view's cell c0, c1... */
static void add_view(emitter *e)
{
    const ash_form *form = e->form;
    ashlar_text list = {0};
    for (int axis = 0; axis < e->plan->shape.rank; axis++) {
        int source = (int)form->source[axis];
        ashlar_text_add(&list, "%s", axis ? ", " : "");
        if (form->cyclic >> axis & 1) {
            ashlar_text_add(&list, "$p_cycle(c%d + $p_sizes.origin[%d], $p_sizes.extent[%d])",
                            source, axis, source);
            continue;
        }
        if (source < 0)
            ashlar_text_add(&list, "0");
        else
            ashlar_text_add(&list, "($index)c%d", source);
        if (form->stepped >> axis & 1)
            ashlar_text_add(&list, " * ($index)$p_sizes.step[%d]", axis);
        if (form->shifted)
            ashlar_text_add(&list, " + ($index)$p_sizes.origin[%d]%s", axis,
                            axis == e->plan->order[e->plan->shape.rank - 1] ? "$round_origin" : "");
    }
    add_nested(e, "in_storage", &list);
    ash_template_flag(&e->terms, "shifted", form->shifted);
    ash_template_flag(&e->terms, "stepped", form->stepped);
    ash_template_flag(&e->terms, "cyclic", form->cyclic);
}

static void add_layout(emitter *e)
{
    int rank = e->plan->shape.rank;
    ash_template_set(&e->terms, "spec", e->layout->table.name);
    ash_template_number(&e->terms, "storage_rank", rank);
    add_list(e, "storage_cell", "$index c#", rank);
    add_list(e, "storage_offset", "int d#", rank);
    ash_template_set(&e->terms, "layout_code", e->layout->code);
    ash_template_set(&e->terms, "near_code", e->layout->near_code);
    ash_template_flag(&e->terms, "copies", e->form->copies);
    ash_template_flag(&e->terms, "sparse", is_sparse(e->layout));
    ashlar_text *count = ash_template_term(&e->terms, "value_count");
    if (count_values(e->form, e->layout))
        ashlar_text_add(count, "%d", count_values(e->form, e->layout));

    ashlar_text inputs = {0};
    ash_text_repeat(&inputs, "    const index_t v# = (index_t)$p_sizes.value[#]$round_value;\n", "",
                    e->plan->value_count);
    if (e->plan->table)
        ashlar_text_add(&inputs, "    global const uint *table = $p_table;\n");
    add_nested(e, "layout_inputs", &inputs);
}

static void add_storage(emitter *e)
{
    const ash_form *form = e->form;
    uint32_t group = e->layout->field_group;
    ash_template_flag(&e->terms, "writable", form->access != ASHLAR_READ);
    ash_template_flag(&e->terms, "checked", form->checked);
    ash_template_flag(&e->terms, "parted", is_parted(form, e->layout));
    ash_template_flag(&e->terms, "based", form->based);
    ash_template_flag(&e->terms, "segmented", form->segments > 1);
    ash_template_number(&e->terms, "last", form->segments - 1);
    ash_template_flag(&e->terms, "apart", group);
    ash_template_flag(&e->terms, "whole_fields", group == ASH_FIELDS_WHOLE);
    ash_template_number(&e->terms, "group", group);

    ashlar_text text = {0};
    for (int i = 1; i < form->segments; i++)
        ashlar_text_add(&text, "    data = segment == %d ? $p_data%d : data;\n", i, i);
    add_nested(e, "choose_segment", &text);
    if (group) {
        ash_emit_strand_moves(&text, e->type, false);
        add_nested(e, "load_strands", &text);
        ash_emit_strand_moves(&text, e->type, true);
        add_nested(e, "store_strands", &text);
    }
}

/* What depends on the walk, and the lists of coordinates. */
static void add_item(emitter *e)
{
    static const char *const lists[][2] = {
        {"b", "b#"}, {"c", "c#"},           {"d", "d#"},    {"e", "e#"},
        {"n", "n#"}, {"offset", "long d#"}, {"zeros", "0"}, {"low", "item.low[#]"}};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        ash_template_list(&e->terms, lists[i][0], lists[i][1]);
    ashlar_text *inside = ash_template_term(&e->terms, "inside");
    if (e->form->inside)
        ashlar_text_add(inside, "0x%x", e->form->inside);
    int fastest = e->plan->order[e->plan->shape.rank - 1];
    ash_template_flag(&e->terms, "additive", e->form->additive);
    ash_template_number(&e->terms, "fastest", fastest);
    ash_template_number(&e->terms, "row_cells", e->plan->tile[fastest]);
    ash_template_number(&e->terms, "row_halo", e->plan->halo[fastest]);
}

static void add_boundary(emitter *e)
{
    const ash_form *form = e->form;
    ash_template_flag(&e->terms, "wrap", form->boundary == ASHLAR_WRAP);
    ash_template_flag(&e->terms, "periodic",
                      form->boundary == ASHLAR_WRAP || form->boundary == ASHLAR_MIRROR);
    ash_template_flag(&e->terms, "constant", form->boundary == ASHLAR_CONSTANT);
    ash_template_flag(&e->terms, "nearby", form->nearby);
    ash_template_set(&e->terms, "far", form->wide_coordinates ? "(1L << 61)" : "(1 << 30)");

    ashlar_text *within = ash_template_term(&e->terms, "within_halo");
    for (int axis = 0; axis < form->rank && form->copies; axis++)
        ashlar_text_add(within, "%sd%d >= -%" PRId64 " && d%d <= %" PRId64, axis ? " && " : "",
                        axis, e->plan->halo[axis], axis, e->plan->halo[axis]);
}

static void add_run(emitter *e)
{
    const ash_form *form = e->form;
    int last = e->plan->shape.rank - 1;
    ash_template_number(&e->terms, "last_axis", form->rank - 1);
    ashlar_text *run = ash_template_term(&e->terms, "run");
    if (e->plan->run > 1 && form->source[last] == form->rank - 1 && !(form->stepped >> last & 1) &&
        !e->layout->field_group && !is_sparse(e->layout))
        ashlar_text_add(run, "%" PRId64 "UL", e->plan->run);
    ashlar_text *bound = ash_template_term(&e->terms, "bounded_run");
    if (has_bounded_run(form))
        ashlar_text_add(bound, "%d", e->plan->value_count);
}

/* The macros that an array lacks become identifiers that the compiler's message will quote. */
static void add_elements(emitter *e)
{
    const ashlar_type *type = e->type;
    bool half = ash_type_is_half(type);
    bool discards = is_sparse(e->layout) && e->form->access != ASHLAR_READ;
    const char *absent = "has_absent_bricks_so_bind_it_for_reading_or_use_SET";
    ash_template_flag(&e->terms, "half", half);
    ash_template_flag(&e->terms, "discards", discards);
    ash_template_set(&e->terms, "no_pointer",
                     discards                 ? absent
                     : half                   ? "holds_f16_so_its_cells_have_no_address"
                     : e->layout->field_group ? "stores_fields_apart_so_its_cells_have_no_address"
                                              : "");
    ash_template_set(&e->terms, "no_fields",
                     !type->field_count ? "holds_no_struct"
                     : discards         ? absent
                                        : "");
    const char *width = type->value_name + (half ? sizeof "float" - 1 : 0);
    const char *aligned = type->components == 3 ? "a" : "";
    ashlar_text_add(ash_template_term(&e->terms, "load_half"), "vload%s_half%s", aligned, width);
    ashlar_text_add(ash_template_term(&e->terms, "store_half"), "vstore%s_half%s_rte", aligned,
                    width);
    ash_emit_zero(ash_template_term(&e->terms, "zero"), type, type->value_name);
    ash_emit_zero(ash_template_term(&e->terms, "stored_zero"), type, type->stored_name);
    ashlar_text members = {0};
    ash_emit_members(&members, type, e->layout->field_group);
    add_nested(e, "members", &members);
}

ash_prefix ash_array_prefix(const char *name, const ash_form *form)
{
    ash_prefix prefix;
    snprintf(prefix.text, sizeof prefix.text, "%s%s", form->raw ? "" : ASH_USER_PREFIX, name);
    return prefix;
}

void ash_emit_prelude(ashlar_text *text)
{
    ash_template_emit(&(ash_template){0}, prelude_source, text);
}

void ash_emit_array(ashlar_text *text, const char *name, const ash_form *form,
                    const ashlar_type *type, const ashlar_layout *layout)
{
    emitter e = {{.rank = form->rank}, form, type, layout, &layout->plan};
    ash_template_set(&e.terms, "a", name);
    ash_template_set(&e.terms, "p", ash_array_prefix(name, form).text);
    ash_template_number(&e.terms, "rank", form->rank);
    add_types(&e);
    add_list(&e, "cell", "$coord c#", form->rank);
    add_parameters(&e, true);
    add_parameters(&e, false);
    add_view(&e);
    add_layout(&e);
    add_storage(&e);
    add_item(&e);
    if (!form->raw)
        ash_emit_typedef(text, type);
    ash_template_emit(&e.terms, storage_source, text);
    if (!form->raw) {
        ash_template_number(&e.terms, "slot", form->slot);
        add_boundary(&e);
        add_run(&e);
        add_elements(&e);
        ash_template_emit(&e.terms, cells_source, text);
        ash_template_emit(&e.terms, form->fills_lines ? lines_source : "", text);
    }
    ash_template_clear(&e.terms);
}
