/* The walk for GPUs: the box of cells that an item takes, and its routes to them. */
#include "lib/launch/walk_items.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

#define MAX_CELLS 64
/* The budget for compile time: the tokens of the body, times the cells that it is unrolled for. */
#define MAX_TOKENS 36000
/* Below this, a launch's time is not worth another build, and needs all the items it can get. */
#define LARGE_CELLS ((uint64_t)1 << 20)
#define VECTOR_BYTES 16
#define SECTOR_BYTES 32 /* the least that memory is written in */
#define ROLLED_CELLS 4  /* of an item whose body has loops left in it */
#define LONG_TILE_CELLS \
    64                 /* shorter rows between a layout's copies want many items more than cells */
#define JOINED_CELLS 4 /* the most that a compiler makes a vector of by itself */

/* Only a device that works in the host's memory can be given a buffer that starts anywhere. */
static bool starts_on_vector(const ash_place *place)
{
    return !place->store->foreign || !place->shard->device->info.unified;
}

/* The cells of the widest aligned vector in which an array's rows can be moved. */
static int lanes_of(const ash_walker *walker, int slot)
{
    const ash_operand *operand = &walker->operands[slot];
    const ash_place *place = &operand->place;
    size_t bytes = place->shard->element_bytes;
    int row = ash_operand_row(operand);
    if (row < 0 ||
        !((operand->form.footprint.fixed & ash_walker_covered(walker, slot)) >> row & 1) ||
        place->shard->layout->field_group || bytes >= VECTOR_BYTES || (bytes & (bytes - 1)) ||
        !starts_on_vector(place))
        return 1;
    int base = place->view.axis[row];
    int64_t sizes =
        place->view.start[base] | place->view.shape.extent[row] |
        ash_operand_plan(operand)->shape.extent[base] | (int64_t)(VECTOR_BYTES / bytes) |
        ash_layout_vector_cells(place->shard->layout) | (int64_t)1 << place->shard->segment_shift;
    return (int)(sizes & -sizes);
}

/* Whether a compiler can see by itself that an item's cells along a row are one vector. In other
 * layouts than strided ones it cannot, and the separate accesses are slower than one cell's. */
static bool joins(const ash_walker *walker, int slot)
{
    const ash_operand *operand = &walker->operands[slot];
    const ash_place *place = &operand->place;
    int row = ash_operand_row(operand);
    return row >= 0 && ash_operand_is_strided(operand) && operand->form.storage.segments == 1 &&
           starts_on_vector(place) && place->shard->segment_shift >= 2 &&
           place->view.start[place->view.axis[row]] % JOINED_CELLS == 0 &&
           ash_layout_vector_cells(place->shard->layout) >= JOINED_CELLS;
}

static bool takes_lanes(const ash_walker *walker, const ash_walk *walk, int slot)
{
    const ash_array_hints *hints = &walker->arrays[slot].hints;
    if (walker->operands[slot].form.footprint.access != ASHLAR_READ)
        return ash_walker_may_hold(walker, walk, slot);
    return hints->reads && !hints->addressed && !hints->hidden;
}

/* The walk's axis that an array's rows follow at constant offsets, or -1. */
static int row_follows(const ash_walker *walker, const ash_walk *walk, int slot)
{
    const ash_footprint *footprint = &walker->operands[slot].form.footprint;
    int row = ash_operand_row(&walker->operands[slot]);
    if (row >= 0 && footprint->fixed >> row & 1)
        return footprint->follows[row];
    return slot == walker->driver && walker->arrays[slot].hints.taps ? walk->order[walk->rank - 1]
                                                                     : -1;
}

/* The bytes of an array that one cell works on. */
static size_t cell_bytes(const ash_walker *walker, int slot)
{
    const ash_shard *shard = walker->operands[slot].place.shard;
    const ash_array_hints *hints = &walker->arrays[slot].hints;
    if (!shard->layout->field_group || hints->sets || (hints->reads && hints->taps > JOINED_CELLS))
        return shard->element_bytes;
    return ASH_MIN(shard->element_bytes, sizeof(float) * (hints->taps > 2 * JOINED_CELLS ? 8 : 1));
}

