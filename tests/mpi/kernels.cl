/* Kernels for the tests of teams. */

/* Each of nine cells, corners too, has a weight of its own. */
kernel void nine(src_PARAM, dst_PARAM, int reach)
{
    dst_FOREACH(y, x) {
        uint sum = 0;
        for (int i = 0; i < 9; i++)
            sum = sum * 31 + src_NEAR(y, x, (i / 3 - 1) * reach, (i % 3 - 1) * reach);
        dst_SET(y, x, sum);
    }
}

kernel void transpose(src_PARAM, dst_PARAM)
{
    dst_FOREACH(y, x) {
        dst_SET(y, x, src_GET(x, y));
    }
}

kernel void add_to(src_PARAM, dst_PARAM)
{
    src_FOREACH(y, x) {
        dst_SET(y, x, dst_GET(y, x) + src_GET(y, x));
    }
}

kernel void by_item(src_PARAM, dst_PARAM)
{
    int y = get_global_id(1);
    int x = get_global_id(0);
    dst_SET(y, x, src_READ(y - 1, x + 1));
}

kernel void far_ends(a_PARAM, b_PARAM, c_PARAM, dst_PARAM)
{
    dst_FOREACH(x) {
        int far = x ? 0 : a_EXTENT(0) - 1;
        dst_SET(x, a_GET(far) + b_GET(far) + c_GET(far));
    }
}

kernel void stray(src_PARAM, dst_PARAM, int row, int writes)
{
    dst_FOREACH(y, x) {
        if (y == row && x == 3)
            dst_SET(y + writes, x, src_GET(y + 2 * !writes, x));
    }
}

kernel void scatter(src_PARAM, dst_PARAM)
{
    src_FOREACH(y, x) {
        uint value = src_GET(y, x);
        dst_COMBINE(y + (int)(value % 5) - 2, x + (int)(value / 5 % 5) - 2, value);
    }
}

kernel void push(src_PARAM, dst_PARAM)
{
    src_FOREACH(y, x) {
        if (y > 1 && x > 0)
            dst_SET(y - 2, x - 1, dst_GET(y - 2, x - 1) ^ src_GET(y, x) >> 1);
    }
}

kernel void halve(src_PARAM, dst_PARAM)
{
    dst_FOREACH(y, x) {
        dst_SET(y, x, src_READ(2 * y - x / 3, x / 2));
    }
}

kernel void count_remainders(src_PARAM, counts_PARAM)
{
    src_FOREACH(y, x) {
        atomic_inc(counts_PTR(src_GET(y, x) % counts_EXTENT(0)));
    }
}

kernel void shift_down(src_PARAM, dst_PARAM)
{
    src_FOREACH(y, x) {
        dst_SET(y + 1, x, src_GET(y, x));
    }
}
