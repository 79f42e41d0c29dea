/* Seven-point smoothing of a volume of any scalar type: each cell moves towards its six
 * neighbours. With k from 0 to 1/6 the result is an average, so it stays in the type's range. */
kernel void smooth(src_PARAM, dst_PARAM, float k)
{
    dst_FOREACH(z, y, x) {
        float centre = src_GET(z, y, x);
        float around =
            (float)src_NEAR(z, y, x, -1, 0, 0) + (float)src_NEAR(z, y, x, 1, 0, 0) +
            (float)src_NEAR(z, y, x, 0, -1, 0) + (float)src_NEAR(z, y, x, 0, 1, 0) +
            (float)src_NEAR(z, y, x, 0, 0, -1) + (float)src_NEAR(z, y, x, 0, 0, 1);
        float value = centre + k * (around - 6 * centre);
        bool integers = (dst_T)0.5f == 0; /* which a cast alone would round towards zero */
        dst_SET(z, y, x, (dst_T)(integers ? rint(value) : value));
    }
}