/* The cells along an axis that make a vector in every array whose rows follow it; 0 if none do. */
static int vector_along(const ash_walker *walker, const ash_walk *walk, int axis)
{
    int cells = 0;
    for (int i = 0; i < walker->count; i++) {
        if (row_follows(walker, walk, i) != axis)
            continue;
        int own = takes_lanes(walker, walk, i) ? lanes_of(walker, i) : 1;
        if (own == 1 && joins(walker, i) && cell_bytes(walker, i) < VECTOR_BYTES)
            own = JOINED_CELLS;
        cells = cells ? ASH_MIN(cells, own) : own;
    }
    return cells;
}

/* What the arrays' zones come to, by the walk's axes. */
typedef struct reading {
    int span[ASHLAR_MAX_RANK];
    bool diagonal; /* more taps than lie on the axes */
    bool hidden;
    size_t bytes; /* the most that a cell works on in one array */
} reading;

static reading read_zones(const ash_walker *walker)
{
    reading r = {0};
    for (int i = 0; i < walker->count; i++) {
        const ash_form *form = &walker->operands[i].form;
        const ash_array_hints *hints = &walker->arrays[i].hints;
        int on_axes = 2;
        for (int axis = 0; axis < form->storage.rank; axis++) {
            int span = form->footprint.below[axis] + form->footprint.above[axis];
            int *most = &r.span[form->footprint.follows[axis]];
            *most = form->footprint.fixed >> axis & 1 ? ASH_MAX(*most, span) : *most;
            on_axes += span;
        }
        r.diagonal |= hints->taps > on_axes;
        r.hidden |= hints->hidden;
        if (hints->taps || i == walker->driver)
            r.bytes = ASH_MAX(r.bytes, cell_bytes(walker, i));
    }
    return r;
}

/* Along the slower axes, cells that share the most loads for the fewest registers. In a tile, rows
 * that follow one another share their lines of memory, so there items spread over those. */
static void choose_rows(const reading *r, const ash_operand *driver, ash_walk *walk)
{
    bool tiled = !ash_operand_is_strided(driver);
    int last = walk->rank - 1;
    int row_cells = walk->cells[walk->order[last]];
    int wide = -1;
    int wide_count = 0;
    for (int i = 0; i < last; i++)
        if (r->span[walk->order[i]] >= ASH_WIDE_SPAN && !r->hidden && !(wide_count++ && tiled))
            wide = walk->order[i];
    if (wide >= 0) {
        walk->cells[wide] = wide_count > 1 || r->span[wide] == ASH_WIDE_SPAN ? 4 : 8;
    } else if (last == 1) {
        walk->cells[walk->order[0]] = row_cells > 1 && !r->span[walk->order[0]] ? 2 : 4;
    } else if (last > 1) {
        bool copies = ash_layout_has_halo(driver->place.shard->layout);
        bool narrow = tiled && (size_t)row_cells * r->bytes < VECTOR_BYTES && !copies;
        bool square = r->diagonal && r->span[walk->order[last - 1]];
        walk->cells[walk->order[last - 1]] = narrow || square ? 2 : 1;
        bool cramped =
            copies && ash_operand_plan(driver)->tile[driver->place.view.axis[walk->order[last]]] <
                          LONG_TILE_CELLS;
        walk->cells[walk->order[last - 2]] =
            cramped || (narrow && row_cells > JOINED_CELLS) ? 2 : 4;
    }
}

/* Halves the longest of the slower axes, and the row last, until the box is within its budget. */
static void shrink(const ash_walker *walker, ash_walk *walk, uint64_t most)
{
    for (int axis = 0; axis < walk->rank; axis++)
        while (walk->cells[axis] > 1 && walker->box->extent[axis] < 2 * walk->cells[axis])
            walk->cells[axis] /= 2;
    while (ash_walk_cells(walk) > ASH_MAX(most, 1)) {
        int longest = walk->order[walk->rank - 1];
        for (int i = 0, cells = 1; i < walk->rank - 1; i++)
            if (walk->cells[walk->order[i]] > cells) {
                longest = walk->order[i];
                cells = walk->cells[longest];
            }
        walk->cells[longest] /= 2;
    }
}

