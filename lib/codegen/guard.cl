// What keeps a piece of a launch to the cells that it has, and what checked mode adds to that.

/* Records a fault and returns false unless the access is allowed. It follows the boundary mode if
 * `anywhere`. Within the zone, a guard's tests fold away. */
$function bool $p_allowed($a_PARAM, $cell, bool anywhere, int use, int line)
{
    global const ashlar_rule_t *rules = ashlar_rules($p_fault, $slot);
    const uint zone = $p_zone($a_PASS, $c);
    const $coord b$i = anywhere ? $p_bound($a_PASS, $i, c$i, 0, zone) : c$i;
    int kind = 0;
#if $unloaded
    kind = use != ASHLAR_SETS ? ASHLAR_UNLOADED : kind;
#endif
#if $checked
#if $discards
    if (use == ASHLAR_SETS)
        kind = ASHLAR_ABSENT;
#endif
#endif
#if $guarded
    bool missing = false;
    missing |= ($guarded & ~zone) >> $i & 1 && !ashlar_holds(&rules[$i], b$i, $p_sizes.extent[$i]);
#if $shares
    const uint own = $p_own($a_PASS, $c);
    bool foreign = false;
    foreign |= ($guarded & ~own) >> $i & 1 && use != ASHLAR_READS && !ashlar_owns(&rules[$i], b$i);
#if $lends
    if (foreign && use == ASHLAR_ADDRESSES) {
        atomic_max(&$p_fault->lent_line, line);
        foreign = false;
    }
#endif
    kind = foreign ? ASHLAR_FOREIGN : kind;
#endif
    kind = missing ? ASHLAR_BEYOND : kind;
#endif
#if $checked
    bool outside = false, beyond = false;
    outside |= anywhere ? $p_sizes.extent[$i] == 0 : c$i < 0 || c$i >= $p_sizes.extent[$i];
    beyond |= c$i < $p_limits.low[$i] || c$i > $p_limits.high[$i];
    kind = outside ? ASHLAR_OUTSIDE : beyond ? ASHLAR_BEYOND : kind;
#if $discards
    if (kind == ASHLAR_ABSENT && !$p_absent($a_PASS, $p_locate($a_PASS, $c)))
        kind = 0;
#endif
#endif
    if (kind && ashlar_report($p_fault, kind, $slot, line)) {
        $p_fault->cell[$i] = c$i;
    }
    return !kind;
}

/* a_NEAR starts from a cell that is in bounds. */
$function bool $p_starts_well($a_PARAM, $cell, int line)
{
    bool outside = false;
#if $checked
    outside |= c$i < 0 || c$i >= $p_sizes.extent[$i];
#endif
    return !outside || $p_allowed($a_PASS, $c, false, ASHLAR_READS, line);
}
#if $checked
#if $walks

/* What the declared reach lets one cell of the launch name. */
$function $p_limits_t $p_limits_at(global const ashlar_fault_t *fault, ashlar_visit_t visit)
{
    global const ashlar_rule_t *rule = ashlar_rules(fault, $slot);
    $p_limits_t limits;
    for (int axis = 0; axis < $rank; axis++, rule++) {
        const bool whole = rule->follows < 0;
        const long c = whole ? 0 : visit.cell[rule->follows] * rule->scale / rule->divisor;
        limits.low[axis] = convert_${coord}_sat(whole ? LONG_MIN : c - rule->below);
        limits.high[axis] = convert_${coord}_sat(whole ? LONG_MAX : c + rule->above);
    }
    return limits;
}
#endif
#endif
