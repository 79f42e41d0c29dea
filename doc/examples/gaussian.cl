/* A Gaussian blur in three passes, and a threshold. Run in a row, they take one trip over a volume:
 *
 *   ashlar run gaussian.cl --kernel blur_z,blur_y,blur_x,threshold --in src=IN --out mask=OUT \
 *       --type dst=f32 --type mask=u8 --arg level=f32:500 --boundary mirror
 */

#ifndef SIGMA
#define SIGMA 2.0f
#define RADIUS 8 /* four sigmas, as SciPy has it */
#endif

float weight(int d)
{
    return exp(-0.5f * d * d / (SIGMA * SIGMA));
}

#define BLUR(dz, dy, dx) \
    dst_FOREACH(z, y, x) { \
        float sum = 0, total = 0; \
        for (int d = -RADIUS; d <= RADIUS; d++) { \
            sum += weight(d) * src_NEAR(z, y, x, dz, dy, dx); \
            total += weight(d); \
        } \
        dst_SET(z, y, x, sum / total); \
    }

kernel void blur_z(src_PARAM, dst_PARAM)
{
    BLUR(d, 0, 0)
}

kernel void blur_y(src_PARAM, dst_PARAM)
{
    BLUR(0, d, 0)
}

kernel void blur_x(src_PARAM, dst_PARAM)
{
    BLUR(0, 0, d)
}

kernel void threshold(src_PARAM, mask_PARAM, float level)
{
    mask_FOREACH(z, y, x)
        mask_SET(z, y, x, src_GET(z, y, x) > level);
}
