// What all walks with an argument share.

/* The cell that is being visited, and its number in its row of a box with this corner. Outside
 * a_FOREACH, `on` is 0. */
typedef struct {
    $coord on, number, cell[$rank], corner[$rank];
} ashlar_visit_t;

$function $coord ashlar_offset(ashlar_visit_t visit, int axis, $coord c)
{
    return (u$coord)c - (u$coord)visit.corner[axis];
}

$function bool ashlar_near(ashlar_visit_t visit, int axis, $coord c, int below, int above)
{
    const u$coord from_lowest = (u$coord)c - (u$coord)visit.cell[axis] + below;
    return (visit.on != 0) & (from_lowest <= (u$coord)(below + above));
}

/* The blocks of cells for which a dry run notes accesses. */
typedef struct {
    $coord origin[$rank], shift[$rank], count[$rank];
} ashlar_blocks_t;

$function int ashlar_block(ashlar_visit_t visit, ashlar_blocks_t blocks)
{
    int block = 0;
    block = block * blocks.count[$i] + ((visit.cell[$i] - blocks.origin[$i]) >> blocks.shift[$i]);
    return block;
}
