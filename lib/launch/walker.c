/* What every kind of walk asks of its arrays and its box. */
#include "lib/launch/walker.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

void ash_group_grid_lay(ash_group_grid *grid, int rank, const ashlar_box *box)
{
    for (int axis = 0; axis < rank; axis++) {
        int64_t edge = grid->edge[axis];
        grid->first[axis] = box->origin[axis] / edge * edge;
        grid->count[axis] = ash_ceil_divide(ash_box_end(box, axis) - grid->first[axis], edge);
    }
    grid->total = ash_cell_count(rank, grid->count);
}

void ash_group_grid_pass(const ash_group_grid *grid, const ash_walk *walk, const ashlar_box *box,
                         ash_words *argument)
{
    ash_words_init(argument, walk->wide);
    ash_words_add_all(argument, box->origin, walk->rank);
    for (int axis = 0; axis < walk->rank; axis++)
        ash_words_add(argument, ash_box_end(box, axis));
    ash_words_add_all(argument, grid->first, walk->rank);
    ash_words_add_all(argument, grid->count, walk->rank);
}

uint64_t ash_walk_cells(const ash_walk *walk)
{
    uint64_t cells = 1;
    for (int axis = 0; axis < walk->rank; axis++)
        cells = ASH_MIN(cells * walk->cells[axis], UINT32_MAX);
    return cells;
}

int ash_operand_row(const ash_operand *operand)
{
    const ashlar_layout_plan *plan = ash_operand_plan(operand);
    const ash_storage *storage = &operand->form.storage;
    int base = plan->order[plan->shape.rank - 1];
    return (storage->stepped | storage->cyclic) >> base & 1 ? -1 : storage->source[base];
}

uint16_t ash_walker_covered(const ash_walker *walker, int slot)
{
    const ash_operand *operand = &walker->operands[slot];
    const ash_footprint *footprint = &operand->form.footprint;
    unsigned covered = 0;
    for (int axis = 0; axis < operand->form.storage.rank; axis++)
        if (ash_box_end(walker->box, footprint->follows[axis]) <=
            operand->place.view.shape.extent[axis])
            covered |= 1U << axis;
    return (uint16_t)(covered & footprint->zoned);
}

bool ash_walker_may_hold(const ash_walker *walker, const ash_walk *walk, int slot)
{
    const ash_operand *operand = &walker->operands[slot];
    const ash_array_hints *hints = &walker->arrays[slot].hints;
    const ash_footprint *footprint = &operand->form.footprint;
    bool may = walker->guesses && hints->sets && !hints->away && !hints->addressed &&
               !hints->anywhere && footprint->access != ASHLAR_READ &&
               !operand->place.shard->layout->field_group &&
               !(ash_operand_plan(operand)->traits & ASHLAR_LAYOUT_SPARSE) &&
               operand->form.storage.rank == walk->rank &&
               ash_walker_covered(walker, slot) == (1 << walk->rank) - 1 &&
               ash_operand_row(operand) == walk->order[walk->rank - 1];
    for (int axis = 0; axis < walk->rank; axis++)
        may &=
            footprint->follows[axis] == axis && !footprint->below[axis] && !footprint->above[axis];
    return may;
}

bool ash_walker_may_use_copies(const ash_walker *walker, int slot)
{
    const ash_operand *operand = &walker->operands[slot];
    const ash_place *place = &operand->place;
    const ash_form *form = &operand->form;
    return walker->arrays[slot].hints.uses_near && form->footprint.access == ASHLAR_READ &&
           ash_layout_has_halo(place->shard->layout) && ash_view_is_box(&place->view) &&
           !form->storage.cyclic && !form->footprint.checked && place->shard->segment_count == 1 &&
           !place->store->resource.read_only && !place->store->map_open;
}

bool ash_walker_roams(const ash_walker *walker)
{
    bool roams = walker->body.has_open_loops;
    for (int i = 0; i < walker->count; i++)
        roams |= walker->arrays[i].hints.taps && !walker->operands[i].form.footprint.fixed;
    return roams && walker->body.rolled;
}
