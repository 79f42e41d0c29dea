// A row of an overlapped brick shares its first and last line of memory with copies, and a line
// that is written in part must first be fetched. So the items at a row's ends also overwrite the
// copies beside them, which the launch makes stale anyway.

$function void $p_fill_lines($a_PARAM, ashlar_visit_t item)
{
    const int within = (u$coord)item.corner[$fastest] % $row_cells;
    if (within != 0 && within != $row_cells - 1)
        return;
    const $coord b$i = item.corner[$i];
    const $p_index_t first = $p_place($a_PASS, $b) + (within ? 1 : -$row_halo);
    _Pragma("unroll") for (int k = 0; k < ASHLAR_CELLS; k++) {
        const $coord c$i = ashlar_visit(item, k).cell[$i] - b$i;
        _Pragma("unroll") for (int beside = 0; beside < $row_halo; beside++)
            $p_store($a_PASS, first + $p_offset($a_PASS, $c) + beside, $stored_zero);
    }
}
