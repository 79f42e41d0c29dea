/* Moves cells one at a time. An item takes $row_cells along the destination's fastest axis. */
typedef struct {
    uint along[$rank];
} extents;

#if $fills
kernel void move_cells(to_PARAM, global const to_stored_t *value, extents extent, uint items)
#else
kernel void move_cells(to_PARAM, from_PARAM, extents extent, uint items)
#endif
{
    const int order[] = {$order};
    uint rest = get_global_id(0), cell[$rank];
    if (rest >= items)
        return;
    uint rows = (extent.along[$fastest] + $row_cells - 1) / $row_cells;
    cell[$fastest] = rest % rows * $row_cells;
    uint end = min(cell[$fastest] + $row_cells, extent.along[$fastest]);
    rest /= rows;
#pragma unroll
    for (int i = $rank - 2; i >= 0; i--) {
        cell[order[i]] = rest % extent.along[order[i]];
        rest /= extent.along[order[i]];
    }
    do {
#if $fills
        to_store(to_PASS, to_locate(to_PASS, $cell), *value);
#else
        union {
            from_stored_t read;
            to_stored_t written;
        } value = {from_load(from_PASS, from_locate(from_PASS, $cell))};
        to_store(to_PASS, to_locate(to_PASS, $cell), value.written);
#endif
    } while ($row_cells > 1 && ++cell[$fastest] < end);
}
