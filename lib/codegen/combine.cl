// a_COMBINE. lib/spread/fold.c has the same arithmetic for the host.
#if !$operator
#define $a_COMBINE($c, value) ${a}_is_bound_with_no_operator_to_combine_by
#else
#if $wide_atom
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#if $native
$function void $p_fold(global $scalar *place, $scalar value)
{
    $native(place, value);
}
#else
$function bool $p_less($scalar a, $scalar b)
{
#if $real
    return a < b || (a == b && signbit(a) && !signbit(b));
#else
    return a < b;
#endif
}

$function $scalar $p_apply($scalar now, $scalar value)
{
#if $adds
#if $real
    return now + value;
#else
    return as_$scalar(($bits)(as_$bits(now) + as_$bits(value)));
#endif
#else
    return $p_less($operands) ? value : now;
#endif
}

/* A component may be only a part of the word that can be exchanged. */
$function void $p_fold(global $scalar *place, $scalar value)
{
#if $reduces
// The spaces leave these two directives to the compiler.
# ifdef __NV_CL_C_VERSION
    asm volatile("red.global.add.f32 [%0], %1;" : : "l"(place), "f"(value) : "memory");
    return;
# endif
#endif
    const uint offset = (size_t)place % sizeof($atom), shift = 8 * offset;
    volatile global $atom *word = (volatile global $atom *)((global uchar *)place - offset);
    for ($atom old = *word, seen;; old = seen) {
        const $bits part = as_$bits($p_apply(as_$scalar(($bits)(old >> shift)), value));
        const $atom next = (old & ~(($atom)($bits)-1 << shift)) | ($atom)part << shift;
        if (next == old || (seen = $exchange(word, old, next)) == old)
            return;
    }
}
#endif

$function void $p_combine($a_PARAM, $cell, $value value, int line)
{
    if ($p_outside($a_PASS, $c, 0))
        return;
#if $reports
    if (!$p_allowed($a_PASS, $c, true, ASHLAR_SETS, line))
        return;
#endif
    const uint zone = $p_zone($a_PASS, $c), inside = $p_inside($a_PASS, $c);
    const $coord b$i = $p_bound($a_PASS, $i, c$i, inside, zone);
    const $p_index_t index = $p_locate_inside($a_PASS, $b, inside);
    if ($p_absent($a_PASS, index))
        return;
#if $apart
    global $scalar *place = (global $scalar *)$p_strand($a_PASS, index, 0, sizeof(value));
#else
    global $scalar *place = (global $scalar *)$p_cell($a_PASS, index);
#endif
    for (int k = 0; k < $components; k++)
        $p_fold(place + k, ((const $scalar *)&value)[k]);
}
#define $a_COMBINE($c, value) $p_combine($a_PASS, $c, (value), $line)

// What a cell holds during the launch depends on how that is cut.
#define $p_get(...) ${a}_has_an_operator_so_use_COMBINE
#define $p_set(...) ${a}_has_an_operator_so_use_COMBINE
#define $p_get_held(...) ${a}_has_an_operator_so_use_COMBINE
#define $p_hold(...) ${a}_has_an_operator_so_use_COMBINE
#define $p_read(...) ${a}_has_an_operator_so_use_COMBINE
#define $p_near(...) ${a}_has_an_operator_so_use_COMBINE
#define $p_sample(...) ${a}_has_an_operator_so_use_COMBINE
#define $p_pointer(...) ${a}_has_an_operator_so_use_COMBINE
#endif
