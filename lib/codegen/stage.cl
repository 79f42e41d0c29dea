// On a CPU, an item first copies its tile and the zone round it to local memory, by the layout's own
// runs and under the boundary mode. Rows then read a dense array, with no tests, and vectorise.

$function long $p_in_tile($a_PARAM, $cell)
{
    long index = $stage_start;
    index += ((long)c$i - $p_visit.corner[$follows]) * $stride;
    return index;
}

$function void $p_stage_row($a_PARAM, $cell, $coord end, local $p_stored_t *to)
{
    const $coord begin = c$row_axis;
    c$row_axis = 0;
    const bool outside = $p_outside($a_PASS, $c, 1 << $row_axis);
#if $prefetches
    $coord n$i = $p_bound($a_PASS, $i, c$i + ($i == $second_axis ? 4 : 0), 0, 0);
#endif
    c$i = $p_bound($a_PASS, $i, c$i, 0, 0);
    const $coord extent = $p_extent($a_PASS, $row_axis);
    const $coord blocks_begin = (max(begin, ($coord)0) + $block - 1) & -$block;
    const $coord blocks_end = outside ? 0 : min(end, extent) & -$block;
    for ($coord x = blocks_begin; x < blocks_end; x += $block) {
        c$row_axis = x;
#if $prefetches
        n$row_axis = x;
        ASHLAR_PREFETCH($p_cell($a_PASS, $p_locate_inside($a_PASS, $n, 0)));
#endif
        const $p_index_t index = $p_locate_inside($a_PASS, $c, 0);
        _Pragma("unroll") for (int k = 0; k < $block; k += $run)
            *(local $p_run_t *)(to + (x - begin) + k) =
                *(global const $p_run_t *)$p_cell($a_PASS, index + $p_in_block($a_PASS, k));
    }
    const $coord skipped = max(blocks_end - blocks_begin, ($coord)0);
    _Pragma("nounroll") for ($coord k = begin; k < end - skipped; k++) {
        const $coord x = k < blocks_begin ? k : k + skipped;
        c$row_axis = $p_bound($a_PASS, $row_axis, x, 0, 0);
        to[x - begin] = $p_load($a_PASS, $p_locate_inside($a_PASS, $c, 0));
#if $constant
        if (outside || c$row_axis != x)
            to[x - begin] = $p_constant;
#endif
    }
}

$function void $p_stage($a_PARAM, ashlar_row_t tile)
{
    const $coord low$i = tile.begin[$follows] - $below, high$i = tile.end[$follows] + $above;
    const $coord last$i = $i == $row_axis ? low$i : high$i - 1;
    for ($coord c$stage_order = low$stage_order; c$stage_order <= last$stage_order; c$stage_order++) /* $i */
    {
        long index = $stage_start;
        index += (long)(c$i - tile.begin[$follows]) * $stride;
        $p_stage_row($a_PASS, $c, high$row_axis, $p_tile + index);
    }
}
