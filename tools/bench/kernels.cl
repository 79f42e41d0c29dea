/* The kernels of the case `kernels`, as a user would write them. -DWITH_NAME picks the one called
 * NAME, so that each is compiled as if it had a file of its own. */

#ifdef WITH_star7
kernel void star7(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        dst_SET(z, y, x, (dst_T)(0.25f * src_GET(z, y, x) +
                0.125f * (src_NEAR(z, y, x, -1, 0, 0) + src_NEAR(z, y, x, 1, 0, 0) +
                          src_NEAR(z, y, x, 0, -1, 0) + src_NEAR(z, y, x, 0, 1, 0) +
                          src_NEAR(z, y, x, 0, 0, -1) + src_NEAR(z, y, x, 0, 0, 1))));
    }
}
#endif

#ifdef WITH_box27
kernel void box27(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float sum = 0;
        for (int dz = -1; dz <= 1; dz++)
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    sum += src_NEAR(z, y, x, dz, dy, dx);
        dst_SET(z, y, x, sum * (1.0f / 27));
    }
}
#endif

#ifdef WITH_star25
constant float weights[5] = {-8.541667f, 1.6f, -0.2f, 0.025397f, -0.001786f};

kernel void star25(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float sum = weights[0] * src_GET(z, y, x);
        for (int r = 1; r <= 4; r++)
            sum += weights[r] * (src_NEAR(z, y, x, -r, 0, 0) + src_NEAR(z, y, x, r, 0, 0) +
                                 src_NEAR(z, y, x, 0, -r, 0) + src_NEAR(z, y, x, 0, r, 0) +
                                 src_NEAR(z, y, x, 0, 0, -r) + src_NEAR(z, y, x, 0, 0, r));
        dst_SET(z, y, x, sum);
    }
}
#endif

#ifdef WITH_blur17_z
kernel void blur17_z(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float sum = 0;
        for (int i = -8; i <= 8; i++)
            sum += (9 - abs(i)) * src_NEAR(z, y, x, i, 0, 0);
        dst_SET(z, y, x, sum * (1.0f / 81));
    }
}
#endif

#ifdef WITH_blur17_y
kernel void blur17_y(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float sum = 0;
        for (int i = -8; i <= 8; i++)
            sum += (9 - abs(i)) * src_NEAR(z, y, x, 0, i, 0);
        dst_SET(z, y, x, sum * (1.0f / 81));
    }
}
#endif

#ifdef WITH_blur17_x
kernel void blur17_x(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float sum = 0;
        for (int i = -8; i <= 8; i++)
            sum += (9 - abs(i)) * src_NEAR(z, y, x, 0, 0, i);
        dst_SET(z, y, x, sum * (1.0f / 81));
    }
}
#endif

#ifdef WITH_transpose
kernel void transpose(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        dst_SET(z, y, x, src_GET(x, y, z));
    }
}
#endif

/* Other ways to write a loop. */

#ifdef WITH_loop_while
kernel void loop_while(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float sum = 0;
        int dy = -4;
        while (dy < 5) {
            sum += src_NEAR(z, y, x, 0, dy, 0);
            dy++;
        }
        dst_SET(z, y, x, sum * (1.0f / 9));
    }
}
#endif

#ifdef WITH_loop_do
kernel void loop_do(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float most = 0;
        int dz = -3;
        do
            most = fmax(most, src_NEAR(z, y, x, dz, 0, 0));
        while (++dz <= 3);
        dst_SET(z, y, x, most);
    }
}
#endif

#ifdef WITH_loop_down
kernel void loop_down(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float sum = 0;
        int i;
        for (i = 6; i >= -6; i -= 2)
            sum = 0.5f * sum + src_NEAR(z, y, x, 0, 0, i);
        dst_SET(z, y, x, sum);
    }
}
#endif

#ifdef WITH_loop_macro
#define RADIUS 2
#define WIDTH (2 * RADIUS + 1)

kernel void loop_macro(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float sum = 0;
        for (int j = 0; j < WIDTH; ++j)
            for (int i = 0; i < WIDTH; ++i)
                sum += src_READ(z, y + j - RADIUS, x + i - RADIUS);
        dst_SET(z, y, x, sum * (1.0f / (WIDTH * WIDTH)));
    }
}
#endif

