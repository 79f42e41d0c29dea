// Moves items of `bytes` between a segment and a list, which has their offsets and then themselves.

kernel void move_points(global uchar *segment, global ulong *list, uint count, uint bytes, uint up)
{
    if (get_global_id(0) >= count)
        return;
    global uchar *stored = segment + list[get_global_id(0)];
    global uchar *listed = (global uchar *)(list + count) + get_global_id(0) * bytes;
    global uchar *to = up ? stored : listed;
    global const uchar *from = up ? listed : stored;
    for (uint byte = 0; byte < bytes; byte++)
        to[byte] = from[byte];
}
