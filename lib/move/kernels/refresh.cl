/*
 * Sets the copies that each tile keeps of its neighbours' cells.
 *
 * A tile's halo is one slab for each axis: beyond the tile along that axis, within it along the
 * slower axes, and stretched by the halo along the faster. TILE_ITEMS items share its HALO_CELLS.
 * Neighbouring tiles run at about the same time, so a sector that one writes and the next reads is
 * fetched once.
 */
#define FOR(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

/* Where one of the halo's cells lies, from the tile's origin. */
void find_in_halo(uint number, int *at)
{
    const int edge[] = {EDGES}, halo[] = {HALOS}, order[] = {ORDER};
    FOR(slab, RANK) {
        uint cells = 1, width[RANK];
        FOR(i, RANK) {
            width[i] = (i == slab ? 0 : edge[order[i]]) + (i < slab ? 0 : 2 * halo[order[i]]);
            cells *= width[i];
        }
        uint rest = number;
        if (number < cells) {
            FOR(back, RANK) {
                int i = RANK - 1 - back, axis = order[i];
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
    ulong extent[RANK];
} sizes;

kernel void refresh(a_PARAM, sizes size)
{
    const int edge[] = {EDGES}, order[] = {ORDER};
    uint item = get_global_id(0);
    if (item / TILE_ITEMS >= size.tiles)
        return;
    a_index_t rest = size.first_tile + item / TILE_ITEMS, origin[RANK];
    FOR(back, RANK) {
        int axis = order[RANK - 1 - back];
        a_index_t tiles = ((a_index_t)size.extent[axis] - 1) / edge[axis] + 1;
        origin[axis] = rest % tiles * edge[axis];
        rest /= tiles;
    }
    /* All the loads come first, so that they wait together. */
    a_stored_t value[BATCH];
    a_index_t index[BATCH];
    bool exists[BATCH];
    FOR(k, BATCH) {
        uint number = item % TILE_ITEMS + k * TILE_ITEMS;
        int at[RANK] = {0}, offset[RANK];
        a_index_t cell[RANK], nearest[RANK];
        find_in_halo(number, at);
        exists[k] = number < HALO_CELLS;
        FOR(axis, RANK) {
            int inside = clamp(at[axis], 0, edge[axis] - 1);
            offset[axis] = at[axis] - inside;
            nearest[axis] = origin[axis] + inside;
            cell[axis] = origin[axis] + at[axis];
            exists[k] &= cell[axis] < (a_index_t)size.extent[axis];
        }
        if (exists[k]) {
            index[k] = a_place_near(a_PASS, EACH(nearest), EACH(offset));
            value[k] = a_load(a_PASS, a_place(a_PASS, EACH(cell)));
        }
    }
    FOR(k, BATCH) {
        if (exists[k])
            a_store(a_PASS, index[k], value[k]);
    }
}
