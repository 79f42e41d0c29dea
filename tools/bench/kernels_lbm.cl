/* A step of D3Q19 lattice Boltzmann, pull and collide, on periodic cells of `float f[19]`. The
 * kernels differ only in how they read a neighbour, and -DWITH_NAME picks one. */

constant int cx[19] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0};
constant int cy[19] = {0, 0, 0, 1, -1, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 1, -1};
constant int cz[19] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0, -1, 1, -1, 1};

void collide(float *f)
{
    float rho = 0, ux = 0, uy = 0, uz = 0;
    for (int i = 0; i < 19; i++) {
        rho += f[i];
        ux += cx[i] * f[i];
        uy += cy[i] * f[i];
        uz += cz[i] * f[i];
    }
    ux /= rho;
    uy /= rho;
    uz /= rho;
    float uu = 1.5f * (ux * ux + uy * uy + uz * uz);
    for (int i = 0; i < 19; i++) {
        float weight = i == 0 ? 1.0f / 3 : i < 7 ? 1.0f / 18 : 1.0f / 36;
        float cu = 3 * (cx[i] * ux + cy[i] * uy + cz[i] * uz);
        f[i] += 1.7f * (weight * rho * (1 + cu + 0.5f * cu * cu - uu) - f[i]);
    }
}

#ifdef WITH_lbm_near
kernel void lbm_near(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float f[19];
        for (int i = 0; i < 19; i++)
            f[i] = src_NEAR(z, y, x, -cz[i], -cy[i], -cx[i]).f[i];
        collide(f);
        for (int i = 0; i < 19; i++)
            dst_ITEM(f, i, z, y, x) = f[i];
    }
}
#endif

#ifdef WITH_lbm_item
kernel void lbm_item(src_PARAM, dst_PARAM)
{
    int nz = src_EXTENT(0), ny = src_EXTENT(1), nx = src_EXTENT(2);
    dst_FOREACH(z, y, x) {
        float f[19];
        for (int i = 0; i < 19; i++)
            f[i] = src_ITEM(f, i, (z - cz[i] + nz) % nz, (y - cy[i] + ny) % ny,
                            (x - cx[i] + nx) % nx);
        collide(f);
        for (int i = 0; i < 19; i++)
            dst_ITEM(f, i, z, y, x) = f[i];
    }
}
#endif

#ifdef WITH_lbm_near_item
kernel void lbm_near_item(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        float f[19];
        for (int i = 0; i < 19; i++)
            f[i] = src_NEAR_ITEM(f, i, z, y, x, -cz[i], -cy[i], -cx[i]);
        collide(f);
        for (int i = 0; i < 19; i++)
            dst_ITEM(f, i, z, y, x) = f[i];
    }
}
#endif
