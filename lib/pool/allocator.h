/* The allocator: two-level segregated fit (TLSF) on offsets, with its metadata on the host. */
#ifndef ASH_POOL_ALLOCATOR_H
#define ASH_POOL_ALLOCATOR_H

#include "lib/base/error.h"

#include <sys/queue.h>

#define ASH_CLASS_BITS 5
#define ASH_CLASSES (1 << ASH_CLASS_BITS)
#define ASH_LEVELS (64 - ASH_CLASS_BITS + 1)

/* A stretch of a slab. A slab's spans tile it, no two free ones touch, and its first one stays. */
typedef struct ash_span {
    uint64_t offset_bytes;
    uint64_t bytes;
    struct ash_slab *slab;
    struct ash_span **holder; /* the user's pointer to this span, kept current; NULL if free */
    struct ash_span *before;
    struct ash_span *after;
    LIST_ENTRY(ash_span) free_link;
} ash_span;

/* Free spans by size: a level for each power of two, cut into classes. All zeros is empty. */
typedef struct ash_allocator {
    uint64_t levels;              /* a bit for each level that has a free span */
    uint32_t classes[ASH_LEVELS]; /* and for each class */
    LIST_HEAD(, ash_span) free[ASH_LEVELS][ASH_CLASSES];
} ash_allocator;

void ash_allocator_insert(ash_allocator *allocator, ash_span *span);
void ash_allocator_remove(ash_allocator *allocator, ash_span *span);

/* A free span of at least `bytes`, or NULL. It takes constant time, and so may miss one that is
 * under 1/32 larger than needed, unless it is `thorough`. */
ash_span *ash_allocator_find(const ash_allocator *allocator, uint64_t bytes, bool thorough);

/* Gives the first `bytes` of a free span to `holder`. */
ashlar_status ash_allocator_take(ash_allocator *allocator, ash_span *span, uint64_t bytes,
                                 ash_span **holder);

/* Frees a span, and returns the free span that it is now part of. */
ash_span *ash_allocator_give(ash_allocator *allocator, ash_span *span);

/* Lets the held span after the free span `gap` change places with it. `gap` is then the held one.
 */
void ash_allocator_slide(ash_allocator *allocator, ash_span *gap);

uint64_t ash_allocator_largest(const ash_allocator *allocator);

#endif
