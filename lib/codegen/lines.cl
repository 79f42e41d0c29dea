// A row of an overlapped brick shares its first and last line of memory with copies, and a line
// that is written in part must first be fetched. So the items at a row's ends also overwrite the
// copies beside them, which the launch makes stale anyway.

$function void $p_fill_lines($a_PARAM, ashlar_span_t item)
{
    const int within = (u$coord)item.low[$fastest] % $row_cells;
    if ((within != 0 && within != $row_cells - 1) || !ashlar_is_whole($p_walk, item))
        return;
    const $p_index_t first = $p_place($a_PASS, $low) + (within ? 1 : -$row_halo);
    _Pragma("unroll") for (int k = 0; k < ASHLAR_CELLS; k++) {
        const $coord c$i = ashlar_cell(item, $i, k) - item.low[$i];
        _Pragma("unroll") for (int beside = 0; beside < $row_halo; beside++)
            $p_store($a_PASS, first + $p_offset($a_PASS, $c) + beside, $stored_zero);
    }
}
