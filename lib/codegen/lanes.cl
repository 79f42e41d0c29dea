// On a GPU, a cell is one lane of an aligned vector. An item's cells and their neighbours then name
// the same few vectors, which the compiler loads once. A vector lies all inside the array or all
// outside, and in every mode the cells of one outside stand for cells of one inside.

// Compilers take vectors of small types apart when they load or store them, but not of words.
typedef union {
    $lane_bits bits;
    $p_stored_t value;
} $p_lane_t;

// It chooses, and does not index, so that no vector is in memory before the lane is known.
$function $p_stored_t $p_lane_of($vector vector, uint lane)
{
    const uint place = lane / $lanes_a_word;
#if $vector_words
    const $lane_word word = $choose_word 0;
#else
    const $lane_word word = vector;
#endif
    const $p_lane_t one = {word >> lane % $lanes_a_word * 8 * sizeof($lane_bits)};
    return one.value;
}

$function $vector $p_vector_of(const $p_stored_t *values)
{
    $lane_word word[$lanes / $lanes_a_word] = {0};
    _Pragma("unroll") for (uint lane = 0; lane < $lanes; lane++) {
        const $p_lane_t one = {.value = values[lane]};
        word[lane / $lanes_a_word] |= ($lane_word)one.bits << lane % $lanes_a_word * 8 * sizeof($lane_bits);
    }
    return ($vector)($all_words);
}

/* Loads a cell. Every coordinate but that along the row is in bounds. */
$function $p_stored_t $p_lane($a_PARAM, $cell, uint inside, uint zone)
{
    const $coord offset = ashlar_offset($p_visit, $row_follows, c$row_axis);
    const int lane = offset & ($lanes - 1);
    const $coord first = $p_visit.corner[$row_follows] + (offset - lane);
    const $coord bound = $p_bound($a_PASS, $row_axis, first, inside, zone);
    const bool own = inside >> $row_axis & 1;
    c$row_axis = own ? first : bound & -$lanes;
    const $p_index_t index = $p_locate_inside($a_PASS, $c, inside);
    const $vector vector = *(global const $vector *)$p_cell($a_PASS, index);
#if $clamp
    const bool other = !own & (bound != first);
    return other ? $p_lane_of(vector, offset < 0 ? 0 : $lanes - 1) : $p_lane_of(vector, lane);
#else
#if $mirror
    const bool other = !own & bound & 1;
    return other ? $p_lane_of(vector, $lanes - 1 - lane) : $p_lane_of(vector, lane);
#else
    return $p_lane_of(vector, lane);
#endif
#endif
}
