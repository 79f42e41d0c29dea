/* A copy of a cube, one cell an item, with each layout's index written by hand. */
uint linear(uint z, uint y, uint x, uint edge)
{
    return (z * edge + y) * edge + x;
}

uint spread(uint c)
{
    c = (c | c << 16) & 0x030000ff;
    c = (c | c << 8) & 0x0300f00f;
    c = (c | c << 4) & 0x030c30c3;
    return (c | c << 2) & 0x09249249;
}

uint morton(uint z, uint y, uint x, uint edge)
{
    return spread(z) << 2 | spread(y) << 1 | spread(x);
}

uint brick(uint z, uint y, uint x, uint edge)
{
    return linear(z / 8, y / 8, x / 8, edge / 8) * 512 + linear(z % 8, y % 8, x % 8, 8);
}

uint overlap(uint z, uint y, uint x, uint edge)
{
    return linear(z / 16, y / 16, x / 16, edge / 16) * (18 * 18 * 18) +
           linear(z % 16 + 1, y % 16 + 1, x % 16 + 1, 18);
}

#define BY_HAND(layout) \
    kernel void layout##_by_hand(global const float *restrict src, global float *dst, uint edge) \
    { \
        uint at = layout(get_global_id(2), get_global_id(1), get_global_id(0), edge); \
        dst[at] = src[at]; \
    }
BY_HAND(linear)
BY_HAND(morton)
BY_HAND(brick)
BY_HAND(overlap)
