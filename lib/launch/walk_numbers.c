/* Choosing and planning the walk by numbers. */
#include "lib/launch/walk_numbers.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/walks.h"

#include <string.h>

#define LARGE_VALUE_BYTES 32
#define VECTOR_CELLS 4
#define THIN_CELLS 4 /* a block is no wider than a box of this extent needs */
#define MOST_PROBES 4096
#define LEAST_SHARE_RUNS 8 /* that an item folds, which repay the merging that follows */
#define ROW_SHARERS 8      /* neighbouring runs that fill a cache line */
#define STRIP_ITEMS 32     /* ...and that keep a page of memory open */
#define TURN_RUNS 4096

static const ashlar_layout_plan *plan_of(const ash_place *place)
{
    return &place->shard->layout->plan;
}

static bool is_strided(const ash_place *place)
{
    return plan_of(place)->traits & ASHLAR_LAYOUT_STRIDED;
}

static uint64_t cells_of(const ash_numbered *walk)
{
    return ash_cell_count(walk->shape.rank, walk->box.extent);
}

/* Whether a step along each axis moves the index as it moves the cell's number. */
static bool is_dense(const ash_numbered *walk, const ash_place *place)
{
    uint64_t first = ash_place_index(place, walk->box.origin);
    uint64_t stride = 1;
    bool dense = is_strided(place);
    for (int i = walk->shape.rank - 1; dense && i >= 0; i--) {
        int axis = walk->form.order[i];
        ashlar_box next = walk->box;
        next.origin[axis]++;
        dense = next.extent[axis] == 1 || ash_place_index(place, next.origin) - first == stride;
        stride *= (uint64_t)next.extent[axis];
    }
    return dense;
}

/* Whether the box is all of a storage with no padding, laid out like that of `like`. */
static bool is_whole_like(const ash_numbered *walk, const ash_place *place, const ash_place *like)
{
    const ashlar_layout *layout = place->shard->layout;
    return layout->plan.cells == cells_of(walk) && !layout->plan.table &&
           ash_view_is_box(&place->view) &&
           ash_cell_count(layout->plan.shape.rank, layout->plan.shape.extent) == cells_of(walk) &&
           strcmp(layout->spec, like->shard->layout->spec) == 0 &&
           layout->digest == like->shard->layout->digest &&
           memcmp(layout->plan.values, plan_of(like)->values,
                  (size_t)layout->plan.value_count * sizeof *layout->plan.values) == 0;
}

static void try_flat(ash_numbered *walk, const ash_place *places, const ash_place *lead,
                     const ash_numbering_needs *needs)
{
    ash_numbering *form = &walk->form;
    bool dense = cells_of(walk) && !needs->coordinates && !needs->reduced;
    bool whole = dense && !needs->row_major;
    for (int i = 0; i < form->array_count; i++) {
        bool single = form->single >> i & 1;
        dense = dense && (single || is_dense(walk, &places[i]));
        whole = whole && (single || is_whole_like(walk, &places[i], lead));
    }
    form->flat = dense || whole;
    for (int i = 0; i < form->array_count; i++)
        if (form->single >> i & 1)
            walk->first[i] = (int64_t)ash_place_index(&places[i], (int64_t[ASHLAR_MAX_RANK]){0});
        else if (dense)
            walk->first[i] = (int64_t)ash_place_index(&places[i], walk->box.origin);
}

/* How far a layout's index moves over its first so many cells along an axis of a view; 0 unless it
 * moves alike within each aligned stretch of `edge` cells. */
static uint64_t distance(const ash_place *place, int axis, int64_t cells, int64_t edge)
{
    ashlar_layout *layout = place->shard->layout;
    int base = place->view.axis[axis];
    if (place->view.step[axis] != 1 || layout->plan.shape.extent[base] < 2 ||
        (!is_strided(place) && ash_layout_additive_cells(layout, base) < edge))
        return 0;
    int64_t cell[ASHLAR_MAX_RANK] = {0};
    uint64_t first = ashlar_layout_index(layout, cell);
    cell[base] = is_strided(place) ? 1 : cells;
    return (ashlar_layout_index(layout, cell) - first) * (uint64_t)(cells / cell[base]);
}

/* The fastest axis along which a block may double; with a place, so that it stays contiguous. */
static int next_axis(const ash_numbered *walk, const ash_place *tiled)
{
    int64_t edge[ASHLAR_MAX_RANK];
    ash_numbering_edges(&walk->form, edge);
    for (int i = walk->shape.rank - 1; i >= 0; i--) {
        int axis = walk->form.order[i];
        int64_t extent = walk->box.extent[axis];
        if ((extent > THIN_CELLS || edge[axis] < extent) &&
            (!tiled || distance(tiled, axis, edge[axis], 2 * edge[axis]) ==
                           (uint64_t)1 << walk->form.block_bits))
            return axis;
    }
    return -1;
}

