/* How a walk gets at an array's cells: the terms of lanes.cl, stage.cl, held.cl and lines.cl. */
#include "lib/codegen/route.h"

#include "lib/base/number.h"
#include "lib/codegen/storage.h"
#include "lib/codegen/typedef.h"
#include "lib/codegen/walk.h"

#define WORD_BYTES 4
#define PREFETCHED_RUN_BYTES 32 /* shorter runs cost less to wait for than to ask for */
/* A staged row's own cells start on a multiple of this, and so on a vector. */
#define STAGE_ALIGNMENT_CELLS 8

static const char lanes_source[] = {
#include "lib/codegen/lanes.inc"
};
static const char runs_source[] = {
#include "lib/codegen/runs.inc"
};
static const char stage_source[] = {
#include "lib/codegen/stage.inc"
};
static const char held_source[] = {
#include "lib/codegen/held.inc"
};
static const char lines_source[] = {
#include "lib/codegen/lines.inc"
};

/* A staged tile with its zone, in the storage's own order of axes. */
typedef struct stage {
    int64_t order[ASHLAR_MAX_RANK];
    int64_t stride[ASHLAR_MAX_RANK];
    int64_t start; /* the index of the tile's corner */
    int64_t cells;
} stage;

static stage lay_stage(const ash_form *form, const ashlar_layout *layout, const ash_walk *walk)
{
    const ash_footprint *zone = &form->footprint;
    stage s = {.cells = 1};
    int position = form->storage.rank;
    for (int i = layout->plan.shape.rank - 1; i >= 0; i--) {
        int axis = (int)form->storage.source[layout->plan.order[i]];
        if (axis < 0)
            continue;
        uint64_t unit = position == form->storage.rank ? STAGE_ALIGNMENT_CELLS : 1;
        uint64_t below = ash_round_up(zone->below[axis], unit);
        uint64_t rest = (uint64_t)walk->cells[zone->follows[axis]] + zone->above[axis];
        s.order[--position] = axis;
        s.stride[axis] = s.cells;
        s.start += (int64_t)below * s.cells;
        s.cells = ASH_MIN(s.cells * (int64_t)(below + ash_round_up(rest, unit)), INT32_MAX);
        /* Strides that are large powers of two would crowd into a few sets of a cache. */
        s.cells += s.cells % 128 == 0 && position > 0 ? 2 * STAGE_ALIGNMENT_CELLS : 0;
    }
    return s;
}

uint64_t ash_stage_cells(const ash_form *form, const ashlar_layout *layout, const ash_walk *walk)
{
    return (uint64_t)lay_stage(form, layout, walk).cells;
}

static void emit_lanes(ash_template *terms, const ash_named_form *array, ashlar_text *text)
{
    size_t bytes = array->type->size_bytes;
    size_t vector_bytes = bytes * array->form->route.lanes;
    size_t word_bytes = ASH_MAX(bytes, ASH_MIN(vector_bytes, WORD_BYTES));
    int words = (int)(vector_bytes / word_bytes);
    ash_template_set(terms, "lane_bits", bytes > WORD_BYTES ? "ulong" : ash_word_name(bytes));
    ash_template_set(terms, "lane_word", bytes > WORD_BYTES ? "ulong" : ash_word_name(word_bytes));
    ash_template_number(terms, "lanes_a_word", (int64_t)(word_bytes / bytes));
    ash_template_count(terms, "vector_words", words > 1 ? words : 0);
    ash_template_join(terms, "vector", "$lane_word$vector_words", "", 1);
    ash_template_join(terms, "choose_word", "place == $i ? vector.s$i :", " ", words);
    ash_template_join(terms, "all_words", "word[$i]", ", ", words);
    ash_template_emit(terms, lanes_source, text);
}

static void emit_runs(ash_template *terms, const ash_named_form *array, ashlar_text *text)
{
    const ash_route *route = &array->form->route;
    ash_template_number(terms, "block", route->block);
    ash_template_number(terms, "run", route->run);
    ash_template_flag(terms, "scattered", route->run < route->block);
    ash_template_join(terms, "along_row", "$i == $fastest ? k : 0", ", ",
                      array->layout->plan.shape.rank);
    ash_template_emit(terms, runs_source, text);
}

static void emit_stage(ash_template *terms, const ash_named_form *array, const ash_walk *walk,
                       ashlar_text *text)
{
    stage s = lay_stage(array->form, array->layout, walk);
    ash_template_axes(terms, "stage_order", s.order);
    ash_template_flag(terms, "prefetches",
                      array->form->route.run * array->type->size_bytes >= PREFETCHED_RUN_BYTES &&
                          !array->form->storage.based && !array->form->storage.shifted &&
                          !array->layout->plan.table);
    ash_template_number(terms, "second_axis", s.order[ASH_MAX(terms->rank - 2, 0)]);
    ash_template_axes(terms, "stride", s.stride);
    ash_template_number(terms, "stage_start", s.start);
    ash_template_emit(terms, stage_source, text);
}

static void emit_held(ash_template *terms, const ash_walk *walk, ashlar_text *text)
{
    ash_template_number(terms, "held_cells", ash_held_cells(walk));
    ash_template_emit(terms, held_source, text);
}

static void emit_lines(ash_template *terms, const ash_named_form *array, ashlar_text *text)
{
    const ashlar_layout_plan *plan = &array->layout->plan;
    int fastest = plan->order[plan->shape.rank - 1];
    ash_template_number(terms, "row_cells", plan->tile[fastest]);
    ash_template_number(terms, "row_halo", plan->halo[fastest]);
    ash_emit_zero(ash_template_term(terms, "stored_zero"), array->type, array->type->stored_name);
    ash_template_emit(terms, lines_source, text);
}

void ash_emit_route(ash_template *terms, const ash_named_form *array, const ash_walk *walk,
                    ashlar_text *text)
{
    const ash_form *form = array->form;
    const ash_route *route = &form->route;
    int row_axis = ASH_MAX(ash_row_axis(&form->storage, array->layout), 0);
    ash_template_number(terms, "row_axis", row_axis);
    ash_template_number(terms, "row_follows", form->footprint.follows[row_axis]);
    ash_template_count(terms, "lanes", route->lanes);
    ash_template_flag(terms, "own_lanes",
                      form->footprint.below[row_axis] <= 1 && form->footprint.above[row_axis] <= 1);
    ash_template_flag(terms, "held", route->held);
    if (route->lanes)
        emit_lanes(terms, array, text);
    if (route->block)
        emit_runs(terms, array, text);
    if (route->staged)
        emit_stage(terms, array, walk, text);
    if (route->held)
        emit_held(terms, walk, text);
    if (route->fills_lines)
        emit_lines(terms, array, text);
}
