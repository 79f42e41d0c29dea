/* The allocator and heaps on offsets alone, against a model. */
#include "lib/pool/heap.h"
#include "tests/pool/trace.h"

#include <stdlib.h>

#define UNIT UINT64_C(64)
#define UNITS 1024
#define SLOTS 96

/* ck_assert() reports each pass to the runner, which is too slow for a million steps. */
#define HOLDS(condition) ((condition) ? (void)0 : ck_abort_msg("%s", #condition))

static size_t check_spans(const ash_heap *heap, const ash_slab *slab)
{
    size_t free_spans = 0;
    uint64_t end = 0;
    uint64_t used = 0;
    for (const ash_span *span = slab->first, *last = NULL; span; last = span, span = span->after) {
        HOLDS(span->offset_bytes == end && span->bytes > 0 && end % heap->alignment_bytes == 0);
        HOLDS(span->slab == slab && span->before == last);
        HOLDS(span->holder ? *span->holder == span : !last || last->holder);
        end += span->bytes;
        used += span->holder ? span->bytes : 0;
        free_spans += !span->holder;
    }
    HOLDS(end == slab->bytes && used == slab->used_bytes && (used || heap->fixed));
    return free_spans;
}

static size_t check_lists(const ash_allocator *allocator)
{
    size_t listed = 0;
    uint64_t below = 0;
    for (int level = 0; level < ASH_LEVELS; level++) {
        HOLDS((allocator->levels >> level & 1) == (allocator->classes[level] != 0));
        for (int index = 0; index < ASH_CLASSES; index++) {
            const ash_span *span = LIST_FIRST(&allocator->free[level][index]);
            uint64_t largest = below;
            HOLDS((allocator->classes[level] >> index & 1) == (span != NULL));
            for (ash_span *const *last = &LIST_FIRST(&allocator->free[level][index]); span;
                 last = &LIST_NEXT(span, free_link), span = *last, listed++) {
                HOLDS(!span->holder && span->free_link.le_prev == last && span->bytes > below);
                largest = span->bytes > largest ? span->bytes : largest;
            }
            below = largest;
        }
    }
    return listed;
}

static void check_invariants(const ash_heap *heap)
{
    size_t free_spans = 0;
    uint64_t spare_bytes = 0;
    for (const ash_slab *slab = TAILQ_FIRST(&heap->slabs); slab; slab = TAILQ_NEXT(slab, link))
        free_spans += check_spans(heap, slab);
    for (const ash_slab *slab = TAILQ_FIRST(&heap->spares); slab; slab = TAILQ_NEXT(slab, link)) {
        HOLDS(!slab->first->holder && slab->first->bytes == slab->bytes);
        spare_bytes += slab->bytes;
    }
    HOLDS(check_lists(&heap->allocator) == free_spans && spare_bytes == heap->spare_bytes);
}

static void add_slab(ash_heap *heap, uint64_t bytes)
{
    ash_slab *slab = test_allocate(sizeof *slab);
    slab->bytes = bytes;
    OK(ash_heap_add(heap, slab));
}

static uint64_t release_spares(ash_heap *heap)
{
    uint64_t bytes = 0;
    ash_heap_unfix(heap);
    for (ash_slab *slab = NULL; (slab = ash_heap_pop_spare(heap)); free(slab))
        bytes += slab->bytes;
    return bytes;
}

/* The model: which slot has each unit of one slab, counting from 1. Every fifth slot is stuck. */
typedef struct model {
    ash_heap heap;
    ash_span *slots[SLOTS];
    int units[UNITS];
} model;

static void paint(model *m, uint64_t offset_bytes, uint64_t bytes, int was, int now)
{
    for (uint64_t unit = offset_bytes / UNIT; unit < (offset_bytes + bytes) / UNIT; unit++) {
        HOLDS(unit < UNITS && m->units[unit] == was);
        m->units[unit] = now;
    }
}

static uint64_t longest_gap_bytes(const model *m)
{
    uint64_t longest = 0;
    for (uint64_t unit = 0, run = 0; unit < UNITS; unit++) {
        run = m->units[unit] ? 0 : run + 1;
        longest = run > longest ? run : longest;
    }
    return longest * UNIT;
}

static bool move_in_model(const ash_span *from, const ash_span *to, void *user)
{
    model *m = user;
    int slot = (int)(from->holder - m->slots);
    if (slot % 5 == 0)
        return false;
    paint(m, from->offset_bytes, from->bytes, slot + 1, 0);
    paint(m, to->offset_bytes, from->bytes, 0, slot + 1);
    return true;
}

static void toggle(model *m, int slot, uint64_t bytes)
{
    ash_span **span = &m->slots[slot];
    if (*span) {
        paint(m, (*span)->offset_bytes, (*span)->bytes, slot + 1, 0);
        ash_heap_give(&m->heap, *span);
        *span = NULL;
        return;
    }
    bool fits = longest_gap_bytes(m) >= bytes;
    HOLDS(ash_heap_take(&m->heap, bytes, true, span) == ASHLAR_OK);
    HOLDS((*span != NULL) == fits);
    if (*span) {
        HOLDS((*span)->bytes >= bytes && (*span)->bytes < bytes + UNIT);
        paint(m, (*span)->offset_bytes, (*span)->bytes, 0, slot + 1);
    }
}

