/* The copy of index.cl, through the macros. */
kernel void one_cell(src_PARAM, dst_PARAM)
{
    int z = get_global_id(2), y = get_global_id(1), x = get_global_id(0);
    dst_SET(z, y, x, src_GET(z, y, x));
}

kernel void walk(src_PARAM, dst_PARAM)
{
    dst_FOREACH(z, y, x) {
        dst_SET(z, y, x, src_GET(z, y, x));
    }
}
