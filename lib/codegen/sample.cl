// Linear interpolation. At a whole coordinate, the cell above is not touched.
#if $no_sample
#define $a_SAMPLE($c) ${a}_$no_sample
#else

$function $sampled $p_sample($a_PARAM, $position, int line)
{
    s$i = fmin(fmax(s$i, -(float)$far), (float)$far);
    const float whole$i = floor(s$i), part$i = s$i - whole$i;
    const $coord low$i = ($coord)whole$i, high$i = low$i + (part$i > 0);
    $sampled corner[1 << $rank];
    _Pragma("unroll") for (int k = 0; k < 1 << $rank; k++) {
        const $coord c$i = k >> $i & 1 ? high$i : low$i;
        corner[k] = convert_$sampled($p_read($a_PASS, $c, line));
    }
    const float part[] = {$parts};
    _Pragma("unroll") for (int axis = $rank - 1; axis >= 0; axis--)
        _Pragma("unroll") for (int k = 0; k < 1 << ($rank - 1); k++)
            if (k < 1 << axis)
                corner[k] += part[axis] * (corner[k + (1 << axis)] - corner[k]);
    return corner[0];
}
#define $a_SAMPLE($c) $p_sample($a_PASS, $c, $line)
#endif
