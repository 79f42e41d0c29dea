/* One explicit step of heat diffusion. It is stable while rate is at most 1/6. */
kernel void heat(now_PARAM, next_PARAM, float rate)
{
    next_FOREACH(z, y, x) {
        float centre = now_GET(z, y, x);
        float around = now_NEAR(z, y, x, -1, 0, 0) + now_NEAR(z, y, x, 1, 0, 0) +
                       now_NEAR(z, y, x, 0, -1, 0) + now_NEAR(z, y, x, 0, 1, 0) +
                       now_NEAR(z, y, x, 0, 0, -1) + now_NEAR(z, y, x, 0, 0, 1);
        next_SET(z, y, x, centre + rate * (around - 6 * centre));
    }
}
