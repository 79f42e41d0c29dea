// The zone and the boundary mode: which cell a kernel's coordinates stand for.

$function $coord $p_extent($a_PARAM, int axis)
{
    $coord extent = 0;
    extent = axis == $i ? ($coord)$p_sizes.extent[$i] : extent;
    return extent;
}

/* A bit for each coordinate that lies in the zone. For a constant offset this folds. */
$function uint $p_zone($a_PARAM, $cell)
{
    uint zone = 0;
#if $visit
    zone |= ashlar_near($p_visit, $follows, c$i, $below, $above) << $i;
#endif
    return zone & $zoned;
}

/* ...and for each that is the visited cell's own. */
$function uint $p_own($a_PARAM, $cell)
{
    uint own = 0;
#if $visit
    own |= ashlar_near($p_visit, $follows, c$i, 0, 0) << $i;
#endif
    return own & $zoned;
}

/* The coordinate that stands for `c`. The two masks are those of the cell that it belongs to. */
$function $coord $p_bound($a_PARAM, int axis, $coord c, uint inside, uint zone)
{
    const $coord extent = $p_extent($a_PASS, axis);
#if $periodic
    if (!((inside | (zone & $nearby)) >> axis & 1) && (c < -extent || c >= 2 * extent)) {
        const $coord period = max(2 * extent, ($coord)1);
        c = c % period < 0 ? c % period + period : c % period;
    }
#if $wrap
    const $coord bound = c < 0 ? c + extent : c >= extent ? c - extent : c;
#else
    const $coord bound = c < 0 ? -1 - c : c >= extent ? 2 * extent - 1 - c : c;
#endif
#else
    const $coord low = c < extent ? c : extent - 1, bound = low > 0 ? low : 0;
#endif
    return inside >> axis & 1 ? c : bound;
}

/* Whether the boundary constant stands for a cell. */
$function bool $p_outside($a_PARAM, $cell, uint inside)
{
    bool outside = false;
#if $constant
    outside |= !(inside >> $i & 1) & ((u$coord)c$i >= (u$coord)$p_extent($a_PASS, $i));
#endif
    return outside;
}

/* Brings an offset that could overflow nearer, to one that reads the same cell. */
$function $coord $p_shorten($a_PARAM, int axis, long offset, bool is_int)
{
    const $coord narrow = ($coord)offset;
    const bool fits = is_int || narrow == offset;
#if $periodic
    if (fits && narrow >= -$far && narrow <= $far)
        return narrow;
    const long extent = max((long)$p_extent($a_PASS, axis), 1L), rest = offset % (2 * extent);
    return ($coord)(rest > extent ? rest - 2 * extent : rest < -extent ? rest + 2 * extent : rest);
#else
    if (fits)
        return narrow < $far ? narrow : $far;
    return offset < 0 ? -$far : $far;
#endif
}

$function $value $p_decode($p_stored_t stored)
{
#if $half
    return $load_half(0, (const half *)&stored);
#else
    return stored$to_bool;
#endif
}

$function $p_stored_t $p_encode($value value)
{
#if $half
    $p_stored_t stored = 0;
    $store_half(value, 0, (half *)&stored);
    return stored;
#else
    return value;
#endif
}

$function $value $p_fetch($a_PARAM, $p_index_t index)
{
    return $p_decode($p_load($a_PASS, index));
}
#if $writable

$function void $p_put($a_PARAM, $p_index_t index, $value value)
{
    $p_store($a_PASS, index, $p_encode(value));
}
#endif
