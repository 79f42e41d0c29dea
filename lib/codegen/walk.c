/* a_FOREACH as OpenCL C: the terms of the walk_*.cl templates. */
#include "lib/codegen/walk.h"

#include "lib/codegen/template.h"

static const char items_source[] = {
#include "lib/codegen/walk_items.inc"
};
static const char rows_source[] = {
#include "lib/codegen/walk_rows.inc"
};
static const char loose_source[] = {
#include "lib/codegen/walk_loose.inc"
};

int ash_span_words(const ash_walk_form *walk)
{
    return walk->loops ? 1 : 1 + walk->rank;
}

static void add_common(ash_template *terms, bool wide)
{
    ash_template_set(terms, "function", ASH_DEVICE_FUNCTION);
    ash_template_set(terms, "coord", wide ? "long" : "int");
    ash_template_number(terms, "rank", terms->rank);
    ash_template_list(terms, "c", "c#");
}

static void add_names(ash_template *terms, const ash_named_form *array)
{
    ash_template_set(terms, "a", array->name);
    ash_template_set(terms, "p", ash_array_prefix(array->name, array->form).text);
}

/* The cells of an item along the axes that are faster than order[position]. */
static int cells_after(const ash_walk_form *walk, int position)
{
    int cells = 1;
    for (int i = position + 1; i < walk->rank; i++)
        cells *= walk->cells[walk->order[i]];
    return cells;
}

static void add_axes(ash_template *terms, const ash_walk_form *walk)
{
    ashlar_text *order = ash_template_term(terms, "order");
    ashlar_text *cells = ash_template_term(terms, "cells");
    ashlar_text *strides = ash_template_term(terms, "strides");
    int stride[ASHLAR_MAX_RANK] = {0};
    for (int i = 0; i < walk->rank; i++)
        stride[walk->order[i]] = cells_after(walk, i);
    for (int i = 0; i < walk->rank; i++) {
        ashlar_text_add(order, "%s%d", i ? ", " : "", walk->order[i]);
        ashlar_text_add(cells, "%s%d", i ? ", " : "", walk->cells[i]);
        ashlar_text_add(strides, "%s%d", i ? ", " : "", stride[i]);
    }
    ash_template_number(terms, "cell_count", cells_after(walk, -1));
    ash_template_number(terms, "fastest", walk->order[walk->rank - 1]);
    if (walk->rank > 1)
        ash_template_number(terms, "second", walk->order[walk->rank - 2]);
}

/* Statements that take the groups of the slowest `count` axes out of one id. */
static void add_unfold(ash_template *terms, const ash_walk_form *walk, int count)
{
    ashlar_text *unfold = ash_template_term(terms, "unfold");
    for (int i = count - 1; i > 0; i--)
        ashlar_text_add(unfold,
                        "    group[%d] = rest %% (uint)walk.groups[%d];\n"
                        "    rest /= (uint)walk.groups[%d];\n",
                        walk->order[i], walk->order[i], walk->order[i]);
    if (count > 0)
        ashlar_text_add(unfold, "    group[%d] = rest;", walk->order[0]);
}

void ash_emit_walk(ashlar_text *text, const ash_walk_form *walk)
{
    ash_template terms = {.rank = walk->rank};
    add_common(&terms, walk->wide);
    add_axes(&terms, walk);
    add_unfold(&terms, walk, walk->loops ? walk->rank : walk->rank - 2);
    ash_template_emit(&terms, walk->loops ? rows_source : items_source, text);
    ash_template_clear(&terms);
}

/* Within the body, each array's `limits` parameter is hidden by the limits of the one cell. */
static void add_limits(ashlar_text *limits, const ash_named_form *array, int rank)
{
    ash_prefix prefix = ash_array_prefix(array->name, array->form);
    const char *p = prefix.text;
    ashlar_text_add(
        limits, " \\\n    for (%s_limits_t %s_limits = %s_limits_at(%s_fault, (ashlar_cell_t){{", p,
        p, p, p);
    ash_text_repeat(limits, "c#", ", ", rank);
    ashlar_text_add(limits, "}}); ashlar_once; ashlar_once = 0)");
}

void ash_emit_foreach(ashlar_text *text, const ash_walk_form *walk, const ash_named_form *arrays,
                      int count)
{
    ash_template terms = {.rank = walk->rank};
    add_common(&terms, walk->wide);
    ash_template_flag(&terms, "foreach", true);
    ashlar_text *spans = ash_template_term(&terms, "spans");
    ashlar_text *limits = ash_template_term(&terms, "limits");
    for (int i = 0; i < count; i++) {
        const ash_form *form = arrays[i].form;
        if (form->drives) {
            add_names(&terms, &arrays[i]);
            ash_template_flag(&terms, "fills_lines", form->fills_lines);
        }
        if (form->inside)
            ashlar_text_add(spans, ", %s_inside = ashlar_span",
                            ash_array_prefix(arrays[i].name, form).text);
        if (form->checked)
            add_limits(limits, &arrays[i], walk->rank);
    }
    int cell_count = cells_after(walk, -1);
    ash_template_number(&terms, "first_pass", walk->loops ? !spans->length : cell_count == 1);
    ash_template_emit(&terms, walk->loops ? rows_source : items_source, text);
    ash_template_clear(&terms);
}

void ash_emit_loose_foreach(ashlar_text *text, const ash_named_form *array)
{
    ash_template terms = {.rank = array->form->rank};
    add_common(&terms, array->form->wide_coordinates);
    add_names(&terms, array);
    ash_template_emit(&terms, loose_source, text);
    ash_template_clear(&terms);
}
