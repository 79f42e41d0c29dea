/* By bytes, since the members of a packed struct are not aligned. */
$function ulong bits_at(const uchar *at, int bytes)
{
    union {
        ulong all;
        uchar byte[8];
    } bits;
#pragma unroll
    for (int i = 0; i < 8; i++)
        bits.byte[i] = i < bytes ? at[i] : 0;
    return bits.all;
}

#define READ_BOTH(type) \
    union { \
        ulong bits; \
        type value; \
    } x = {bits_at(a, sizeof(type))}, y = {bits_at(b, sizeof(type))}

/* For floats whose bits differ. */
#define APART(x, y) \
    (isnan(x) || isnan(y) ? !isnan(x) || !isnan(y) \
     : isinf(x) || isinf(y) \
         ? true \
         : tolerance == 0 || fabs(x - y) > tolerance * (fabs(y) > 1 ? fabs(y) : 1))

$function bool apart_2(const uchar *a, const uchar *b, float tolerance)
{
    READ_BOTH(ushort);
    return APART(vload_half(0, (half *)&x.value), vload_half(0, (half *)&y.value));
}

$function bool apart_4(const uchar *a, const uchar *b, float tolerance)
{
    READ_BOTH(float);
    return APART(x.value, y.value);
}

#if $has_f64
$function bool apart_8(const uchar *a, const uchar *b, float tolerance)
{
    READ_BOTH(double);
    return APART(x.value, y.value);
}
#endif

$function bool differs(${name}_T first, ${name}_T second, float tolerance)
{
    const uchar *a = (const uchar *)&first, *b = (const uchar *)&second;
    const int at0 = 0;
    bool found = false;
$components
    return found;
}

