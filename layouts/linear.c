/* `linear`: axes in any order, with rows padded to a pitch. */
#include "layouts/builtin.h"
#include "layouts/options.h"

typedef struct linear {
    ash_numbers order; /* slowest axis first */
    bool column_major;
    uint64_t pitch_bytes;
    uint64_t unit_cells;              /* what a row's length is a multiple of */
    uint64_t stride[ASHLAR_MAX_RANK]; /* by axis */
} linear;

static ashlar_status parse(void *state, const char *parameters)
{
    linear *self = state;
    ash_option options[] = {{"order"}, {"pitch"}};
    ash_numbers pitch = {1, {1}};
    ashlar_status status = ash_options_read(parameters, options, 2);
    if (status == ASHLAR_OK)
        status = ash_option_numbers(&options[1], 1, &pitch);
    if (status != ASHLAR_OK)
        return status;
    if (pitch.count != 1)
        return ashlar_fail(ASHLAR_ERROR_ARGUMENT, "its pitch is one number of bytes, not %d",
                           pitch.count);
    self->pitch_bytes = (uint64_t)pitch.item[0];
    self->column_major = ash_option_is(&options[0], "f");
    if (self->column_major || ash_option_is(&options[0], "c") ||
        ash_option_numbers(&options[0], 0, &self->order) == ASHLAR_OK)
        return ASHLAR_OK;
    return ashlar_fail(ASHLAR_ERROR_ARGUMENT,
                       "its order is C, F or the axes as in 2x0x1, not '%.*s'", options[0].length,
                       options[0].value);
}

static ashlar_status settle_order(linear *self, int rank)
{
    ash_numbers *order = &self->order;
    if (order->count == 0)
        for (; order->count < rank; order->count++)
            order->item[order->count] = self->column_major ? rank - 1 - order->count : order->count;
    unsigned seen = 0;
    for (int i = 0; i < order->count; i++)
        seen |= order->item[i] < rank ? 1u << order->item[i] : 0;
    if (order->count != rank || seen != (1u << rank) - 1)
        return ashlar_fail(
            ASHLAR_ERROR_ARGUMENT,
            "for a shape of rank %d, its order must name each axis from 0 to %d once", rank,
            rank - 1);
    return ASHLAR_OK;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

static ashlar_status make_plan(void *state, ashlar_layout_plan *plan)
{
    linear *self = state;
    int last = plan->shape.rank - 1;
    ashlar_status status = settle_order(self, plan->shape.rank);
    if (status != ASHLAR_OK)
        return status;
    uint64_t unit = self->pitch_bytes / common_divisor(self->pitch_bytes, plan->element_bytes);
    self->unit_cells = unit;
    plan->cells = 1;
    for (int i = last; i >= 0; i--) {
        int axis = plan->order[i] = (int)self->order.item[i];
        uint64_t extent = (uint64_t)plan->shape.extent[axis];
        self->stride[axis] = plan->cells;
        plan->cells = i == last ? (extent + unit - 1) / unit * unit
                                : ash_saturated_product(plan->cells, extent);
    }
    for (int i = 0; i < last; i++)
        ash_plan_add_value(plan, self->stride[plan->order[i]] / unit);
    plan->traits = ASHLAR_LAYOUT_ORDERED | ASHLAR_LAYOUT_SEPARABLE | ASHLAR_LAYOUT_STRIDED;
    plan->run = plan->order[last] == last ? ASHLAR_WHOLE_ROW : 1;
    return ASHLAR_OK;
}

static uint64_t index_of(const void *state, const int64_t *cell)
{
    const linear *self = state;
    uint64_t index = 0;
    for (int axis = 0; axis < self->order.count; axis++)
        index += (uint64_t)cell[axis] * self->stride[axis];
    return index;
}

/* The unit is a constant factor, so that the compiler knows how rows are aligned. */
static void emit(const void *state, ashlar_text *code)
{
    const linear *self = state;
    int last = self->order.count - 1;
    bool padded = last > 0 && self->unit_cells > 1;
    ashlar_text_add(code, "    return %s", padded ? "(" : "");
    for (int i = 0; i < last; i++)
        ashlar_text_add(code, "%sc%d * v%d", i ? " + " : "", (int)self->order.item[i], i);
    if (padded)
        ashlar_text_add(code, ") * %d", (int)self->unit_cells);
    ashlar_text_add(code, "%sc%d;\n", last ? " + " : "", (int)self->order.item[last]);
}

const ashlar_layout_table ash_layout_linear = {
    .struct_size = sizeof(ashlar_layout_table),
    .name = "linear",
    .state_bytes = sizeof(linear),
    .parse = parse,
    .plan = make_plan,
    .index = index_of,
    .emit = emit,
};
