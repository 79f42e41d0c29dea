// One layout's code at one width of index_t, or with $calls the lines of probe() that call it.
#if $calls
        if (number == $number && near == $near && narrow == $narrow)
            index = ($type)index_${number}_${near}_$type(point, values, table);
#else
ulong index_${number}_${near}_$type(global const long *point, global const ulong *values,
                                    global const uint *table)
{
    typedef $type index_t;
    index_t c$i = point[$i];
#if $offsets
    int d$i = point[$rank + $i];
#endif
#if $values
    index_t $values;
#endif
    {
$body    }
}
#endif
