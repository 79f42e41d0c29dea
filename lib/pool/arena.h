/* Arenas: a heap with real memory behind it, within budgets. Hold the pool set's lock. */
#ifndef ASH_POOL_ARENA_H
#define ASH_POOL_ARENA_H

#include "lib/pool/state.h"

/* Finds or makes a pool's arena for a device. */
ashlar_status ash_arena_get(ashlar_pool *pool, ash_device *device, bool detached,
                            ash_arena **found);
void ash_arenas_destroy(ashlar_pool *pool);

/* The smaller of the budgets that bind an arena. */
uint64_t ash_arena_budget(const ash_arena *arena);

/* Gives a lease its span and memory, from a new slab if need be and `may_grow`. With no room in
 * the heap or a budget, it succeeds and gives none. */
ashlar_status ash_arena_take(ash_lease *lease, bool may_grow);

/* Takes over a freed block that no command uses, lease and all. */
void ash_arena_give(ash_lease *lease);

/* Gives the spans of the blocks on the free list back to the heap. */
void ash_arena_clear_free_list(ash_arena *arena);

/* Clears an arena's free list, releases its spares, and tells whether it had anything in either. */
bool ash_arena_trim(ash_arena *arena);

/* Sets a block's memory to the start of a span; ash_arena_unbind() undoes that. */
ashlar_status ash_arena_bind(ash_arena *arena, const ash_span *span, ashlar_block *block);
void ash_arena_unbind(const ash_span *span, const ashlar_block *block);

#endif
