kernel void fill(dst_PARAM)
{
    dst_FOREACH(z, y, x) dst_SET(z, y, x, (z * 73856093u ^ y * 19349663u ^ x * 83492791u) >> 9);
}

/* Half a radian about the axis (1, 2, 3). */
kernel void rotate_volume(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        const float middle = (dst_EXTENT(0) - 1) / 2.0f;
        const float pz = z - middle, py = y - middle, px = x - middle;
        const float value = src_SAMPLE(middle + 0.956279f * pz + 0.180596f * py - 0.230031f * px,
                                       middle - 0.075667f * pz + 0.912559f * py + 0.401884f * px,
                                       middle + 0.282496f * pz - 0.366907f * py + 0.886327f * px);
        dst_SET(z, y, x, convert_ushort_sat_rte(value));
    }
}

kernel void compare(a_PARAM, b_PARAM, wrong_PARAM)
{
    a_FOREACH(z, y, x) if (a_GET(z, y, x) != b_GET(z, y, x)) wrong_COMBINE(0, 1);
}
