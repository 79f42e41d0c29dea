/* The kernel of trial.c, which does the same on the host. It only moves elements, so it suits any
 * type. Options give its rank, its taps, and what it hides. */

#if INCLUDES
#include "routes_helper.cl"
#endif

/* The source's reader takes every number as signed, and so takes this for 0. */
#define UNSEEN(offset) (-1 < 1u ? 0 : (offset))

#if RANK == 1
#define LAST(w, z, y, x) x
#define BACKWARDS(w, z, y, x) x
#elif RANK == 2
#define LAST(w, z, y, x) y, x
#define BACKWARDS(w, z, y, x) x, y
#elif RANK == 3
#define LAST(w, z, y, x) z, y, x
#define BACKWARDS(w, z, y, x) x, y, z
#else
#define LAST(w, z, y, x) w, z, y, x
#define BACKWARDS(w, z, y, x) x, y, z, w
#endif
#if CROSSED
#define FROM BACKWARDS
#else
#define FROM LAST
#endif
#define CALL(macro, ...) macro(__VA_ARGS__)

constant int taps[TAP_COUNT][4] = {TAPS};

kernel void pick(src_PARAM, dst_PARAM, out_PARAM, int salt)
{
    const int w = 0, z = 0, y = 0;
    CALL(dst_FOREACH, LAST(w, z, y, x)) {
        const int choice = (w + 5 * z + 3 * y + x + salt) % (TAP_COUNT + 2);
        src_T value = CALL(src_GET, FROM(w, z, y, x));
#if BREAKS_HINTS
#pragma nounroll
#endif
        for (int k = 0; k < TAP_COUNT; k++) {
            src_T tap = CALL(src_NEAR, FROM(w, z, y, x),
                             FROM(taps[k][0], taps[k][1], taps[k][2], taps[k][3]));
            if (choice == k)
                value = tap;
        }
#if INCLUDES
        if (choice == TAP_COUNT)
            value = INCLUDED_TAP(FROM(w, z, y, x), FROM(1, -2, 3, -5));
#elif MISLEADS
        if (choice == TAP_COUNT)
            value = CALL(src_NEAR, FROM(w, z, y, x),
                         FROM(UNSEEN(1), UNSEEN(-2), UNSEEN(3), UNSEEN(-5)));
#endif
#if SWAPS
        const int to = x + UNSEEN((x ^ 1) < dst_EXTENT(RANK - 1) ? (x ^ 1) - x : 0);
#else
        const int to = x;
#endif
        const dst_T old = CALL(dst_GET, LAST(w, z, y, to));
        if ((z + y + salt) % 3 || (5 * x + salt) % 7 < 4)
            CALL(dst_SET, LAST(w, z, y, to), value);
        dst_T kept = CALL(dst_GET, LAST(w, z, y, to));
        if ((x / 3 + salt) % 2)
            kept = old;
        CALL(out_SET, LAST(w, z, y, x), kept);
    }
}
