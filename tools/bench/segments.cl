/* An update in place, and its undoing from the other end, which may touch any segment. */
kernel void add_one(a_PARAM)
{
    a_FOREACH(z, y, x) {
        a_SET(z, y, x, a_GET(z, y, x) + 1);
    }
}

kernel void subtract(a_PARAM, uint amount)
{
    a_FOREACH(z, y, x) {
        int far = a_EXTENT(0) - 1 - z;
        a_SET(far, y, x, a_GET(far, y, x) - amount);
    }
}
