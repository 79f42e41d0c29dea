/* The allocator: two-level segregated fit (TLSF) on offsets, with its metadata on the host. */
#include "lib/pool/allocator.h"

#include "lib/base/number.h"

#include <stdlib.h>

typedef struct size_class {
    int level;
    int index;
} size_class;

static size_class class_of(uint64_t bytes)
{
    if (bytes < ASH_CLASSES)
        return (size_class){0, (int)bytes};
    int shift = ash_floor_log2(bytes) - ASH_CLASS_BITS;
    return (size_class){shift + 1, (int)(bytes >> shift) - ASH_CLASSES};
}

static int lowest_bit(uint64_t bits)
{
    return ash_floor_log2(bits & (~bits + 1));
}

void ash_allocator_insert(ash_allocator *allocator, ash_span *span)
{
    size_class at = class_of(span->bytes);
    LIST_INSERT_HEAD(&allocator->free[at.level][at.index], span, free_link);
    allocator->levels |= UINT64_C(1) << at.level;
    allocator->classes[at.level] |= UINT32_C(1) << at.index;
}

void ash_allocator_remove(ash_allocator *allocator, ash_span *span)
{
    size_class at = class_of(span->bytes);
    LIST_REMOVE(span, free_link);
    if (LIST_EMPTY(&allocator->free[at.level][at.index]))
        allocator->classes[at.level] &= ~(UINT32_C(1) << at.index);
    if (!allocator->classes[at.level])
        allocator->levels &= ~(UINT64_C(1) << at.level);
}

ash_span *ash_allocator_find(const ash_allocator *allocator, uint64_t bytes, bool thorough)
{
    size_class at = class_of(bytes);
    for (ash_span *span = LIST_FIRST(&allocator->free[at.level][at.index]); span;
         span = LIST_NEXT(span, free_link)) {
        if (span->bytes >= bytes)
            return span;
        if (!thorough)
            break;
    }
    uint64_t larger = allocator->classes[at.level] & (~UINT64_C(1) << at.index);
    if (larger)
        return LIST_FIRST(&allocator->free[at.level][lowest_bit(larger)]);
    uint64_t higher = allocator->levels & (~UINT64_C(1) << at.level);
    if (!higher)
        return NULL;
    int level = lowest_bit(higher);
    return LIST_FIRST(&allocator->free[level][lowest_bit(allocator->classes[level])]);
}

ashlar_status ash_allocator_take(ash_allocator *allocator, ash_span *span, uint64_t bytes,
                                 ash_span **holder)
{
    ash_span *rest = NULL;
    if (span->bytes > bytes && !(rest = malloc(sizeof *rest)))
        return ASH_FAIL_MEMORY();
    ash_allocator_remove(allocator, span);
    if (rest) {
        *rest = (ash_span){.offset_bytes = span->offset_bytes + bytes,
                           .bytes = span->bytes - bytes,
                           .slab = span->slab,
                           .before = span,
                           .after = span->after};
        if (span->after)
            span->after->before = rest;
        span->after = rest;
        span->bytes = bytes;
        ash_allocator_insert(allocator, rest);
    }
    span->holder = holder;
    *holder = span;
    return ASHLAR_OK;
}

static void absorb_next(ash_span *span)
{
    ash_span *next = span->after;
    span->bytes += next->bytes;
    span->after = next->after;
    if (span->after)
        span->after->before = span;
    free(next);
}

ash_span *ash_allocator_give(ash_allocator *allocator, ash_span *span)
{
    span->holder = NULL;
    if (span->after && !span->after->holder) {
        ash_allocator_remove(allocator, span->after);
        absorb_next(span);
    }
    if (span->before && !span->before->holder) {
        span = span->before;
        ash_allocator_remove(allocator, span);
        absorb_next(span);
    }
    ash_allocator_insert(allocator, span);
    return span;
}

void ash_allocator_slide(ash_allocator *allocator, ash_span *gap)
{
    ash_span *held = gap->after;
    uint64_t gap_bytes = gap->bytes;
    ash_allocator_remove(allocator, gap);
    gap->bytes = held->bytes;
    gap->holder = held->holder;
    *gap->holder = gap;
    held->offset_bytes = gap->offset_bytes + gap->bytes;
    held->bytes = gap_bytes;
    ash_allocator_give(allocator, held);
}

uint64_t ash_allocator_largest(const ash_allocator *allocator)
{
    int level = ash_floor_log2(allocator->levels);
    uint64_t bytes = 0;
    for (const ash_span *span =
             LIST_FIRST(&allocator->free[level][ash_floor_log2(allocator->classes[level])]);
         span; span = LIST_NEXT(span, free_link))
        bytes = ASH_MAX(bytes, span->bytes);
    return bytes;
}
