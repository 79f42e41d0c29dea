/* Macros that turn a kernel's text into plain OpenCL: one item a cell, on row-major buffers with
 * clamped borders, and a struct's items apart. SCALAR, RANK and the extent EDGE are compiled in;
 * RAGGED is set if work-groups pass the end. */
#pragma OPENCL FP_CONTRACT OFF

#define ID(dimension) (int)get_global_id(dimension)
#define INSIDE (!RAGGED || (ID(0) < EDGE && ID(1) < EDGE))
#define CLAMPED(c) clamp((int)(c), 0, EDGE - 1)
/* Along an axis with no offset, there is nothing to clamp. */
#define MOVED(c, d) (__builtin_constant_p(d) && (d) == 0 ? (c) : CLAMPED((c) + (d)))

#define src_PARAM global const SCALAR *restrict src
#define old_PARAM global const SCALAR *restrict old
#define speed_PARAM global const SCALAR *restrict speed
#define dst_PARAM global SCALAR *restrict dst
#define src_PASS src
#define src_EXTENT(axis) EDGE
#define dst_T SCALAR

#if RANK == 2
#define AT(y, x) ((y) * EDGE + (x))
#define dst_FOREACH(y, x) const int y = ID(1), x = ID(0); if (INSIDE)
#define dst_SET(y, x, value) (dst[AT(y, x)] = (value))
#define src_NEAR(y, x, dy, dx) src[AT(MOVED(y, dy), MOVED(x, dx))]

#elif RANK == 3
#define AT(z, y, x) (((z) * EDGE + (y)) * EDGE + (x))
#define dst_FOREACH(z, y, x) const int z = ID(2), y = ID(1), x = ID(0); if (INSIDE)
#define dst_SET(z, y, x, value) (dst[AT(z, y, x)] = (value))
#define src_GET(z, y, x) src[AT(z, y, x)]
#define old_GET(z, y, x) old[AT(z, y, x)]
#define speed_GET(z, y, x) speed[AT(z, y, x)]
#define src_READ(z, y, x) src[AT(CLAMPED(z), CLAMPED(y), CLAMPED(x))]
#define src_NEAR(z, y, x, dz, dy, dx) src[AT(MOVED(z, dz), MOVED(y, dy), MOVED(x, dx))]
#define src_ITEM(field, i, z, y, x) src[(i) * (EDGE * EDGE * EDGE) + AT(z, y, x)]
#define dst_ITEM(field, i, z, y, x) dst[(i) * (EDGE * EDGE * EDGE) + AT(z, y, x)]

#elif RANK == 4
#define AT(t, z, y, x) ((((t) * EDGE + (z)) * EDGE + (y)) * EDGE + (x))
#define dst_FOREACH(t, z, y, x) \
    const int t = ID(2) / EDGE, z = ID(2) % EDGE, y = ID(1), x = ID(0); if (INSIDE)
#define dst_SET(t, z, y, x, value) (dst[AT(t, z, y, x)] = (value))
#define src_GET(t, z, y, x) src[AT(t, z, y, x)]
#define src_NEAR(t, z, y, x, dt, dz, dy, dx) \
    src[AT(MOVED(t, dt), MOVED(z, dz), MOVED(y, dy), MOVED(x, dx))]
#endif

