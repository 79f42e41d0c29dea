/* One element from text, or from one of another type. */
#include "lib/base/type.h"

#include "lib/base/error.h"
#include "lib/base/number.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\n\v\f\r"
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7e00

typedef union component {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} component;

/* Rounds to nearest even, whatever the rounding mode. */
static uint16_t half_bits(double value)
{
    unsigned sign = signbit(value) ? 0x8000 : 0;
    double size = fabs(value);
    if (!(size < 65520))
        return (uint16_t)(sign | (isnan(value) ? HALF_NAN : HALF_INFINITY));
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    double steps = ldexp(size, 10 - exponent);
    /* The leading 1 of a normal number carries into the exponent. */
    unsigned bits = (unsigned)(exponent + 14) * 1024 + (unsigned)steps;
    double rest = steps - floor(steps);
    return (uint16_t)(sign | (bits + (rest > 0.5 || (rest == 0.5 && bits % 2))));
}

float ash_half_to_float(uint16_t bits)
{
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                 : exponent     ? ldexpf((float)(fraction + 1024), exponent - 25)
                                : ldexpf((float)fraction, -24);
    return bits >> 15 ? -size : size;
}

static bool is_real(const ashlar_type *type)
{
    return type->kind == ASHLAR_KIND_FLOAT || type->kind == ASHLAR_KIND_COMPLEX;
}

/* Each writer returns whether the number fits. */
static bool write_float(double wide, size_t bytes, component *value)
{
    if (bytes == 8)
        value->f64 = wide;
    else if (bytes == 4)
        value->f32 = (float)wide;
    else
        value->u16 = half_bits(wide);
    return !isfinite(wide) || bytes == 8 ||
           (bytes == 4 ? isfinite(value->f32) : (value->u16 & HALF_INFINITY) != HALF_INFINITY);
}

static bool write_integer(bool negative, uint64_t size, const ashlar_type *type, component *value)
{
    uint64_t most = UINT64_MAX >> (64 - 8 * type->component_bytes);
    if (type->kind == ASHLAR_KIND_SIGNED)
        most = most / 2 + negative;
    else if (negative || type->kind == ASHLAR_KIND_BOOL)
        most = !negative;
    uint64_t bits = negative ? 0 - size : size;
    if (type->component_bytes == 1)
        value->u8 = (uint8_t)bits;
    else if (type->component_bytes == 2)
        value->u16 = (uint16_t)bits;
    else if (type->component_bytes == 4)
        value->u32 = (uint32_t)bits;
    else
        value->u64 = bits;
    return size <= most;
}

/* Each reader returns whether the number fits. */
static bool read_float(const char *text, char **end, size_t bytes, component *value)
{
    errno = 0;
    double wide = bytes == 4 ? strtof(text, end) : strtod(text, end);
    bool overflowed = errno == ERANGE && isinf(wide);
    return write_float(wide, bytes, value) && !overflowed;
}

static bool read_integer(const char *text, char **end, const ashlar_type *type, component *value)
{
    text += strspn(text, BLANKS);
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    bool hexadecimal = digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X');
    if (*digits < '0' || *digits > '9')
        return false;
    errno = 0;
    uint64_t size = strtoull(digits, end, hexadecimal ? 16 : 10);
    return write_integer(negative, size, type, value) && errno != ERANGE;
}

/* Moves `*text` past the number's comma. With none, the same number serves again. */
static ashlar_status read_component(const ashlar_type *type, const char **text, char *to)
{
    const char *start = *text;
    int shown = (int)ASH_MIN(strcspn(start, ","), 80);
    bool real = is_real(type);
    char *end = (char *)start;
    component value = {0};
    bool fits = real ? read_float(start, &end, type->component_bytes, &value)
                     : read_integer(start, &end, type, &value);
    const char *next = end + strspn(end, BLANKS);
    if (end == start || (*next && *next != ','))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%.*s' is not a %snumber, as %s needs", shown,
                        start, real ? "" : "whole ", type->name);
    if (!fits)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%.*s is out of the range of %s", shown, start,
                        type->name);
    memcpy(to, &value, type->component_bytes);
    if (*next)
        *text = next + 1;
    return ASHLAR_OK;
}

