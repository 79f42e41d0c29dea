/* `brick`: bricks that are row-major inside, placed in row-major order or Z-order. */
#include "layouts/builtin.h"
#include "layouts/grid.h"
#include "layouts/zorder.h"

/* Z-order spans up to 32 bricks an edge. Each level costs instructions, used or not. */
#define LEVELS 5

typedef struct brick {
    ash_grid grid;
    bool morton;
    ash_zorder order; /* of the bricks */
} brick;

static ashlar_status parse(void *state, const char *parameters)
{
    brick *self = state;
    ash_option options[] = {{"edges"}, {"order"}};
    ashlar_status status = ash_grid_parse(&self->grid, parameters, options, 2);
    const ash_option *order = &options[1];
    self->morton = ash_option_is(order, "morton");
    if (status == ASHLAR_OK && order->value && !self->morton && !ash_option_is(order, "linear"))
        return ashlar_fail(ASHLAR_ERROR_ARGUMENT, "its order is linear or morton, not '%.*s'",
                           order->length, order->value);
    return status;
}

/* In Z-order the values are masks: one for each level, then a mask and a stride for each axis. */
static ashlar_status make_plan(void *state, ashlar_layout_plan *plan)
{
    brick *self = state;
    const ash_zorder *order = &self->order;
    ashlar_status status = ash_grid_plan(&self->grid, plan);
    self->morton &= plan->shape.rank > 1;
    if (status != ASHLAR_OK || !self->morton)
        return status;
    ash_zorder_plan(&self->order, &self->grid.bricks, LEVELS, ASH_ZORDER_MAX_BITS);
    plan->cells = ash_saturated_product(order->cells, (uint64_t)self->grid.brick_cells);
    plan->value_count = 0;
    for (int level = 0; level < LEVELS; level++)
        ash_plan_add_value(plan, order->level_mask[level]);
    for (int axis = 0; axis < order->rank; axis++) {
        ash_plan_add_value(plan, order->axis_mask[axis]);
        ash_plan_add_value(plan, order->tile_stride[axis] << order->tile_bits);
    }
    return ASHLAR_OK;
}

static uint64_t index_of(const void *state, const int64_t *cell)
{
    const brick *self = state;
    if (!self->morton)
        return ash_grid_index(&self->grid, ash_grid_brick(&self->grid, cell), cell);
    int64_t position[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < self->order.rank; axis++)
        position[axis] = cell[axis] / self->grid.edge.item[axis];
    return ash_grid_index(&self->grid, ash_zorder_index(&self->order, position), cell);
}

/* ash_zorder_index() with its masks as values, so that all shapes of a rank share the code. */
static void emit_morton(const brick *self, ashlar_text *code)
{
    ashlar_text_add(code, "    index_t brick = 0, b;\n");
    for (int axis = 0; axis < self->order.rank; axis++) {
        int mask = LEVELS + 2 * axis;
        ashlar_text_add(code, "    b = c%d / %d;\n", axis, (int)self->grid.edge.item[axis]);
        ashlar_text_add(code, "    brick += (b >> popcount(v%d)) * v%d;\n", mask, mask + 1);
        ashlar_text_add(code, "    brick += v%d & (", mask);
        for (int level = 0; level < LEVELS; level++)
            ashlar_text_add(code, "%s(b & %d ? v%d : 0)", level ? " | " : "", 1 << level, level);
        ashlar_text_add(code, ");\n");
    }
}

static void emit(const void *state, ashlar_text *code)
{
    const brick *self = state;
    if (!self->morton) {
        ash_grid_emit_row_major(&self->grid, false, code);
        return;
    }
    emit_morton(self, code);
    ash_grid_emit_index(&self->grid, "brick", false, code);
}

const ashlar_layout_table ash_layout_brick = {
    .struct_size = sizeof(ashlar_layout_table),
    .name = "brick",
    .state_bytes = sizeof(brick),
    .parse = parse,
    .plan = make_plan,
    .index = index_of,
    .emit = emit,
};
