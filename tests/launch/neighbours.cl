/* Kernels for neighbours.c. */

#define PARTS(a) \
    (a##_NEAR_FIELD(tag, y, x, dy, dx) + 3 * a##_NEAR_ITEM(items, x % 3, y, x, dy, dx) + \
     5 * a##_NEAR_FIELD(count, y, x, -1, 1) + 7 * a##_NEAR(y, x, 1, -1).items[2])

kernel void gather(a_PARAM, b_PARAM, c_PARAM, d_PARAM, dst_PARAM, int dy, int dx)
{
    dst_FOREACH(y, x) {
        dst_SET(y, x, (uint4)(PARTS(a), PARTS(b), PARTS(c), PARTS(d)));
    }
}

kernel void push(a_PARAM)
{
    a_FOREACH(y, x) {
        a_NEAR_ITEM(items, 1, y, x, 1, -2) = a_FIELD(tag, y, x);
        a_NEAR_FIELD(count, y, x, -1, 0) += x;
    }
}

kernel void pull(a_PARAM)
{
    a_FOREACH(y, x) {
        a_NEAR_FIELD(count, y, x, 0, 0) =
            a_NEAR_FIELD(tag, y, x, 1, 0) + 3 * a_NEAR_ITEM(items, 2, y, x, -1, -1);
    }
}

#define SAMPLED(a) a##_SAMPLE(z + shift.s0, y * shift.s3 + shift.s1, x + shift.s2)

kernel void resample(a_PARAM, b_PARAM, c_PARAM, d_PARAM, dst_PARAM, float4 shift)
{
    dst_FOREACH(z, y, x) {
        dst_SET(z, y, x, (float4)(SAMPLED(a), SAMPLED(b), SAMPLED(c), SAMPLED(d)));
    }
}

kernel void stretch(src_PARAM, dst_PARAM)
{
    dst_FOREACH(x) {
        dst_SET(x, src_SAMPLE(0.25f * x));
    }
}

kernel void blur(src_PARAM, dst_PARAM, int radius)
{
    dst_FOREACH(x) {
        uint sum = 0;
        for (int d = -radius; d <= radius; d++)
            sum = 3 * sum + src_NEAR(x, d);
        dst_SET(x, sum);
    }
}

kernel void tell(dst_PARAM, char small, ushort wide, ulong large, float3 vector, float real)
{
    wide += 1;
    dst_FOREACH(x) {
        const ulong all[] = {small, wide, large, as_uint(vector.x), as_uint(vector.z), as_uint(real)};
        dst_SET(x, all[x]);
    }
}

/* Local memory can only be declared in a kernel's outermost block. */
kernel void reverse(dst_PARAM, uint last)
{
    local uint shared[4];
    shared[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    dst_SET(get_global_id(0), shared[last - get_local_id(0)]);
}
