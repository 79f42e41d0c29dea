// Stores each value in its cell of the array `out`.

kernel void store_values(PARAMS)
{
    FOR_UNIT(ashlar_out_put(out_PASS, out_at(out_PASS, plan, at, lane), value))
}
