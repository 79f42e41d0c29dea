/* Choosing what a_FOREACH is compiled for: the order of axes, and the cells of an item. */
#include "lib/launch/traversal.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

#include <stdlib.h>

#define MAX_UNROLLED_CELLS 64
/* Below this, a launch's time is not worth another build, and needs all the items it can get. */
#define LARGE_CELLS ((uint64_t)1 << 20)
#define VECTOR_BYTES 16
#define VECTOR_CELLS 4

ashlar_status ash_traversal_check(const ashlar_traversal *traversal, int rank)
{
    for (int axis = 0; axis < ASHLAR_MAX_RANK; axis++) {
        int group = traversal->group[axis];
        int cells = traversal->cells[axis];
        if (!group && !cells)
            continue;
        int most = axis < rank ? ASH_MAX_TRAVERSAL_EDGE : 1;
        if (group < 0 || (group & (group - 1)) || cells < 0 || group > most || cells > most)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "a traversal has a group of %d and %d cells on axis %d of %d; a group "
                            "is a power of two, and both are at most %d",
                            group, cells, axis, rank, most);
    }
    return ASHLAR_OK;
}

static const ashlar_layout_plan *plan_of(const ash_operand *operand)
{
    return &operand->place.shard->layout->plan;
}

/* The view's axis that is the storage's fastest, if it has no steps and wraps nowhere; else -1. */
static int contiguous_axis(const ash_operand *operand)
{
    const ashlar_layout_plan *plan = plan_of(operand);
    int base = plan->order[plan->shape.rank - 1];
    bool plain = !((operand->form.stepped | operand->form.cyclic) >> base & 1);
    return plain ? operand->form.source[base] : -1;
}

static bool has_round_values(const ashlar_layout_plan *plan)
{
    bool round = plan->traits & ASHLAR_LAYOUT_STRIDED;
    for (int i = 0; i < plan->value_count; i++)
        round &= plan->values[i] % VECTOR_CELLS == 0;
    return round;
}

static bool has_round_rows(const ashlar_layout *layout)
{
    const ashlar_layout_plan *plan = &layout->plan;
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    bool round = true;
    for (int i = 0; i < plan->shape.rank - 1; i++) {
        cell[plan->order[i]] = plan->shape.extent[plan->order[i]] > 1;
        round &= ashlar_layout_index(layout, cell) % VECTOR_CELLS == 0;
    }
    return round;
}

/* Whether an item's cells along `axis` make one aligned vector. In other layouts than strided ones,
 * compilers do not see that, and the separate accesses are slower than one cell's. */
static bool has_vectors(const ash_operand *operand, int axis)
{
    const ash_place *place = &operand->place;
    return contiguous_axis(operand) == axis && (plan_of(operand)->traits & ASHLAR_LAYOUT_STRIDED) &&
           operand->form.segments == 1 && !place->store->foreign &&
           place->shard->segment_shift >= 2 &&
           place->view.start[place->view.axis[axis]] % VECTOR_CELLS == 0 &&
           has_round_rows(place->shard->layout);
}

/* Unrolling pays for a short body. One with loops is short only if it stays near its cell. */
static bool has_short_body(const ash_walker *walker)
{
    for (int i = 0; i < walker->source->array_count && walker->source->has_loops; i++)
        for (int axis = 0; axis < walker->operands[i].form.rank; axis++) {
            const ashlar_reach_axis *rule = &walker->bindings[i].axes[axis];
            if (rule->follows == ASHLAR_WHOLE_AXIS || rule->below + rule->above > 2)
                return false;
        }
    return true;
}

static void choose_cells(const ash_walker *walker, ash_walk_form *walk)
{
    const ash_operand *driver = &walker->operands[walker->source->driver];
    size_t bytes =
        driver->place.shard->layout->field_group ? 4 : driver->place.shard->element_bytes;
    if (driver->form.checked || bytes >= VECTOR_BYTES || !has_short_body(walker) ||
        ash_cell_count(walk->rank, walker->box->extent) < LARGE_CELLS)
        return;
    /* Along the fastest axis, the next and the one after. */
    static const uint8_t scalar[][3] = {{1}, {1, 4}, {1, 2, 4}};
    static const uint8_t vector[][3] = {{VECTOR_CELLS}, {VECTOR_CELLS, 2}, {VECTOR_CELLS, 1, 4}};
    int count = ASH_MIN(walk->rank, 3);
    bool vectors = has_vectors(driver, walk->order[walk->rank - 1]);
    const uint8_t *cells = (vectors ? vector : scalar)[count - 1];
    for (int i = 0; i < count; i++)
        if (walker->box->extent[walk->order[walk->rank - 1 - i]] < 2 * cells[i] && cells[i] > 1)
            return;
    for (int i = 0; i < count; i++)
        walk->cells[walk->order[walk->rank - 1 - i]] = cells[i];
}

static ashlar_status take_cells(const ash_walker *walker, ash_walk_form *walk)
{
    uint64_t product = 1;
    bool wanted = false;
    for (int axis = 0; axis < walk->rank; axis++) {
        int cells = walker->wanted->cells[axis];
        wanted |= cells || walker->wanted->group[axis];
        product = ASH_MIN(product * (uint64_t)ASH_MAX(cells, 1), UINT32_MAX);
        walk->cells[axis] = (uint8_t)ASH_MAX(cells, 1);
    }
    if (product > MAX_UNROLLED_CELLS)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                        "a traversal has %llu cells an item; on %s it can have %d",
                        (unsigned long long)product, walker->device->info.name, MAX_UNROLLED_CELLS);
    if (!wanted)
        choose_cells(walker, walk);
    return ASHLAR_OK;
}

