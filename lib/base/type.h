/* Element types, from the inside. */
#ifndef ASH_BASE_TYPE_H
#define ASH_BASE_TYPE_H

#include <ashlar/type.h>

#include <stdatomic.h>

#define ASH_MAX_ELEMENT_BYTES 65536
#define ASH_MAX_COMPONENTS 16
#define ASH_MAX_FIELDS 1024 /* with those of nested structs */
#define ASH_MAX_NESTING 8   /* structs within structs, the outermost included */

struct ashlar_type {
    const char *name;
    /* As kernels spell it in memory: "float3", a struct's typedef, or "ushort2" for f16x2. */
    const char *stored_name;
    const char *value_name; /* the same, except that f16 reads as float */
    ashlar_type_kind kind;
    int components;
    size_t component_bytes;
    size_t size_bytes;
    size_t alignment_bytes; /* on the device; 1 for a packed struct */
    const ashlar_field *fields;
    size_t field_count;
    uint64_t digest;        /* equal for equal types, and for no others */
    atomic_int *references; /* NULL for a built-in type */
    /* For each field, the Python literal that names it in a .npy file, or NULL for its name. */
    const char *const *labels;
    size_t total_fields;
    int nesting;
    bool has_f64;
};

/* ashlar_type_create() for checked parameters, with a label or NULL for each field. */
ashlar_status ash_type_create(const ashlar_type_params *params, const char *const *labels,
                              const ashlar_type **type);

/* NULL, with no message, if there is none. */
const ashlar_type *ash_type_builtin(ashlar_type_kind kind, size_t component_bytes,
                                    int64_t components);

const ashlar_type *ash_type_builtins(size_t *count);

/* Whether OpenCL C or generated code has another use for an identifier. */
bool ash_is_reserved(const char *name);

const ashlar_type *ash_type_retain(const ashlar_type *type);

/* Refuses NULL, which is what ashlar_type_named() gives for an unknown name. */
ashlar_status ash_type_check(const ashlar_type *type);

static inline bool ash_type_is_half(const ashlar_type *type)
{
    return type->kind == ASHLAR_KIND_FLOAT && type->component_bytes == 2;
}

float ash_half_to_float(uint16_t bits);

/* Converts between built-in types; one number serves for every component. Floats round, but what
 * is out of range, or no whole number for an integer, is refused. */
ashlar_status ash_type_convert(const ashlar_type *to_type, void *to, const ashlar_type *from_type,
                               const void *from);

/* Makes every bool of an element 0 or 1. Any byte but 0 is true. */
void ash_type_settle_bools(const ashlar_type *type, void *element);

/* The axes of an array field; 0 for any other field. */
int ash_field_rank(const ashlar_field *field);

/* The items of an array field, over all its axes; 1 for any other field. */
size_t ash_field_items(const ashlar_field *field);

/*
 * What `+soa` stores apart: `count` items in a row from `offset_bytes` on. A type's strands cover
 * every byte of it: one for each top-level field and each gap, or one for a type with no fields.
 */
typedef struct ash_strand {
    size_t offset_bytes;
    size_t item_bytes;
    size_t count;
    const ashlar_field *field; /* NULL for a gap or a whole element */
} ash_strand;

/* Steps `strand`, which starts as zeros, to the next; false at the end. */
bool ash_type_next_strand(const ashlar_type *type, ash_strand *strand);

#endif
