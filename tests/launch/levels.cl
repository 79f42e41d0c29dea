/* The kernels of levels.c. */

/* Every tap has a weight of its own, and the cell's place and the step's number count too. */
kernel void mix_3d(src_PARAM, dst_PARAM, int step)
{
    dst_FOREACH(z, y, x) {
        uint sum = z + 3 * y + 7 * x + as_uint(step);
        for (int dz = -RADIUS; dz <= RADIUS; dz++)
            for (int dy = -RADIUS; dy <= RADIUS; dy++)
                for (int dx = -RADIUS; dx <= RADIUS; dx++)
                    if (DIAGONAL || !dz + !dy + !dx >= 2)
                        sum = 31 * sum + src_NEAR(z, y, x, dz, dy, dx);
        dst_SET(z, y, x, sum);
    }
}

/* The same for one row a plane, with another array and another way to end a cell. */
kernel void mix_2d(src_PARAM, other_PARAM, dst_PARAM, int step)
{
    dst_FOREACH(z, x) {
        uint sum = z + 7 * x + step + other_GET(z, x);
        for (int dz = -RADIUS; dz <= RADIUS; dz++)
            for (int dx = -RADIUS; dx <= RADIUS; dx++)
                if (DIAGONAL || !dz || !dx)
                    sum = 31 * sum + src_READ(z + dz, x + dx);
        dst_SET(z, x, sum);
        return;
    }
}

/* Neighbours share products, which a compiler might fuse with sums in one program only. */
kernel void blur(src_PARAM, dst_PARAM, int step)
{
    dst_FOREACH(z, x) {
        dst_SET(z, x, 0.3f * src_NEAR(z, x, -1, 0) + 0.1f * src_GET(z, x) +
                      0.3f * src_NEAR(z, x, 1, 0) + 0.1f * src_NEAR(z, x, 0, -1) + 1e-3f * step);
    }
}

/* The source's reader takes the cast to change nothing, which holds until the fourth step. */
kernel void strays(src_PARAM, dst_PARAM, int step)
{
    dst_FOREACH(z, x) {
        dst_SET(z, x, src_NEAR(z, x, 1, 0) + 3 * (step < 3 ? 1 : src_GET(z, (uchar)x)));
    }
}

kernel void counts_early(src_PARAM, dst_PARAM, int step)
{
    const uint twice = 2 * step;
    dst_FOREACH(z, x) {
        dst_SET(z, x, 3 * src_NEAR(z, x, 0, 1) + twice);
    }
}
