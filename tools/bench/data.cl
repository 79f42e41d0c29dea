/* Making and checking the benchmarks' random data, as data.c computes it. That file defines FLOATS
 * and fills in the terms: the coordinates' names, and their row-major index. */

typedef union {
    a_T value;
    uchar bytes[sizeof(a_T)];
} element;

uint random_word(ulong position)
{
    ulong bits = (position + 1) * 0x9e3779b97f4a7c15ul;
    return (uint)((bits ^ (bits >> 32)) * 0xbf58476d1ce4e5b9ul >> 32);
}

void make_element(ulong cell, element *made)
{
#if FLOATS
    made->value = (float)(random_word(cell) >> 8) * 0x1p-24f;
#else
    for (uint i = 0; i < sizeof(a_T); i++) {
        ulong offset = cell * sizeof(a_T) + i;
        made->bytes[i] = (uchar)(random_word(offset / 4) >> (offset % 4 * 8));
    }
#endif
}

kernel void make_data(a_PARAM)
{
    a_FOREACH($axes) {
        element made;
        make_element($cell, &made);
        a_SET($axes, made.value);
    }
}

kernel void check_data(a_PARAM, global uint *wrong_cells)
{
    a_FOREACH($axes) {
        element made, got;
        make_element($cell, &made);
        got.value = a_GET($axes);
        bool differs = false;
        for (uint i = 0; i < sizeof(a_T); i++)
            differs |= made.bytes[i] != got.bytes[i];
        if (differs)
            atomic_inc(wrong_cells);
    }
}
