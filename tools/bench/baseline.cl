/* The plain copy that "of copy" refers to. */

kernel void copy(global const uint4 *restrict from, global uint4 *restrict to)
{
    size_t item = get_global_id(0);
    to[item] = from[item];
}

/* Touches every page, with bits that no hardware can compress. */
kernel void scramble(global uint4 *from, global uint4 *to)
{
    size_t item = get_global_id(0);
    uint4 bits = ((uint)item * 4 + (uint4)(1, 2, 3, 4)) * 0x9e3779b9u;
    bits = (bits ^ (bits >> 15)) * 0x85ebca6bu;
    from[item] = bits;
    to[item] = ~bits;
}