static void choose_cells(const ash_walker *walker, ash_walk *walk)
{
    reading r = read_zones(walker);
    int fastest = walk->order[walk->rank - 1];
    bool crossed = false;
    bool spans = false;
    for (int axis = 0; axis < walk->rank; axis++)
        spans |= r.span[axis] > 0;
    if (walker->operands[walker->driver].form.footprint.checked || ash_walker_roams(walker) ||
        r.bytes > VECTOR_BYTES || (r.bytes == VECTOR_BYTES && !spans) ||
        ash_cell_count(walk->rank, walker->box->extent) < LARGE_CELLS)
        return;
    /* The loops of an item's cells share no loads, but they do share the work of finding it. */
    if (walker->body.rolled) {
        walk->cells[walk->order[0]] = walk->rank > 1 ? ROLLED_CELLS : 1;
        shrink(walker, walk, MAX_TOKENS / (ROLLED_CELLS * walker->body.tokens + 1));
        return;
    }
    for (int axis = 0; axis < walk->rank; axis++) {
        int cells = vector_along(walker, walk, axis);
        walk->cells[axis] = (uint16_t)ASH_MAX(cells, 1);
        crossed |= axis != fastest && cells > 1;
    }
    if (!crossed)
        choose_rows(&r, &walker->operands[walker->driver], walk);
    uint64_t most = r.hidden ? 16 : ASH_MIN(MAX_CELLS, MAX_TOKENS / (walker->body.tokens + 1));
    shrink(walker, walk, ASH_MIN(most, 4 * MAX_CELLS / ASH_MAX(r.bytes, 1)));
}

static ashlar_status take_cells(const ash_walker *walker, ash_walk *walk)
{
    const ashlar_traversal *wanted = walker->wanted;
    for (int axis = 0; axis < walk->rank; axis++)
        walk->cells[axis] = (uint16_t)ASH_MIN(ASH_MAX(wanted->cells[axis], 1), UINT16_MAX);
    if (ash_walk_cells(walk) > MAX_CELLS)
        return ASH_FAIL(
            ASHLAR_ERROR_UNSUPPORTED, "a traversal has %llu cells an item; on %s it can have %d",
            (unsigned long long)ash_walk_cells(walk), walker->device->info.name, MAX_CELLS);
    for (int axis = 0; axis < walk->rank && walker->plain; axis++)
        walk->cells[axis] = 1;
    if (!walker->plain && !ash_has_any(wanted->cells, walk->rank) &&
        !ash_has_any(wanted->group, walk->rank))
        choose_cells(walker, walk);
    return ASHLAR_OK;
}

/* Whether an item's cells lie at fixed offsets from its first. For a strided layout the compiler
 * works that out by itself. */
static bool is_additive(const ash_operand *operand, const ash_walk *walk, uint16_t inside)
{
    const ash_form *form = &operand->form;
    bool additive = inside && ash_view_is_box(&operand->place.view) && !form->storage.cyclic &&
                    (ash_operand_plan(operand)->traits & ASHLAR_LAYOUT_SEPARABLE) &&
                    !ash_operand_is_strided(operand);
    for (int axis = 0; additive && axis < form->storage.rank; axis++) {
        int cells = inside >> axis & 1 ? walk->cells[form->footprint.follows[axis]] : 1;
        additive = operand->place.view.start[axis] % cells == 0 &&
                   ash_layout_additive_cells(operand->place.shard->layout, axis) % cells == 0;
    }
    return additive;
}

static bool has_round_values(const ashlar_layout_plan *plan)
{
    bool round = true;
    for (int i = 0; i < plan->value_count; i++)
        round &= plan->values[i] % JOINED_CELLS == 0;
    return round;
}

/* Where an item's stores each fill only a part of a sector, they must not wait for loads between
 * them, or memory fetches the rest. */