static ashlar_status read_element(const ashlar_type *type, const char **text, char *to)
{
    for (size_t i = 0; i < (size_t)type->components; i++)
        ASH_TRY(read_component(type, text, to + i * type->component_bytes));
    for (size_t i = 0; i < type->field_count; i++) {
        const ashlar_field *field = &type->fields[i];
        for (size_t item = 0; item < ash_field_items(field); item++)
            ASH_TRY(read_element(field->type, text,
                                 to + field->offset_bytes + item * field->type->size_bytes));
    }
    return ASHLAR_OK;
}

static size_t count_components(const ashlar_type *type)
{
    size_t count = (size_t)type->components;
    for (size_t i = 0; i < type->field_count; i++)
        count += ash_field_items(&type->fields[i]) * count_components(type->fields[i].type);
    return count;
}

static ashlar_status read_in_c_locale(const ashlar_type *type, const char *text, char *to)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return ASH_FAIL_MEMORY();
    locale_t former = uselocale(plain);
    ashlar_status status = read_element(type, &text, to);
    uselocale(former);
    freelocale(plain);
    return status;
}

ashlar_status ashlar_type_parse_value(const ashlar_type *type, const char *text, void *value)
{
    ASH_TRY(ash_type_check(type));
    ASH_NEED(text);
    ASH_NEED(value);
    size_t given = 1;
    for (const char *at = text; *at; at++)
        given += *at == ',';
    size_t wanted = count_components(type);
    if (given != 1 && given != wanted)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%.80s' has %zu numbers, but %s takes %zu%s", text,
                        given, type->name, wanted, wanted > 1 ? ", or 1 for all" : "");
    char *element = calloc(1, type->size_bytes); /* so that a refusal changes nothing */
    if (!element)
        return ASH_FAIL_MEMORY();
    ashlar_status status = read_in_c_locale(type, text, element);
    if (status == ASHLAR_OK)
        memcpy(value, element, type->size_bytes);
    free(element);
    return status;
}

static ashlar_status convert_real(double real, const ashlar_type *type, component *value)
{
    if (!is_real(type) && real != floor(real))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%.15g is not a whole number, as %s needs", real,
                        type->name);
    if (is_real(type)
            ? write_float(real, type->component_bytes, value)
            : fabs(real) < 0x1p64 && write_integer(real < 0, (uint64_t)fabs(real), type, value))
        return ASHLAR_OK;
    return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%.15g is out of the range of %s", real, type->name);
}

static ashlar_status convert_component(const ashlar_type *to_type, component *to,
                                       const ashlar_type *from_type, component from)
{
    size_t bytes = from_type->component_bytes;
    if (is_real(from_type))
        return convert_real(bytes == 8   ? from.f64
                            : bytes == 4 ? from.f32
                                         : ash_half_to_float(from.u16),
                            to_type, to);
    uint64_t bits = bytes == 1 ? from.u8 : bytes == 2 ? from.u16 : bytes == 4 ? from.u32 : from.u64;
    uint64_t all = UINT64_MAX >> (64 - 8 * bytes);
    bool negative = from_type->kind == ASHLAR_KIND_SIGNED && bits > all / 2;
    uint64_t size = negative ? (0 - bits) & all : bits;
    if (is_real(to_type))
        return convert_real(negative ? -(double)size : (double)size, to_type, to);
    if (write_integer(negative, size, to_type, to))
        return ASHLAR_OK;
    return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%s%" PRIu64 " is out of the range of %s",
                    negative ? "-" : "", size, to_type->name);
}

ashlar_status ash_type_convert(const ashlar_type *to_type, void *to, const ashlar_type *from_type,
                               const void *from)
{
    if (from_type->components != 1 && from_type->components != to_type->components)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "it has %d numbers, but %s takes %d",
                        from_type->components, to_type->name, to_type->components);
    memset(to, 0, to_type->size_bytes);
    for (size_t i = 0; i < (size_t)to_type->components; i++) {
        component given = {.u64 = 0};
        component made = {.u64 = 0};
        size_t position = from_type->components == 1 ? 0 : i;
        memcpy(&given, (const char *)from + position * from_type->component_bytes,
               from_type->component_bytes);
        ASH_TRY(convert_component(to_type, &made, from_type, given));
        memcpy((char *)to + i * to_type->component_bytes, &made, to_type->component_bytes);
    }
    return ASHLAR_OK;
}
