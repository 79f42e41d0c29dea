/* The kernels of the benchmarks that tune. */

/* A ray's samples are at `start + i * step` for i from `first` to `last`, all inside the volume. */
typedef struct ray {
    float3 start, step;
    int first, last;
} ray;

ray cast(const float16 *camera, int row, int column, int edge)
{
    ray path = {(*camera).scde + column * (*camera).s012 + row * (*camera).s456, (*camera).s89a};
    float3 a = (0.125f - path.start) / path.step, b = (edge - 1.125f - path.start) / path.step;
    float3 enter = fmin(a, b), leave = fmax(a, b);
    path.first = ceil(clamp(fmax(enter.x, fmax(enter.y, enter.z)), -1.0f * edge, 1.0f * edge));
    path.last = floor(clamp(fmin(leave.x, fmin(leave.y, leave.z)), -edge - 1.0f, edge - 1.0f));
    return path;
}

float blend(float a, float b, float share)
{
    return fma(b - a, share, a);
}

#ifdef src_PARAM
kernel void rays(src_PARAM, dst_PARAM, float16 camera)
{
    dst_FOREACH(row, column) {
        ray path = cast(&camera, row, column, src_EXTENT(0));
        float sum = 0;
        for (int i = path.first; i <= path.last; i++) {
            float3 at = fma((float3)i, path.step, path.start);
            int x = at.x, y = at.y, z = at.z;
            float u = at.x - x, v = at.y - y, w = at.z - z;
            float near = blend(blend(src_GET(z, y, x), src_GET(z, y, x + 1), u),
                               blend(src_GET(z, y + 1, x), src_GET(z, y + 1, x + 1), u), v);
            float far = blend(blend(src_GET(z + 1, y, x), src_GET(z + 1, y, x + 1), u),
                              blend(src_GET(z + 1, y + 1, x), src_GET(z + 1, y + 1, x + 1), u), v);
            sum += blend(near, far, w);
        }
        dst_SET(row, column, sum);
    }
}

kernel void rays_sampled(src_PARAM, dst_PARAM, float16 camera)
{
    dst_FOREACH(row, column) {
        ray path = cast(&camera, row, column, src_EXTENT(0));
        float sum = 0;
        for (int i = path.first; i <= path.last; i++) {
            float3 at = fma((float3)i, path.step, path.start);
            sum += src_SAMPLE(at.z, at.y, at.x);
        }
        dst_SET(row, column, sum);
    }
}

kernel void stencil(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float around = src_NEAR(z, y, x, -1, 0, 0) + src_NEAR(z, y, x, 1, 0, 0) +
                       src_NEAR(z, y, x, 0, -1, 0) + src_NEAR(z, y, x, 0, 1, 0) +
                       src_NEAR(z, y, x, 0, 0, -1) + src_NEAR(z, y, x, 0, 0, 1);
        dst_SET(z, y, x, src_GET(z, y, x) + 0.125f * around);
    }
}

kernel void transpose(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        dst_SET(z, y, x, src_GET(x, y, z));
    }
}
#else
kernel void rays_image(read_only image3d_t src, global float *dst, float16 camera)
{
    const sampler_t filter = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    int column = get_global_id(0), row = get_global_id(1), edge = get_global_size(0);
    ray path = cast(&camera, row, column, edge);
    float sum = 0;
    for (int i = path.first; i <= path.last; i++)
        sum += read_imagef(src, filter, (float4)(fma((float3)i, path.step, path.start + 0.5f), 0)).x;
    dst[row * edge + column] = sum;
}
#endif