/* Follows the leading place's own tiles, or else its rows. */
static void shape_block(ash_numbered *walk, const ash_place *lead, const ash_numbering_needs *needs,
                        int row_bits)
{
    ash_numbering *form = &walk->form;
    int lane_bits = ash_floor_log2(form->lanes);
    bool one_run = needs->reduced || needs->row_major;
    bool tiled = lead && !is_strided(lead) && !needs->row_major && cells_of(walk);
    memset(form->bit_axis, 0, sizeof form->bit_axis);
    form->block_bits = 0;
    for (int axis; tiled && form->block_bits < (one_run ? lane_bits : ASH_MAX_BLOCK_BITS) &&
                   (axis = next_axis(walk, lead)) >= 0;)
        form->bit_axis[form->block_bits++] = (uint8_t)axis;
    int least_bits = one_run || form->block_bits ? lane_bits : row_bits;
    while (form->block_bits < least_bits) {
        int axis = needs->row_major ? -1 : next_axis(walk, NULL);
        form->bit_axis[form->block_bits++] = axis < 0 ? form->order[form->rank - 1] : (uint8_t)axis;
    }
}

static int64_t past_multiple(const ash_place *place, int axis, int64_t c, int64_t multiple)
{
    int64_t stored = place->view.start[place->view.axis[axis]] + c;
    return stored - ash_floor_divide(stored, multiple) * multiple;
}

static void lay_grid(ash_numbered *walk, const ash_place *lead)
{
    int64_t edge[ASHLAR_MAX_RANK];
    ash_numbering_edges(&walk->form, edge);
    walk->numbers = cells_of(walk) ? (uint64_t)1 << walk->form.block_bits : 0;
    for (int axis = 0; axis < walk->shape.rank; axis++) {
        int64_t corner = walk->box.origin[axis];
        if (lead && lead->view.step[axis] == 1)
            corner -=
                past_multiple(lead, axis, corner,
                              is_strided(lead) ? ASH_MIN(edge[axis], VECTOR_CELLS) : edge[axis]);
        walk->grid.origin[axis] = corner;
        walk->grid.extent[axis] =
            ash_ceil_divide(ash_box_end(&walk->box, axis) - corner, edge[axis]);
        if (!ash_multiply(walk->numbers, (uint64_t)walk->grid.extent[axis], &walk->numbers))
            walk->numbers = ASH_MAX_SIZE;
    }
}

/* The number within its block of the cell that lies so far from the corner along one axis. */
static uint64_t number_at(const ash_numbering *form, int axis, int64_t offset)
{
    uint64_t number = 0;
    for (int bit = 0; bit < form->block_bits; bit++)
        if (form->bit_axis[bit] == axis) {
            number |= (uint64_t)(offset & 1) << bit;
            offset >>= 1;
        }
    return number;
}

static bool is_joined(const ash_numbered *walk, const ash_place *place)
{
    int64_t edge[ASHLAR_MAX_RANK];
    ash_numbering_edges(&walk->form, edge);
    bool joined = walk->numbers && (plan_of(place)->traits & ASHLAR_LAYOUT_SEPARABLE);
    for (int axis = 0; joined && axis < walk->shape.rank; axis++) {
        joined =
            is_strided(place) || !past_multiple(place, axis, walk->grid.origin[axis], edge[axis]);
        for (int64_t c = 1; joined && c < edge[axis]; c = is_strided(place) ? 2 * c : c + 1)
            joined = distance(place, axis, c, edge[axis]) == number_at(&walk->form, axis, c);
    }
    return joined;
}

/* Whether the block of a cell starts on a whole vector, in a place that is joined. */
static bool starts_vector(const ash_numbered *walk, const ash_place *place, const int64_t *cell)
{
    uint64_t index = ash_place_index(place, cell);
    for (int axis = 0; axis < walk->shape.rank; axis++)
        index -= number_at(&walk->form, axis, cell[axis] - walk->grid.origin[axis]);
    return index % VECTOR_CELLS == 0;
}

