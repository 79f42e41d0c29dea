/* The tiles of a pass that takes several steps, and how many steps pay. */
#include "lib/launch/levels_tile.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

#define VECTOR_BYTES 16
#define MAX_GROUPS_ACROSS 65535
#define MAX_KEPT_CELLS 512 /* in an item's registers; compiling more takes too long */
#define GROUP_PLANES 128
#define BOX_ROWS 4
#define ITEMS_ACROSS 16
#define ITEMS_DOWN 12
#define FLAT_ITEMS 128 /* of a group, where a plane is one row */

#define RING_BYTES 786432 /* which stay in a core's cache */
#define ROW_BYTES 4096
#define TILES_A_CORE 4

/* The arrays of a pass, by the tile's axes. */
typedef struct pair {
    const ash_device *device;
    ash_store *stores[2];
    int64_t extent[3];
    int64_t cell_bytes;
} pair;

static pair pair_of(const ash_call *call, const ash_levels *levels)
{
    ash_store *written = call->task.bindings[levels->written].part.store;
    pair p = {written->shards->device,
              {call->task.bindings[levels->read].part.store, written},
              .cell_bytes = (int64_t)written->type->size_bytes};
    for (int i = ASH_Z; i <= ASH_X; i++)
        p.extent[i] = levels->axis[i] < 0 ? 1 : written->shape.extent[levels->axis[i]];
    return p;
}

/* The most cells along x that are contiguous in both arrays, and on a GPU an aligned vector. */
static int64_t contiguous_cells(const pair *p, const ash_levels *levels)
{
    bool loops = p->device->quirks.loops_cells;
    int64_t sizes = loops ? 0 : p->extent[ASH_X] | ASH_MIN(VECTOR_BYTES / p->cell_bytes, 4);
    for (int i = 0; i < 2; i++) {
        ashlar_layout *layout = p->stores[i]->shards->layout;
        bool along = layout->plan.order[layout->plan.shape.rank - 1] == levels->axis[ASH_X];
        bool anywhere = !loops && p->stores[i]->foreign && p->device->info.unified;
        sizes |= !along || anywhere ? 1
                 : loops            ? ash_layout_run_cells(layout)
                                    : ash_layout_vector_cells(layout);
    }
    return sizes & -sizes;
}

/* `slack` is the rows of the first tile that lie before the array. */
static bool lay_tiles(const pair *p, const int64_t *edges, int64_t slack, size_t items,
                      ash_tile *tile)
{
    ash_words_init(&tile->edges, false);
    ash_words_add_all(&tile->edges, edges, 4);
    int64_t planes = ash_ceil_divide(p->extent[ASH_Z], edges[ASH_Z]);
    int64_t rows = ash_ceil_divide(p->extent[ASH_Y] + slack, edges[ASH_Y]);
    int64_t across = ash_ceil_divide(p->extent[ASH_X], edges[ASH_X]);
    tile->range =
        (ash_range){3, {(size_t)across * items, (size_t)rows, (size_t)planes}, {items, 1, 1}};
    return ASH_MAX(planes, rows) <= MAX_GROUPS_ACROSS && across <= INT32_MAX / (int64_t)items;
}

/* The longest edge up to `most` that cuts an extent evenly. */
static int64_t even_edge(int64_t extent, int64_t most)
{
    return ash_ceil_divide(extent, ash_ceil_divide(extent, most));
}

static bool choose_boxes(const pair *p, ash_levels *levels, ash_tile *tile)
{
    bool flat = levels->axis[ASH_Y] < 0;
    int64_t sizes = p->extent[ASH_Y] | BOX_ROWS;
    int rows = levels->cells[ASH_Y] = (uint8_t)(sizes & -sizes);
    int lanes = levels->cells[ASH_X];
    levels->items[ASH_X] = (uint16_t)(flat ? FLAT_ITEMS : ITEMS_ACROSS);
    levels->items[ASH_Y] = (uint16_t)(flat ? 1 : ITEMS_DOWN);
    size_t items = (size_t)levels->items[ASH_X] * levels->items[ASH_Y];
    int kept = levels->depth * (2 * levels->radius[ASH_Z] + 2) * rows * lanes;
    tile->local_bytes = items * (size_t)(levels->depth * rows * lanes * p->cell_bytes);
    int reach = levels->depth * levels->radius[ASH_Y];
    int64_t edges[4] = {even_edge(p->extent[ASH_Z], GROUP_PLANES),
                        ash_floor_divide(levels->items[ASH_Y] * rows - 2 * reach, rows) * rows,
                        levels->items[ASH_X] * lanes - 2 * ash_levels_margin(levels, ASH_X)};
    return edges[ASH_Y] > 0 && edges[ASH_X] > 0 && kept <= MAX_KEPT_CELLS &&
           tile->local_bytes < p->device->info.local_bytes &&
           lay_tiles(p, edges, ash_levels_margin(levels, ASH_Y) - reach, items, tile);
}

/* Long rows, as many as the rings have room for, and enough planes for each core to have tiles. */
static bool choose_rings(const pair *p, ash_levels *levels, ash_tile *tile)
{
    int64_t edges[4];
    int64_t cells = ASH_MAX(levels->cells[ASH_X], 1);
    edges[ASH_X] = even_edge(p->extent[ASH_X], ROW_BYTES / p->cell_bytes);
    edges[ASH_X] = ash_ceil_divide(edges[ASH_X], cells) * cells;
    edges[3] = edges[ASH_X] + 2 * ash_levels_margin(levels, ASH_X);
    int64_t row_bytes = edges[3] * p->cell_bytes;
    int64_t planes = levels->depth * (2 * levels->radius[ASH_Z] + 1);
    int64_t halo = 2 * levels->depth * levels->radius[ASH_Y];
    int64_t room = (int64_t)ASH_MIN(RING_BYTES, p->device->info.local_bytes / 8 * 7) / row_bytes;
    int64_t rows = (room - 1) / planes - halo;
    if (rows < 1 || row_bytes > ASH_LEVELS_ROW_BYTES)
        return false;
    edges[ASH_Y] = even_edge(p->extent[ASH_Y], rows);
    int64_t across = ash_ceil_divide(p->extent[ASH_Y], edges[ASH_Y]) *
                     ash_ceil_divide(p->extent[ASH_X], edges[ASH_X]);
    int64_t slabs = ash_ceil_divide(TILES_A_CORE * (int64_t)p->device->info.compute_units, across);
    edges[ASH_Z] = ASH_MAX(ash_ceil_divide(p->extent[ASH_Z], slabs), 4 * planes);
    tile->local_bytes = (size_t)((planes * (edges[ASH_Y] + halo) + 1) * row_bytes);
    levels->diagonal = levels->careful = true;
    return lay_tiles(p, edges, 0, 1, tile);
}

bool ash_tile_choose(const ash_call *call, int depth, ash_levels *levels, ash_tile *tile)
{
    pair p = pair_of(call, levels);
    levels->depth = (uint8_t)depth;
    levels->cells[ASH_Z] = levels->cells[ASH_Y] = 1;
    levels->cells[ASH_X] = (uint8_t)contiguous_cells(&p, levels);
    for (int i = ASH_Z; i <= ASH_X; i++)
        if (depth * levels->radius[i] > p.extent[i])
            return false;
    return (p.device->quirks.loops_cells ? choose_rings : choose_boxes)(&p, levels, tile);
}

int ash_tile_best_depth(const ash_call *call, const ash_levels *levels)
{
    (void)call;
    (void)levels;
    return 1;
}
