/* Asking a layout for its plan, and checking the answer. */
#include "lib/layout/plan.h"

#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/base/type.h"

#include <inttypes.h>
#include <string.h>

#define MAX_HALO_CELLS (1 << 24)
#define DENSE_TRAITS (ASHLAR_LAYOUT_ORDERED | ASHLAR_LAYOUT_SEPARABLE | ASHLAR_LAYOUT_STRIDED)

#define REFUSE(...) ASH_FAIL(ASHLAR_ERROR_ARGUMENT, __VA_ARGS__)

static ashlar_status check_axes(const ashlar_layout_plan *plan)
{
    int rank = plan->shape.rank;
    unsigned seen = 0;
    uint64_t tile_cells = 1;
    for (int axis = 0; axis < rank; axis++) {
        int64_t edge = plan->tile[axis], halo = plan->halo[axis];
        if (plan->order[axis] >= 0 && plan->order[axis] < rank)
            seen |= 1u << plan->order[axis];
        if (halo < 0 || halo > MAX_HALO_CELLS)
            return REFUSE("its plan's halo is %s; each must be from 0 to %d",
                          ash_format(rank, plan->halo, "x").text, MAX_HALO_CELLS);
        if (edge < 1 || !ash_multiply(tile_cells, (uint64_t)edge + 2 * (uint64_t)halo, &tile_cells))
            return REFUSE("its plan's tile is %s; it must have from 1 to 2^60 cells",
                          ash_format(rank, plan->tile, "x").text);
    }
    if (seen != (1u << rank) - 1)
        return REFUSE("its plan's order does not name each axis from 0 to %d once", rank - 1);
    if (plan->run < 1)
        return REFUSE("its plan's run is %" PRId64 "; the least is 1", plan->run);
    return ASHLAR_OK;
}

static ashlar_status check_traits(const ashlar_layout_table *table, const ashlar_layout_plan *plan)
{
    bool has_halo = ash_plan_has_halo(plan);
    if (plan->traits & ~(unsigned)(DENSE_TRAITS | ASHLAR_LAYOUT_SPARSE))
        return REFUSE("its plan's traits, %#x, include an unknown one", plan->traits);
    if (plan->traits & ASHLAR_LAYOUT_SPARSE &&
        (plan->traits & DENSE_TRAITS || has_halo || plan->run > 1))
        return REFUSE("its plan is sparse, so it can have no other trait, no halo and no run");
    if (has_halo && !table->near_index)
        return REFUSE("its plan has a halo, but it has no near_index and emit_near");
    return ASHLAR_OK;
}

static ashlar_status check_device_data(const ashlar_layout_plan *plan)
{
    if (plan->value_count < 0 || plan->value_count > ASHLAR_MAX_LAYOUT_VALUES)
        return REFUSE("its plan has %d values; the most is %d", plan->value_count,
                      ASHLAR_MAX_LAYOUT_VALUES);
    for (int i = 0; i < plan->value_count; i++)
        if (plan->values[i] > ASH_MAX(plan->cells, UINT32_MAX))
            return REFUSE("its plan's value %d is %" PRIu64 ", which passes both 32 bits and its "
                          "%" PRIu64 " cells",
                          i, plan->values[i], plan->cells);
    if (!plan->table != !plan->table_count || plan->table_count > UINT32_MAX)
        return REFUSE("its plan's table is %s, with %zu entries; a table has 1 to 2^32 - 1",
                      plan->table ? "set" : "NULL", plan->table_count);
    if (plan->placement_count && !plan->table)
        return REFUSE("it takes no placement; use indexed");
    return ASHLAR_OK;
}

static ashlar_status check_size(const ashlar_layout_plan *plan, uint64_t shape_cells)
{
    uint64_t bytes = 0, least = plan->traits & ASHLAR_LAYOUT_SPARSE ? 1 : shape_cells;
    if (!ash_multiply(plan->cells, plan->element_bytes, &bytes))
        return REFUSE("with its padding, the shape %s of %zu-byte elements overflows 2^60 bytes",
                      ash_format(plan->shape.rank, plan->shape.extent, "x").text,
                      plan->element_bytes);
    if (shape_cells && plan->cells < least)
        return REFUSE("its plan has %" PRIu64 " cells of storage for a shape of %" PRIu64,
                      plan->cells, shape_cells);
    return ASHLAR_OK;
}

ashlar_status ash_plan_make(const ashlar_layout_table *table, void *state,
                            const ashlar_layout_params *params, ashlar_layout_plan *plan)
{
    *plan =
        (ashlar_layout_plan){sizeof *plan,      params->shape,           params->type->size_bytes,
                             params->placement, params->placement_count, .run = 1};
    for (int axis = 0; axis < ASHLAR_MAX_RANK; axis++) {
        plan->order[axis] = axis;
        plan->tile[axis] = 1;
    }
    ashlar_layout_plan given = *plan;
    ASH_TRY(table->plan(state, plan));
    /* What was given stays, but for the caller's pointer, which does not outlast the call. */
    memcpy(plan, &given, offsetof(ashlar_layout_plan, cells));
    plan->placement = NULL;

    uint64_t shape_cells = ash_cell_count(plan->shape.rank, plan->shape.extent);
    if (shape_cells == 0) {
        plan->cells = 0;
        memset(plan->values, 0, sizeof plan->values);
    }
    if (plan->traits & ASHLAR_LAYOUT_STRIDED)
        plan->traits |= DENSE_TRAITS;
    ASH_TRY(check_size(plan, shape_cells));
    ASH_TRY(check_axes(plan));
    ASH_TRY(check_traits(table, plan));
    return check_device_data(plan);
}