/* The layout is separable, so the blocks along each axis speak for all. */
static bool is_aligned(const ash_numbered *walk, const ash_place *place, int slot)
{
    const ashlar_layout_plan *plan = plan_of(place);
    if (place->store->foreign || place->shard->segment_shift < ash_floor_log2(VECTOR_CELLS) ||
        place->view.start[plan->order[plan->shape.rank - 1]] % VECTOR_CELLS)
        return false;
    if (walk->form.flat)
        return walk->first[slot] % VECTOR_CELLS == 0;
    int64_t edge[ASHLAR_MAX_RANK];
    ash_numbering_edges(&walk->form, edge);
    bool aligned = starts_vector(walk, place, walk->box.origin);
    for (int axis = 0; aligned && axis < walk->shape.rank; axis++) {
        ashlar_box probe = walk->box;
        int64_t blocks = ASH_MIN(walk->grid.extent[axis], is_strided(place) ? 2 : INT64_MAX);
        aligned = blocks <= MOST_PROBES;
        for (int64_t block = 1; aligned && block < blocks; block++) {
            probe.origin[axis] = walk->grid.origin[axis] + block * edge[axis];
            aligned = starts_vector(walk, place, probe.origin);
        }
    }
    return aligned;
}

/* Whether each aligned run of the storage is a vector of numbers. */
static bool has_vectors(const ash_place *place)
{
    const ashlar_type *type = place->store->type;
    return type->components == 1 && !type->field_count && !ash_type_is_half(type) &&
           type->size_bytes == type->component_bytes && plan_of(place)->cells % VECTOR_CELLS == 0;
}

/* Returns whether every place is joined or single. */
static bool find_routes(ash_numbered *walk, const ash_place *places, bool aligns)
{
    ash_numbering *form = &walk->form;
    bool all = true;
    form->joined = form->aligned = form->loaded = 0;
    for (int i = 0; i < form->array_count; i++) {
        if (form->single >> i & 1)
            continue;
        bool joined = form->flat || is_joined(walk, &places[i]);
        form->joined |= (uint32_t)joined << i;
        form->aligned |= (uint32_t)(joined && aligns && is_aligned(walk, &places[i], i)) << i;
        form->loaded |= form->aligned & (uint32_t)(!form->flat && has_vectors(&places[i])) << i;
        all &= joined;
    }
    return all;
}

static void choose_blocks(ash_numbered *walk, const ash_place *places, const ash_place *lead,
                          const ash_numbering_needs *needs, const ash_numbering_rules *rules)
{
    shape_block(walk, lead, needs, rules->row_bits);
    lay_grid(walk, lead);
    /* Where a group is one item, lanes that are fetched one by one only lengthen the build. */
    if (!find_routes(walk, places, rules->aligns) && rules->group_items == 1 &&
        walk->form.lanes > 1) {
        walk->form.lanes = 1;
        choose_blocks(walk, places, lead, needs, rules);
    }
}

void ash_numbered_choose(ash_numbered *walk, const ash_place *places, int count,
                         const ash_numbering_needs *needs)
{
    const ash_walk_table *table = ash_walk_for(walk->device);
    const ash_numbering_rules *rules = &table->numbering;
    bool serial = rules->group_items == 1;
    int items = rules->group_items / (needs->value_bytes > LARGE_VALUE_BYTES ? 4 : 1);
    ash_numbering *form = &walk->form;
    *form = (ash_numbering){.single = needs->single,
                            .reduced = needs->reduced,
                            .group_items = (uint16_t)ASH_MAX(items, 1),
                            .kind = (uint8_t)table->kind,
                            .rank = (uint8_t)walk->shape.rank,
                            .array_count = (uint8_t)count,
                            .lanes = (uint8_t)(serial && !needs->lanes_apart ? 1 : rules->lanes),
                            .strip = 1,
                            .wide_coordinates = needs->wide_coordinates};
    int first = 0;
    while (first < count && form->single >> first & 1)
        first++;
    const ash_place *lead = first < count ? &places[first] : NULL;
    for (int axis = 0; axis < form->rank; axis++)
        form->order[axis] = (uint8_t)axis;
    if (first < count && !needs->row_major)
        ash_view_order(&lead->view, plan_of(lead)->order, form->order);
    try_flat(walk, places, lead, needs);
    walk->numbers = cells_of(walk);
    if (form->flat)
        find_routes(walk, places, rules->aligns);
    else
        choose_blocks(walk, places, lead, needs, rules);
    form->wide_numbers = serial || walk->numbers > INT32_MAX;
    form->depth = (uint8_t)((form->flat || form->reduced) && !needs->one_run ? rules->depth : 1);
    if (form->reduced && !(form->reduced >> form->order[form->rank - 1] & 1))
        form->strip = (uint8_t)(needs->value_bytes > LARGE_VALUE_BYTES ? ASH_MIN(rules->strip, 4)
                                                                       : rules->strip);
}

