// The contract's macros, on top of storage.cl.

$function $coord $p_extent($a_PARAM, int axis)
{
    $coord extent = 0;
    extent = axis == $i ? ($coord)$p_sizes.extent[$i] : extent;
    return extent;
}

/* The cell that stands for a coordinate under the boundary mode. */
$function $coord $p_bound($a_PARAM, int axis, $coord c)
{
    const $coord extent = $p_extent($a_PASS, axis);
#if $inside
    if (($inside >> axis & 1) && ashlar_within($p_inside, axis, c))
        return c;
#endif
#if $periodic
#if !$nearby
    if (c < -extent || c >= 2 * extent) {
        const $coord period = max(2 * extent, ($coord)1);
        c = c % period < 0 ? c % period + period : c % period;
    }
#endif
#if $wrap
    return c < 0 ? c + extent : c >= extent ? c - extent : c;
#else
    return c < 0 ? -1 - c : c >= extent ? 2 * extent - 1 - c : c;
#endif
#else
    c = c < extent ? c : extent - 1;
    return c > 0 ? c : 0;
#endif
}
#if $constant

$function bool $p_outside($a_PARAM, $cell)
{
    bool outside = false;
    outside |= $p_bound($a_PASS, $i, c$i) != c$i || $p_extent($a_PASS, $i) == 0;
    return outside;
}
#endif
#if $checked

/* Records a fault and returns false unless the access is allowed. */
$function bool $p_allowed($a_PARAM, $cell, bool anywhere, bool writes, int line)
{
    global const ashlar_rule_t *rules = ashlar_rules($p_fault, $slot);
    bool outside = false, beyond = false, foreign = false;
    outside |= anywhere ? $p_sizes.extent[$i] == 0 : c$i < 0 || c$i >= $p_sizes.extent[$i];
    beyond |= c$i < $p_limits.low[$i] || c$i > $p_limits.high[$i];
    foreign |= writes && !ashlar_owns(&rules[$i], c$i);
    int kind = outside ? ASHLAR_OUTSIDE : beyond ? ASHLAR_BEYOND : foreign ? ASHLAR_FOREIGN : 0;
#if $discards
    if (!kind && writes && $p_absent($a_PASS, $p_locate($a_PASS, $c)))
        kind = ASHLAR_ABSENT;
#endif
    if (kind && ashlar_report($p_fault, kind, $slot, line)) {
        $p_fault->cell[$i] = c$i;
    }
    return !kind;
}

$function $p_limits_t $p_limits_at(global const ashlar_fault_t *fault, ashlar_cell_t cell)
{
    global const ashlar_rule_t *rules = ashlar_rules(fault, $slot);
    $p_limits_t limits;
    limits.low[$i] = convert_${coord}_sat(ashlar_low(&rules[$i], cell));
    limits.high[$i] = convert_${coord}_sat(ashlar_high(&rules[$i], cell));
    return limits;
}
#endif

$function $value $p_fetch($a_PARAM, $p_index_t index)
{
#if $half
    return $load_half(0, (global const half *)$p_cell($a_PASS, index));
#else
    return $p_load($a_PASS, index);
#endif
}

$function $value $p_get($a_PARAM, $cell, int line)
{
#if $checked
    if (!$p_allowed($a_PASS, $c, false, false, line))
        return $zero;
#endif
    return $p_fetch($a_PASS, $p_locate($a_PASS, $c));
}

$function $value $p_read($a_PARAM, $cell, int line)
{
#if $checked
#if $constant
    if ($p_outside($a_PASS, $c))
        return $p_constant;
#endif
    if (!$p_allowed($a_PASS, $c, true, false, line))
        return $zero;
#endif
    const $coord b$i = $p_bound($a_PASS, $i, c$i);
#if $additive
    const $value value = $p_fetch($a_PASS, $p_locate_own($a_PASS, $b, $p_own($a_PASS, $c)));
#else
    const $value value = $p_fetch($a_PASS, $p_locate($a_PASS, $b));
#endif
#if $constant
    if ($p_outside($a_PASS, $c))
        return $p_constant;
#endif
    return value;
}

/* Brings an offset that could overflow nearer, to one that reads the same cell. */
$function $coord $p_shorten($a_PARAM, int axis, long offset)
{
    if (offset >= -$far && offset <= $far)
        return ($coord)offset;
#if $periodic
    const long extent = max((long)$p_extent($a_PASS, axis), 1L), rest = offset % (2 * extent);
    return ($coord)(rest > extent ? rest - 2 * extent : rest < -extent ? rest + 2 * extent : rest);
#else
    return offset < 0 ? -$far : $far;
#endif
}