START_TEST(a_block_fits_exactly_when_the_model_has_a_gap)
{
    model *m = test_allocate(sizeof *m);
    uint64_t seed = (uint64_t)_i;
    ash_heap_init(&m->heap, UNIT, true);
    add_slab(&m->heap, UNITS * UNIT);
    for (int step = 0; step < 10000; step++) {
        uint64_t most_bytes = UNIT << test_random(&seed) % 9;
        int slot = (int)(test_random(&seed) % SLOTS);
        toggle(m, slot, 1 + test_random(&seed) % most_bytes);
        if (step % 97 == 0)
            ash_heap_compact(&m->heap, move_in_model, m);
        check_invariants(&m->heap);
        HOLDS(ash_allocator_largest(&m->heap.allocator) == longest_gap_bytes(m));
    }
    for (int slot = 0; slot < SLOTS; slot++)
        if (m->slots[slot])
            toggle(m, slot, 0);
    ck_assert_uint_eq(ash_allocator_largest(&m->heap.allocator), UNITS * UNIT);
    release_spares(&m->heap);
    free(m);
}
END_TEST

START_TEST(sizes_around_four_gibibytes_are_not_cut_short)
{
    static ash_heap heap;
    ash_span *spans[3];
    ash_heap_init(&heap, 512, true);
    add_slab(&heap, UINT64_C(1) << 34);
    for (uint64_t i = 0, end = 0; i < 3; i++) {
        OK(ash_heap_take(&heap, UINT32_MAX + i, false, &spans[i]));
        ck_assert_uint_ge(spans[i]->bytes, UINT32_MAX + i);
        ck_assert_uint_eq(spans[i]->offset_bytes, end);
        end += spans[i]->bytes;
    }
    for (size_t i = 0; i < 3; i++)
        ash_heap_give(&heap, spans[i]);
    ck_assert_uint_eq(release_spares(&heap), UINT64_C(1) << 34);
}
END_TEST

/* A heap under a budget, whose slabs are only numbers. */
typedef struct ledger {
    ash_heap heap;
    uint64_t available_bytes;
    bool compacts;
    unsigned steps;
    ash_span *spans[TRACE_SLOTS];
} ledger;

static bool move_freely(const ash_span *from, const ash_span *to, void *user)
{
    (void)user;
    HOLDS(to->slab == from->slab ? to->offset_bytes < from->offset_bytes
                                 : to->bytes == from->bytes);
    return true;
}

static bool take_or_grow(ledger *l, uint64_t bytes, ash_span **span)
{
    HOLDS(ash_heap_take(&l->heap, bytes, true, span) == ASHLAR_OK);
    if (*span)
        return true;
    if (ash_heap_growth(&l->heap, bytes, l->available_bytes) > l->available_bytes)
        l->available_bytes += release_spares(&l->heap);
    uint64_t slab_bytes = ash_heap_growth(&l->heap, bytes, l->available_bytes);
    if (slab_bytes > l->available_bytes)
        return false;
    l->available_bytes -= slab_bytes;
    add_slab(&l->heap, slab_bytes);
    HOLDS(ash_heap_take(&l->heap, bytes, true, span) == ASHLAR_OK && *span);
    return true;
}

static bool ledger_take(void *user, int slot, uint64_t bytes)
{
    ledger *l = user;
    if (l->steps++ % 256 == 0)
        check_invariants(&l->heap);
    if (take_or_grow(l, bytes, &l->spans[slot]))
        return true;
    if (l->compacts)
        ash_heap_compact(&l->heap, move_freely, NULL);
    return l->compacts && take_or_grow(l, bytes, &l->spans[slot]);
}

static void ledger_give(void *user, int slot)
{
    ledger *l = user;
    ash_heap_give(&l->heap, l->spans[slot]);
}

START_TEST(a_million_steps_are_refused_only_near_the_budget)
{
    static const uint64_t budgets[] = {UINT64_C(64) << 20, UINT64_C(1) << 30, UINT64_C(80) << 30};
    uint64_t budget_bytes = budgets[_i / 2];
    ledger *l = test_allocate(sizeof *l);
    l->available_bytes = budget_bytes;
    l->compacts = _i % 2;
    ash_heap_init(&l->heap, 512, false);
    ash_heap_limit(&l->heap, budget_bytes, budget_bytes / 4);
    double worst = trace_run(&(trace){budget_bytes, 1000000, ledger_take, ledger_give, l});
    ck_assert_double_gt(worst, l->compacts ? 0.97 : 0.85);
    ck_assert_uint_eq(l->available_bytes + release_spares(&l->heap), budget_bytes);
    free(l);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("heap");
    TCase *tests = test_case(suite, "model");
    tcase_add_loop_test(tests, a_block_fits_exactly_when_the_model_has_a_gap, 0, 3);
    tcase_add_test(tests, sizes_around_four_gibibytes_are_not_cut_short);
    tcase_add_loop_test(test_case(suite, "large"), a_million_steps_are_refused_only_near_the_budget,
                        0, 6);
    return suite;
}