static bool stores_in_pieces(const ash_walker *walker, const ash_walk *walk)
{
    const ash_operand *driver = &walker->operands[walker->driver];
    const ash_shard *shard = driver->place.shard;
    size_t bytes = shard->element_bytes;
    return ash_walk_cells(walk) > 1 && !walker->body.rolled && !ash_operand_is_strided(driver) &&
           bytes < VECTOR_BYTES && !(bytes & (bytes - 1)) &&
           (size_t)ash_layout_vector_cells(shard->layout) * bytes < SECTOR_BYTES &&
           ash_walker_may_hold(walker, walk, walker->driver);
}

static void choose_route(const ash_walker *walker, const ash_walk *walk, int slot, ash_route *route)
{
    const ash_operand *operand = &walker->operands[slot];
    int along = row_follows(walker, walk, slot);
    route->inside = operand->form.footprint.fixed & ash_walker_covered(walker, slot);
    route->additive = is_additive(operand, walk, route->inside);
    /* Such an item finds its neighbours so cheaply that copies would not repay their refresh. */
    route->copies &= !route->additive;
    if (along < 0)
        return;
    int lanes = takes_lanes(walker, walk, slot) ? lanes_of(walker, slot) | walk->cells[along] : 1;
    lanes &= -lanes;
    route->lanes = (uint8_t)(lanes > 1 || (walk->holds_box && slot == walker->driver) ? lanes : 0);
    route->held = route->lanes && operand->form.footprint.access != ASHLAR_READ;
    route->copies &= !route->lanes;
    route->aligned = !route->lanes && along == walk->order[walk->rank - 1] &&
                     walk->cells[along] > 1 && joins(walker, slot);
    route->round_values = route->aligned && has_round_values(ash_operand_plan(operand));
}

/* Whether the driver's copies lie right beside its rows, and no other binding can be using them. */
static bool can_fill_lines(const ash_walk *walk, const ash_operand *driver, const ash_route *route)
{
    const ashlar_layout *layout = driver->place.shard->layout;
    const ashlar_layout_plan *plan = &layout->plan;
    const ash_storage *storage = &driver->form.storage;
    int axis = walk->order[walk->rank - 1];
    bool beside = route->additive && route->inside == (1 << walk->rank) - 1 &&
                  driver->form.footprint.access != ASHLAR_READ && !storage->shifted &&
                  storage->segments == 1 && !storage->based && !layout->field_group &&
                  ash_shape_equal(&driver->place.view.shape, &driver->place.store->shape) &&
                  walk->cells[axis] == 1 && plan->halo[axis] >= 1 &&
                  plan->halo[axis] <= JOINED_CELLS && plan->tile[axis] >= 2;
    for (int i = 0; i < walk->rank; i++)
        beside &= driver->form.footprint.follows[i] == i;
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    int64_t offset[ASHLAR_MAX_RANK] = {0};
    for (int64_t start = 0; beside && start < plan->shape.extent[axis]; start += plan->tile[axis])
        for (int64_t d = -plan->halo[axis]; d <= plan->halo[axis]; d++) {
            cell[axis] = start + (d < 0 ? 0 : plan->tile[axis] - 1);
            offset[axis] = d;
            beside &= cell[axis] >= plan->shape.extent[axis] ||
                      layout->table.near_index(layout->state, cell, offset) ==
                          ashlar_layout_index(layout, cell) + (uint64_t)d;
        }
    return beside;
}

ashlar_status ash_items_choose(const ash_walker *walker, ash_walk *walk, ash_route *routes)
{
    ASH_TRY(take_cells(walker, walk));
    walk->holds_box = stores_in_pieces(walker, walk);
    for (int i = 0; i < walker->count; i++) {
        routes[i].copies = ash_walker_may_use_copies(walker, i);
        if (ash_walk_cells(walk) > 1)
            choose_route(walker, walk, i, &routes[i]);
        walk->round_corner |= routes[i].aligned;
    }
    ash_route *driver = &routes[walker->driver];
    driver->fills_lines = can_fill_lines(walk, &walker->operands[walker->driver], driver);
    return ASHLAR_OK;
}
