/** @file
 * Element types: scalars, vectors and plain structs. A type never changes and needs no device.
 */
#ifndef ASHLAR_TYPE_H
#define ASHLAR_TYPE_H

#include <ashlar/base.h>

/** The most axes that a struct's array field can have. */
#define ASHLAR_MAX_FIELD_RANK 4

/** What a type's components are. */
typedef enum ashlar_type_kind {
    ASHLAR_KIND_SIGNED = 0,   /**< Signed integers. */
    ASHLAR_KIND_UNSIGNED = 1, /**< Unsigned integers. */
    ASHLAR_KIND_FLOAT = 2,    /**< Floating-point numbers. */
    ASHLAR_KIND_BOOL = 3,     /**< NumPy's bool: `uchar` in kernels. */
    ASHLAR_KIND_COMPLEX = 4,  /**< NumPy's complex numbers: `float2` or `double2` in kernels. */
    ASHLAR_KIND_STRUCT = 5    /**< Fields. */
} ashlar_type_kind;

/** One member of a struct. */
typedef struct ashlar_field {
    const char *name;                     /**< An identifier that OpenCL C leaves free. */
    const ashlar_type *type;              /**< Its type, or the type of its items. */
    size_t offset_bytes;                  /**< As `offsetof` gives it. */
    size_t extent[ASHLAR_MAX_FIELD_RANK]; /**< The extents of a fixed array, else zeros. */
} ashlar_field;

/* clang-format off */
/** Describes the member @p member of the C struct @p host, whose type is named as in "f32". */
#define ASHLAR_FIELD(host, member, type_name) \
    {#member, ashlar_type_named(type_name), offsetof(host, member), {0}}
/* clang-format on */

/** A struct, as the host lays it out. */
typedef struct ashlar_type_params {
    size_t struct_size;         /**< The size of this struct. */
    const char *name;           /**< Its typedef in kernels; by default one is made up. */
    size_t size_bytes;          /**< As `sizeof` gives it. */
    const ashlar_field *fields; /**< Its members. Bytes that none covers are padding. */
    size_t field_count;         /**< How many there are. */
} ashlar_type_params;

/** What a type is. The pointers hold as long as the type does. */
typedef struct ashlar_type_info {
    size_t struct_size;         /**< The size of this struct, set by the caller. */
    const char *name;           /**< Such as "f32x3", or the struct's name. */
    ashlar_type_kind kind;      /**< What its components are. */
    int components;             /**< 1 for a scalar, 2 for a complex number, 0 for a struct. */
    size_t component_bytes;     /**< The size of one of them. */
    size_t size_bytes;          /**< An element in memory, where a 3-vector takes four. */
    const ashlar_field *fields; /**< A struct's members, by rising offset. */
    size_t field_count;         /**< How many there are. */
} ashlar_type_info;

/**
 * A built-in type, which needs no release: `i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64`, their
 * vectors of 2, 3, 4, 8 and 16 such as `f32x3`, or `bool`, `c64` and `c128`.
 * For any other name it sets the thread's message and returns NULL, which a call that needs a type
 * refuses. Where the type is optional, NULL is the default, so test a name that may be wrong.
 */
ASHLAR_API const ashlar_type *ashlar_type_named(const char *name);

/**
 * Makes a struct type of at most 65,536 bytes, 1,024 fields (with those of nested structs) and 8
 * levels. Fields may come in any order and must not overlap. It retains their types.
 */
ASHLAR_API ashlar_status ashlar_type_create(const ashlar_type_params *params,
                                            const ashlar_type **type);

/** Releases a type. Arrays and structs that use it keep it alive. */
ASHLAR_API void ashlar_type_release(const ashlar_type *type);

/** Describes a type. */
ASHLAR_API ashlar_status ashlar_type_describe(const ashlar_type *type, ashlar_type_info *info);

/**
 * Reads one element from text, whatever the locale: a number for every component, or one for
 * each with commas between, a struct's by rising offset. Floats round to nearest even, and padding
 * becomes zeros. A number that the type cannot hold is refused.
 */
ASHLAR_API ashlar_status ashlar_type_parse_value(const ashlar_type *type, const char *text,
                                                 void *value);

#endif
