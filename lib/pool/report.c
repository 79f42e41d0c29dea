/* What a pool tells about itself: counters and its memory map. */
#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/base/text.h"
#include "lib/pool/pool_set.h"

#include <inttypes.h>
#include <stdlib.h>

ashlar_status ashlar_pool_get_stats(ashlar_pool *pool, ashlar_pool_stats *stats)
{
    ASH_NEED(pool);
    ash_pool_set_lock(pool->pool_set);
    ash_pool_set_tidy(pool->pool_set);
    ashlar_pool_stats ours = pool->stats;
    for (const ash_arena *arena = SLIST_FIRST(&pool->arenas); arena;
         arena = SLIST_NEXT(arena, link)) {
        uint64_t bytes = ash_allocator_largest(&arena->heap.allocator);
        for (ash_slab *slab = TAILQ_FIRST(&arena->heap.spares); slab; slab = TAILQ_NEXT(slab, link))
            bytes = ASH_MAX(bytes, slab->bytes);
        ours.largest_free_bytes = ASH_MAX(ours.largest_free_bytes, bytes);
    }
    ash_pool_set_unlock(pool->pool_set);
    ours.uploaded_bytes = pool->uploaded_bytes;
    ours.downloaded_bytes = pool->downloaded_bytes;
    return ASH_WRITE_INFO(stats, &ours);
}

/* A name ends its line, so only control characters and the backslash need escaping. */
static void dump_name(ashlar_text *text, const char *name)
{
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        if (*c < ' ' || *c == '\\' || *c == 0x7f)
            ashlar_text_add(text, "\\x%02x", *c);
        else
            ashlar_text_add(text, "%c", *c);
    }
}

static void dump_slab(ashlar_text *text, const ash_arena *arena, const ash_slab *slab)
{
    ashlar_text_add(text, "slab %d %" PRIu64 "\n", arena->device->index, slab->bytes);
    for (const ash_span *span = slab->first; span; span = span->after) {
        if (!span->holder)
            continue;
        ash_lease *lease = ash_lease_at(span);
        const char *state = atomic_load(&lease->exported) ? "fixed" : "live";
        ashlar_text_add(text, "block %" PRIu64 " %" PRIu64 " %s ", span->offset_bytes,
                        lease->block.bytes, lease->serial ? "pending" : state);
        dump_name(text, lease->name);
        ashlar_text_add(text, "\n");
    }
}

ashlar_status ashlar_pool_dump(ashlar_pool *pool, char **text)
{
    ASH_NEED(pool);
    ASH_NEED(text);
    ashlar_text map = {0};
    ash_pool_set_lock(pool->pool_set);
    ash_pool_set_tidy(pool->pool_set);
    ashlar_text_add(&map, "ashlar-pool 1\npool %s %" PRIu64 "\n", pool->name,
                    pool->stats.budget_bytes);
    for (const ash_arena *arena = SLIST_FIRST(&pool->arenas); arena;
         arena = SLIST_NEXT(arena, link)) {
        for (ash_slab *slab = TAILQ_FIRST(&arena->heap.slabs); slab; slab = TAILQ_NEXT(slab, link))
            dump_slab(&map, arena, slab);
        for (ash_slab *slab = TAILQ_FIRST(&arena->heap.spares); slab; slab = TAILQ_NEXT(slab, link))
            dump_slab(&map, arena, slab);
    }
    ash_pool_set_unlock(pool->pool_set);
    ashlar_status status = ash_text_status(&map);
    if (status == ASHLAR_OK)
        *text = map.data;
    else
        free(map.data);
    return status;
}
