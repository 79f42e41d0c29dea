/* The built-in types. */
#include "lib/base/type.h"

#include "lib/base/error.h"
#include "lib/base/number.h"

#define STORED_BYTES(bytes, count) ((size_t)(bytes) * ((count) == 3 ? 4 : (count)))

#define TYPE(type_name, stored, value, type_kind, bytes, count) \
    { \
        .name = (type_name), .stored_name = (stored), .value_name = (value), \
        .kind = ASHLAR_KIND_##type_kind, .components = (count), .component_bytes = (bytes), \
        .size_bytes = STORED_BYTES(bytes, count), .alignment_bytes = STORED_BYTES(bytes, count), \
        .has_f64 = (bytes) == 8 && ASHLAR_KIND_##type_kind >= ASHLAR_KIND_FLOAT, \
        .digest = ASHLAR_KIND_##type_kind << 16 | (bytes) << 8 | (count) \
    }

#define VECTOR(name, stored, value, kind, bytes, count) \
    TYPE(#name "x" #count, #stored #count, #value #count, kind, bytes, count)

#define FAMILY(name, stored, value, kind, bytes) \
    TYPE(#name, #stored, #value, kind, bytes, 1), VECTOR(name, stored, value, kind, bytes, 2), \
        VECTOR(name, stored, value, kind, bytes, 3), VECTOR(name, stored, value, kind, bytes, 4), \
        VECTOR(name, stored, value, kind, bytes, 8), VECTOR(name, stored, value, kind, bytes, 16)

static const ashlar_type builtins[] = {
    FAMILY(i8, char, char, SIGNED, 1),
    FAMILY(u8, uchar, uchar, UNSIGNED, 1),
    FAMILY(i16, short, short, SIGNED, 2),
    FAMILY(u16, ushort, ushort, UNSIGNED, 2),
    FAMILY(i32, int, int, SIGNED, 4),
    FAMILY(u32, uint, uint, UNSIGNED, 4),
    FAMILY(i64, long, long, SIGNED, 8),
    FAMILY(u64, ulong, ulong, UNSIGNED, 8),
    FAMILY(f16, ushort, float, FLOAT, 2),
    FAMILY(f32, float, float, FLOAT, 4),
    FAMILY(f64, double, double, FLOAT, 8),
    TYPE("bool", "uchar", "uchar", BOOL, 1, 1),
    TYPE("c64", "float2", "float2", COMPLEX, 4, 2),
    TYPE("c128", "double2", "double2", COMPLEX, 8, 2),
};

/* Not strcasecmp(), to which "I8" is not "i8" in Turkish. */
static bool matches_in_any_case(const char *text, const char *lower)
{
    for (; *lower; text++, lower++)
        if (*text != *lower && !(*lower >= 'a' && *text == *lower - 'a' + 'A'))
            return false;
    return !*text;
}

const ashlar_type *ashlar_type_named(const char *name)
{
    for (size_t i = 0; name && i < ASH_COUNT(builtins); i++)
        if (matches_in_any_case(name, builtins[i].name))
            return &builtins[i];
    ashlar_fail(ASHLAR_ERROR_ARGUMENT,
                "there is no type '%.80s'; the types are i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 "
                "f64, their vectors of 2, 3, 4, 8 and 16 such as f32x3, and bool c64 c128",
                name ? name : "");
    return NULL;
}

const ashlar_type *ash_type_builtin(ashlar_type_kind kind, size_t component_bytes,
                                    int64_t components)
{
    for (const ashlar_type *type = builtins; type < builtins + ASH_COUNT(builtins); type++)
        if (type->kind == kind && type->component_bytes == component_bytes &&
            type->components == components)
            return type;
    return NULL;
}

const ashlar_type *ash_type_builtins(size_t *count)
{
    *count = ASH_COUNT(builtins);
    return builtins;
}
