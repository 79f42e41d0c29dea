/* `indexed`: bricks placed by a table, where absent ones take no memory. */
#include "layouts/builtin.h"
#include "layouts/grid.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct indexed {
    ash_grid grid;
    uint32_t *slots;     /* NULL if every brick is present, in row-major order */
    bool sparse;         /* whether a brick is absent */
    uint64_t background; /* the index that absent cells share */
} indexed;

static ashlar_status parse(void *state, const char *parameters)
{
    return ash_grid_parse(&((indexed *)state)->grid, parameters, &(ash_option){"edges"}, 1);
}

static ashlar_status check_distinct(const uint32_t *slots, size_t count, uint64_t slot_count)
{
    unsigned char *taken = calloc((size_t)(slot_count / 8 + 1), 1);
    if (!taken)
        return ashlar_fail(ASHLAR_ERROR_MEMORY, "out of host memory to check a placement");
    size_t second = 0, first = 0;
    for (; second < count; second++) {
        uint32_t slot = slots[second];
        if (slot == ASHLAR_ABSENT)
            continue;
        if (taken[slot / 8] >> slot % 8 & 1)
            break;
        taken[slot / 8] |= (unsigned char)(1 << slot % 8);
    }
    free(taken);
    if (second == count)
        return ASHLAR_OK;
    while (slots[first] != slots[second])
        first++;
    return ashlar_fail(ASHLAR_ERROR_ARGUMENT,
                       "the placement gives slot %" PRIu32 " to both brick %zu and brick %zu",
                       slots[first], first, second);
}

static ashlar_status place_bricks(indexed *self, ashlar_layout_plan *plan)
{
    size_t count = plan->placement_count;
    self->slots = malloc(count * sizeof *self->slots);
    if (!self->slots)
        return ashlar_fail(ASHLAR_ERROR_MEMORY, "out of host memory for %zu bricks' slots", count);
    plan->table = memcpy(self->slots, plan->placement, count * sizeof *self->slots);
    plan->table_count = count;
    uint64_t slot_count = 0;
    for (size_t i = 0; i < count; i++)
        if (self->slots[i] == ASHLAR_ABSENT)
            self->sparse = true;
        else if (self->slots[i] >= slot_count)
            slot_count = self->slots[i] + UINT64_C(1);
    self->background = slot_count * (uint64_t)self->grid.brick_cells;
    plan->cells = self->background + self->sparse;
    plan->traits = self->sparse ? ASHLAR_LAYOUT_SPARSE : 0;
    if (self->sparse) {
        plan->run = 1;
        ash_plan_add_value(plan, self->background);
    }
    return check_distinct(self->slots, count, slot_count);
}

static ashlar_status make_plan(void *state, ashlar_layout_plan *plan)
{
    indexed *self = state;
    ashlar_status status = ash_grid_plan(&self->grid, plan);
    if (status != ASHLAR_OK || !plan->placement)
        return status;
    if (plan->placement_count != self->grid.brick_count)
        return ashlar_fail(ASHLAR_ERROR_ARGUMENT,
                           "the placement has %zu entries, but there are %" PRIu64 " bricks",
                           plan->placement_count, self->grid.brick_count);
    return plan->placement_count ? place_bricks(self, plan) : ASHLAR_OK;
}

static uint64_t index_of(const void *state, const int64_t *cell)
{
    const indexed *self = state;
    uint64_t brick = ash_grid_brick(&self->grid, cell);
    if (self->slots && self->slots[brick] == ASHLAR_ABSENT)
        return self->background;
    return ash_grid_index(&self->grid, self->slots ? self->slots[brick] : brick, cell);
}

static void emit(const void *state, ashlar_text *code)
{
    const indexed *self = state;
    ash_grid_emit_brick(&self->grid, code);
    if (self->slots)
        ashlar_text_add(code, "    index_t slot = table[brick];\n");
    if (self->sparse)
        ashlar_text_add(code, "    if (slot == UINT_MAX)\n        return v%d;\n",
                        self->grid.bricks.rank - 1);
    ash_grid_emit_index(&self->grid, self->slots ? "slot" : "brick", false, code);
}

static void release(void *state)
{
    free(((indexed *)state)->slots);
}

const ashlar_layout_table ash_layout_indexed = {
    .struct_size = sizeof(ashlar_layout_table),
    .name = "indexed",
    .state_bytes = sizeof(indexed),
    .parse = parse,
    .plan = make_plan,
    .index = index_of,
    .emit = emit,
    .release = release,
};
