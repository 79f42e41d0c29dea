/* The tiles of a pass that takes several steps, and how many steps pay. */
#include "lib/launch/levels_tile.h"

#include "lib/base/box.h"
#include "lib/base/number.h"

#define VECTOR_BYTES 16
#define MAX_GROUPS_ACROSS 65535
/* An item's registers have room for the first, and compiling more than the others takes long. */
#define KEPT_WORDS 128
#define MAX_KEPT_WORDS 512
#define MAX_TOKENS 60000
#define BOX_ROWS 4
#define ITEMS_ACROSS 16
#define ITEMS_DOWN 16
#define TILE_ROWS 32
#define FLAT_ITEMS 128 /* of a group, where a plane is one row */
#define GROUP_PLANES 128
#define GROUPS_A_UNIT 4

#define RING_BYTES 786432 /* which stay in a core's cache */
#define LONGEST_ROW_BYTES 8192
#define SHORTEST_ROW_BYTES 128

#define MAX_LIKELY_TOKENS 500
#define VOLUME_DEPTH 3

/* The arrays of a pass, by the tile's axes. */
typedef struct pair {
    const ash_device *device;
    ash_store *stores[2];
    int64_t extent[3];
    int64_t cell_bytes;
    int64_t tokens; /* of the body */
} pair;

struct ash_march {
    /* Which calls try passes. Smaller arrays stay in a cache, and larger bodies are bound by their
     * arithmetic. */
    uint64_t least_bytes;
    int most_taps;
    int flat_depth; /* at rank 2 */
    int (*volume_depth)(const ash_call *call, const pair *p, const ash_levels *levels);
    bool (*choose)(const pair *p, ash_levels *levels, ash_tile *tile);
};

static pair pair_of(const ash_call *call, const ash_levels *levels)
{
    ash_store *written = call->task.bindings[levels->written].part.store;
    pair p = {written->shards->device,
              {call->task.bindings[levels->read].part.store, written},
              .cell_bytes = (int64_t)written->type->size_bytes,
              .tokens = (int64_t)call->kernel->source.body.tokens};
    for (int i = ASH_Z; i <= ASH_X; i++)
        p.extent[i] = levels->axis[i] < 0 ? 1 : written->shape.extent[levels->axis[i]];
    return p;
}

static bool has_rows_along_x(const ashlar_layout *layout, const ash_levels *levels)
{
    return layout->plan.order[layout->plan.shape.rank - 1] == levels->axis[ASH_X];
}

/* The most cells along x that are contiguous in both arrays. */
static int64_t run_cells(const pair *p, const ash_levels *levels)
{
    int64_t sizes = 0;
    for (int i = 0; i < 2; i++) {
        ashlar_layout *layout = p->stores[i]->shards->layout;
        sizes |= has_rows_along_x(layout, levels) ? ash_layout_run_cells(layout) : 1;
    }
    return sizes & -sizes;
}

/* ...and that are an aligned vector. */
static int64_t vector_cells(const pair *p, const ash_levels *levels)
{
    int64_t sizes = p->extent[ASH_X] | ASH_MIN(VECTOR_BYTES / p->cell_bytes, 4);
    for (int i = 0; i < 2; i++) {
        ashlar_layout *layout = p->stores[i]->shards->layout;
        bool anywhere = p->stores[i]->foreign && p->device->info.unified;
        sizes |=
            has_rows_along_x(layout, levels) && !anywhere ? ash_layout_vector_cells(layout) : 1;
    }
    return sizes & -sizes;
}

/* The longest edge up to `most` that cuts an extent evenly. */
static int64_t even_edge(int64_t extent, int64_t most)
{
    return ash_ceil_divide(extent, ash_ceil_divide(extent, most));
}

/* Shortens the edge along z until each compute unit has tiles. `slack` is the rows of the first
 * tile that lie before the array, and `plane_cells` are read for each plane that a tile stores. */
