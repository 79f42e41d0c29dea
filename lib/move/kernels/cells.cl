/* Moves cells one at a time. An item takes ROW_CELLS along the destination's fastest axis. */
#if FILLS
#define SOURCE_PARAM global const to_stored_t *value
#else
#define SOURCE_PARAM from_PARAM
#endif

#define TAKE_COORDINATE(axis) \
    cell[axis] = rest % extent.along[axis]; \
    rest /= extent.along[axis];

typedef struct {
    uint along[RANK];
} extents;

kernel void move_cells(to_PARAM, SOURCE_PARAM, extents extent, uint items)
{
    uint rest = get_global_id(0), cell[RANK];
    if (rest >= items)
        return;
    uint rows = (extent.along[FASTEST] + ROW_CELLS - 1) / ROW_CELLS;
    cell[FASTEST] = rest % rows * ROW_CELLS;
    uint end = min(cell[FASTEST] + ROW_CELLS, extent.along[FASTEST]);
    rest /= rows;
    EACH_SLOWER(TAKE_COORDINATE)
    do {
#if FILLS
        to_store(to_PASS, to_locate(to_PASS, CELL), *value);
#else
        union {
            from_stored_t read;
            to_stored_t written;
        } value = {from_load(from_PASS, from_locate(from_PASS, CELL))};
        to_store(to_PASS, to_locate(to_PASS, CELL), value.written);
#endif
    } while (ROW_CELLS > 1 && ++cell[FASTEST] < end);
}
