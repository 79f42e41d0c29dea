/* `overlap`: bricks that also hold copies of the cells around them. */
#include "layouts/builtin.h"
#include "layouts/grid.h"

static ashlar_status parse(void *state, const char *parameters)
{
    ash_grid *grid = state;
    ash_option options[] = {{"edges"}, {"halo"}};
    ashlar_status status = ash_grid_parse(grid, parameters, options, 2);
    grid->halo.item[0] = 1;
    return status == ASHLAR_OK ? ash_option_numbers(&options[1], 0, &grid->halo) : status;
}

static ashlar_status make_plan(void *state, ashlar_layout_plan *plan)
{
    return ash_grid_plan(state, plan);
}

static uint64_t index_of(const void *state, const int64_t *cell)
{
    return ash_grid_index(state, ash_grid_brick(state, cell), cell);
}

static uint64_t near_index(const void *state, const int64_t *cell, const int64_t *offset)
{
    const ash_grid *grid = state;
    uint64_t index = index_of(state, cell);
    for (int axis = 0; axis < grid->bricks.rank; axis++)
        index += (uint64_t)(offset[axis] * grid->cell_stride[axis]);
    return index;
}

/* A CPU's wide indexes are a quarter faster in the first form. A GPU's are tuned in the other. */
static void emit_index(const ash_grid *grid, bool near, ashlar_text *code)
{
    ashlar_text_add(code, "    if (sizeof(index_t) == 8)\n    ");
    ash_grid_emit_row_major(grid, near, code);
    ash_grid_emit_brick(grid, code);
    ash_grid_emit_index(grid, "brick", near, code);
}

static void emit(const void *state, ashlar_text *code)
{
    emit_index(state, false, code);
}

static void emit_near(const void *state, ashlar_text *code)
{
    emit_index(state, true, code);
}

const ashlar_layout_table ash_layout_overlap = {
    .struct_size = sizeof(ashlar_layout_table),
    .name = "overlap",
    .state_bytes = sizeof(ash_grid),
    .parse = parse,
    .plan = make_plan,
    .index = index_of,
    .emit = emit,
    .near_index = near_index,
    .emit_near = emit_near,
};