#ifdef WITH_loop_flat
kernel void loop_flat(src_PARAM, dst_PARAM)
{
    const int taps = 27;
    dst_FOREACH(z, y, x) {
        float centre = src_GET(z, y, x);
        int below = 0;
        for (int tap = 0; tap < taps; tap++) {
            if (tap == taps / 2)
                continue;
            below += src_NEAR(z, y, x, tap / 9 - 1, tap / 3 % 3 - 1, tap % 3 - 1) < centre;
        }
        dst_SET(z, y, x, below);
    }
}
#endif

#ifdef WITH_loop_argument
kernel void loop_argument(src_PARAM, dst_PARAM, int radius)
{
    dst_FOREACH(z, y, x) {
        float sum = 0;
        for (int i = -radius; i <= radius; i++)
            sum += src_NEAR(z, y, x, 0, i, 0);
        dst_SET(z, y, x, sum / (2 * radius + 1));
    }
}
#endif

/* Other kinds of kernel. */

#ifdef WITH_helper
float row_sum(src_PARAM, int z, int y, int x, int dz, int dy)
{
    float sum = 0;
    for (int dx = -1; dx <= 1; dx++)
        sum += src_NEAR(z, y, x, dz, dy, dx);
    return sum;
}

kernel void helper(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float sum = 0;
        for (int dz = -1; dz <= 1; dz++)
            for (int dy = -1; dy <= 1; dy++)
                sum += row_sum(src_PASS, z, y, x, dz, dy);
        dst_SET(z, y, x, sum * (1.0f / 27));
    }
}
#endif

#ifdef WITH_gauss_2d
constant float binomial[5] = {1, 4, 6, 4, 1};

kernel void gauss_2d(src_PARAM, dst_PARAM)
{
    dst_FOREACH(y, x) {
        float sum = 0;
        for (int dy = -2; dy <= 2; dy++)
            for (int dx = -2; dx <= 2; dx++)
                sum += binomial[dy + 2] * binomial[dx + 2] * src_NEAR(y, x, dy, dx);
        dst_SET(y, x, sum / 256);
    }
}
#endif

#ifdef WITH_star_4d
kernel void star_4d(src_PARAM, dst_PARAM)
{
    dst_FOREACH(t, z, y, x) {
        float sum = -8 * src_GET(t, z, y, x);
        for (int d = -1; d <= 1; d += 2)
            sum += src_NEAR(t, z, y, x, d, 0, 0, 0) + src_NEAR(t, z, y, x, 0, d, 0, 0) +
                   src_NEAR(t, z, y, x, 0, 0, d, 0) + src_NEAR(t, z, y, x, 0, 0, 0, d);
        dst_SET(t, z, y, x, sum);
    }
}
#endif

#ifdef WITH_wave
kernel void wave(src_PARAM, old_PARAM, speed_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float now = src_GET(z, y, x), curve = -7.5f * now;
        for (int r = 1; r <= 2; r++)
            curve += (r == 1 ? 4.0f / 3 : -1.0f / 12) *
                     (src_NEAR(z, y, x, -r, 0, 0) + src_NEAR(z, y, x, r, 0, 0) +
                      src_NEAR(z, y, x, 0, -r, 0) + src_NEAR(z, y, x, 0, r, 0) +
                      src_NEAR(z, y, x, 0, 0, -r) + src_NEAR(z, y, x, 0, 0, r));
        float c = speed_GET(z, y, x);
        dst_SET(z, y, x, 2 * now - old_GET(z, y, x) + c * c * curve);
    }
}
#endif

#ifdef WITH_bilateral
kernel void bilateral(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float centre = src_GET(z, y, x), sum = 0, total = 0;
        for (int dz = -1; dz <= 1; dz++)
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) {
                    float value = src_NEAR(z, y, x, dz, dy, dx), step = value - centre;
                    float weight = exp(-8 * step * step - 0.5f * (dz * dz + dy * dy + dx * dx));
                    sum += weight * value;
                    total += weight;
                }
        dst_SET(z, y, x, sum / total);
    }
}
#endif

#ifdef WITH_iterate
kernel void iterate(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float value = src_GET(z, y, x);
        for (int round = 0; round < 100; round++)
            value = 2.9f * value * (1 - value);
        dst_SET(z, y, x, value);
    }
}
#endif
