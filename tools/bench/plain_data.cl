/* Makes a plain buffer's random data, and takes it to or compares it with an array. Neither uses
 * a_FOREACH, so a walk that misses cells cannot miss them here too. */

#ifdef WITH_scramble
kernel void scramble(global SCALAR *data, ulong count, ulong seed)
{
    ulong at = get_global_id(0), bits = (seed * count + at + 1) * 0x9e3779b97f4a7c15ul;
    uint word = (uint)((bits ^ (bits >> 32)) * 0xbf58476d1ce4e5b9ul >> 40);
    bool whole = (SCALAR)0.5f == 0;
    if (at < count)
        data[at] = whole ? (SCALAR)word : (SCALAR)(word * 0x1p-24f);
}
#else

#if RANK == 2
#define GET(plane, y, x, item) a_GET(y, x)
#define SET(plane, y, x, item, value) a_SET(y, x, value)
#elif RANK == 4
#define GET(plane, y, x, item) a_GET(plane / edge, plane % edge, y, x)
#define SET(plane, y, x, item, value) a_SET(plane / edge, plane % edge, y, x, value)
#elif ITEMS == 1
#define GET(plane, y, x, item) a_GET(plane, y, x)
#define SET(plane, y, x, item, value) a_SET(plane, y, x, value)
#else
#define GET(plane, y, x, item) a_ITEM(f, item, plane, y, x)
#define SET(plane, y, x, item, value) a_ITEM(f, item, plane, y, x) = value
#endif

kernel void exchange(a_PARAM, global const SCALAR *data, int store, global uint *wrong)
{
    int edge = a_EXTENT(0), plane = get_global_id(2), y = get_global_id(1), x = get_global_id(0);
    if (x >= edge)
        return;
    for (int item = 0; item < ITEMS; item++) {
        SCALAR value = data[((item * get_global_size(2) + plane) * edge + y) * edge + x];
        if (store)
            SET(plane, y, x, item, value);
        else if (GET(plane, y, x, item) != value)
            atomic_inc(wrong);
    }
}
#endif
