/* Several steps in one pass as OpenCL C: the terms of levels.cl and of its two marches. */
#include "lib/codegen/levels.h"

#include "lib/base/number.h"
#include "lib/codegen/storage.h"

#include <ashlar/kernel.h>

static const char levels_source[] = {
#include "lib/codegen/levels.inc"
};
static const char items_source[] = {
#include "lib/codegen/levels_items.inc"
};
static const char rows_source[] = {
#include "lib/codegen/levels_rows.inc"
};
static const char foreach_source[] = {
#include "lib/codegen/foreach.inc"
};

static void add_arrays(ash_template *terms, const ash_levels *levels, const ash_levels_names *names)
{
    const ash_named_form *read = &names->arrays[levels->read];
    ashlar_boundary boundary = read->form->footprint.boundary;
    ash_template_set(terms, "a", names->arrays[names->driver].name);
    ash_template_set(terms, "read", read->name);
    ash_template_set(terms, "written", names->arrays[levels->written].name);
    ash_template_join(terms, "r", ASH_USER_PREFIX "$read", "", 1);
    ash_template_join(terms, "w", ASH_USER_PREFIX "$written", "", 1);
    ash_template_set(terms, "value", read->type->value_name);
    ash_template_set(terms, "to_bool", read->type->kind == ASHLAR_KIND_BOOL ? " != 0" : "");
    ash_template_flag(terms, "wrap", boundary == ASHLAR_WRAP);
    ash_template_flag(terms, "constant", boundary == ASHLAR_CONSTANT);
    ash_template_flag(terms, "reflects", boundary == ASHLAR_CLAMP || boundary == ASHLAR_MIRROR);
    ash_template_number(terms, "row_limit",
                        (int64_t)(ASH_LEVELS_ROW_BYTES / read->type->size_bytes));
    if (levels->items[ASH_X])
        ash_template_set(terms, "word",
                         ash_word_name(levels->cells[ASH_X] * read->type->size_bytes));
}

static void add_axes(ash_template *terms, const ash_levels *levels)
{
    static const char *const names[][5] = {
        {"z_axis", "z_radius", "z_cells", "z_items", "z_margin"},
        {"y_axis", "y_radius", "y_cells", "y_items", "y_margin"},
        {"x_axis", "x_radius", "x_cells", "x_items", "x_margin"}};
    int64_t places[3] = {0};
    for (int i = ASH_Z; i <= ASH_X; i++) {
        const int numbers[] = {levels->axis[i], levels->radius[i], levels->cells[i],
                               levels->items[i], ash_levels_margin(levels, i)};
        for (size_t k = 0; k < ASH_COUNT(numbers); k++)
            ash_template_number(terms, names[i][k], numbers[k]);
        if (levels->axis[i] >= 0)
            places[levels->axis[i]] = i;
    }
    ash_template_flag(terms, "has_rows", levels->axis[ASH_Y] >= 0);
    ash_template_axes(terms, "place", places);
    ash_template_list(terms, "at", "at[$place]");
    ash_template_list(terms, "c", "c$i");
    ash_template_list(terms, "d", "d$i");
    ash_template_list(terms, "cell", "int c$i");
    ash_template_list(terms, "offset", "long d$i");
    ash_template_list(terms, "zeros", "0");
}

void ash_emit_levels(ashlar_text *text, const ash_levels *levels, const ash_levels_names *names)
{
    ash_template terms = {.rank = levels->axis[ASH_Y] >= 0 ? 3 : 2};
    ash_template_set(&terms, "function", ASH_DEVICE_FUNCTION);
    ash_template_set(&terms, "unroll", "_Pragma(\"unroll\")");
    ash_template_set(&terms, "coord", "int");
    ash_template_number(&terms, "rank", terms.rank);
    ash_template_number(&terms, "depth", levels->depth);
    ash_template_flag(&terms, "diagonal", levels->diagonal);
    ash_template_flag(&terms, "careful", levels->careful);
    add_arrays(&terms, levels, names);
    add_axes(&terms, levels);
    ash_template_set(&terms, "here", "ashlar_next");
    ash_template_set(&terms, "leave", names->leave);
    ash_template_set(&terms, "counter", names->counter);
    ash_template_set(&terms, "for_cell", names->counter ? "ASHLAR_COUNT_STEP" : "");
    ash_template_emit(&terms, levels_source, text);
    ash_template_emit(&terms, levels->items[ASH_X] ? items_source : rows_source, text);
    ash_template_emit(&terms, foreach_source, text);
    ash_template_flag(&terms, "closes", true);
    ash_template_emit(&terms, levels_source, text);
    ash_template_clear(&terms);
}
