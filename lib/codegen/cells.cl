// The macros for whole cells.

/* Loads the cell that stands for these coordinates. They are in bounds unless `anywhere`. */
$function $value $p_find($a_PARAM, $cell, bool anywhere)
{
    const uint zone = $p_zone($a_PASS, $c), inside = $p_inside($a_PASS, $c);
#if $staged
    if (zone == (1 << $rank) - 1)
        return $p_decode($p_tile[$p_in_tile($a_PASS, $c)]);
#endif
    const bool outside = anywhere && $p_outside($a_PASS, $c, inside);
#if $constant
    // The load that is made all the same must not meet another item's write, or leave the window.
#if $writable
    if (outside)
        return $p_constant;
#else
#if $guarded
    if (outside && ($guarded & ~zone))
        return $p_constant;
#endif
#endif
#endif
    $coord b$i = anywhere ? $p_bound($a_PASS, $i, c$i, inside, zone) : c$i;
    $p_stored_t stored = $p_load($a_PASS, $p_locate_inside($a_PASS, $b, inside));
#if $lanes
    // One of the two loads is dead. With a branch, compiling would take several times as long.
    b$row_axis = c$row_axis;
    const $p_stored_t lane = $p_lane($a_PASS, $b, inside, zone);
#if $own_lanes
    // A lone neighbour along the row is not worth a vector.
    stored = inside >> $row_axis & 1 ? lane : stored;
#else
    stored = lane;
#endif
#endif
#if $constant
    if (outside)
        return $p_constant;
#endif
    return $p_decode(stored);
}

$function $value $p_get($a_PARAM, $cell, int line)
{
#if $reports
    if (!$p_allowed($a_PASS, $c, false, ASHLAR_READS, line))
        return $zero;
#endif
    return $p_find($a_PASS, $c, false);
}

$function $value $p_read($a_PARAM, $cell, int line)
{
#if $reports
    if (!$p_outside($a_PASS, $c, 0) && !$p_allowed($a_PASS, $c, true, ASHLAR_READS, line))
        return $zero;
#endif
    return $p_find($a_PASS, $c, true);
}

$function $value $p_near($a_PARAM, $cell, $offset, bool narrow, int line)
{
#if $checked
    if (!$p_starts_well($a_PASS, $c, line))
        return $zero;
#endif
    const $coord n$i = c$i + $p_shorten($a_PASS, $i, d$i, narrow);
#if $copies
    const uint zone = $p_zone($a_PASS, $n), inside = $p_inside($a_PASS, $n);
    const $coord e$i = $p_bound($a_PASS, $i, n$i, inside, zone) - c$i;
    bool copied = true;
    copied &= d$i >= -$halo && d$i <= $halo;
#if $wrap
    copied &= e$i == d$i;
#endif
#if $guarded
    copied &= !($guarded & ~(zone & $p_zone($a_PASS, $c)));
#endif
#if $constant
    if (copied && $p_outside($a_PASS, $n, inside))
        return $p_constant;
#endif
    if (copied)
        return $p_fetch($a_PASS, $p_place_near($a_PASS, $in_storage, $e));
#endif
    return $p_read($a_PASS, $n, line);
}

$function $coord $p_run($a_PARAM, $cell)
{
#if $row_run
#if $wary_runs
    // A refused pointer leads to the sink, which holds one cell.
    global const ashlar_rule_t *rules = ashlar_rules($p_fault, $slot);
    bool refused = false;
#if $checked
    refused |= c$i < 0 || c$i >= $p_sizes.extent[$i];
    refused |= c$i < $p_limits.low[$i] || c$i > $p_limits.high[$i];
#endif
#if $guarded
    refused |= $guarded >> $i & 1 && !ashlar_holds(&rules[$i], c$i, $p_sizes.extent[$i]);
#endif
    if (refused)
        return 1;
#endif
    const $index in_storage[] = {$in_storage};
    ulong run = (ulong)($p_extent($a_PASS, $rank - 1) - c$last_axis);
    run = min(run, (ulong)($row_run - in_storage[$storage_rank - 1] % $row_run));
#if $parted
    const ulong cells = (ulong)1 << $p_sizes.segment_shift;
    run = min(run, cells - $p_locate($a_PASS, $c) % cells);
#endif
#if $shifted
    run = min(run, (ulong)(($index)$p_sizes.value[$run_bound] - in_storage[$storage_rank - 1]));
#endif
    return ($coord)run;
#else
    return 1;
#endif
}

$function ulong $p_index($a_PARAM, $cell, int line)
{
#if $checked
    if (!$p_allowed($a_PASS, $c, false, ASHLAR_READS, line))
        return 0;
#endif
    return $p_locate($a_PASS, $c);
}
#if $writable

$function void $p_set($a_PARAM, $cell, $value value, int line)
{
#if $reports
    if (!$p_allowed($a_PASS, $c, false, ASHLAR_SETS, line))
        return;
#endif
    $p_put($a_PASS, $p_locate($a_PASS, $c), value);
}
#endif
#if $held

$function void $p_hold($a_PARAM, $p_held_t *held, $cell, $value value, int line)
{
    if ($p_own($a_PASS, $c) != (1 << $rank) - 1) {
        $p_set($a_PASS, $c, value, line);
        return;
    }
    held->value[$p_visit.number] = $p_encode(value);
    held->set[$p_visit.number] = 1;
}

$function $value $p_get_held($a_PARAM, const $p_held_t *held, $cell, int line)
{
    const $value value = $p_get($a_PASS, $c, line);
    if ($p_own($a_PASS, $c) == (1 << $rank) - 1 && held->set[$p_visit.number])
        return $p_decode(held->value[$p_visit.number]);
    return value;
}
#endif

#define $a_T $value
#define $a_RANK $rank
#define $a_EXTENT(axis) $p_extent($p_ARGUMENTS, axis)
#define $a_RUN($c) $p_run($p_ARGUMENTS, $c)
#define $a_INDEX($c) $p_index($p_ARGUMENTS, $c, $line)
#if $held
#define $a_GET($c) $p_get_held($p_ARGUMENTS, &$p_held, $c, $line)
#define $a_SET($c, value) $p_hold($p_ARGUMENTS, &$p_held, $c, (value)$to_bool, $line)
#else
#define $a_GET($c) $p_get($a_PASS, $c, $line)
#if $writable
#define $a_SET($c, value) $p_set($a_PASS, $c, (value)$to_bool, $line)
#else
#define $a_SET($c, value) $a_is_bound_for_reading_only
#endif
#endif
#define $a_READ($c) $p_read($a_PASS, $c, $line)
#define $a_NEAR($c, $d) $p_near($a_PASS, $c, $d, ASHLAR_IS_INT($offset_sum), $line)
