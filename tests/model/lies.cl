/* A kernel whose arguments decide where it reads and writes, and whose options decide how that is
 * hidden and which macros it uses. lies.c does the same on the host. */

/* MOVE(c, to) changes a coordinate. */
#if HIDING == 0
#define MOVE(c, to) c = to
#elif HIDING == 1
#define GLUE(a, b) a##b
#define MOVE(c, to) GLUE(ASS, IGN)(c, to)
#define ASSIGN(c, to) \
    do { \
        (c) += (to) - (c); \
    } while (0)
#elif HIDING == 2
#include "lies_helper.cl"
#elif HIDING == 3
#ifdef __ENDIAN_LITTLE__
#define MOVE(c, to) c = to
#else
#define MOVE(c, to)
#endif
#elif HIDING == 4
void put(int *c, int to)
{
    *c = to;
}
#define MOVE(c, to) put(&c, to)
#else
/* The source's reader takes every number as signed, and so takes this for no change. */
#define MOVE(c, to) c = -1 < 1u ? c : (to)
#endif

#if SRC_DRIVES
#define EACH src_FOREACH
#else
#define EACH dst_FOREACH
#endif

int inside(int c, int extent)
{
    return clamp(c, 0, extent - 1);
}

/* Swaps a with b. */
int swapped(int c, int a, int b)
{
    return c == a ? b : c == b ? a : c;
}

kernel void lie(src_PARAM, dst_PARAM, int4 offset, int4 map, int4 swap, int4 mode, uint salt)
{
    EACH(y, x) {
        const int rows = dst_EXTENT(0), columns = dst_EXTENT(1);
        const uint hash = ((uint)y * 7919u + (uint)x * 104729u + salt) * 2654435761u;
        const bool chosen = (hash >> 8 & mode.s2) == 0;
        const int dy = chosen ? offset.s0 : 0, dx = chosen ? offset.s1 : 0;
        const int far_y = (map.s0 ? x : y) * map.s1 / map.s2 + dy, far_x = (map.s0 ? y : x) + dx;
        int ry = y, rx = x, ny = 0, nx = 0, gy = y, gx = x, wy = y, wx = x;
        MOVE(ry, far_y);
        MOVE(rx, far_x);
        MOVE(ny, far_y - y);
        MOVE(nx, far_x - x);
        MOVE(gy, inside(far_y, rows));
        MOVE(gx, inside(far_x, columns));
        /* No two cells have one target. */
        MOVE(wy, swapped(map.s3 ? rows - 1 - y : (y + offset.s2) % rows, swap.s0, swap.s1));
        MOVE(wx, swapped((x + offset.s3) % columns, swap.s2, swap.s3));

#if USES == 3
        uint value = mode.s0 == 0   ? src_ITEM(b, 1, gy, gx)
                     : mode.s0 == 1 ? src_READ(ry, rx).b[1]
                                    : src_NEAR_ITEM(b, 1, y, x, ny, nx);
        value += src_NEAR_FIELD(a, y, x, 0, 1);
#else
        uint value = mode.s0 == 0 ? src_GET(gy, gx) : mode.s0 == 1 ? src_READ(ry, rx) : src_NEAR(y, x, ny, nx);
        value += src_NEAR(y, x, 0, 1);
#endif

#if USES == 0
        dst_SET(wy, wx, value);
#else
        if (hash >> 30 == 0)
            continue;
#endif
#if USES == 1
        dst_SET(wy, wx, 3 * dst_GET(wy, wx) + value);
#elif USES == 2
        if (mode.s1)
            atomic_add(dst_PTR(gy, gx), value);
        else
            *dst_PTR(wy, wx) ^= value;
#elif USES == 3
        if (mode.s1)
            atomic_add(&dst_ITEM(b, 0, gy, gx), value);
        else
            dst_FIELD(a, wy, wx) = value + dst_ITEM(b, 1, gy, gx);
#endif
    }
}
