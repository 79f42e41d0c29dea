// a_SET holds back the values of a row's or a box's own cells, and stores them at its end in
// vectors or runs. Code that could see the array meanwhile does not compile.

typedef struct {
    $p_stored_t value[$held_cells];
    uchar set[$held_cells];
} $p_held_t;

$function void $p_hold_none($p_held_t *held)
{
#if $lanes
    _Pragma("unroll")
#endif
    for (int k = 0; k < $held_cells; k++)
        held->set[k] = 0;
}

#if $lanes
$function void $p_store_held($a_PARAM, const $p_held_t *held, ashlar_visit_t item, int row)
{
    _Pragma("unroll") for (int first = 0; first < $held_cells; first += $lanes) {
        const ashlar_visit_t $p_visit = ashlar_visit(item, row + first);
        const $coord c$i = $p_visit.cell[$i];
        global $p_stored_t *to = $p_cell($a_PASS, $p_locate($a_PASS, $c));
        bool all = true;
        _Pragma("unroll") for (int lane = 0; lane < $lanes; lane++)
            all &= held->set[first + lane];
        if (all) {
            *(global $vector *)to = $p_vector_of(held->value + first);
            continue;
        }
        _Pragma("unroll") for (int lane = 0; lane < $lanes; lane++)
            if (held->set[first + lane])
                to[lane] = held->value[first + lane];
    }
}
#else
/* A store that has to fetch its line holds up those behind it, so a later row's are asked for now. */
$function void $p_expect_row($a_PARAM, ashlar_row_t row)
{
    row = ashlar_next_row(ashlar_next_row(row));
    $coord c$i = row.cell[$i];
    for (c$row_axis = row.begin[$row_axis]; c$row_axis < row.end[$row_axis]; c$row_axis += $block)
        ASHLAR_PREFETCH($p_cell($a_PASS, $p_locate_inside($a_PASS, $c, 0)));
}

$function void $p_store_held($a_PARAM, const $p_held_t *held, ashlar_row_t row)
{
    $coord c$i = row.cell[$i];
    const $coord begin = row.begin[$row_axis], end = row.end[$row_axis];
    uchar all = 1;
    for (int k = 0; k < end - begin; k++)
        all &= held->set[k];
    const $coord blocks_begin = (begin + $block - 1) & -$block;
    const $coord blocks_end = all ? end & -$block : 0;
    for ($coord x = blocks_begin; x < blocks_end; x += $block) {
        c$row_axis = x;
        const $p_index_t index = $p_locate_inside($a_PASS, $c, 0);
        _Pragma("unroll") for (int k = 0; k < $block; k += $run)
            *(global $p_run_t *)$p_cell($a_PASS, index + $p_in_block($a_PASS, k)) =
                *(const $p_run_t *)(held->value + (x - begin) + k);
    }
    const $coord skipped = max(blocks_end - blocks_begin, ($coord)0);
    _Pragma("nounroll") for ($coord k = begin; k < end - skipped; k++) {
        c$row_axis = k < blocks_begin ? k : k + skipped;
        if (held->set[c$row_axis - begin])
            $p_store($a_PASS, $p_locate_inside($a_PASS, $c, 0), held->value[c$row_axis - begin]);
    }
    $p_expect_row($a_PASS, row);
}
#endif
