/*
 * Sets the copies that each tile keeps of its neighbours' cells.
 *
 * A tile's halo is one slab for each axis: beyond the tile along that axis, within it along the
 * slower axes, and stretched by the halo along the faster. $tile_items items share its cells.
 * Neighbouring tiles run at about the same time, so a sector that one writes and the next reads is
 * fetched once.
 */
#define FOR(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

/* Where one of the halo's cells lies, from the tile's origin. */
void find_in_halo(uint number, int *at)
{
    const int edge[] = {$edges}, halo[] = {$halos}, order[] = {$order};
    FOR(slab, $rank) {
        uint cells = 1, width[$rank];
        FOR(i, $rank) {
            width[i] = (i == slab ? 0 : edge[order[i]]) + (i < slab ? 0 : 2 * halo[order[i]]);
            cells *= width[i];
        }
        uint rest = number;
        if (number < cells) {
            FOR(back, $rank) {
                int i = $rank - 1 - back, axis = order[i];
                at[axis] = (int)(rest % max(width[i], 1u)) - (i < slab ? 0 : halo[axis]);
                at[axis] += i == slab && at[axis] >= 0 ? edge[axis] : 0;
                rest /= max(width[i], 1u);
            }
        }
        number -= cells;
    }
}

typedef struct {
    ulong first_tile;
    ulong tiles;
    ulong extent[$rank];
} sizes;

kernel void refresh(a_PARAM, sizes size)
{
    const int edge[] = {$edges}, order[] = {$order};
    uint item = get_global_id(0);
    if (item / $tile_items >= size.tiles)
        return;
    a_index_t rest = size.first_tile + item / $tile_items, origin[$rank];
    FOR(back, $rank) {
        int axis = order[$rank - 1 - back];
        a_index_t tiles = ((a_index_t)size.extent[axis] - 1) / edge[axis] + 1;
        origin[axis] = rest % tiles * edge[axis];
        rest /= tiles;
    }
    /* All the loads come first, so that they wait together. */
    a_stored_t value[$batch];
    a_index_t index[$batch];
    bool exists[$batch];
    FOR(k, $batch) {
        uint number = item % $tile_items + k * $tile_items;
        int at[$rank] = {0}, offset[$rank];
        a_index_t cell[$rank], nearest[$rank];
        find_in_halo(number, at);
        exists[k] = number < $halo_cells;
        FOR(axis, $rank) {
            int inside = clamp(at[axis], 0, edge[axis] - 1);
            offset[axis] = at[axis] - inside;
            nearest[axis] = origin[axis] + inside;
            cell[axis] = origin[axis] + at[axis];
            exists[k] &= cell[axis] < (a_index_t)size.extent[axis];
        }
        if (exists[k]) {
            index[k] = a_place_near(a_PASS, $nearest, $offset);
            value[k] = a_load(a_PASS, a_place(a_PASS, $cell));
        }
    }
    FOR(k, $batch) {
        if (exists[k])
            a_store(a_PASS, index[k], value[k]);
    }
}
