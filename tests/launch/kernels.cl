/* The kernels of the launch tests. Each launch compiles only its own. */

kernel void count_visits(a_PARAM)
{
#if a_RANK == 1
    a_FOREACH(x) {
        atomic_inc(a_PTR(x));
    }
#elif a_RANK == 3
    a_FOREACH(z, y, x) {
        if (x == 2)
            continue;
        atomic_inc(a_PTR(z, y, x));
    }
#else
    a_FOREACH(v, w, z, y, x) {
        atomic_inc(a_PTR(v, w, z, y, x));
    }
#endif
}

typedef unsigned int whole;
typedef whole amount_t;

kernel void add(a_PARAM, amount_t amount)
{
    a_FOREACH(x) {
        a_SET(x, a_GET(x) + amount);
    }
}

kernel void read_far(clamp_PARAM, wrap_PARAM, mirror_PARAM, fixed_PARAM, dst_PARAM, int dy, int dx)
{
    dst_FOREACH(y, x) {
        dst_SET(y, x, (uint8)(clamp_READ(y + dy, x + dx), wrap_READ(y + dy, x + dx),
                              mirror_READ(y + dy, x + dx), fixed_READ(y + dy, x + dx),
                              clamp_NEAR(y, x, dy, dx), wrap_NEAR(y, x, dy, dx),
                              mirror_NEAR(y, x, dy, dx), fixed_NEAR(y, x, dy, dx)));
    }
}

kernel void stencil(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        uint sum = 0;
        for (int k = 0; k < 27; k++)
            sum = 3 * sum + src_NEAR(z, y, x, k / 9 - 1, k / 3 % 3 - 1, k % 3 - 1);
        dst_SET(z, y, x, sum);
    }
}

/* The same under every boundary mode at once. */
kernel void stencils(clamp_PARAM, wrap_PARAM, mirror_PARAM, fixed_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        uint4 sums = 0;
        /* `stencil` tries the unrolled form, which for four arrays takes long to compile. */
#pragma unroll 1
        for (int k = 0; k < 27; k++) {
            int dz = k / 9 - 1, dy = k / 3 % 3 - 1, dx = k % 3 - 1;
            sums = 3 * sums + (uint4)(clamp_NEAR(z, y, x, dz, dy, dx), wrap_NEAR(z, y, x, dz, dy, dx),
                                      mirror_NEAR(z, y, x, dz, dy, dx),
                                      fixed_NEAR(z, y, x, dz, dy, dx));
        }
        dst_SET(z, y, x, sums.x + 3 * sums.y + 5 * sums.z + 7 * sums.w);
    }
}

kernel void blur(src_PARAM, dst_PARAM)
{
    dst_FOREACH(y, x) {
        uint sum = 0;
        for (int dy = -5; dy <= 3; dy++)
            sum = 3 * sum + src_READ(y + dy, x);
        dst_SET(y, x, sum);
    }
}

kernel void downsample(src_PARAM, dst_PARAM)
{
    dst_FOREACH(y, x) {
        dst_SET(y, x, src_GET(2 * y, 2 * x) + 3 * src_GET(2 * y, 2 * x + 1) +
                          5 * src_GET(2 * y + 1, 2 * x) + 7 * src_GET(2 * y + 1, 2 * x + 1));
    }
}

kernel void upsample(src_PARAM, dst_PARAM)
{
    src_FOREACH(y, x) {
        for (int k = 0; k < 4; k++)
            dst_SET(2 * y + k / 2, 2 * x + k % 2, src_GET(y, x) + k);
    }
}

kernel void project(src_PARAM, dst_PARAM)
{
    dst_FOREACH(y, x) {
        uint most = 0;
        for (int z = 0; z < src_EXTENT(0); z++)
            most = max(most, src_GET(z, y, x));
        dst_SET(y, x, most);
    }
}

kernel void product(a_PARAM, b_PARAM, dst_PARAM)
{
    dst_FOREACH(i, j) {
        uint sum = 0;
        for (int k = 0; k < a_EXTENT(1); k++)
            sum += a_GET(i, k) * b_GET(k, j);
        dst_SET(i, j, sum);
    }
}

kernel void transpose(src_PARAM, dst_PARAM)
{
    dst_FOREACH(y, x) {
        dst_SET(y, x, src_GET(x, y));
    }
}

kernel void scatter(src_PARAM, dst_PARAM, int dy)
{
    src_FOREACH(y, x) {
        if (y + dy < dst_EXTENT(0))
            dst_SET(y + dy, x, src_GET(y, x));
    }
}

void kick(p_PARAM, int i, float by)
{
    p_ITEM(speed, 2, i) += by;
}

kernel void particles(p_PARAM, q_PARAM, line change)
{
    p_FOREACH(i) {
        p_FIELD(id, i) += change.id;
        p_FIELD(mass, i) *= change.mass;
        kick(p_PASS, i, change.speed[2]);
        q_SET(i, p_GET(i));
    }
}

kernel void halves(a_PARAM, float factor)
{
    a_FOREACH(i) {
        a_T value = a_READ(i) * factor + a_READ(-1);
        a_SET(i, value);
    }
}

kernel void describe(a_PARAM, dst_PARAM)
{
    dst_FOREACH(y, x) {
        int once = x;
        a_GET(y, once++);
        a_NEAR(y, x, 0, once++);
        dst_SET(y, x, (uint4)(a_INDEX(y, x), a_RUN(y, x), a_RANK * 100 + a_EXTENT(1), once - x));
    }
}

kernel void reverse_groups(a_PARAM, local uint *shared)
{
    size_t lane = get_local_id(0);
    shared[lane] = a_GET(get_global_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    a_SET(get_global_id(0), shared[get_local_size(0) - 1 - lane]);
}

kernel void mark(a_PARAM)
{
    a_FOREACH(x) {
        a_SET(x, (uchar)(x % 251 + sizeof x));
    }
}
