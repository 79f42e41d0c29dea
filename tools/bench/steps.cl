/* The kernels of the case `steps`. -DWITH_NAME picks one, and the last two need RANK and SCALAR. */

#ifdef WITH_star5
kernel void star5(src_PARAM, dst_PARAM)
{
    dst_FOREACH(y, x) {
        dst_SET(y, x, 0.5f * src_GET(y, x) +
                0.125f * (src_NEAR(y, x, -1, 0) + src_NEAR(y, x, 1, 0) +
                          src_NEAR(y, x, 0, -1) + src_NEAR(y, x, 0, 1)));
    }
}
#else

#if RANK == 2
#define AT(macro) macro(y, x)
#define SET(value) a_SET(y, x, value)
#define PLACE (ulong)y
#elif RANK == 3
#define AT(macro) macro(z, y, x)
#define SET(value) a_SET(z, y, x, value)
#define PLACE ((ulong)z * a_EXTENT(1) + y)
#else
#define AT(macro) macro(t, z, y, x)
#define SET(value) a_SET(t, z, y, x, value)
#define PLACE (((ulong)t * a_EXTENT(1) + z) * a_EXTENT(2) + y)
#endif

#define ITEMS (sizeof(a_T) / sizeof(SCALAR))

typedef union {
    a_T value;
    SCALAR items[ITEMS];
    uchar bytes[sizeof(a_T)];
} element;

#ifdef WITH_start
kernel void start(a_PARAM, int seed)
{
    AT(a_FOREACH) {
        element made;
        for (uint i = 0; i < ITEMS; i++) {
            ulong at = (PLACE * a_EXTENT(RANK - 1) + x) * ITEMS + i;
            ulong bits = (at + ((ulong)seed << 48) + 1) * 0x9e3779b97f4a7c15ul;
            uint word = (uint)((bits ^ (bits >> 32)) * 0xbf58476d1ce4e5b9ul >> 40);
            made.items[i] = (SCALAR)0.5f == 0 ? (SCALAR)word : (SCALAR)(word * 0x1p-24f);
        }
        SET(made.value);
    }
}
#else
kernel void compare(a_PARAM, b_PARAM, wrong_PARAM)
{
    AT(a_FOREACH) {
        const element ours = {AT(a_GET)}, theirs = {AT(b_GET)};
        bool differs = false;
        for (uint i = 0; i < sizeof(a_T); i++)
            differs |= ours.bytes[i] != theirs.bytes[i];
        if (differs)
            wrong_COMBINE(0, 1);
    }
}
#endif
#endif
