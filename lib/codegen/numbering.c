/* A walk by numbers, as OpenCL C. */
#include "lib/codegen/numbering.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

static const char numbering_source[] = {
#include "lib/codegen/numbering.inc"
};
static const char items_source[] = {
#include "lib/codegen/numbering_items.inc"
};
static const char rows_source[] = {
#include "lib/codegen/numbering_rows.inc"
};
static const char place_source[] = {
#include "lib/codegen/numbering_place.inc"
};

void ash_numbering_edges(const ash_numbering *numbering, int64_t *edge)
{
    for (int axis = 0; axis < ASHLAR_MAX_RANK; axis++)
        edge[axis] = 1;
    for (int bit = 0; bit < numbering->block_bits; bit++)
        edge[numbering->bit_axis[bit]] *= 2;
}

static void add_axes(ash_template *terms, const ash_numbering *numbering)
{
    int64_t order[ASHLAR_MAX_RANK] = {0};
    int64_t edge[ASHLAR_MAX_RANK];
    int64_t bits[ASHLAR_MAX_RANK] = {0};
    int64_t reduced_lanes = 0;
    ash_numbering_edges(numbering, edge);
    for (int axis = 0; axis < ASHLAR_MAX_RANK; axis++)
        order[axis] = numbering->order[axis];
    for (int bit = 0; bit < numbering->block_bits; bit++) {
        bits[numbering->bit_axis[bit]] |= 1 << bit;
        reduced_lanes |= (numbering->reduced >> numbering->bit_axis[bit] & 1) << bit;
    }
    ash_template_axes(terms, "order", order);
    ash_template_axes(terms, "edge", edge);
    ash_template_axes(terms, "axis_bits", bits);
    ash_template_count(terms, "reduced", numbering->reduced);
    ash_template_number(terms, "reduced_lanes", reduced_lanes);
    ash_template_number(terms, "row_axis", order[numbering->rank - 1]);
    ash_template_number(terms, "row_edge", edge[order[numbering->rank - 1]]);
    ash_template_flag(terms, "folds_rows", numbering->reduced >> order[numbering->rank - 1] & 1);
    ash_template_list(terms, "spot", "spot.at[$i]");
}

void ash_emit_numbering(ashlar_text *text, ash_template *terms, const ash_numbering *numbering)
{
    ash_template_set(terms, "coord", numbering->wide_coordinates ? "long" : "int");
    ash_template_set(terms, "number", numbering->wide_numbers ? "long" : "uint");
    ash_template_number(terms, "rank", numbering->rank);
    ash_template_number(terms, "array_count", ASH_MAX(numbering->array_count, 1));
    ash_template_number(terms, "lanes", numbering->lanes);
    ash_template_number(terms, "block_bits", numbering->block_bits);
    ash_template_number(terms, "depth", numbering->depth);
    ash_template_number(terms, "strip", numbering->strip);
    ash_template_number(terms, "group_items", numbering->group_items);
    ash_template_flag(terms, "flat", numbering->flat);
    ash_template_flag(terms, "one_lane", numbering->lanes == 1);
    ash_template_flag(terms, "serial", numbering->group_items == 1);
    add_axes(terms, numbering);
    ash_template_emit(terms, numbering_source, text);
    ash_template_emit(terms, numbering->kind == ASH_WALK_ROWS ? rows_source : items_source, text);
}

void ash_emit_numbered_place(ashlar_text *text, ash_template *terms, const ash_numbering *numbering,
                             const char *name, int slot, const ashlar_type *type)
{
    int count = terms->count;
    ash_template_set(terms, "a", name);
    ash_template_number(terms, "slot", slot);
    ash_template_flag(terms, "joined", numbering->joined >> slot & 1);
    ash_template_flag(terms, "aligned", numbering->aligned >> slot & 1);
    ash_template_set(terms, "scalar", numbering->loaded >> slot & 1 ? type->stored_name : NULL);
    ash_template_flag(terms, "single", numbering->single >> slot & 1);
    ash_template_emit(terms, place_source, text);
    ash_template_keep(terms, count);
}
