/* The launch of alloc.cl, on an array. */

kernel void stamp(words_PARAM, uint value)
{
    words_SET(get_global_id(0), value);
}
