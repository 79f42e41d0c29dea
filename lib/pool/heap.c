/* Heaps: which slabs to have, and where blocks go in them. */
#include "lib/pool/heap.h"

#include "lib/base/number.h"

#include <stdlib.h>

#define FIRST_SLAB_BYTES (UINT64_C(128) << 10)
#define LARGEST_SLAB_BYTES (UINT64_C(64) << 20)
#define SLABS_IN_BUDGET 128
#define BLOCKS_IN_SLAB 4 /* a block too large for this many to share a slab gets its own */
#define CROWD_IN_SLAB 64 /* NVIDIA takes time in proportion to the sub-buffers of a parent */
#define SLACK_SHARE 64   /* a block may have a whole spare that is larger by one part in this */

void ash_heap_init(ash_heap *heap, uint64_t alignment_bytes, bool fixed)
{
    *heap = (ash_heap){.alignment_bytes = alignment_bytes, .granule_bytes = 1, .fixed = fixed};
    TAILQ_INIT(&heap->slabs);
    TAILQ_INIT(&heap->spares);
}

uint64_t ash_slab_limit(uint64_t budget_bytes)
{
    return ASH_MIN(budget_bytes / SLABS_IN_BUDGET, LARGEST_SLAB_BYTES);
}

void ash_heap_limit(ash_heap *heap, uint64_t budget_bytes, uint64_t max_alloc_bytes)
{
    uint64_t bytes = ASH_MIN(ash_slab_limit(budget_bytes), max_alloc_bytes);
    bytes = ASH_MAX(bytes - bytes % heap->granule_bytes, heap->granule_bytes);
    heap->slab_limit_bytes = bytes - bytes % heap->alignment_bytes;
}

static bool is_small(const ash_heap *heap, uint64_t bytes)
{
    return ash_round_up(bytes, heap->alignment_bytes) <= heap->slab_limit_bytes / BLOCKS_IN_SLAB;
}

uint64_t ash_heap_growth(const ash_heap *heap, uint64_t bytes, uint64_t available_bytes)
{
    uint64_t least = ash_round_up(bytes, heap->granule_bytes);
    if (!is_small(heap, bytes))
        return least;
    uint64_t rounded = ash_round_up(bytes, heap->alignment_bytes);
    uint64_t wanted = ASH_MIN(heap->divided_bytes, CROWD_IN_SLAB * rounded);
    wanted = ASH_MAX(wanted, ASH_MAX(FIRST_SLAB_BYTES, BLOCKS_IN_SLAB * rounded));
    wanted = ash_round_up(wanted, ASH_MAX(heap->alignment_bytes, heap->granule_bytes));
    wanted = ASH_MIN(wanted, heap->slab_limit_bytes);
    return wanted <= available_bytes ? wanted : least;
}

static void add_spare(ash_heap *heap, ash_slab *slab)
{
    TAILQ_INSERT_HEAD(&heap->spares, slab, link);
    heap->spare_bytes += slab->bytes;
    heap->spare_count++;
}

static void remove_spare(ash_heap *heap, ash_slab *slab)
{
    TAILQ_REMOVE(&heap->spares, slab, link);
    heap->spare_bytes -= slab->bytes;
    heap->spare_count--;
}

static void open_slab(ash_heap *heap, ash_slab *slab, bool whole)
{
    remove_spare(heap, slab);
    slab->whole = whole;
    TAILQ_INSERT_TAIL(&heap->slabs, slab, link);
    heap->divided_bytes += whole ? 0 : slab->bytes;
    ash_allocator_insert(&heap->allocator, slab->first);
}

static void close_slab(ash_heap *heap, ash_slab *slab)
{
    ash_allocator_remove(&heap->allocator, slab->first);
    heap->divided_bytes -= slab->whole ? 0 : slab->bytes;
    TAILQ_REMOVE(&heap->slabs, slab, link);
    add_spare(heap, slab);
}

ashlar_status ash_heap_add(ash_heap *heap, ash_slab *slab)
{
    slab->first = malloc(sizeof *slab->first);
    if (!slab->first)
        return ASH_FAIL_MEMORY();
    *slab->first = (ash_span){.bytes = slab->bytes, .slab = slab};
    slab->used_bytes = 0;
    add_spare(heap, slab);
    if (heap->fixed)
        open_slab(heap, slab, false);
    return ASHLAR_OK;
}

ash_slab *ash_heap_pop_spare(ash_heap *heap)
{
    ash_slab *slab = TAILQ_LAST(&heap->spares, ash_slabs);
    if (slab) {
        remove_spare(heap, slab);
        free(slab->first);
    }
    return slab;
}

void ash_heap_unfix(ash_heap *heap)
{
    if (heap->fixed && !TAILQ_EMPTY(&heap->slabs))
        close_slab(heap, TAILQ_FIRST(&heap->slabs));
}

