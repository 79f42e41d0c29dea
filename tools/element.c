/* Numbers of a type that is known only at run time. */
#include "tools/element.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static double half_value(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static uint64_t unsigned_at(const void *data, size_t i, size_t bytes)
{
    switch (bytes) {
    case 1:
        return ((const uint8_t *)data)[i];
    case 2:
        return ((const uint16_t *)data)[i];
    case 4:
        return ((const uint32_t *)data)[i];
    default:
        return ((const uint64_t *)data)[i];
    }
}

static int64_t signed_at(const void *data, size_t i, size_t bytes)
{
    uint64_t sign = UINT64_C(1) << (8 * bytes - 1);
    return (int64_t)((unsigned_at(data, i, bytes) ^ sign) - sign);
}

static bool is_integer(const ashlar_type_info *type)
{
    return type->kind != ASHLAR_KIND_FLOAT && type->kind != ASHLAR_KIND_COMPLEX;
}

double element_component(const ashlar_type_info *type, const void *data, size_t i)
{
    size_t bytes = type->component_bytes;
    if (type->kind == ASHLAR_KIND_SIGNED)
        return (double)signed_at(data, i, bytes);
    if (is_integer(type))
        return (double)unsigned_at(data, i, bytes);
    if (bytes == 2)
        return half_value(((const uint16_t *)data)[i]);
    return bytes == 4 ? ((const float *)data)[i] : ((const double *)data)[i];
}

/* %g drops trailing zeros, so starting at the digits that the type always keeps loses nothing. */
static void print_float(double value, bool is_double)
{
    char text[32] = "nan";
    for (int digits = is_double ? DBL_DIG : FLT_DIG; !isnan(value); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((is_double ? strtod(text, NULL) : strtof(text, NULL)) == value)
            break;
    }
    fputs(text, stdout);
}

void element_print(const ashlar_type_info *type, const void *element)
{
    size_t bytes = type->component_bytes, count = (size_t)type->components;
    for (size_t i = 0; i < count; i++) {
        if (type->kind == ASHLAR_KIND_SIGNED)
            printf("%" PRId64, signed_at(element, i, bytes));
        else if (is_integer(type))
            printf("%" PRIu64, unsigned_at(element, i, bytes));
        else
            print_float(element_component(type, element, i), bytes == sizeof(double));
        putchar(i + 1 < count ? ' ' : '\n');
    }
}
