// A walk for a launch of any size: items take cells in turn, in row-major order.

$function ulong $p_cells_from($a_PARAM, int axis)
{
    ulong cells = 1;
    cells *= $i >= axis ? $p_extent($a_PASS, $i) : 1;
    return cells;
}

#define $a_FOREACH($c) \
    for (ulong ashlar_k = get_global_id(0) - get_global_offset(0) + (ulong)get_global_size(0) * \
             (get_global_id(1) - get_global_offset(1) + (ulong)get_global_size(1) * \
             (get_global_id(2) - get_global_offset(2))); \
         ashlar_k < $p_cells_from($a_PASS, 0); \
         ashlar_k += (ulong)get_global_size(0) * get_global_size(1) * get_global_size(2)) \
    for ($coord \
         c$i = ashlar_k / $p_cells_from($a_PASS, $i + 1) % $p_extent($a_PASS, $i), \
         ashlar_once = 1; ashlar_once; ashlar_once = 0)
