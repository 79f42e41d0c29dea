/* Kernels on short rows, whose results the tests of the command work out by hand. */

kernel void shift(src_PARAM, dst_PARAM, int by)
{
    dst_FOREACH(x)
        dst_SET(x, src_READ(x + by));
}

kernel void subtract(src_PARAM, dst_PARAM, change_PARAM)
{
    change_FOREACH(x)
        change_SET(x, dst_GET(x) - src_GET(x));
}

kernel void accumulate(src_PARAM, dst_PARAM)
{
    dst_FOREACH(x)
        dst_SET(x, dst_GET(x) + 10 * src_GET(x));
}

kernel void add(a_PARAM, uchar amount)
{
    a_FOREACH(x)
        a_SET(x, a_GET(x) + amount);
}

kernel void count(src_PARAM, bins_PARAM)
{
    src_FOREACH(x)
        atomic_inc(bins_PTR(src_GET(x)));
}

kernel void reverse_groups(src_PARAM, dst_PARAM, local uchar *tile)
{
    int x = get_global_id(0), item = get_local_id(0);
    tile[item] = src_GET(x);
    barrier(CLK_LOCAL_MEM_FENCE);
    dst_SET(x, tile[get_local_size(0) - 1 - item]);
}

kernel void overrun(src_PARAM, dst_PARAM)
{
    dst_FOREACH(x)
        dst_SET(x, src_GET(x + 1));
}
