// In a dry run, this takes the place of guard.cl for an array that is not there. Every access is
// refused in silence, and for each block of the launch's cells `$p_spans` may note where it went.
// lib/launch/survey.c reads that.

$function bool $p_allowed($a_PARAM, $cell, bool anywhere, int use, int line)
{
#if $noted
    const int block = $p_visit.on ? 1 + ashlar_block($p_visit, $p_blocks) : 0;
    global int *spans = $p_spans + block * (2 * $rank + 1);
    const int s$i = convert_int_sat(c$i >> $coarseness);
    if (s$i < spans[2 * $i]) atomic_min(spans + 2 * $i, s$i);
    if (s$i > spans[2 * $i + 1]) atomic_max(spans + 2 * $i + 1, s$i);
#if $counted
    if (atomic_dec(spans + 2 * $rank) <= 0)
        ashlar_report($p_fault, ASHLAR_BEYOND, $slot, line);
#endif
#endif
    return false;
}