$function $value $p_near($a_PARAM, $cell, $offset, int line)
{
#if $checked
    bool outside = false;
    outside |= c$i < 0 || c$i >= $p_sizes.extent[$i];
    if (outside && !$p_allowed($a_PASS, $c, false, false, line))
        return $zero;
#endif
    const $coord n$i = c$i + $p_shorten($a_PASS, $i, d$i);
#if $copies
    const $coord e$i = $p_bound($a_PASS, $i, n$i) - c$i;
    bool held = $within_halo;
#if $wrap
    held &= e$i == d$i;
#endif
#if $constant
    if (held && $p_outside($a_PASS, $n))
        return $p_constant;
#endif
    if (held)
        return $p_fetch($a_PASS, $p_place_near($a_PASS, $in_storage, $e));
#endif
    return $p_read($a_PASS, $n, line);
}

$function $coord $p_run($a_PARAM, $cell)
{
#if $run
    const $index in_storage[] = {$in_storage};
    ulong run = (ulong)($p_extent($a_PASS, $rank - 1) - c$last_axis);
    run = min(run, (ulong)($run - in_storage[$storage_rank - 1] % $run));
#if $parted
    const ulong cells = (ulong)1 << $p_sizes.segment_shift;
    run = min(run, cells - $p_locate($a_PASS, $c) % cells);
#endif
#if $bounded_run
    run = min(run, (ulong)(($index)$p_sizes.value[$bounded_run] - in_storage[$storage_rank - 1]));
#endif
    return ($coord)run;
#else
    return 1;
#endif
}

#define $a_T $value
#define $a_RANK $rank
#define $a_EXTENT(axis) $p_extent($a_PASS, axis)
#define $a_GET($c) $p_get($a_PASS, $c, __LINE__)
#define $a_READ($c) $p_read($a_PASS, $c, __LINE__)
#define $a_NEAR($c, $d) $p_near($a_PASS, $c, $d, __LINE__)
#define $a_RUN($c) $p_run($a_PASS, $c)
#if $checked

$function ulong $p_checked_index($a_PARAM, $cell, int line)
{
    return $p_allowed($a_PASS, $c, false, false, line) ? $p_locate($a_PASS, $c) : 0;
}
#define $a_INDEX($c) $p_checked_index($a_PASS, $c, __LINE__)
#else
#define $a_INDEX($c) ((ulong)$p_locate($a_PASS, $c))
#endif
#if $writable

$function void $p_put($a_PARAM, $p_index_t index, $value value)
{
#if $half
    if (!$p_absent($a_PASS, index))
        $store_half(value, 0, (global half *)$p_cell($a_PASS, index));
#else
    $p_store($a_PASS, index, value);
#endif
}

$function void $p_set($a_PARAM, $cell, $value value, int line)
{
#if $checked
    if (!$p_allowed($a_PASS, $c, false, true, line))
        return;
#endif
    $p_put($a_PASS, $p_locate($a_PASS, $c), value);
}
#define $a_SET($c, value) $p_set($a_PASS, $c, value, __LINE__)
#else
#define $a_SET($c, value) $a_is_bound_for_reading_only
#endif

#if $no_pointer
#define $a_PTR($c) ${a}_$no_pointer
#else
$function global $const $p_stored_t *$p_pointer($a_PARAM, $cell, int line)
{
#if $checked
    if (!$p_allowed($a_PASS, $c, false, false, line))
        return (global $p_stored_t *)ashlar_sink($p_fault);
#endif
    return $p_cell($a_PASS, $p_locate($a_PASS, $c));
}
#define $a_PTR($c) $p_pointer($a_PASS, $c, __LINE__)
#endif
#if $no_fields
#define $a_FIELD(name, $c) ${a}_$no_fields
#define $a_ITEM(name, item, $c) ${a}_$no_fields
#else
#if $apart
#define $a_FIELD(name, $c) (*$p_field_##name($a_PASS, 0, $c, __LINE__))
#else
#define $a_FIELD(name, $c) ($a_PTR($c)->name)
#endif
#define $a_ITEM(name, item, $c) (*$p_item_##name($a_PASS, item, $c, __LINE__))

/* The address of an item of the field at `offset`. */
$function global $const uchar *$p_member($a_PARAM, $cell, uint offset, uint bytes, long item,
                                         long items, int line)
{
#if $checked
    if (!$p_allowed($a_PASS, $c, false, false, line))
        return ashlar_sink($p_fault);
    if (item < 0 || item >= items) {
        if (ashlar_report($p_fault, ASHLAR_ITEM, $slot, line)) {
            $p_fault->cell[$i] = c$i;
        }
        return ashlar_sink($p_fault);
    }
#endif
    const $p_index_t index = $p_locate($a_PASS, $c);
#if $apart
    return $p_strand($a_PASS, index, offset + (uint)item * bytes, bytes);
#else
    return (global $const uchar *)$p_cell($a_PASS, index) + offset + item * bytes;
#endif
}
$members
#endif
