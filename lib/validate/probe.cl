/* Evaluates one of several layouts at each point, with 64-bit and with 32-bit indexes. */
$functions
kernel void probe(points_PARAM, values_PARAM, table_PARAM, found_PARAM, int number, int near)
{
    found_FOREACH(row, narrow) {
        global const long *point = points_PTR(row, 0);
        global const ulong *values = values_PTR(0);
        global const uint *table = table_PTR(0);
        ulong index = 0;
$calls
        found_SET(row, narrow, index);
    }
}
