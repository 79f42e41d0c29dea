// Moves items of `bytes` between a segment and a list, which has their offsets and then themselves.
// What is only read must be const, or a driver may take it as written.

#if $up
kernel void move_points(global uchar *segment, global const ulong *list, uint count, uint bytes)
#else
kernel void move_points(global const uchar *segment, global ulong *list, uint count, uint bytes)
#endif
{
    if (get_global_id(0) >= count)
        return;
    const size_t stored = list[get_global_id(0)], listed = get_global_id(0) * bytes;
    for (uint byte = 0; byte < bytes; byte++)
#if $up
        segment[stored + byte] = ((global const uchar *)(list + count))[listed + byte];
#else
        ((global uchar *)(list + count))[listed + byte] = segment[stored + byte];
#endif
}
