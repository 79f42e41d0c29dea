// The macros that give the address of a cell or of a part of it. Those that an array lacks become
// identifiers, which the compiler's message will quote.

#if $no_pointer
#define $a_PTR($c) ${a}_$no_pointer
#else
$function global $const $p_stored_t *$p_pointer($a_PARAM, $cell, int line)
{
#if $reports
    if (!$p_allowed($a_PASS, $c, false, $address_use, line))
        return (global $p_stored_t *)ashlar_sink($p_fault);
#endif
    return $p_cell($a_PASS, $p_locate($a_PASS, $c));
}
#define $a_PTR($c) $p_pointer($a_PASS, $c, $line)
#endif
#if $no_fields
#define $a_FIELD(name, $c) ${a}_$no_fields
#define $a_ITEM(name, item, $c) ${a}_$no_fields
#define $a_NEAR_FIELD(name, $c, $d) ${a}_$no_fields
#define $a_NEAR_ITEM(name, item, $c, $d) ${a}_$no_fields
#else
#if $apart
#define $a_FIELD(name, $c) (*$p_field_##name($a_PASS, 0, $c, $line))
#else
#define $a_FIELD(name, $c) ($a_PTR($c)->name)
#endif
#define $a_ITEM(name, item, $c) (*$p_item_##name($a_PASS, item, $c, $line))
#define $a_NEAR_FIELD(name, $c, $d) ($dereference$p_near_field_##name($a_PASS, 0, $c, $d, $line))
#define $a_NEAR_ITEM(name, item, $c, $d) \
    ($dereference$p_near_item_##name($a_PASS, item, $c, $d, $line))

/* The address of an item of the field at `offset`. It follows the boundary mode if `anywhere`. */
$function global $const uchar *$p_member($a_PARAM, $cell, bool anywhere, uint offset, uint bytes,
                                         long item, long items, int line)
{
    const uint zone = $p_zone($a_PASS, $c), inside = $p_inside($a_PASS, $c);
#if $checked
    if (item < 0 || item >= items) {
        if (ashlar_report($p_fault, ASHLAR_ITEM, $slot, line)) {
            $p_fault->cell[$i] = c$i;
        }
        return ashlar_sink($p_fault);
    }
#endif
#if $kept_constant
    if (anywhere && $p_outside($a_PASS, $c, inside))
        return (global uchar *)$p_fault + ashlar_rules($p_fault, $slot)->constant_bytes + offset +
               item * bytes;
#endif
#if $reports
    if (!$p_allowed($a_PASS, $c, anywhere, $address_use, line))
        return ashlar_sink($p_fault);
#endif
    const $coord b$i = anywhere ? $p_bound($a_PASS, $i, c$i, inside, zone) : c$i;
    const $p_index_t index = $p_locate_inside($a_PASS, $b, inside);
#if $apart
    return $p_strand($a_PASS, index, offset + (uint)item * bytes, bytes);
#else
    return (global $const uchar *)$p_cell($a_PASS, index) + offset + item * bytes;
#endif
}
#endif
