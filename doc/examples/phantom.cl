/* Makes up a scan of any size, with values from 0 to 120: a soft body around a dense helix. */
kernel void phantom(dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float3 extent = (float3)(dst_EXTENT(2), dst_EXTENT(1), dst_EXTENT(0));
        float3 at = ((float3)(x, y, z) + 0.5f) / extent * 2 - 1;
        float2 coil = 0.4f * (float2)(cospi(4 * at.z), sinpi(4 * at.z));
        float body = 1 - smoothstep(0.85f, 0.95f, length(at));
        float helix = 1 - smoothstep(0.1f, 0.25f, distance(at.xy, coil));
        dst_SET(z, y, x, (dst_T)(body * (15 + 105 * helix)));
    }
}
