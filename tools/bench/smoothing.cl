/* The seven-point stencil that several cases run. ROUNDS makes it compute-bound. */
float blend(float centre, float around)
{
    float value = 0.25f * centre + 0.125f * around;
#ifdef ROUNDS
    for (int round = 0; round < ROUNDS; round++)
        value = value * (1.0f - 0.001f * value) + 0.0005f;
#endif
    return value;
}

kernel void smooth(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float around = src_NEAR(z, y, x, -1, 0, 0) + src_NEAR(z, y, x, 1, 0, 0) +
                       src_NEAR(z, y, x, 0, -1, 0) + src_NEAR(z, y, x, 0, 1, 0) +
                       src_NEAR(z, y, x, 0, 0, -1) + src_NEAR(z, y, x, 0, 0, 1);
        dst_SET(z, y, x, blend(src_GET(z, y, x), around));
    }
}