static bool lay_tiles(const pair *p, const ash_levels *levels, int64_t *edges, int64_t slack,
                      int64_t plane_cells, ash_tile *tile)
{
    int64_t items = ASH_MAX(levels->items[ASH_X] * levels->items[ASH_Y], 1);
    int64_t rows = ash_ceil_divide(p->extent[ASH_Y] + slack, edges[ASH_Y]);
    int64_t across = ash_ceil_divide(p->extent[ASH_X], edges[ASH_X]);
    int64_t wanted = GROUPS_A_UNIT * (int64_t)p->device->info.compute_units;
    int64_t halo = (int64_t)levels->depth * (2 * levels->radius[ASH_Z] + 1);
    int64_t shared = ash_ceil_divide(p->extent[ASH_Z], ash_ceil_divide(wanted, rows * across));
    edges[ASH_Z] = even_edge(p->extent[ASH_Z], ASH_MAX(ASH_MIN(edges[ASH_Z], shared), 4 * halo));
    int64_t slabs = ash_ceil_divide(p->extent[ASH_Z], edges[ASH_Z]);
    ash_words_init(&tile->edges, false);
    ash_words_add_all(&tile->edges, edges, 4);
    tile->range = (ash_range){
        3, {(size_t)(across * items), (size_t)rows, (size_t)slabs}, {(size_t)items, 1, 1}};
    tile->is_lean = (double)(rows * across) * (double)plane_cells <=
                    2 * (double)(p->extent[ASH_Y] * p->extent[ASH_X]);
    return ASH_MAX(slabs, rows) <= MAX_GROUPS_ACROSS && across <= INT32_MAX / items;
}

/* The registers that an item needs from one plane to the next. */
static int64_t kept_words(const pair *p, const ash_levels *levels)
{
    int64_t rows = levels->cells[ASH_Y] + 2 * levels->diagonal * levels->radius[ASH_Y];
    int64_t columns = levels->cells[ASH_X] + 2 * levels->diagonal * levels->radius[ASH_X];
    return ASH_MAX(2 * levels->radius[ASH_Z], 1) * rows * columns * levels->depth *
           ash_ceil_divide(p->cell_bytes, 4);
}

static bool choose_boxes(const pair *p, ash_levels *levels, ash_tile *tile)
{
    bool flat = levels->axis[ASH_Y] < 0;
    levels->cells[ASH_X] = (uint8_t)vector_cells(p, levels);
    int64_t sizes = p->extent[ASH_Y] | BOX_ROWS;
    levels->cells[ASH_Y] = (uint8_t)(sizes & -sizes);
    while (levels->cells[ASH_Y] > 1 && kept_words(p, levels) > KEPT_WORDS)
        levels->cells[ASH_Y] /= 2;
    int64_t rows = levels->cells[ASH_Y];
    int64_t lanes = levels->cells[ASH_X];
    levels->items[ASH_X] = (uint16_t)(flat ? FLAT_ITEMS : ITEMS_ACROSS);
    levels->items[ASH_Y] = (uint16_t)(flat ? 1 : ASH_MIN(TILE_ROWS / rows, ITEMS_DOWN));
    int64_t height = levels->items[ASH_Y] * rows;
    int64_t width = levels->items[ASH_X] * lanes;
    tile->local_bytes = (size_t)(height * width * levels->depth * p->cell_bytes);
    int64_t reach = (int64_t)levels->depth * levels->radius[ASH_Y];
    int64_t edges[4] = {GROUP_PLANES, ash_floor_divide(height - 2 * reach, rows) * rows,
                        width - 2 * (int64_t)ash_levels_margin(levels, ASH_X)};
    if (edges[ASH_Y] <= 0 || edges[ASH_X] <= 0 || kept_words(p, levels) > MAX_KEPT_WORDS ||
        p->tokens * rows * lanes * levels->depth > MAX_TOKENS ||
        tile->local_bytes >= p->device->info.local_bytes ||
        !lay_tiles(p, levels, edges, ash_levels_margin(levels, ASH_Y) - reach, height * width,
                   tile))
        return false;
    tile->is_lean &= kept_words(p, levels) <= KEPT_WORDS;
    return true;
}

