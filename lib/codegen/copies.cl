// An item writes the copies that other tiles hold of its cells. Memory is then written in whole
// lines, where a refresh afterwards would have to fetch a line for each cell of a face.

/* How far a cell lies past the nearest cell of the tile that holds a copy of it; else 0. */
$function int $p_past_tile(int axis, $coord c)
{
    const int tile[] = {$tile}, halo[] = {$halo};
    const int within = (u$coord)c % tile[axis];
    return within < halo[axis] ? within + 1 : within >= tile[axis] - halo[axis] ? within - tile[axis] : 0;
}

$function bool $p_on_border(int axis, ashlar_span_t item)
{
    const int tile[] = {$tile}, halo[] = {$halo};
    const int within = (u$coord)item.low[axis] % tile[axis];
    const int cells = ashlar_cell(item, axis, ASHLAR_CELLS - 1) - item.low[axis];
    return halo[axis] && (within < halo[axis] || within + cells >= tile[axis] - halo[axis]);
}

/* `crossed` has a bit for each axis along which the other tile lies. */
$function void $p_copy_across($a_PARAM, ashlar_span_t item, const $p_stored_t *values, int crossed)
{
    _Pragma("unroll") for (int k = 0; k < ASHLAR_CELLS; k++) {
        const int d$i = crossed >> $i & 1 ? $p_past_tile($i, ashlar_cell(item, $i, k)) : 0;
        const $coord c$i = ashlar_cell(item, $i, k) - d$i;
        bool held = ashlar_visits($p_walk, item, k);
        held &= !(crossed >> $i & 1) || (d$i != 0 && (u$coord)c$i < $p_extent($a_PASS, $i));
        if (held)
            $p_store($a_PASS, $p_place_near($a_PASS, $c, $d), values[k]);
    }
}

$function void $p_copy_item($a_PARAM, ashlar_span_t item)
{
    int borders = 0;
    borders |= $p_on_border($i, item) << $i;
    if (!borders)
        return;
    $p_stored_t values[ASHLAR_CELLS];
    _Pragma("unroll") for (int k = 0; k < ASHLAR_CELLS; k++) {
        const $coord c$i = ashlar_cell(item, $i, k);
        if (ashlar_visits($p_walk, item, k))
            values[k] = $p_load($a_PASS, $p_locate($a_PASS, $c));
    }
    _Pragma("unroll") for (int crossed = 1; crossed < 1 << $rank; crossed++)
        if ((borders & crossed) == crossed)
            $p_copy_across($a_PASS, item, values, crossed);
}
