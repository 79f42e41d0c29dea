/* Kernels that go further than Ashlar can see. */

#if INCLUDES
#include "guards_helper.cl"

kernel void helped(src_PARAM, dst_PARAM, int what, int row)
{
    dst_FOREACH(y, x) {
        if (y != row || x != 5)
            continue;
        if (what == 0)
            push_down(dst_PASS, y, x, 7);
        if (what == 1)
            count_below(dst_PASS, y, x);
        if (what == 2)
            dst_SET(y, x, peek(src_PASS, y, x));
    }
}
#endif

/* The source's reader takes every number as signed, and so takes this for 0. */
#define UNSEEN(offset) (-1 < 1u ? 0 : (offset))

/* Cells read what no cell writes of their neighbours, and one column may write to the row below. */
kernel void members(a_PARAM, int what)
{
    a_FOREACH(y, x) {
        int above = max(y - 1, 0), below = y + UNSEEN(1);
        uint sum = a_FIELD(tag, above, x) + 3 * a_ITEM(items, 2, above, x) +
                   5 * a_NEAR_FIELD(tag, y, x, 1, 1) + 7 * a_NEAR_ITEM(items, 1, y, x, -1, 0);
#if WHOLE_STRUCTS
        sum += 11 * a_PTR(y + UNSEEN(above - y), x)->items[2];
#else
        sum += 11 * a_ITEM(items, 2, above, x);
#endif
        a_FIELD(count, y, x) = sum;
        if (x != 5 || below == a_EXTENT(0))
            continue;
        if (what == 1)
            a_FIELD(mark, below, x) += 1; /* write 1 */
        if (what == 2)
            a_ITEM(items, 0, below, x) += 1; /* write 2 */
        if (what == 3)
            a_NEAR_FIELD(mark, y, x, UNSEEN(1), 0) += 1; /* write 3 */
        if (what == 4)
            a_NEAR_ITEM(items, 0, y, x, UNSEEN(1), 0) += 1; /* write 4 */
    }
}

kernel void shift(src_PARAM, dst_PARAM, int dy, int dx)
{
    dst_FOREACH(y, x) {
        dst_SET(y, x, src_NEAR(y, x, dy, dx)); /* shifts */
    }
}

kernel void by_item(src_PARAM, dst_PARAM, int reads, int writes)
{
    int y = get_global_id(1), x = get_global_id(0);
    uint value = src_READ(y + (x == 5 ? reads : 0), x); /* item reads */
    dst_SET(y + (x == 5 ? writes : 0), x, value);       /* item writes */
}