/* Whether an array's cells are likely to be named by the item's own, and lie at fixed offsets from
 * the item's first. For a strided layout the compiler works that out by itself. */
static bool is_additive(const ash_walker *walker, const ash_walk_form *walk, int slot)
{
    const ash_operand *operand = &walker->operands[slot];
    const ash_binding *binding = &walker->bindings[slot];
    bool additive = operand->form.inside && ash_view_is_box(&operand->place.view) &&
                    !operand->form.cyclic && !(plan_of(operand)->traits & ASHLAR_LAYOUT_STRIDED);
    for (int axis = 0; additive && axis < walk->rank; axis++) {
        const ashlar_reach_axis *rule = &binding->axes[axis];
        int cells = walk->cells[axis];
        additive = binding->declared
                       ? rule->follows == axis && rule->scale == rule->divisor
                       : slot == walker->source->driver || walker->source->arrays[slot].uses_near;
        additive = additive && operand->place.view.start[axis] % cells == 0 &&
                   (cells == 1 || (operand->form.inside >> axis & 1)) &&
                   ash_layout_additive_cells(operand->place.shard->layout, axis) % cells == 0;
    }
    return additive;
}

/* An item's own cells are in bounds in every array that is as large as the box. */
static void flag_for_items(const ash_walker *walker, const ash_walk_form *walk, int slot)
{
    ash_operand *operand = &walker->operands[slot];
    ash_form *form = &operand->form;
    int fastest = walk->order[walk->rank - 1];
    bool several = false;
    for (int axis = 0; axis < walk->rank; axis++)
        several |= walk->cells[axis] > 1;
    if (form->rank != walk->rank || form->checked || !several)
        return;
    for (int axis = 0; axis < walk->rank; axis++)
        if (ash_box_end(walker->box, axis) <= operand->place.view.shape.extent[axis])
            form->inside |= (uint16_t)(1U << axis);
    form->additive = is_additive(walker, walk, slot);
    /* Such an item finds its neighbours so cheaply that copies would not repay their refresh. */
    form->copies &= !form->additive;
    form->aligned =
        walk->cells[fastest] > 1 && (form->inside >> fastest & 1) && has_vectors(operand, fastest);
    form->round_values = form->aligned && has_round_values(plan_of(operand));
}

/* Whether the driver's copies lie right beside its rows, and no other binding can be using them. */
static bool can_fill_lines(const ash_walk_form *walk, const ash_operand *driver)
{
    const ashlar_layout *layout = driver->place.shard->layout;
    const ashlar_layout_plan *plan = &layout->plan;
    int axis = walk->order[walk->rank - 1];
    if (!driver->form.additive || driver->form.access == ASHLAR_READ || driver->form.shifted ||
        driver->form.segments > 1 || driver->form.based || layout->field_group ||
        !ash_shape_equal(&driver->place.view.shape, &driver->place.store->shape) ||
        walk->cells[axis] > 1 || plan->halo[axis] < 1 || plan->halo[axis] > VECTOR_CELLS ||
        plan->tile[axis] < 2)
        return false;
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    int64_t offset[ASHLAR_MAX_RANK] = {0};
    bool beside = true;
    for (int64_t start = 0; start < plan->shape.extent[axis]; start += plan->tile[axis])
        for (int64_t d = -plan->halo[axis]; d <= plan->halo[axis]; d++) {
            cell[axis] = start + (d < 0 ? 0 : plan->tile[axis] - 1);
            offset[axis] = d;
            beside &= cell[axis] >= plan->shape.extent[axis] ||
                      layout->table.near_index(layout->state, cell, offset) ==
                          ashlar_layout_index(layout, cell) + (uint64_t)d;
        }
    return beside;
}

/* Most of a row has its neighbours along the row in bounds, if it is known how far they lie. */
static void flag_for_rows(const ash_binding *binding, const ash_walk_form *walk, ash_form *form)
{
    for (int axis = 0; axis < form->rank && !form->checked; axis++) {
        const ashlar_reach_axis *rule = &binding->axes[axis];
        if (rule->follows == walk->order[walk->rank - 1] && rule->below + rule->above > 0)
            form->inside |= (uint16_t)(1U << axis);
    }
}

ashlar_status ash_walk_choose(const ash_walker *walker, ash_walk_form *walk)
{
    ash_operand *driver = &walker->operands[walker->source->driver];
    *walk = (ash_walk_form){.loops = walker->device->quirks.loops_cells,
                            .wide = driver->form.wide_coordinates};
    walk->rank = driver->form.rank;
    ash_view_order(&driver->place.view, plan_of(driver)->order, walk->order);
    driver->form.drives = true;
    if (!walk->loops)
        ASH_TRY(take_cells(walker, walk));
    for (int i = 0; i < walker->source->array_count; i++)
        if (walk->loops)
            flag_for_rows(&walker->bindings[i], walk, &walker->operands[i].form);
        else
            flag_for_items(walker, walk, i);
    driver->form.fills_lines = can_fill_lines(walk, driver);
    return ASHLAR_OK;
}
