/* A grid of bricks that are row-major inside: what `brick`, `overlap` and `indexed` share. */
#include "layouts/grid.h"

#include "layouts/builtin.h"

ashlar_status ash_grid_parse(ash_grid *grid, const char *parameters, ash_option *options, int count)
{
    ashlar_status status = ash_options_read(parameters, options, count);
    if (status != ASHLAR_OK)
        return status;
    if (!options[0].value)
        return ashlar_fail(ASHLAR_ERROR_ARGUMENT,
                           "it needs its bricks' edges after a colon, as in :8 or :4x4x32");
    grid->halo.count = 1;
    return ash_option_numbers(&options[0], 1, &grid->edge);
}

ashlar_status ash_grid_plan(ash_grid *grid, ashlar_layout_plan *plan)
{
    int rank = plan->shape.rank;
    ashlar_status status = ash_numbers_fit(&grid->edge, "edges", rank);
    if (status == ASHLAR_OK)
        status = ash_numbers_fit(&grid->halo, "halo", rank);
    if (status != ASHLAR_OK)
        return status;
    grid->bricks.rank = rank;
    grid->brick_count = 1;
    grid->brick_cells = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        int64_t edge = plan->tile[axis] = grid->edge.item[axis];
        int64_t halo = plan->halo[axis] = grid->halo.item[axis];
        int64_t cells = grid->brick_cells * (edge + 2 * halo);
        if (cells > ASH_MAX_BRICK_CELLS)
            return ashlar_fail(ASHLAR_ERROR_ARGUMENT,
                               "at rank %d, one of its bricks would hold more than 2^24 cells",
                               rank);
        grid->cell_stride[axis] = grid->brick_cells;
        grid->brick_cells = (int)cells;
        grid->bricks.extent[axis] = (plan->shape.extent[axis] + edge - 1) / edge;
        grid->brick_stride[axis] = plan->values[axis] = grid->brick_count;
        grid->brick_count =
            ash_saturated_product(grid->brick_count, (uint64_t)grid->bricks.extent[axis]);
    }
    plan->value_count = rank - 1;
    plan->cells = ash_saturated_product(grid->brick_count, (uint64_t)grid->brick_cells);
    plan->traits = ASHLAR_LAYOUT_ORDERED | ASHLAR_LAYOUT_SEPARABLE;
    plan->run = grid->edge.item[rank - 1];
    return ASHLAR_OK;
}

uint64_t ash_grid_brick(const ash_grid *grid, const int64_t *cell)
{
    uint64_t brick = 0;
    for (int axis = 0; axis < grid->bricks.rank; axis++)
        brick += (uint64_t)(cell[axis] / grid->edge.item[axis]) * grid->brick_stride[axis];
    return brick;
}

uint64_t ash_grid_index(const ash_grid *grid, uint64_t slot, const int64_t *cell)
{
    int64_t inside = 0;
    for (int axis = 0; axis < grid->bricks.rank; axis++)
        inside +=
            (cell[axis] % grid->edge.item[axis] + grid->halo.item[axis]) * grid->cell_stride[axis];
    return slot * (uint64_t)grid->brick_cells + (uint64_t)inside;
}

void ash_grid_emit_brick(const ash_grid *grid, ashlar_text *code)
{
    int last = grid->bricks.rank - 1;
    ashlar_text_add(code, "    index_t brick = ");
    for (int axis = 0; axis < last; axis++)
        ashlar_text_add(code, "c%d / %d * v%d + ", axis, (int)grid->edge.item[axis], axis);
    ashlar_text_add(code, "c%d / %d;\n", last, (int)grid->edge.item[last]);
}

/* Ends an index with the step over the halo, and the offsets if `near`. */
static void emit_halo(const ash_grid *grid, bool near, ashlar_text *code)
{
    static const int64_t origin[ASHLAR_MAX_RANK];
    int first = (int)ash_grid_index(grid, 0, origin);
    if (first) {
        ashlar_text_add(code, " + (index_t)(%d", first);
        for (int axis = 0; near && axis < grid->bricks.rank; axis++)
            ashlar_text_add(code, " + d%d * %d", axis, grid->cell_stride[axis]);
        ashlar_text_add(code, ")");
    }
    ashlar_text_add(code, ";\n");
}

/* The brick's size is a constant factor, so that the compiler knows the index's low bits. */
void ash_grid_emit_index(const ash_grid *grid, const char *slot, bool near, ashlar_text *code)
{
    ashlar_text_add(code, "    return %s * %d", slot, grid->brick_cells);
    for (int axis = 0; axis < grid->bricks.rank; axis++)
        ashlar_text_add(code, " + c%d %% %d * %d", axis, (int)grid->edge.item[axis],
                        grid->cell_stride[axis]);
    emit_halo(grid, near, code);
}

/* An axis adds its stride for each cell, and a jump for each brick. With no remainders to take, a
 * trilinear sample needs a fifth fewer instructions. */
void ash_grid_emit_row_major(const ash_grid *grid, bool near, ashlar_text *code)
{
    int last = grid->bricks.rank - 1;
    ashlar_text_add(code, "    return ");
    for (int axis = 0; axis <= last; axis++) {
        int edge = (int)grid->edge.item[axis], stride = grid->cell_stride[axis];
        ashlar_text_add(code, "(c%d * %d + c%d / %d * (", axis, stride, axis, edge);
        if (axis < last)
            ashlar_text_add(code, "v%d * ", axis);
        ashlar_text_add(code, "%d - %d))%s", grid->brick_cells, edge * stride,
                        axis < last ? " +\n           " : "");
    }
    emit_halo(grid, near, code);
}
