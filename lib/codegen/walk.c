/* a_FOREACH as OpenCL C: the terms of the walks' templates. */
#include "lib/codegen/walk.h"

#include "lib/base/number.h"

static const char visit_source[] = {
#include "lib/codegen/visit.inc"
};
static const char foreach_source[] = {
#include "lib/codegen/foreach.inc"
};
static const char items_source[] = {
#include "lib/codegen/walk_items.inc"
};
static const char rows_source[] = {
#include "lib/codegen/walk_rows.inc"
};
static const char loose_source[] = {
#include "lib/codegen/walk_loose.inc"
};

static const struct walk_text {
    const char *source;
    const char *here; /* the visit of its innermost loop; NULL if the source is all of a_FOREACH */
    int own_ids;      /* the fastest axes, whose groups are not folded into one id */
} texts[] = {
    [ASH_WALK_ITEMS] = {items_source, "ashlar_visit(ashlar_at, ashlar_row + ashlar_k)", 2},
    [ASH_WALK_ROWS] = {rows_source, "ashlar_visit(ashlar_at, ashlar_pass, ashlar_k)", 0},
    [ASH_WALK_LOOSE] = {loose_source},
};

size_t ash_visit_bytes(int rank, bool wide)
{
    return (size_t)(2 + 2 * rank) * (wide ? sizeof(int64_t) : sizeof(int32_t));
}

int ash_held_cells(const ash_walk *walk)
{
    int cells = 1;
    for (int i = walk->holds_box ? 0 : walk->rank - 1; i < walk->rank; i++)
        cells *= walk->cells[walk->order[i]];
    return cells;
}

static void add_common(ash_template *terms, const ash_walk *walk)
{
    terms->rank = walk->rank;
    ash_template_set(terms, "function", ASH_DEVICE_FUNCTION);
    ash_template_set(terms, "coord", walk->wide ? "long" : "int");
    ash_template_number(terms, "rank", walk->rank);
    ash_template_flag(terms, "edges", walk->edges);
    ash_template_flag(terms, "masked", walk->masked);
    ash_template_list(terms, "c", "c$i");
}

static void add_axes(ash_template *terms, const ash_walk *walk)
{
    int64_t order[ASHLAR_MAX_RANK];
    int64_t cells[ASHLAR_MAX_RANK];
    int64_t strides[ASHLAR_MAX_RANK];
    int64_t count = 1;
    int last = walk->rank - 1;
    for (int i = last; i >= 0; i--) {
        order[i] = walk->order[i];
        cells[order[i]] = ASH_MAX(walk->cells[order[i]], 1);
        strides[order[i]] = count;
        count *= cells[order[i]];
    }
    ash_template_axes(terms, "order", order);
    ash_template_axes(terms, "cells", cells);
    ash_template_axes(terms, "strides", strides);
    ash_template_number(terms, "cell_count", count);
    ash_template_number(terms, "slowest", walk->order[0]);
    ash_template_number(terms, "fastest", walk->order[last]);
    ash_template_number(terms, "row_cells", walk->cells[walk->order[last]]);
    ash_template_number(terms, "held_cells", ash_held_cells(walk));
    ash_template_flag(terms, "round_corner", walk->round_corner);
    if (last > 0)
        ash_template_number(terms, "second", walk->order[last - 1]);
}

/* Statements that take the groups of the slowest axes out of one id, all but the very slowest. */
static void add_unfold(ash_template *terms, const ash_walk *walk)
{
    int folded = walk->rank - texts[walk->kind].own_ids;
    int64_t axes[ASHLAR_MAX_RANK] = {0};
    for (int i = 1; i < folded; i++)
        axes[i - 1] = walk->order[folded - i];
    ash_template_axes(terms, "folded", axes);
    ash_template_flag(terms, "folds", folded > 0);
    ash_template_join(terms, "unfold",
                      "    group[$folded] = rest % (uint)walk.groups[$folded];\n"
                      "    rest /= (uint)walk.groups[$folded];",
                      "\n", folded - 1);
}

void ash_emit_walk(ashlar_text *text, const ash_walk *walk)
{
    ash_template terms = {0};
    add_common(&terms, walk);
    add_axes(&terms, walk);
    add_unfold(&terms, walk);
    ash_template_emit(&terms, visit_source, text);
    ash_template_emit(&terms, texts[walk->kind].source, text);
    ash_template_clear(&terms);
}

/* The macros of hooks.cl, one for each array. */
static void add_hooks(ash_template *terms, const char *name, const char *hook,
                      const ash_named_form *arrays, int count)
{
    ashlar_text *hooks = ash_template_term(terms, name);
    for (int i = 0; i < count; i++)
        ashlar_text_add(hooks, "%s" ASH_USER_PREFIX "%s_%s", i ? " " : "", arrays[i].name, hook);
}

void ash_emit_foreach(ashlar_text *text, const ash_walk *walk, const ash_named_form *arrays,
                      int count, const char *leave)
{
    const struct walk_text *own = &texts[walk->kind];
    const ash_named_form *driver = arrays;
    while (own->here && !driver->form->route.drives)
        driver++;
    ash_template terms = {0};
    add_common(&terms, walk);
    ash_template_flag(&terms, "foreach", true);
    ash_template_set(&terms, "a", driver->name);
    ash_template_join(&terms, "p", ASH_USER_PREFIX "$a", "", 1);
    ash_template_flag(&terms, "fills_lines", driver->form->route.fills_lines);
    ash_template_set(&terms, "here", own->here);
    ash_template_set(&terms, "leave", leave);
    add_hooks(&terms, "for_tile", "FOR_TILE", arrays, count);
    add_hooks(&terms, "for_row", "FOR_ROW", arrays, count);
    add_hooks(&terms, "for_cell", "FOR_CELL", arrays, count);
    ash_template_emit(&terms, own->source, text);
    if (own->here)
        ash_template_emit(&terms, foreach_source, text);
    ash_template_clear(&terms);
}
