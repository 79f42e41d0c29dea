/* `morton`: Z-order, with the last axis in the lowest bit. */
#include "layouts/builtin.h"
#include "layouts/options.h"
#include "layouts/zorder.h"

#include <inttypes.h>

/* Where extents are not powers of two, larger tiles would only add padding and compilations. */
#define PADDED_TILE_BITS 15
/* The plan's tile is a small part of that, since splits cut on its borders. */
#define PLAN_TILE_BITS 12

typedef struct morton {
    ash_zorder order;
    int value[ASHLAR_MAX_RANK]; /* the tile stride's number, or -1 where the stride is 1 */
} morton;

static ashlar_status parse(void *state, const char *parameters)
{
    (void)state;
    return ash_options_read(parameters, NULL, 0);
}

static ashlar_status make_plan(void *state, ashlar_layout_plan *plan)
{
    morton *self = state;
    const ash_zorder *order = &self->order;
    int last = plan->shape.rank - 1, enough_bits = ASH_ZORDER_MAX_BITS;
    for (int axis = 0; axis <= last; axis++)
        if (plan->shape.extent[axis] & (plan->shape.extent[axis] - 1))
            enough_bits = PADDED_TILE_BITS;
    ash_zorder_plan(&self->order, &plan->shape, ASH_ZORDER_MAX_BITS, enough_bits);
    for (int axis = 0; axis <= last; axis++) {
        bool strided = order->tiles[axis] > 1 && order->tile_stride[axis] > 1;
        self->value[axis] = strided ? ash_plan_add_value(plan, order->tile_stride[axis]) : -1;
        for (int bit = 0; bit < PLAN_TILE_BITS; bit++)
            plan->tile[axis] *= order->axis_mask[axis] >> bit & 1 ? 2 : 1;
    }
    plan->cells = order->cells;
    plan->traits = ASHLAR_LAYOUT_ORDERED | ASHLAR_LAYOUT_SEPARABLE;
    plan->run = order->tile_bits == 0 ? ASHLAR_WHOLE_ROW : order->bits[last] ? 2 : 1;
    return ASHLAR_OK;
}

static uint64_t index_of(const void *state, const int64_t *cell)
{
    return ash_zorder_index(&((const morton *)state)->order, cell);
}

/* A constant that leaves 32-bit arithmetic 32 bits wide. */
static void emit_mask(ashlar_text *code, uint64_t mask)
{
    ashlar_text_add(code, " & 0x%" PRIx64 "%s", mask, mask > UINT32_MAX ? "ul" : "u");
}

/* Bits of one coordinate that lie evenly spaced in the index. */
typedef struct comb {
    int first; /* in the coordinate */
    int count;
    int place; /* of the first, in the index */
    int spacing;
} comb;

/* Parts the bits into halves, quarters and so on, with one shift and one mask a step. */
static void emit_comb(ashlar_text *code, int axis, comb teeth, bool top)
{
    ashlar_text_add(code, "    x = c%d", axis);
    if (teeth.first)
        ashlar_text_add(code, " >> %d", teeth.first);
    if (!top)
        emit_mask(code, (UINT64_C(1) << teeth.count) - 1);
    ashlar_text_add(code, ";\n");
    for (int group = 32; group > 0; group /= 2) {
        if (group >= teeth.count || teeth.spacing == 1)
            continue;
        uint64_t mask = 0;
        for (int bit = 0; bit < teeth.count; bit++)
            mask |= UINT64_C(1) << (bit / group * group * teeth.spacing + bit % group);
        ashlar_text_add(code, "    x = (x | x << %d)", group * (teeth.spacing - 1));
        emit_mask(code, mask);
        ashlar_text_add(code, ";\n");
    }
    ashlar_text_add(code, "    inside |= x << %d;\n", teeth.place);
}

/* The spacing changes wherever another axis drops out. */
static void emit_axis(ashlar_text *code, const ash_zorder *order, int axis)
{
    int place[ASH_ZORDER_MAX_BITS + 1] = {0}, bits = 0;
    for (int bit = 0; bit < order->tile_bits; bit++)
        if (order->axis_mask[axis] >> bit & 1)
            place[bits++] = bit;
    for (int first = 0, end = 1; first < bits; first = end++) {
        int spacing = place[first + 1] - place[first];
        while (end < bits && place[end] - place[end - 1] == spacing)
            end++;
        emit_comb(code, axis, (comb){first, end - first, place[first], spacing},
                  end == bits && order->tiles[axis] == 1);
    }
}

static void emit(const void *state, ashlar_text *code)
{
    const morton *self = state;
    const ash_zorder *order = &self->order;
    ashlar_text_add(code, "    index_t tile = 0, inside = 0%s;\n", order->tile_bits ? ", x" : "");
    for (int axis = 0; axis < order->rank; axis++) {
        emit_axis(code, order, axis);
        if (self->value[axis] >= 0)
            ashlar_text_add(code, "    tile += (c%d >> %d) * v%d;\n", axis, order->bits[axis],
                            self->value[axis]);
        else if (order->tiles[axis] > 1)
            ashlar_text_add(code, "    tile += c%d >> %d;\n", axis, order->bits[axis]);
    }
    ashlar_text_add(code, "    return tile << %d | inside;\n", order->tile_bits);
}

const ashlar_layout_table ash_layout_morton = {
    .struct_size = sizeof(ashlar_layout_table),
    .name = "morton",
    .state_bytes = sizeof(morton),
    .parse = parse,
    .plan = make_plan,
    .index = index_of,
    .emit = emit,
};
