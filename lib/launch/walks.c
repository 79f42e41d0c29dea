/* The table of walks, and the one place that asks which of them suits a device. */
#include "lib/launch/walks.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/levels_tile.h"
#include "lib/launch/walk_groups.h"
#include "lib/launch/walk_items.h"
#include "lib/launch/walk_rows.h"

#include <string.h>

static const ash_walk_table walks[] = {
    {ASH_WALK_ITEMS,
     (uint64_t)1 << 24,
     ash_items_choose,
     ash_items_plan,
     {.group_items = 256,
      .lanes = 4,
      .depth = 4,
      .strip = 1,
      .row_bits = 2,
      .busy_items = 8192,
      .aligns = true},
     .march = &ash_march_in_boxes,
     .exchange_bytes = 128 << 20,
     .kernel_cost = 0.02},
    {ASH_WALK_ROWS,
     (uint64_t)1 << 18,
     ash_rows_choose,
     ash_rows_plan,
     {.group_items = 1,
      .lanes = 16,
      .depth = 1,
      .strip = 128,
      .row_bits = 6,
      .busy_items = 8,
      .unit_cells = 65536},
     .march = &ash_march_in_rings,
     .exchange_bytes = 2 << 20,
     .kernel_cost = 1},
};

const ash_walk_table *ash_walk_for(const ash_device *device)
{
    return &walks[device->quirks.loops_cells];
}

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

ashlar_status ash_walk_choose(const ash_walker *walker, ash_walk *walk, ash_route *routes)
{
    *walk = (ash_walk){0};
    memset(routes, 0, (size_t)walker->count * sizeof *routes);
    if (walker->driver < 0) {
        for (int i = 0; i < walker->count; i++)
            routes[i].copies = ash_walker_may_use_copies(walker, i);
        return ASHLAR_OK;
    }
    const ash_walk_table *table = ash_walk_for(walker->device);
    const ash_operand *driver = &walker->operands[walker->driver];
    walk->kind = (uint8_t)table->kind;
    walk->rank = driver->form.storage.rank;
    walk->wide = driver->form.storage.wide_coordinates;
    ash_view_order(&driver->place.view, ash_operand_plan(driver)->order, walk->order);
    routes[walker->driver].drives = true;
    return table->choose(walker, walk, routes);
}

ashlar_box ash_walk_core(const ash_walk *walk, const ashlar_box *box)
{
    ashlar_box core = *box;
    for (int axis = 0; walk->kind == ASH_WALK_ITEMS && axis < walk->rank; axis++) {
        int64_t cells = walk->cells[axis];
        ash_box_set(&core, axis, ash_ceil_divide(box->origin[axis], cells) * cells,
                    ash_box_end(box, axis) / cells * cells);
    }
    return core;
}
