/* Z-order on any extents: tiles with power-of-two edges, interleaved inside, placed row-major. */
#include "layouts/zorder.h"

#include "layouts/builtin.h"

/* Derives the grid and the size from the tile's edges. */
static void place_tiles(ash_zorder *order, const ashlar_shape *shape)
{
    uint64_t tiles = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        uint64_t edge = UINT64_C(1) << order->bits[axis];
        order->tiles[axis] = ((uint64_t)shape->extent[axis] + edge - 1) / edge;
        order->tile_stride[axis] = tiles;
        tiles = ash_saturated_product(tiles, order->tiles[axis]);
    }
    order->cells = ash_saturated_product(tiles, UINT64_C(1) << order->tile_bits);
}

/* Doubles each edge that is in step with `level` and can afford it, and counts them. */
static int add_level(ash_zorder *order, const ashlar_shape *shape, int level, uint64_t max_cells)
{
    int doubled = 0;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (order->bits[axis] != level || order->tiles[axis] <= 1)
            continue;
        ash_zorder larger = *order;
        uint64_t bit = UINT64_C(1) << larger.tile_bits++;
        larger.bits[axis]++;
        larger.axis_mask[axis] |= bit;
        larger.level_mask[level] |= bit;
        place_tiles(&larger, shape);
        if (larger.cells <= max_cells) {
            *order = larger;
            doubled++;
        }
    }
    return doubled;
}

void ash_zorder_plan(ash_zorder *order, const ashlar_shape *shape, int max_levels, int enough_bits)
{
    *order = (ash_zorder){.rank = shape->rank};
    place_tiles(order, shape);
    uint64_t max_cells = order->cells + order->cells / 4;
    for (int level = 0; max_cells && level < max_levels && order->tile_bits < enough_bits;
         level++) {
        ash_zorder larger = *order;
        /* One axis alone interleaves with nothing: the grid of tiles orders it with no padding. */
        if (add_level(&larger, shape, level, max_cells) < 2)
            break;
        *order = larger;
    }
}

uint64_t ash_zorder_index(const ash_zorder *order, const int64_t *cell)
{
    uint64_t tile = 0, inside = 0;
    for (int axis = 0; axis < order->rank; axis++) {
        uint64_t coordinate = (uint64_t)cell[axis], levels = 0;
        for (int level = 0; level < order->bits[axis]; level++)
            levels |= order->level_mask[level] * (coordinate >> level & 1);
        inside |= levels & order->axis_mask[axis];
        tile += (coordinate >> order->bits[axis]) * order->tile_stride[axis];
    }
    return tile << order->tile_bits | inside;
}
