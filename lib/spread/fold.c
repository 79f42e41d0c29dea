/* The arithmetic of merging, on cells that lie side by side in the host's memory. */
#include "lib/spread/fold.h"

#include <math.h>
#include <string.h>

/* One component of any type, as its low bytes. */
typedef union number {
    uint64_t bits;
    float f32;
    double f64;
} number;

static number from_real(const ashlar_type *type, double value)
{
    number made = {0};
    if (type->component_bytes == sizeof(float))
        made.f32 = (float)value;
    else
        made.f64 = value;
    return made;
}

/* Flipping this bit puts signed integers in the order of unsigned ones. */
static uint64_t sign_bit(const ashlar_type *type)
{
    return (uint64_t)(type->kind == ASHLAR_KIND_SIGNED) << (8 * type->component_bytes - 1);
}

static number identity(ashlar_combine combine, const ashlar_type *type)
{
    if (combine == ASHLAR_COMBINE_ADD)
        return (number){0};
    bool least = combine == ASHLAR_COMBINE_MAX;
    if (type->kind == ASHLAR_KIND_FLOAT)
        return from_real(type, least ? -INFINITY : INFINITY);
    uint64_t ones = UINT64_MAX >> (64 - 8 * type->component_bytes);
    return (number){(least ? 0 : ones) ^ sign_bit(type)};
}

void ash_fold_identity(ashlar_combine combine, const ashlar_type *type, char *cells, size_t count)
{
    number value = identity(combine, type);
    for (size_t at = 0; at < count * type->size_bytes; at += type->component_bytes)
        memcpy(cells + at, &value, type->component_bytes);
}

static double to_real(const ashlar_type *type, number value)
{
    return type->component_bytes == sizeof(float) ? value.f32 : value.f64;
}

static bool is_less(const ashlar_type *type, number a, number b)
{
    if (type->kind != ASHLAR_KIND_FLOAT)
        return (a.bits ^ sign_bit(type)) < (b.bits ^ sign_bit(type));
    double left = to_real(type, a);
    double right = to_real(type, b);
    return left < right || (left == right && signbit(left) && !signbit(right));
}

static number apply(ashlar_combine combine, const ashlar_type *type, number now, number value)
{
    if (combine == ASHLAR_COMBINE_MIN)
        return is_less(type, value, now) ? value : now;
    if (combine == ASHLAR_COMBINE_MAX)
        return is_less(type, now, value) ? value : now;
    return type->kind == ASHLAR_KIND_FLOAT
               ? from_real(type, to_real(type, now) + to_real(type, value))
               : (number){now.bits + value.bits};
}

static inline void fold_components(ashlar_combine combine, const ashlar_type *type, char *into,
                                   const char *from, size_t bytes, size_t width)
{
    number untouched = identity(combine, type);
    for (size_t at = 0; at < bytes; at += width) {
        number now = {0};
        number value = {0};
        memcpy(&value, from + at, width);
        if (value.bits == untouched.bits)
            continue;
        memcpy(&now, into + at, width);
        now = apply(combine, type, now, value);
        memcpy(into + at, &now, width);
    }
}

void ash_fold(ashlar_combine combine, const ashlar_type *type, char *into, const char *from,
              size_t count)
{
    /* A constant width spares the usual types a call for each copy. */
    if (type->component_bytes == sizeof(uint32_t))
        fold_components(combine, type, into, from, count * type->size_bytes, sizeof(uint32_t));
    else
        fold_components(combine, type, into, from, count * type->size_bytes, type->component_bytes);
}

static bool change_item(const ash_change *change, char *cell, size_t offset, size_t bytes)
{
    if (memcmp(change->after + offset, change->before + offset, bytes) == 0)
        return false;
    bool collides = memcmp(cell + offset, change->before + offset, bytes) != 0;
    memcpy(cell + offset, change->after + offset, bytes);
    if (change->changed) {
        uint64_t bit = change->first_bit + offset;
        collides |= change->changed[bit / 8] >> bit % 8 & 1;
        change->changed[bit / 8] |= (uint8_t)(1U << bit % 8);
    }
    return collides;
}

static bool change_items(const ash_change *change, char *cell, const ashlar_type *type,
                         size_t offset)
{
    bool collides = false;
    for (size_t at = 0; !type->field_count && at < type->size_bytes; at += type->component_bytes)
        collides |= change_item(change, cell, offset + at, type->component_bytes);
    for (ash_strand strand = {0}; type->field_count && ash_type_next_strand(type, &strand);)
        for (size_t i = 0; i < strand.count; i++) {
            size_t at = offset + strand.offset_bytes + i * strand.item_bytes;
            collides |= strand.field ? change_items(change, cell, strand.field->type, at)
                                     : change_item(change, cell, at, strand.item_bytes);
        }
    return collides;
}

bool ash_fold_change(const ash_change *change, char *cell)
{
    size_t bytes = change->type->size_bytes;
    if (memcmp(change->after, change->before, bytes) == 0)
        return false;
    if (change->changed || memcmp(cell, change->before, bytes) != 0)
        return change_items(change, cell, change->type, 0);
    memcpy(cell, change->after, bytes);
    return false;
}
