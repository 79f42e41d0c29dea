/* The model test's kernel, for each rank. launch.c does the same on the host. */

#ifdef FOLDS
#undef dst_SET
#define dst_SET dst_COMBINE
#endif
#ifdef ADDS
#define COMBINE(old, value) ((old) + (value))
#else
#define COMBINE(old, value) (value)
#endif

uint hash_of(int4 cell, uint salt)
{
    uint4 c = as_uint4(cell);
    return (c.x * 7919u + c.y * 104729u + c.z * 1299709u + c.w * 15485863u + salt) * 2654435761u;
}

/* Reads `src` at an offset that differs from cell to cell, and updates three cells in four. */
#define STEP(coordinates, near, read, get, set) \
    int4 cell = coordinates; \
    uint hash = hash_of(cell, salt); \
    int4 d = low + as_int4((uint4)(hash >> 8, hash >> 13, hash >> 18, hash >> 23) & 31u) % span; \
    int4 at = shuffle(cell, follows) * scale / divisor + d; \
    dst_T value; \
    if (gathers) \
        value = read; \
    else \
        value = near; \
    if (updates && hash >> 30 == 0) \
        continue; \
    if (updates) \
        value = COMBINE(get, value); \
    set

kernel void step1(src_PARAM, dst_PARAM, uint4 follows, int4 scale, int4 divisor, int4 low,
                  int4 span, uint salt, int gathers, int updates)
{
    dst_FOREACH(x) {
        STEP((int4)(x, 0, 0, 0), src_NEAR(x, d.s0), src_READ(at.s0), dst_GET(x), dst_SET(x, value));
    }
}

kernel void step2(src_PARAM, dst_PARAM, uint4 follows, int4 scale, int4 divisor, int4 low,
                  int4 span, uint salt, int gathers, int updates)
{
    dst_FOREACH(y, x) {
        STEP((int4)(y, x, 0, 0), src_NEAR(y, x, d.s0, d.s1), src_READ(at.s0, at.s1), dst_GET(y, x),
             dst_SET(y, x, value));
    }
}

kernel void step3(src_PARAM, dst_PARAM, uint4 follows, int4 scale, int4 divisor, int4 low,
                  int4 span, uint salt, int gathers, int updates)
{
    dst_FOREACH(z, y, x) {
        STEP((int4)(z, y, x, 0), src_NEAR(z, y, x, d.s0, d.s1, d.s2), src_READ(at.s0, at.s1, at.s2),
             dst_GET(z, y, x), dst_SET(z, y, x, value));
    }
}

kernel void step4(src_PARAM, dst_PARAM, uint4 follows, int4 scale, int4 divisor, int4 low,
                  int4 span, uint salt, int gathers, int updates)
{
    dst_FOREACH(t, z, y, x) {
        STEP((int4)(t, z, y, x), src_NEAR(t, z, y, x, d.s0, d.s1, d.s2, d.s3),
             src_READ(at.s0, at.s1, at.s2, at.s3), dst_GET(t, z, y, x), dst_SET(t, z, y, x, value));
    }
}