/* Long rows, as long as the rings have room for more of them than the halo takes. */
static bool choose_rings(const pair *p, ash_levels *levels, ash_tile *tile)
{
    int64_t edges[4] = {p->extent[ASH_Z]};
    levels->cells[ASH_X] = (uint8_t)run_cells(p, levels);
    int64_t cells = ASH_MAX(levels->cells[ASH_X], 1);
    int64_t planes = (int64_t)levels->depth * (2 * levels->radius[ASH_Z] + 1);
    int64_t halo = (int64_t)2 * levels->depth * levels->radius[ASH_Y];
    int64_t room = (int64_t)ASH_MIN(RING_BYTES, p->device->info.local_bytes / 8 * 7);
    int64_t rows = 0;
    int64_t row_bytes = 0;
    for (int64_t most = LONGEST_ROW_BYTES; most >= SHORTEST_ROW_BYTES && rows <= 2 * halo;
         most /= 2) {
        edges[ASH_X] = even_edge(p->extent[ASH_X], most / p->cell_bytes);
        edges[ASH_X] = ash_ceil_divide(edges[ASH_X], cells) * cells;
        edges[3] = edges[ASH_X] + 2 * (int64_t)ash_levels_margin(levels, ASH_X);
        row_bytes = edges[3] * p->cell_bytes;
        rows = (room / row_bytes - 1) / planes - halo;
    }
    if (rows < 1 || row_bytes > ASH_LEVELS_ROW_BYTES)
        return false;
    edges[ASH_Y] = even_edge(p->extent[ASH_Y], rows);
    tile->local_bytes = (size_t)((planes * (edges[ASH_Y] + halo) + 1) * row_bytes);
    levels->diagonal = levels->careful = true;
    return lay_tiles(p, levels, edges, 0, (edges[ASH_Y] + halo) * edges[3], tile);
}

bool ash_tile_choose(const ash_march *march, const ash_call *call, int depth, ash_levels *levels,
                     ash_tile *tile)
{
    pair p = pair_of(call, levels);
    levels->depth = (uint8_t)depth;
    levels->cells[ASH_Z] = levels->cells[ASH_Y] = 1;
    for (int i = ASH_Z; i <= ASH_X; i++)
        if (depth * levels->radius[i] > p.extent[i])
            return false;
    return march->choose(&p, levels, tile);
}

/* One more level pays only with full boxes, and then takes all of an item's registers. Small cells
 * cost more to unpack than to move. */
static int depth_of_boxes(const ash_call *call, const pair *p, const ash_levels *levels)
{
    bool full = p->extent[ASH_Y] % BOX_ROWS == 0 && p->cell_bytes == 4 &&
                vector_cells(p, levels) * p->cell_bytes == VECTOR_BYTES;
    bool light = call->task.binding_count == 2 && !levels->careful && !levels->diagonal &&
                 levels->radius[ASH_Z] <= 1;
    return VOLUME_DEPTH + (full && light) - (p->cell_bytes < 4);
}

static int depth_of_rings(const ash_call *call, const pair *p, const ash_levels *levels)
{
    (void)call, (void)p, (void)levels;
    return VOLUME_DEPTH;
}

const ash_march ash_march_in_boxes = {64 << 20, 9, 12, depth_of_boxes, choose_boxes};
const ash_march ash_march_in_rings = {16 << 20, 13, 8, depth_of_rings, choose_rings};

int ash_tile_most_depth(const ash_march *march, const ash_call *call, const ash_levels *levels)
{
    pair p = pair_of(call, levels);
    bool pays = ash_cell_count(3, p.extent) * (uint64_t)p.cell_bytes >= march->least_bytes &&
                call->kernel->source.arrays[levels->read].hints.taps <= march->most_taps &&
                p.tokens <= MAX_LIKELY_TOKENS;
    if (!pays)
        return 1;
    if (levels->axis[ASH_Y] < 0)
        return march->flat_depth;
    if (p.cell_bytes == 1) /* converting them takes longer than moving them */
        return 1;
    return march->volume_depth(call, &p, levels);
}
