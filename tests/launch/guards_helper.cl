/* What guards.cl includes, and Ashlar does not read. */

void push_down(dst_PARAM, int y, int x, uint value)
{
    dst_SET(y + 1, x, value);
}

void count_below(dst_PARAM, int y, int x)
{
    atomic_inc(dst_PTR(y + 1, x));
}

uint peek(src_PARAM, int y, int x)
{
    return src_READ(y + 2, x);
}
