/* Heaps: which slabs to have, and where blocks go in them. A heap knows nothing of devices. */
#ifndef ASH_POOL_HEAP_H
#define ASH_POOL_HEAP_H

#include "lib/pool/allocator.h"

#include <sys/queue.h>

/* One buffer of a back end. */
typedef struct ash_slab {
    TAILQ_ENTRY(ash_slab) link;
    ash_span *first;
    uint64_t bytes;
    uint64_t used_bytes;
    bool whole; /* one block has all of it */
    bool tried; /* by the compaction in progress */
} ash_slab;

TAILQ_HEAD(ash_slabs, ash_slab);

typedef struct ash_heap {
    ash_allocator allocator;
    struct ash_slabs slabs;  /* those in use */
    struct ash_slabs spares; /* the empty ones, newest first; the allocator does not see them */
    uint64_t alignment_bytes;
    uint64_t granule_bytes;    /* what slabs' sizes are a multiple of: 1, or a power of two */
    uint64_t slab_limit_bytes; /* the largest slab to divide */
    uint64_t divided_bytes;
    uint64_t spare_bytes;
    size_t spare_count;
    bool fixed; /* its one slab is always divided, and never spare */
} ash_heap;

void ash_heap_init(ash_heap *heap, uint64_t alignment_bytes, bool fixed);

/* The largest slab to divide, so that part-filled ones waste little of a budget. */
uint64_t ash_slab_limit(uint64_t budget_bytes);

/* Sizes a heap's future slabs. */
void ash_heap_limit(ash_heap *heap, uint64_t budget_bytes, uint64_t max_alloc_bytes);

/* The size of the slab to add for a block that found no place, with `available_bytes` to spend. */
uint64_t ash_heap_growth(const ash_heap *heap, uint64_t bytes, uint64_t available_bytes);

/* Adds an empty slab, of which the caller has set `bytes`. */
ashlar_status ash_heap_add(ash_heap *heap, ash_slab *slab);

/* Takes out the oldest spare, or gives NULL. */
ash_slab *ash_heap_pop_spare(ash_heap *heap);

/* Sets `*holder` to a span for a block, or to NULL if no slab has a place. */
ashlar_status ash_heap_take(ash_heap *heap, uint64_t bytes, bool thorough, ash_span **holder);
void ash_heap_give(ash_heap *heap, ash_span *span);

/* Makes a fixed heap's slab, which must be empty, a spare. */
void ash_heap_unfix(ash_heap *heap);

/* Copies a held span to the start of `to`, which it may come to overlap, or returns false. */
typedef bool ash_mover(const ash_span *from, const ash_span *to, void *user);

/* Closes the gaps in slabs, and empties as many slabs as it can into the others. */
void ash_heap_compact(ash_heap *heap, ash_mover *move, void *user);

#endif
