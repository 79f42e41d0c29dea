// Counts values in equal bins, whose edges fall as NumPy's do.

/* For floats the edges are floats too, so that 0.7f is not below an edge of 0.7. */
$function ashlar_real_t rounded(ashlar_real_t edge)
{
#if $of_floats
    return (float)edge;
#else
    return edge;
#endif
}

/* In f64 as NumPy computes it. In f32 a rounded width would stray from that, bin by bin. */
$function ashlar_real_t edge_of(int bin, ashlar_real_t low, ashlar_real_t high)
{
    return rounded(sizeof low == sizeof(float) ? (ashlar_real_t)bin / $bins * (high - low) + low
                                               : bin * ((high - low) / $bins) + low);
}

$function int bin_of(ashlar_real_t value, ashlar_real_t low, ashlar_real_t high)
{
    if (!(value >= rounded(low) && value <= rounded(high)))
        return -1;
    const int bin = clamp((int)((value - low) / (high - low) * $bins), 0, $bins - 1);
    if (value < edge_of(bin, low, high))
        return bin - 1;
    return bin + (bin + 1 < $bins && value >= edge_of(bin + 1, low, high));
}

/* A count is two words, since 64-bit atomics are optional. */
$function void add_to_bin(global uint *counts, int bin, uint more)
{
    if (bin >= 0 && more && atomic_add(counts + 2 * bin, more) > UINT_MAX - more)
        atomic_inc(counts + 2 * bin + 1);
}

kernel void count_in_bins(PARAMS, global uint *counts, ashlar_real_t low, ashlar_real_t high)
{
#if $local_bins
    local uint own[$bins];
    for (int bin = ITEM; bin < $bins; bin += ITEMS)
        own[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#if $serial
    FOR_UNIT(int bin = bin_of(value, low, high); if (bin >= 0) own[bin]++)
#else
    FOR_UNIT(int bin = bin_of(value, low, high); if (bin >= 0) atomic_inc(own + bin))
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = ITEM; bin < $bins; bin += ITEMS)
        add_to_bin(counts, bin, own[bin]);
#else
    FOR_UNIT(add_to_bin(counts, bin_of(value, low, high), 1))
#endif
}
