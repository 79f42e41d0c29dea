// The functions behind the macros for one field.

typedef $member_type$packed $p_member${member}_t;

$function global $const $p_member${member}_t *
${p}_${part}_$member_name($a_PARAM, long item, $cell, int line)
{
    return (global $const $p_member${member}_t *)
        $p_member($a_PASS, $c, false, $member_offset, $member_bytes, item, $items, line);
}

#if $dereference
$function global $const $p_member${member}_t *
#else
$function $p_member${member}_t
#endif
${p}_near_${part}_$member_name($a_PARAM, long item, $cell, $offset, int line)
{
    const $coord n$i = c$i + $p_shorten($a_PASS, $i, d$i, false);
#if !$dereference
    if ($p_outside($a_PASS, $n, $p_inside($a_PASS, $n)) && (ulong)item < $items)
        return ((const $p_member${member}_t *)((const uchar *)&$p_constant + $member_offset))[item];
#endif
    global $const uchar *place =
#if $checked
        !$p_starts_well($a_PASS, $c, line) ? ashlar_sink($p_fault) :
#endif
        $p_member($a_PASS, $n, true, $member_offset, $member_bytes, item, $items, line);
#if $dereference
    return (global $const $p_member${member}_t *)place;
#else
    return *(global const $p_member${member}_t *)place;
#endif
}
