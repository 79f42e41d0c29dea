/* The stencil of smoothing.cl by hand, on a slab whose first and last planes are its halo. */
kernel void slab(global const float *restrict src, global float *restrict dst)
{
    const size_t edge = get_global_size(0), plane = edge * edge;
    const size_t x = get_global_id(0), y = get_global_id(1);
    const size_t at = get_global_id(2) * plane + y * edge + x;
    global const float *cell = src + plane + at;
    float around = *(cell - plane) + cell[plane] + *(cell - (y > 0) * edge) +
                   cell[(y + 1 < edge) * edge] + *(cell - (x > 0)) + cell[x + 1 < edge];
    dst[at] = 0.25f * *cell + 0.125f * around;
}
