// Linear interpolation. At a whole coordinate, the cell above is not touched.
#if $no_sample
#define $a_SAMPLE($c) ${a}_$no_sample
#else
#if $textured

constant sampler_t $p_sampler = CLK_FILTER_LINEAR |
#if $periodic
    CLK_NORMALIZED_COORDS_TRUE |
#endif
    CLK_ADDRESS_$addressing;

$function $sampled $p_sample($a_PARAM, $position, int line)
{
    float place[4] = {0};
#if $periodic
    place[$rank - 1 - $i] = (s$i + 0.5f) / $p_sizes.extent[$i];
#else
    place[$rank - 1 - $i] = s$i + 0.5f;
#endif
    const float4 at = (float4)(place[0], place[1], place[2], 0);
    return read_imagef($p_image, $p_sampler, at$image_axes).$channels * $full_scale.0f;
}
#else

$function $sampled $p_sample($a_PARAM, $position, int line)
{
    s$i = fmin(fmax(s$i, -(float)$far), (float)$far);
    const float whole$i = floor(s$i), part$i = s$i - whole$i;
    const $coord low$i = ($coord)whole$i, high$i = low$i + (part$i > 0);
#if $stub
    $p_read($a_PASS, $lows, line);
    return convert_$sampled($p_read($a_PASS, $highs, line));
#endif
    $sampled corner[1 << $rank];
    _Pragma("unroll") for (int k = 0; k < 1 << $rank; k++) {
        const $coord c$i = k >> $i & 1 ? high$i : low$i;
        corner[k] = convert_$sampled($p_read($a_PASS, $c, line));
    }
    const float part[] = {$parts};
    _Pragma("unroll") for (int axis = $rank - 1; axis >= 0; axis--)
        _Pragma("unroll") for (int k = 0; k < 1 << ($rank - 1); k++)
            if (k < 1 << axis && part[axis] > 0)
                corner[k] += part[axis] * (corner[k + (1 << axis)] - corner[k]);
    return corner[0];
}
#endif
#define $a_SAMPLE($c) $p_sample($a_PASS, $c, $line)
#endif
