/* A bounded number of slots for chunks, which threads take one at a time. */
#include "lib/array/chunk_cache.h"

#include "lib/base/error.h"

#include <stdlib.h>

static void link_after(ash_chunk_slot *slot, ash_chunk_slot *older)
{
    slot->older = older;
    slot->newer = older->newer;
    slot->older->newer = slot->newer->older = slot;
}

ashlar_status ash_chunk_cache_init(ash_chunk_cache *cache)
{
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->returned, NULL);
    cache->ends.older = cache->ends.newer = &cache->ends;
    if (!cache->slot_count)
        return ASHLAR_OK;
    cache->slots = calloc(cache->slot_count, sizeof *cache->slots);
    cache->buckets = calloc(cache->slot_count, sizeof(ash_chunk_slot *));
    if (!cache->slots || !cache->buckets)
        return ASH_FAIL_MEMORY();
    for (size_t i = 0; i < cache->slot_count; i++) {
        cache->slots[i].chunk = ASH_NO_CHUNK;
        link_after(&cache->slots[i], &cache->ends);
    }
    return ASHLAR_OK;
}

void ash_chunk_cache_free(ash_chunk_cache *cache)
{
    for (size_t i = 0; cache->slots && i < cache->slot_count; i++)
        free(cache->slots[i].cells);
    free(cache->slots);
    free(cache->buckets);
    pthread_cond_destroy(&cache->returned);
    pthread_mutex_destroy(&cache->lock);
}

/* Where a chunk's slot is linked, or would be. */
static ash_chunk_slot **link_to(const ash_chunk_cache *cache, uint64_t chunk)
{
    /* The chunks of a box are at strides that share factors with the count. */
    uint64_t mixed = chunk * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    ash_chunk_slot **link = &cache->buckets[mixed % cache->slot_count];
    while (*link && (*link)->chunk != chunk)
        link = &(*link)->next_in_bucket;
    return link;
}

static void assign(const ash_chunk_cache *cache, ash_chunk_slot *slot, uint64_t chunk)
{
    if (slot->chunk != ASH_NO_CHUNK)
        *link_to(cache, slot->chunk) = slot->next_in_bucket;
    slot->next_in_bucket = NULL;
    slot->chunk = chunk;
    slot->loaded = false;
    if (chunk != ASH_NO_CHUNK)
        *link_to(cache, chunk) = slot;
}

static ash_chunk_slot *oldest_free(const ash_chunk_cache *cache)
{
    for (ash_chunk_slot *slot = cache->ends.newer; slot != &cache->ends; slot = slot->newer)
        if (!slot->taken)
            return slot;
    return NULL;
}

/* Called with the lock, which it lets go of meanwhile. */
static ashlar_status save(ash_chunk_cache *cache, ash_chunk_slot *slot)
{
    slot->taken = true;
    pthread_mutex_unlock(&cache->lock);
    ashlar_status status = cache->save(cache->user, slot);
    pthread_mutex_lock(&cache->lock);
    slot->taken = false;
    pthread_cond_broadcast(&cache->returned);
    return status;
}

static ashlar_status take(ash_chunk_cache *cache, uint64_t chunk, ash_chunk_slot **taken)
{
    for (;;) {
        ash_chunk_slot *slot = *link_to(cache, chunk);
        slot = slot ? slot : oldest_free(cache);
        if (!slot || slot->taken) {
            pthread_cond_wait(&cache->returned, &cache->lock);
        } else if (slot->chunk != chunk && slot->unsaved_cells) {
            ASH_TRY(save(cache, slot));
        } else {
            if (!slot->cells && !(slot->cells = malloc(cache->chunk_bytes)))
                return ASH_FAIL(ASHLAR_ERROR_MEMORY,
                                "the host has no room for a chunk of %zu bytes",
                                cache->chunk_bytes);
            if (slot->chunk != chunk)
                assign(cache, slot, chunk);
            slot->taken = true;
            *taken = slot;
            return ASHLAR_OK;
        }
    }
}

ashlar_status ash_chunk_cache_take(ash_chunk_cache *cache, uint64_t chunk, ash_chunk_slot **taken)
{
    pthread_mutex_lock(&cache->lock);
    ashlar_status status = take(cache, chunk, taken);
    pthread_mutex_unlock(&cache->lock);
    return status;
}

void ash_chunk_cache_return(ash_chunk_cache *cache, ash_chunk_slot *slot, bool spent)
{
    pthread_mutex_lock(&cache->lock);
    slot->taken = false;
    slot->older->newer = slot->newer;
    slot->newer->older = slot->older;
    link_after(slot, spent ? &cache->ends : cache->ends.older);
    pthread_cond_broadcast(&cache->returned);
    pthread_mutex_unlock(&cache->lock);
}

ashlar_status ash_chunk_cache_empty(ash_chunk_cache *cache, size_t index)
{
    ash_chunk_slot *slot = &cache->slots[index];
    pthread_mutex_lock(&cache->lock);
    while (slot->taken)
        pthread_cond_wait(&cache->returned, &cache->lock);
    ashlar_status status = slot->unsaved_cells ? save(cache, slot) : ASHLAR_OK;
    if (status == ASHLAR_OK) {
        assign(cache, slot, ASH_NO_CHUNK);
        free(slot->cells);
        slot->cells = NULL;
    }
    pthread_mutex_unlock(&cache->lock);
    return status;
}