static ash_span *open_spare(ash_heap *heap, uint64_t bytes)
{
    for (ash_slab *slab = TAILQ_FIRST(&heap->spares); slab; slab = TAILQ_NEXT(slab, link)) {
        if (slab->bytes < bytes)
            continue;
        bool divides = is_small(heap, bytes) && slab->bytes <= heap->slab_limit_bytes &&
                       slab->bytes % heap->alignment_bytes == 0;
        if (divides ||
            slab->bytes - bytes <= ASH_MAX(bytes / SLACK_SHARE, heap->granule_bytes - 1)) {
            open_slab(heap, slab, !divides);
            return slab->first;
        }
    }
    return NULL;
}

ashlar_status ash_heap_take(ash_heap *heap, uint64_t bytes, bool thorough, ash_span **holder)
{
    uint64_t rounded = ash_round_up(bytes, heap->alignment_bytes);
    ash_span *span = ash_allocator_find(&heap->allocator, rounded, thorough);
    *holder = NULL;
    if (!span && !(span = open_spare(heap, bytes)))
        return ASHLAR_OK;
    ash_slab *slab = span->slab;
    ashlar_status status =
        ash_allocator_take(&heap->allocator, span, slab->whole ? slab->bytes : rounded, holder);
    if (status == ASHLAR_OK)
        slab->used_bytes += span->bytes;
    else if (!slab->used_bytes && !heap->fixed)
        close_slab(heap, slab);
    return status;
}

void ash_heap_give(ash_heap *heap, ash_span *span)
{
    ash_slab *slab = span->slab;
    slab->used_bytes -= span->bytes;
    ash_allocator_give(&heap->allocator, span);
    if (!slab->used_bytes && !heap->fixed)
        close_slab(heap, slab);
}

static void close_gaps(ash_heap *heap, ash_slab *slab, ash_mover *move, void *user)
{
    for (ash_span *span = slab->first; span->after; span = span->after)
        if (!span->holder && move(span->after, span, user))
            ash_allocator_slide(&heap->allocator, span);
}

/* A place outside a span's own slab: that slab's gaps are hidden while the allocator looks. */
static ash_span *find_elsewhere(ash_heap *heap, const ash_span *held)
{
    LIST_HEAD(, ash_span) hidden = LIST_HEAD_INITIALIZER(hidden);
    ash_span *found = NULL;
    while ((found = ash_allocator_find(&heap->allocator, held->bytes, true)) &&
           found->slab == held->slab) {
        ash_allocator_remove(&heap->allocator, found);
        LIST_INSERT_HEAD(&hidden, found, free_link);
    }
    for (ash_span *gap = LIST_FIRST(&hidden), *next = NULL; gap; gap = next) {
        next = LIST_NEXT(gap, free_link);
        ash_allocator_insert(&heap->allocator, gap);
    }
    return found;
}

static bool move_out(ash_heap *heap, ash_span *span, ash_mover *move, void *user)
{
    ash_span *place = find_elsewhere(heap, span);
    if (!place || ash_allocator_take(&heap->allocator, place, span->bytes, &place) != ASHLAR_OK)
        return false;
    place->slab->used_bytes += place->bytes;
    bool moved = move(span, place, user);
    if (moved) {
        place->holder = span->holder;
        *place->holder = place;
    }
    ash_heap_give(heap, moved ? span : place);
    return moved;
}

static void evacuate(ash_heap *heap, ash_slab *slab, ash_mover *move, void *user)
{
    while (slab->used_bytes)
        if (!move_out(heap, slab->first->holder ? slab->first : slab->first->after, move, user))
            return;
}

/* The emptiest untried slab whose blocks the free space of the others could hold. */
static ash_slab *next_to_evacuate(const ash_heap *heap)
{
    uint64_t free_bytes = 0;
    for (ash_slab *slab = TAILQ_FIRST(&heap->slabs); slab; slab = TAILQ_NEXT(slab, link))
        free_bytes += slab->bytes - slab->used_bytes;
    ash_slab *best = NULL;
    for (ash_slab *slab = TAILQ_FIRST(&heap->slabs); slab; slab = TAILQ_NEXT(slab, link))
        if (!slab->tried && slab->bytes <= free_bytes &&
            (!best || slab->used_bytes < best->used_bytes))
            best = slab;
    return best;
}

void ash_heap_compact(ash_heap *heap, ash_mover *move, void *user)
{
    for (ash_slab *slab = TAILQ_FIRST(&heap->slabs); slab; slab = TAILQ_NEXT(slab, link)) {
        close_gaps(heap, slab, move, user);
        slab->tried = slab->whole;
    }
    for (ash_slab *slab = NULL; (slab = next_to_evacuate(heap));) {
        slab->tried = true;
        evacuate(heap, slab, move, user);
    }
}
