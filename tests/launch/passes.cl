/* The kernels of passes.c, which does the same on the host. */

/* Its reach differs by axis and by side. With UPDATES it keeps some cells and adds to the rest. */
kernel void mix(old_PARAM, src_PARAM, dst_PARAM, gain_PARAM, uint step)
{
    dst_FOREACH(z, y, x) {
        uint sum = old_GET(z, y, x) + 3 * src_GET(z, y, x) + 5 * src_NEAR(z, y, x, -1, 0, 0) +
                   7 * src_NEAR(z, y, x, 2, 0, 0) + 11 * src_NEAR(z, y, x, 0, -1, 1) +
                   13 * src_NEAR(z, y, x, 1, 1, -1) + gain_GET(x) * step + 17 * z + 19 * y;
#ifdef UPDATES
        if (sum >> 30)
            dst_SET(z, y, x, dst_GET(z, y, x) + sum);
#else
        dst_SET(z, y, x, sum);
#endif
    }
}

/* Only its argument tells how far it reads. */
kernel void shift(src_PARAM, dst_PARAM, int by)
{
    dst_FOREACH(z, y, x)
        dst_SET(z, y, x, src_NEAR(z, y, x, by, 0, 0) + 3 * src_NEAR(z, y, x, 0, -by, 0));
}

/* It reads two planes on, where the source's reader sees its own cell. */
kernel void misread(src_PARAM, dst_PARAM, int by)
{
    const uint most = -1;
    dst_FOREACH(z, y, x)
        dst_SET(z, y, x, src_NEAR(z, y, x, most > 0 ? 2 : 0, 0, 0));
}