size_t ash_numbered_items(const ash_numbered *walk, const ash_kernel *kernel)
{
    return (size_t)1 << ash_floor_log2(ASH_MIN(kernel->max_line_items, walk->form.group_items));
}

size_t ash_numbered_pass(const ash_numbered *walk, uint64_t most_units, ash_args *args)
{
    const ash_numbering *form = &walk->form;
    int rank = form->rank;
    uint64_t least = ASH_MAX(ash_walk_for(walk->device)->numbering.unit_cells,
                             (uint64_t)form->depth * form->group_items * form->lanes);
    uint64_t unit = ash_round_up((ASH_MAX(walk->numbers, 1) - 1) / most_units + 1, least);
    ash_words plan;
    ash_words_init(&plan, true);
    ash_words_add_all(&plan, (int64_t[]){(int64_t)walk->numbers, (int64_t)unit}, 2);
    ash_words_add_all(&plan, walk->first, ASH_MAX(form->array_count, 1));
    for (int axis = 0; axis < rank; axis++)
        ash_words_add(&plan,
                      (int64_t)ash_cell_count(rank - 1 - axis, walk->shape.extent + axis + 1));
    ash_words box;
    ash_words_init(&box, form->wide_coordinates);
    ash_words_add_all(&box, walk->box.origin, rank);
    for (int axis = 0; axis < rank; axis++)
        ash_words_add(&box, ash_box_end(&walk->box, axis));
    ash_words_add_all(&box, walk->grid.origin, rank);
    ash_words_add_all(&box, walk->grid.extent, rank);
    memcpy(plan.data.wide + plan.count, &box.data, ash_words_bytes(&box));
    ash_args_value(args, &plan.data, ash_words_bytes(&plan) + ash_words_bytes(&box));
    return (size_t)((walk->numbers + unit - 1) / unit);
}

/* A row is shared so that its loads join. Otherwise items share only to keep the device busy. */
static int64_t choose_sharers(const ash_numbering *form, int64_t items, int64_t strips,
                              int64_t runs, int64_t busy_items)
{
    bool folds_rows = form->reduced >> form->order[form->rank - 1] & 1;
    int64_t side_by_side = (int64_t)1 << ash_ceil_log2((uint64_t)ASH_MIN(strips, STRIP_ITEMS));
    int64_t most = folds_rows ? items : items / side_by_side;
    int64_t sharers = 1;
    for (; sharers < most; sharers *= 2) {
        bool joins = folds_rows && (sharers < ASH_MIN(runs, ROW_SHARERS) ||
                                    runs / sharers > 2 * (int64_t)LEAST_SHARE_RUNS);
        if (!joins && (strips * sharers >= busy_items || runs / sharers <= LEAST_SHARE_RUNS))
            break;
    }
    return sharers;
}

size_t ash_numbered_pass_shares(const ash_numbered *walk, size_t items, uint64_t *slices,
                                ash_args *args)
{
    const ash_numbering *form = &walk->form;
    int64_t kept = 1;
    int64_t runs = 1;
    for (int axis = 0; axis < form->rank; axis++)
        *(form->reduced >> axis & 1 ? &runs : &kept) *= walk->grid.extent[axis];
    int64_t busy_items = (int64_t)ash_walk_for(walk->device)->numbering.busy_items *
                         ASH_MAX(walk->device->info.compute_units, 1);
    int64_t strips = ash_ceil_divide(kept, form->strip);
    int64_t sharers = choose_sharers(form, (int64_t)items, strips, runs, busy_items);
    int64_t wanted = ASH_MIN(busy_items / (strips * sharers), runs / (sharers * LEAST_SHARE_RUNS));
    int64_t slice_runs = ash_ceil_divide(runs, ASH_MAX(ASH_MIN(wanted, (int64_t)*slices), 1));
    int64_t turns =
        form->group_items == 1 ? ash_ceil_divide(TURN_RUNS, slice_runs * form->strip) : 1;
    int64_t groups = ash_ceil_divide(strips, (int64_t)items / sharers * turns);
    const int64_t shares[] = {kept, runs, slice_runs, groups, ash_floor_log2((uint64_t)sharers),
                              turns};
    ash_args_value(args, shares, sizeof shares);
    *slices = (uint64_t)ash_ceil_divide(runs, slice_runs);
    return (size_t)(*slices * (uint64_t)groups);
}
