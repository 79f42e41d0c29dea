// A walk for GPUs: an item takes a small box of cells, whose loop is unrolled. A launch has only
// whole boxes; the cells that are left over get one of their own, with one cell an item.
#if !$foreach

typedef struct {
    $coord begin[$rank], end[$rank];
    $coord first[$rank], groups[$rank];
    /* Two fields of the local id give an item's place in its group: a shift, and above it a mask. */
    $coord inner[$rank], outer[$rank];
    $coord panel_bits;
} ashlar_walk_t;

#define ASHLAR_CELLS $cell_count
#define ASHLAR_ROW_CELLS $held_cells

/* The item's own cells are in bounds. */
$function bool ashlar_within(ashlar_visit_t visit, int axis, $coord c, int below, int above)
{
    const u$coord cells[] = {$cells};
    return (visit.on != 0) & ((u$coord)ashlar_offset(visit, axis, c) < cells[axis]);
}

/* An item's place among those of its groups. */
$function $coord ashlar_place(ashlar_walk_t walk, int axis, $coord group)
{
    const uint lane = get_local_id(0), inner = walk.inner[axis], outer = walk.outer[axis];
    const uint place = (lane >> inner & inner >> 8) | (lane >> outer & outer >> 8);
    return group * ($coord)(((inner | outer) >> 8) + 1) + ($coord)place;
}

/* Groups sweep a panel of rows through the slower axes, so that neighbours meet in the cache. */
$function ashlar_visit_t ashlar_item(ashlar_walk_t walk)
{
    const uint across = get_group_id(0), panel = get_group_id(2);
    $coord group[$rank];
    group[$fastest] = across >> walk.panel_bits;
#if $second
    group[$second] = panel << walk.panel_bits | (across & ((1U << walk.panel_bits) - 1));
#endif
    uint rest = get_group_id(1);
$unfold
#if $folds
    group[$slowest] = rest;
#endif
    ashlar_visit_t item = {1};
    // A compiler that knows a corner's low bits turns sums into ORs, and no longer sees which of
    // them are equal. So it learns them only where it has to find the vectors itself.
#if $round_corner
    walk.first[$fastest] = walk.first[$fastest] / $row_cells * $row_cells;
#endif
    item.corner[$i] = walk.first[$i] + ashlar_place(walk, $i, group[$i]) * $cells;
    item.on &= (item.corner[$i] >= walk.begin[$i]) & (item.corner[$i] < walk.end[$i]);
    return item;
}

$function ashlar_visit_t ashlar_visit(ashlar_visit_t item, uint number)
{
    item.on = 1;
    item.number = number % $held_cells;
    item.cell[$i] = item.corner[$i] + ($coord)(number / $strides % $cells);
    return item;
}
#else

#define $a_FOREACH($c) \
    for (ashlar_visit_t ashlar_at = ashlar_item($p_walk); ashlar_at.on; \
#if $fills_lines
         $p_fill_lines($p_ARGUMENTS, ashlar_at), \
#endif
         ashlar_at.on = 0) \
    _Pragma("unroll") for (int ashlar_row = 0; ashlar_row < ASHLAR_CELLS; ashlar_row += ASHLAR_ROW_CELLS) \
    $for_row \
    _Pragma("unroll") for (int ashlar_k = 0; ashlar_k < ASHLAR_ROW_CELLS; ashlar_k++) \
#endif
