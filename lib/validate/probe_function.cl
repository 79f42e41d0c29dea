ulong $name(global const long *point, global const ulong *values, global const uint *table)
{
    typedef $index_t index_t;
$variables
    {
$body    }
}

